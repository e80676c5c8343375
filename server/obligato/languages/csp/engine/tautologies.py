"""Recognises formulas that are true of every model.

Quantities such as `x` and `x - y` are taken to be independent of each other, which only adds cases. So whatever is
called a tautology is one, though not every tautology is recognised.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import product
from math import prod

from obligato.languages.csp.engine.temporal import numbered
from obligato.languages.csp.semantics.program import FALSE, OPERATIONS, Tree, is_truth
from obligato.search.ltl import Checker, Transition

_MOST_VALUATIONS = 4_096
_MOST_TRANSITIONS = 4_096
_ORDERS = ("==", "!=", "<", "<=", ">", ">=")

_Quantity = frozenset[tuple[Tree, int]]
"""A sum of multiples of values that are not looked into."""
_Valuation = dict[_Quantity, int]
_Condition = Callable[[_Valuation], bool]


class _TooMany(Exception):
    """There are too many cases to try."""


def is_tautology(formula: Tree, may_start_with_event: bool = False) -> bool:
    """Return whether no run at all breaks the formula of LTL."""
    atoms: dict[Tree, int] = {}
    skeleton = numbered(formula, atoms)
    conditions = [meaning for kind, meaning in atoms if kind == "state"]
    events = [meaning for kind, meaning in atoms if kind == "event"]
    tried = 0

    def position(event: str | None, truths: tuple[bool, ...]) -> tuple[bool, ...]:
        remaining = iter(truths)
        return tuple(next(remaining) if kind == "state" else meaning == event for kind, meaning in atoms)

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


def _possible_truths(conditions: Sequence[Tree]) -> set[tuple[bool, ...]]:
    """Return each combination of truth values that the conditions may have in one state. Raises _TooMany."""
    samples: dict[_Quantity, set[int]] = {}
    tests = [_as_test(condition, samples) for condition in conditions]
    if prod(map(len, samples.values())) <= _MOST_VALUATIONS:
        valuations = (dict(zip(samples, values, strict=True)) for values in product(*samples.values()))
        return {tuple(test(valuation) for test in tests) for valuation in valuations}
    if 2 ** len(conditions) <= _MOST_VALUATIONS:
        return set(product((False, True), repeat=len(conditions)))
    raise _TooMany


def _as_test(value: Tree, samples: dict[_Quantity, set[int]]) -> _Condition:
    """Add to `samples` a value on each side of each number that a quantity is compared with."""
    match value:
        case ("not", operand):
            inner = _as_test(operand, samples)
            return lambda valuation: not inner(valuation)
        case ("op", sign, left, right, _) if sign in ("&&", "||", "xor") or _compares_truths(sign, left, right):
            first, second = _as_test(left, samples), _as_test(right, samples)
            return lambda valuation: bool(OPERATIONS[sign](first(valuation), second(valuation)))
        case ("op", sign, left, right, _) if sign in _ORDERS:
            return _comparison(sign, left, right, samples)
    return _comparison("!=", value, FALSE, samples)


def _compares_truths(sign: str, left: Tree, right: Tree) -> bool:
    return sign in _ORDERS and all(is_truth(side) or side in (("n", 0), ("n", 1)) for side in (left, right))


def _comparison(sign: str, left: Tree, right: Tree, samples: dict[_Quantity, set[int]]) -> _Condition:
    multiples = Counter[Tree]()
    offset = _add_up(left, 1, multiples) + _add_up(right, -1, multiples)
    quantity = frozenset((part, factor) for part, factor in multiples.items() if factor)
    if not quantity:
        return lambda _: bool(OPERATIONS[sign](offset, 0))
    opposite = frozenset((part, -factor) for part, factor in quantity)
    key, direction = (opposite, -1) if opposite in samples else (quantity, 1)
    threshold = -offset * direction
    samples.setdefault(key, set()).update((threshold - 1, threshold, threshold + 1))
    return lambda valuation: bool(OPERATIONS[sign](direction * valuation[key] + offset, 0))


def _add_up(value: Tree, factor: int, multiples: Counter[Tree]) -> int:
    """Add so many times the value to `multiples`, and return its constant part."""
    match value:
        case ("n", number):
            return factor * int(number)
        case ("op", "+" | "-" as sign, left, right, _):
            return _add_up(left, factor, multiples) + _add_up(right, factor if sign == "+" else -factor, multiples)
    multiples[value] += factor
    return 0
