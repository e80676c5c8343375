"""Follows the editor's documents, the files on disk, and the settings."""

from contextlib import suppress
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from obligato.core.resources import distrust_cache_in
from obligato.core.source import Source
from obligato.languages.registry import LANGUAGES, language_of
from obligato.lsp.documents import Document, Documents
from obligato.lsp.positions import path_of
from obligato.lsp.settings import SECTION
from obligato.lsp.watching import folders_of


class Protocol(LanguageServerProtocol):
    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        # pygls breaks lines where editors do not, such as at a form feed, and then alters the ranges to fit.
        # This is no generator, since pygls would keep a future for each keystroke.
        self.fm.features[types.TEXT_DOCUMENT_DID_CHANGE](params)


def follow_settings(server: LanguageServer, documents: Documents) -> None:
    base = documents.settings

    def adopt(section: Any) -> None:
        settings, faults = base.changed(section.get(SECTION, section) if isinstance(section, dict) else None)
        for fault in faults:
            message = f"A setting of Obligato is not used: {fault}."
            server.window_show_message(types.ShowMessageParams(types.MessageType.Warning, message))
        documents.configure(settings)

    async def pull() -> bool:
        if (workspace := server.client_capabilities.workspace) and workspace.configuration:
            with suppress(JsonRpcException):
                request = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
                for section in filter(None, await server.workspace_configuration_async(request) or ()):
                    adopt(section)
                    return True
        return False

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        nonlocal base
        distrust_cache_in(folders_of(server))
        adopt(params.initialization_options)
        base = documents.settings

    @server.feature(types.INITIALIZED)
    async def initialized(_: types.InitializedParams) -> None:
        documents.watching.watch_workspace()
        workspace = server.client_capabilities.workspace
        if workspace and workspace.did_change_configuration and workspace.did_change_configuration.dynamic_registration:
            changes = types.Registration("settings", types.WORKSPACE_DID_CHANGE_CONFIGURATION, {"section": SECTION})
            server.client_register_capability(types.RegistrationParams([changes]))
        await pull()

    @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    async def did_change_configuration(params: types.DidChangeConfigurationParams) -> None:
        if not await pull():
            adopt(params.settings)


def follow_documents(server: LanguageServer, documents: Documents) -> None:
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
            for change in params.content_changes[:1]:
                if isinstance(change, types.TextDocumentContentChangePartial):
                    document.cursor = documents.positions.offset(document.source, change.range.start)
            document.source = documents.positions.changed(document.source, params.content_changes)
            document.version = params.text_document.version
            documents.changed(document.source.path, is_saved=False)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: types.DidSaveTextDocumentParams) -> None:
        documents.workers.results.forget_time_outs()
        # For a client that watches no files, also the moment to notice what has changed on disk.
        documents.changed(path_of(params.text_document.uri))

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: types.DidCloseTextDocumentParams) -> None:
        documents.close(path_of(params.text_document.uri))

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def did_change_files(params: types.DidChangeWatchedFilesParams) -> None:
        paths = [path for change in params.changes if (path := path_of(change.uri)) not in documents.open]
        for path in dict.fromkeys(paths):
            documents.changed(path)
