"""Shows Rodin's XML as text, and runs the commands that import and export a Rodin project.

An import or an export reads and writes files on disk, as it does on the command line.
"""

import asyncio
import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from obligato.core.exchanges import BadFile, ExchangeResult
from obligato.core.messages import counted, printable
from obligato.core.problems import Problem
from obligato.core.source import Source
from obligato.languages.api import Exchanger
from obligato.languages.registry import KNOWN
from obligato.lsp import commands
from obligato.lsp.editor import Editor
from obligato.lsp.positions import path_of
from obligato.lsp.statuses import Json
from obligato.lsp.views import View
from obligato.project.loading import Disk

_TEXT_REQUEST = "obligato/text"
_MAX_PROBLEMS_SHOWN = 3


def register_rodin(server: LanguageServer, editor: Editor) -> None:
    @server.feature(_TEXT_REQUEST)
    async def text(params: Any) -> Json | None:
        uri = getattr(getattr(params, "textDocument", None), "uri", None)
        if not isinstance(uri, str):
            raise JsonRpcInvalidParams("expected a textDocument")
        readable = await editor.documents.ask(uri, _readable_text)
        return None if readable is None else {"text": readable}

    @server.command(commands.SHOW_AS_TEXT)
    async def show_as_text(uri: str) -> None:
        if readable := await editor.documents.ask(uri, _readable_text):
            editor.show_text(f"{os.path.basename(path_of(uri))}.txt", readable)

    @server.command(commands.IMPORT_RODIN)
    async def import_project(project_uri: str, folder_uri: str) -> None:
        project, folder = path_of(project_uri), path_of(folder_uri)
        written = await _exchange(
            editor, project, folder, lambda: _exchanger().import_projects(project, folder, force=False)
        )
        if written:
            editor.show_file(written[-1])

    @server.command(commands.EXPORT_RODIN)
    async def export_project(texts_uri: str, project_uri: str) -> None:
        texts, project = path_of(texts_uri), path_of(project_uri)
        await _exchange(editor, texts, project, lambda: [_exchanger().export_texts([texts], project, force=False)])


def _exchanger() -> Exchanger:
    return next(language for language in KNOWN if isinstance(language, Exchanger))


def is_rodin_file(path: str) -> bool:
    return _exchanger().is_foreign(path)


def _readable_text(view: View) -> str | None:
    path = view.source.path
    return _exchanger().readable_text(view.verification.project, path) if is_rodin_file(path) else None


async def _exchange(
    editor: Editor, origin: str, target: str, convert: Callable[[], Iterable[ExchangeResult]]
) -> list[str]:
    """Run an import or an export, tell the user how it went, and return the paths of the models that it wrote."""
    if not os.path.isabs(origin) or not os.path.isabs(target):
        raise JsonRpcInvalidParams("expected two URIs of files or folders")
    if unsaved := _unsaved_below(editor, origin, target):
        editor.show_message(printable(f"Save {unsaved} first. Nothing was written."), types.MessageType.Error)
        return []
    written: list[str] = []
    results = await asyncio.to_thread(_results, convert)
    for result in results:
        if isinstance(result, BadFile):
            editor.show_message(printable(f"{result.source.path}: {result}"), types.MessageType.Error)
            continue
        editor.show_message("\n".join(map(printable, _account_of(result))), _message_type(result))
        if not result.plan.errors:
            written += result.plan.models
            editor.documents.changed_on_disk([*result.plan.models, *result.plan.records])
    return written


def _results(convert: Callable[[], Iterable[ExchangeResult]]) -> list[ExchangeResult | BadFile]:
    """Return the result for each project. One that cannot be read ends the list, but those before it are written."""
    results: list[ExchangeResult | BadFile] = []
    try:
        results.extend(convert())
    except BadFile as error:
        results.append(error)
    return results


def _unsaved_below(editor: Editor, *places: str) -> str | None:
    """Return an open file at or below one of the places whose text is not the one on disk."""
    for path, text in editor.state.open_texts().items():
        is_concerned = any(path == place or path.startswith(os.path.join(place, "")) for place in places)
        if is_concerned and (Disk({}).text(path) or "").splitlines() != text.splitlines():
            return path
    return None


def _message_type(result: ExchangeResult) -> types.MessageType:
    if result.plan.errors:
        return types.MessageType.Error
    return types.MessageType.Warning if result.plan.conflicts or result.plan.warnings else types.MessageType.Info


def _account_of(result: ExchangeResult) -> Iterator[str]:
    plan = result.plan
    if plan.errors:
        yield f"{counted(len(plan.errors), 'error')}, so nothing was written to {result.folder}."
        yield from (
            _located(problem, result.sources[problem.location.path]) for problem in plan.errors[:_MAX_PROBLEMS_SHOWN]
        )
        return
    if plan.conflicts:
        yield f"{counted(len(plan.conflicts), 'conflict')}: nothing was written for the components concerned."
    elif plan.warnings:
        yield f"Rodin will report {counted(len(plan.warnings), 'error')}."
    for problem in [*plan.conflicts, *plan.warnings][:_MAX_PROBLEMS_SHOWN]:
        path = problem.location.path
        yield _located(problem, Source(path, plan.models[path]) if path in plan.models else result.sources[path])
    yield f"{counted(plan.components, 'component')}: {counted(len(plan.models), 'file')} written to {result.folder}."
    yield from plan.remarks


def _located(problem: Problem, source: Source) -> str:
    line, _ = source.position(problem.location.span.start)
    return f"{os.path.basename(source.path)}:{line + 1}: {problem.message}"
