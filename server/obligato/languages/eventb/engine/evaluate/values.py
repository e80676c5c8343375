"""Defines the evaluator's values: integers, Booleans, members of carrier sets, pairs as tuples, and sets."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeAlias

_LARGEST_SET = 20_000


class Undefined(Exception):
    """An operator was applied outside its domain."""


class Undecided(Exception):
    """The answer needs an infinite set to be enumerated, or too much work."""


@dataclass(frozen=True, order=True)
class Member:
    carrier: str
    index: int


@dataclass(frozen=True, eq=False)
class Rule:
    """A set that is given by its membership test, because it is too large to list, or may be."""

    contains: Callable[[Any], bool]
    members: Callable[[], Iterable[Any]] | None = None
    infinite: bool = False
    """The set is known to be infinite. False does not mean that it is finite."""
    images: Callable[[Any], "Set"] | None = None
    """For a relation, this returns the images of one value without listing the relation."""


Set: TypeAlias = frozenset[Any] | Rule


def listed(members: Set) -> frozenset[Any]:
    """Return the members, or raise Undecided if they are too many to list."""
    if isinstance(members, frozenset):
        return members
    if members.infinite or not members.members:
        raise Undecided
    return collected(members.members())


def collected(members: Iterable[Any]) -> frozenset[Any]:
    some = list(islice(members, _LARGEST_SET + 1))
    if len(some) > _LARGEST_SET:
        raise Undecided
    return frozenset(some)


def settled(members: Set) -> Set:
    """Return the set as a frozenset if it can be listed, and otherwise as it is."""
    try:
        return listed(members)
    except Undecided:
        return members


def storable(value: Any) -> Any:
    """Return the value in the form in which equal values are equal to Python."""
    if isinstance(value, tuple):
        return storable(value[0]), storable(value[1])
    return listed(value) if isinstance(value, Rule) else value


def is_infinite(members: Set) -> bool:
    return isinstance(members, Rule) and members.infinite


def is_empty(members: Set) -> bool:
    return not is_infinite(members) and not listed(members)


def contains(members: Set, value: Any) -> bool:
    return members.contains(value) if isinstance(members, Rule) else storable(value) in members


def is_subset(part: Set, whole: Set) -> bool:
    if part is whole:
        return True
    if is_infinite(part) and isinstance(whole, frozenset):
        return False
    return all(contains(whole, value) for value in listed(part))


def are_equal(one: Any, other: Any) -> bool:
    if isinstance(one, tuple):
        return are_equal(one[0], other[0]) and are_equal(one[1], other[1])
    if isinstance(one, Rule) or isinstance(other, Rule):
        larger, smaller = (one, other) if is_infinite(one) else (other, one)
        return is_subset(larger, smaller) and is_subset(smaller, larger)
    return bool(one == other)


def images(relation: Set, value: Any) -> Set:
    if isinstance(relation, Rule) and relation.images:
        return relation.images(value)
    key = storable(value)
    return frozenset(right for left, right in listed(relation) if left == key)
