"""A short run of the comparison. benchmarks/generated_models.py makes a long one."""

from collections import Counter

from tests.languages.eventb.generated.comparison import try_seed

SEEDS = range(80)
FEATURES = (
    "several files",
    "files that were not given",
    "extended context",
    "carrier set",
    "theorem",
    "refinement",
    "two refinements",
    "dropped variable",
    "witness of a parameter",
    "witness of a variable",
    "extended event",
    "merged event",
    "non-deterministic action",
    "convergent event",
    "anticipated event",
    "variant",
    "two variants",
    "operator ÷",
    "operator apply",
    "operator ∀",
)
OUTCOMES = ("exit code 0", "exit code 1", "outcome: conditional", "runs replayed", "models with a run that goes wrong")


def test_check_agrees_with_the_interpreter():
    counts = Counter()
    for seed in SEEDS:
        trial = try_seed(seed)
        assert not trial.disagreements, f"seed {seed}:\n{trial}"
        counts += trial.counts
    expected = [*(f"feature: {feature}" for feature in FEATURES), *OUTCOMES]
    assert [name for name in expected if not counts[name]] == []
