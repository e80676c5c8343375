"""The language server: translates requests, and decides nothing."""

import os
import sys
import tempfile
from collections.abc import Generator
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from obligato import __version__
from obligato.core.edits import apply_edits
from obligato.core.project import SETTINGS, Options
from obligato.core.source import Source
from obligato.lsp.actions import WRITE_SETTINGS, offer_actions
from obligato.lsp.assisting import offer_assistance
from obligato.lsp.completion import offer_completions
from obligato.lsp.documents import Document, Documents
from obligato.lsp.navigation import navigate
from obligato.lsp.positions import path_of
from obligato.lsp.refining import Refining
from obligato.lsp.views import SHOW_CHECKS
from obligato.registry import LANGUAGES, language_of
from obligato.workspace import files
from obligato.workspace.summaries import usage
from obligato.workspace.workers import Workers


class Protocol(LanguageServerProtocol):
    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> Generator[Any, Any, None]:
        # pygls breaks lines where editors do not, such as at a form feed, and then alters the ranges to fit.
        yield self.fm.features[types.TEXT_DOCUMENT_DID_CHANGE], (params,), None


def follow_documents(server: LanguageServer, documents: Documents) -> None:
    @server.feature(types.INITIALIZED)
    def watch_files(_: types.InitializedParams) -> None:
        workspace = server.client_capabilities.workspace
        if workspace and workspace.did_change_watched_files and workspace.did_change_watched_files.dynamic_registration:
            endings = [ending for language in LANGUAGES.values() for ending in language.extensions]
            watchers = [types.FileSystemWatcher(f"**/*{ending}") for ending in endings]
            watchers.append(types.FileSystemWatcher(f"**/{SETTINGS}"))
            options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
            registration = types.Registration("models", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            server.client_register_capability(types.RegistrationParams([registration]))

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: types.DidOpenTextDocumentParams) -> None:
        item, path = params.text_document, path_of(params.text_document.uri)
        if language := language_of(path) or LANGUAGES.get(item.language_id):
            revision = documents.open[path].revision if path in documents.open else None
            documents.open[path] = Document(item.uri, language, Source(path, item.text), item.version, revision)
            documents.changed(path)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: types.DidChangeTextDocumentParams) -> None:
        if document := documents.open.get(path_of(params.text_document.uri)):
            document.source = documents.positions.changed(document.source, params.content_changes)
            document.version = params.text_document.version
            documents.changed(document.source.path)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: types.DidSaveTextDocumentParams) -> None:
        # For a client that watches no files, the moment to notice what has changed on disk.
        documents.changed(path_of(params.text_document.uri))

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: types.DidCloseTextDocumentParams) -> None:
        documents.close(path_of(params.text_document.uri))

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def did_change_files(params: types.DidChangeWatchedFilesParams) -> None:
        paths = [path for change in params.changes if (path := path_of(change.uri)) not in documents.open]
        for path in dict.fromkeys(paths):
            documents.changed(path)


def answer_requests(server: LanguageServer, documents: Documents) -> None:
    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    async def code_lens(params: types.CodeLensParams) -> list[types.CodeLens]:
        view = await documents.view(params.text_document.uri)
        return view.code_lenses() if view else []

    @server.feature(types.TEXT_DOCUMENT_INLAY_HINT)
    async def inlay_hint(params: types.InlayHintParams) -> list[types.InlayHint]:
        view = await documents.view(params.text_document.uri)
        return view.inlay_hints(view.positions.span(view.source, params.range)) if view else []

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover(params: types.HoverParams) -> types.Hover | None:
        if not (view := await documents.view(params.text_document.uri)):
            return None
        offset = view.positions.offset(view.source, params.position)
        text = view.details_at(offset)
        if not text and (guard := view.assumption_at(offset)):
            text = f"{guard.label}: {usage(guard, *await view.verification.users_of(guard))}"
        current = documents.is_current(params.text_document.uri, view)
        return types.Hover(types.MarkupContent(types.MarkupKind.PlainText, text)) if text and current else None


def carry_out_commands(server: LanguageServer, documents: Documents, scratch: str) -> None:
    def tell(text: str, kind: types.MessageType = types.MessageType.Info) -> None:
        server.window_show_message(types.ShowMessageParams(kind, text))

    @server.command(SHOW_CHECKS)
    async def show_checks(uri: str, line: int, character: int) -> None:
        if not (view := await documents.view(uri)):
            return
        offset, window = (
            view.positions.offset(view.source, types.Position(line, character)),
            server.client_capabilities.window,
        )
        if (traces := view.traces_at(offset)) and window and window.show_document and window.show_document.support:
            path = Path(tempfile.mkdtemp(dir=scratch), "trace.txt")
            path.write_text(traces + "\n", "utf-8")
            server.window_show_document(types.ShowDocumentParams(path.as_uri(), take_focus=True))
        elif text := traces or view.details_at(offset):
            tell(text)

    @server.command(WRITE_SETTINGS)
    async def write_settings(uri: str, title: str) -> None:
        """Straight to disk: an edit would sit unsaved in a buffer that the server does not follow."""
        view = await documents.view(uri)
        fixes = [fix for problem in view.verification.problems for fix in problem.fixes] if view else []
        edits = next((fix.edits for fix in fixes if fix.title == title), ())
        if not view or not edits or os.path.basename(path := edits[0].location.path) != SETTINGS:
            return tell("That fix no longer applies.", types.MessageType.Warning)
        old = view.verification.project.sources.get(path)
        try:
            files.write(path, old.text if old else None, apply_edits(old or Source(path, ""), edits).text)
        except OSError as error:
            return tell(f"Cannot write {path}: {error.strerror or error}", types.MessageType.Error)
        return documents.changed(path)


def serve(jobs: int, seconds: float, options: Options) -> int:
    # A stray print, even from native code, must not get into the protocol.
    protocol_out = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    server = LanguageServer("obligato", __version__, protocol_cls=Protocol)
    documents = Documents(server, Workers(jobs, seconds), options)
    follow_documents(server, documents)
    answer_requests(server, documents)
    navigate(server, documents)
    offer_actions(server, documents, refining := Refining(server, documents))
    offer_completions(server, refining)
    offer_assistance(server, refining)
    exit_code = 1

    @server.feature(types.SHUTDOWN)
    def shutdown(_: None) -> None:
        nonlocal exit_code
        exit_code = 0
        documents.stop()

    try:
        with tempfile.TemporaryDirectory(prefix="obligato-", ignore_cleanup_errors=True) as scratch:
            carry_out_commands(server, documents, scratch)
            server.start_io(stdout=protocol_out)
    finally:
        documents.analyst.shutdown(wait=False, cancel_futures=True)
        documents.workers.close()
    return exit_code
