import random

import pytest

from obligato.core.edits import apply_edits
from obligato.core.source import Source
from tests.languages.eventb.syntax.test_reading import mutated
from tests.languages.uclid.models import PATH, Run, analyse, errors, main
from tests.models import EXAMPLES

STATE = "var x, y : integer; var b : boolean; var w : bv8; input i : integer; var a : [integer]integer;\n"
INNER = "module inner { input p : integer; output q : integer; sharedvar s : integer; }"


@pytest.mark.parametrize(
    ("body", "marked", "advice"),
    [
        ("init { x := 1; }", ":=", "assign with '='"),
        ("init { x = 1\n y = 2; }", "1", "expected ';'"),
        ("init { if (b) { } else if (b) { } }", "if", "no 'else if'"),
        ("invariant p : b -> b;", "->", "'==>'"),
        ("invariant p : b ==> forall (k : integer) :: k > 0;", "forall", "parentheses"),
        ("invariant p : !!b;", "!", "parentheses"),
        ("var r : 0..3;", "0", "no range types"),
        ("var k : int;", "int", "write 'integer'"),
        ("var fp : integer;", "fp", "reserved"),
        ("invariant p : x % 2 == 0;", "%", "(a % b) == c"),
        ("invariant p : b | b;", "|", "'||'"),
        ("invariant p : w == 3;", "3", "write 3bv8"),
        ("invariant p : w[8:0] == w[8:0];", "w[8:0]", "between 7 and 0"),
        ("invariant p : x' > 0;", "x'", "belongs in 'next'"),
        ("invariant p : x.1 == 0;", "x.1", "hyperinvariant"),
        ("invariant p : G(b);", "G", "property[LTL]"),
        ("invariant p : w + ?? == w;", "??", "of type bv8"),
        ("next { x' = ??; }", "??", "of type integer"),
        ("next { x = 1; }", "x", "x' = "),
        ("next { a[0] = 1; }", "a[0]", "a' = a[i -> …]"),
        ("next { i' = 1; }", "i", "an input"),
        ("next { x' = old(y); }", "old(y)", "keep the earlier value"),
        ("next { if (b) { x' = 1; } if (!b) { x' = 2; } }", "if (!b) { x' = 2; }", "two statements"),
        ("next { x' = y'; y' = x'; }", "y' = x';", "depends on itself"),
        ("procedure p() { x = 1; }", "p", "add 'modifies x;'"),
        ("procedure p() { call p(); }", "p", "calls itself"),
        ("procedure p(k : integer) { k = 1; }", "k", "read-only"),
        ("procedure p() returns (r : integer) { } init { call p(); }", "p", "returns 1 value"),
        ("define d() : integer = d();", "d", "in terms of itself"),
        ("type t = [integer]t;", "t", "in terms of itself"),
        ("var g : group(integer);", "group(integer)", "parameter of a define"),
        ("group g : integer = {1}; invariant p : g == x;", "g", "finite_forall"),
        ("type e = enum { x };", "e", "already declared"),
        ("datatype t = C(f : t);", "t", "no value"),
        ("init { for k in range(3, 1) { } }", "3", "in order"),
        ("instance n : inner(p : (x), q : (y));", "n", "add s : (…)"),
        ("instance n : inner(q : (x + 1), s : (y));", "x + 1", "plain name"),
        ("instance n : absent();", "absent", "no module"),
    ],
)
def test_one_mistake_gives_one_located_cure(body, marked, advice):
    reported = errors(main(STATE + body, before=INNER))
    assert {text for text, _ in reported} == {marked}, reported
    assert advice in reported[0][1]


@pytest.mark.parametrize(
    "control", ["simulate(3);", "bmc(x);", "induction(0);", "v.print_cex;", "bmc[properties = [q]](1);"]
)
def test_bad_commands(control):
    assert len(errors(main(STATE, control))) == 1


def test_every_error_is_reported_at_once():
    text = main("var x : int;\ninit { y := 1; }\nnext { z' = 1; }\ninvariant p : 1 + true > 0;")
    assert sorted(marked for marked, _ in errors(text)) == [":=", "int", "true", "z"]


def test_modifies_can_be_inferred():
    assert errors(main(STATE + "procedure p() { x = 1; }"), infer_modifies=True) == []


def fixed(text):
    (problem,) = analyse(text).problems
    return [apply_edits(Source(PATH, text), fix.edits).text for fix in problem.fixes]


def test_surprising_grouping_is_a_warning_with_both_cures():
    text = main("invariant p : false && false || true;")
    kept, changed = fixed(text)
    assert [Run(version).failing for version in (text, kept, changed)] == [{"p": 0}, {"p": 0}, {}]
    assert (
        analyse(kept).problems
        == analyse(changed).problems
        == analyse(main("axiom true || true && true;")).problems
        == []
    )


@pytest.mark.parametrize("seed", range(4))
def test_damaged_files_get_located_problems(seed):
    chance = random.Random(seed)
    samples = [(EXAMPLES / "traffic-light/crossing.ucl").read_text("utf-8")]
    samples.append(
        "".join((EXAMPLES / f"processor/{name}.ucl").read_text("utf-8") for name in ("isa", "cores", "refinement"))
    )
    for _ in range(150):
        text = mutated(chance.choice(samples), chance)
        analysis = analyse(text, smoke=True)
        for item in (*analysis.problems, *analysis.checks, *analysis.check_groups):
            assert 0 <= item.location.span.start <= item.location.span.end <= len(text), text
        assert all(sanity_check.task.key for sanity_check in analysis.sanity_checks)
        assert not any(word in p.message for p in analysis.problems for word in ("__ANON", "RPAR", "LBRACE")), text


def test_a_misplaced_prime_keeps_its_type():
    prime, condition = errors(main("var n : integer; init { if (n') { n = 0; } }"))
    assert prime == ("n'", "a prime belongs in 'next', not in 'init': remove it")
    assert condition == ("(n')", "a condition must be boolean, but this is integer: compare it with something")
