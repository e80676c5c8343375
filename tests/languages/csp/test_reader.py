"""Whatever is written either has its effect, or gets an error or a warning."""

import pytest

from tests.languages.csp.models import analyse, errors, valid, warnings
from tests.runs import Checked

LOOP = "P = a -> P;\n"


@pytest.mark.parametrize(
    ("model", "marked"),
    [
        ("var got; channel c 1; P = c?got -> P;", "got"),
        ("var got[2]; channel c 1; P = c?v.got[0] + 1 -> P;", "got[0] + 1"),
        ("var got; #define last got; channel c 0; P = c?last -> P;", "last"),
        ("var x : {3..0} = *;", "{3..0}"),
        ("var x : {1..} = *;", "*"),
        ("P(i:{1..0}) = Stop;", "{1..0}"),
        ("P = a -> P; #alphabet P {a}; #alphabet P {b};", "P"),
        ("#define m(a, a) a + 1;", "a, a"),
        ("var a[2]; P = [a != 0] e -> P;", "a != 0"),
        ("var a[2]; P = [a == [0, 0, 0]] e -> P;", "a == [0, 0, 0]"),
        ("channel c 1; P = c!1 -> [call(cpeek, c) == 1] e -> P;", "call(cpeek, c) == 1"),
        ("var a[2]; var i; P = e{a[i++]++} -> P;", "a[i++]++"),
        ("var<Queue> q; var x; P = e{x = q.Dequeue()} -> P;", "Dequeue"),
        ("var<Queue> q; P = [q > 0] e -> P;", "q"),
        ("var<Queue> q; P = [q == 0] e -> P;", "q == 0"),
        ("var<Queue> q = new Queue(3);", "new Queue(3)"),
        ("var x; #define p x - 1; P = Stop; #assert P |= [] p;", "p"),
        ("var x; #define p x - 1; P = Stop; #assert P reaches p;", "p"),
    ],
)
def test_what_is_refused(model, marked):
    assert [place for place, _ in errors(model)] == [marked]


@pytest.mark.parametrize(
    ("model", "marked"),
    [
        ("P = Stop; /* one\n#assert P deadlockfree; /* two */", "/*"),
        ("#define N 3; P = ||| i:{N..0} @ Stop;", "N..0"),
        ("var x; P = e{x + 1} -> P;", "x + 1"),
    ],
)
def test_what_is_warned_of(model, marked):
    assert [place for place, _ in warnings(model)] == [marked]


def test_a_function_of_an_unsupported_library_is_not_taken_for_the_standard_one():
    (check,) = analyse('#import "Mine"; P = [call(Max, 1, 2) == 2] a -> P; #assert P deadlockfree;').checks
    assert check.task.status == "skipped"


def test_the_first_message_of_a_buffer_is_an_array():
    model = """channel c 1; var x; #define seen x == 5;
    P = c!4.5 -> look{var head = call(cpeek, c); x = head[1]} -> Stop; #assert P reaches seen;"""
    assert valid(model) == [True]


MARK = "// obligato: expect invalid"


@pytest.mark.parametrize(
    ("text", "marked", "warned"),
    [
        (f"#assert P deadlockfree; {MARK}\n#assert P deterministic;", [True, False], 0),
        (f"#assert P deadlockfree;\n{MARK}\n#assert P deterministic;", [False, True], 0),
        (f"#assert P {MARK}\n deadlockfree;\n#assert P deterministic;", [True, False], 0),
        (f"#assert P deadlockfree\n; {MARK}\n#assert P deterministic;", [True, False], 0),
        ("#assert P deadlockfree; /* obligato:\n expect invalid */\n#assert P deterministic;", [True, False], 0),
        ("#assert P deadlockfree;\n/* obligato: expect invalid */ #assert P deterministic;", [False, True], 0),
        (f"/* #assert P deadlockfree; */ {MARK}\n#assert P deterministic;", [False], 1),
        (f"// #assert P deadlockfree; {MARK}\n#assert P deterministic;", [False], 0),
        (f"Q = Stop; {MARK}\n#assert P deterministic;", [True], 0),
        (f"{MARK}\nQ = Stop; #assert P deterministic;", [True], 0),
        (f"{MARK}\n\n#assert P deterministic;", [False], 1),
        ("#assert P deadlockfree; // Obligato: expect invalid", [False], 1),
        ("#assert P deadlockfree; // known, obligato: expect invalid", [False], 1),
        ("#assert P deadlockfree; // obligato: expect valid, expect invalid", [False], 1),
        ("#assert P deadlockfree; // obligato: fairness weak", [False], 1),
    ],
)
def test_a_mark_goes_to_its_own_assertion_or_is_warned_of(text, marked, warned):
    analysis = analyse(LOOP + text)
    assert [check.expected_invalid for check in analysis.checks] == marked
    assert [problem.code for problem in analysis.problems] == ["hint"] * warned


def test_an_assertion_does_not_pass_unchecked_because_its_includer_is_broken():
    files = {"main.csp": '#include "part.csp"; Q = Missing;', "part.csp": "P = Stop; #assert P deadlockfree;"}
    assert Checked(files, given=["part.csp"]).exit_code == 2


def test_a_file_that_only_looks_included_is_checked_by_itself():
    files = {"main.csp": '/* #include "part.csp";', "part.csp": "P = Stop; #assert P deadlockfree;"}
    assert Checked(files, given=["part.csp"]).exit_code == 1


def test_an_assertion_of_an_included_file_counts():
    files = {"main.csp": '#include "part.csp";', "part.csp": "P = Stop; #assert P deadlockfree;"}
    assert Checked(files, given=["main.csp"]).exit_code == 1
