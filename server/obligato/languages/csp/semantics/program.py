"""A model with every name resolved, as plain tuples. The first item of each says what it is.

Values:     ("n", number) · ("name", parameter) · ("list", values) · ("cell", offset, bounds)
            ("row", offset, dimensions, bounds) · ("at", array, indices, site) · ("op", sign, a, b, site) · ("not", a)
            ("set", target, value, site) · ("fold", sign, indices, value, site) · ("library", name, arguments, site)
            ("fail", message, site)
Statements: a value · ("block", statements) · ("branch", test, then, otherwise) · ("loop", test, body, site)
Indices:    a tuple of (name, ("span", low, high) or ("list", values))
Processes:  see `processes.py`, which builds them
"""

import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

Tree = tuple[Any, ...]
SMALLEST, LARGEST = -(2**31), 2**31 - 1
LONGEST_RANGE = 100_000
NOTHING: Tree = ("block", ())
FALSE: Tree = ("n", 0)
TRUE: Tree = ("n", 1)


class Site(int):
    """The number of a place in the text. All sites are equal, so that equal text is one state wherever it stands."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Site)

    def __ne__(self, other: object) -> bool:
        return not isinstance(other, Site)

    def __hash__(self) -> int:
        return 0


NOWHERE = Site(-1)


class ModelError(Exception):
    """The model does something that has no meaning."""

    def __init__(self, message: str, site: int = NOWHERE) -> None:
        super().__init__(message)
        self.site = int(site)


def quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": quotient,
    "%": lambda a, b: a % abs(b),
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "xor": lambda a, b: bool(a) != bool(b),
    "&&": lambda a, b: bool(a and b),
    "||": lambda a, b: bool(a or b),
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def constant(value: Tree) -> Any:
    """A number, a tuple for an array, or None if it is not known yet."""
    if value[0] == "list":
        items = tuple(map(constant, value[1]))
        return None if None in items else items
    return value[1] if value[0] == "n" else None


def literal(value: Any) -> Tree:
    return ("list", tuple(map(literal, value))) if isinstance(value, tuple) else ("n", int(value))


def flat_index(dimensions: tuple[int, ...], indices: Tree, site: Site) -> Tree:
    index: Tree = indices[0]
    for size, inner in zip(dimensions[1:], indices[1:], strict=False):
        index = folded(("op", "+", folded(("op", "*", index, ("n", size), site)), inner, site))
    return index


def size_of(row: Tree) -> int:
    size = 1
    for dimension in row[2]:
        size *= dimension
    return size


def folded(tree: Tree) -> Tree:
    """Computes what is constant. What would fail is left, since it may never be reached."""
    match tree:
        case ("op", "&&" | "||" as sign, ("n", a), b, _) if bool(a) == (sign == "||") or b[0] != "n":
            return ("n", int(sign == "||")) if bool(a) == (sign == "||") else b if is_truth(b) else tree
        case ("op", sign, ("n", a), ("n", b), _) if b or sign not in "/%":
            return ("n", value) if SMALLEST <= (value := int(OPERATIONS[sign](a, b))) <= LARGEST else tree
        case ("not", ("n", a)):
            return ("n", int(not a))
        case ("at", ("row", offset, dimensions, bounds) as row, indices, site) if len(indices) in (1, len(dimensions)):
            index = flat_index(dimensions, indices, site)
            return (
                ("cell", offset + index[1], bounds)
                if index[0] == "n" and 0 <= index[1] < size_of(row)
                else ("at", row, (index,), site)
            )
        case ("at", ("list", items), (("n", index),), _) if 0 <= index < len(items):
            item: Tree = items[index]
            return item
        case ("fold", sign, indices, body, site) if (choices := assignments(indices)) is not None:
            parts = [substitute(body, values) for values in choices]
            if len(parts) == 1 and not is_truth(parts[0]):
                return folded(("op", "!=", parts[0], FALSE, site))
            return balanced(sign, parts, site)
    return tree


def may_fail(tree: Tree) -> bool:
    """Return whether evaluating a value, or a tuple of values, can be a run-time error."""
    match tree:
        case ("n" | "cell" | "row", *_):
            return False
        case ("op", sign, left, right, _):
            return sign in ("+", "-", "*", "/", "%") or is_array(left) or is_array(right) or may_fail((left, right))
        case ("not" | "list", operand):
            return may_fail(operand)
        case (str(), *_):
            return True
    return any(map(may_fail, tree))


def is_array(value: Tree) -> bool:
    return value[0] in ("row", "list") or value[:2] == ("library", "cpeek")


def is_truth(value: Tree) -> bool:
    return value[0] == "not" or (value[0] == "op" and value[1] not in ("+", "-", "*", "/", "%", "&", "|", "^"))


def balanced(sign: str, parts: list[Tree], site: Site) -> Tree:
    if not parts:
        return ("n", int(sign == "&&"))
    if len(parts) == 1:
        return parts[0]
    half = len(parts) // 2
    return folded(("op", sign, balanced(sign, parts[:half], site), balanced(sign, parts[half:], site), site))


def assignments(indices: Tree) -> list[dict[str, Tree]] | None:
    """Every choice of values for the indices, of which a later one may use an earlier. None if it is not known yet."""
    found: list[dict[str, Tree]] = [{}]
    for name, source in indices:
        longer = []
        for values in found:
            known = substitute(source, values)
            items = [constant(item) for item in (known[1] if known[0] == "list" else known[1:])]
            if None in items:
                return None
            if known[0] == "span" and len(found) * (items[1] - items[0]) > LONGEST_RANGE:
                raise ModelError(f"an index ranges over more than {LONGEST_RANGE:,} values")
            longer += [
                values | {name: literal(n)} for n in (items if known[0] == "list" else range(items[0], items[1] + 1))
            ]
        found = longer
    return found


def substitute(tree: Tree, values: Mapping[str, Tree]) -> Tree:
    """No binder hides another of its name, so nothing is captured."""
    if not values or not tree or tree[0] in ("n", "cell", "row"):
        return tree
    if tree[0] == "name":
        return values.get(tree[1], tree)
    return folded(tuple([substitute(part, values) if type(part) is tuple else part for part in tree]))


def walk(tree: Tree) -> Iterator[Tree]:
    pending = [tree]
    while pending:
        if part := pending.pop():
            yield part
            pending += [inner for inner in part if type(inner) is tuple]


class Definition(NamedTuple):
    parameters: tuple[str, ...]
    body: Tree
    alphabet: Tree | None = None
    ranges: tuple[tuple[int, int] | None, ...] = ()
    """For each parameter, the least and the greatest value that it may be given, if it has a range."""


class Channel(NamedTuple):
    name: str
    dimensions: tuple[int, ...]
    capacity: int
    offset: int
    """Of its buffers. Each is a count and then its messages, of which each is its length and then its fields."""
    fields: int

    @property
    def stride(self) -> int:
        return 1 + self.capacity * (1 + self.fields)


class Context(Enum):
    """Where in a run an assertion tests one of its implications."""

    EVERYWHERE = auto()
    AT_THE_START = auto()
    SOMEWHERE = auto()


class Implication(NamedTuple):
    """One in the text of an assertion or of its conditions. A fold makes several copies of it."""

    site: int
    context: Context
    untriggered: tuple[tuple[tuple[int, ...], Tree], ...]
    """For each copy, its path in the condition, and what it comes to if what follows from its trigger is false."""


class Assertion(NamedTuple):
    kind: str
    """A keyword of the language, or ltl."""
    process: Tree
    condition: Tree = TRUE
    """For reaches, what is to be reached; for ltl, the formula; for refines, the specification."""
    detail: Any = None
    """For reaches, None or (min or max, value); for refines, the model T, F or FD; for ltl, the fairness."""
    implications: tuple[Implication, ...] = ()


@dataclass
class Program:
    definitions: dict[str, Definition] = field(default_factory=dict)
    initial: list[Tree] = field(default_factory=list)
    """For each cell, its value, which may read the cells before it, or ("span", low, high) for any of those."""
    variables: dict[str, Tree] = field(default_factory=dict)
    channels: dict[str, Channel] = field(default_factory=dict)

    def definitions_for(self, *trees: Tree) -> dict[str, Definition]:
        """Return the definitions that the trees call, directly or not."""
        found: dict[str, Definition] = {}
        pending = list(trees)
        while pending:
            for part in walk(pending.pop()):
                if part[0] == "call" and len(part) == 4 and part[1] not in found and part[1] in self.definitions:
                    found[part[1]] = self.definitions[part[1]]
                    pending.append(found[part[1]].body)
        return found
