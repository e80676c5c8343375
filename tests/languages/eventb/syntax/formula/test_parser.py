import pytest

from obligato.languages.eventb.semantics.inference import infer
from obligato.languages.eventb.semantics.welldefined import well_definedness
from obligato.languages.eventb.syntax.formula.builder import FormulaError
from obligato.languages.eventb.syntax.formula.parser import parse
from obligato.languages.eventb.syntax.formula.printer import Printer, show
from obligato.languages.eventb.syntax.formula.tree import Op, preorder
from obligato.languages.eventb.syntax.formula.types import Power
from tests.random_formulas import Generator, S


@pytest.mark.parametrize(
    ("ascii_text", "unicode_text"),
    [
        ("!x.x : NAT => #y.y > x & not y = 0", "∀x·x ∈ ℕ ⇒ ∃y·y > x ∧ ¬y = 0"),
        ("f : A >->> B or r : A <->> B", "f ∈ A ⤖ B ∨ r ∈ A \ue101 B"),
        ("A <<| (f <+ {a |-> b}) <<: POW1(A ** B)", "A ⩤ (f \ue103 {a ↦ b}) ⊂ ℙ1(A × B)"),
        ("(%x.x : 1..n | x * -1)~ = {}", "(λx·x ∈ 1‥n ∣ x ∗ −1)∼ = ∅"),
    ],
)
def test_ascii_and_unicode_mean_the_same(ascii_text, unicode_text):
    assert parse(ascii_text, "predicate") == parse(unicode_text, "predicate")


@pytest.mark.parametrize(
    ("text", "bracketed"),
    [("a − b − c", "(a − b) − c"), ("−a ∗ b", "−(a ∗ b)"), ("a ÷ b ∗ c", "(a ÷ b) ∗ c"), ("a ↦ b ↦ c", "(a ↦ b) ↦ c")],
)
def test_grouping(text, bracketed):
    assert parse(text, "expression") == parse(bracketed, "expression")


@pytest.mark.parametrize(
    "text", ["a = b ∧ c = d ∨ e = f", "a < b < c", "x ∈ A ∪ B ∩ C", "f ∈ A → B → C", "a ^ b ^ c = 1"]
)
def test_what_rodin_calls_ambiguous_is_refused(text):
    with pytest.raises(FormulaError):
        parse(text, "predicate")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("n <", "expected an expression after '<'"),
        ("n ≔ 1", "an assignment belongs after 'then'"),
        ("n – 1 = 0", "did you mean '−'?"),
        ("(n = 1", "')'"),
    ],
)
def test_errors_use_the_modellers_words(text, message):
    with pytest.raises(FormulaError) as caught:
        parse(text, "predicate")
    assert message in caught.value.message


@pytest.mark.parametrize("ascii_only", [False, True])
def test_printing_and_parsing_are_inverse(ascii_only):
    for seed in range(300):
        claim = Generator(seed).claim()
        text = Printer(ascii_only=ascii_only, annotate=True).write(claim)
        types = {"S": Power(S), **{name: use.type for name, use in claim.free.items()}}
        assert infer(parse(text, "predicate"), types) == claim, text


def test_the_random_formulas_use_every_operator():
    used = {node.op for seed in range(800) for node in preorder(Generator(seed).claim())}
    assert set(Op) - used == {Op.BECOMES, Op.BECOMES_IN, Op.BECOMES_SUCH}


@pytest.mark.parametrize(
    ("text", "condition"),
    [
        ("y ≠ 0 ∧ x ÷ y = 1", "⊤"),
        ("x ÷ y = 1 ∧ y ≠ 0", "y ≠ 0"),
        ("x mod y = 1 ∨ x ^ y = 2", "0 ≤ x ∧ 0 < y ∧ (x mod y = 1 ∨ (0 ≤ x ∧ 0 ≤ y))"),
        ("f(f(x)) = 1", "x ∈ dom(f) ∧ f ∈ ℤ ⇸ ℤ ∧ f(x) ∈ dom(f)"),
        ("(x > 0 ⇒ x ÷ y = 1) ∧ (y ≠ 0 ⇒ x ÷ z = 2)", "(x > 0 ⇒ y ≠ 0) ∧ ((x > 0 ⇒ x ÷ y = 1) ∧ y ≠ 0 ⇒ z ≠ 0)"),
    ],
)
def test_well_definedness(text, condition):
    assert show(well_definedness(infer(parse(text, "predicate"), {}))) == condition
