"""The operators that bind no variable, on concrete values."""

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

LARGEST_POWER_BITS = 10_000
NOTHING: frozenset[Any] = frozenset()
INTEGERS = Rule(lambda _: True, infinite=True)
NATURALS = Rule(lambda n: n >= 0, infinite=True)
POSITIVES = Rule(lambda n: n >= 1, infinite=True)


def defined(condition: bool) -> None:
    if not condition:
        raise Undefined


def divide(a: int, b: int) -> int:
    defined(b != 0)
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def modulo(a: int, b: int) -> int:
    defined(a >= 0 and b > 0)
    return a % b


def power(a: int, b: int) -> int:
    defined(a >= 0 and b >= 0)
    if a > 1 and a.bit_length() * b > LARGEST_POWER_BITS:
        raise Undecided
    return int(a**b)


def interval(low: int, high: int) -> Set:
    return settled(Rule(lambda n: low <= n <= high, lambda: range(low, high + 1)))


def is_finite(members: Set) -> bool:
    return not is_infinite(members) and listed(members) is not None


def card(members: Set) -> int:
    defined(is_finite(members))
    return len(listed(members))


def extreme(best: Callable[[Iterable[int]], int], members: Set) -> int:
    if members is NATURALS or members is POSITIVES:
        defined(best is min)
        return int(members is POSITIVES)
    defined(not is_empty(members))
    return best(listed(members))


def filtered(members: Set, test: Callable[[Any], bool], infinite: bool = False) -> Set:
    def kept_images(x: Any) -> Set:
        return filtered(images(members, x), lambda y: test((x, y)))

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
    return filtered(first, lambda x: all(contains(other, x) for other in others))


def difference(whole: Set, removed: Set) -> Set:
    return filtered(whole, lambda x: not contains(removed, x), is_infinite(whole) and isinstance(removed, frozenset))


def cartesian(left: Set, right: Set) -> Set:
    if NOTHING in (left, right):
        return NOTHING
    inhabited = all(is_infinite(side) or isinstance(side, frozenset) for side in (left, right))
    return settled(
        Rule(
            lambda pair: contains(left, pair[0]) and contains(right, pair[1]),
            lambda: product(listed(left), listed(right)),
            inhabited and (is_infinite(left) or is_infinite(right)),
            lambda x: right if contains(left, x) else NOTHING,
        )
    )


def subsets(members: Set, least: int = 0) -> Iterator[frozenset[Any]]:
    pool = listed(members)
    return (frozenset(part) for size in range(least, len(pool) + 1) for part in combinations(pool, size))


def powerset(members: Set, least: int) -> Set:
    def has(part: Set) -> bool:
        return is_subset(part, members) and not (least and is_empty(part))

    return Rule(has, lambda: subsets(members, least), is_infinite(members))


def arrow(op: Op, source: Set, target: Set) -> Set:
    def has(relation: Set) -> bool:
        pairs = listed(relation)
        lefts, rights = domain(pairs), frozenset(right for _, right in pairs)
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
            return subsets(cartesian(source, target))
        options = [[None, *((x, y) for y in listed(target))] for x in listed(source)]
        return (frozenset(filter(None, pairs)) for pairs in product(*options))

    return Rule(has, lambda: filter(has, collected(candidates())))


def domain(relation: frozenset[Any]) -> frozenset[Any]:
    return frozenset(left for left, _ in relation)


def in_domain(relation: Set, x: Any) -> bool:
    return not is_empty(images(relation, x))


def inverse(relation: Set) -> Set:
    return settled(
        Rule(
            lambda pair: contains(relation, pair[::-1]),
            lambda: (pair[::-1] for pair in listed(relation)),
            is_infinite(relation),
        )
    )


def by_images(sources: Callable[[], Iterable[Any]] | None, of: Callable[[Any], Set]) -> Set:
    """The relation with these images. `sources` covers its domain."""

    def pairs() -> Iterator[Any]:
        if not sources:
            raise Undecided
        return ((x, y) for x in sources() for y in listed(of(x)))

    return settled(Rule(lambda pair: contains(of(pair[0]), pair[1]), pairs, images=of))


def function(of: Callable[[Any], Any]) -> Set:
    return by_images(None, lambda x: frozenset({storable(of(x))}))


def image(relation: Set, sources: Set) -> Set:
    if isinstance(relation, frozenset):
        return frozenset(right for left, right in relation if contains(sources, left))
    return union(*(images(relation, x) for x in listed(sources)))


def compose(first: Set, second: Set) -> Set:
    return by_images(lambda: domain(listed(first)), lambda x: image(second, images(first, x)))


def override(old: Set, new: Set) -> Set:
    return by_images(lambda: domain(listed(old) | listed(new)), lambda x: images(new if in_domain(new, x) else old, x))


def restrict_domain(kept: Set, relation: Set) -> Set:
    if isinstance(relation, Rule) and isinstance(kept, frozenset):
        return by_images(lambda: kept, lambda x: images(relation, x) if contains(kept, x) else NOTHING)
    return filtered(relation, lambda pair: contains(kept, pair[0]))


def apply(relation: Set, x: Any) -> Any:
    found = images(relation, x)
    defined(not is_infinite(found) and len(listed(found)) == 1)
    if isinstance(relation, frozenset):
        defined(len(domain(relation)) == len(relation))
    return next(iter(listed(found)))


def intersection_of(sets: Set) -> Set:
    defined(not is_empty(sets))
    return intersection(*listed(sets))


def partition(whole: Set, *parts: Set) -> bool:
    apart = all(is_empty(intersection(one, other)) for one, other in combinations(parts, 2))
    return apart and are_equal(whole, union(*parts))


OPERATORS: dict[Op, Callable[..., Any]] = {
    Op.TRUTH: lambda: True,
    Op.FALSITY: lambda: False,
    Op.NOT: lambda truth: not truth,
    Op.IFF: lambda one, other: one == other,
    Op.FINITE: is_finite,
    Op.PARTITION: partition,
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
    **{op: lambda source, target, op=op: arrow(op, source, target) for op in ARROWS},
    Op.UNION: union,
    Op.INTER: intersection,
    Op.SET_MINUS: difference,
    Op.PRODUCT: cartesian,
    Op.OVERRIDE: lambda *relations: reduce(override, relations),
    Op.COMPOSE: lambda *relations: reduce(compose, relations),
    Op.BACK_COMPOSE: lambda *relations: reduce(compose, reversed(relations)),
    Op.DIRECT_PRODUCT: lambda p, q: by_images(
        lambda: domain(listed(p)), lambda x: cartesian(images(p, x), images(q, x))
    ),
    Op.PARALLEL_PRODUCT: lambda p, q: by_images(
        lambda: product(domain(listed(p)), domain(listed(q))), lambda x: cartesian(images(p, x[0]), images(q, x[1]))
    ),
    Op.DOMAIN_RESTRICT: restrict_domain,
    Op.DOMAIN_SUBTRACT: lambda removed, relation: filtered(relation, lambda pair: not contains(removed, pair[0])),
    Op.RANGE_RESTRICT: lambda relation, kept: filtered(relation, lambda pair: contains(kept, pair[1])),
    Op.RANGE_SUBTRACT: lambda relation, removed: filtered(relation, lambda pair: not contains(removed, pair[1])),
    Op.INTERVAL: interval,
    Op.PLUS: lambda *numbers: sum(numbers),
    Op.MINUS: lambda a, b: a - b,
    Op.NEGATE: lambda a: -a,
    Op.TIMES: lambda *numbers: prod(numbers),
    Op.DIVIDE: divide,
    Op.MOD: modulo,
    Op.POWER: power,
    Op.APPLY: apply,
    Op.IMAGE: image,
    Op.INVERSE: inverse,
    Op.TRUE: lambda: True,
    Op.FALSE: lambda: False,
    Op.BOOL_OF: bool,
    Op.BOOLEANS: lambda: frozenset({False, True}),
    Op.INTEGERS: lambda: INTEGERS,
    Op.NATURALS: lambda: NATURALS,
    Op.POSITIVES: lambda: POSITIVES,
    Op.EMPTY: lambda: NOTHING,
    Op.EXTENSION: lambda *members: frozenset(map(storable, members)),
    Op.IDENTITY: lambda: function(lambda x: x),
    Op.FIRST: lambda: function(lambda pair: pair[0]),
    Op.SECOND: lambda: function(lambda pair: pair[1]),
    Op.PRED: lambda: function(lambda n: n - 1),
    Op.SUCC: lambda: function(lambda n: n + 1),
    Op.POWERSET: lambda members: powerset(members, 0),
    Op.POWERSET1: lambda members: powerset(members, 1),
    Op.DOMAIN: lambda relation: settled(Rule(lambda x: in_domain(relation, x), lambda: domain(listed(relation)))),
    Op.RANGE: lambda relation: frozenset(right for _, right in listed(relation)),
    Op.CARD: card,
    Op.MIN: lambda members: extreme(min, members),
    Op.MAX: lambda members: extreme(max, members),
    Op.UNION_OF: lambda sets: union(*listed(sets)),
    Op.INTER_OF: intersection_of,
}
