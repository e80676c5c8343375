"""Defines base classes for immutable records, of which a tree needs one for each kind of node.

mypy treats their subclasses as frozen dataclasses. A real dataclass compiles its methods as it is defined, and the
scores of them that one check imports would add a tenth to its start-up time.
"""

from collections.abc import Callable, Sequence
from dataclasses import FrozenInstanceError
from operator import attrgetter
from typing import Any, ClassVar, NoReturn, dataclass_transform

_set_field = object.__setattr__


@dataclass_transform(frozen_default=True, eq_default=False)
class Frozen:
    """Defines a record whose fields are the annotations of its own class. It is equal only to itself."""

    _fields: ClassVar[tuple[str, ...]] = ()
    __match_args__: ClassVar[tuple[str, ...]]
    _read_fields: ClassVar[Callable[["Frozen"], tuple[Any, ...]]]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls._fields = tuple(cls.__annotations__)
        cls.__match_args__ = cls._fields  # type: ignore[misc]
        cls._read_fields = _reader_of(cls._fields)

    def __init__(self, *values: object, **named: object) -> None:
        # A field that is not given keeps its default, which is an attribute of the class.
        for name, value in zip(self._fields, values, strict=False):
            _set_field(self, name, value)
        for name in named:
            _set_field(self, name, named[name])

    def __setattr__(self, name: str, value: NoReturn) -> None:
        raise FrozenInstanceError(f"cannot assign to field '{name}'")

    def __repr__(self) -> str:
        fields = (f"{name}={getattr(self, name)!r}" for name in self._fields)
        return f"{type(self).__name__}({', '.join(fields)})"

    def __reduce__(self) -> tuple[Any, ...]:
        # A cached hash is left out: it differs between processes, and the pickled bytes are the key of a task.
        return type(self), self.field_values()

    def field_values(self) -> tuple[Any, ...]:
        """Return the fields in the order of the constructor. Only code that treats all kinds alike needs this."""
        return type(self)._read_fields(self)


def _reader_of(names: Sequence[str]) -> Callable[[Frozen], tuple[Any, ...]]:
    """Return a fast function that gives these attributes as a tuple. `attrgetter` does so only for two or more."""
    if not names:
        return lambda _: ()
    read = attrgetter(*names)
    return read if len(names) > 1 else lambda record: (read(record),)


class FrozenValue(Frozen):
    """Defines a record that is equal to any other of its class that has equal fields."""

    _hash = 0

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        return type(other) is type(self) and self.field_values() == other.field_values()

    def __hash__(self) -> int:
        # Searches use whole trees as keys, so a hash is computed only once.
        if not self._hash:
            _set_field(self, "_hash", hash((type(self).__name__, self.field_values())))
        return self._hash
