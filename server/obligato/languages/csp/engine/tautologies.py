"""Recognises formulas that are true of every model.

Quantities such as `x` and `x - y` are taken to be independent of each other, which only adds cases. So whatever is
called a tautology is one, though not every tautology is recognised.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import product
from math import prod

from obligato.languages.csp.engine.temporal import with_numbered_atoms
from obligato.languages.csp.semantics.folding import OPERATIONS
from obligato.languages.csp.semantics.formula_trees import Atom, EventAtom, Formula, StateAtom
from obligato.languages.csp.semantics.value_trees import (
    COMPARISONS,
    CONNECTIVES,
    FALSE,
    TRUE,
    Not,
    Number,
    Operation,
    Operator,
    Value,
    is_truth,
)
from obligato.search.ltl import Checker, Transition

_MOST_VALUATIONS = 4_096
_MOST_TRANSITIONS = 4_096

_Quantity = frozenset[tuple[Value, int]]
"""A quantity is a sum of multiples of values that are not looked into."""
_Valuation = dict[_Quantity, int]
_Condition = Callable[[_Valuation], bool]


class _TooMany(Exception):
    """There are too many cases to try."""


def is_tautology(formula: Formula, may_start_with_event: bool = False) -> bool:
    """Return whether no run at all breaks the formula of LTL."""
    atoms: dict[Atom, int] = {}
    skeleton = with_numbered_atoms(formula, atoms)
    conditions = [atom.condition for atom in atoms if isinstance(atom, StateAtom)]
    events = [atom.label for atom in atoms if isinstance(atom, EventAtom)]
    tried = 0

    def position(event: str | None, truths: tuple[bool, ...]) -> tuple[bool, ...]:
        remaining = iter(truths)
        return tuple(next(remaining) if isinstance(atom, StateAtom) else atom.label == event for atom in atoms)

    def transitions(_: object) -> list[Transition]:
        nonlocal tried
        tried += len(positions)
        if tried > _MOST_TRANSITIONS:
            raise _TooMany
        return [Transition(None, None, truths, ()) for truths in positions]

    try:
        states = sorted(_possible_truths(conditions))
        positions = [position(event, truths) for event in (None, *events) for truths in states]
        starts = positions if may_start_with_event else positions[: len(states)]
        if len(starts) > _MOST_TRANSITIONS:
            return False
        return Checker(transitions).counterexample(skeleton, [(None, truths) for truths in starts]) is None
    except _TooMany:
        return False


def _possible_truths(conditions: Sequence[Value]) -> set[tuple[bool, ...]]:
    """Return each combination of truth values that the conditions may have in one state, or raise _TooMany."""
    samples: dict[_Quantity, set[int]] = {}
    tests = [_as_test(condition, samples) for condition in conditions]
    if prod(map(len, samples.values())) <= _MOST_VALUATIONS:
        valuations = (dict(zip(samples, values, strict=True)) for values in product(*samples.values()))
        return {tuple(test(valuation) for test in tests) for valuation in valuations}
    if 2 ** len(conditions) <= _MOST_VALUATIONS:
        return set(product((False, True), repeat=len(conditions)))
    raise _TooMany


def _as_test(value: Value, samples: dict[_Quantity, set[int]]) -> _Condition:
    """Return the value as a function of its quantities.

    Add to `samples` a value on each side of each number that a quantity is compared with.
    """
    match value:
        case Not():
            inner = _as_test(value.operand, samples)
            return lambda valuation: not inner(valuation)
        case Operation() if value.operator in CONNECTIVES or _compares_truths(value):
            apply = OPERATIONS[value.operator]
            first, second = _as_test(value.left, samples), _as_test(value.right, samples)
            return lambda valuation: bool(apply(first(valuation), second(valuation)))
        case Operation() if value.operator in COMPARISONS:
            return _comparison(value.operator, value.left, value.right, samples)
    return _comparison(Operator.UNEQUAL, value, FALSE, samples)


def _compares_truths(operation: Operation) -> bool:
    sides = (operation.left, operation.right)
    return operation.operator in COMPARISONS and all(is_truth(side) or side in (FALSE, TRUE) for side in sides)


def _comparison(operator: Operator, left: Value, right: Value, samples: dict[_Quantity, set[int]]) -> _Condition:
    multiples = Counter[Value]()
    offset = _add_up(left, 1, multiples) + _add_up(right, -1, multiples)
    quantity = frozenset((part, factor) for part, factor in multiples.items() if factor)
    if not quantity:
        return lambda _: bool(OPERATIONS[operator](offset, 0))
    opposite = frozenset((part, -factor) for part, factor in quantity)
    key, direction = (opposite, -1) if opposite in samples else (quantity, 1)
    threshold = -offset * direction
    samples.setdefault(key, set()).update((threshold - 1, threshold, threshold + 1))
    return lambda valuation: bool(OPERATIONS[operator](direction * valuation[key] + offset, 0))


def _add_up(value: Value, factor: int, multiples: Counter[Value]) -> int:
    """Add so many times the value to `multiples`, and return its constant part."""
    match value:
        case Number():
            return factor * value.value
        case Operation(operator=Operator.ADD):
            return _add_up(value.left, factor, multiples) + _add_up(value.right, factor, multiples)
        case Operation(operator=Operator.SUBTRACT):
            return _add_up(value.left, factor, multiples) + _add_up(value.right, -factor, multiples)
    multiples[value] += factor
    return 0
