"""Typed modules with every name resolved. A site is a number that stands for a place in the text."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from obligato.uclid.types import BOOLEAN, UNKNOWN, Type


class Expression(NamedTuple):
    """`op` is an SMT-LIB operator, or one of these, with what `value` then holds:

    literal: the value · local: its number · state, primed: its path, through instances · constant: module and path
    function: module, name and the reason why it cannot be run, if any · define: the Define · group
    construct, is: the constructor · field: the constructor, if any, and the index · update: the index
    slice · constant_array · forall, exists, finite_forall, finite_exists: the locals · pattern
    old · history: how far back · trace: the copy, from 0 · unsupported: why · G, F, X, U, W, R
    """

    op: str
    type: Type
    args: tuple["Expression", ...] = ()
    value: Any = None

    def walk(self) -> Iterator["Expression"]:
        """Into the bodies of defines too, each once."""
        pending, seen = [self], set()
        while pending:
            yield (part := pending.pop())
            pending.extend(part.args)
            if part.op == "define" and id(part.value) not in seen:
                seen.add(id(part.value))
                pending.append(part.value.body)


TRUE = Expression("literal", BOOLEAN, (), True)
BROKEN = Expression("literal", UNKNOWN)
TEMPORAL = {"G": 1, "F": 1, "X": 1, "U": 2, "W": 2, "R": 2}


@dataclass(eq=False)
class Define:
    parameters: tuple[Expression, ...]
    body: Expression


class Claim(NamedTuple):
    site: int
    condition: Expression
    copies: tuple[int, ...] = ()
    """The runs that it compares, from 0. Empty for a claim about one."""


class Assign(NamedTuple):
    targets: tuple[Expression, ...]
    values: tuple[Expression, ...]
    site: int = -1


class Assert(NamedTuple):
    claim: Claim


class Assume(NamedTuple):
    claim: Claim


class Havoc(NamedTuple):
    target: Expression


class Block(NamedTuple):
    statements: tuple["Statement", ...] = ()
    locals: tuple[Expression, ...] = ()
    site: int | None = None
    """For a branch."""


class If(NamedTuple):
    condition: Expression | None
    """None chooses freely."""
    then: Block
    otherwise: Block


class For(NamedTuple):
    variable: Expression
    values: range
    body: Block


class While(NamedTuple):
    condition: Expression
    on_entry: tuple[Claim, ...]
    on_iteration: tuple[Claim, ...]
    body: Block


class Call(NamedTuple):
    instances: tuple[str, ...]
    procedure: str
    arguments: tuple[Expression, ...]
    targets: tuple[Expression, ...]


class Advance(NamedTuple):
    instance: str


class Paste(NamedTuple):
    macro: str


Statement: TypeAlias = Assign | Assert | Assume | Havoc | Block | If | For | While | Call | Advance | Paste


@dataclass(eq=False)
class Procedure:
    name: str
    parameters: tuple[Expression, ...]
    results: tuple[Expression, ...]
    inline: bool = True
    requires: tuple[Claim, ...] = ()
    ensures: tuple[Claim, ...] = ()
    modifies: tuple[str, ...] = ()
    body: Block = field(default_factory=Block)


class Variable(NamedTuple):
    kind: str
    """var, input, output, sharedvar or const."""
    type: Type


class Instance(NamedTuple):
    module: "Module"
    ports: dict[str, Expression]


class Property(NamedTuple):
    name: str
    claim: Claim
    temporal: bool = False


@dataclass(eq=False)
class Module:
    name: str
    variables: dict[str, Variable] = field(default_factory=dict)
    instances: dict[str, Instance] = field(default_factory=dict)
    procedures: dict[str, Procedure] = field(default_factory=dict)
    macros: dict[str, Block] = field(default_factory=dict)
    axioms: list[Claim] = field(default_factory=list)
    properties: list[Property] = field(default_factory=list)
    init: Block = field(default_factory=Block)
    next: Block = field(default_factory=Block)

    def inside(self, instances: tuple[str, ...]) -> "Module":
        return self.instances[instances[0]].module.inside(instances[1:]) if instances else self


class Column(NamedTuple):
    title: str
    expression: Expression


@dataclass(frozen=True)
class Command:
    kind: str
    """bmc, induction, verify, or auto for a model that asks for nothing."""
    label: str
    site: int
    depth: int = 0
    checked: tuple[Property, ...] = ()
    assumed: tuple[Property, ...] = ()
    procedure: str = ""
    macros: tuple[tuple[str, Block], ...] = ()
    """Those that have been given another body."""
    columns: tuple[Column, ...] = ()


@dataclass(frozen=True)
class Program:
    main: Module
    foreign_axioms: tuple[Claim, ...]
    """Those of earlier modules that mention no state."""
