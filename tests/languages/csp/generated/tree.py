"""The syntax tree of a generated model. The generator builds it, and the printer and the interpreter read it."""

from dataclasses import dataclass, field, fields, is_dataclass
from enum import Enum

# Nodes compare by identity, which keeps the interpreter's states cheap to hash.
node = dataclass(frozen=True, eq=False)


def walk(tree):
    """Yield every node of a tree, or of a sequence of trees."""
    if isinstance(tree, tuple | list):
        for part in tree:
            yield from walk(part)
    elif is_dataclass(tree):
        yield tree
        yield from walk([getattr(tree, part.name) for part in fields(tree)])


# Expressions. A plain int is a number, and a plain str is a name.


@node
class Element:
    array: str
    index: object


@node
class Binary:
    sign: str
    left: object
    right: object


@node
class Not:
    operand: object


@node
class Index:
    name: str
    low: object
    high: object


@node
class Fold:
    sign: str
    index: Index
    body: object


@node
class MacroCall:
    """It is an expression or a statement, as the macro's body is."""

    name: str
    arguments: tuple


@node
class Query:
    function: str
    channel: str


# Statements. A tuple of them is a block.


@node
class Assign:
    target: str | Element
    value: object


@node
class Increment:
    target: str | Element


@node
class Local:
    name: str
    value: object


@node
class Branch:
    test: object
    then: tuple
    otherwise: tuple


@node
class While:
    test: object
    body: tuple


# Processes


class Operator(Enum):
    """They are listed from the loosest to the tightest."""

    INTERLEAVE = "|||"
    PARALLEL = "||"
    CHOICE = "[]"
    INTERNAL = "<>"
    EXTERNAL = "[*]"
    INTERRUPT = "interrupt"
    SEQUENCE = ";"


@node
class Stop:
    pass


@node
class Skip:
    pass


@node
class Event:
    name: str
    parts: tuple = ()


@node
class Prefix:
    event: Event | None
    """None stands for tau."""
    block: tuple | None
    then: object


@node
class Output:
    channel: str | Element
    parts: tuple
    block: tuple | None
    then: object


@node
class Input:
    channel: str | Element
    patterns: tuple
    test: object | None
    block: tuple | None
    then: object


@node
class Guard:
    test: object
    body: object


@node
class Arm:
    test: object
    body: object


@node
class Conditional:
    keyword: str
    """It is if, ifa, ifb or case."""
    arms: tuple
    otherwise: object | None


@node
class Assert:
    test: object


@node
class Atomic:
    body: object


@node
class Hide:
    body: object
    events: tuple


@node
class Join:
    operator: Operator
    operands: tuple


@node
class Indexed:
    operator: Operator
    index: Index
    body: object


@node
class Call:
    name: str
    arguments: tuple = ()


# Declarations


@node
class Range:
    low: int
    high: int


@node
class Variable:
    name: str
    start: object | None
    """A tuple gives an array its values, and None stands for `*`."""
    range: Range | None = None


@node
class Channel:
    name: str
    capacity: int
    count: int | None = None
    """An array of channels has so many."""


@node
class Define:
    """With parameters, it is a macro."""

    name: str
    body: object
    parameters: tuple = ()


@node
class Parameter:
    name: str
    range: Range | None = None


@node
class Definition:
    name: str
    body: object
    parameters: tuple = ()
    alphabet: tuple | None = None


@dataclass
class Model:
    variables: list = field(default_factory=list)
    channels: list = field(default_factory=list)
    defines: list = field(default_factory=list)
    definitions: list = field(default_factory=list)


# Assertions


@node
class Happens:
    label: str


@node
class Holds:
    condition: str


@node
class Formula:
    sign: str
    operands: tuple


@node
class Sanity:
    process: str
    keyword: str


@node
class Optimum:
    direction: str
    """It is min or max."""
    measure: object


@node
class Reaches:
    process: str
    condition: str
    optimum: Optimum | None = None


@node
class Refines:
    process: str
    specification: str
    semantics: str
    """It is T, F or FD."""


@node
class Satisfies:
    process: str
    formula: object
    fairness: str
