"""Defines contexts and machines as they are after static checking.

A faulty element is left out. The flags `complete` and `intact` then say what cannot be relied on.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

from obligato.core.source import Location
from obligato.languages.eventb.semantics.sequent import Hypothesis
from obligato.languages.eventb.syntax.components import (
    INITIALISATION,
    ComponentSyntax,
    Convergence,
    Element,
    EventSyntax,
)
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, assigned
from obligato.languages.eventb.syntax.formula.types import Type


@dataclass(frozen=True, eq=False)
class Clause:
    """A clause is a typed axiom, invariant, variant, guard, witness or action."""

    label: str
    formula: Formula
    location: Location
    """This is where to report something about the clause."""
    element: Element | None = None
    """This is None if the checker supplied the clause."""

    @property
    def theorem(self) -> bool:
        return bool(self.element and self.element.theorem)


@dataclass(frozen=True, eq=False)
class _Component:
    syntax: ComponentSyntax
    facts: tuple[Clause, ...]
    """These are its own axioms or invariants, theorems included."""

    @property
    def name(self) -> str:
        return self.syntax.name.text

    @cached_property
    def hypotheses(self) -> tuple[Hypothesis, ...]:
        """Return a hypothesis for each fact. They are shared, so that each is hashed and packed once."""
        return tuple(Hypothesis(fact.label, fact.formula, self.name) for fact in self.facts)


@dataclass(frozen=True, eq=False)
class Context(_Component):
    contexts: tuple["Context", ...]
    """These are all the contexts that it extends, directly or not, ancestors first."""
    types: Mapping[str, Type | None]
    """These are the types of its own sets and constants, with None for one that nothing types."""
    complete: bool
    """This says that no axiom was lost to an error, here or in an ancestor."""


@dataclass(frozen=True, eq=False)
class Event:
    """An extended event also holds the parameters, guards and actions that it inherits."""

    name: str
    location: Location
    syntax: EventSyntax | None
    """This is None for an INITIALISATION that the checker supplied."""
    convergence: Convergence
    abstract: tuple["Event", ...]
    parameters: Mapping[str, Type | None]
    guards: tuple[Clause, ...]
    witnesses: tuple[Clause, ...]
    actions: tuple[Clause, ...]
    complete: bool
    """This says that no guard was lost to an error."""
    intact: bool
    """This says that nothing else was lost, here or in the abstract events, so what the event does is known."""
    meaning: object = field(default_factory=object)
    """Versions of an event share this only if they, and all that they refine, differ in nothing but their places."""

    @property
    def is_initialisation(self) -> bool:
        return self.name == INITIALISATION

    @cached_property
    def assigned(self) -> dict[str, Formula]:
        return {variable.value: variable for action in self.actions for variable in assigned(action.formula)}


@dataclass(frozen=True, eq=False)
class Machine(_Component):
    contexts: tuple[Context, ...]
    abstract: "Machine | None"
    variables: Mapping[str, Type | None]
    variants: tuple[Clause, ...]
    events: tuple[Event, ...]
    complete: bool
    """This says that no axiom or invariant was lost to an error, here or in what the machine builds on."""
    variants_intact: bool
    """This says that no variant was lost to an error."""

    @cached_property
    def events_by_name(self) -> Mapping[str, Event]:
        return {event.name: event for event in self.events}

    @cached_property
    def variable_formulas(self) -> tuple[Formula, ...]:
        """Return the variables as formulas. They are shared, so that the key of each is computed once."""
        return tuple(make.identifier(name, type_) for name, type_ in self.variables.items())

    def chain(self) -> list["Machine"]:
        """Return the chain of refinements, from the most abstract machine down to this one."""
        machines = [self]
        while above := machines[-1].abstract:
            machines.append(above)
        return machines[::-1]


Component: TypeAlias = Context | Machine


def with_dependencies(component: Component) -> Iterator[Component]:
    """Yield the components whose facts this one may assume, in Rodin's order, and last the component itself."""
    yield from component.contexts
    if isinstance(component, Machine):
        yield from component.chain()
    else:
        yield component


def witness_value(witness: Clause) -> Formula | None:
    """Return E if the witness is exactly `label = E`, and E does not mention the label."""
    if witness.formula.op is Op.EQUAL:
        subject, value = witness.formula.args
        if subject.op is Op.IDENTIFIER and subject.value == witness.label and witness.label not in value.free:
            return value
    return None
