import pytest

from tests.languages.csp.models import ENGINES, analyse, errors, events, valid, verdicts
from tests.models import EXAMPLES


@ENGINES
def test_a_deadlock_has_its_shortest_trace(patience):
    (verdict,) = verdicts("P = a -> b -> c -> Stop [] d -> e -> Stop;\n#assert P deadlockfree;", patience)
    assert (verdict.status, events(verdict)) == ("refuted", ["d", "e"])


@ENGINES
def test_reaches_finds_the_best_value(patience):
    model = """var at = 0; var cost = 0; #define there at == 2;
    P = [at == 0] fly{at = 2; cost = 9} -> P [] [at < 2] walk{at++; cost = cost + 2} -> P;
    #assert P reaches there with min(cost);
    #assert P reaches there with max(cost);"""
    assert [events(verdict) for verdict in verdicts(model, patience)] == [["walk", "walk"], ["fly"]]


@ENGINES
@pytest.mark.parametrize(
    ("block", "message"),
    [("a[n] = 1", "index 2"), ("a[0] = 1 / (2 - n)", "division by zero"), ("a[0] = n * 1073741824", "32 bits")],
)
def test_an_error_in_a_reached_state_leaves_the_assertion_unknown(block, message, patience):
    (verdict,) = verdicts(f"var a[2]; var n; P = up{{{block}; n++}} -> P;\n#assert P deadlockfree;", patience)
    assert (verdict.status, events(verdict)) == ("unknown", ["up", "up"])
    assert message in verdict.reason


@pytest.mark.parametrize("claim", ["deadlockfree", "divergencefree", "|= []<> up", "refines P"])
def test_an_infinite_space_is_cut_short_by_memory(claim):
    (verdict,) = verdicts(f"var n; P = up{{n++}} -> P;\n#assert P {claim};", memory=1 << 20)
    assert verdict.status == "cut short"


def test_divergence_and_determinism():
    model = """Loop = a -> Loop; Quiet = Loop \\ {a}; Fork = a -> Stop [] a -> Skip;
    #assert Loop divergencefree; #assert Quiet divergencefree; #assert Loop deterministic; #assert Fork deterministic;
    #assert Quiet refines<F> Fork; #assert Quiet refines<FD> Fork;"""
    assert valid(model) == [True, False, True, False, True, False]


@pytest.mark.parametrize(("fairness", "expected"), [("none", [0, 0]), ("weak", [1, 0]), ("strong", [1, 1])])
def test_fairness(fairness, expected):
    model = """var on = 0; A = flip{on = 1 - on} -> A; B = b -> B; C = [on == 1] c -> C; P = A ||| B ||| C;
    #assert P |= []<> b; #assert P |= []<> c;"""
    assert valid(model, fairness=fairness) == expected


def test_ltl_over_states_and_events_counts_runs_that_end():
    model = """var n; #define set n == 1; P = a -> b{n = 1} -> Stop;
    #assert P |= <>[] set; #assert P |= !set U b; #assert P |= X a; #assert P |= []<> a; #assert P |= [] !set;"""
    assert valid(model) == [True, True, True, False, False]


def test_a_buffer_is_first_in_first_out():
    model = """channel q 2; var got = [-1(2)]; #define swapped got[0] == 2; #define both got[1] == 2;
    P = (q!1 -> q!2 -> Skip) ||| (q?x -> q?y -> keep{got[0] = x; got[1] = y} -> Skip);
    #assert P reaches swapped; #assert P reaches both;"""
    assert valid(model) == [False, True]


def test_a_type_of_an_unsupported_library_is_not_taken_for_the_standard_one():
    model = """#import "Mine"; var<List> items; P = a{items.Add(1)} -> P; Q = b -> Q;
    #assert P deadlockfree; #assert Q deadlockfree;"""
    assert [getattr(check.task, "status", None) for check in analyse(model).checks] == ["skipped", None]


@pytest.mark.parametrize(
    ("model", "marked", "message"),
    [
        ("P = a -> Q;", "Q", "there is no process 'Q'"),
        ("P(i) = a -> P;", "P", "takes 1 argument"),
        ("P = a -> P [] P;", "P", "calls itself before any event"),
        ("#define N 1; P = a{N = 2} -> P;", "N", "only a variable can be assigned"),
    ],
)
def test_bad_input_is_located(model, marked, message):
    ((place, text),) = errors(model)
    assert message in text
    assert place == marked


def test_the_examples():
    assert valid((EXAMPLES / "philosophers/philosophers.csp").read_text("utf-8")) == [False, True, False]
    car = (EXAMPLES / "keyless-car/car.csp").read_text("utf-8")
    assert events(verdicts(car)[2]) == ["approach", "unlock", "get_in", "put_down", "get_out", "lock"]
    assert valid(
        car.replace("driver != away] lock", "driver != away && (key == pocket || driver == inside)] lock")
    ) == [
        True,
        False,
        False,
    ]


@pytest.mark.parametrize(
    ("model", "language"),
    [("P = Wait[3]; P;", "timed"), ("P = pcase { [0.5] : P default : P };", "probabilistic"), ("channel a, b", "CSPm")],
)
def test_other_languages_are_named(model, language):
    assert [language in message for _, message in errors(model)] == [True]


@pytest.mark.parametrize("body", ["[i == 0] a -> Stop", "if (i == 0) {a -> Stop} else {Stop}", "Stop; a -> Stop"])
def test_an_event_that_a_component_never_reaches_still_blocks_its_partner(body):
    assert valid(f"P(i) = {body};\nQ = a -> Q;\nS = P(1) || Q;\n#assert S deadlockfree;") == [False]


def test_a_false_test_ends_an_alphabet_that_would_be_endless():
    model = "P(i) = [i < 2] a.i -> P(i + 1);\nQ = a.0 -> a.1 -> a.2 -> Q;\nS = P(0) || Q;\n#assert S deadlockfree;"
    assert events(verdicts(model)[0]) == ["a.0", "a.1", "a.2"]


@pytest.mark.parametrize("atom", ["e.red.true", '"e.red.true"', '"e.0.1"'])
def test_an_event_in_a_formula_is_matched_by_its_values(atom):
    assert valid(f"enum {{red}}; P = e.red.true -> P;\n#assert P |= [] !{atom};") == [False]


@pytest.mark.parametrize(("name", "status"), [("x", "skipped"), ("y", "skipped"), ("a[1]", "skipped"), ("z", None)])
def test_a_variable_that_starts_from_an_unsupported_library_is_not_taken_for_zero(name, status):
    model = f"""#import "Mine"; var x = call(Seed); var y = x; var a = [0, call(Seed)]; var z;
    P = [{name} == 0] go -> P; #assert P deadlockfree;"""
    (check,) = analyse(model).checks
    assert getattr(check.task, "status", None) == status


@pytest.mark.parametrize("index", ["n", "name", "cell", "row", "op", "not", "foreign"])
def test_an_index_may_have_any_name(index):
    model = f"P(k) = [] {index}:{{0..k}} @ [{index} == 2] go.{index} -> Stop;\n#assert P(2) deadlockfree;"
    assert events(verdicts(model)[0]) == ["go.2"]


def test_a_measure_that_needs_an_unsupported_library_is_skipped():
    model = '#import "Mine"; var x = call(Seed); #define g true; P = Stop; #assert P reaches g with min(x);'
    assert analyse(model).checks[0].task.status == "skipped"


def test_an_invariant_is_refuted_in_a_model_that_has_no_end():
    text = "var n = 0; P = up{n++} -> P; #define small n < 2; #assert P |= [] small; #assert P |= !<> up;"
    assert [events(verdict) for verdict in verdicts(text)] == [["up", "up"], ["up"]]
