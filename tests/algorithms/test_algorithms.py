import random

from obligato.algorithms.bmc import NoRun, shortest_run
from obligato.algorithms.houdini import inductive_subset
from obligato.algorithms.minimise import minimal_subset


def test_minimal_subset_keeps_exactly_what_is_needed():
    for seed in range(200):
        chance = random.Random(seed)
        items = list(range(chance.randint(0, 30)))
        needed = {item for item in items if chance.random() < 0.2}
        assert minimal_subset(items, needed.issubset) == sorted(needed)


def test_houdini_drops_what_rested_on_a_dropped_claim():
    support = {"a": "a", "b": "c", "c": "gone", "d": "a"}

    def breaks(step, assumed, claims):
        return [claim for claim in claims if step == "tick" and support[claim] not in assumed]

    assert inductive_subset(list(support), ["tick", "idle"], breaks) == ["a", "d"]


def test_bmc_claims_nothing_past_an_undecided_length():
    outcomes = [NoRun.AT_ALL, NoRun.IN_SMALL_INSTANCES, NoRun.UNDECIDED, "run"]
    exploration = shortest_run(outcomes.__getitem__, 3)
    assert (exploration.run, exploration.excluded, exploration.only_small) == (None, 2, True)
