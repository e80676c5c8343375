"""A habit from another notation is one error, and its fix is the Event-B formula that means the same."""

import random

import pytest

from obligato.core.codes import Code
from obligato.core.edits import apply_edits
from obligato.languages.eventb.language import EventB
from obligato.languages.eventb.syntax.formula.parser import parse
from tests.models import PATH, analyse, decided

MODEL = """context c sets S T constants A B f g r p k e
axioms @t A ⊆ S ∧ B ⊆ S ∧ f ∈ S → ℤ ∧ g ∈ S × S → ℤ ∧ r ∈ S ↔ S ∧ p ∈ S → BOOL ∧ k ∈ ℕ ∧ e ∈ S end
machine m sees c variables x y b s h new
invariants @t x ∈ ℤ ∧ y ∈ ℤ ∧ b ∈ BOOL ∧ s ⊆ S ∧ h ∈ S → ℤ
@habit PREDICATE
@new new = new + 0
event step then @habit ACTION
end end"""
IN_ASCII = EventB().respelt(analyse(MODEL).project, PATH, False).text


def with_formula(formula, model=MODEL, part="PREDICATE"):
    return model.replace(part, formula).replace("PREDICATE", "x = x").replace("ACTION", "x := 0")


def error_in(text):
    (problem,) = (problem for problem in analyse(text).problems if problem.is_error)
    return problem


def fixed(text):
    (fix,) = error_in(text).fixes
    result = apply_edits(analyse(text).project.sources[PATH], fix.edits).text
    assert not any(problem.is_error for problem in analyse(result).problems)
    return result


PREDICATES = {
    # Classical B
    "r ⊆ id(S)": "r ⊆ S ◁ id",
    "id(A ∪ B) ∩ r = ∅": "(A ∪ B) ◁ id ∩ r = ∅",
    "r ∪ id(A) = r": "r ∪ (A ◁ id) = r",
    "s = S − {e}": "s = S ∖ {e}",
    "s = A + {e}": "s = A ∪ {e}",
    "card(A − B) = x − 1": "card(A ∖ B) = x − 1",
    "r ⊆ A ∗ B": "r ⊆ A × B",
    "closure1(r) ∩ id = ∅": "(⋂t·r ⊆ t ∧ t;t ⊆ t ∣ t) ∩ id = ∅",
    "x ∈ NATURAL ∧ y ∈ INTEGER": "x ∈ ℕ ∧ y ∈ ℤ",
    "∀(i, j)·(i ↦ j ∈ r ⇒ i ≠ j) ∧ x > 0": "(∀i, j·(i ↦ j ∈ r ⇒ i ≠ j)) ∧ x > 0",
    "h = λi·(i ∈ S ∣ 0)": "h = λi·i ∈ S ∣ 0",
    "prj1(A, B)(e ↦ e) = e": "((A × B) ◁ prj1)(e ↦ e) = e",
    "g(e, e) > 0": "g(e ↦ e) > 0",
    # Mathematics and Z
    "∀i ∈ S· f(i) > 0": "∀i·i ∈ S ⇒ f(i) > 0",
    "∀i ∈ A·i ∈ B ⇒ f(i) > 0": "∀i·i ∈ A ⇒ (i ∈ B ⇒ f(i) > 0)",
    "∃i ∈ A·i ∈ B ∨ f(i) > 0": "∃i·i ∈ A ∧ (i ∈ B ∨ f(i) > 0)",
    "∃i ∈ A·i ∈ B ∧ f(i) > 0": "∃i·i ∈ A ∧ i ∈ B ∧ f(i) > 0",
    "(∀i, j : A, n ∈ 1‥k·g(i ↦ j) > n) ∨ x = 0": "(∀i, j, n·i ∈ A ∧ j ∈ A ∧ n ∈ 1‥k ⇒ g(i ↦ j) > n) ∨ x = 0",
    "∀i ∈ A·∃j ∈ B·i ↦ j ∈ r": "∀i·i ∈ A ⇒ ∃j·j ∈ B ∧ i ↦ j ∈ r",
    "∀i ∈ A, f(i) > 0": "∀i·i ∈ A ⇒ f(i) > 0",
    "s = {i ∈ S ∣ f(i) > 0 ∨ i = e}": "s = {i ∣ i ∈ S ∧ (f(i) > 0 ∨ i = e)}",
    "h = (λi ∈ S· 0)": "h = (λi·i ∈ S ∣ 0)",
    "0 ≤ x < k": "0 ≤ x ∧ x < k",
    "¬0 ≤ x + 1 < k ∨ y = 0": "¬(0 ≤ x + 1 ∧ x + 1 < k) ∨ y = 0",
    "x, y ∈ ℕ": "x ∈ ℕ ∧ y ∈ ℕ",
    "(e, e) ∈ r": "(e ↦ e) ∈ r",
    "|s| ≤ #A": "card(s) ≤ card(A)",
    "dom f = A": "dom(f) = A",
    "r⁻¹ = r": "r∼ = r",
    "x > 0 → y > 0": "x > 0 ⇒ y > 0",
    "x = 2 × y + x²": "x = 2 ∗ y + x ^ 2",
    "x ∈ [0, k]": "x ∈ 0‥k",
    "x ∈ {0‥k}": "x ∈ 0‥k",
    "x = max(y, 0)": "x = max({y, 0})",
    "r[e] ⊆ A": "r[{e}] ⊆ A",
    # TLA+
    r"\A i \in S : f[i] # 0": "∀ i·i ∈ S ⇒ f(i) ≠ 0",
    r"x > 0 /\ A /\ B = {} /\ y \in Nat": r"x > 0 ∧ A /\ B = {} ∧ y ∈ ℕ",
    "s ∈ SUBSET S ∧ DOMAIN f = S": "s ∈ ℙ(S) ∧ dom(f) = S",
    r"Cardinality(A \cup B) > 0": "card(A ∪ B) > 0",
    # Programs
    "x == 1 && y != 2": "x = 1 ∧ y ≠ 2",
    "x > 0 || !(y > 0)": "x > 0 ∨ ¬(y > 0)",
    "x > 0 and\n  e not in s": "x > 0 ∧\n  e ∉ s",
    "x > 0\n  and y > 0": "x > 0\n  ∧ y > 0",
    "b = false": "b = FALSE",
    "b = True": "b = TRUE",
    "TRUE": "⊤",
    "b ⇒ ¬p(e)": "b = TRUE ⇒ ¬p(e) = TRUE",
    "b = (x > 0)": "b = bool(x > 0)",
    "b ∈ bool": "b ∈ BOOL",
    "x % 2 = 0;": "x mod 2 = 0",
    "f ∈ S -> ℤ": "f ∈ S → ℤ",
    "r = {e -> e}": "r = {e ↦ e}",
    "x /* old */ == /* new */ 1": "x /* old */ = /* new */ 1",
}
ACTIONS = {
    "x = x + 1": "x ≔ x + 1",
    "x' = x + 1": "x ≔ x + 1",
    "x' ∈ ℕ": "x :∈ ℕ",
    "x -= y + 1": "x ≔ x − (y + 1)",
    "x++": "x ≔ x + 1",
    "s −= {e}": "s ≔ s ∖ {e}",
    "h[e] ≔ 1": "h(e) ≔ 1",
    "b ≔ false": "b ≔ FALSE",
    "b ≔ x > 0": "b ≔ bool(x > 0)",
    "b ≔ ¬b": "b ≔ bool(¬b = TRUE)",
    "x :∣ x' > x && x' < k": "x :∣ x' > x ∧ x' < k",
}


@pytest.mark.parametrize("written", PREDICATES)
def test_a_predicate_is_respelt(written):
    assert fixed(with_formula(written)) == with_formula(PREDICATES[written])


@pytest.mark.parametrize("written", ACTIONS)
def test_an_action_is_respelt(written):
    assert fixed(with_formula(written, part="ACTION")) == with_formula(ACTIONS[written], part="ACTION")


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("s = S - {e}", r"s = S \ {e}"),
        ("x = y ** 2", "x = y ^ 2"),
        ("!i : S. f(i) > 0", "!i.i : S => f(i) > 0"),
        ("r <: id(A)", "r <: A <| id"),
        ("!b||x==1", "not b = TRUE or x=1"),
        ("closure1(r) = r", "(INTER t.r <: t & t;t <: t | t) = r"),
        ("x : Nat", "x : NAT"),
    ],
)
def test_an_ascii_file_gets_ascii(written, meant):
    assert fixed(with_formula(written, IN_ASCII)) == with_formula(meant, IN_ASCII)


@pytest.mark.parametrize(
    "written",
    [
        "x > 0 || y > 0 ∧ k > 0",  # The grouping is not Event-B's to guess.
        "∀e ∈ r[{e}]·f(e) > 0",  # The new name would capture the one in its own set.
        "s = {e ∈ r[{e}] ∣ f(e) > 0}",
        "−x % 2 = 1",
        "x div 2 = 1",
        "!x = 1",
        "new = f[e]",  # It may be f(e) or f[{e}].
        "|x| = 1",
        "s = S − e",
        "closure(r) = r",
        "x = y = k",
        "∀i ∈ /* all */ S·f(i) > 0 ∧ ∀j ∈ /* some */ S·f(j) > 0",
    ],
)
def test_no_fix_is_offered_where_the_meaning_is_in_doubt(written):
    assert error_in(with_formula(written)).fixes == ()


@pytest.mark.parametrize(
    ("part", "written", "advice"),
    [
        ("PREDICATE", "abs(x) > 0", "max({x, −x})"),
        ("PREDICATE", "s = A ∪ B − {e}", "write '∖', and put parentheses"),
        ("PREDICATE", "x > 0 || y > 0 ∧ k > 0", "write '∨', and put parentheses"),
        ("PREDICATE", "A ⊇ B", "swap the two sides"),
        ("ACTION", "x ≔ if b = TRUE then 1 else 2", "an event for each case"),
        ("ACTION", "x ≔ 1 || y ≔ 2", "an action of its own"),
    ],
)
def test_a_habit_with_no_counterpart_gets_advice(part, written, advice):
    problem = error_in(with_formula(written, part=part))
    assert advice in problem.message
    assert problem.fixes == ()


def test_a_sure_respelling_is_offered_beside_another_error():
    problem = error_in(with_formula("x == missing"))
    assert (problem.message, problem.fixes[0].title) == ("'==' is not Event-B: write '='", "Change to 'x = missing'")


def test_a_foreign_name_is_not_offered_for_declaration():
    assert not EventB().may_have_static_fix(error_in(with_formula("b = True")))


def test_an_applied_identity_that_has_a_type_gets_a_warning():
    problems = analyse(with_formula("A = id(A)")).problems
    assert [problem.code for problem in problems if "identity" in problem.message] == [Code.APPLIED_IDENTITY]


def test_the_closure_is_the_transitive_one():
    closure = PREDICATES["closure1(r) ∩ id = ∅"].removesuffix(" ∩ id = ∅")
    assert decided(f"r;r ⊆ {closure} ∧ r ⊆ {closure}", "r", ["r ∈ S ↔ S"]).holds


def twins(dice, depth):
    """Return a random predicate in Event-B, and the same with habits."""
    if not depth:
        return dice.choice([(meant, written) for written, meant in PREDICATES.items() if ";" not in written])
    (left, left_twin), (right, right_twin) = twins(dice, depth - 1), twins(dice, dice.randrange(depth))
    operator, twin = dice.choice([("∧", "&&"), ("∧", "and"), ("∧", "/\\"), ("∨", "||"), ("⇒", "==>"), ("⇒", "⇒")])
    return f"({left}) {operator} ({right})", f"({left_twin}) {twin} ({right_twin})"


@pytest.mark.parametrize("seed", range(2))
def test_mixed_habits_are_respelt_to_the_same_tree_or_in_part(seed):
    dice, whole = random.Random(seed), 0
    for _ in range(25):
        meant, written = twins(dice, 1)
        if "/*" in written:
            continue
        text = with_formula(written)
        for fix in error_in(text).fixes:
            result = apply_edits(analyse(text).project.sources[PATH], fix.edits).text
            if not any(problem.is_error for problem in analyse(result).problems):
                assert parse(result.split("@habit")[1].split("@new")[0], "predicate") == parse(meant, "predicate")
                whole += 1
    assert whole > 15


def test_a_right_operator_is_not_blamed_for_a_habit_beside_it():
    text = with_formula("id(A) ⊆ S × S")
    assert error_in(text).message.startswith("'id' takes no set")
    assert fixed(text) == with_formula("A ◁ id ⊆ S × S")
