"""A short run of benchmarks/generated_models.py."""

from collections import Counter

from tests.languages.csp.generated.comparison import try_seed

SEEDS = range(150)
OPERATORS = ["|||", "||", "[]", "<>", "[*]"]
FEATURES = [
    *(f"operator {operator}" for operator in [*OPERATORS, ";", "interrupt"]),
    *(f"indexed {operator}" for operator in OPERATORS),
    *("guard", "if", "ifa", "ifb", "case", "assert", "atomic", "hiding", "#alphabet", "#include"),
    *("array", "any initial value", "parameter", "parameter with a range", "macro", "fold", "while"),
    *("synchronous channel", "buffered channel", "array of channels"),
]
ASSERTIONS = [
    *("deadlockfree", "nonterminating", "divergencefree", "deterministic", "reaches"),
    *(f"refines<{semantics}>" for semantics in ("T", "F", "FD")),
    *(f"LTL, fairness {fairness}" for fairness in ("none", "weak", "strong")),
]
OUTCOMES = [
    *(f"{assertion}: {status}" for assertion in ASSERTIONS for status in ("proved", "refuted")),
    *(f"exit code {code}" for code in (0, 1, 2)),
    *("valid only under fairness", "search in machine code", "trace replayed", "a synchronous message is passed"),
]


def test_generated_models_agree_with_the_interpreter():
    counts = Counter()
    for seed in SEEDS:
        trial = try_seed(seed)
        assert not trial.disagreements, f"seed {seed}:\n{trial}"
        counts += trial.counts
    assert [name for name in FEATURES + OUTCOMES if not counts[name]] == []
    assert counts["refused for want of an #alphabet"] < len(SEEDS) / 20
