import pytest
from pygls.exceptions import JsonRpcInvalidParams

from tests.lsp.editor import Buffer, eventually, initialise
from tests.models import BROKEN_BRIDGE

COUNTER = """module main {
  var x : integer;
  input go : boolean;
  init { x = 0; }
  next { if (go) { x' = x + 1; } }
  invariant small : x < 2;
  control { v = bmc(3); check; }
}
"""
PROCESS = """var n = 0;
P = [n < 2] up{n++} -> P [] [n == 1] down{n = 0} -> P;
#assert P deadlockfree;
"""


async def opened(client, tmp_path, name, text):
    await initialise(client)
    buffer = Buffer(client, (tmp_path / name).as_uri(), text)
    status = await buffer.status()
    return buffer, status, next(check for check in status.checks if check.mark == "failed")


def values(step):
    return step.values._asdict()


async def test_the_status_and_the_goal_lead_to_a_fix(client, tmp_path):
    buffer, status, failed = await opened(client, tmp_path, "m.eventb", BROKEN_BRIDGE)
    assert status.counts._asdict() == {"proved": 2, "bounded": 0, "failed": 1, "unknown": 3, "pending": 0}
    assert (failed.name, failed.group, failed.standing) == ("ML_out/inv2/INV", "ML_out", "refuted")
    assert {s.name: s.mark for s in status.subjects if s.name in ("inv1", "inv2")} == {
        "inv1": "unknown",
        "inv2": "failed",
    }

    async def with_fixes():
        return (first := (await buffer.ask("obligato/goal", "n + 1")).goals[0]).fixes and first

    goal = await eventually(with_fixes)
    assert (goal.id, goal.goal, goal.hasTrace) == (failed.id, "n + 1 ≤ d", True)
    assert "n ≤ d" in [hypothesis.text for hypothesis in goal.hypotheses]
    assert goal.counterexample.values.n == goal.counterexample.values.d
    assert goal.fixes[0].receipt
    await buffer.run(goal.fixes[0].command)
    buffer.apply(client.edits[0])
    status = await buffer.status()
    assert {check.mark for check in status.checks} == {"proved"}
    assert failed.id in [check.id for check in status.checks]
    with pytest.raises(JsonRpcInvalidParams):
        await buffer.ask("obligato/goal")


async def test_a_change_is_confirmed_after_what_it_outdates_is_withdrawn(client, tmp_path):
    await initialise(client, wants=["synced"])
    context = Buffer(client, (tmp_path / "c.eventb").as_uri(), "context c constants d axioms @a d > 0 end")
    machine = Buffer(client, (tmp_path / "m.eventb").as_uri(), "machine m sees c invariants theorem @t d > 0 end")
    await machine.status()
    await context.status()
    client.history.clear()
    context.replace("d > 0", "d ≥ 0")
    await machine.status(wanted=lambda status: status.counts.failed)
    withdrawal, confirmation, *_ = client.history
    assert (withdrawal.uri, withdrawal.checks) == (machine.uri, [])
    assert (confirmation.uris, confirmation.version) == ([context.uri], 2)


async def test_an_event_b_trace_goes_on_from_any_state(client, tmp_path):
    buffer, _, failed = await opened(client, tmp_path, "m.eventb", BROKEN_BRIDGE)
    whole = await buffer.ask("obligato/trace", check=failed.id)
    assert "This state breaks inv2" in whole.note
    assert (whole.steps[-1].changed, whole.steps[-1].location.range.start.line) == (["n"], failed.range.start.line)
    start = await buffer.ask("obligato/trace", check=failed.id, keep=1)
    assert [option.label for option in start.enabled] == ["ML_out"]
    after = await buffer.ask("obligato/trace", check=failed.id, keep=1, choices=[start.enabled[0].choice])
    assert [option.label for option in after.enabled] == ["ML_out", "ML_in"]
    choices = [start.enabled[0].choice, after.enabled[1].choice]
    back = await buffer.ask("obligato/trace", check=failed.id, keep=1, choices=choices)
    assert [(step.values.n, step.choice) for step in back.steps] == list(zip("010", [None, *choices], strict=True))
    lost = await buffer.ask("obligato/trace", check=failed.id, keep=1, choices=["none such"])
    assert (len(lost.steps), "not possible" in lost.note) == (1, True)


async def test_parameters_and_free_choices_are_offered(client, tmp_path):
    await initialise(client)
    text = """context c sets S constants f axioms @a f ∈ ℕ → ℕ @b f = (λx·x ∈ ℕ ∣ x + 1) end
    machine m sees c variables s n invariants @i s ⊆ S @j n ∈ ℕ events
    event INITIALISATION then @a s ≔ ∅ @b n :∈ {0, 1} end
    event add any x where @g x ∉ s then @a s ≔ s ∪ {x} @b n ≔ f(n) end end"""
    buffer = Buffer(client, (tmp_path / "m.eventb").as_uri(), text)
    first = await buffer.ask("obligato/trace", "variables")
    assert [option.label for option in first.enabled] == ["INITIALISATION: n = 0", "INITIALISATION: n = 1"]
    second = await buffer.ask("obligato/trace", "variables", choices=(choices := [first.enabled[1].choice]))
    third = await buffer.ask("obligato/trace", "variables", choices=[*choices, second.enabled[0].choice])
    assert values(third.steps[1]) == {"s": "{S1}", "n": "2"}
    assert len(third.enabled) == len(second.enabled) - 1


async def test_a_uclid_trace_goes_on_by_its_inputs(client, tmp_path):
    buffer, _, failed = await opened(client, tmp_path, "m.ucl", COUNTER)
    whole = await buffer.ask("obligato/trace", check=failed.id)
    assert ([step.values.x for step in whole.steps], whole.note) == (["0", "1", "2"], "This state breaks small.")
    assert [step.location.range.start.line for step in whole.steps] == [3, 4, 4]
    middle = await buffer.ask("obligato/trace", check=failed.id, keep=2)
    assert [option.label for option in middle.enabled] == ["next: go = false", "next: x = 2"]
    after = await buffer.ask("obligato/trace", check=failed.id, keep=2, choices=[middle.enabled[0].choice])
    assert ([step.values.x for step in after.steps], after.note) == (["0", "1", "1"], "")
    assert len((await buffer.ask("obligato/trace", "init")).enabled) == 2


async def test_a_process_goes_on_by_its_events(client, tmp_path):
    buffer, _, failed = await opened(client, tmp_path, "m.csp", PROCESS)
    whole = await buffer.ask("obligato/trace", check=failed.id)
    assert ([step.name for step in whole.steps], whole.enabled) == (["init", "up", "up"], [])
    assert "deadlock" in whole.note
    middle = await buffer.ask("obligato/trace", check=failed.id, keep=2)
    down = next(option for option in middle.enabled if option.label == "down: n = 0")
    after = await buffer.ask("obligato/trace", check=failed.id, keep=2, choices=[down.choice])
    assert (after.steps[2].changed, after.steps[2].location.range.start.character) == (
        ["n"],
        PROCESS.index("down") - 11,
    )


async def test_a_plain_client_sees_goals_and_animates_by_standard_messages(client, tmp_path):
    buffer, _, _ = await opened(client, tmp_path, "m.csp", PROCESS)
    actions = {action.title: action for action in await buffer.actions(buffer.range_of("#assert"), "source")}
    await buffer.run(actions["Show the goals"].command)
    await buffer.status()
    assert client.shown_documents[0].uri.endswith("goals.txt")
    client.answers = ["Back", None]
    await buffer.run(actions["Animate"].command)
    assert [action.title for action in client.questions[0].actions] == ["Back"]
    assert "up: n = 2" in [action.title for action in client.questions[1].actions]


@pytest.mark.parametrize(
    ("name", "text", "old", "new", "kept"),
    [
        ("m.eventb", BROKEN_BRIDGE.replace("d > 0", "d = 2"), "event ML_out", "event ML_out where @g n < d", 3),
        ("m.eventb", BROKEN_BRIDGE.replace("d > 0", "d = 2"), "n ≤ d", "n ≤ d + 9", 4),
        ("m.ucl", COUNTER, "x < 2", "x < 9", 3),
        ("m.csp", PROCESS, "[n == 1]", "[n >= 1]", 3),
    ],
)
async def test_the_run_of_a_failure_is_replayed_after_its_fix(client, tmp_path, name, text, old, new, kept):
    buffer, _, failed = await opened(client, tmp_path, name, text)
    trace = await buffer.ask("obligato/trace", check=failed.id)
    before, place = trace.steps, {"check": failed.id, "position": trace.position._asdict()}
    buffer.replace(old, new)
    after = await buffer.ask("obligato/trace", **place, replay=[step.record for step in before])
    assert [(step.name, values(step)) for step in after.steps] == [(step.name, values(step)) for step in before[:kept]]
    assert ("is no longer possible" in after.note) == (kept < len(before))
    choices = [*(step.choice for step in after.steps), after.enabled[0].choice]
    assert len((await buffer.ask("obligato/trace", **place, keep=0, choices=choices)).steps) == kept + 1


async def test_a_replay_keeps_the_constants_while_the_axioms_allow_them(client, tmp_path):
    buffer, _, failed = await opened(client, tmp_path, "m.eventb", BROKEN_BRIDGE)
    before = await buffer.ask("obligato/trace", check=failed.id)
    records = [step.record for step in before.steps]
    buffer.replace("event ML_out", "event ML_out where @g n < d")
    after = await buffer.ask("obligato/trace", check=failed.id, replay=records)
    assert len(after.steps) == len(before.steps) - 1
    assert after.note.startswith("The next step, ML_out, is no longer possible.")
    assert after.note.partition("Constants")[2] == before.note.partition("Constants")[2] != ""
    buffer.replace("d > 0", "d = 50")
    after = await buffer.ask("obligato/trace", check=failed.id, replay=records)
    assert (len(after.steps), after.note) == (len(before.steps), "Constants: d = 50.")


async def test_a_replay_keeps_the_choices_of_the_user_when_their_effects_change(client, tmp_path):
    buffer, _, failed = await opened(client, tmp_path, "m.csp", PROCESS)
    middle = await buffer.ask("obligato/trace", check=failed.id, keep=2)
    down = next(option.choice for option in middle.enabled if option.label.startswith("down"))
    before = await buffer.ask("obligato/trace", check=failed.id, keep=2, choices=[down])
    buffer.replace("n = 0}", "n = -1}")
    await buffer.status()
    after = await buffer.ask("obligato/trace", check=failed.id, replay=[step.record for step in before.steps])
    assert [(step.name, step.values.n) for step in after.steps] == [("init", "0"), ("up", "1"), ("down", "-1")]
    with pytest.raises(JsonRpcInvalidParams):
        await buffer.ask("obligato/trace", check=failed.id, replay=["{}"])


async def test_the_animator_notes_a_broken_invariant_of_a_process(client, tmp_path):
    text = PROCESS + "#define low n < 2;\n#assert P() |= [] low;\n#assert P |= [] !down;\n#assert P |= <> low;\n"
    buffer, _, _ = await opened(client, tmp_path, "m.csp", text)

    async def note_after(*events):
        choices = []
        for event in ("init", *events):
            state = await buffer.ask("obligato/trace", "P =", choices=choices)
            choices.append(next(option.choice for option in state.enabled if option.label.startswith(event)))
        return (await buffer.ask("obligato/trace", "P =", choices=choices)).note

    assert await note_after("up") == ""
    assert await note_after("up", "down") == "This state breaks [] !down."
    assert await note_after("up", "up") == "This state breaks [] low. Nothing can happen: this is a deadlock."


@pytest.mark.parametrize(
    ("name", "text", "place", "verdict"),
    [
        ("m.ucl", COUNTER, "small", "fails at step 2"),
        ("m.csp", PROCESS + "#define low n < 2;\n#assert P |= [] low;\n", "low n", "P |= [] low: invalid"),
        ("m.csp", PROCESS + "#define low n < 2;\n#assert P |= [] low;\n", "low;", "P |= [] low: invalid"),
        ("m.eventb", BROKEN_BRIDGE, "inv2", "1 refuted"),
    ],
)
async def test_hover_on_the_name_of_a_property_shows_its_verdict(client, tmp_path, name, text, place, verdict):
    buffer, _, _ = await opened(client, tmp_path, name, text)
    assert verdict in await buffer.hover(place)


async def test_a_double_click_applies_a_fix_once_and_gives_no_warning(client, tmp_path):
    buffer, _, failed = await opened(client, tmp_path, "m.eventb", BROKEN_BRIDGE)

    async def fix():
        return (fixes := (await buffer.ask("obligato/goal", check=failed.id)).goals[0].fixes) and fixes[0].command

    first, second = await eventually(fix), await eventually(fix)
    await buffer.run(first)
    await buffer.run(second)
    buffer.apply(client.edits[0])
    await buffer.run(first)
    assert (len(client.edits), client.messages) == (1, [])


async def test_a_condition_is_named_with_its_component_and_place(client, tmp_path):
    (context := tmp_path / "c.eventb").write_text(
        "context c constants d axioms @a d > 0\ntheorem @t d > 5 end", "utf-8"
    )
    await initialise(client)
    buffer = Buffer(client, (tmp_path / "e.eventb").as_uri(), "context e extends c axioms theorem @t d > 4 end")
    await buffer.status()
    (condition,) = (await buffer.ask("obligato/goal", "@t")).goals[0].conditions
    assert condition.title == "t/THM of c (refuted)"
    assert (condition.location.uri, condition.location.range.start.line) == (context.as_uri(), 1)
