"""Makes conjectures from a table of states, as text, for the languages whose expressions look like C's."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations_with_replacement, compress, product
from typing import NamedTuple

from obligato.algorithms import mining
from obligato.algorithms.mining import Column, Linear

MOST_NUMBERS = 40
MOST_MODES = 40
MOST_FACTORS = 4
LONGEST_LAW = 8
FEWEST_ROWS_FOR_A_LAW = 4


class Numbers(NamedTuple):
    """The columns of the table that have one numeric type."""

    columns: Mapping[str, Column]
    limits: Sequence[int]
    """These are the numbers that the model mentions."""
    suffix: str = ""
    """This follows each literal, as `bv8` does."""
    order: str = ""
    """This follows each comparison, as `_u` does."""
    fixed: frozenset[str] = frozenset()
    """These are the columns that no step changes."""


class Mode(NamedTuple):
    """A way to split the states in two."""

    text: str
    negation: str
    truths: Sequence[bool]
    subject: str


def having(name: str, value: str, truths: Sequence[bool]) -> Mode:
    """Return the mode in which the name has the value."""
    return Mode(f"{name} == {value}", f"{name} != {value}", truths, name)


class Guess(NamedTuple):
    premise: Mode | None
    conclusion: str

    def spelt(self, implies: str) -> str:
        """Return its text. `implies` is the language's sign for implication, or empty if it has none."""
        if not self.premise:
            return self.conclusion
        opening = f"{self.premise.text} {implies}" if implies else f"{self.premise.negation} ||"
        return f"{opening} {self.conclusion}"


def spelt(law: Linear, names: Sequence[str], numbers: Numbers) -> str:
    """Return the text of a law, given the names of the columns."""

    def side(terms: Sequence[tuple[int, int | None]]) -> str:
        parts = []
        for factor, column in terms:
            if column is None:
                parts.append(f"{factor}{numbers.suffix}")
            elif factor == 1:
                parts.append(names[column])
            else:
                parts.append(f"{factor}{numbers.suffix} * {names[column]}")
        return " + ".join(parts) or f"0{numbers.suffix}"

    left, right = side(law.left), side(law.right)
    if all(column is None for _, column in law.left):
        return f"{right} == {left}" if law.is_equation else f"{right} >={numbers.order} {left}"
    return f"{left} == {right}" if law.is_equation else f"{left} <={numbers.order} {right}"


def arithmetic(numbers: Numbers, rows: Sequence[bool] | None = None) -> Iterator[tuple[str, set[str]]]:
    """Yield each law and bound, with the columns that it is about. With `rows`, only simple ones that hold there."""
    names = sorted(numbers.columns, key=numbers.fixed.__contains__)[:MOST_NUMBERS]
    columns = [list(compress(numbers.columns[name], rows)) if rows else numbers.columns[name] for name in names]
    laws = [*mining.conservation_laws(columns)]
    if rows is None:
        free = [index for index in range(len(names)) if all(max(law.columns) != index for law in laws)]
        fixed = [index for index in free if names[index] in numbers.fixed][:MOST_FACTORS]
        varying = [index for index in free if index not in fixed][:MOST_FACTORS]
        pairs = [*product(varying, fixed), *combinations_with_replacement(fixed, 2)]
        pairs += combinations_with_replacement(varying, 2)
        products = [[a * b for a, b in zip(columns[i], columns[j], strict=True)] for i, j in pairs]
        names = names + [f"{names[i]} * {names[j]}" for i, j in pairs]
        laws = [*mining.conservation_laws([*columns, *products])]
    elif sum(rows) < FEWEST_ROWS_FOR_A_LAW:
        laws = [law for law in laws if len(law.columns) == 1]
    for law in (*laws, *mining.bounds(columns, numbers.limits)):
        about = {name for column in law.columns for name in names[column].split(" * ")}
        longest = LONGEST_LAW
        if rows is not None:
            longest = 3 if law.is_equation else 2
        if len(law.columns) <= longest and about - numbers.fixed:
            yield spelt(law, names, numbers), about


def conjectures(groups: Sequence[Numbers], modes: Sequence[Mode]) -> Iterator[Guess]:
    """Yield bounds and laws, then exclusions between modes, and then what holds of the numbers in each mode."""
    sides = [side for m in modes for side in (m, Mode(m.negation, m.text, [not t for t in m.truths], m.subject))]
    general = {text: None for numbers in groups for text, _ in arithmetic(numbers)}
    yield from (Guess(None, text) for text in general)
    masks = [mining.mask_of(side.truths) for side in sides]
    for *first, last in mining.exclusions(masks, len(masks)):
        if not first or sides[first[0]].subject != sides[last].subject:
            yield Guess(sides[first[0]] if first else None, sides[last].negation)
    for side in [side for side in sides if any(side.truths) and not all(side.truths)][:MOST_MODES]:
        for text, about in (law for numbers in groups for law in arithmetic(numbers, side.truths)):
            if text not in general and about != {side.subject}:
                yield Guess(side, text)
