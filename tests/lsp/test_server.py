import pytest
from lsprotocol import types

from tests.lsp.editor import Buffer, eventually, initialise
from tests.models import BROKEN_BRIDGE, machine


async def test_the_main_job(client, tmp_path):
    await initialise(client)
    buffer = Buffer(client, (tmp_path / "bridge.eventb").as_uri(), BROKEN_BRIDGE)

    mark = await buffer.diagnostic("a real run breaks this")
    assert mark.message.startswith("ML_out/inv2/INV is refuted: n + 1 ≤ d is false when d = 1, n = 1")
    assert (mark.severity, mark.range.end) == (types.DiagnosticSeverity.Error, buffer.range_of("event ML_out").end)
    (invariant,) = mark.related_information
    assert (invariant.location.uri, invariant.location.range) == (buffer.uri, buffer.range_of("n ≤ d"))
    assert {line: command.title for line, command in (await buffer.lenses()).items()} == {
        "context limits": "✓ satisfiable",
        "@inv1 n ∈ ℕ": "✓? proved, if ML_out/inv2/INV holds",
        "@inv2 n ≤ d": "✗ 2 proved, 1 refuted",
        "event INITIALISATION": "✓ 2 proved",
        "event ML_out": "✗ 1 proved, 1 refuted",
        "event ML_in": "✓? 2 proved, if ML_out/inv2/INV holds",
    }

    (fix,) = await buffer.quick_fixes(mark.range)
    assert (fix.title, fix.kind, fix.is_preferred) == ("Add guard n < d to ML_out (proved)", "quickfix", True)
    (change,) = fix.edit.document_changes
    assert change.text_document.version == buffer.version
    for edit in change.edits:
        buffer.change(edit.range, edit.new_text)
    assert "  where\n    @grd1 n < d\n  then" in buffer.text

    await buffer.lens_becomes("@inv2 n ≤ d", "✓ proved")
    assert not client.diagnostics[buffer.uri]
    hints = await client.text_document_inlay_hint_async(types.InlayHintParams(buffer.id, buffer.range_of(buffer.text)))
    assert [hint.label for hint in hints] == ["✓"] * 6
    assert await buffer.hover("@grd1 n < d") == "grd1: needed by inv2"
    assert client.refreshes

    async def progress_has_ended():
        return client.progress_reports and all(r and r[-1].kind == "end" for r in client.progress_reports.values())

    await eventually(progress_has_ended)


async def test_no_verdict_outlives_its_text(client, tmp_path):
    await initialise(client)
    buffer = Buffer(client, (tmp_path / "m.eventb").as_uri(), machine("n", ["n ∈ ℕ"], "n ≔ 0", ""))
    await buffer.lens_becomes("@inv1 n ∈ ℕ", "✓ proved")
    buffer.replace("≔ 0", "≔ −1")
    assert "✓" not in (await buffer.lenses())["@inv1 n ∈ ℕ"].title
    await buffer.diagnostic("−1 ∈ ℕ is false")
    buffer.replace("≔ −1", "≔ 0")
    assert (await buffer.lenses())["@inv1 n ∈ ℕ"].title == "✓ proved"


async def test_a_lens_lists_its_checks(client):
    await initialise(client)
    buffer = Buffer(client, "untitled:Untitled-1", machine("n", ["n ∈ ℕ"], "n ≔ 0", ""))
    await buffer.lens_becomes("@inv1 n ∈ ℕ", "✓ proved")
    command = (await buffer.lenses())["@inv1 n ∈ ℕ"]
    await client.workspace_execute_command_async(types.ExecuteCommandParams(command.command, command.arguments))
    assert client.messages[-1].message == "inv1: proved\nINITIALISATION/inv1/INV is proved"


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 24), ("utf-16", 20), ("utf-32", 19)])
async def test_positions(client, tmp_path, encoding, column):
    assert (await initialise(client, encoding)).capabilities.position_encoding == encoding
    text = "context c // \f\u2028\r\nconstants k axioms\r/* 𝔹 */ @a k ∈ 0 + 1..2\nend"
    buffer = Buffer(client, (tmp_path / "a b é.eventb").as_uri(), text)
    buffer.change(types.Range(types.Position(2, column), types.Position(2, column + 1)), "ghost")
    mark = await buffer.diagnostic("'ghost' is not declared")
    assert mark.range == types.Range(types.Position(2, column), types.Position(2, column + 5))


async def test_buffers_win_over_disk_and_dependents_follow(client, tmp_path):
    await initialise(client)
    context = "context c constants k axioms @a k > 0 end"
    (path := tmp_path / "c.eventb").write_text(context)
    model = machine("n", ["n ∈ ℕ"], "n ≔ k", "").replace("machine m", "machine m sees c")
    buffer = Buffer(client, (tmp_path / "m.eventb").as_uri(), model)
    await buffer.lens_becomes("@inv1 n ∈ ℕ", "✓ proved")
    other = Buffer(client, path.as_uri(), context)
    other.replace(">", "<")
    await buffer.diagnostic("k ∈ ℕ is false when k = −1")
    client.text_document_did_close(types.DidCloseTextDocumentParams(other.id))
    await buffer.lens_becomes("@inv1 n ∈ ℕ", "✓ proved")
    path.unlink()
    gone = types.FileEvent(path.as_uri(), types.FileChangeType.Deleted)
    client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([gone]))
    await buffer.diagnostic("no context 'c'")
