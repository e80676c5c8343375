"""In each model, the claims named `no…` must fail at the given step, and all others must hold."""

import pytest

from tests.languages.uclid.models import Run, main

COUNTER = "var n : integer; init { n = 0; } next { n' = n + 1; }"
CELL = """module cell { input x : integer; output y : integer; const k : integer;
  init { y = 0; } next { y' = x; } procedure clear() modifies y; { y = 0; } }"""
CASES = {
    "primes are scheduled": (
        "var a, b : integer; init { a, b = 0, 0; } next { b' = a' + 1; a' = a + 1; }"
        "invariant p : a > 0 ==> b == a + 1; invariant no : b < 3;",
        {"no": 2},
    ),
    "unassigned is arbitrary, then kept": (
        "var a, b : integer; init { b = a; } next { if (false) { a' = 0; } } invariant p : a == b; "
        "invariant no : a == 0;",
        {"no": 0},
    ),
    "inputs are fresh": (
        "input i : integer; var s : integer; init { s = i; } next { s' = i; }"
        "invariant p : s == i; invariant no : i == past(i);",
        {"no": 0},
    ),
    "history": (
        COUNTER + "invariant p : n > 1 ==> history(n, 2) == n - 2; invariant no : n > 0 ==> old(n) == n;",
        {"no": 1},
    ),
    "an assumption binds only what follows": (
        "input i : integer; next { assert i > 0; assume i > 0; assert i > 0; }",
        {"assertion": 1},
    ),
    "an assertion is not assumed": (
        "input i : integer; next { assert i > 0; assert i > 0; }",
        {"assertion": 1, "assertion 2": 1},
    ),
    "the first arm wins": (
        "var a : integer; init { case true : { a = 1; } true : { a = 2; } esac } invariant p : a == 1;",
        {},
    ),
    "arithmetic": (
        "invariant p : -7 / 2 == -4 && 7 / -2 == -3 && 255bv8 < 0bv8 && 0bv8 <_u 255bv8 && (249bv8 % 2bv8) == 255bv8"
        "&& bv_left_shift(1bv4, 3bv4) == 6bv4 && 1bv1 ++ 0bv2 == 4bv3 && 1.0 / 4.0 == 0.25; invariant no : 1 / 0 == 0;",
        {"no": 0},
    ),
    "floats round": (
        "var f : half; init { f = 2048.0half + 1.0half; } invariant p : f == 2049.0half; "
        "invariant no : f > 2048.0half;",
        {"no": 0},
    ),
    "parts of variables": (
        "type r = record { f : bv8, g : boolean }; var v : r; var m : [integer, boolean]r; var w : bv8; "
        "var j : integer;"
        "init { v = {1bv8, true}; v.f = 7bv8; j = 0; j, m[j, true] = 1, v; w = 0bv8; "
        "for k in range(2, 3) { w[k:k] = 1bv1; } }"
        "invariant p : m[0, true].f == 7bv8 && w == 12bv8 && v[g := false].f == 7bv8; invariant no : m[1, true].g;",
        {"no": 0},
    ),
    "datatypes": (
        "datatype list = cons(head : integer, tail : list) | nil(); var l : list; init { l = nil(); "
        "} next { l' = cons(1, l); }"
        "invariant p : is_nil(l) || l.head == 1; invariant no : is_nil(l) || is_nil(l.tail);",
        {"no": 2},
    ),
    "functions, groups and quantifiers": (
        "type t; function f(x : t) : integer; const c : t; axiom (forall (x : t) :: f(x) > 2); "
        "group g : integer = {1, 2};"
        "invariant p : finite_forall (k : integer) in g :: f(c) > k; invariant no : f(c) > 3;",
        {"no": 0},
    ),
    "a call in next starts from the old state": (
        "var a, b : integer; init { a, b = 0, 0; } procedure up() modifies a; { a = a + 1; } next { call up(); "
        "b' = a; }"
        "invariant p : a > 0 ==> b == a - 1;",
        {},
    ),
    "a contract is assumed only without inlining": (
        "var a, b : integer; procedure p() ensures a == 5; modifies a; { a = 1; }"
        "procedure [noinline] q() ensures b == 5; modifies b; { b = 1; } init { call p(); call q(); }"
        "invariant yes : b == 5; invariant no : a == 5;",
        {"postcondition of p": 0, "no": 0},
    ),
    "instances": (
        "var a, b, c : integer; instance one : cell(x : (a'), y : (b)); instance two : cell(x : (b), y : (c));"
        "init { a = 0; } next { next (one); next (two); a' = a + 1; }"
        "invariant p : b == a && two.x == b; invariant no : one.k == two.k;",
        {"no": 0},
    ),
    "an instance moves only when stepped": (
        "instance one : cell(x : (1)); next { if (false) { next (one); } } invariant p : one.y == 0;",
        {},
    ),
    "copies have their own inputs at every step": (
        "input i : integer; var s : integer; init { s = 0; assume i.1 == i.2; } next { s' = i; }"
        "hyperinvariant[2] p : s.1 == s.2 || i.1 != i.2; hyperinvariant[2] no : s.1 == s.2;",
        {"hyperproperty no": 1},
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_bounded(name):
    body, failing = CASES[name]
    assert Run(main(body, before=CELL)).failing == failing


SUM = """procedure sum(n : integer) returns (s : integer) requires n >= 0; ensures {}; {{
  var k : integer; k, s = 0, 0; while (k < n) invariant k <= n; invariant {}; {{ k, s = k + 1, s + 2; }} }}"""


@pytest.mark.parametrize(
    ("ensures", "invariant", "failing"),
    [
        ("s == 2 * n", "s == 2 * k", set()),
        ("s == 2 * n", "true", {"postcondition of sum"}),
        ("s <= 2", "s <= 2", {"loop invariant (iteration) 2", "postcondition of sum"}),
        ("n.1 == n.2 ==> s.1 == s.2", "n.1 == n.2 ==> (k.1 == k.2 && s.1 == s.2)", set()),
        ("s.1 == s.2", "n.1 == n.2 ==> (k.1 == k.2 && s.1 == s.2)", {"postcondition of sum"}),
        # False once one copy has left the loop.
        ("s.1 == s.2", "s.1 == s.2", {"loop invariant (iteration) 2", "postcondition of sum"}),
    ],
)
def test_verify(ensures, invariant, failing):
    assert set(Run(main(SUM.format(ensures, invariant), "verify(sum);")).failing) == failing


def test_what_init_assumes_is_not_assumed_elsewhere():
    body = (
        "const c : integer; var n : integer; init { assume c > 0; n = 0; } next { n' = n + c; } invariant p : n >= 0;"
    )
    assert Run(main(body, "bmc(2); induction;")).statuses == {"p": "not inductive"}


def test_what_cannot_be_run_is_skipped_and_the_rest_is_checked():
    run = Run(
        main("oracle function [rm] f(x : integer) : boolean; invariant p : f(1); invariant q : false;", "bmc(0);")
    )
    assert run.statuses == {"p": "skipped: f is an oracle, whose program is never run", "q": "fails at step 0"}
    run = Run(main("synthesis function h() : boolean; axiom h(); invariant p : false;", "bmc(0);"))
    assert run.statuses == {"p": "skipped: h is a function to be synthesised"}


def test_a_macro_can_be_replaced():
    run = Run(
        main(
            "var n : integer; macro m { n = 1; } init { m; assert n == 2; }",
            "a = bmc(0); assign_macro(m, { n = 2; }); b = bmc(0);",
        )
    )
    assert (run["a/step 0/assertion"].status, run["b/step 0/assertion"].status) == ("refuted", "bounded")


def test_shared_subterms_keep_nested_defines_and_deep_runs_small():
    defines = "".join(f"define d{n + 1}(k : integer) : integer = d{n}(k) + d{n}(k);" for n in range(60))
    body = f"""var n : integer; define d0(k : integer) : integer = k; {defines}
    init {{ assume n > 0; }} next {{ n' = n + n; }} invariant p : d60(n) >= n; invariant no : n < {2**100};"""
    assert Run(main(body.replace("n > 0", "n == 1"), "bmc(100);")).failing == {"no": 100}
