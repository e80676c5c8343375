"""What a pass means for a UCLID5 model. Most tests pair a model that must fail with a twin that must pass."""

import pytest

from tests.languages.uclid.models import failing, main, outcomes_at, warnings
from tests.runs import Checked

UP = "var n : integer; init { n = 0; } next { n' = n + 1; }\n"
TIMER = "module timer { var t : integer; init { t = 0; } next { t' = t + 1; }\n%s\n}\n"


def checked(text, **options):
    return Checked({"m.ucl": text}, **options)


# What no command asks for


@pytest.mark.parametrize(
    ("stated", "control"),
    [
        ("property[LTL] left_out : G(n < LIMIT);", "induction;"),
        ("property[LTL] left_out : G(n < LIMIT);", "unroll(1);"),
        ("invariant left_out : n < LIMIT;", "bmc_LTL(1);"),
        ("invariant left_out : n < LIMIT;", "bmc[properties = [asked]](1);"),
        ("invariant left_out : n < LIMIT;", "induction[properties = [asked]];"),
        ("invariant left_out : n < LIMIT; procedure p() { assert n + 1 > n; }", "verify(p);"),
    ],
)
def test_a_property_that_no_command_checks_is_checked_for_all_steps(stated, control):
    text = main(UP + "invariant asked : n >= 0;" + stated, control)
    assert failing(checked(text.replace("LIMIT", "6"))) == {"further/all steps/property left_out": "refuted"}
    assert checked(text.replace("n < LIMIT", "n > -1")).exit_code == 0


def test_a_control_block_with_only_verify_leaves_no_assertion_of_next_out():
    text = main(UP.replace("n + 1;", "n + 1; assert n != 5;") + "procedure p() { assert n + 1 > n; }", "verify(p);")
    assert failing(checked(text)) == {"further/all steps/assertion": "refuted"}


@pytest.mark.parametrize("control", ["", "check; print_results;"])
def test_a_property_that_is_undecided_with_no_command_fails_the_run(control):
    run = checked(main(UP + "invariant far : n < 30;", control))
    assert (run.exit_code, failing(run)) == (1, {"default/later steps/property far": "cut short"})
    assert checked(main(UP + "invariant far : n < 30;", "bmc(4);")).exit_code == 0


@pytest.mark.parametrize("control", ["control { bmc(4); }", ""])
@pytest.mark.parametrize("is_first", [True, False])
def test_every_module_of_a_given_file_is_checked(control, is_first):
    modules = [TIMER % f"invariant early : t < 4; {control}", main(UP + "invariant p : n >= 0;", "induction;")]
    text = "".join(modules if is_first else reversed(modules))
    run = checked(text)
    assert (run.exit_code, {one["component"] for one in run.all_checks if not one["passes"]}) == (1, {"timer"})
    assert checked(text.replace("t < 4", "t >= 0")).exit_code == 0


@pytest.mark.parametrize("given", [["m.ucl"], ["timer.ucl"], ["timer.ucl", "m.ucl"]])
def test_the_invariants_of_an_instance_are_checked_where_it_is_used(given):
    user = main("instance clock : timer(); next { next (clock); } invariant p : clock.t >= 0;", "induction;")
    run = Checked({"timer.ucl": TIMER % "invariant early : t < 4;", "m.ucl": user}, given)
    assert (run.exit_code, failing(run)) == (1, {"further/all steps/property clock.early": "refuted"})


def test_a_restated_invariant_is_left_to_the_commands():
    timer, body = TIMER % "invariant early : t < 99;", "instance clock : timer(); next { next (clock); }\n"
    run = checked(main(body, before=timer))
    (check,) = run.verification.analysis.further_checks
    (fix,) = check.quick_fixes(run.verification.verdicts[check])
    restated = run.verification.project.edited(fix.edits).sources["m.ucl"].text
    assert "invariant clock_early : clock.t < 99;" in restated
    assert (run.exit_code, checked(restated).exit_code) == (1, 0)


def test_an_instance_that_is_never_stepped_does_not_prove_its_invariants():
    text = main(UP + "instance clock : timer();", "induction;", TIMER % "invariant early : t < 4;")
    run = checked(text)
    assert (run.exit_code, warnings(run)) == (1, {"idle-instance": "clock"})
    assert warnings(checked(text.replace("n + 1;", "n + 1; next (clock);"))) == {}


def test_the_invariants_of_an_instance_are_checked_in_each_module_that_holds_one():
    adder = """module adder { input d : integer; var sum : integer; init { sum = 0; } next { sum' = sum + d; }
    invariant some : sum >= 0; }"""
    bench = "instance a : adder(d : (STEP)); next { next (a); }"
    text = main(bench.replace("STEP", "1"), "induction;", f"{adder} module bench {{ {bench} }}")
    assert failing(checked(text.replace("STEP", "-1"))) == {"further/all steps/property a.some": "refuted"}
    assert checked(text.replace("STEP", "2")).exit_code == 0


def test_an_import_does_not_prove_an_invariant_of_the_module_that_it_copies():
    body = "import timer; init { t = 0; } next { t' = 0; }"
    assert checked(main(body, "induction;", TIMER % "invariant early : t < 4;")).exit_code == 1
    declarations = "module timer { var t : integer; invariant early : t < 4; }"
    assert checked(main(body, "induction;", declarations)).exit_code == 0


# What cannot be run


@pytest.mark.parametrize(
    ("part", "name"),
    [
        ("init { n = -1; }", "block 'init'"),
        ("next { n' = -1; }", "block 'next'"),
        ("macro unused { assert n == 0; }", "assertion"),
        ("synthesis function f(x : integer) : integer ensures f(0) > 0;", "postcondition of f"),
    ],
)
def test_what_no_command_can_run_is_a_skipped_check(part, name):
    run = checked(main(UP + part + "invariant p : n >= 0;", "induction;"))
    assert (run.exit_code, failing(run)) == (1, {f"unchecked/{name}": "skipped"})


def test_only_the_first_init_runs():
    body = "var a, b : boolean; init { a = true; } init { b = true; } invariant set : b;"
    run = checked(main(body, "bmc(0);"))
    assert (failing(run)["bmc/step 0/property set"], warnings(run)) == ("refuted", {"duplicate": "init"})


def test_the_init_of_each_part_of_a_module_runs():
    first = "module main { var a, b : boolean; init { a = true; } }"
    run = checked(main("init { b = a; } invariant set : b;", "bmc(0);", first))
    assert (run.exit_code, warnings(run)) == (0, {})


def test_a_block_that_is_dropped_from_a_library_fails_its_users():
    user = main("instance clock : timer(); next { next (clock); } invariant p : clock.t >= 0;", "induction;")
    run = Checked({"timer.ucl": TIMER % "next { t' = -1; }", "m.ucl": user}, ["m.ucl"])
    assert failing(run) == {"unchecked/block 'next'": "skipped"}


def test_a_local_variable_has_no_old_value():
    text = main("procedure p(a : integer) { var k : integer; k = 1; k = 2; assert k == old(k); }", "verify(p);")
    assert failing(checked(text)) == {"verify_p/assertion": "skipped"}
    assert checked(text.replace("k == old(k)", "a == old(a)")).exit_code == 0


# Contracts and loops

FILL = """var level : integer;
procedure [noinline] fill(amount : integer) requires amount > 0; ensures level > old(level); modifies level;
{ level = level + amount; }
init { level = 0; } next { call fill(2); }
invariant some : level >= 0;"""


@pytest.mark.parametrize("control", ["", "bmc(2);", "induction;"])
def test_a_contract_that_is_assumed_is_verified(control):
    assert checked(main(FILL, control)).exit_code == 0
    run = checked(main(FILL.replace("level + amount", "level - amount"), control))
    assert (run.exit_code, failing(run)["verify_fill/postcondition of fill"]) == (1, "refuted")
    last = [one for one in run.all_checks if one["name"].endswith("some")][-1]
    assert (last["outcome"], last["status"]) == ("conditional", "bounded")
    assert [one["name"] for one in last["depends_on"]][:1] == ["verify_fill/postcondition of fill"]


def test_a_contract_rests_on_its_precondition():
    run = checked(main(FILL.replace("fill(2)", "fill(-2)"), "induction;"))
    assert (run.exit_code, outcomes_at(run, "property some")) == (1, {"conditional"})


def test_a_contract_of_a_library_is_verified_in_the_instance_that_uses_it():
    library = """module pair { output a, b : integer;
    procedure [noinline] split() ensures a != b; modifies a, b; { a = 0; b = 1; }
    next { if (*) { call split(); } } }"""
    user = main("var x, y : integer; instance i : pair(a : (x), b : (y)); next { next (i); assert x + 1 > x; }")
    assert Checked({"pair.ucl": library, "m.ucl": user}, ["m.ucl"]).exit_code == 0
    run = Checked({"pair.ucl": library, "m.ucl": user.replace("(y)", "(x)")}, ["m.ucl"])
    assert failing(run)["verify_i.split/postcondition of split"] == "refuted"


def test_a_contract_is_verified_with_the_macros_that_its_user_has():
    body = """var x : integer; macro set { x = 1; } procedure [noinline] p() ensures x == 1; modifies x; { set; }
    init { x = 1; } next { call p(); } invariant one : x == 1;"""
    assert checked(main(body, "verify(p); induction;")).exit_code == 0
    assert checked(main(body, "verify(p); assign_macro(set, { x = 2; }); induction;")).exit_code == 1


@pytest.mark.parametrize("tag", ["", "[noinline]"])
def test_a_procedure_that_nothing_calls_is_verified(tag):
    body = UP + f"invariant p : n >= 0; procedure {tag} twice(a : integer) returns (r : integer) ensures r > a;"
    run = checked(main(body + "{ r = a + a; }", "induction;"))
    assert failing(run) == {"verify_twice/postcondition of twice": "refuted"}


LOOP = """var debt : integer;
procedure pay() modifies debt; { var k : integer; k = 0; debt = START;
  while (k < 3) invariant debt <= 0; { k = k + 1; debt = debt - 1; } }
init { debt = 0; } next { call pay(); }
invariant clear : debt <= 0;"""


@pytest.mark.parametrize("control", ["", "bmc(1);", "induction;", "induction(2);"])
def test_nothing_is_proved_from_a_refuted_loop_invariant(control):
    run = checked(main(LOOP.replace("START", "9"), control))
    later = [one for one in run.all_checks if one["name"].endswith("clear") and one["step"]]
    assert (run.exit_code, {(one["outcome"], one["status"]) for one in later}) == (1, {("conditional", "bounded")})
    assert checked(main(LOOP.replace("START", "0"), control)).exit_code == 0


def test_a_property_that_an_induction_assumes_is_proved_for_all_steps_and_not_just_to_a_bound():
    body = UP + "invariant small : n < 6; invariant goal : n < 7;"
    run = checked(main(body, "bmc(2); induction[properties = [goal]; pre = [small]];"))
    assert failing(run)["further/all steps/property small"] == "refuted"
    assert failing(run)["induction_step/step 1/property goal"] == "conditional"


COUNT = """procedure count(n : integer) returns (sum : integer) requires n >= 0; ensures sum == n;
{ var k : integer; k = 0; sum = 0; while (k != n) invariant k <= n; invariant sum == k; { %s } }"""


@pytest.mark.parametrize("body", ["skip;", "k = k - 1; sum = sum - 1;"])
def test_a_loop_that_cannot_end_proves_nothing(body):
    run = checked(main(COUNT % body, "verify(count);"))
    assert (run.exit_code, outcomes_at(run, "postcondition of count")) == (1, {"vacuous"})
    assert warnings(run) == {"endless-loop": "(k != n)"}
    assert checked(main(COUNT % "k = k + 1; sum = sum + 1;", "verify(count);")).exit_code == 0


def test_a_loop_that_cannot_end_is_found_on_a_branch_of_next():
    body = """var n : integer; input go : boolean;
    procedure drain() modifies n; { var k : integer; k = 0; while (k < 3) { n = n - 1; } }
    init { n = 0; } next { if (go) { call drain(); } } invariant p : n >= 0;"""
    run = checked(main(body, "induction;"))
    assert (run.exit_code, warnings(run)) == (1, {"endless-loop": "(k < 3)"})


# Instances

BANK = """module bank { var cash, gold : integer; procedure earn() modifies cash; { cash = cash + 1; }
init { cash = 0; gold = 0; } }"""


def test_a_call_keeps_the_state_of_an_instance_that_its_body_does_not_write():
    body = "instance b : bank(); procedure [noinline] day() modifies b; { call b.earn(); } next { call day(); }"
    run = checked(main(body + "invariant gold : b.gold == 0; invariant cash : b.cash == 0;", "bmc(1);", BANK))
    assert failing(run) == {"bmc/step 1/property cash": "refuted"}


def test_a_call_with_no_body_may_change_all_of_an_instance():
    body = "instance b : bank(); procedure [noinline] day() modifies b; { } next { call day(); }"
    run = checked(main(body + "invariant gold : b.gold == 0;", "bmc(1);", BANK))
    assert failing(run) == {"bmc/step 1/property gold": "refuted"}


@pytest.mark.parametrize(
    ("claim", "exit_code"),
    [
        ("left.key() == right.key()", 2),
        ("left.twice() == right.twice()", 2),
        ("left.seed == right.seed", 1),
        ("left.seven() == right.seven()", 0),
    ],
)
def test_each_instance_has_its_own_constants(claim, exit_code):
    lock = """module lock { const seed : integer; define key() : integer = seed + 1;
    define twice() : integer = key() + key(); define seven() : integer = 7; }"""
    body = f"instance left : lock(); instance right : lock(); invariant same : {claim};"
    assert checked(main(body, "bmc(0);", lock)).exit_code == exit_code


# Hyperproperties


@pytest.mark.parametrize("special", [1, 2])
@pytest.mark.parametrize("control", ["", "induction;", "induction[properties = [hidden]; pre = [quiet]];"])
def test_an_invariant_that_is_assumed_of_each_trace_is_checked_on_each(special, control):
    body = f"""input pin : boolean; var held, shown : boolean;
    init {{ held = false; shown = false; }} next {{ held' = pin; shown' = held; }}
    hyperaxiom[2] blank : !pin.{special}; invariant quiet : !held; hyperinvariant[2] hidden : shown.1 == shown.2;"""
    run = checked(main(body, control))
    assert (run.exit_code, "proved" in outcomes_at(run, "hyperproperty hidden")) == (1, False)
    assert "refuted" in outcomes_at(run, "property quiet")


@pytest.mark.parametrize("control", ["", "bmc(1);", "induction;", "bmc[properties = [plain]](1);"])
def test_a_relational_precondition_is_checked_where_its_postcondition_is_assumed(control):
    body = """input pin : boolean; var shown : boolean;
    procedure [noinline] show(b : boolean) requires b.1 == b.2; ensures shown.1 == shown.2; modifies shown;
    { shown = b; }
    init { shown = false; } next { call show(ARGUMENT); }
    invariant plain : shown || !shown; hyperinvariant[2] hidden : shown.1 == shown.2;"""
    run = checked(main(body.replace("ARGUMENT", "pin"), control))
    assert (run.exit_code, "refuted" in outcomes_at(run, "precondition of show")) == (1, True)
    assert "conditional" in outcomes_at(run, "hyperproperty hidden")
    assert checked(main(body.replace("ARGUMENT", "!shown"), control)).exit_code == 0


def test_a_relational_claim_of_an_inlined_procedure_is_checked_though_no_command_compares_traces():
    body = """input pin : boolean; var shown : boolean;
    procedure show() ensures shown.1 == shown.2; modifies shown; { shown = pin; } next { call show(); }"""
    assert failing(checked(main(body))) == {"verify_show/postcondition of show": "refuted"}
