import pytest

from tests.pat.models import valid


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
