"""Computes the operators that bind no variable, on concrete values."""

from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import chain, combinations, product
from math import prod
from typing import Any

from obligato.languages.eventb.engine.evaluate.values import (
    Rule,
    Set,
    Undecided,
    Undefined,
    are_equal,
    collected,
    contains,
    images,
    is_empty,
    is_infinite,
    is_subset,
    listed,
    settled,
    storable,
)
from obligato.languages.eventb.syntax.formula.tree import (
    ARROWS,
    FUNCTION_ARROWS,
    INJECTIVE_ARROWS,
    SURJECTIVE_ARROWS,
    TOTAL_ARROWS,
    Op,
)

_LARGEST_POWER_BITS = 10_000
_NOTHING: frozenset[Any] = frozenset()
_INTEGERS = Rule(lambda _: True, infinite=True)
NATURALS = Rule(lambda n: n >= 0, infinite=True)
_POSITIVES = Rule(lambda n: n >= 1, infinite=True)


def require_defined(condition: bool) -> None:
    if not condition:
        raise Undefined


def _divide(a: int, b: int) -> int:
    require_defined(b != 0)
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _modulo(a: int, b: int) -> int:
    require_defined(a >= 0 and b > 0)
    return a % b


def _power(a: int, b: int) -> int:
    require_defined(a >= 0 and b >= 0)
    if a > 1 and a.bit_length() * b > _LARGEST_POWER_BITS:
        raise Undecided
    return int(a**b)


def interval(low: int, high: int) -> Set:
    return settled(Rule(lambda n: low <= n <= high, lambda: range(low, high + 1)))


def _is_finite(members: Set) -> bool:
    return not is_infinite(members) and listed(members) is not None


def _card(members: Set) -> int:
    require_defined(_is_finite(members))
    return len(listed(members))


def _extreme(best: Callable[[Iterable[int]], int], members: Set) -> int:
    if members is NATURALS or members is _POSITIVES:
        require_defined(best is min)
        return 1 if members is _POSITIVES else 0
    require_defined(not is_empty(members))
    return best(listed(members))


def _filtered(members: Set, test: Callable[[Any], bool], infinite: bool = False) -> Set:
    """Return the members that pass the test. `infinite` says that the result is known to be infinite."""

    def kept_images(x: Any) -> Set:
        return _filtered(images(members, x), lambda y: test((x, y)))

    return settled(
        Rule(lambda x: contains(members, x) and test(x), lambda: filter(test, listed(members)), infinite, kept_images)
    )


def union(*sets: Set) -> Set:
    return settled(
        Rule(
            lambda x: any(contains(part, x) for part in sets),
            lambda: chain.from_iterable(map(listed, sets)),
            any(map(is_infinite, sets)),
            lambda x: union(*(images(part, x) for part in sets)),
        )
    )


def intersection(*sets: Set) -> Set:
    first, *others = sorted(map(settled, sets), key=lambda part: isinstance(part, Rule))
    return _filtered(first, lambda x: all(contains(other, x) for other in others))


def _difference(whole: Set, removed: Set) -> Set:
    return _filtered(whole, lambda x: not contains(removed, x), is_infinite(whole) and isinstance(removed, frozenset))


def _cartesian(left: Set, right: Set) -> Set:
    if _NOTHING in (left, right):
        return _NOTHING
    inhabited = all(is_infinite(side) or isinstance(side, frozenset) for side in (left, right))
    return settled(
        Rule(
            lambda pair: contains(left, pair[0]) and contains(right, pair[1]),
            lambda: product(listed(left), listed(right)),
            inhabited and (is_infinite(left) or is_infinite(right)),
            lambda x: right if contains(left, x) else _NOTHING,
        )
    )


def subsets(members: Set, least: int = 0) -> Iterator[frozenset[Any]]:
    pool = listed(members)
    return (frozenset(part) for size in range(least, len(pool) + 1) for part in combinations(pool, size))


def _powerset(members: Set, least: int) -> Set:
    def has(part: Set) -> bool:
        return is_subset(part, members) and not (least and is_empty(part))

    return Rule(has, lambda: subsets(members, least), is_infinite(members))


def _arrow(op: Op, source: Set, target: Set) -> Set:
    """Return a set of relations such as source → target."""

    def has(relation: Set) -> bool:
        pairs = listed(relation)
        lefts, rights = _domain(pairs), frozenset(right for _, right in pairs)
        return (
            is_subset(lefts, source)
            and is_subset(rights, target)
            and (op not in FUNCTION_ARROWS or len(lefts) == len(pairs))
            and (op not in INJECTIVE_ARROWS or len(rights) == len(pairs))
            and (op not in TOTAL_ARROWS or is_subset(source, lefts))
            and (op not in SURJECTIVE_ARROWS or is_subset(target, rights))
        )

    def candidates() -> Iterator[frozenset[Any]]:
        if op not in FUNCTION_ARROWS:
            return subsets(_cartesian(source, target))
        options = [[None, *((x, y) for y in listed(target))] for x in listed(source)]
        return (frozenset(filter(None, pairs)) for pairs in product(*options))

    return Rule(has, lambda: filter(has, collected(candidates())))


def _domain(relation: frozenset[Any]) -> frozenset[Any]:
    return frozenset(left for left, _ in relation)


def _in_domain(relation: Set, x: Any) -> bool:
    return not is_empty(images(relation, x))


def _inverse(relation: Set) -> Set:
    return settled(
        Rule(
            lambda pair: contains(relation, pair[::-1]),
            lambda: (pair[::-1] for pair in listed(relation)),
            is_infinite(relation),
        )
    )


def _by_images(sources: Callable[[], Iterable[Any]] | None, of: Callable[[Any], Set]) -> Set:
    """Return the relation in which `of` gives the images of each value. `sources` covers its domain."""

    def pairs() -> Iterator[Any]:
        if not sources:
            raise Undecided
        return ((x, y) for x in sources() for y in listed(of(x)))

    return settled(Rule(lambda pair: contains(of(pair[0]), pair[1]), pairs, images=of))


def _function(of: Callable[[Any], Any]) -> Set:
    return _by_images(None, lambda x: frozenset({storable(of(x))}))


def _image(relation: Set, sources: Set) -> Set:
    if isinstance(relation, frozenset):
        return frozenset(right for left, right in relation if contains(sources, left))
    return union(*(images(relation, x) for x in listed(sources)))


def _compose(first: Set, second: Set) -> Set:
    return _by_images(lambda: _domain(listed(first)), lambda x: _image(second, images(first, x)))


def _override(old: Set, new: Set) -> Set:
    return _by_images(
        lambda: _domain(listed(old) | listed(new)), lambda x: images(new if _in_domain(new, x) else old, x)
    )


def restrict_domain(kept: Set, relation: Set) -> Set:
    if isinstance(relation, Rule) and isinstance(kept, frozenset):
        return _by_images(lambda: kept, lambda x: images(relation, x) if contains(kept, x) else _NOTHING)
    return _filtered(relation, lambda pair: contains(kept, pair[0]))


def _apply(relation: Set, x: Any) -> Any:
    results = images(relation, x)
    require_defined(not is_infinite(results) and len(listed(results)) == 1)
    if isinstance(relation, frozenset):
        require_defined(len(_domain(relation)) == len(relation))
    return next(iter(listed(results)))


def _intersection_of(sets: Set) -> Set:
    require_defined(not is_empty(sets))
    return intersection(*listed(sets))


def _partition(whole: Set, *parts: Set) -> bool:
    apart = all(is_empty(intersection(one, other)) for one, other in combinations(parts, 2))
    return apart and are_equal(whole, union(*parts))


OPERATORS: dict[Op, Callable[..., Any]] = {
    Op.TRUTH: lambda: True,
    Op.FALSITY: lambda: False,
    Op.NOT: lambda truth: not truth,
    Op.IFF: lambda one, other: one == other,
    Op.FINITE: _is_finite,
    Op.PARTITION: _partition,
    Op.EQUAL: are_equal,
    Op.NOT_EQUAL: lambda one, other: not are_equal(one, other),
    Op.LESS: lambda a, b: a < b,
    Op.AT_MOST: lambda a, b: a <= b,
    Op.GREATER: lambda a, b: a > b,
    Op.AT_LEAST: lambda a, b: a >= b,
    Op.IN: lambda x, members: contains(members, x),
    Op.NOT_IN: lambda x, members: not contains(members, x),
    Op.SUBSET: is_subset,
    Op.NOT_SUBSET: lambda part, whole: not is_subset(part, whole),
    Op.PROPER_SUBSET: lambda part, whole: is_subset(part, whole) and not is_subset(whole, part),
    Op.NOT_PROPER_SUBSET: lambda part, whole: not is_subset(part, whole) or is_subset(whole, part),
    Op.MAPLET: lambda left, right: (left, right),
    **{op: lambda source, target, op=op: _arrow(op, source, target) for op in ARROWS},
    Op.UNION: union,
    Op.INTER: intersection,
    Op.SET_MINUS: _difference,
    Op.PRODUCT: _cartesian,
    Op.OVERRIDE: lambda *relations: reduce(_override, relations),
    Op.COMPOSE: lambda *relations: reduce(_compose, relations),
    Op.BACK_COMPOSE: lambda *relations: reduce(_compose, reversed(relations)),
    Op.DIRECT_PRODUCT: lambda p, q: _by_images(
        lambda: _domain(listed(p)), lambda x: _cartesian(images(p, x), images(q, x))
    ),
    Op.PARALLEL_PRODUCT: lambda p, q: _by_images(
        lambda: product(_domain(listed(p)), _domain(listed(q))), lambda x: _cartesian(images(p, x[0]), images(q, x[1]))
    ),
    Op.DOMAIN_RESTRICT: restrict_domain,
    Op.DOMAIN_SUBTRACT: lambda removed, relation: _filtered(relation, lambda pair: not contains(removed, pair[0])),
    Op.RANGE_RESTRICT: lambda relation, kept: _filtered(relation, lambda pair: contains(kept, pair[1])),
    Op.RANGE_SUBTRACT: lambda relation, removed: _filtered(relation, lambda pair: not contains(removed, pair[1])),
    Op.INTERVAL: interval,
    Op.PLUS: lambda *numbers: sum(numbers),
    Op.MINUS: lambda a, b: a - b,
    Op.NEGATE: lambda a: -a,
    Op.TIMES: lambda *numbers: prod(numbers),
    Op.DIVIDE: _divide,
    Op.MOD: _modulo,
    Op.POWER: _power,
    Op.APPLY: _apply,
    Op.IMAGE: _image,
    Op.INVERSE: _inverse,
    Op.TRUE: lambda: True,
    Op.FALSE: lambda: False,
    Op.BOOL_OF: bool,
    Op.BOOLEANS: lambda: frozenset({False, True}),
    Op.INTEGERS: lambda: _INTEGERS,
    Op.NATURALS: lambda: NATURALS,
    Op.POSITIVES: lambda: _POSITIVES,
    Op.EMPTY: lambda: _NOTHING,
    Op.EXTENSION: lambda *members: frozenset(map(storable, members)),
    Op.IDENTITY: lambda: _function(lambda x: x),
    Op.FIRST: lambda: _function(lambda pair: pair[0]),
    Op.SECOND: lambda: _function(lambda pair: pair[1]),
    Op.PRED: lambda: _function(lambda n: n - 1),
    Op.SUCC: lambda: _function(lambda n: n + 1),
    Op.POWERSET: lambda members: _powerset(members, 0),
    Op.POWERSET1: lambda members: _powerset(members, 1),
    Op.DOMAIN: lambda relation: settled(Rule(lambda x: _in_domain(relation, x), lambda: _domain(listed(relation)))),
    Op.RANGE: lambda relation: frozenset(right for _, right in listed(relation)),
    Op.CARD: _card,
    Op.MIN: lambda members: _extreme(min, members),
    Op.MAX: lambda members: _extreme(max, members),
    Op.UNION_OF: lambda sets: union(*listed(sets)),
    Op.INTER_OF: _intersection_of,
}
