import pytest

from tests.languages.csp.models import ENGINES, valid


@pytest.mark.parametrize(
    ("kind", "calls", "result"),
    [
        ("Queue", "o.Enqueue(1); o.Enqueue(2); o.Enqueue(3); o.Dequeue()", "o.First() == 2 && o.Count() == 2"),
        ("Stack", "o.Push(1); o.Push(2); o.Push(3); o.Pop()", "o.Peek() == 2 && o.Count() == 2"),
        ("List", "o.Add(7); o.Add(8); o.RemoveAt(0)", "o.Get(0) == 8 && !o.Contains(7)"),
        ("Set", "o.Add(1); o.Add(1)", "o.Count() == 1 && o.Contains(1)"),
        ("HashTable", "o.Add(4, 5)", "o.ContainsKey(4) && o.GetValue(4) == 5"),
    ],
)
def test_library_types(kind, calls, result):
    model = f"""#import "PAT.Lib.{kind}"; var<{kind}> o; var ran; #define good ran == 1 && {result};
    P = go{{{calls}; ran = 1}} -> Stop; #assert P reaches good;"""
    assert valid(model) == [True]


@pytest.mark.parametrize(
    ("model", "result"),
    [
        ('#import "PAT.Math"; P = go{x = call(Pow, 2, 3)} -> Stop;', 8),
        ("#define add(v, k) {v = v + k}; P = go{call(add, x, 4)} -> Stop;", 4),
        ("P = go{var t = 0; while (t < 3) {t++;} x = t} -> Stop;", 3),
        ("channel c[2] 0; P = (c[1]!5 -> Stop) ||| (c[0]!6 -> Stop) ||| (c[1]?v -> got{x = v} -> Stop);", 5),
        ("channel c[2] 1; P = c[0]!6 -> c[1]!5 -> c[1]?v -> got{x = v} -> Stop;", 5),
        ("P = (|| i:{1..3} @ meet -> add{x = x + i} -> Skip); end{x = 2 * x} -> Stop;", 12),
        ("P = (||| {3} @ add{x++} -> Skip); Stop;", 3),
        ("P = <> i:{2} @ [*] j:{i..i} @ go{x = j} -> Stop;", 2),
        ("P = case {x == 1: Stop default: ifa (x == 0) {ifb (x == 0) {go{x = 9} -> Stop}}};", 9),
        ("#alphabet A {b}; A = go{x = 1} -> Stop; B = b -> bad{x = 2} -> Stop; P = A || B;", 1),
        ("P = atomic{a{x = 1} -> b{x = 2} -> Stop} ||| [x == 1] bad{x = 7} -> Stop;", 2),
    ],
)
def test_every_run_ends_with_the_same_value(model, result):
    claims = f"#define good x == {result}; #assert P |= <>[] good; #assert P |= [] !good;"
    assert valid(f"var x; {model}\n{claims}") == [True, False]


@pytest.mark.parametrize(
    "guard",
    [
        "call(y, xy + 1)",
        "call(y, x + 1)",
        "call(y, (|| x:{0..xy} @ x == 1) + 1)",
        "(|| x:{xy..xy} @ call(y, x + 1))",
        "call(twice, xy)",
    ],
)
def test_the_index_of_a_macro_captures_no_other_name(guard):
    model = f"""var a = [0, 0, 1]; #define y(k) || x:{{0..k}} @ a[x] == 1 && x == k; #define twice(x) call(y, x + 1);
    P = [] xy:{{0..1}} @ [] x:{{xy}} @ [{guard}] go.xy -> Stop;
    #assert P |= [] !go.0; #assert P |= [] !go.1;"""
    assert valid(model) == [True, False]


def test_an_initial_value_follows_each_choice_before_it():
    model = """var copy = [pick, pick + 1]; var pick : {0..2} = *; P = Stop;
    #define same copy[0] == pick && copy[1] == pick + 1; #define low copy[0] < 2;
    #assert P |= [] same; #assert P |= [] low;"""
    assert valid(model) == [True, False]


def test_termination_is_not_an_event_that_is_named_terminate():
    model = "Ends = Skip; Says = terminate -> Stop; #assert Says refines Ends; #assert Ends refines Says;"
    assert valid(model) == [False, False]


def test_an_atomic_block_that_calls_itself_has_an_end():
    assert valid("P = atomic{a -> P}; #assert P deadlockfree;", memory=1 << 20) == [True]


@ENGINES
def test_an_assignment_inside_an_expression_is_worked_out_alike(patience):
    model = "var a[2]; var i; var x; #define later a[1] == 1; P = e{x = (a[i] = i++)} -> Stop; #assert P reaches later;"
    assert valid(model, patience=patience) == [True]


@pytest.mark.parametrize("patience", [0, 5])
def test_machine_code_goes_on_after_an_input_that_it_had_not_seen(patience):
    model = """var n; var heard; #define late heard == 1; channel c 0;
    Count = [n < 20] up{n++} -> Count [] [n == 20] c!1 -> Stop;
    S = Count ||| (c?v -> first -> second{heard = v} -> Stop); #assert S reaches late;"""
    assert valid(model, patience=patience) == [True]
