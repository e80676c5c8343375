from random import Random

import pytest

from obligato.core.tasks import Budget
from obligato.languages.csp.engine import network
from obligato.languages.csp.engine.system import System
from tests.languages.csp.models import analyse, valid, verdicts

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


def random_operand(rng, depth):
    """Return a process with no variables and none of the operators, such as `[]`, that the laws do not hold of."""
    if depth == 0:
        return rng.choice(["Stop", "Skip", "a -> Skip", "b -> Skip", "own -> Skip"])
    first, second, event = random_operand(rng, depth - 1), random_operand(rng, depth - 1), rng.choice("ab")
    joined = [f"({first}) {operator} ({second})" for operator in ("<>", "[*]", "|||", "||")]
    return rng.choice([*joined, f"{event} -> ({first})", f"{event} -> ({second})", f"({first}) \\ {{{event}}}"])


@pytest.mark.parametrize(("left", "right"), LAWS)
def test_the_laws_of_csp_hold(left, right):
    for seed in range(15):
        rng = Random(seed)
        operands = "".join(f"{name} = {random_operand(rng, 2)};\n" for name in "PQR")
        model = f"channel c 0;\n{operands}L = {left};\nM = {right};\n"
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


def test_machine_code_is_given_up_early_for_a_component_with_too_many_moves(monkeypatch):
    monkeypatch.setattr(network, "MOST_COMMANDS", 100)
    (check,) = analyse("A = a -> b -> c -> A; S = (||| {6} @ A); Stop; #assert S deadlockfree;").checks
    system = System(check.job.scope.program, check.assertion.process, Budget(60, float("inf")), 1 << 28)
    with pytest.raises(network.Unsuitable):
        network.Network(system).learn([])
    assert len(system.rules.known) < 100
