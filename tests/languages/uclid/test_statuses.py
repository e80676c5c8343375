from obligato.verify.traces import table
from tests.languages.uclid.models import Run, main

FIBONACCI = "var a, b : integer; init { a, b = 0, 1; } next { a', b' = b, a + b; }"
COUNTER = "var n : integer; init { n = 0; } next { n' = n + 1; }"


def test_a_bound_is_never_a_proof():
    run = Run(main(COUNTER + "invariant p : n >= 0;"))
    assert ({verdict.status for verdict in run.verdicts.values()}, run.statuses) == (
        {"bounded"},
        {"p": "holds to depth 3"},
    )


def test_a_step_without_its_base_proves_nothing():
    run = Run(main(COUNTER + "invariant big : n > 5; invariant positive : n != 1 || n < 0;", "induction;"))
    assert run.statuses == {"big": "fails at step 0", "positive": "proved, if big holds"}


def test_what_is_only_assumed_is_not_proved():
    text = main(FIBONACCI + "invariant p : a >= 0; invariant q : b == 1;", "induction[pre = [q]; properties = [p]];")
    assert Run(text).statuses == {"p": "proved, if q holds", "q": "fails at step 2"}


def test_k_induction():
    body = "var a, b : boolean; init { a, b = true, true; } next { a', b' = b, a; } invariant p : a;"
    assert [Run(main(body, f"induction({k});")).statuses["p"] for k in (1, 2)] == ["not inductive", "proved"]


def test_a_proof_rests_on_the_contracts_that_it_uses():
    body = """var n : integer; procedure [noinline] up() ensures n > old(n); modifies n; { n = n + 1; }
    init { n = 0; } next { call up(); } invariant p : n >= 0;"""
    for control in ("induction;", "induction; verify(up);"):
        assert Run(main(body, control)).statuses["p"] == "proved"
        assert Run(main(body.replace("n + 1", "n - 1"), control)).statuses["p"] == "proved, if the contract of up holds"


def test_triage():
    name = "induction_step/step 1/property p"
    unreachable = Run(main(FIBONACCI + "invariant p : a <= b;", "induction;")).triage(name)
    assert (unreachable.reachability, unreachable.missing) == ("unreachable", ("a >= 0",))
    reachable = Run(main(COUNTER + "invariant p : n < 7;", "induction;")).triage(name)
    assert (reachable.reachability, len(reachable.counterexample.trace)) == ("reachable", 8)
    far = Run(main(COUNTER + "invariant p : n < 700;", "induction;")).triage(name)
    assert (far.reachability, far.summary) == ("unknown", "no run of up to 20 steps breaks it")


def test_a_model_with_no_command_is_still_checked():
    properties = "invariant sure : n >= 0; invariant soon : n < 2; invariant late : n < 9; invariant far : n < 99;"
    assert Run(main(COUNTER + properties, "")).statuses == {
        "sure": "proved",
        "soon": "fails at step 2",
        "late": "fails at step 9",
        "far": "not proved: holds to depth 20",
    }


def test_a_trace_marks_changes_and_shows_the_cells_that_matter():
    body = """var n : bv8; var same : boolean; var m : [bv8]integer;
    init { assume n == 15bv8; same = true; m = const(0, [bv8]integer); }
    next { n' = n + 1bv8; m' = m[n -> 4]; } invariant p : m[16bv8] == 0;"""
    counterexample = Run(main(body, "v = bmc(2); v.print_cex(n, same, m);"), hex=True)[
        "v/step 2/property p"
    ].counterexample
    assert table(counterexample, last=2) == [
        "(1 earlier step)",
        "        n         same  m",
        "step 1  0x10bv8*  true  [0x10bv8 -> 0, …]",
        "step 2  0x11bv8*  true  [0x10bv8 -> 4, …]*",
    ]


def test_a_lasso_says_where_it_loops():
    body = "var b : boolean; init { b = false; } next { if (*) { b' = true; } } property[LTL] p : F(b);"
    assert (
        table(Run(main(body))["bmc/step 1/property p:liveness"].counterexample)[-1] == "and then step 1 again, for ever"
    )


def test_a_changing_output_is_no_loop():
    assert (
        Run(main("output n : integer; init { n = 0; } next { n' = n + 1; } property[LTL] p : F(n == 9);")).failing == {}
    )


def test_contradictory_assumptions_are_vacuity():
    run = Run(main(COUNTER.replace("n + 1;", "n + 1; assume n < 1;") + "invariant p : n < 2;"))
    assert run.findings == {
        "assume n < 1;": "bmc is vacuous from step 2 on: this assumption cannot hold with those before it"
    }


def test_smoke():
    step = "case n < 0 : { k' = 1; } n > 9 : { if (n > 10) { k' = 2; } } n == 2 : { k' = 3; } esac"
    body = f"""var n, k : integer; init {{ n = 0; }} next {{ n' = n + 1; {step} }} invariant p : n >= 0;
    procedure q(x : integer) requires x > 0; modifies k; {{ if (x > 1) {{ assume x < 0; k = 4; }} }}"""
    assert Run(main(body, "bmc(3); verify(q);"), smoke=True).findings == {
        "{ k' = 1; }": "no run reaches this: that is proved",
        "{ if (n > 10) { k' = 2; } }": "no run of up to 3 steps reaches this",
        "k = 4;": "no run reaches this: that is proved",
    }
