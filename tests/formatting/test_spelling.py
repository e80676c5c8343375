import pytest

from obligato.core.project import Project
from obligato.core.source import Source
from obligato.languages.eventb.language import EventB
from obligato.languages.eventb.syntax.formula.lexicon import lexicon
from tests.models import EXAMPLES, project_of


def respelt(source, unicode):
    return EventB().respelt(Project({source.path: source}, (source.path,)), source.path, unicode)


def spelt(formula, unicode, constants="k"):
    head, tail = f"context c constants {constants} axioms @a ", "\nend"
    return respelt(Source("c.eventb", head + formula + tail), unicode).text.removeprefix(head).removesuffix(tail)


@pytest.mark.parametrize(
    ("unicode", "ascii_"),
    [
        ("∀x·x ∈ ℕ1 ⇒ ¬(x ↦ ∅ ∉ f) ∨ ⊥", "!x.x : NAT1 => not (x |-> {} /: f) or false"),
        ("(⋃x·x ⊆ ℤ ∣ ℙ(x)) ≠ (λy·⊤ ∣ −y ÷ 2)∼[1‥2]", "(UNION x.x <: INT | POW(x)) /= (%y.true | -y / 2)~[1..2]"),
        ("f <+ g ∈ S <<-> T", "f <+ g : S <<-> T"),
        ("x ∈ S /* x ∈ S or x : T */ ∧ ⊤ // ℕ, NAT", "x : S /* x ∈ S or x : T */ & true // ℕ, NAT"),
    ],
)
def test_there_and_back(unicode, ascii_):
    assert (spelt(unicode, False), spelt(ascii_, True)) == (ascii_, unicode)


def test_every_infix_operator_survives_without_spaces():
    tried = 0
    for name, (symbol, *others) in lexicon().spellings.items():
        for formula in (f"a{symbol}b=c", f"a{symbol}−1", f"a=1{symbol}¬b=2"):
            if others and not symbol.isalpha() and (result := spelt(formula, False)) != formula:
                assert result.isascii(), name
                tried += 1
    assert tried > 40


@pytest.mark.parametrize(
    ("unicode", "ascii_"),
    [
        ("a=1∨b=2", "a=1 or b=2"),
        ("f∘g=h", "f circ g=h"),
        ("a÷/* c */b=1", "a/ /* c */b=1"),
        ("a∪// c\nb=c", "a\\/ // c\nb=c"),
    ],
)
def test_tokens_do_not_merge(unicode, ascii_):
    assert spelt(unicode, False) == ascii_


def test_a_keyword_does_not_merge_with_the_formula_after_it():
    assert respelt(Source("c.eventb", "context c axioms¬⊤ end"), False).text == "context c axioms not true end"


def test_private_use_operators_become_ascii():
    assert spelt("f \ue103 g = h", False) == "f <+ g = h"


def test_names_that_look_like_operators_are_kept_apart_from_them():
    assert spelt("or ∈ NAT ∨ NAT ⊆ ℕ ∩ ℤ", False, "or NAT") == "or : NAT ∨ NAT <: ℕ /\\ INT"
    assert spelt("or : NAT & k : INT", True, "or NAT") == "or ∈ NAT ∧ k ∈ ℤ"


def test_names_from_other_files_count_too():
    project = project_of(
        {
            "a.eventb": "context a sets NAT end context stranger sets INT end",
            "b.eventb": "context b extends a end",
            "m.eventb": "machine m sees b invariants @i x : NAT & y : INT end",
        }
    )
    assert "x ∈ NAT ∧ y ∈ ℤ" in EventB().respelt(project, "m.eventb", True).text


def test_labels_and_broken_formulas_are_left_alone():
    text = "context c axioms @a:b<=c x <= @or y <= 1 end"
    assert respelt(Source("c.eventb", text), True).text == "context c axioms @a:b<=c x <= @or y ≤ 1 end"


@pytest.mark.parametrize("path", sorted(EXAMPLES.rglob("*.eventb")), ids=lambda path: path.name)
def test_the_examples_come_back_unchanged(path):
    source = Source(path.name, path.read_text("utf-8"))
    plain = respelt(source, False)
    assert plain.text.isascii()
    assert respelt(plain, True) == source
