from obligato.core.verdicts import Reachability, Status
from tests.models import BROKEN_BRIDGE, EXAMPLES, checks, machine, run

LAMP = machine(
    "on n",
    ["on ∈ BOOL", "n ∈ 0‥1"],
    "on, n ≔ FALSE, 0",
    """event up where @g on = FALSE then @a on, n ≔ TRUE, n + 1 end
    event down where @g on = TRUE @h n = 1 then @a on, n ≔ FALSE, n − 1 end""",
)


def triaged(text, name):
    check = checks(text)[name]
    assert run(check.task).status is Status.REFUTED
    return run(check.triage())


def test_the_shortest_run_is_found_with_constants_left_open():
    triage = triaged(BROKEN_BRIDGE, "ML_out/inv2/INV")
    assert triage.reachability is Reachability.REACHABLE
    assert triage.counterexample.values == {"d": "1", "n": "1"}
    steps = [(step.name, step.values["n"]) for step in triage.counterexample.trace]
    assert steps == [("INITIALISATION", "0"), ("ML_out", "1"), ("ML_out", "2")]


def test_a_run_goes_through_a_refinement():
    text = (EXAMPLES / "bridge/bridge.eventb").read_text("utf-8").replace("    @grd2 inbound = 0\n", "")
    trace = triaged(text, "ML_out/inv3/INV").counterexample.trace
    assert [step.name for step in trace] == ["INITIALISATION", "ML_out", "IL_in", "IL_out", "ML_out"]


def test_a_run_follows_witnesses_through_two_refinements():
    start = "event INITIALISATION then @a {} ≔ 0 end"
    text = f"""machine a variables x invariants @i x ∈ ℕ events {start.format("x")}
      event add any p where @g p ∈ ℕ then @a x ≔ x + p end end
    machine b refines a variables y invariants @j y = x events {start.format("y")}
      event add refines add with @p p = 2 then @a y ≔ y + 2 end end
    machine c refines b variables z invariants @k 2 ∗ z = y @l z < 2 events {start.format("z")}
      event add refines add any p where @g p = TRUE then @a z ≔ z + 1 end end"""
    assert triaged(text, "add/l/INV").summary.endswith("INITIALISATION → add(p = TRUE) → add(p = TRUE)")


def test_a_run_over_sets():
    events = "event join any u where @g u ∈ USER ∖ inside then @a inside ≔ inside ∪ {u} end"
    text = machine("inside", ["inside ⊆ USER", "finite(inside)", "card(inside) ≤ 1"], "inside ≔ ∅", events, "sets USER")
    states = [step.values["inside"] for step in triaged(text, "join/inv3/INV").counterexample.trace]
    assert (states[0], states[2]) == ("∅", "{USER1, USER2}")


def test_true_but_not_inductive_names_the_invariant():
    triage = triaged(LAMP, "up/inv2/INV")
    assert (triage.reachability, triage.missing) == (Reachability.UNREACHABLE, ("on = FALSE ⇒ n ≤ 0",))


def test_a_fault_beyond_the_bound_is_not_called_unreachable():
    triage = triaged(machine("n", ["n ∈ 0‥5000"], "n ≔ 0", "event up then @a n ≔ n + 1 end"), "up/inv1/INV")
    assert (triage.reachability, triage.summary) == (Reachability.UNKNOWN, "no run of up to 13 steps breaks it")


def test_a_run_too_long_for_the_solver_is_found_by_animation():
    triage = triaged(machine("n", ["n ∈ 0‥30"], "n ≔ 0", "event up then @a n ≔ n + 1 end"), "up/inv1/INV")
    assert triage.reachability is Reachability.REACHABLE
    assert [step.values["n"] for step in triage.counterexample.trace] == list(map(str, range(32)))


def test_a_long_run_that_breaks_a_quantified_invariant_names_the_value():
    claim = "n ≥ 0 ∧ (∀k·k ∈ 0‥n ⇒ k ≠ −1) ∧ (∀j·j ∈ 0‥n ⇒ j < 20)"
    found = triaged(machine("n", [claim], "n ≔ 0", "event up then @a n ≔ n + 1 end"), "up/inv1/INV").counterexample
    assert (found.false_part, found.values["j"], len(found.trace)) == ("j < 20", "20", 21)


def test_a_run_follows_whichever_of_the_merged_events_is_enabled():
    text = """machine a variables total invariants @i total ∈ ℤ events event INITIALISATION then @a total ≔ 0 end
      event gain then @a total ≔ total + 1 end event lose then @a total ≔ total − 1 end end
    machine b refines a variables odd invariants @j odd ∈ 0‥1 ∧ total = odd events
      event INITIALISATION then @a odd ≔ 0 end
      event gain refines gain where @g odd = 0 then @a odd ≔ 1 − odd end
      event lose refines lose where @g odd = 1 then @a odd ≔ 1 − odd end end
    machine c refines b variables odd steps invariants @k steps ∈ 0‥3 events
      event INITIALISATION extends INITIALISATION then @b steps ≔ 0 end
      event flip refines gain lose then @a odd ≔ 1 − odd @b steps ≔ steps + 1 end end"""
    assert triaged(text, "flip/k/INV").summary.endswith("INITIALISATION → flip → flip → flip → flip")
