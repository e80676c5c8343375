"""Handles the notifications by which the editor reports changes to documents, files on disk and settings."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from obligato.core.source import Source
from obligato.core.user_folders import distrust_cache_in
from obligato.languages.registry import LANGUAGES, language_of
from obligato.lsp.capabilities import own_capability
from obligato.lsp.documents import Documents
from obligato.lsp.positions import path_of
from obligato.lsp.settings import SECTION
from obligato.lsp.state import Document
from obligato.lsp.watching import workspace_folders

_SYNCED_NOTIFICATION = "obligato/synced"


class Protocol(LanguageServerProtocol):
    """Passes each text change straight to our handler, without updating the copy of the text that pygls keeps."""

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        # pygls breaks lines where editors do not, such as at a form feed, and then alters the ranges to fit.
        # This is not a generator, since pygls would keep a future for each keystroke.
        self.fm.features[types.TEXT_DOCUMENT_DID_CHANGE](params)


def register_settings_sync(server: LanguageServer, documents: Documents) -> None:
    # The flags and the initialisation options give the defaults for what the editor's settings leave out.
    defaults = documents.state.settings

    def adopt(section: Any) -> None:
        # Some editors send the section itself, and others an object that holds it.
        values = section.get(SECTION, section) if isinstance(section, dict) else None
        settings, errors = defaults.updated(values)
        for error in errors:
            message = f"A setting of Obligato is not used: {error}."
            server.window_show_message(types.ShowMessageParams(types.MessageType.Warning, message))
        documents.configure(settings)

    async def pull() -> bool:
        """Ask the editor for its settings, and return whether it gave any."""
        workspace = server.client_capabilities.workspace
        if not workspace or not workspace.configuration:
            return False
        with suppress(JsonRpcException):
            request = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
            sections = await server.workspace_configuration_async(request)
            for section in sections or []:
                if section:
                    adopt(section)
                    return True
        return False

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        nonlocal defaults
        distrust_cache_in(workspace_folders(server))
        adopt(params.initialization_options)
        defaults = documents.state.settings

    @server.feature(types.INITIALIZED)
    async def initialized(_: types.InitializedParams) -> None:
        documents.state.watcher.watch_workspace()
        workspace = server.client_capabilities.workspace
        if workspace and workspace.did_change_configuration and workspace.did_change_configuration.dynamic_registration:
            changes = types.Registration("settings", types.WORKSPACE_DID_CHANGE_CONFIGURATION, {"section": SECTION})
            server.client_register_capability(types.RegistrationParams([changes]))
        await pull()

    @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    async def did_change_configuration(params: types.DidChangeConfigurationParams) -> None:
        if not await pull():
            adopt(params.settings)


def register_document_sync(server: LanguageServer, documents: Documents) -> None:
    state = documents.state

    def confirm(uris: Iterable[str], version: int | None = None) -> None:
        """Tell the client that each verdict which its change to these files has outdated is now withdrawn."""
        if own_capability(server, "synced"):
            server.protocol.notify(_SYNCED_NOTIFICATION, {"uris": list(uris), "version": version})

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        path = path_of(item.uri)
        if language := language_of(path) or LANGUAGES.get(item.language_id):
            state.open_documents[path] = Document(item.uri, language, Source(path, item.text), item.version)
            documents.file_changed(path)
        confirm([item.uri], item.version)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: types.DidChangeTextDocumentParams) -> None:
        if document := state.open_documents.get(path_of(params.text_document.uri)):
            changes = params.content_changes
            if changes and isinstance(changes[0], types.TextDocumentContentChangePartial):
                document.cursor = state.positions.offset(document.source, changes[0].range.start)
            document.source = state.positions.apply_changes(document.source, changes)
            document.version = params.text_document.version
            documents.file_changed(document.source.path, is_saved=False)
        confirm([params.text_document.uri], params.text_document.version)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: types.DidSaveTextDocumentParams) -> None:
        state.workers.results.forget_time_outs()
        # For a client that watches no files, this is also the moment to notice what has changed on disk.
        documents.file_changed(path_of(params.text_document.uri))

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: types.DidCloseTextDocumentParams) -> None:
        documents.close(path_of(params.text_document.uri))
        confirm([params.text_document.uri])

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def did_change_files(params: types.DidChangeWatchedFilesParams) -> None:
        for path in dict.fromkeys(path_of(change.uri) for change in params.changes):
            # The text of an open file comes from the editor, whatever is on disk.
            if path not in state.open_documents:
                documents.file_changed(path)
        confirm(change.uri for change in params.changes)
