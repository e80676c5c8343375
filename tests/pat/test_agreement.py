from random import Random

import pytest

from tests.pat import reference
from tests.pat.models import valid, verdicts
from tests.pat.reference import DECLARATIONS, TICK, random_process, runs, text

SAFETY = "#define two x == 2;\n#assert P deadlockfree;\n#assert P nonterminating;\n#assert P reaches two;\n"
LAWS = [
    ("P || Q", "Q || P"),
    ("(P || Q) || R", "P || (Q || R)"),
    ("P ||| Q", "Q ||| P"),
    ("(P ||| Q) ||| R", "P ||| (Q ||| R)"),
    ("P [*] Stop", "P"),
    ("P [*] (Q <> R)", "(P [*] Q) <> (P [*] R)"),
    ("(P <> Q) ; R", "(P ; R) <> (Q ; R)"),
    ("Skip ; P", "P"),
    ("(P \\ {a}) \\ {b}", "P \\ {a, b}"),
    ("(P ||| Q) \\ {a}", "(P \\ {a}) ||| (Q \\ {a})"),
    ("((c!1 -> P) ||| (c?v -> Q)) \\ {c.1}", "P ||| Q"),
]
PURE = ("event", "event", "internal", "external", "interleave", "parallel", "hide")


@pytest.mark.parametrize("patience", [10**9, 0], ids=["python", "machine code"])
def test_safety_verdicts_agree_with_the_interpreter(patience):
    for seed in range(300 if patience else 60):
        rng = Random(seed)
        process = (rng.choice(["parallel", "interleave"]), random_process(rng, 2), random_process(rng, 3))
        states = runs(process)
        deadlocks = any(offers == frozenset() for _, _, offers in states)
        ends = any(TICK in trace for trace, _, _ in states)
        expected = [not deadlocks, not deadlocks and not ends, any(x == 2 for _, x, _ in states)]
        model = f"{DECLARATIONS}P = {text(process)};\n{SAFETY}"
        assert valid(model, patience=patience) == expected, model


def test_refinement_agrees_with_the_interpreter():
    outcomes = set()
    for seed in range(250):
        rng = Random(seed)
        first, other = random_process(rng, 3), random_process(rng, 2)
        second = (rng.choice(list(reference.SIGNS)), first, other)
        model = f"{DECLARATIONS}P = {text(first)};\nQ = {text(second)};\n#assert P refines Q;\n#assert P refines<F> Q;"
        expected = [reference.refines(first, second, failures) for failures in (False, True)]
        assert valid(model) == expected, model
        outcomes.add(tuple(expected))
    assert len(outcomes) == 3


@pytest.mark.parametrize(("left", "right"), LAWS)
def test_the_laws_of_csp_hold(left, right):
    for seed in range(15):
        rng = Random(seed)
        operands = "".join(f"{name} = {text(random_process(rng, 2, PURE))};\n" for name in "PQR")
        operands = operands.replace("{x = (x + 1) % 3}", "")
        model = f"{DECLARATIONS}{operands}L = {left};\nM = {right};\n"
        assert valid(model + "#assert L refines<FD> M;\n#assert M refines<FD> L;") == [True, True], model


@pytest.mark.parametrize("limit", [5, 300, 70_000])
def test_both_engines_count_the_same_states_whatever_the_width_of_a_cell(limit):
    model = f"""var n = 0; var seen[3]; channel q 2;
    Make(i) = [n < {limit}] q!i{{n = n + {limit // 5}}} -> Make(i) [] [n >= {limit}] reset{{n = 0}} -> Make(i);
    Use = q?v -> atomic{{note.v{{seen[v] = 1 - seen[v]}} -> done -> Skip}}; Use;
    P = (||| i:{{0..2}} @ Make(i)) ||| Use;
    #assert P deadlockfree;"""
    found = [(v.status, v.states) for patience in (10**9, 0, 20) for v in verdicts(model, patience)]
    assert found == [("proved", found[0][1])] * 3
