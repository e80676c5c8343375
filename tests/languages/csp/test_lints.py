"""A slip that has a meaning gets a warning, and the text that was meant gets none."""

import pytest

from tests.languages.csp.models import warnings

DECLARATIONS = """var x; var grid[2][3]; enum {idle, busy}; #define low x < 2; #define debug true;
channel wire 0; channel post 1; channel net[2][2] 1;
"""


def marked(text):
    return [place for place, _ in warnings(DECLARATIONS + text)]


@pytest.mark.parametrize(
    ("slip", "place", "meant"),
    [
        ("e{var x = 1;} -> P", "x", "e{x = 1;} -> P"),
        ("Q(0); Q(x) = e.x -> P", "x", "Q(0); Q(n) = e.n -> P"),
        ("[] x:{0..1} @ e.x -> P", "x", "[] n:{0..1} @ e.n -> P"),
        ("[0 <= x <= 2] e -> P", "0 <= x <= 2", "[0 <= x && x <= 2] e -> P"),
        ("[x < 1 == 2] e -> P", "x < 1 == 2", "[x < 1 == debug] e -> P"),
        ("[!x == 2] e -> P", "!x == 2", "[!(x == 2)] e -> P"),
        ("[x == 1 || 2] e -> P", "2", "[x == 1 || debug] e -> P"),
        ("[x == idle || busy] e -> P", "busy", "[x == idle || x == busy] e -> P"),
        ("e{if (x = 1) {x = 0;}} -> P", "x = 1", "e{if (x == 1) {x = 0;}} -> P"),
        ("e{if (x == 1); {x = 0;}} -> P", "x == 1", "e{while (x++ < 3);} -> P"),
        ("e{grid[0][3] = 1} -> P", "3", "e{grid[0][2] = 1} -> P"),
        ("[grid[1] == 0] e -> P", "grid[1]", "[grid[1][0] == 0] e -> P"),
        ("net[0][2]!1 -> P", "2", "net[0][1]!1 -> P"),
        ("post?v -> P", "post", "post!1 -> P"),
        ("post!1.2 -> post?v -> P", "post", "post!1.2 -> post?v.w -> P"),
        ("wire!1 -> P", "wire", "wire!1 -> P [] wire?v -> P"),
        ("post!1 -> post?v -> post!2 -> post?v -> P", "v", "post!1 -> post?v -> post!2 -> post?w -> P"),
    ],
)
def test_a_slip_in_a_process(slip, place, meant):
    assert marked(f"P = {slip}; #assert P deadlockfree;") == [place]
    assert marked(f"P = {meant}; #assert P deadlockfree;") == []


def test_an_input_may_match_a_parameter_twice():
    assert marked("P(id) = post!id -> post?id -> post!id -> post?id -> P(id); #assert P(1) deadlockfree;") == []


def test_a_file_with_no_assertion_may_hold_one_end_of_a_channel():
    assert marked("P = wire?v -> P;") == []


@pytest.mark.parametrize(
    ("formula", "count"),
    [("low", 1), ("!low", 1), ("[] <> e && low", 1), ("[] low", 0), ("low -> <> e", 0), ("low U e", 0)],
)
def test_a_formula_that_speaks_only_of_the_initial_state(formula, count):
    assert len(marked(f"P = e{{x = 3}} -> P; #assert P |= {formula};")) == count
