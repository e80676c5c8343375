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

    @client.feature(types.WORKSPACE_CODE_LENS_REFRESH)
    def refresh(*_):
        client.refreshes += 1

    return client


def config(command=(sys.executable, "-m", "obligato")):
    return ClientServerConfig([*command, "lsp", "--jobs", "2"], client_factory=client_with_refresh)


async def eventually(probe):
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not (found := await probe()):
            await asyncio.sleep(0.05)
    return found


async def initialise(client, encoding="utf-16"):
    workspace = types.WorkspaceClientCapabilities(
        workspace_edit=types.WorkspaceEditClientCapabilities(document_changes=True),
        code_lens=types.CodeLensWorkspaceClientCapabilities(refresh_support=True),
    )
    capabilities = types.ClientCapabilities(
        workspace=workspace,
        window=types.WindowClientCapabilities(
            work_done_progress=True, show_document=types.ShowDocumentClientCapabilities(True)
        ),
        general=types.GeneralClientCapabilities(position_encodings=[encoding]),
    )
    return await client.initialize_session(types.InitializeParams(capabilities))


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
        self.text = Positions("utf-16").changed(Source("", self.text), [change]).text

    def replace(self, old, new):
        self.change(self.range_of(old), new)

    async def diagnostic(self, wanted):
        async def probe():
            return next((d for d in self.client.diagnostics.get(self.uri, ()) if wanted in d.message), None)

        return await eventually(probe)

    async def lenses(self):
        """By the text of their line."""
        lenses = await self.client.text_document_code_lens_async(types.CodeLensParams(self.id))
        lines = self.text.split("\n")
        return {lines[lens.range.start.line].partition("//")[0].strip(): lens.command for lens in lenses}

    async def lens_becomes(self, line, title):
        async def probe():
            return (lens := (await self.lenses()).get(line)) and lens.title == title

        await eventually(probe)

    async def quick_fixes(self, extent):
        parameters = types.CodeActionParams(self.id, extent, types.CodeActionContext([]))
        return await self.client.text_document_code_action_async(parameters)

    async def hover(self, piece):
        hover = await self.client.text_document_hover_async(types.HoverParams(self.id, self.range_of(piece).start))
        return hover.contents.value
