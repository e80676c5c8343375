"""No error that a run can meet goes unreported, and none is reported that no run meets."""

import pytest

from obligato.languages.csp.engine import assertions
from obligato.languages.csp.engine.safety import Allowance
from tests.languages.csp.models import ENGINES, checked, codes, errors, events, valid, verdicts, warnings

COUNTER = "var n : {0..5} = 0; #define one n == 1; Up = up{n++} -> Up; Any = up -> Any;\n"


@ENGINES
@pytest.mark.parametrize(
    ("system", "message"),
    [
        ("(a -> assert(x == 1)) ||| Busy", "assertion is false"),
        ("Busy || assert(x == 1)", "assertion is false"),
        ("Busy ||| ([1 / x == 1] Skip)", "division by zero"),
        ("Busy ||| ([1 / x == 1] Stop)", "division by zero"),
        ("Busy ||| ifa (1 / x == 1) {Stop} else {Stop}", "division by zero"),
        ("Busy ||| ([1 / x == 1] c!1 -> Stop)", "division by zero"),
        ("Busy ||| ([1 / x == 1] c?v -> Stop)", "division by zero"),
        ("Busy || ([x == 1] a -> Stop) || ([1 / x == 1] a -> Stop)", "division by zero"),
        ("Busy || ([1 / x == 1] a -> Stop) || (Stop; a -> Stop)", "division by zero"),
        ("atomic{Busy} ||| ([1 / x == 1] a -> Stop)", "division by zero"),
    ],
)
def test_an_error_counts_whether_or_not_a_partner_is_ready(system, message, patience):
    (verdict,) = verdicts(f"var x; channel c 0; Busy = b -> Busy; S = {system}; #assert S deadlockfree;", patience)
    assert verdict.status == "unknown"
    assert message in verdict.reason


@ENGINES
@pytest.mark.parametrize(
    "system",
    [
        "assert(x == 0) ||| atomic{on{x = 1} -> off{x = 0} -> Skip}",
        "atomic{on{x = 1} -> assert(x == 1)} ||| (off{x = 0} -> Skip)",
    ],
)
def test_an_assert_does_not_see_what_an_atomic_block_keeps_from_it(system, patience):
    assert valid(f"var x; S = {system}; #assert S deadlockfree;", patience=patience) == [True]


@ENGINES
@pytest.mark.parametrize("system", ["P(0)", "P(3)", "P(0) ||| P(1)", "a{x = 2} -> P(x + 1)"])
def test_an_argument_must_be_in_the_range_of_its_parameter(system, patience):
    model = f"var x; P(i:{{0..2}}) = step -> P(i + 1); S = {system}; #assert S deadlockfree;"
    (verdict,) = verdicts(model, patience)
    assert verdict.status == "unknown"
    assert "3 is outside the range of P's parameter i" in verdict.reason


@ENGINES
def test_a_call_that_no_run_makes_may_leave_the_range(patience):
    model = "var x; P(i:{0..1}) = [x == 1] P2(i + 5) [] a -> P(1 - i); P2(i:{0..1}) = b -> Stop; S = P(0) ||| P(1);"
    assert valid(model + "#assert S deadlockfree;", patience=patience) == [True]


@ENGINES
@pytest.mark.parametrize(
    ("process", "message"),
    [
        ("P(i) = [x == 0] P(x); S = P(0)", "calls itself before any event"),
        ("P(flags) = [flags] a -> Stop; S = P(row)", "an array and a number"),
        ("P(flags) = [!flags] a -> Stop; S = P(row)", "an array and a number"),
    ],
)
def test_what_only_an_argument_makes_meaningless(process, message, patience):
    (verdict,) = verdicts(f"var x; var row[2]; {process}; #assert S deadlockfree;", patience)
    assert (verdict.status, message in verdict.reason) == ("unknown", True)


def test_a_computed_initial_value_must_be_in_range():
    (verdict,) = verdicts("var a : {0..2} = *; var b : {0..1} = a; P = e -> P; #assert P deadlockfree;")
    assert (verdict.status, "outside the variable's range" in verdict.reason) == ("unknown", True)


def test_a_written_initial_value_must_be_in_range():
    assert errors("var a[2] : {0..1} = [0, 2];") == [("[0, 2]", "a starts at 2, which is outside its range")]
    assert [place for place, _ in warnings("var a[2] : {1..2} = [1]; var b : {1..2};")] == ["a", "b"]


@pytest.mark.parametrize(
    "claim",
    [
        "Up reaches one;",
        "Up |= <> one;",
        "Up |= X up;",
        "Up |= [] !one; // obligato: expect invalid",
        "Up reaches one; // obligato: expect invalid",
        "Up refines Once; // obligato: expect invalid",
        "Once refines Up;",
        "Up refines<FD> Quiet;",
    ],
)
def test_an_error_does_not_hide_behind_a_search_that_stopped_early(claim):
    run = checked(f"{COUNTER}Once = up -> Stop; Quiet = Any \\ {{up}};\n#assert {claim}")
    assert (run.exit_code, codes(run).count("run-time")) == (2, 1)


def test_an_error_is_sought_far_beyond_a_witness():
    run = checked("var n : {0..50000}; #define one n == 1; Up = up{n++} -> Up; #assert Up reaches one;")
    assert (run.exit_code, codes(run)) == (2, ["run-time"])


def test_a_search_for_errors_that_does_not_end_is_undecided(monkeypatch):
    monkeypatch.setattr(assertions, "_FOR_ERRORS_ALONE", Allowance(100, 100))
    run = checked("var n; #define one n == 1; Up = up{n++} -> Up; #assert Up reaches one;")
    assert run.exit_code == 0
    assert "Not decided: whether a run of Up meets an error: the search stopped after 101 states" in run.text


def test_a_search_that_is_cut_short_clears_nothing_and_is_reported_once():
    run = checked("var n; Up = up{n++} -> Up; #assert Up divergencefree;", memory=1)
    assert {sanity_check["status"] for sanity_check in run.json["sanity_checks"]} == {"undecided"}
    assert (run.exit_code, "Not decided" in run.text) == (1, False)


def test_a_small_healthy_model_has_every_probe_clear():
    model = """var on; #define lit on == 1; P = press{on = 1} -> release{on = 0} -> P; Q = press -> release -> Q;
    #assert P reaches lit; #assert P |= [] (press -> <> release); #assert P refines Q;"""
    run = checked(model, smoke=True)
    assert {sanity_check["status"] for sanity_check in run.json["sanity_checks"]} == {"clear"}
    assert (codes(run), "Not decided" in run.text) == ([], False)


@ENGINES
def test_an_error_in_one_goal_leaves_the_other_assertions_decided(patience):
    model = """var n; #define odd 1 / (2 - n) == 7; P = up{n = (n + 1) % 3} -> P;
    #assert P reaches odd; #assert P deadlockfree;"""
    goal, other = verdicts(model, patience)
    assert (goal.status, events(goal), other.status) == ("unknown", ["up", "up"], "proved")


@ENGINES
@pytest.mark.parametrize(
    ("value", "fits"),
    [
        ("big + 0", True),
        ("big + 1", False),
        ("-big - 1", True),
        ("-big - 2", False),
        ("(-big - 1) / -1", False),
        ("(-big - 1) % -1", True),
        ("-(-big - 1)", False),
        ("big * big / big", False),
        ("(big + 1) - 1", False),
        ("(-big - 1) | big", True),
    ],
)
def test_both_searches_overflow_alike(value, fits, patience):
    model = f"var big = 2147483647; var x; P = e{{x = {value}}} -> P; #assert P deadlockfree;"
    assert verdicts(model, patience)[0].status == ("proved" if fits else "unknown")
