"""Seeded comparisons with independent references."""

import random
from itertools import product

import pytest

from tests.languages.uclid.models import Run, main

SIGNS = "+ - * / /_u % %_u & | ^ < <= > >= <_u <=_u >_u >=_u".split()  # noqa: SIM905
ON_BITS = [f"(a {sign} b)" for sign in SIGNS] + [f"bv_{kind}_shift(a, b)" for kind in ("left", "l_right", "a_right")]
ON_BITS += ["(-a)", "(~a)", "(a ++ b)", "a[2:1]", "bv_sign_extend(2, a)", "bv_zero_extend(2, a)", "bv_to_signed_int(a)"]
ON_BITS += ["int_to_bv(2, bv_to_signed_int(a))", "bv_to_unsigned_int(a)"]


def test_constant_folding_agrees_with_the_solver():
    cases = [(text, "bv3", [f"{n}bv3" for n in range(8)]) for text in ON_BITS]
    cases += [(f"(a {sign} b)", "integer", ["(-7)", "(-2)", "3", "7"]) for sign in ("+", "-", "*", "/", "<", ">=")]
    cases += [("(a / b)", "real", ["(-1.5)", "0.25"])]
    for text, type_, values in cases:
        symbolic = text.replace("(a", "(x").replace("a)", "x)").replace(" b)", " y)").replace("a[", "x[")
        folded = [
            (
                a,
                b,
                symbolic.replace("(x", f"({a}").replace("x)", f"{a})").replace("x[", f"{a}[").replace(" y)", f" {b})"),
            )
            for a, b in product(values, values)
        ]
        claim = " && ".join(f"((x == {a} && y == {b}) ==> {symbolic} == {value})" for a, b, value in folded)
        assert Run(main(f"const x, y : {type_}; invariant p : {claim};", "bmc(0);")).failing == {}, text


def formula(chance, depth):
    if not depth:
        return ("atom", chance.randrange(4))
    op = chance.choice(["!", "G", "F", "X", "U", "W", "R", "&&", "||", "==>", "<==>"])
    return (op, *(formula(chance, chance.randrange(depth)) for _ in range(1 if op in "!GFX" else 2)))


def written(node):
    op, *args = node
    if op == "atom":
        return f"(n == {args[0]})"
    parts = list(map(written, args))
    return f"({op}({', '.join(parts)}))" if op in "!GFXUWR" else f"({f' {op} '.join(parts)})"


def truth(node, state, successor):
    """Evaluate a formula by the textbook, on the one run of a system with four states."""
    op, *args = node
    if op == "atom":
        return state == args[0]
    states = [state]
    for _ in range(4):
        states.append(successor[states[-1]])
    p, q = ([truth(arg, s, successor) for s in states] for arg in (args[0], args[-1]))
    until = any(q[i] and all(p[:i]) for i in range(5))
    temporal = {"G": all(p), "F": any(p), "X": p[1], "U": until, "W": until or all(p)}
    temporal["R"] = all(q[i] or any(p[:i]) for i in range(5))
    return (
        temporal | {"!": not p[0], "&&": p[0] and q[0], "||": p[0] or q[0], "==>": p[0] <= q[0], "<==>": p[0] == q[0]}
    )[op]


@pytest.mark.parametrize("seed", range(12))
def test_ltl_agrees_with_the_textbook(seed):
    chance = random.Random(seed)
    successor, formulas = [chance.randrange(4) for _ in range(4)], [formula(chance, 3) for _ in range(25)]
    arms = " ".join(f"n == {state} : {{ n' = {target}; }}" for state, target in enumerate(successor))
    properties = "".join(f"property[LTL] p{index} : {written(node)};" for index, node in enumerate(formulas))
    run = Run(main(f"var n : integer; init {{ n = 0; }} next {{ case {arms} esac }} {properties}", "bmc(5);"))
    assert set(run.failing) == {f"p{index}" for index, node in enumerate(formulas) if not truth(node, 0, successor)}


def statements(chance, depth):
    """Draw some statements, as UCLID5 text and as lines of Python."""
    text, lines = "", []
    for _ in range(chance.randint(1, 3)):
        a, b, c = (chance.choice("xyz") for _ in range(3))
        if depth and chance.random() < 0.5:
            (then, yes), (otherwise, no) = statements(chance, depth - 1), statements(chance, depth - 1)
            text += f"if ({a} < {b}) {{ {then} }} else {{ {otherwise} }}"
            lines += [f"if {a} < {b}:", *(f" {line}" for line in yes), "else:", *(f" {line}" for line in no)]
        else:
            simple = chance.choice([f"{a} = {b} - {c} + 1", f"m[{a}] = {b}", f"{a} = m[{b}]", f"x, y = {a}, {b}"])
            text, lines = f"{text} {simple};", [*lines, simple]
    return text, lines


@pytest.mark.parametrize("seed", range(25))
def test_symbolic_execution_agrees_with_python(seed):
    class Zeros(dict):
        def __missing__(self, key):
            return 0

    chance = random.Random(seed)
    text, lines = statements(chance, 3)
    start = {name: chance.randrange(3) for name in "xyz"}
    state = {**start, "m": Zeros()}
    for _ in range(2):
        exec("\n".join(lines), {}, state)
    known, result = (" && ".join(f"{name} == {values[name]}" for name in "xyz") for values in (start, state))
    body = f"""var x, y, z, n : integer; var m : [integer]integer; procedure p() modifies x, y, z, m; {{ {text} }}
    init {{ assume {known}; n, m = 0, const(0, [integer]integer); }} next {{ call p(); n' = n + 1; }}
    invariant right : n == 2 ==> ({result}); invariant wrong : n != 2;"""
    run = Run(main(body, "bmc(2);"))
    assert run.failing == {"wrong": 2}
    replayed = run["bmc/step 2/property wrong"].counterexample.values
    assert [replayed[name] for name in "xyz"] == [str(state[name]) for name in "xyz"]
