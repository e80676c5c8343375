import pytest
from lsprotocol import types

from obligato.lsp.positions import path_of
from tests.lsp.editor import Buffer, initialise
from tests.lsp.models import ABSTRACT, FILES, PROCESSES

RICH = types.TextDocumentClientCapabilities(
    hover=types.HoverClientCapabilities(content_format=[types.MarkupKind.Markdown]),
    completion=types.CompletionClientCapabilities(
        completion_item=types.ClientCompletionItemOptions(snippet_support=True)
    ),
    document_symbol=types.DocumentSymbolClientCapabilities(hierarchical_document_symbol_support=True),
)


@pytest.mark.parametrize("rich", [True, False])
async def test_snippets_trees_and_markup_go_only_to_a_client_that_has_them(client, tmp_path, rich):
    await initialise(client, documents=RICH if rich else None, verify="onDemand")
    buffer = Buffer(client, (tmp_path / "m.eventb").as_uri(), ABSTRACT.replace("events\n", "events\n  ev\n"))
    completions = await client.text_document_completion_async(
        types.CompletionParams(buffer.id, buffer.range_of("\n  ev").end)
    )
    (item,) = [item for item in completions.items if item.label == "event"]
    assert item.insert_text.startswith("event ${1:name}\nwhere" if rich else "event name\n  where")
    assert (item.insert_text_format == types.InsertTextFormat.Snippet) == rich
    symbols = await client.text_document_document_symbol_async(types.DocumentSymbolParams(buffer.id))
    members = symbols[0].children if rich else symbols[1:]
    names = [symbol.name for symbol in members]
    assert (names[:3], "grd1" in names) == (["count", "inv1", "INITIALISATION"], not rich)
    buffer = Buffer(client, (tmp_path / "m.csp").as_uri(), PROCESSES.replace("Inside.", "![x](y) <b> `"))
    escaped = "```pat\nvar count = 0\n```\n\n" + r"\!\[x\]\(y\) \<b\> \`"
    assert await buffer.hover("count++") == (escaped if rich else "var count = 0\n\n![x](y) <b> `")


async def test_workspace_symbols_come_from_every_folder_and_from_unsaved_text(client, tmp_path):
    for folder, file in (("one", "m0.eventb"), ("two", "hall.csp")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / file).write_text(FILES[file], "utf-8")
    await initialise(client, folders=[tmp_path / "one"], verify="onDemand")
    added = [types.WorkspaceFolder((tmp_path / "two").as_uri(), "two")]
    client.workspace_did_change_workspace_folders(
        types.DidChangeWorkspaceFoldersParams(types.WorkspaceFoldersChangeEvent(added, []))
    )
    Buffer(client, "untitled:new", "machine counter end")
    workspace_symbols = await client.workspace_symbol_async(types.WorkspaceSymbolParams("cnt"))
    names = {(symbol.name, path_of(symbol.location.uri).rpartition("/")[2]) for symbol in workspace_symbols}
    assert names == {("count", "m0.eventb"), ("count", "hall.csp"), ("counter", "untitled:new")}
