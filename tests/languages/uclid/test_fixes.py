import pytest

from obligato.languages.uclid.engine.horn import spacer_invariants
from obligato.languages.uclid.repair import functions
from obligato.languages.uclid.repair.invariants import plain_properties
from obligato.repair.gate.check_runner import Rejected
from tests.languages.uclid.models import main
from tests.repairs import BUDGET, costs, titles, uclid

COUNTER = """  var n : integer;
  input up : boolean;
  init {
    n = 0;
  }
  next {
    if (up) { n' = n + 1; } else { if (n > 0) { n' = n - 1; } }
  }
  invariant small : n <= 3;"""
GUARDED = COUNTER.replace("(up)", "(up && n < 3)")
PAIR = "var a, b : integer;\ninit { a = 0; b = 0; }\nnext { a' = a + 1; b' = b + 2; }\ninvariant i : "
SUM = """procedure twice(n : integer) returns (r : integer)
  requires n >= 0;
  ensures r == 2 * n;
{
  var i : integer;
  i = 0; r = 0;
  while (i < n)
  { i = i + 1; r = r + 2; }
}"""
CALLER = """procedure [noinline] succ(x : integer) returns (y : integer) { y = x + 1; }
procedure user(a : integer) returns (b : integer) ensures b > a; { call (b) = succ(a); }"""


@pytest.mark.parametrize(
    ("body", "control", "title", "written"),
    [
        (COUNTER, "bmc(6);", "Guard line 9 with n < 3", "if (up && n < 3) {"),
        (COUNTER, "induction;", "Guard line 9 with n < 3", "if (up && n < 3) {"),
        (
            PAIR + "a <= b;".replace("a <= b", "b != 7"),
            "induction;",
            "Add invariant 2 * a == b to main",
            "invariant inv1 : 2 * a == b;",
        ),
        (SUM, "verify(twice);", "Add loop invariant r == 2 * i", "while (i < n)\n    invariant r == 2 * i;\n"),
        (CALLER, "verify(user);", "Add ensures y > x to succ", "control { verify(succ); verify(user); }"),
    ],
)
def test_each_kind_of_fault_gets_its_kind_of_fix(body, control, title, written):
    model = uclid(main(body, control))
    fix = model.fix()
    assert (fix.proposal.title, fix.is_automatic) == (title, True)
    assert written in model.after(fix).text
    assert model.after(fix).failing == []


@pytest.mark.parametrize(
    ("body", "title", "written", "cost"),
    [
        (GUARDED.replace("n = 0", "n = 4"), "Start n at 3", "n = 3;", "guess"),
        (GUARDED.replace("    n = 0;\n", ""), "Start n at 0", "init {\n    n = 0;\n  }", "guess"),
        (PAIR + "b == 3 * a;", "Change line 5 to b' = b + 3", "b' = b + 3;", "edits-compared-side"),
    ],
)
def test_a_fix_that_only_the_author_can_judge_is_shown_with_its_cost(body, title, written, cost):
    model = uclid(main(body, "bmc(6);"))
    fix = model.fix()
    assert (fix.proposal.title, costs(fix)) == (title, [cost])
    assert written in model.after(fix).text
    assert model.after(fix).failing == []


def test_a_bounded_result_is_not_called_proved():
    bounded, proved = (uclid(main(COUNTER, control)).fix() for control in ("bmc(6);", "induction;"))
    assert (bounded.is_proved, bounded.receipt[0]) == (False, "property small now holds in the steps that are checked")
    assert (proved.is_proved, proved.receipt[0]) == (True, "property small is now proved")


def test_a_precondition_changes_the_requirements():
    model = uclid(
        main("procedure p(x : integer) returns (y : integer) ensures y == x && y >= 0; { y = x; }", "verify(p);")
    )
    fix = model.fix()
    assert (fix.proposal.title, fix.is_automatic) == ("Add requires x >= 0 to p", False)


def test_spacer_finds_what_no_template_does():
    body = "var a, b, c : integer;\ninput go : boolean;\ninit { assume (a + 3 * b + c >= 7); }\n"
    body += "next { if (go) { a' = a + 3; b' = b - 1; } else { c' = c + 1; } }\ninvariant i : a + 3 * b + c != 2;"
    model = uclid(main(body, "induction;"))
    job, site = model.check().job, model.check().slot.site
    invariants = spacer_invariants(job.program, job.command, plain_properties(job.program), site, BUDGET)
    assert model.calling(functions.AddInvariant(module="main", predicates=tuple(invariants))).failing == []
    assert model.after(model.fix()).failing == []


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (
            functions.GuardBranch(line=9, condition="false"),
            "no state was found that enables the branch with n' in next",
        ),
        (functions.GuardBranch(line=9, condition="n < 0"), "no run reaches the branch with n' in next of main"),
        (
            functions.CorrectAssignment(line=9, target="n'", value="n"),
            "enables a change of its target by the assignment",
        ),
        (functions.GuardBranch(line=9, condition="n < 3); assume (false"), "is not one expression"),
        (functions.GuardBranch(line=9, condition="n < 3 // x"), "is not one expression"),
        (functions.AddInvariant(module="main", predicates=("false",)), "still does not hold"),
    ],
)
def test_the_gate_rejects(call, reason):
    with pytest.raises(Rejected, match=reason):
        uclid(main(COUNTER, "bmc(6);")).admit(call)


def test_a_false_loop_invariant_cannot_hide_behind_the_number_of_one_that_fails():
    text = main(SUM.replace("r + 2; }", "r + 2; }\n  while (i < n) invariant i < 0; { i = i + 1; }"), "verify(twice);")
    with pytest.raises(Rejected):
        uclid(text).admit(
            functions.AddLoopInvariant(line=9, predicates=("false",)), target="verify_twice/postcondition of twice"
        )


def test_invariants_are_discovered():
    body = """type mode = enum { idle, busy }; var m : mode; var jobs, done, all : integer; input go : boolean;
    init { m = idle; jobs = 0; done = 0; all = 0; }
    next { if (m == idle) { if (go) { m' = busy; jobs' = jobs + 1; all' = all + 1; } }
           else { m' = idle; jobs' = jobs - 1; done' = done + 1; } }
    invariant stated : done >= 0;"""
    model = uclid(main(body, "induction;"))
    discovered = model.invariants()
    proved = [conjecture.text for conjecture in discovered.conjectures if conjecture.proved]
    assert "jobs + done == all" in proved
    assert "m == idle ==> jobs == 0" in proved
    assert "done >= 0" not in proved
    assert model.after(discovered.fix).failing == []
    assert next(c.text for c in model.invariants("done > 2").conjectures if "bad one" in c.remark) == "!(done > 2)"


@pytest.mark.parametrize(
    ("body", "code", "first", "is_automatic"),
    [
        ("var count : integer; next { count' = cuont + 1; }", "unknown-identifier", "Change the name to count", True),
        ("var n : int;", "unknown-identifier", "Change the name to integer", True),
        ("var n : integer; procedure p() { n = 1; }", "modifies", "Add modifies n to p", True),
        ("var n : integer; next { n = n + 1; }", "prime", "Add the prime on line 3", True),
        ("var n : bv8; next { n' = n + 1; }", "type", "Change 1 to 1bv8", True),
        ("var a, b : boolean; next { a' = a & b; }", "type", "Change & to &&", True),
        ("var a : boolean; init { a = 1; }", "type", "Change 1 to true", True),
        ("var a : bv4; init { z = a + 1bv4; }", "unknown-identifier", "Declare var z : bv4", True),
        ("var a : ??; init { a = 1bv4; }", "hole", "Change ?? to bv4", True),
        (
            "var a : boolean; var n : integer; init { n = 7; a = n + 2; } invariant i : a;",
            "type",
            "Change n + 2 to ??",
            False,
        ),
        ("var a : boolean; init { a = 7; } next { a' = a + 5; }", "type", "Change boolean to integer", False),
    ],
)
def test_static_errors_are_cured(body, code, first, is_automatic):
    model = uclid(main(body))
    advice = next(advice for advice in model.static_fixes(code) if advice.proposal.title == first)
    assert advice.is_automatic == is_automatic
    assert advice is not None and (not is_automatic or titles(model.static_fixes(code))[0] == first)
    assert all("hole" in error for error in model.after(advice).errors)


def test_type_repair_makes_the_fewest_changes():
    model = uclid(
        main("var n : bv8; var on : boolean;\ninit { n = 0; on = 0; }\nnext { n' = n + 1bv8; on' = on | n == 2; }")
    )
    assert (
        "init { n = 0bv8; on = false; }\nnext { n' = n + 1bv8; on' = on || n == 2bv8; }"
        in model.after(model.static_fixes("type")[0]).text
    )


def test_to_guard_an_assertion_is_to_weaken_it():
    body = "var n : integer; init { n = 0; }\nnext { n' = n + 1;\nif (n > 0) {\nassert n < 2; } }"
    for line in (5, 6):
        fix = uclid(main(body, "bmc(4);")).admit(functions.GuardBranch(line=line, condition="n < 2"))
        assert "it changes the requirements: it weakens 'assert n < 2;' in main" in fix.receipt
