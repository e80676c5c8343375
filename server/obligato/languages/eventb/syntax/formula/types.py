"""Defines the types of Event-B: the basic types, power sets and Cartesian products."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias


class Basic(NamedTuple):
    """A basic type is ℤ, BOOL or a carrier set."""

    name: str

    def __str__(self) -> str:
        return self.name


class Power(NamedTuple):
    element: "Type"

    def __str__(self) -> str:
        return f"ℙ({self.element})"


class Product(NamedTuple):
    left: "Type"
    right: "Type"

    def __str__(self) -> str:
        return f"{self.left} × ({self.right})" if isinstance(self.right, Product) else f"{self.left} × {self.right}"


Type: TypeAlias = Basic | Power | Product

INT = Basic("ℤ")
BOOL = Basic("BOOL")


def basic_types(type_: Type) -> Iterator[Basic]:
    """Yield the basic types that a type is built from, from left to right."""
    if isinstance(type_, Basic):
        yield type_
    else:
        for part in type_:
            yield from basic_types(part)


def is_carrier(type_: Type) -> bool:
    return isinstance(type_, Basic) and type_ not in (INT, BOOL)


def element_of(type_: Type | None) -> Type:
    """Return T for the type ℙ(T)."""
    if not isinstance(type_, Power):
        raise TypeError(f"{type_} is not the type of a set")
    return type_.element


def pair_of(relation: Type | None) -> Product:
    """Return S × T for the type of a relation, ℙ(S × T)."""
    pair = element_of(relation)
    if not isinstance(pair, Product):
        raise TypeError(f"{relation} is not the type of a relation")
    return pair
