"""Runs the commands that send models or requirements to an LLM.

Nothing is imported for them, or sent, until the user picks one. A fix or a refinement is applied only once the user
has chosen it. Synthesis writes straight to the folder that the user names.
"""

import asyncio
import os
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from obligato.core.checks import Check
from obligato.core.lazy import lazy_module
from obligato.core.messages import listing, printable
from obligato.languages.registry import LANGUAGES
from obligato.lsp import commands
from obligato.lsp.capabilities import own_capability
from obligato.lsp.editor import Editor
from obligato.lsp.features.fix_commands import fix_title, targets_on_lines
from obligato.lsp.features.refinement import Refinements
from obligato.lsp.positions import path_of
from obligato.lsp.progress import Progress
from obligato.lsp.views import View
from obligato.repair.protocol import Repairs
from obligato.requirements.document import BadDocument, Document, read_requirements
from obligato.verify.additions import Addition, proof_summary_of

if TYPE_CHECKING:
    from obligato.llm import client as llm_client
    from obligato.llm import draft_loop as llm_draft_loop
    from obligato.llm import repair as llm_repair
    from obligato.llm import settings as llm_settings
    from obligato.llm.client import Client
    from obligato.llm.pipelines import refinement as pipeline
    from obligato.llm.pipelines import store as llm_store
    from obligato.llm.pipelines import synthesis as llm_synthesis
else:
    llm_client = lazy_module("obligato.llm.client")
    llm_draft_loop = lazy_module("obligato.llm.draft_loop")
    pipeline = lazy_module("obligato.llm.pipelines.refinement")
    llm_store = lazy_module("obligato.llm.pipelines.store")
    llm_synthesis = lazy_module("obligato.llm.pipelines.synthesis")
    llm_repair = lazy_module("obligato.llm.repair")
    llm_settings = lazy_module("obligato.llm.settings")

_REQUIREMENTS_FILE_NAMES = ("requirements.json", "requirements.md", "requirements.txt")
_MAX_COMPLAINTS_SHOWN = 3
_UNUSABLE_NOTIFICATION = "obligato/llmUnusable"


def register_llm_commands(server: LanguageServer, editor: Editor, refinements: Refinements) -> None:
    @server.command(commands.REPAIR_BY_LLM)
    async def repair(uri: str, first_line: int, last_line: int) -> None:
        if view := await editor.documents.view(uri):
            await _repair(editor, view, first_line, last_line)

    @server.command(commands.REFINE_BY_LLM)
    async def refine(uri: str, machine_name: str, *requirements_uris: str) -> None:
        if view := await editor.documents.view(uri):
            await _refine(editor, refinements, view, machine_name, next(iter(requirements_uris), None))

    @server.command(commands.SYNTHESIZE)
    async def synthesize(requirements_uri: str, language: str, folder_uri: str) -> None:
        await _synthesize(editor, path_of(requirements_uri), language, path_of(folder_uri))


async def _repair(editor: Editor, view: View, first_line: int, last_line: int) -> None:
    client = await _create_client(editor)
    if not client:
        return

    async def find_fixes(progress: Progress) -> list[Repairs]:
        client.report = _progress_reporter(progress)
        repairer = llm_repair.LlmRepairer(client)
        results = []
        for target in targets_on_lines(view, first_line, last_line):
            if not isinstance(target, Check):
                continue
            repairs = view.fix_finder.ready(target) or await view.fix_finder.find(target, alternatives=False)
            if not repairs.is_repaired:
                repairs = await repairer.find(view.fix_finder, target)
            results.append(repairs)
        return results

    results = await editor.with_progress(view, "Asking the LLM for a fix", find_fixes)
    if results is None:
        return
    fixes = {fix_title(fix): fix for repairs in results for fix in repairs.fixes}
    if not fixes and client.endpoint_fault:
        _report_endpoint_fault(editor, client)
    elif not fixes:
        lines = ["No fix was found."]
        for repairs in results:
            lines += repairs.advice
            lines += [f"tried: {rejection}" for rejection in repairs.rejections]
        _show_lines(editor, *lines, str(client.usage))
    elif title := await editor.choose(f"Which fix? ({client.usage})", list(fixes)):
        await editor.apply_edits(view, fixes[title].proposal.edits, title)


async def _refine(
    editor: Editor, refinements: Refinements, view: View, machine_name: str, requirements_uri: str | None
) -> None:
    machine = await refinements.refinable_machine(view, machine_name)
    if not machine:
        return
    client = await _create_client(editor)
    if not client:
        return
    if requirements_uri:
        requirements_path = path_of(requirements_uri)
    elif machine.instruction:
        requirements_path = None
    else:
        requirements_path = _requirements_beside(view.source.path)
    document = None
    if requirements_path:
        document = _load_requirements(editor, requirements_path)
        if not document:
            return
    new_name = machine.next_name
    verification = view.verification
    addition = Addition(verification.language, verification.project, verification.scheduler, machine.home(new_name))

    async def write_drafts(progress: Progress) -> llm_draft_loop.DraftLoop:
        client.report = _progress_reporter(progress)
        return await pipeline.refine(client, addition, machine, new_name, machine.instruction, document)

    try:
        draft_loop = await editor.with_progress(view, f"Refining {machine_name} by LLM", write_drafts)
    except pipeline.NothingToAsk as error:
        _show_lines(editor, str(error), kind=types.MessageType.Warning)
        return
    if not draft_loop:
        return
    best = draft_loop.best
    if not best or not best.is_usable:
        if client.endpoint_fault:
            _report_endpoint_fault(editor, client)
        else:
            _show_lines(editor, "No refinement can be offered.", *draft_loop.account, str(client.usage))
        return
    summary = f"{new_name}: {proof_summary_of(best.statuses)}"
    complaints = [printable(complaint.partition("\n")[0]) for complaint in best.complaints[:_MAX_COMPLAINTS_SHOWN]]
    if await editor.choose("\n".join([f"{summary} ({client.usage})", *complaints]), [f"Add {new_name}"]):
        await refinements.add(view, addition, best.text, summary)


async def _synthesize(editor: Editor, requirements_path: str, language: str, folder: str) -> None:
    if language not in LANGUAGES or not os.path.isabs(requirements_path) or not os.path.isabs(folder):
        message = f"expected the URI of a file, {listing(LANGUAGES, 'or')}, and the URI of a folder"
        _show_lines(editor, message, kind=types.MessageType.Error)
        return
    document = _load_requirements(editor, requirements_path)
    if not document:
        return
    client = await _create_client(editor)
    if not client:
        return

    async def write_model(progress: Progress) -> llm_synthesis.Synthesis:
        client.report = _progress_reporter(progress)
        order = llm_synthesis.SynthesisRequest(requirements_path, document, LANGUAGES[language], folder)
        return await llm_synthesis.synthesise(
            client, order, editor.state.scheduler, editor.state.settings.options, editor.choose
        )

    try:
        result = await editor.with_progress(None, "Synthesizing a model", write_model)
    except llm_store.RunFolderError as error:
        _show_lines(editor, str(error), kind=types.MessageType.Error)
        return
    if not result:
        return
    if written := result.verification.project.given:
        editor.show_file(written[-1])
    if written or not client.endpoint_fault:
        _show_lines(editor, str(result.coverage), result.coverage.RATE_NAMES, *result.account, str(client.usage))
    if client.endpoint_fault:
        _report_endpoint_fault(editor, client)


async def _create_client(editor: Editor) -> "Client | None":
    """Return a client for the user's LLM. If none is set up, say so and return None."""
    # The LLM's libraries take long to import, which must not block the event loop.
    await asyncio.to_thread(import_module, "obligato.llm.pipelines.synthesis")
    try:
        return llm_client.Client(llm_settings.load_settings(), lambda _: None)
    except llm_settings.NoneChosen as error:
        _report_unusable(editor, "This needs an LLM, and none is set up.", str(error), types.MessageType.Warning)
    except llm_settings.NotSetUp as error:
        _report_unusable(editor, str(error), str(error), types.MessageType.Warning)
    return None


def _report_endpoint_fault(editor: Editor, client: "Client") -> None:
    cause, with_advice = (f"The LLM failed: {text}" for text in (client.endpoint_fault, client.stopped))
    _report_unusable(editor, cause, with_advice, types.MessageType.Error)


def _report_unusable(editor: Editor, cause: str, with_advice: str, kind: types.MessageType) -> None:
    """Say why the LLM cannot be used. A client that sets it up itself overrides the variables that the advice names."""
    if own_capability(editor.state.server, "llmSetUp"):
        editor.state.notify(_UNUSABLE_NOTIFICATION, type=kind.value, message=printable(cause))
    else:
        _show_lines(editor, with_advice, kind=kind)


def _requirements_beside(model_path: str) -> str | None:
    for name in _REQUIREMENTS_FILE_NAMES:
        path = os.path.join(os.path.dirname(model_path), name)
        # A link could lead out of the workspace, to a file that the user never meant to send.
        if os.path.isabs(path) and os.path.isfile(path) and not os.path.islink(path):
            return path
    return None


def _load_requirements(editor: Editor, path: str) -> Document | None:
    """Read a requirements document. If that fails, say why and return None."""
    try:
        return read_requirements(path)
    except BadDocument as error:
        line, _ = error.source.position(error.problem.location.span.start)
        _show_lines(editor, f"{path}:{line + 1}: {error}", kind=types.MessageType.Error)
        return None


def _progress_reporter(progress: Progress) -> Callable[[str], None]:
    return lambda text: progress.show_message(printable(text))


def _show_lines(editor: Editor, *lines: str, kind: types.MessageType = types.MessageType.Info) -> None:
    editor.show_message("\n".join(map(printable, lines)), kind)
