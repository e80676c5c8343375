from itertools import combinations
from random import Random

import pytest

from obligato.algorithms import mining
from obligato.core.edits import apply_edits, edits_between
from obligato.core.source import Source


def holds(law, row):
    left, right = (sum(k * (1 if column is None else row[column]) for k, column in side) for side in law[::2])
    return left == right if law.is_equation else left <= right


@pytest.mark.parametrize("seed", range(20))
def test_a_planted_law_is_found_and_all_that_is_found_holds(seed):
    random = Random(seed)
    factors = [random.randint(-3, 3) for _ in range(4)]
    rows = [[random.randint(0, 9) for _ in range(3)] for _ in range(30)]
    rows = [[*row, sum(k * value for k, value in zip(factors, [*row, 1], strict=True))] for row in rows]
    columns = list(zip(*rows, strict=True))
    (law,) = mining.conservation_laws(columns)
    assert sorted(law.columns) == [*(index for index in range(3) if factors[index]), 3]
    assert all(holds(found, row) for found in (law, *mining.bounds(columns, [5, 9, 40])) for row in rows)


@pytest.mark.parametrize("seed", range(20))
def test_exclusions_are_the_least_sets_with_no_common_row(seed):
    random = Random(seed)
    masks = [random.getrandbits(8) & random.getrandbits(8) for _ in range(7)]

    def is_empty(indices):
        return not any(all(masks[index] >> row & 1 for index in indices) for row in range(8))

    empty = [some for size in (1, 2, 3) for some in combinations(range(7), size) if is_empty(some)]
    least = {some for some in empty if not any(set(other) < set(some) for other in empty)}
    assert set(mining.exclusions(masks, 7, 7)) == least


@pytest.mark.parametrize("seed", range(50))
def test_the_edits_between_two_texts_turn_one_into_the_other(seed):
    random = Random(seed)
    old, new = (
        Source("m", "".join(random.choices(["a", "b ", "\r\n", "\n", "∈"], k=random.randrange(12)))) for _ in "12"
    )
    edits = edits_between(old, new)
    assert apply_edits(old, edits).text == new.text
    assert not any(old.text[offset - 1 : offset + 1] == "\r\n" for edit in edits for offset in edit.location.span)
