"""A sanity check is clear only when it has shown that the fault is not there."""

import pytest

from obligato.core.sanity_checks import Clear, Finding, SanityCheckKind, Undecided
from obligato.verify.summaries import summary_of
from tests.languages.eventb.engine.explore.test_exploring import LAMP
from tests.models import EXAMPLES, analyse, machine, run
from tests.runs import Checked


def result_of(kind, text):
    (check,) = (check for check in analyse(text).sanity_checks if check.kind is kind)
    return run(check.task)


def findings(text):
    results = ((check, run(check.task)) for check in analyse(text).sanity_checks)
    problems = (problem for check, found in results if isinstance(found, Finding) for problem in check.report(found))
    return {problem.code: problem.message for problem in problems}


def context(constants, *axioms, more=""):
    facts = "".join(f"@axm{number} {axiom}\n" for number, axiom in enumerate(axioms, 1))
    return f"context c sets S constants {constants} axioms\n{facts}{more}\nend\n"


@pytest.mark.parametrize("folder", ["bridge", "minimum", "tutorial"])
def test_every_sanity_check_of_an_example_comes_to_an_answer(folder):
    files = {path.name: path.read_text("utf-8") for path in (EXAMPLES / folder).glob("*.eventb")}
    results = [run(check.task) for check in analyse(files).sanity_checks]
    assert len(results) >= 4
    assert not any(isinstance(result, Undecided) for result in results), results


def test_a_sound_model_is_quiet():
    assert findings((EXAMPLES / "bridge/bridge.eventb").read_text("utf-8")) == {}


def test_contradictory_axioms_are_blamed_exactly():
    text = "context c constants a b axioms @x a > b @y b ∈ ℕ @z b ≠ 7 @w a ≤ 0 end"
    assert findings(text)["vacuous"].startswith("x, y and w contradict each other")


def test_a_false_theorem_is_no_contradiction():
    assert findings("context c constants a axioms @x a > 0 theorem @t a < 0 end") == {}
    assert findings(context("f", *GROWING, more="theorem @t f(0) < 0")) == {}


GROWING = ("f ∈ ℕ → ℕ", "∀n·n ∈ ℕ ⇒ f(n + 1) > f(n)")
WEIGHT = ("weight load", "weight ∈ S → ℕ1", "load ∈ ℙ(S) → ℕ", "load(∅) = 0")
PAIRS = ("sum", "sum ∈ (S ⇸ ℕ) → ℕ", "sum(∅) = 0")


@pytest.mark.parametrize(
    "text",
    [
        context("slot", "slot ∈ 0‥70 ↣ 1‥70"),
        context("slot", "slot ∈ 1‥70 ↠ 0‥70"),
        context("slot", "finite(S)", "card(S) = 90", "slot ∈ S ⤖ 1‥80"),
        context(*WEIGHT, "∀s, x·s ⊆ S ∧ x ∈ S ⇒ load(s ∪ {x}) = load(s) + weight(x)"),
        context(*PAIRS, "∀f, x, n·f ∈ S ⇸ ℕ ∧ x ∈ S ∧ n ∈ ℕ ⇒ sum(f <+ {x ↦ n}) = sum(f) + n"),
        context("top", "top ∈ ℙ1(ℕ) → ℕ", "∀s·s ∈ ℙ1(ℕ) ⇒ top(s) ∈ s ∧ (∀y·y ∈ s ⇒ y ≤ top(s))"),
        context("least", "least ∈ ℙ(ℤ) → ℤ", "∀s·s ≠ ∅ ⇒ least(s) ∈ s ∧ (∀y·y ∈ s ⇒ least(s) ≤ y)"),
        context("k", "k = 1 ÷ 0"),
        context("k", "k = card(ℕ)"),
        context("k", "k ⊆ ℕ", "finite(k)", "∀n·n ∈ ℕ ⇒ n ∈ k"),
        context("f", "f ∈ ℕ → ℕ", "∀n·n ∈ ℕ ⇒ f(n + 1) < f(n)", more="theorem @t ∀n·n ∈ ℕ ⇒ f(n) ≤ f(0) − n\n").replace(
            "\nend", "// obligato: u/THM instantiate t with n = f(0) + 1\ntheorem @u f(0) < 0\nend"
        ),
    ],
)
def test_contradictions_that_no_goal_points_to(text):
    assert isinstance(result_of(SanityCheckKind.AXIOMS, text), Finding)


def test_the_terms_of_a_machine_bring_out_a_contradiction_in_a_file_that_was_not_given():
    axioms = context("a", "a ⊆ 1‥80", "a ⊆ 1‥60", "card(a) > 70")
    user = machine("n", ["n ∈ ℕ"], "n ≔ card(a) − card(1‥80)", "").replace("machine m", "machine m sees c")
    result = Checked({"c.eventb": axioms, "m.eventb": user}, ["m.eventb"])
    assert result.exit_code == 1
    assert {check["outcome"] for check in result.json["checks"]} == {"vacuous"}
    assert {problem["file"] for problem in result.json["diagnostics"]} == {"m.eventb"}


def test_a_proof_of_a_false_goal_reveals_a_contradiction():
    axioms = "constants f axioms @a f ∈ ℤ → ℤ @b ∀n·f(n ∗ n) < f(n ∗ n) + (n − 9973) ∗ (n − 9973)"
    hint = "// obligato: INITIALISATION/inv1/INV instantiate b with n = 9973\n"
    result = Checked({"m.eventb": machine("n", ["n ∈ ℕ1"], "n ≔ 0", hint, axioms)})
    assert result.exit_code == 1
    assert "b can never hold" in result.text


def with_axioms(axioms, action):
    facts = " ".join(f"@axm{number} {axiom}" for number, axiom in enumerate(axioms, 1))
    event = f"event step then @a n ≔ {action} end"
    return machine("n", ["n ∈ ℕ"], "n ≔ 0", event, f"constants f axioms {facts}")


SIZES = ("f ∈ ℙ(ℤ) → ℤ", "∀s·finite(s) ∧ card(s) > 40 ⇒ f(s) > card(s)", "∀s·finite(s) ⇒ f(s) ≤ 30")
LENGTHS = ("f ∈ ℙ(ℤ) → ℕ", "∀s, t·s ∩ t = ∅ ⇒ f(s ∪ t) = f(s) + f(t)", "∀a, b·a ≤ b ⇒ f(a‥b) = b − a")


@pytest.mark.parametrize(
    ("axioms", "action"),
    [(SIZES, "f(n‥n + 50) − 100"), (LENGTHS, "f((n‥n + 1) ∪ (n + 2‥n + 3)) − f(n‥n + 3) − 100")],
)
def test_a_proof_that_does_not_need_its_goal_reveals_a_contradiction(axioms, action):
    text = with_axioms(axioms, action)
    assert isinstance(result_of(SanityCheckKind.AXIOMS, text), Undecided)
    result = Checked({"m.eventb": text})
    assert result.exit_code == 1
    assert "axm2 and axm3 contradict each other" in result.text
    assert {check["outcome"] for check in result.all_checks if check["name"] == "step/inv1/INV"} == {"vacuous"}


def test_a_goal_free_proof_counts_in_a_file_that_was_not_given():
    files = {
        "m.eventb": with_axioms(SIZES, "f(n‥n + 50) − 100"),
        "r.eventb": """machine r refines m sees c variables n invariants theorem @t n ≥ 0
            events event INITIALISATION extends INITIALISATION end event step extends step end end""",
    }
    result = Checked(files, ["r.eventb"])
    assert result.exit_code == 1
    assert "axm2 and axm3 contradict each other" in result.text


def test_a_goal_free_proof_that_needs_an_invariant_is_vacuous_too():
    greatest = "∀s·s ∈ ℙ1(ℕ) ∧ 0 ∉ s ⇒ f(s) ∈ s ∧ (∀y·y ∈ s ⇒ y ≤ f(s))"
    result = Checked({"m.eventb": with_axioms(["f ∈ ℙ1(ℕ) → ℕ", greatest], "f({y·y ∈ ℕ ∧ y > n ∣ y}) − 100")})
    assert result.exit_code == 1
    assert {check["outcome"] for check in result.all_checks if check["name"] == "step/inv1/INV"} == {"vacuous"}


def test_a_proof_from_a_false_theorem_blames_no_axiom():
    axioms = "constants k axioms @a k > 0 theorem @t k < 0"
    analysis = analyse(machine("n", ["n ∈ ℕ"], "n ≔ 0", "event step then @a n ≔ n − 5 end", axioms))
    (check,) = (check for check in analysis.checks if check.name == "step/inv1/INV")
    assert run(check.task).is_goal_free
    follow_ups = [sanity_check.follow_up(check) for sanity_check in analysis.sanity_checks if sanity_check.follow_up]
    assert [type(run(task)) for task in follow_ups] == [Undecided, Undecided]


def test_a_proof_that_needs_a_guard_is_not_goal_free():
    event = "event never where @g n < 0 then @a n ≔ n − 5 end"
    result = Checked({"m.eventb": machine("n", ["n ∈ ℕ"], "n ≔ 0", event, "constants k axioms @a k > 0")})
    assert [verdict.is_goal_free for verdict in result.verification.verdicts.values()] == [False, False]


def test_a_long_circle_of_axioms_is_a_contradiction():
    names = [f"k{number}" for number in range(400)]
    text = context(" ".join(names), *(f"{a} > {b}" for a, b in zip(names, [*names[1:], "k0"], strict=True)))
    assert len(result_of(SanityCheckKind.AXIOMS, text).blamed) == 400


def test_contexts_that_are_satisfiable_alone_can_contradict_each_other():
    text = """context base constants k axioms @a k ∈ ℤ end
    context low extends base axioms @b k < 3 end context high extends base axioms @c k > 5 end
    machine m sees low high event INITIALISATION end end"""
    result = Checked({"m.eventb": text})
    statuses = {one["component"]: one["status"] for one in result.json["sanity_checks"] if one["kind"] == "axioms"}
    assert (result.exit_code, statuses) == (1, {"base": "clear", "low": "clear", "high": "clear", "m": "found"})


@pytest.mark.parametrize(
    "text",
    [
        context("k", "k ∈ 1‥9"),
        context("f", "f ∈ ℕ → S", "f(2) ≠ f(3)"),
        context("f", "f ∈ ℕ → ℕ", "∀n·n ∈ ℕ ⇒ f(n) = n + 2"),
        context("k", "k ⊆ ℕ", "¬finite(k)"),
        context("k", "k ∈ S", "¬finite(S)"),
        context("k", "k = {n·n ∈ ℕ ∣ 2 ∗ n}", "4 ∈ k"),
    ],
)
def test_satisfiable_axioms(text):
    assert isinstance(result_of(SanityCheckKind.AXIOMS, text), Clear)


@pytest.mark.parametrize(
    "text",
    [
        context("k", "k ∈ ℕ", "∀s·s ⊆ ℕ ⇒ finite(s)"),
        context("k", "k ∈ ℕ", "∀s·s ⊆ ℕ ⇒ card(s) ≤ 9"),
        context("k", "k ∈ ℕ", "∀s·s ⊆ ℕ ∧ s ≠ ∅ ⇒ (∃b·∀x·x ∈ s ⇒ x ≤ b)"),
        context("k", "k ∈ ℕ", "∀n·n ∈ ℕ ⇒ 2 ^ n ≤ 100000"),
        context("k", "k ∈ ℕ", "∀n·n ∈ ℕ ⇒ 0 ∗ (k ÷ (n − 500)) = 0"),
        context("k", "k = max(ℕ)"),
        context("f", "f ∈ ℕ → ℤ", "∀n·n ∈ ℕ ⇒ f(n) = 6 ÷ (n − 70)"),
        context("f", "f ∈ ℕ ↣ S", "finite(S)"),
    ],
)
def test_values_that_hold_only_of_small_sets_or_of_undefined_terms_satisfy_nothing(text):
    assert not isinstance(result_of(SanityCheckKind.AXIOMS, text), Clear)


def test_undecided_axioms_pass_and_are_listed():
    result = Checked({"m.eventb": context("f", *GROWING, more="theorem @t f(1) > 0")})
    assert result.exit_code == 0
    assert [(one["kind"], one["name"]) for one in result.json["assumptions"]] == [("axiom", "c")]
    assert "the axioms of c (axm1 and axm2) are satisfiable" in result.text


@pytest.mark.parametrize(("axiom", "lens"), [("k > 0", "satisfiable"), ("k > k", "contradictory")])
def test_a_context_shows_what_is_known_of_its_axioms(axiom, lens):
    verification = Checked({"m.eventb": context("k", axiom)}).verification
    assert [summary_of(subject, verification).text for subject in verification.analysis.check_groups] == [lens]


def test_axioms_with_an_error_among_them_are_not_called_satisfiable():
    assert isinstance(result_of(SanityCheckKind.AXIOMS, context("k", "k > 0", "k < ghost")), Undecided)


def test_dead_events():
    events = "event never where @g n > 5 @h n ≠ 9 end event off where @g ⊥ end event tick end"
    assert findings(machine("n", ["n ∈ 0‥5"], "n ≔ 0", events)) == {
        "dead-event": "never can never happen: g and inv1 cannot hold together"
    }
    events = "event alarm where @g n < 0 end event tick then @a n ≔ n + 1 end"
    assert findings(machine("n", ["n ∈ ℤ"], "n ≔ 0", events)) == {
        "dead-event": "alarm can never happen: every run keeps n ≥ 0"
    }


def test_events_that_wait_for_a_set_that_stays_empty_are_dead():
    events = """event lend any p where @g p ∈ members then @a busy ≔ busy ∪ {p} end
    event take_back any p where @g p ∈ busy then @a busy ≔ busy ∖ {p} end"""
    text = machine("members busy", ["members ⊆ S", "busy ⊆ S"], "members, busy ≔ ∅, ∅", events, "sets S")
    assert result_of(SanityCheckKind.DEAD_CODE, text).details == {
        "lend": "every run keeps members = ∅",
        "take_back": "every run keeps busy = ∅",
    }


RING = "event turn then @a n ≔ (n + 2) mod 6 end"


def test_an_event_that_no_state_enables_is_dead_only_if_there_is_one_instance():
    text = machine("n", ["n ∈ 0‥5"], "n ≔ 0", f"{RING} event odd where @g n = 3 end")
    assert findings(text) == {"dead-event": "odd can never happen: all of the 3 reachable states were searched"}
    text = machine("n", ["n ∈ 0‥5"], "n ≔ k", f"{RING} event odd where @g n = 3 end", "constants k axioms @a k ∈ 0‥5")
    assert isinstance(result_of(SanityCheckKind.DEAD_CODE, text), Clear)


@pytest.mark.parametrize(("far", "expected"), [(40, Clear), (1_000_000, Undecided)])
def test_an_event_is_said_to_happen_only_if_a_run_takes_it(far, expected):
    events = f"event tick then @a n ≔ n + 1 end event ring where @g n = {far} end"
    assert isinstance(result_of(SanityCheckKind.DEAD_CODE, machine("n", ["n ∈ ℕ"], "n ≔ 0", events)), expected)


def test_an_argument_that_no_sample_hits_is_left_to_the_solver():
    events = "event enter any code where @g code ∈ ℕ then @a n ≔ code end event open where @g n = 4711 end"
    assert isinstance(result_of(SanityCheckKind.DEAD_CODE, machine("n", ["n ∈ ℕ"], "n ≔ 0", events)), Clear)


def test_only_a_reachable_deadlock_is_reported():
    assert isinstance(result_of(SanityCheckKind.DEADLOCK, LAMP), Clear)
    message = findings(machine("n", ["n ∈ ℕ"], "n ≔ 2", "event down where @g n > 0 then @a n ≔ n − 1 end"))["deadlock"]
    assert message.endswith("after INITIALISATION → down → down, with n = 0")


@pytest.mark.parametrize(("start", "expected"), [(50, Finding), (1_000_000, Undecided)])
def test_a_deadlock_beyond_the_short_runs_is_not_denied(start, expected):
    text = machine("n", ["n ∈ ℕ"], f"n ≔ {start}", "event down where @g n > 0 then @a n ≔ n − 1 end")
    assert isinstance(result_of(SanityCheckKind.DEADLOCK, text), expected)


def test_freedom_from_deadlock_that_needs_an_invariant_of_its_own():
    text = machine("n", ["n ∈ ℤ"], "n ≔ 1", "event up where @g n > 0 then @a n ≔ n + 1 end")
    assert isinstance(result_of(SanityCheckKind.DEADLOCK, text), Clear)


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("n > 9 ⇒ alarm = TRUE", "n > 9 is never true, since it and inv1 cannot hold together"),
        ("alarm = TRUE ⇒ n > 3", "alarm = TRUE is never true, since every run keeps alarm ≠ TRUE"),
        ("n ≥ 0 ∧ (∀k·k ∈ 7‥n ⇒ alarm = TRUE)", "∃k·k ∈ 7‥n is never true, since it and inv1 cannot hold together"),
        ("n = 3 ⇒ alarm = FALSE", "n = 3 is never true, since all of the 3 reachable states were searched"),
        ("n = 4 ⇒ alarm = FALSE", None),
        ("n > 9 ⇒ ⊥", None),
    ],
)
def test_an_implication_whose_left_side_never_holds(claim, reason):
    text = machine("n alarm", ["n ∈ 0‥5", "alarm ∈ BOOL", claim], "n, alarm ≔ 0, FALSE", RING)
    assert findings(text).get("vacuous-property") == (reason and f"inv3 holds vacuously: {reason}")


@pytest.mark.parametrize(("left", "expected"), [("k < 0", Finding), ("k = 77", Clear)])
def test_a_theorem_whose_left_side_the_axioms_exclude(left, expected):
    text = context("k", "k ∈ ℕ", more=f"theorem @t {left} ⇒ k ≠ 1")
    assert isinstance(result_of(SanityCheckKind.VACUITY, text), expected)


@pytest.mark.parametrize(
    ("claim", "is_tautology"),
    [
        ("n = n", True),
        ("⊤", True),
        ("n ∈ n‥n + 1", True),
        ("n ≤ 3 ∨ n > 2", True),
        ("s ⊆ s ∪ {n}", True),
        ("finite(s) ⇒ card(s) ≥ 0", True),
        ("∀k·k ∈ s ⇒ k ∉ ℕ ∖ s", True),
        ("n ∈ ℤ ∧ s ⊆ ℤ", False),
        ("n ≠ 4711", False),
        ("finite(s)", False),
        ("n ÷ 0 = n ÷ 0", False),
    ],
)
def test_an_invariant_that_no_values_break(claim, is_tautology):
    text = machine("n s", ["n ∈ ℤ", "s ∈ ℙ(ℤ)", claim], "n, s ≔ 0, {1}", "")
    expected = "inv3 is true in every state, whatever the machine does" if is_tautology else None
    assert findings(text).get("tautology") == expected


@pytest.mark.parametrize(("claim", "is_tautology"), [("n ≤ n", True), ("n ≥ 0", False), ("∀k·k < k + 1", False)])
def test_a_theorem_of_a_machine_is_a_tautology_unless_it_is_a_lemma(claim, is_tautology):
    text = machine("n", [f"n ∈ ℕ theorem @known {claim}"], "n ≔ 0", "")
    assert ("tautology" in findings(text)) == is_tautology
