import pytest
from lsprotocol import types

from tests.languages.uclid.test_fixes import COUNTER, main
from tests.lsp.editor import Buffer, eventually, initialise
from tests.models import BROKEN_BRIDGE, EXAMPLES, machine

TWO_FAULTS = machine("n", ["n ∈ 0‥3"], "n ≔ 0", "event up then @a n ≔ n + 1 end\nevent down then @a n ≔ n − 1 end")


@pytest.mark.parametrize(
    ("name", "text", "failure", "title"),
    [
        ("m.ucl", main(COUNTER, "induction;"), "is refuted", "Guard line 9 with n < 3 (proved)"),
        (
            "car.csp",
            (EXAMPLES / "keyless-car/car.csp").read_text("utf-8"),
            "unexpectedly valid",
            "Guard lock with driver == inside || key == pocket (proved)",
        ),
        ("m.eventb", BROKEN_BRIDGE.replace("variables n", ""), "not declared", "Declare n in island"),
    ],
    ids=["uclid", "pat", "static"],
)
async def test_a_failure_gets_a_verified_quick_fix(client, tmp_path, name, text, failure, title):
    await initialise(client)
    buffer = Buffer(client, (tmp_path / name).as_uri(), text)
    fix = (await buffer.quick_fixes((await buffer.diagnostic(failure)).range))[0]
    assert fix.title.startswith(title)
    assert fix.is_preferred
    assert any("still holds" in line for line in fix.data["receipt"])
    buffer.apply(fix.edit)

    async def is_repaired():
        signs = {command.title[0] for command in (await buffer.lenses()).values()}
        return "…" not in signs and not any(failure in d.message for d in client.diagnostics[buffer.uri])

    await eventually(is_repaired)


async def test_a_fix_that_is_not_ready_is_searched_for_by_a_command(client, tmp_path):
    await initialise(client)
    # Only the first few failures are searched for in the background.
    events = "\n".join(f"event up{k} then @a n ≔ n + {k} end" for k in range(1, 8))
    events += "\nevent reset then @a n ≔ 0 end"
    buffer = Buffer(client, (tmp_path / "m.eventb").as_uri(), machine("n", ["n ∈ 0‥9"], "n ≔ 0", events))
    mark = await buffer.diagnostic("up7/inv1/INV is refuted")
    search = (await buffer.actions(mark.range, types.CodeActionKind.QuickFix))[0]
    assert (search.title, search.edit) == ("Search for a verified fix", None)
    await buffer.run(search.command)
    assert client.questions[0].actions[0].title == "Add guard n ≤ 2 to up7 (proved)"
    buffer.apply(client.edits[0])
    assert "event up7 where @grd1 n ≤ 2 then" in buffer.text
    assert "Searching for a fix" in [reports[0].title for reports in client.progress_reports.values() if reports]


async def test_fix_all(client, tmp_path):
    await initialise(client)
    buffer = Buffer(client, (tmp_path / "m.eventb").as_uri(), TWO_FAULTS)
    mark = await buffer.diagnostic("down/inv1/INV is refuted")
    (action,) = await buffer.actions(mark.range, "source.repairModel")
    await buffer.run(action.command)
    (edit,) = client.edits
    buffer.apply(edit)
    await buffer.lens_becomes("@inv1 n ∈ 0‥3", "✓ proved")


async def test_saving_changes_no_model(client, tmp_path):
    await initialise(client)
    buffer = Buffer(client, (tmp_path / "m.eventb").as_uri(), TWO_FAULTS)
    mark = await buffer.diagnostic("down/inv1/INV is refuted")
    await buffer.quick_fixes(mark.range)

    async def kinds(only, trigger):
        context = types.CodeActionContext([], only, trigger)
        parameters = types.CodeActionParams(types.TextDocumentIdentifier(buffer.uri), mark.range, context)
        return {action.kind for action in await client.text_document_code_action_async(parameters)}

    automatic, invoked = types.CodeActionTriggerKind.Automatic, types.CodeActionTriggerKind.Invoked
    for only in ("source.fixAll", "source", "source.repairModel", "quickfix"):
        assert await kinds([only], automatic) == set()
    assert await kinds(["source.fixAll"], invoked) == set()
    assert "quickfix" in await kinds(None, automatic)


async def test_invariants_are_discovered_by_a_code_action(client, tmp_path):
    await initialise(client)
    text = machine("a b", ["a ∈ ℕ ∧ b ∈ ℕ"], "a, b ≔ 0, 0", "event up then @a a, b ≔ a + 1, b + 2 end")
    buffer = Buffer(client, (tmp_path / "m.eventb").as_uri(), text)
    (action,) = [a for a in await buffer.actions(buffer.range_of("machine")) if a.title == "Discover invariants"]
    await buffer.run(action.command)
    buffer.apply(client.edits[0])
    await buffer.lens_becomes("@inv2 2 ∗ a = b", "✓ proved")


async def test_without_versions_an_edit_is_compared_with_the_text_when_it_is_chosen(client, tmp_path):
    await initialise(client, versioned=False)
    buffer = Buffer(client, (tmp_path / "m.eventb").as_uri(), BROKEN_BRIDGE)
    stale = (await buffer.quick_fixes((await buffer.diagnostic("is refuted")).range))[0]
    assert stale.edit is None
    buffer.replace("machine island", "\nmachine island")
    await buffer.run(stale.command)
    assert (client.edits, client.messages[-1].message) == (
        [],
        "The text has changed since then, so nothing was edited.",
    )
    await buffer.run((await buffer.quick_fixes((await buffer.diagnostic("is refuted")).range))[0].command)
    assert "@grd1 n < d" in client.edits[0].changes[buffer.uri][0].new_text


async def test_no_edit_lands_on_a_closed_file_that_has_changed(client, tmp_path):
    await initialise(client)
    refinement = """machine r refines island sees limits variables n events event INITIALISATION extends INITIALISATION
    end event ML_out refines ML_out then @act1 n ≔ n + 1 end event ML_in extends ML_in end end"""
    (other := tmp_path / "r.eventb").write_text(refinement, "utf-8")
    buffer = Buffer(client, (tmp_path / "m.eventb").as_uri(), BROKEN_BRIDGE)
    mark = await buffer.diagnostic("is refuted")
    first, second = [(await buffer.quick_fixes(mark.range))[0] for _ in range(2)]
    await buffer.run(first.command)
    assert [change.text_document.version for change in client.edits.pop().document_changes] == [1, None]
    other.write_text(f"\n{refinement}", "utf-8")
    await buffer.run(second.command)
    assert client.edits == []
