"""Typed modules with every name resolved. A site is a number that stands for a place in the text."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from obligato.languages.uclid.semantics.types import BOOLEAN, UNKNOWN, Type


class Expression(NamedTuple):
    """`op` is an SMT-LIB operator, or one of these, with what `value` then holds:

    literal: the value · local: its number · state, primed: its path, through instances · constant: module and path
    function: module, name and the reason why it cannot be run, if any · define: the Define · group
    construct, is: the constructor · field: the constructor, if any, and the index · update: the index
    slice · constant_array · forall, exists, finite_forall, finite_exists: the locals · pattern
    old · history: how far back · trace: the copy, from 0 · unsupported: why · G, F, X, U, W, R
    inside: the path of the instance in which its argument is read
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
Path: TypeAlias = tuple[str, ...]
"""The names that lead to an instance, or to a variable."""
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

    @property
    def traces(self) -> int:
        """Return how many runs side by side it needs, which is 0 for a claim that names no trace."""
        return self.copies[-1] + 1 if self.copies else 0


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
    round_site: int
    """It stands for the end of a round that keeps the invariants."""
    exit_site: int
    """It stands for the end of a last round."""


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
    site: int
    parameters: tuple[Expression, ...]
    results: tuple[Expression, ...]
    inline: bool = True
    requires: tuple[Claim, ...] = ()
    ensures: tuple[Claim, ...] = ()
    modifies: tuple[str, ...] = ()
    body: Block = field(default_factory=Block)

    @property
    def has_body(self) -> bool:
        return bool(self.body.statements)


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
    instances: Path = ()
    """The instance that states it. Its claim is written for the main module all the same."""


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

    def with_instances(self, path: Path = ()) -> Iterator[tuple[Path, "Module"]]:
        """Yield itself and then each instance inside it, with its path."""
        yield path, self
        for name, instance in self.instances.items():
            yield from instance.module.with_instances((*path, name))


class Column(NamedTuple):
    title: str
    expression: Expression


@dataclass(frozen=True)
class Command:
    kind: str
    """bmc, induction, verify, or auto for a proof of all steps that nobody has chosen a method for."""
    label: str
    site: int
    depth: int = 0
    checked: tuple[Property, ...] = ()
    assumed: tuple[Property, ...] = ()
    """The hypotheses of its induction step. Whatever it does not check itself, another command must prove."""
    procedure: str = ""
    macros: tuple[tuple[str, Block], ...] = ()
    """Those that have been given another body."""
    columns: tuple[Column, ...] = ()
    instances: Path = ()
    """The instance whose procedure it verifies."""
    only: tuple[int, ...] | None = None
    """The sites in the code that it is meant to check, where other commands cover the rest."""
    is_further: bool = False
    """No control block has asked for it."""


@dataclass(frozen=True)
class Program:
    main: Module
    foreign_axioms: tuple[Claim, ...]
    """Those of earlier modules that mention no state."""
    instance_properties: tuple[Property, ...] = ()
    """One for each property of each instance."""

    @property
    def all_properties(self) -> tuple[Property, ...]:
        return (*self.main.properties, *self.instance_properties)

    def axioms(self) -> list[Claim]:
        """Return those of the main module, of its instances and of the modules before it, each once."""
        own = (axiom for _, module in self.main.with_instances() for axiom in module.axioms)
        return list({axiom.site: axiom for axiom in (*self.foreign_axioms, *own)}.values())
