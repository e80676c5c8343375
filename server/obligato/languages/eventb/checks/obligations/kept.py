"""Keeps the obligations of a component across edits, so that those which have only moved are not generated again.

A proof relies on this: an obligation that is kept although its event or facts have changed would be a stale one.
"""

from collections.abc import Hashable
from typing import NamedTuple

from obligato.languages.eventb.checks.obligations.components import obligations_in
from obligato.languages.eventb.checks.obligations.obligation import Obligation, Statement
from obligato.languages.eventb.semantics.typed import Clause, Component, Context, Event, Machine, with_dependencies


class Unplaced(NamedTuple):
    """This is an obligation with no reference to one version of the text."""

    name: str
    statement: Statement
    clause: int | None
    """This is an index into `_clauses_for` its event."""
    is_on_event: bool
    """If this is set, it is reported on its event, and otherwise on its clause."""
    obstacle: str


def surroundings_of(component: Component) -> Hashable:
    """Return all that the obligations and transitions depend on, apart from source positions and events."""
    parts: list[Hashable] = []
    for part in with_dependencies(component):
        parts += [part.name, tuple(map(_wording, part.facts))]
        if isinstance(part, Context):
            parts.append(tuple(part.types.items()))
        else:
            parts += [tuple(part.variables.items()), tuple(map(_wording, part.variants))]
            parts += [len(part.syntax.variants), part.variants_intact]
    return tuple(parts)


def _wording(clause: Clause) -> Hashable:
    # Equal formulas can differ in their spans and bound names, but not if their texts are equal too.
    return clause.label, clause.theorem, clause.formula, clause.element and clause.element.formula.text


def generate(component: Component, event: Event | None) -> list[Unplaced]:
    """Return the obligations about the event. With no event, return those that are about none."""
    indices = {clause: index for index, clause in enumerate(_clauses_for(component, event))}
    return [
        Unplaced(
            obligation.name,
            obligation.statement,
            indices[obligation.clause] if obligation.clause else None,
            event is not None and obligation.location == event.location,
            obligation.obstacle,
        )
        for obligation in obligations_in(component, event)
    ]


def place(unplaced: list[Unplaced], component: Component, event: Event | None) -> list[Obligation]:
    """Return the obligations for this version of the component and the event."""
    clauses, obligations = _clauses_for(component, event), []
    for name, statement, index, is_on_event, obstacle in unplaced:
        clause = None if index is None else clauses[index]
        owner = event if is_on_event else clause
        assert owner
        obligations.append(Obligation(name, statement, component, event, clause, owner.location, obstacle))
    return obligations


def _clauses_for(component: Component, event: Event | None) -> list[Clause]:
    """Return each clause that an obligation of the event can be made from."""
    clauses = list(component.facts)
    if isinstance(component, Machine):
        clauses += component.variants
    if event:
        for one in (event, *event.abstract):
            clauses += (*one.guards, *one.witnesses, *one.actions)
    return clauses
