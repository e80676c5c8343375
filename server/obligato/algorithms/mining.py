"""Finds what all the rows of a table have in common. A set of rows is a bit mask."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import combinations, islice, permutations
from math import gcd
from operator import and_
from typing import NamedTuple

Column = Sequence[int]
MOST_COLUMNS_SUMMED = 12
LARGEST_COEFFICIENT = 1_000
MOST_CUBES, MOST_IN_THREES, MOST_OPTIONS = 4, 30, 3_000


class Linear(NamedTuple):
    """The claim left = right, or left ≤ right.

    A side is a sum of terms (coefficient, column), where the column None is all ones.
    """

    left: tuple[tuple[int, int | None], ...]
    is_equation: bool
    right: tuple[tuple[int, int | None], ...]

    @property
    def columns(self) -> list[int]:
        return [column for _, column in self.left + self.right if column is not None]


def mask_of(truths: Iterable[object]) -> int:
    """Return the mask of the rows that are true."""
    return int("".join(["1" if truth else "0" for truth in truths])[::-1] or "0", 2)


def linear(coefficients: Iterable[tuple[int, int | None]], is_equation: bool) -> Linear:
    """Return the claim that the sum of the terms is zero or, if it is no equation, at most zero."""
    terms = list(coefficients)
    return Linear(tuple(t for t in terms if t[0] > 0), is_equation, tuple((-k, c) for k, c in terms if k < 0))


def conservation_laws(columns: Sequence[Column]) -> Iterator[Linear]:
    """Yield each column that is a linear combination of those before it, by Gaussian elimination."""
    height = len(columns[0]) if columns else 0
    basis: list[tuple[int, list[int]]] = []
    for index, column in enumerate([[1] * height, *columns]):
        # After the values comes the combination of columns that gives them.
        vector = [*column, *(int(place == index) for place in range(len(columns) + 1))]
        for pivot, other in basis:
            if factor := vector[pivot]:
                vector = [mine * other[pivot] - theirs * factor for mine, theirs in zip(vector, other, strict=True)]
                divisor = gcd(*vector)
                vector = [value // divisor for value in vector]
        if (first := next((row for row in range(height) if vector[row]), None)) is not None:
            basis.append((first, vector))
        elif index and max(map(abs, vector[height + 1 :])) <= LARGEST_COEFFICIENT:
            sign = 1 if next(value for value in vector[height + 1 :] if value) > 0 else -1
            terms = [(sign * value, place) for place, value in enumerate(vector[height + 1 :])]
            yield linear([*terms, (sign * vector[height], None)], True)


def bounds(columns: Sequence[Column], numbers: Iterable[int]) -> Iterator[Linear]:
    """Yield bounds on each column by the nearest of the numbers, and then on differences and sums that meet theirs."""
    limits = sorted({0, 1, *numbers})
    varying = [index for index, column in enumerate(columns) if len(set(column)) > 1]
    for index in varying:
        low, high = min(columns[index]), max(columns[index])
        yield from (linear([(limit, None), (-1, index)], False) for limit in [n for n in limits if n <= low][-2:][::-1])
        yield from (linear([(1, index), (-limit, None)], False) for limit in [n for n in limits if n >= high][:2])
    for one, other in permutations(varying, 2):
        gaps = {a - b for a, b in zip(columns[one], columns[other], strict=True)}
        if len(gaps) > 1 and max(gaps) <= 1:
            yield linear([(1, one), (-1, other), (-max(-1, *gaps), None)], False)
    few = varying[:MOST_COLUMNS_SUMMED]
    for one, other in combinations(few, 2):
        sums = [a + b for a, b in zip(columns[one], columns[other], strict=True)]
        if max(sums) in limits and min(sums) < max(sums) < max(columns[one]) + max(columns[other]):
            yield linear([(1, one), (1, other), (-max(sums), None)], False)
        for third in (third for third in few if third not in (one, other)):
            gaps = {a - b for a, b in zip(sums, columns[third], strict=True)}
            if len(gaps) > 1 and 0 in (min(gaps), max(gaps)):
                sign = 1 if max(gaps) == 0 else -1
                yield linear([(sign, one), (sign, other), (-sign, third)], False)


def exclusions(masks: Sequence[int], leading: int, in_threes: int = 0) -> Iterator[tuple[int, ...]]:
    """Yield the least sets of masks, by index, that have no row in common.

    A pair has one of the first `leading` masks, and a triple has two of the first `in_threes`.
    """
    yield from ((index,) for index, mask in enumerate(masks) if not mask)
    live = [(index, mask) for index, mask in enumerate(masks) if mask]
    for place, (first, one) in enumerate(live):
        if first < leading:
            yield from ((first, second) for second, other in live[place + 1 :] if not one & other)
    for (first, one), (second, other) in combinations([pair for pair in live if pair[0] < in_threes], 2):
        if (both := one & other) and both not in (one, other):
            for third, last in live:
                if third > second and not both & last and one & last and other & last:
                    yield first, second, third


def separation(masks: Sequence[int], costs: Sequence[int], keep: int, cut: int) -> list[tuple[int, ...]] | None:
    """Return a few sets of masks, by index, whose common rows cover `cut` and as little of `keep` as possible."""
    cubes: list[tuple[int, ...]] = []

    def rows(cube: Iterable[int]) -> int:
        return reduce(and_, (masks[index] for index in cube))

    while cut and len(cubes) < MOST_CUBES:
        true = [index for index, mask in enumerate(masks) if mask & cut & -cut]
        true.sort(key=lambda index: (-(masks[index] & cut).bit_count(), (masks[index] & keep).bit_count()))
        disjoint = exclusions([masks[index] & keep for index in true], len(true), MOST_IN_THREES)
        options = [tuple(true[place] for place in cube) for cube in islice(disjoint, MOST_OPTIONS)]
        options = options or [*((index,) for index in true), *combinations(true[:MOST_IN_THREES], 2)]
        if not options:
            return None
        cubes.append(
            min(
                options,
                key=lambda c: ((rows(c) & keep).bit_count(), -(rows(c) & cut).bit_count(), sum(costs[i] for i in c)),
            )
        )
        cut &= ~rows(cubes[-1])
    return None if cut else cubes


def expected_rows(masks: Iterable[int], height: int) -> float:
    """Return how many rows the masks would share by chance. An exclusion is weak evidence if that is few."""
    expected = float(height)
    for mask in masks:
        expected *= mask.bit_count() / height
    return expected
