"""Contexts and machines after static checking. A faulty element is left out, and what it spoils is flagged."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from obligato.core.source import Location
from obligato.languages.eventb.syntax.components import (
    INITIALISATION,
    ComponentSyntax,
    Convergence,
    Element,
    EventSyntax,
)
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, assigned
from obligato.languages.eventb.syntax.formula.types import Type


@dataclass(frozen=True, eq=False)
class Clause:
    label: str
    formula: Formula
    mark: Location
    element: Element | None = None
    """None when the checker supplied the clause."""

    @property
    def theorem(self) -> bool:
        return bool(self.element and self.element.theorem)


@dataclass(frozen=True, eq=False)
class Context:
    syntax: ComponentSyntax
    contexts: tuple["Context", ...]
    """All that it extends, directly or not, ancestors first."""
    types: Mapping[str, Type | None]
    """Its own sets and constants. None for one that nothing types."""
    facts: tuple[Clause, ...]
    complete: bool
    """No axiom was lost to an error, here or in an ancestor."""

    @property
    def name(self) -> str:
        return self.syntax.name.text


@dataclass(frozen=True, eq=False)
class Event:
    """An extended event holds what it inherits too."""

    name: str
    mark: Location
    syntax: EventSyntax | None
    convergence: Convergence
    abstract: tuple["Event", ...]
    parameters: Mapping[str, Type | None]
    guards: tuple[Clause, ...]
    witnesses: tuple[Clause, ...]
    actions: tuple[Clause, ...]
    complete: bool
    """No guard was lost to an error."""
    intact: bool
    """Nothing else was lost, here or in the abstract events: what the event does is known."""

    @property
    def is_initialisation(self) -> bool:
        return self.name == INITIALISATION

    @cached_property
    def assigned(self) -> dict[str, Formula]:
        return {variable.value: variable for action in self.actions for variable in assigned(action.formula)}


@dataclass(frozen=True, eq=False)
class Machine:
    syntax: ComponentSyntax
    contexts: tuple[Context, ...]
    abstract: "Machine | None"
    variables: Mapping[str, Type | None]
    facts: tuple[Clause, ...]
    variants: tuple[Clause, ...]
    events: tuple[Event, ...]
    complete: bool
    """No axiom or invariant was lost to an error, here or further up."""
    variants_intact: bool

    @property
    def name(self) -> str:
        return self.syntax.name.text

    def chain(self) -> list["Machine"]:
        """From the most abstract machine down to this one."""
        machines = [self]
        while above := machines[-1].abstract:
            machines.append(above)
        return machines[::-1]


Component: TypeAlias = Context | Machine


def foundation(component: Component) -> Iterator[Component]:
    """The components whose facts this one may assume, in Rodin's order, and last itself."""
    yield from component.contexts
    yield from component.chain() if isinstance(component, Machine) else [component]


def witness_value(witness: Clause) -> Formula | None:
    """E, for a witness that is exactly `label = E`."""
    if witness.formula.op is Op.EQUAL:
        subject, value = witness.formula.args
        if subject.op is Op.IDENTIFIER and subject.value == witness.label and witness.label not in value.free:
            return value
    return None
