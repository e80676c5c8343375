import pytest

from obligato.core.verdicts import Status
from tests.models import analyse, checks, decided, run, theorem

# No attempt guesses this witness, and no counterexample exists.
HARD = ("∃X·X ⊆ ℕ ∧ (∀k·k ∈ ℕ ⇒ (k ∈ X ⇔ k + 1 ∉ X))", "n", ["n ∈ ℕ"])
NUMBERS = ("n m", ["n ∈ ℕ", "m = n + 1", "∀k·k ∈ ℕ ⇒ k + m > 0"])


def hinted(hint):
    return f"// obligato: thm/THM {hint}"


def test_a_witness_proves_what_the_prover_alone_cannot():
    assert decided(*HARD).status is Status.UNKNOWN
    assert decided(*HARD, comment=hinted("witness X = {k ∣ k ∈ ℕ ∧ k mod 2 = 0}")).holds


def test_a_lemma_is_proved_and_then_used():
    evens = "{k ∣ k ∈ ℕ ∧ k mod 2 = 0}"
    hints = [f"lemma ∀k·k ∈ ℕ ⇒ (k ∈ {evens} ⇔ k + 1 ∉ {evens})", "cases n = 0", f"witness X = {evens}"]
    verdict = decided(*HARD, comment="\n".join(map(hinted, hints)))
    assert verdict.holds
    assert sum("by a hint" in line for line in verdict.attempts) >= 5


@pytest.mark.parametrize(
    "hint",
    ["lemma ⊥", "lemma 1 ÷ 0 = 2", "cases 1 ÷ 0 = 2", "cases n ∈ ∅", "witness X = {1 ÷ 0}", "using axm1", "budget 11"],
)
def test_no_hint_proves_a_false_goal(hint):
    # False, with no small counterexample to show it, so the hints are really followed.
    text = theorem("∃X·X ⊆ ℕ ∧ finite(X) ∧ (∀k·k ∈ ℕ ⇒ (k ∈ X ⇔ k + 1 ∉ X))", "n", ["n ∈ ℕ"], hinted(hint))
    assert analyse(text).problems == []
    assert not run(checks(text)["thm/THM"].task).holds


def test_an_instance_an_unfolding_and_a_selection_reach_the_prover():
    hints = ["instantiate axm3 with k = n ÷ 2", "unfold m", "using axm1 axm2", "witness X = {k ∣ k ∈ ℕ ∧ k mod 2 = 0}"]
    claim = "∃X·X ⊆ ℕ ∧ m > 0 ∧ (∀k·k ∈ ℕ ⇒ (k ∈ X ⇔ k + 1 ∉ X))"
    verdict = decided(claim, *NUMBERS, comment="\n".join(map(hinted, hints)))
    assert verdict.holds
    assert {"  by a hint, to prove: 2 ≠ 0", "  by a hint, to prove: n + 1 > 0"} <= set(verdict.attempts)


def test_budget_and_waiver():
    comment = "/* obligato/1: thm/* budget 60\n * obligato: t?m/THM waive argued in the safety case */"
    check = checks(theorem("m > 5", *NUMBERS, comment))["thm/THM"]
    assert (check.task.seconds, check.waiver) == (60, "argued in the safety case")
    assert run(check.task).status is Status.REFUTED


@pytest.mark.parametrize(
    ("comment", "reason"),
    [
        ("// obligato: thm/TMH cases n = 0", "did you mean thm/THM?"),
        (hinted("guess n"), "expected the name of an obligation"),
        (hinted("waive"), "expected a reason"),
        (hinted("budget soon"), "number of seconds"),
        (hinted("cases ghost = 0"), "'ghost' does not occur"),
        (hinted("cases n = TRUE"), "integer"),
        (hinted("lemma n <"), "expected an expression"),
        (hinted("witness x = 1"), "no ∃ in the goal"),
        (hinted("instantiate axm3 with j = 1"), "no ∀ in axm3 binds j"),
        (hinted("using axm9"), "axm9 is not a hypothesis"),
        (hinted("unfold n"), "n = …"),
        ("// obligato/2: thm/THM budget 5", "format version 2"),
    ],
)
def test_a_hint_that_fits_nothing_is_a_warning(comment, reason):
    (problem,) = analyse(theorem("m > 0", *NUMBERS, comment)).problems
    assert (problem.code, problem.severity) == ("hint", "warning")
    assert reason in problem.message


def test_hints_are_read_from_rodin_comments():
    axiom = 'X.label="t" X.predicate="1 = 2" X.theorem="true" X.comment="note&#10;obligato: t/THM waive a &lt; b"'
    text = f'<X.contextFile version="3"><X.axiom name="1" {axiom}/></X.contextFile>'.replace("X.", "org.eventb.core.")
    assert checks({"c.buc": text})["t/THM"].waiver == "a < b"
