from lsprotocol import types

from tests.lsp.editor import Buffer, initialise

MODEL = "var n = 0;\nP = [n < 2] up{n++} -> P [] down{n = 0} -> P;\n#define bad n > 2;\n#assert P reaches bad;\n"


async def test_once_an_assertion_is_marked_as_invalid_valid_is_the_error(client, tmp_path):
    await initialise(client)
    buffer = Buffer(client, (tmp_path / "m.csp").as_uri(), MODEL)
    *others, fix = await buffer.quick_fixes((await buffer.diagnostic("none of the 3 states")).range)
    assert not any(other.is_preferred for other in others)
    (edit,) = (fix.edit.changes or {}).get(buffer.uri) or fix.edit.document_changes[0].edits
    assert "obligato: expect invalid" in edit.new_text
    buffer.replace("bad;\n", "bad; // obligato: expect invalid\n")
    buffer.replace("n < 2", "n < 3")
    mark = await buffer.diagnostic("is unexpectedly valid")
    assert mark.severity == types.DiagnosticSeverity.Error


async def test_an_event_that_never_happens_is_greyed_out(client, tmp_path):
    await initialise(client)
    text = "P = a -> P [] [false] never -> P;\n#assert P deadlockfree;"
    buffer = Buffer(client, (tmp_path / "m.csp").as_uri(), text)
    mark = await buffer.diagnostic("never happens")
    assert (mark.range, list(mark.tags)) == (buffer.range_of("never"), [types.DiagnosticTag.Unnecessary])


async def test_an_included_file_is_checked_and_navigated_in_its_includer(client, tmp_path):
    await initialise(client)
    (root := tmp_path / "main.csp").write_text('#include "part.csp";\nvar count;\n#assert P deadlockfree;')
    (part := tmp_path / "part.csp").write_text(text := "P = a{count = wrong} -> P;")
    buffer = Buffer(client, part.as_uri(), text)
    await buffer.diagnostic("wrong")
    assert len(client.diagnostics[buffer.uri]) == 1
    buffer.replace("wrong", "1")
    document, place = types.TextDocumentIdentifier(buffer.uri), buffer.range_of("count").start
    definition = await client.text_document_definition_async(types.DefinitionParams(document, place))
    definition = definition if isinstance(definition, types.Location) else definition[0]
    assert (definition.uri, definition.range.start.line) == (root.as_uri(), 1)
    edit = await client.text_document_rename_async(types.RenameParams(document, place, "total"))
    changed = edit.changes or [change.text_document.uri for change in edit.document_changes]
    assert set(changed) == {root.as_uri(), part.as_uri()}
