"""Defines the types of UCLID5. Each prints as it is written."""

from dataclasses import dataclass, field

MOST_PARTS, DEEPEST_TYPE = 20_000, 100


@dataclass(frozen=True)
class Type:
    pass


@dataclass(frozen=True)
class Primitive(Type):
    name: str

    def __str__(self) -> str:
        return self.name


BOOLEAN, INTEGER, REAL = map(Primitive, ("boolean", "integer", "real"))
UNKNOWN = Primitive("?")
"""This is the type of something that has an error. It fits anywhere, so that one error gives one message."""


@dataclass(frozen=True)
class Bits(Type):
    width: int

    def __str__(self) -> str:
        return f"bv{self.width}"


@dataclass(frozen=True)
class Float(Type):
    exponent: int
    significand: int

    def __str__(self) -> str:
        return f"fp{self.exponent}_{self.significand}"


@dataclass(frozen=True)
class Array(Type):
    indices: tuple[Type, ...]
    element: Type
    is_map: bool = False

    def __str__(self) -> str:
        if self.is_map:
            return f"{' * '.join(map(str, self.indices))} -> {self.element}"
        return f"[{', '.join(map(str, self.indices))}]{self.element}"


@dataclass(frozen=True)
class Enum(Type):
    members: tuple[str, ...]

    def __str__(self) -> str:
        return f"enum {{ {', '.join(self.members)} }}"


@dataclass(frozen=True)
class Record(Type):
    """A record or a tuple. A tuple's fields are named _1, _2 and so on."""

    names: tuple[str, ...]
    types: tuple[Type, ...]
    is_tuple: bool = False

    def __str__(self) -> str:
        if self.is_tuple:
            return f"{{{', '.join(map(str, self.types))}}}"
        return f"record {{ {', '.join(f'{n} : {t}' for n, t in zip(self.names, self.types, strict=True))} }}"


def tuple_of(types: tuple[Type, ...]) -> Record:
    return Record(tuple(f"_{number}" for number in range(1, len(types) + 1)), types, is_tuple=True)


@dataclass(frozen=True)
class Opaque(Type):
    """An uninterpreted type."""

    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Datatype(Type):
    name: str
    spelling: str
    """This is the text of its declaration, which tells it from another module's of the same name."""
    constructors: dict[str, Record] = field(default_factory=dict, compare=False, repr=False)

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Group(Type):
    element: Type

    def __str__(self) -> str:
        return f"group({self.element})"


def is_numeric(type_: Type) -> bool:
    return type_ in (INTEGER, REAL) or isinstance(type_, Bits | Float)


def parts_of(type_: Type) -> tuple[Type, ...]:
    """Return the types that this one is made of. A datatype gives none, since it may hold itself."""
    if isinstance(type_, Array):
        return (*type_.indices, type_.element)
    if isinstance(type_, Record):
        return type_.types
    return (type_.element,) if isinstance(type_, Group) else ()


def is_too_large(type_: Type) -> bool:
    """Return whether the type, written out, passes the limits.

    Each named type may double the one before it, so a short text can expand to any size.
    """
    level, count = [type_], 0
    for _ in range(DEEPEST_TYPE):
        level = [part for whole in level for part in parts_of(whole)]
        count += len(level)
        if not level or count > MOST_PARTS:
            break
    return bool(level)


def is_unknown(type_: Type) -> bool:
    return type_ == UNKNOWN or any(map(is_unknown, parts_of(type_)))


def fits(given: Type, wanted: Type, tuples: bool = False) -> bool:
    """Return whether a value of one type may be given where the other is wanted.

    With `tuples`, a tuple may stand for a record, as in assignments and arguments.
    """
    if given == wanted or is_unknown(given) or is_unknown(wanted):
        return True
    if not (tuples and isinstance(given, Record) and isinstance(wanted, Record)):
        return False
    alike = (given.is_tuple or wanted.is_tuple) and len(given.types) == len(wanted.types)
    return alike and all(fits(one, other, tuples) for one, other in zip(given.types, wanted.types, strict=True))
