"""Defines the typed program: modules, statements and commands, with every name resolved.

A site is a number that stands for a place in the text.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from obligato.languages.uclid.semantics.ops import Op, Operator
from obligato.languages.uclid.semantics.payloads import Constant, Field, Function, HasPayload, LiteralValue, Local, Path
from obligato.languages.uclid.semantics.types import BOOLEAN, UNKNOWN, Type

DEEPEST_EXPANSION = 1_000
"""A program is packed and run by recursion, so its statements, and its defines written out, nest at most so deep."""


class _ExpressionFields(NamedTuple):
    op: Operator
    type: Type
    args: tuple["Expression", ...] = ()
    value: "LiteralValue | Path | Local | Constant | Function | Field | Define | tuple[Expression, ...] | None" = None


class Expression(_ExpressionFields, HasPayload):
    """A typed expression."""

    __slots__ = ()

    @property
    def reason(self) -> str:
        return self._payload(str)

    @property
    def path(self) -> Path:
        return self._payload(tuple)

    @property
    def local(self) -> Local:
        return self._payload(Local)

    @property
    def constant(self) -> Constant:
        return self._payload(Constant)

    @property
    def define(self) -> "Define":
        return self._payload(Define)

    @property
    def bound_variables(self) -> tuple["Expression", ...]:
        return self._payload(tuple)

    def walk(self) -> Iterator["Expression"]:
        """Yield the expression and all its parts. The body of each define that it uses is entered once."""
        pending, seen = [self], set()
        while pending:
            part = pending.pop()
            yield part
            pending.extend(part.args)
            if type(part.value) is Define and part.value not in seen:
                seen.add(part.value)
                pending.append(part.value.body)


TRUE = Expression(Op.LITERAL, BOOLEAN, (), True)
BROKEN = Expression(Op.LITERAL, UNKNOWN)
"""This stands for an expression whose error has been reported."""
TEMPORAL = {Op.ALWAYS: 1, Op.EVENTUALLY: 1, Op.NEXT: 1, Op.UNTIL: 2, Op.WEAK_UNTIL: 2, Op.RELEASE: 2}
"""This gives the number of operands of each temporal operator."""
TEMPORAL_BY_NAME = {op.text: op for op in TEMPORAL}
CommandKind: TypeAlias = Literal["bmc", "induction", "verify", "auto"]
"""`auto` is a proof of all steps that nobody has chosen a method for."""


@dataclass(eq=False)
class Define:
    """The body of a `define`. Each use of it refers to this one object."""

    parameters: tuple[Expression, ...]
    body: Expression
    depth: int = field(init=False, repr=False)
    """The body nests so deep once each define in it is written out."""

    def __post_init__(self) -> None:
        self.depth = _depth_of(self.body)


def _depth_of(expression: Expression) -> int:
    inside = expression.value.depth if isinstance(expression.value, Define) else 0
    return 1 + max([inside, *map(_depth_of, expression.args)])


class Claim(NamedTuple):
    """A condition that is checked or assumed, with the site that states it."""

    site: int
    condition: Expression
    copies: tuple[int, ...] = ()
    """These are the runs that it compares, from 0. A claim about one run has none."""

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
    """Only a branch has a site."""


class If(NamedTuple):
    condition: Expression | None
    """With None, either branch may be taken."""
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
    """This site stands for the end of a round that keeps the invariants."""
    exit_site: int
    """This site stands for the end of a last round."""


class Call(NamedTuple):
    instances: tuple[str, ...]
    procedure: str
    arguments: tuple[Expression, ...]
    targets: tuple[Expression, ...]


class Advance(NamedTuple):
    """The statement `next (instance);`."""

    instance: str


class Paste(NamedTuple):
    """The use of a macro."""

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
    """This is var, input, output, sharedvar or const."""
    type: Type


class Instance(NamedTuple):
    module: "Module"
    ports: dict[str, Expression]


class Property(NamedTuple):
    name: str
    claim: Claim
    temporal: bool = False
    instances: Path = ()
    """This is the path of the instance that states it. Its claim is written for the main module all the same."""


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
        """Return the module of the instance at the path."""
        return self.instances[instances[0]].module.inside(instances[1:]) if instances else self

    def with_instances(self, path: Path = ()) -> Iterator[tuple[Path, "Module"]]:
        """Yield this module and then each instance inside it, with its path."""
        yield path, self
        for name, instance in self.instances.items():
            yield from instance.module.with_instances((*path, name))


class Column(NamedTuple):
    """An expression that `print_cex` asks to see at each step."""

    title: str
    expression: Expression


DEFAULT_DEPTH = 3
"""A command of kind `auto` searches this many steps before it tries a proof."""


@dataclass(frozen=True)
class Command:
    """A verification command: one of a control block, or one that Obligato adds."""

    kind: CommandKind
    label: str
    site: int
    depth: int = 0
    checked: tuple[Property, ...] = ()
    assumed: tuple[Property, ...] = ()
    """These are the hypotheses of its induction step. Whatever it does not check itself, another command must prove."""
    procedure: str = ""
    macros: tuple[tuple[str, Block], ...] = ()
    """These are the macros that have been given another body."""
    columns: tuple[Column, ...] = ()
    instances: Path = ()
    """This is the path of the instance whose procedure it verifies."""
    only: tuple[int, ...] | None = None
    """These are the sites in the code that it is meant to check, where other commands cover the rest."""
    is_further: bool = False
    """This is true if no control block has asked for it."""


@dataclass(frozen=True)
class Program:
    """A main module, with all else that its commands need."""

    main: Module
    foreign_axioms: tuple[Claim, ...]
    """These are the axioms of earlier modules that mention no state."""
    instance_properties: tuple[Property, ...] = ()
    """There is one of these for each property of each instance."""

    @property
    def all_properties(self) -> tuple[Property, ...]:
        return (*self.main.properties, *self.instance_properties)

    def axioms(self) -> list[Claim]:
        """Return the axioms of the main module, of its instances and of the modules before it, each once."""
        own = (axiom for _, module in self.main.with_instances() for axiom in module.axioms)
        return list({axiom.site: axiom for axiom in (*self.foreign_axioms, *own)}.values())
