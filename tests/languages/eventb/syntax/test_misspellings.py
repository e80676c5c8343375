"""A misspelt keyword is one error with a fix, and a name that is only like a keyword is none."""

import random
import re

import pytest

from obligato.core.edits import apply_edits
from obligato.languages.eventb.syntax.keywords import terminal_of
from tests.models import PATH, analyse, errors

MODEL = """context base sets ITEM end
context limits extends base
sets BOX
constants most
axioms
  @a1 most ∈ ℕ1
  theorem @a2 most > 0
end

machine first
sees limits
variables n
invariants
  @i1 n ∈ ℕ
events
  event INITIALISATION
  then
    @s1 n ≔ 0
  end

  anticipated event down
  any step
  where
    @g1 step ∈ 1‥n
  then
    @s1 n ≔ n − step
  end
end

machine second refines first sees limits
variables n
variant n
events
  event INITIALISATION extends INITIALISATION end
  convergent event down refines down where @g1 n > 0 with @step step = 1 then @s1 n ≔ n − 1 end
end
"""
KEYWORDS = [word for word in re.finditer(r"\b[a-z]+\b", MODEL) if terminal_of(word.group())]


def fixed(text):
    """Return the text after the fix of its only error."""
    analysis = analyse(text)
    problem, *others = (problem for problem in analysis.problems if problem.is_error)
    assert others == [], problem
    (fix,) = problem.fixes
    return apply_edits(analysis.project.sources[PATH], fix.edits).text


def misspelt(word, dice):
    at = dice.randrange(1, len(word) - 1)
    return dice.choice([word[:at] + word[at + 1] + word[at] + word[at + 2 :], word[:at] + word[at:][0] + word[at:]])


@pytest.mark.parametrize("seed", range(4))
def test_each_keyword_can_be_misspelt(seed):
    dice, model = random.Random(seed), MODEL
    if seed == 3:
        model = re.sub(r"\b[a-z]+\b", lambda word: word[0].upper() if terminal_of(word[0]) else word[0], MODEL)
    for keyword in KEYWORDS:
        start, end = keyword.span()
        wrong = misspelt(model[start:end], dice)
        # On the line of a list of names, a word that is not used could be one more name.
        is_in_list = MODEL[:start].endswith(("sets ITEM ", "extends INITIALISATION "))
        if wrong != model[start:end] and not is_in_list:
            assert fixed(model[:start] + wrong + model[end:]) == model, f"{wrong} at {start}"


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("event down", "evnt down"),
        ("event INITIALISATION", "events INITIALISATION"),
        ("event INITIALISATION", "evt INITIALISATION"),
        ("events", "event"),
        ("events", "operations"),
        ("where", "guards"),
        ("where", "wher"),
        ("then", "hen"),
        ("then", "actions"),
        ("axioms", "properties"),
        ("variables", "varaibles"),
        ("machine", "model"),
    ],
)
def test_common_slips_and_words_from_elsewhere(right, wrong):
    assert fixed(MODEL.replace(right, wrong, 1)) == MODEL


def test_a_keyword_for_one_item_before_several():
    assert fixed("MACHINE m INVARIANT @i 1 > 0 @j 2 > 0 @k 3 > 0 END").startswith("MACHINE m INVARIANTS @i")
    assert fixed("machine m variable a b invariants @i a + b = 0 end").startswith("machine m variables a b")


@pytest.mark.parametrize("name", ["seen", "even", "evens", "contents", "variance", "sent", "them", "actions", "model"])
def test_a_name_that_is_like_a_keyword_stays_a_name(name):
    text = f"""context c\nsets\nA\n{name}s_\nconstants\nk\naxioms k ∈ A end
machine m\nvariables\nx\n{name}\ninvariants\nx ∈ ℕ\n{name} ∈ ℕ\nvariant\n{name}
event e\nwhere\n{name} > 0\nthen\n{name} ≔ 1\nend\nend
machine r refines m\nvariables\nx\n{name}\nevent e extends e end\nend
machine p\nevent e\nany\na\n{name}\nwhere\na ∈ ℕ\n{name} (a) = 1 + 1\nend\nend
context d\nsets\nB\n{name}\nend"""
    assert errors(text) == []


def test_a_component_or_event_may_start_with_a_digit():
    assert errors("machine 0_a event 1st end end machine 1_b refines 0_a event 1st refines 1st end end") == []
    assert errors("machine m variables 1st end")[0][1] == "1st"
