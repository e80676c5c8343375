"""Handles the notifications by which the editor reports changes to documents, files on disk and settings."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from obligato.core.source import Source
from obligato.core.user_folders import distrust_cache_in
from obligato.languages.registry import LANGUAGES, language_of
from obligato.lsp.capabilities import own_capability
from obligato.lsp.documents import Documents
from obligato.lsp.positions import path_of
from obligato.lsp.settings import SECTION, WORKSPACE
from obligato.lsp.state import Document
from obligato.lsp.watching import workspace_folders

_SYNCED_NOTIFICATION = "obligato/synced"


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
        if own_capability(server, "workspace"):
            defaults = defaults.with_values({"scope": WORKSPACE})
        adopt(params.initialization_options)
        defaults = documents.state.settings

    @server.feature(types.INITIALIZED)
    async def initialized(_: types.InitializedParams) -> None:
        documents.state.watcher.watch_workspace()
        documents.search_workspace()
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
            state.notify(_SYNCED_NOTIFICATION, uris=list(uris), version=version)

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        path = path_of(item.uri)
        if language := language_of(path) or LANGUAGES.get(item.language_id):
            documents.open(Document(item.uri, language, Source(path, item.text), item.version))
        confirm([item.uri], item.version)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: types.DidChangeTextDocumentParams) -> None:
        if document := state.open_documents.get(path_of(params.text_document.uri)):
            changes = params.content_changes
            if changes and isinstance(changes[0], types.TextDocumentContentChangePartial):
                document.cursor = state.positions.offset(document.source, changes[0].range.start)
            document.source = state.positions.apply_changes(document.source, changes)
            document.version = params.text_document.version
            documents.edited(document.source.path)
        confirm([params.text_document.uri], params.text_document.version)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: types.DidSaveTextDocumentParams) -> None:
        state.scheduler.results.forget_time_outs()
        documents.saved(path_of(params.text_document.uri))

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: types.DidCloseTextDocumentParams) -> None:
        documents.close(path_of(params.text_document.uri))
        confirm([params.text_document.uri])

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def did_change_files(params: types.DidChangeWatchedFilesParams) -> None:
        documents.changed_on_disk({path_of(change.uri) for change in params.changes})
        confirm(change.uri for change in params.changes)

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def did_change_folders(_: types.DidChangeWorkspaceFoldersParams) -> None:
        documents.search_workspace()
