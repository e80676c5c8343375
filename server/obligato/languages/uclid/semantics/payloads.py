"""Defines what a typed expression or a symbolic term holds besides its operands, and reads that with its type."""

from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias, TypeVar

Path: TypeAlias = tuple[str, ...]
"""A path lists the names that lead to an instance, or to a variable."""
LiteralValue: TypeAlias = bool | int | Fraction | str
"""A bit-vector is its unsigned number, and a member of an enum is its name."""
_Payload = TypeVar("_Payload")


class Local(NamedTuple):
    """A parameter, a local variable or a quantified variable. Its number is unique in the model."""

    number: int
    name: str


class Constant(NamedTuple):
    """A symbolic constant, and the module from which its path starts."""

    module: str
    path: Path


class Function(NamedTuple):
    """An uninterpreted function."""

    name: str
    """The name starts with that of its module."""
    obstacle: str
    """This says why the function cannot be run, and is empty if it can."""


class Field(NamedTuple):
    """A field of a datatype, or with no constructor, of a record."""

    constructor: str | None
    position: int


class HasPayload:
    """An expression or a term. `Op` says what its `value` holds, and the properties read that with its type."""

    __slots__ = ()
    value: Any

    def _payload(self, kind: type[_Payload]) -> _Payload:
        if isinstance(value := self.value, kind):
            return value
        raise TypeError(f"expected a {kind.__name__}, but this operator holds {value!r}")

    @property
    def number(self) -> int:
        return self._payload(int)

    @property
    def constructor(self) -> str | None:
        return None if self.value is None else self._payload(str)

    @property
    def function(self) -> Function:
        return self._payload(Function)

    @property
    def field(self) -> Field:
        return self._payload(Field)
