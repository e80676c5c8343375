"""The commands that use an LLM. Nothing is loaded for them, or sent, until the user picks one."""

import asyncio
import os
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from obligato.core.messages import listing, printable
from obligato.languages.registry import LANGUAGES
from obligato.lsp.features.code_actions import REPAIR_BY_LLM, failing_on, title_of
from obligato.lsp.features.refinement import REFINE_BY_LLM, Refining
from obligato.lsp.positions import path_of
from obligato.lsp.progress import Progress
from obligato.lsp.views import View
from obligato.repair.protocol import Repairs
from obligato.requirements.document import BadDocument, Document, read_requirements
from obligato.verify.additions import Addition, share_proved

if TYPE_CHECKING:
    from obligato.llm.client import Client

SYNTHESIZE = "obligato.synthesize"
BESIDE_A_MODEL = ("requirements.json", "requirements.md", "requirements.txt")


def reporter(progress: Progress) -> Callable[[str], None]:
    return lambda text: progress.say(printable(text))


class Assisting:
    def __init__(self, editor: Refining) -> None:
        self.editor = editor

    def tell(self, *lines: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self.editor.tell("\n".join(map(printable, lines)), kind)

    async def client(self) -> "Client | None":
        await asyncio.to_thread(import_module, "obligato.llm.pipelines.synthesis")
        from obligato.llm.client import Client
        from obligato.llm.settings import NotSetUp, load_settings

        try:
            return Client(load_settings(), lambda _: None)
        except NotSetUp as error:
            self.tell(str(error), kind=types.MessageType.Warning)
            return None

    def document(self, path: str) -> Document | None:
        try:
            return read_requirements(path)
        except BadDocument as error:
            line = error.source.position(error.problem.location.span.start)[0] + 1
            self.tell(f"{path}:{line}: {error}", kind=types.MessageType.Error)
            return None

    async def repair(self, view: View, first: int, last: int) -> None:
        if not (client := await self.client()):
            return
        from obligato.llm.repair import LlmRepairer

        async def work(progress: Progress) -> list[Repairs]:
            client.report, mender, found = reporter(progress), LlmRepairer(client), []
            for check in failing_on(view, first, last):
                searched = view.fix_finder.ready(check) or await view.fix_finder.find(check, alternatives=False)
                found.append(searched if searched.is_repaired else await mender.find(view.fix_finder, check))
            return found

        if (found := await self.editor.with_progress(view, "Asking the LLM for a fix", work)) is None:
            return
        if not (fixes := {title_of(fix): fix for repairs in found for fix in repairs.fixes}):
            lines = [
                line for repairs in found for line in (*repairs.advice, *(f"tried: {r}" for r in repairs.rejections))
            ]
            self.tell("No fix was found.", *lines, str(client.usage))
        elif chosen := await self.editor.choice(f"Which fix? ({client.usage})", list(fixes)):
            await self.editor.apply(view, fixes[chosen].proposal.edits, chosen)

    async def refine(self, view: View, name: str, requirements: str | None) -> None:
        editor, verification = self.editor, view.verification
        if not (machine := await editor.machine_in(view, name)) or not (client := await self.client()):
            return None
        from obligato.llm.draft_loop import DraftLoop
        from obligato.llm.pipelines import refinement as refining

        beside = [os.path.join(os.path.dirname(view.source.path), file) for file in BESIDE_A_MODEL]
        # A link could lead out of the workspace, to a file that the user never meant to send.
        near = (path for path in beside if os.path.isabs(path) and os.path.isfile(path) and not os.path.islink(path))
        path = path_of(requirements) if requirements else None if machine.instruction else next(near, None)
        if not (document := self.document(path) if path else None) and path:
            return None
        new = machine.next_name
        addition = Addition(verification.language, verification.project, verification.workers, machine.home(new))

        async def work(progress: Progress) -> DraftLoop:
            client.report = reporter(progress)
            return await refining.refine(client, addition, machine, new, machine.instruction, document)

        try:
            draft_loop = await editor.with_progress(view, f"Refining {name} by LLM", work)
        except refining.NothingToAsk as error:
            return self.tell(str(error), kind=types.MessageType.Warning)
        if draft_loop and not (draft_loop.best and draft_loop.best.is_usable):
            self.tell("No refinement can be offered.", *draft_loop.account, str(client.usage))
        elif draft_loop and (best := draft_loop.best):
            remark = f"{new}: {share_proved(best.statuses)}"
            faults = [printable(complaint.partition("\n")[0]) for complaint in best.complaints[:3]]
            if await editor.choice("\n".join([f"{remark} ({client.usage})", *faults]), [f"Add {new}"]):
                await editor.add(view, addition, best.text, remark)
        return None

    async def synthesize(self, path: str, language: str, folder: str) -> None:
        editor = self.editor
        if language not in LANGUAGES or not (os.path.isabs(path) and os.path.isabs(folder)):
            expected = f"expected the URI of a file, {listing(LANGUAGES, 'or')}, and the URI of a folder"
            return self.tell(expected, kind=types.MessageType.Error)
        if not (document := self.document(path)) or not (client := await self.client()):
            return None
        from obligato.llm.pipelines.store import Unsaved
        from obligato.llm.pipelines.synthesis import Order, Synthesis, synthesise

        async def user(question: str, readings: Sequence[str]) -> str | None:
            return await editor.choice(question, readings)

        async def work(progress: Progress) -> Synthesis:
            client.report, order = reporter(progress), Order(path, document, LANGUAGES[language], folder)
            return await synthesise(client, order, editor.documents.workers, editor.documents.settings.options, user)

        try:
            result = await editor.with_progress(None, "Synthesizing a model", work)
        except Unsaved as error:
            return self.tell(str(error), kind=types.MessageType.Error)
        if result:
            for written in result.verification.project.given[-1:]:
                editor.show(written)
            self.tell(str(result.coverage), *result.account, str(client.usage))
        return None


def offer_assistance(server: LanguageServer, editor: Refining) -> None:
    assisting, documents = Assisting(editor), editor.documents

    @server.command(REPAIR_BY_LLM)
    async def repair(uri: str, first: int, last: int) -> None:
        if view := await documents.view(uri):
            await assisting.repair(view, first, last)

    @server.command(REFINE_BY_LLM)
    async def refine(uri: str, machine: str, *requirements: str) -> None:
        if view := await documents.view(uri):
            await assisting.refine(view, machine, next(iter(requirements), None))

    @server.command(SYNTHESIZE)
    async def synthesize(requirements: str, language: str, folder: str) -> None:
        await assisting.synthesize(path_of(requirements), language, path_of(folder))
