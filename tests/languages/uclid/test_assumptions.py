"""What a report says was assumed, what its sanity checks say, and what tells one failure from another."""

import json
import subprocess

import pytest

from obligato.core.sanity_checks import Undecided
from obligato.core.source import Source
from obligato.core.tasks import Budget
from obligato.languages.uclid.syntax.lexer import TOKEN
from obligato.languages.uclid.syntax.parser import parse
from obligato.smt.session import Session
from obligato.smt.solvers import Answer
from tests.cli.running import check, command, edit, put
from tests.languages.uclid.models import analyse, main, outcomes_at, warnings
from tests.runs import Checked

UP = "var n : integer; init { n = 0; } next { n' = n + 1; }\n"
SAFE = UP + "invariant p : n >= 0;\n"


def checked(text):
    return Checked({"m.ucl": text})


def assumed(run):
    return [(one["kind"], one["description"]) for one in run.json["assumptions"]]


def sanity_checks(run, kind):
    return {one["status"] for one in run.json["sanity_checks"] if one["kind"] == kind}


# Assumptions


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (SAFE, []),
        (SAFE + "const k : integer; axiom big : k > 9;", []),
        (SAFE + "input i : integer; axiom big : i > 9;", [("axiom", "axiom big: i > 9")]),
        (SAFE + "const k : integer; assume k > 9;", [("assume", "assumption: k > 9")]),
        (SAFE.replace("n + 1;", "n + 1; assume n != -4;"), [("assume", "assumption: n != -4")]),
        (SAFE + "procedure [noinline] q() ensures true; { }", [("contract", "the contract of q, which has no body")]),
        (
            SAFE + "procedure q(a : integer) requires a > 0; { assert a != 0; }",
            [("assume", "precondition of q, which no caller is checked against: a > 0")],
        ),
        (SAFE.replace("n + 1;", "n + 1; call q(1);") + "procedure q(a : integer) requires a > 0; { skip; }", []),
    ],
)
def test_all_that_is_taken_on_trust_is_listed(body, expected):
    run = checked(main(body, "induction;"))
    assert (run.exit_code, assumed(run)) == (0, expected)
    assert all(description in run.text for _, description in expected)


def test_an_assumption_behind_a_contract_of_another_file_is_listed():
    library = """module sensor { var value : integer;
    procedure [noinline] read() ensures value > 0; modifies value; { havoc value; assume value > 5; }
    init { value = 1; } next { call read(); } }"""
    user = main("instance s : sensor(); next { next (s); } invariant p : s.value > 0;", "induction;")
    run = Checked({"sensor.ucl": library, "m.ucl": user}, ["m.ucl"])
    assert (run.exit_code, [(one["file"], one["line"]) for one in run.json["assumptions"]]) == (0, [("sensor.ucl", 2)])


# Sanity checks

WITH_EVERY_PROBE = main(
    """const k : integer; axiom k > 0; var n, m : integer; input i : integer;
    procedure [noinline] read() returns (r : integer) ensures r > 0 && k > 0; { }
    procedure count() modifies m; { while (m < 3) { m = m + 1; } }
    init { n = 0; } next { call (n') = read(); call count(); assume i > n; }
    invariant p : n > 1 ==> n > 0 && k > 0; hyperinvariant[2] h : n.1 + n.2 >= 0;""",
    "induction;",
)


def test_probes_come_to_an_answer_on_a_small_model():
    run = checked(WITH_EVERY_PROBE)
    assert (run.exit_code, {one["status"] for one in run.json["sanity_checks"]}) == (0, {"clear"})
    assert "Satisfiable: values were found for the axioms of main" in run.text


def result_of(sanity_check, budget):
    result = sanity_check.task.run(budget)
    return sanity_check.task.pick(result) if sanity_check.task.pick else result


def test_no_probe_is_clear_when_the_solver_does_not_answer(monkeypatch):
    monkeypatch.setattr(Session, "check", lambda *_, **__: Answer.UNKNOWN)
    run = Checked({"m.ucl": WITH_EVERY_PROBE}, smoke=True)
    assert {one["status"] for one in run.json["sanity_checks"]} == {"undecided"}
    assert ("axiom", "axiom, which was not shown to be satisfiable: k > 0") in assumed(run)
    assert ("Not decided" in run.text, "Satisfiable" in run.text) == (True, False)


def test_no_probe_is_clear_when_time_has_run_out():
    results = {
        sanity_check.question: result_of(sanity_check, Budget(10, 0.0))
        for sanity_check in analyse(WITH_EVERY_PROBE).sanity_checks
    }
    assert [question for question, result in results.items() if not isinstance(result, Undecided)] == []


def test_an_axiom_that_cannot_be_run_is_not_called_satisfiable():
    run = checked(main(SAFE + "oracle function [program] f(x : integer) : integer; axiom f(0) > f(1);"))
    assert (sanity_checks(run, "axioms"), "not shown to be satisfiable" in run.text) == ({"undecided"}, True)


@pytest.mark.parametrize(
    ("body", "control", "marked"),
    [
        (SAFE + "const k : integer; axiom k > 0; axiom k < 0;", "bmc(1);", "k < 0"),
        (SAFE.replace("n = 0;", "n = 0; assume n > 0;"), "", "assume n > 0;"),
        (SAFE + "axiom n < 9;", "induction;", "n < 9"),
        ("procedure q(a : integer) requires a > 0; requires a < 1; ensures a == 7; { }", "verify(q);", "a < 1"),
        (
            "var n : integer; procedure [noinline] up() ensures n > old(n); { } "
            "init { n = 0; } next { if (*) { call up(); } } invariant p : n == 0;",
            "induction;",
            "n > old(n)",
        ),
    ],
)
def test_assumptions_that_contradict_each_other_fail_the_run(body, control, marked):
    run = checked(main(body, control))
    assert (run.exit_code, warnings(run)["vacuous"]) == (1, marked)
    assert "proved" not in {one["outcome"] for one in run.all_checks}


def test_a_contradiction_that_a_proof_has_used_is_found():
    body = """function cost(x : integer) : integer; var n : integer;
    axiom forall (x : integer) :: cost(x) > x; axiom forall (x : integer) :: cost(x) < 500;
    init { n = 900; } invariant free : cost(n) == 0;"""
    run = checked(main(body, "bmc(0);"))
    assert (run.exit_code, outcomes_at(run, "property free")) == (1, {"vacuous"})


# Claims that hold for no reason


@pytest.mark.parametrize(
    ("stated", "marked"),
    [
        ("invariant q : n == n;", "n == n"),
        ("invariant q : n > 3 || n < 4;", "n > 3 || n < 4"),
        ("define same(a : integer) : boolean = a == n; invariant q : same(n);", "same(n)"),
        ("property[LTL] q : G(n <= n);", "G(n <= n)"),
        ("hyperinvariant[2] q : n.1 == n.1;", "n.1 == n.1"),
        ("procedure q() ensures old(n) == old(n); { skip; }", "old(n) == old(n)"),
        ("procedure q(a : integer) { assert a + 1 > a; }", "assert a + 1 > a;"),
    ],
)
def test_a_tautology_gets_a_warning(stated, marked):
    run = checked(main(SAFE + stated))
    assert (run.exit_code, warnings(run)["tautology"]) == (0, marked)


@pytest.mark.parametrize(
    "stated",
    [
        "const k : integer; axiom k > 0; invariant q : k > 0;",
        "procedure q() ensures n == old(n); { skip; }",
        "property[LTL] q : G(n == 1 ==> X(n == 2));",
        "invariant q : n == 12 ==> past(n) == 11;",
        "invariant q : n < 0 ==> false;",
    ],
)
def test_a_claim_that_says_something_gets_no_warning(stated):
    assert warnings(checked(main(SAFE + stated))) == {}


@pytest.mark.parametrize(
    "claim",
    ["invariant q : n < 0 ==> n == 5;", "property[LTL] q : G(n < 0 ==> F(n == 5));"],
)
def test_an_implication_whose_trigger_never_happens_gets_a_warning(claim):
    assert list(warnings(checked(main(SAFE + claim)))) == ["vacuous-property"]


def test_a_trigger_that_the_preconditions_rule_out_gets_a_warning():
    body = "procedure q(a : integer) returns (r : integer) requires a > 0; ensures a < 0 ==> r == 1; { r = 0; }"
    assert warnings(checked(main(body, "verify(q);"))) == {"vacuous-property": "a < 0 ==> r == 1"}


def test_a_trigger_beyond_the_search_is_undecided():
    run = checked(main(SAFE + "invariant q : n == 99 ==> past(n) == 98;"))
    assert (warnings(run), "undecided" in sanity_checks(run, "vacuity")) == ({}, True)


def test_a_secret_that_the_traces_share_gets_a_warning():
    body = "KIND pin : integer; var shown : integer; init { shown = 0; } next { shown' = pin; }"
    text = main(body + "hyperinvariant[2] hidden : shown.1 == shown.2;")
    assert warnings(checked(text.replace("KIND", "const"))) == {"vacuous-property": "shown.1 == shown.2"}
    run = checked(text.replace("KIND", "var"))
    assert (run.exit_code, warnings(run)) == (1, {})


@pytest.mark.parametrize(
    ("contract", "expected"),
    [
        ("ensures n == old(n) + a;", {"restrictive-contract": "n == old(n) + a"}),
        ("ensures m > 0 && a == 0; modifies m;", {"restrictive-contract": "m > 0 && a == 0"}),
        ("ensures n == old(n) + a; modifies n;", {}),
        ("ensures m > 0 && n == old(n); modifies m;", {}),
    ],
)
def test_a_trusted_postcondition_that_only_rules_out_calls_gets_a_warning(contract, expected):
    body = f"""var n, m : integer; input i : integer; procedure [noinline] add(a : integer) {contract} {{ }}
    init {{ n = 0; }} next {{ call add(i); }} invariant p : n == 0;"""
    assert warnings(checked(main(body, "bmc(1);"))) == expected


@pytest.mark.parametrize(
    ("stated", "status"),
    [
        ("macro m { assert n > -1; } // R-1", "open"),
        ("invariant q : n <= n; // R-1", "vacuous"),
        ("invariant q : n > -1; // R-1", "proved"),
    ],
)
def test_a_tautology_does_not_fulfil_a_requirement(tmp_path, stated, status):
    put(tmp_path, {"m.ucl": main(UP + stated, "induction;"), "needs.md": "- R-1: The count is never negative.\n"})
    arguments = command("coverage", "m.ucl", "--requirements", "needs.md", "--jobs", 1, "--format", "json")
    result = json.loads(subprocess.run(arguments, cwd=tmp_path, capture_output=True).stdout)
    assert [one["status"] for one in result["coverage"]["requirements"]] == [status]


# The reader

VARIED = """module part { type t = enum { low, high }; sharedvar s : t; input i : bv2;
  procedure [noinline] set(a : t) returns (r : t) requires a == low; ensures r == a; modifies s; { s = a; r = a; }
  next { if (i == 0bv2) { s' = high; } } }
module main { type * = part.*; var x : t; var m : [integer]integer; instance p : part(s : (x), i : (1bv2));
  init { x = low; for k in range(0, 1) { m[k] = k; } } next { next (p); assert m[0] == 0; }
  invariant q : x == low; property[LTL] r : G(x != high);
  control { v = bmc[properties = [q]](1); check; v.print_cex(x); } }"""


def has_error(text):
    return any(problem.is_error for problem in analyse(text).problems)


def test_every_token_is_read():
    """Check that each name and number is in the tree, and that text put between any two tokens is refused."""
    tokens = [match for match in TOKEN.finditer(VARIED) if match.lastgroup != "space"]
    in_tree = {node.start for module in parse(Source("m.ucl", VARIED)).modules for node in module.walk() if node.text}
    assert not has_error(VARIED)
    assert [one[0] for one in tokens if one.lastgroup in ("INTEGER", "BITS") and one.start() not in in_tree] == []
    for offset in (*(match.start() for match in tokens), len(VARIED)):
        for stray in (" @ ", " stray stray ", " ) ", " /* "):
            assert has_error(VARIED[:offset] + stray + VARIED[offset:]), (stray, VARIED[offset:])


def test_no_name_is_passed_over():
    """Check that a use of a name that nothing declares gets an error or a warning, wherever it stands."""
    for match in TOKEN.finditer(VARIED):
        is_used_again = sum(other[0] == match[0] for other in TOKEN.finditer(VARIED)) > 1
        if match.lastgroup == "NAME" and is_used_again and not VARIED[: match.start()].endswith("LTL] "):
            assert analyse(VARIED[: match.start()] + "unheard" + VARIED[match.end() :]).problems, VARIED[
                match.start() :
            ]


@pytest.mark.parametrize(
    ("body", "control", "code", "marked"),
    [
        ("property[Safety] q : n > -1;", "bmc(1);", "ignored", "Safety"),
        ("procedure [no_inline] q() { }", "bmc(1);", "ignored", "no_inline"),
        ("hyperaxiom[2] n.1 == n.2;", "bmc(1);", "ignored", "n.1 == n.2"),
        ("macro m { skip; }", "bmc(1); assign_macro(m, { n = 1; });", "ignored", "m"),
        ("", 'bmc(1); set_solver_option(":seed", 1);', "ignored", "set_solver_option"),
        ("", "bmc(1); check[properties = [p]];", "ignored", "[properties = [p]]"),
        ("property[LTL] q : G(n > -1);", "induction[properties = [p, q]];", "ignored", "q"),
        ("procedure q() { case default : { } n > 0 : { } esac }", "bmc(1);", "ignored", "n > 0"),
        ("property[LTL] q : n == 0;", "bmc(1);", "first-step-only", "n == 0"),
        ("/* lost its end\ninvariant q : n == 0; /* another */", "bmc(1);", "nested-comment", "/*"),
    ],
)
def test_what_has_no_effect_gets_a_warning(body, control, code, marked):
    assert warnings(checked(main(SAFE + body, control))) == {code: marked}


# Failure signatures

TANK = """module valve { input open : boolean; output flow : integer; next { flow' = if (open) then 2 else 0; } }
module main {
  var level, flow, clock : integer; input wish : boolean; const limit : integer;
  axiom limit > 3;
  instance v : valve(open : (wish), flow : (flow));
  define inflow() : integer = flow + 1;
  procedure pour() modifies level; { if (level < 9) { level = level + inflow(); } }
  init { level = 0; flow = 0; clock = 0; }
  next { call pour(); next (v); clock' = clock + 1; }
  invariant low : level < limit;
  control { bmc(2); }
}"""


def signature(text):
    run = checked(text)
    (failure,) = [one for one in run.verification.refuted() if one.name == "bmc/step 2/property low"]
    return failure.failure_signature(run.verification.verdicts[failure])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("level + inflow()", "level + inflow() + 100"),
        ("level < 9", "level < 8"),
        ("flow + 1", "flow + 2"),
        ("then 2", "then 3"),
        ("(wish)", "(!wish)"),
        ("level = 0", "level = 1"),
        ("flow = 0;", ""),
        ("limit > 3", "limit > 2"),
        ("call pour(); next (v);", "next (v); call pour();"),
        ("procedure pour", "procedure [noinline] pour"),
        ("clock + 1;", "clock + 1; assume wish;"),
    ],
)
def test_a_change_to_what_a_claim_depends_on_makes_another_failure(old, new):
    assert signature(TANK.replace(old, new)) != signature(TANK)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("level + inflow()", "(level /* so far */\n+inflow( ))"),
        ("clock + 1", "clock + 2"),
        ("clock = 0;", ""),
        ("invariant low", "invariant other : clock >= 0; invariant low"),
        ("call pour();", "assert clock >= 0; call pour();"),
    ],
)
def test_other_changes_leave_the_failure_the_same(old, new):
    assert signature(TANK.replace(old, new)) == signature(TANK)


def test_a_baseline_entry_does_not_excuse_another_failure_of_the_same_check(tmp_path):
    put(tmp_path, {"m.ucl": TANK})
    assert check(tmp_path, "m.ucl", "--write-baseline", "known.jsonl", "--jobs", 1)[0] == 0
    edit(tmp_path / "m.ucl", "clock + 1", "clock + 2")
    assert check(tmp_path, "m.ucl", "--baseline", "known.jsonl", "--jobs", 1)[0] == 0
    edit(tmp_path / "m.ucl", "then 2", "then 200")
    code, output = check(tmp_path, "m.ucl", "--baseline", "known.jsonl", "--jobs", 1)
    assert (code, "refuted: bmc/step 2/property low" in output) == (1, True)
