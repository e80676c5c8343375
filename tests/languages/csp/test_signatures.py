"""A failure keeps its signature while it is the same failure, and no longer."""

import pytest

from obligato.verify.fingerprints import digest_of_words
from tests.languages.csp.models import analyse, verdicts


def signature(text, patience=500):
    check, verdict = analyse(text).checks[-1], verdicts(text, patience)[-1]
    assert check.failure_signature(verdict)
    return digest_of_words(check.failure_signature(verdict))


STORE = """var stock = 0; var cash = 0; #define low stock < 2;
Buy = [stock < 3] buy{stock++} -> Buy;
Pay = pay{cash = 5} -> wait -> Stop;
Never = Stop; wait -> Stop;
Crash = buy{stock++} -> sell{cash = 1 / (stock - 1)} -> Stop;
S = Buy ||| (Pay || Never);
"""
CLAIMS = ["S deadlockfree", "S |= [] low", "S |= []<> buy", "S refines Pay", "S refines<F> S2", "Crash deadlockfree"]


@pytest.mark.parametrize("claim", CLAIMS)
def test_it_survives_the_engine_comments_layout_and_unrelated_edits(claim):
    model = f"{STORE}S2 = buy -> S2 [] pay -> S2;\n#assert {claim};"
    edited = "var other : {0..1} = *; Other = poke{other = 0} -> Other;\n#assert Other deadlockfree;\n" + model
    edited = edited.replace("var stock = 0; var cash = 0;", "var cash = 0; var stock = 0;").replace(
        " / ", "/* c */ /\n"
    )
    assert signature(model, 10**9) == signature(model, 0) == signature(edited)


def test_a_broken_invariant_survives_a_new_component_that_takes_no_part():
    model = f"{STORE}#assert S |= [] low;"
    assert signature(model) == signature(model.replace("S = ", "var log; Log = note{log = 1} -> Log; S = Log ||| "))


@pytest.mark.parametrize(
    ("template", "one", "other"),
    [
        ("P = %s -> Stop; #assert P deadlockfree;", "a", "b"),
        ("var x; P = a{x = %s} -> Stop; #assert P deadlockfree;", "1", "2"),
        ("var x = %s; P = a -> [x == 0] P; #assert P deadlockfree;", "1", "2"),
        ("var x; P = a -> [x == 1] %s -> P; #assert P deadlockfree;", "b", "c"),
        ("var x; #define ok x == 0; P = a{x = %s} -> P; #assert P |= [] ok;", "1", "2"),
        ("var x : {%s} = *; #define ok x == 0; P = a -> P; #assert P |= [] ok;", "0..1", "-1..0"),
        ("var<Set> s; P = a{s.Add(%s)} -> Stop; #assert P deadlockfree;", "1", "2"),
        ("P = a -> Q; Q = b -> %s; #assert P |= <> terminate;", "P", "Q"),
        ("P = %s -> Stop; Q = a -> Stop [] b -> Stop; #assert P refines<F> Q;", "a", "b"),
        ("var x; var y[1]; P = a{x = %s} -> P; #assert P deadlockfree;", "1 / x", "y[x + 1]"),
        ("var x; P = a{x = %s} -> P; #assert P deadlockfree;", "1 / x", "2 % x"),
        ("var x; var y[1]; var z = %s; P = Stop; #assert P deadlockfree;", "1 / x", "y[x + 1]"),
    ],
)
def test_it_differs_for_another_failure(template, one, other):
    assert signature(template % one) != signature(template % other)
