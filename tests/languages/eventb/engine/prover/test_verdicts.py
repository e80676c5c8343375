"""Each true claim has a false twin."""

import pytest

from obligato.core.tasks import Budget
from obligato.core.verdicts import Status
from obligato.languages.eventb.engine.prover.decide import is_valid
from tests.models import checks, decided, machine, run, theorem

SET = ("A x", ["A ⊆ S", "finite(A)", "x ∈ S"])
FUNCTION = ("f a b", ["f ∈ S ⇸ ℕ", "a ∈ dom(f)", "b ∈ ℕ"])
NUMBER = ("n", ["n ∈ ℕ"])
TWINS = [
    (("n", ["n = −9"]), "n ÷ 4 = −2", "n ÷ 4 = −3"),
    (("n", ["n = 9"]), "n ÷ (−4) = −2", "n ÷ (−4) = −3"),
    (NUMBER, "2 ^ (n + 1) = 2 ∗ 2 ^ n", "2 ^ n > n + 1"),
    (NUMBER, "∃k·k ∈ ℕ ∧ n < k ∗ k", "∃k·k ∈ 0‥n ∧ n < k ∗ k"),
    (NUMBER, "card(dom({i·i ∈ 1‥n ∣ i ↦ n})) = n", "card(ran({i·i ∈ 1‥n ∣ i ↦ n})) = n"),
    (NUMBER, "∃g·g ∈ 1‥n → {n}", "∃g·g ∈ BOOL ↣ {n}"),
    (SET, "x ∉ A ⇒ card(A ∪ {x}) = card(A) + 1", "card(A ∪ {x}) = card(A) + 1"),
    (SET, "card(A ∖ {x}) ≤ card(A)", "card(A ∖ {x}) < card(A)"),
    (SET, "card(A) > 1 ⇒ A ∖ {x} ≠ ∅", "card(A) > 0 ⇒ A ∖ {x} ≠ ∅"),
    (SET, "finite(A × {x})", "finite(S ∖ A)"),
    (SET, "∃B·B ⊆ A ∧ card(B) ≤ 3", "∃B·B ⊂ A ∧ card(B) ≤ 3"),
    (SET, "∃B·∀y·y ∈ B ⇔ y ∉ A", "∃B·B ⊆ A ∧ (∀y·y ∈ B ⇔ y ∉ A)"),
    (SET, "A ∪ {x} ∈ {{x} ∪ A}", "A ∪ {x} ∈ {A}"),
    (SET, "∀S·S ⊆ A ⇒ finite(S)", "∀S·S ⊆ A ⇒ x ∈ S"),
    (FUNCTION, "f <+ {a ↦ b} ∈ S ⇸ ℕ", "f ∪ {a ↦ b} ∈ S ⇸ ℕ"),
    (FUNCTION, "a ∈ f∼[{f(a)}]", "f∼[{f(a)}] = {a}"),
    (FUNCTION, "min(ran(f)) ≤ f(a)", "min(ran(f)) = f(a)"),
    (("X", ["X ⊆ 0‥20", "3 ∈ X"]), "max(X ∪ {21}) = 21", "max(X ∪ {7}) = 7"),
    (("f", ["f ∈ ℕ → ℕ"]), "f(500) ≥ 0", "f(500) ≥ f(499)"),
    (("r t", ["r ∈ S ↔ S", "t ⊆ r"]), "t ; t ⊆ r ; r", "t ; t ⊆ r"),
    (("k", ["k = {1 ↦ {2}}"]), "union(ran(k)) = {2}", "union(ran(k)) = {1}"),
]


@pytest.mark.parametrize(("context", "true", "false"), TWINS, ids=[twin[1] for twin in TWINS])
def test_twins(context, true, false):
    assert decided(true, *context).status is Status.PROVED
    assert decided(false, *context).status is Status.REFUTED


def test_induction_on_integers():
    axioms = ["f ∈ ℕ → ℕ", "f(0) = 0", "∀k·k ∈ ℕ ⇒ f(k + 1) = f(k) + 2"]
    assert decided("∀n·n ∈ ℕ ⇒ f(n) = 2 ∗ n", "f", axioms).holds
    assert not decided("∀n·n ∈ ℕ ⇒ f(n) = 2 ∗ n + 1", "f", axioms).holds
    assert not decided("∀n·n ∈ ℤ ⇒ n ≥ 0", "f", axioms).holds


def test_induction_by_an_axiom():
    axioms = ["r ∈ S ↔ S", "r ⊆ c", "c ; r ⊆ c", "∀s·r ⊆ s ∧ s ; r ⊆ s ⇒ c ⊆ s"]
    assert decided("r ; c ⊆ c", "r c", axioms).holds
    assert decided("c ⊆ r", "r c", axioms).status is Status.REFUTED


@pytest.mark.parametrize(
    ("claim", "status"),
    [("n ≠ 0 ⇒ 1 ÷ n ≥ 0", None), ("0 < n ⇒ 1 ÷ n ≥ 0", "proved"), ("1 ÷ n ≥ 0", "refuted"), ("max(ℕ) > n", "refuted")],
)
def test_well_definedness_is_never_assumed_of_itself(claim, status):
    check = checks(theorem(claim, *NUMBER)).get("thm/WD")
    assert (check and run(check.task).status) == status


def test_a_true_claim_that_holds_in_every_finite_instance_is_not_taken_for_true():
    assert not decided("f∼ ∈ S → S", "f", ["f ∈ S ↣ S"]).holds
    assert decided("f∼ ∈ S → S", "f", ["f ∈ S ↣ S", "finite(S)"]).holds


def test_values_that_cannot_be_confirmed_refute_nothing():
    # True, but only through a set that is too large for the search to try.
    assert decided("∃X·X ⊆ ℕ ∧ ¬finite(X) ∧ (∀n·n ∈ X ⇒ n + 1 ∉ X)").status is not Status.REFUTED


def test_a_counterexample_is_small_and_about_the_false_part():
    axioms = ["partition(T, {red}, {green})", "f ∈ S ⇸ T", "n ∈ ℕ", "other ∈ ℕ"]
    found = decided("other ≥ 0 ∧ (n > 6 ⇒ ran(f) ⊆ {red})", "red green f n other", axioms).counterexample
    assert (found.false_part, found.values) == ("ran(f) ⊆ {red}", {"f": "{S1 ↦ green}", "n": "7"})


def test_the_false_conjunct_is_located_in_the_invariant():
    text = machine("n", ["n ≥ 0 ∧ n ≤ 5"], "n ≔ 0", "event e then @a n ≔ n + 1 end")
    check = checks(text)["e/inv1/INV"]
    start, end = check.culprit(run(check.task).counterexample).span
    assert text[start:end] == "n ≤ 5"


def test_needed_hypotheses():
    events = "event e where @low n < 5 @idle k = 0 then @a n ≔ n + 1 end"
    found = checks(machine("n k", ["n ∈ ℕ", "n ≤ 5", "k ∈ ℕ"], "n, k ≔ 0, 0", events))
    assert run(found["e/inv1/INV"].unsat_core()) == ("m.inv1",)
    assert run(found["e/inv2/INV"].unsat_core()) == ("low",)


def test_a_function_that_is_defined_point_by_point_can_be_part_of_a_counterexample():
    axioms = ["f ∈ ℕ × ℕ → ℤ", "∀x, y·x ∈ ℕ ∧ y ∈ ℕ ⇒ f(x ↦ y) = x − y", "p ∈ ℕ × ℕ"]
    assert decided("f(p) ≥ 0", "f p", axioms).counterexample.values["p"] == "0 ↦ 1"
    assert decided("f(1 ↦ 1) = 0", "f p", axioms).holds
    # These axioms have no model, so there is no counterexample.
    assert decided("f(p) ≥ 0", "f p", ["f ∈ ℕ × ℕ → ℕ", *axioms[1:]]).status is not Status.REFUTED


def test_a_claim_that_the_clock_kept_from_being_proved_is_tried_again(monkeypatch):
    claim = checks(theorem("∀a, b·a > b + 31 ⇒ a > b"))["thm/THM"].sequent.goal
    with monkeypatch.context() as patch:
        patch.setattr(Budget, "of", lambda seconds: Budget(seconds, 0))
        assert not is_valid(claim)
    assert is_valid(claim)
