import pytest
import pytest_asyncio
import pytest_lsp
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from obligato.core.source import Source
from obligato.lsp.features.semantic_tokens import TYPES
from obligato.lsp.positions import Positions
from tests.lsp.editor import Buffer, config, initialise
from tests.lsp.models import FILES

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    for file, text in FILES.items():
        (folder / file).write_text(text, "utf-8")
    return folder


@pytest_lsp.fixture(config=config(), scope="module", loop_scope="module")
async def client(lsp_client: pytest_lsp.LanguageClient, folder):
    """Start one server for all tests, since no test here changes a file."""
    await initialise(lsp_client, folders=[folder], verify="onDemand")
    yield
    await lsp_client.shutdown_session()


@pytest_asyncio.fixture(loop_scope="module")
async def opened(client, folder):
    buffers = []

    def open_(name, old="", new=""):
        buffers.append(Buffer(client, (folder / name).as_uri(), FILES[name].replace(old, new, 1)))
        return buffers[-1]

    yield open_
    for buffer in buffers:
        client.text_document_did_close(types.DidCloseTextDocumentParams(buffer.id))


def text_at(uri, extent, buffer):
    source = Source("", buffer.text if uri == buffer.uri else FILES[uri.rpartition("/")[2]])
    return source[Positions("utf-16").span(source, extent)]


def places(locations):
    return [(location.uri.rpartition("/")[2], location.range.start.line + 1) for location in locations]


async def renamed(buffer, piece, name):
    edit = await buffer.client.text_document_rename_async(
        types.RenameParams(buffer.id, buffer.range_of(piece).start, name)
    )
    texts = {}
    for change in edit.document_changes:
        file = change.text_document.uri.rpartition("/")[2]
        source = Source("", buffer.text if change.text_document.uri == buffer.uri else FILES[file])
        changes = [types.TextDocumentContentChangePartial(e.range, e.new_text) for e in reversed(change.edits)]
        texts[file] = Positions("utf-16").apply_changes(source, changes).text
    return texts


@pytest.mark.parametrize(
    ("file", "old", "new", "present", "absent"),
    [
        ("m1.eventb", "∪ {next(𝔯)}", "∪ {", "𝔯 inside count next ROOM card", "r machine enter"),
        ("m1.eventb", "⇒ count > 0)", "⇒ ", "r count limit", "𝔯"),
        ("m1.eventb", "sees c", "sees ", "c", "m0 count"),
        ("m1.eventb", "extends enter", "refines ", "enter", "INITIALISATION count"),
        ("m1.eventb", "variables count inside", "variables inside ", "count", "inside limit"),
        ("m0.eventb", "count < limit\n", "count < limit\n      ", "@grd2 then with", "invariants"),
        ("m0.eventb", "≔ 0 end\n", "≔ 0 end\n  ", "event convergent", "count where"),
        ("main.ucl", "c.slots[0].data;", "c.", "slots enable put", "on level forall"),
        ("main.ucl", "c.slots[0].data;", "c.slots[level].", "valid data", "slots"),
        ("main.ucl", "c.slots[0].data;", "1 + ", "level on c forall", "i slots sane procedure"),
        ("main.ucl", "var on : boolean;", "var on : ", "boolean integer cell", "c forall"),
        ("main.ucl", "var on : boolean;", "var on : boolean; ", "procedure invariant", "on assert"),
        ("hall.csp", "-> gate!i -> Door(i);", "-> ", "Door Guard leave gate Skip", "count who while"),
        ("hall.csp", "{count--} -> Guard;", "{count = ", "who count N", "i Door Skip"),
        ("hall.csp", "Hall refines Any;", "Hall ", "deadlockfree refines", "Door count"),
    ],
)
async def test_completion_knows_the_scope_of_text_that_is_half_typed(opened, file, old, new, present, absent):
    buffer = opened(file, old, new + "§")
    place = buffer.range_of("§").start
    buffer.replace("§", "")
    completions = await buffer.client.text_document_completion_async(types.CompletionParams(buffer.id, place))
    labels = {item.label for item in completions.items}
    assert (set(present.split()) - labels, set(absent.split()) & labels) == (set(), set())


@pytest.mark.parametrize(
    ("file", "piece", "wanted"),
    [
        ("m0.eventb", "limit", "constant limit ⦂ ℤ\n\nHow many fit.\n\nDeclared in c."),
        ("m1.eventb", "r ∈ inside", "bound variable r ⦂ ROOM"),
        ("m1.eventb", "𝔯", "parameter 𝔯 ⦂ ROOM"),
        ("m1.eventb", "⊆", "⊆    ASCII: <:    or type \\subseteq\n\nIs a subset of."),
        (
            "m1.eventb",
            "enter extends",
            "any 𝔯\nwhere\n  @grd1 𝔯 ∈ ROOM ∧ count < limit\nthen\n  @act1 count ≔ count + 1",
        ),
        ("main.ucl", "slots[0]", "var slots : [integer]entry\n\nWhat is stored."),
        ("main.ucl", "valid", "valid : boolean"),
        ("main.ucl", "||", "Or."),
        ("hall.csp", "count++", "var count = 0\n\nInside."),
        ("hall.csp", "|||", "interleaved"),
    ],
)
async def test_hover_tells_type_comment_and_meaning_despite_an_error(opened, file, piece, wanted):
    broken = {"m0.eventb": "count + 1", "m1.eventb": "≔ ∅", "main.ucl": "next(c)", "hall.csp": "0 -> Any"}[file]
    buffer = opened(file, broken, f"{broken} ) (")
    assert wanted in await buffer.hover(piece)


@pytest.mark.parametrize(
    ("file", "piece", "definition", "references"),
    [
        ("m1.eventb", "count > 0", ("m1.eventb", 2), {"m0.eventb": 6, "m1.eventb": 3}),
        ("m1.eventb", "count inside", ("m0.eventb", 2), {"m0.eventb": 6, "m1.eventb": 3}),
        ("c.eventb", "next", ("c.eventb", 5), {"c.eventb": 2, "m1.eventb": 1}),
        ("main.ucl", "enable", ("cell.ucl", 5), {"cell.ucl": 1, "main.ucl": 1}),
        ("cell.ucl", "data := ", ("cell.ucl", 2), {"cell.ucl": 2, "main.ucl": 1}),
        ("hall.csp", "leave.0", ("hall.csp", 5), {"hall.csp": 2}),
        ("hall.csp", "i)) ", ("hall.csp", 6), {"hall.csp": 2}),
    ],
)
async def test_definition_references_and_highlights(client, opened, file, piece, definition, references):
    buffer = opened(file)
    place = buffer.range_of(piece).start
    assert places(await client.text_document_definition_async(types.DefinitionParams(buffer.id, place))) == [definition]
    locations = await client.text_document_references_async(
        types.ReferenceParams(types.ReferenceContext(True), buffer.id, place)
    )
    assert {name: [f for f, _ in places(locations)].count(name) for name, _ in places(locations)} == references
    assert len({text_at(location.uri, location.range, buffer) for location in locations}) == 1
    marks = await client.text_document_document_highlight_async(types.DocumentHighlightParams(buffer.id, place))
    assert len(marks) == references[file]


@pytest.mark.parametrize(
    ("file", "old", "touched"),
    [
        ("m0.eventb", "count", ["m0.eventb", "m1.eventb"]),
        ("m0.eventb", "enter", ["m0.eventb", "m1.eventb"]),
        ("m0.eventb", "𝔯", ["m0.eventb", "m1.eventb"]),
        ("m1.eventb", "inv2", ["m1.eventb"]),
        ("m1.eventb", "m0", ["m0.eventb", "m1.eventb"]),
        ("c.eventb", "ROOM", ["c.eventb", "m0.eventb", "m1.eventb"]),
        ("main.ucl", "slots", ["cell.ucl", "main.ucl"]),
        ("cell.ucl", "cell", ["cell.ucl", "main.ucl"]),
        ("hall.csp", "enter", ["hall.csp"]),
    ],
)
async def test_rename_reaches_files_refinements_and_hints(opened, file, old, touched):
    assert await renamed(opened(file), old, "fresh") == {n: FILES[n].replace(old, "fresh") for n in touched}


@pytest.mark.parametrize(
    ("file", "piece", "name"),
    [
        ("c.eventb", "limit", "inside"),
        ("m1.eventb", "r·", "count"),
        ("m0.eventb", "count", "card"),
        ("m0.eventb", "count", "a b"),
        ("m0.eventb", "INITIALISATION", "start"),
        ("cell.ucl", "place", "data"),
        ("cell.ucl", "enable", "slots"),
        ("main.ucl", "i :", "c"),
        ("main.ucl", "main", "top"),
        ("hall.csp", "enter", "leave"),
        ("hall.csp", "who", "N"),
        ("hall.csp", "Guard", "Stop"),
    ],
)
async def test_rename_refuses_a_clash(opened, file, piece, name):
    with pytest.raises(JsonRpcInvalidParams, match="'"):
        await renamed(opened(file), piece, name)


async def test_rename_reaches_into_text_that_does_not_parse(opened):
    buffer = opened("main.ucl", "next(c);", "level = level + + c.slots[level].data;")
    assert await renamed(buffer, "level", "depth") == {"main.ucl": buffer.text.replace("level", "depth")}
    assert (await renamed(buffer, "data", "item"))["main.ucl"] == buffer.text.replace("data", "item")


@pytest.mark.parametrize(
    ("file", "outline", "folds"),
    [
        ("m0.eventb", "m0 count inv1 INITIALISATION act1 enter 𝔯 grd1 act1", {(0, 12), (2, 3), (6, 11), (8, 9)}),
        ("main.ucl", "main on c sane", {(0, 8), (3, 6)}),
    ],
)
async def test_symbols_and_folding(client, opened, file, outline, folds):
    buffer = opened(file)
    symbols = await client.text_document_document_symbol_async(types.DocumentSymbolParams(buffer.id))
    assert [symbol.name for symbol in symbols] == outline.split()
    folding_ranges = await client.text_document_folding_range_async(types.FoldingRangeParams(buffer.id))
    assert folds <= {(fold.start_line, fold.end_line) for fold in folding_ranges}


async def test_a_process_has_its_events_as_symbols_and_folds(client, opened):
    buffer = opened("hall.csp", "-> gate!i", "\n  -> gate!i")
    symbols = await client.text_document_document_symbol_async(types.DocumentSymbolParams(buffer.id))
    assert [symbol.name for symbol in symbols][2:6] == ["gate", "Door", "enter", "Guard"]
    (fold,) = await client.text_document_folding_range_async(types.FoldingRangeParams(buffer.id))
    assert (fold.start_line, fold.end_line) == (3, 4)


@pytest.mark.parametrize(
    ("file", "wanted"),
    [
        ("m0.eventb", {"𝔯": "parameter", "ROOM": "type", "∧": "operator", "where": "keyword", "grd1": "decorator"}),
        ("cell.ucl", {"entry": "type", "valid": "property", "// What is stored.": "comment", "put": "method"}),
        ("hall.csp", {"who": "parameter", "Door": "class", "2": "number", "enter": "method"}),
    ],
)
async def test_semantic_tokens(client, opened, file, wanted):
    buffer = opened(file)
    data = (await client.text_document_semantic_tokens_full_async(types.SemanticTokensParams(buffer.id))).data
    token_types, line, column = {}, 0, 0
    for down, right, length, kind, _ in zip(*[iter(data)] * 5, strict=True):
        line, column = line + down, right + column * (not down)
        extent = types.Range(types.Position(line, column), types.Position(line, column + length))
        token_types[text_at(buffer.uri, extent, buffer)] = TYPES[kind]
    assert wanted.items() <= token_types.items()


@pytest.mark.parametrize(
    ("file", "old", "new", "label", "active"),
    [
        ("m1.eventb", "next(𝔯)}", "next(", "next(ROOM)", 0),
        ("m1.eventb", "inside ⊆ ROOM", "partition(ROOM, {a, b}, inside, ", "partition(S, part, …)", 1),
        ("main.ucl", "next(c);", "call c.put(level + (1), ", "put(place : integer, data : integer)", 1),
        ("hall.csp", "@ Door(i))", "@ Door(", "Door(i)", 0),
        ("hall.csp", "count--", "count = call(Max, 1, ", "Max(a, b)", 1),
    ],
)
async def test_signature_help(client, opened, file, old, new, label, active):
    buffer = opened(file, old, new)
    signature_help = await client.text_document_signature_help_async(
        types.SignatureHelpParams(buffer.id, buffer.range_of(new).end)
    )
    assert (signature_help.signatures[0].label, signature_help.active_parameter) == (label, active)


@pytest.mark.parametrize(
    ("file", "piece", "above", "below"),
    [
        ("m0.eventb", "variables", [], ["m1"]),
        ("m1.eventb", "m1", ["m0"], []),
        ("m0.eventb", "enter", [], ["enter"]),
        ("cell.ucl", "cell", [], ["main"]),
        ("hall.csp", "Hall", ["Any"], []),
    ],
)
async def test_the_refinement_chain_is_a_type_hierarchy(client, opened, file, piece, above, below):
    buffer = opened(file)
    (item,) = await client.text_document_prepare_type_hierarchy_async(
        types.TypeHierarchyPrepareParams(buffer.id, buffer.range_of(piece).start)
    )
    supertypes = await client.type_hierarchy_supertypes_async(types.TypeHierarchySupertypesParams(item))
    subtypes = await client.type_hierarchy_subtypes_async(types.TypeHierarchySubtypesParams(item))
    assert ([one.name for one in supertypes], [one.name for one in subtypes]) == (above, below)
    for one in subtypes:
        (back,) = await client.type_hierarchy_supertypes_async(types.TypeHierarchySupertypesParams(one))
        assert back.selection_range == item.selection_range


async def test_an_extended_event_shows_what_it_inherits(client, opened):
    buffer = opened("m1.eventb")
    hints = await client.text_document_inlay_hint_async(
        types.InlayHintParams(buffer.id, buffer.range_of("enter extends enter"))
    )
    (hint,) = [hint for hint in hints if "inherits" in hint.label]
    assert (hint.label, hint.position) == (
        "inherits 1 parameter, 1 guard and 1 action",
        buffer.range_of("extends enter").end,
    )
    assert "@act1 count ≔ count + 1" in hint.tooltip
