"""An editor's side of a conversation with the real server process."""

import asyncio
import sys

from lsprotocol import types
from pytest_lsp import ClientServerConfig, make_test_lsp_client

from obligato.core.source import Source, Span
from obligato.lsp.positions import Positions

PATIENCE_SECONDS = 60


def client_with_refresh():
    client = make_test_lsp_client()
    client.refreshes = 0
    # lsprotocol reads an action that has a command as if it were the command.
    converter = client.protocol._converter
    converter.register_structure_hook(
        types.Command | types.CodeAction, lambda d, _: converter.structure(d, types.CodeAction)
    )

    @client.feature(types.WORKSPACE_CODE_LENS_REFRESH)
    def refresh(*_):
        client.refreshes += 1

    client.edits, client.questions, client.answers, client.statuses = [], [], [], {}
    client.history, client.watched, client.workspace = [], [], None

    @client.feature(types.CLIENT_REGISTER_CAPABILITY)
    def register(params):
        for registration in params.registrations:
            client.watched += [watcher["globPattern"] for watcher in registration.register_options.get("watchers", ())]

    @client.feature("obligato/status")
    def status(params):
        client.statuses[params.uri] = params
        client.history.append(params)

    @client.feature("obligato/workspace")
    def workspace(params):
        client.workspace = params
        for uri in params.outdated:
            client.statuses.pop(uri, None)

    @client.feature("obligato/llmUnusable")
    def unusable(params):
        client.messages.append(params)

    @client.feature("obligato/synced")
    def synced(params):
        client.history.append(params)

    @client.feature(types.WORKSPACE_APPLY_EDIT)
    def apply_edit(params):
        client.edits.append(params.edit)
        return types.ApplyWorkspaceEditResult(True)

    @client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)
    def choose(params):
        client.questions.append(params)
        if not client.answers:
            return params.actions[0]
        return (title := client.answers.pop(0)) and types.MessageActionItem(title)

    return client


def config(command=(sys.executable, "-m", "obligato")):
    return ClientServerConfig([*command, "lsp", "--jobs", "2"], client_factory=client_with_refresh)


async def eventually(probe):
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not (answer := await probe()):
            await asyncio.sleep(0.05)
    return answer


async def told(client):
    async def probe():
        return client.messages and client.messages[-1].message

    return await eventually(probe)


def tell_of(client, *paths):
    """Report that these files or folders have come or gone, whichever is so."""
    kinds = types.FileChangeType
    changes = [types.FileEvent(path.as_uri(), kinds.Created if path.exists() else kinds.Deleted) for path in paths]
    client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams(changes))


async def initialise(
    client, encoding="utf-16", versioned=True, folders=(), documents=None, watches=False, wants=(), **settings
):
    workspace = types.WorkspaceClientCapabilities(
        apply_edit=True,
        workspace_edit=types.WorkspaceEditClientCapabilities(document_changes=versioned),
        code_lens=types.CodeLensWorkspaceClientCapabilities(refresh_support=True),
        did_change_watched_files=types.DidChangeWatchedFilesClientCapabilities(watches, watches),
    )
    capabilities = types.ClientCapabilities(
        workspace=workspace,
        text_document=documents,
        window=types.WindowClientCapabilities(
            work_done_progress=True, show_document=types.ShowDocumentClientCapabilities(True)
        ),
        general=types.GeneralClientCapabilities(position_encodings=[encoding]),
        experimental={"obligato": dict.fromkeys(["status", *wants], True)},
    )
    roots = [types.WorkspaceFolder(folder.as_uri(), folder.name) for folder in folders]
    parameters = types.InitializeParams(capabilities, initialization_options=settings, workspace_folders=roots)
    return await client.initialize_session(parameters)


class Buffer:
    def __init__(self, client, uri, text):
        self.client, self.uri, self.text, self.version = client, uri, text, 1
        self.id = types.TextDocumentIdentifier(uri)
        client.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "eventb", 1, text)))

    def range_of(self, piece):
        start = self.text.index(piece)
        return Positions("utf-16").range(Source("", self.text), Span(start, start + len(piece)))

    def change(self, extent, text):
        self.version += 1
        change = types.TextDocumentContentChangePartial(extent, text)
        document = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        self.client.diagnostics.pop(self.uri, None)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        self.text = Positions("utf-16").apply_changes(Source("", self.text), [change]).text

    def replace(self, old, new):
        self.change(self.range_of(old), new)

    async def diagnostic(self, wanted):
        async def probe():
            return next((d for d in self.client.diagnostics.get(self.uri, ()) if wanted in d.message), None)

        return await eventually(probe)

    async def status(self, state="done", wanted=lambda status: True):
        async def probe():
            status = self.client.statuses.get(self.uri)
            return status and (status.version, status.state) == (self.version, state) and wanted(status) and status

        return await eventually(probe)

    async def ask(self, method, at=None, **fields):
        place = {"position": self.range_of(at).start} if at else {}
        return await self.client.protocol.send_request_async(method, {"textDocument": self.id, **place, **fields})

    async def command(self, name, *arguments):
        await self.run(types.Command("", f"obligato.{name}", arguments=list(arguments)))

    async def lenses(self):
        """Return the lenses, by the text of their line."""
        lenses = await self.client.text_document_code_lens_async(types.CodeLensParams(self.id))
        lines = self.text.split("\n")
        return {lines[lens.range.start.line].partition("//")[0].strip(): lens.command for lens in lenses}

    async def lens_becomes(self, line, title):
        async def probe():
            return (lens := (await self.lenses()).get(line)) and lens.title == title

        await eventually(probe)

    async def actions(self, extent, *kinds):
        parameters = types.CodeActionParams(self.id, extent, types.CodeActionContext([], list(kinds) or None))
        return await self.client.text_document_code_action_async(parameters)

    async def quick_fixes(self, extent):
        """Once the search in the background has had its turn."""

        async def probe():
            actions = await self.actions(extent, types.CodeActionKind.QuickFix)
            return all(action.title != "Search for a verified fix" for action in actions) and [actions]

        return (await eventually(probe))[0]

    async def run(self, command):
        await self.client.workspace_execute_command_async(
            types.ExecuteCommandParams(command.command, command.arguments)
        )

    def apply(self, edit):
        (own,) = [change for change in edit.document_changes if change.text_document.uri == self.uri]
        assert own.text_document.version == self.version
        for change in reversed(own.edits):
            self.change(change.range, change.new_text)

    async def hover(self, piece):
        hover = await self.client.text_document_hover_async(types.HoverParams(self.id, self.range_of(piece).start))
        return hover.contents.value
