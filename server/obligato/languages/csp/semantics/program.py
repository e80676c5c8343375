"""Defines a lowered CSP# model, in which every name is resolved: its program and its assertions."""

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import ClassVar, NamedTuple, TypeAlias, assert_never

from obligato.languages.csp.semantics.formula_trees import Formula
from obligato.languages.csp.semantics.process_trees import Call, ListedEvent, Process
from obligato.languages.csp.semantics.trees import Tree, walk
from obligato.languages.csp.semantics.value_trees import TRUE, Bounds, Value, Variable
from obligato.search.ltl import Fairness


class Definition(NamedTuple):
    parameters: tuple[str, ...]
    body: Process
    alphabet: tuple[ListedEvent, ...] | None = None
    ranges: tuple[Bounds | None, ...] = ()
    """Each parameter has its range here, or None."""


class Channel(NamedTuple):
    name: str
    dimensions: tuple[int, ...]
    capacity: int
    offset: int
    """Its buffers start at this cell. A buffer is a count and then messages. A message is a length and then fields."""
    fields: int

    @property
    def stride(self) -> int:
        """Return how many cells one buffer takes."""
        return 1 + self.capacity * (1 + self.fields)


class AnyValue(Tree):
    """This is the initial value `*`, which gives one initial state for each value within the bounds."""

    bounds: Bounds


InitialValue: TypeAlias = Value | AnyValue


@dataclass
class Program:
    definitions: dict[str, Definition] = field(default_factory=dict)
    initial: list[InitialValue] = field(default_factory=list)
    """Each cell has its initial value here, which may read the cells before it."""
    variables: dict[str, Variable] = field(default_factory=dict)
    channels: dict[str, Channel] = field(default_factory=dict)

    def definitions_for(self, *trees: Tree) -> dict[str, Definition]:
        """Return the definitions that the trees call, directly or not."""
        called: dict[str, Definition] = {}
        pending = list(trees)
        while pending:
            for part in walk(pending.pop()):
                if isinstance(part, Call) and part.name not in called and part.name in self.definitions:
                    called[part.name] = self.definitions[part.name]
                    pending.append(called[part.name].body)
        return called


class Context(Enum):
    """A context says where in a run an assertion tests one of its implications."""

    EVERYWHERE = auto()
    AT_THE_START = auto()
    SOMEWHERE = auto()


class ImplicationCopy(NamedTuple):
    path: tuple[int, ...]
    """This leads from the top of the claim to the copy. Each number chooses an operand, counted from 0."""
    untriggered: Formula | Value
    """The copy comes to this if what follows from its trigger is false."""


class Implication(NamedTuple):
    """An implication is in the text of an assertion or of its conditions. A fold makes several copies of it."""

    site: int
    context: Context
    copies: tuple[ImplicationCopy, ...]


class AssertionKind(StrEnum):
    DEADLOCK_FREE = "deadlockfree"
    NONTERMINATING = "nonterminating"
    DIVERGENCE_FREE = "divergencefree"
    DETERMINISTIC = "deterministic"
    REACHES = "reaches"
    REFINES = "refines"
    LTL = "ltl"


FORBIDDING_DEADLOCK = frozenset({AssertionKind.DEADLOCK_FREE, AssertionKind.NONTERMINATING})


class RefinementModel(Enum):
    TRACES = "T"
    FAILURES = "F"
    FAILURES_DIVERGENCES = "FD"


class Optimum(NamedTuple):
    """An optimum is the `with min(measure)` or `with max(measure)` of a `reaches`."""

    is_minimum: bool
    measure: Value


@dataclass(frozen=True)
class KeywordAssertion:
    """This assertion is one keyword, such as `deadlockfree`."""

    process: Process
    kind: AssertionKind


@dataclass(frozen=True)
class Reaches:
    kind: ClassVar[AssertionKind] = AssertionKind.REACHES
    process: Process
    condition: Value
    optimum: Optimum | None
    implications: tuple[Implication, ...]


@dataclass(frozen=True)
class Refines:
    kind: ClassVar[AssertionKind] = AssertionKind.REFINES
    process: Process
    specification: Process
    model: RefinementModel


@dataclass(frozen=True)
class Satisfies:
    kind: ClassVar[AssertionKind] = AssertionKind.LTL
    process: Process
    formula: Formula
    implications: tuple[Implication, ...]
    fairness: Fairness = Fairness.NONE


SafetyAssertion: TypeAlias = KeywordAssertion | Reaches
"""One breadth-first search decides all such assertions on a process."""
Assertion: TypeAlias = KeywordAssertion | Reaches | Refines | Satisfies


def claim_of(assertion: Assertion) -> Tree:
    """Return the condition, specification or formula that the assertion holds its process to, or else true."""
    match assertion:
        case KeywordAssertion():
            return TRUE
        case Reaches():
            return assertion.condition
        case Refines():
            return assertion.specification
        case Satisfies():
            return assertion.formula
        case _:
            assert_never(assertion)


def claim_and_measure(assertion: Assertion) -> tuple[Tree, ...]:
    """Return every tree of the assertion but its process."""
    if isinstance(assertion, Reaches) and assertion.optimum:
        return assertion.condition, assertion.optimum.measure
    return (claim_of(assertion),)
