"""Spells out CamilleX's typed declarations, under the labels that CamilleX gives the results.

`variable x : T = E` stands for the invariant `@x-typeof x ∈ T` and the initial action `@x-init x ≔ E`.
`constant k : T = E` stands for the axioms `@k-typeof k ∈ T` and `@k-def k = E`.
"""

from dataclasses import replace
from typing import NamedTuple

from obligato.core.source import Location, Span
from obligato.languages.eventb.syntax.components import (
    INITIALISATION,
    ComponentSyntax,
    Element,
    EventSyntax,
    Name,
    Snippet,
)


class Part(NamedTuple):
    """A part of a declaration is its type or its value."""

    label_suffix: str
    operator: str


TYPE = Part("-typeof", "∈")
CONSTANT_VALUE = Part("-def", "=")
INITIAL_VALUE = Part("-init", "≔")
PARTS = (TYPE, CONSTANT_VALUE, INITIAL_VALUE)


def implied_element(name: Name, part: Part, sign: Span, expression: Snippet) -> Element:
    """Return the element for one part. Spaces keep each word of its formula at the offset that it has in the file."""
    start, (expression_start, end) = name.location.span.start, expression.location.span
    head = name.text.ljust(sign.start - start) + part.operator
    extent = Location(name.location.path, Span(start, end))
    formula = Snippet(head.ljust(expression_start - start) + expression.text, extent)
    return Element(Name(name.text + part.label_suffix, name.location), formula, False, extent, is_implied=True)


def expression_of(element: Element) -> Span:
    """Return where the type or the value of an implied element is in its formula."""
    text = element.formula.text
    operator = min(text.index(part.operator) for part in PARTS if part.operator in text)
    return Span(len(text) - len(text[operator + 1 :].lstrip()), len(text))


def spelt_out(element: Element) -> str:
    """Return the formula of an element. That of an implied one is without the spaces that keep its offsets."""
    text = element.formula.text
    if not element.is_implied:
        return text
    start = expression_of(element).start
    head = text[:start].rstrip()
    return f"{head[:-1].rstrip()} {head[-1]} {text[start:]}"


def with_initial_values(machine: ComponentSyntax) -> ComponentSyntax:
    """Return the machine with its initial values among the actions of INITIALISATION, which is added if need be."""
    values, events = machine.initial_values, list(machine.events)
    if not values:
        return machine
    for index, event in enumerate(events):
        if event.name.text == INITIALISATION:
            events[index] = replace(event, actions=event.actions + values)
            return replace(machine, events=tuple(events))
    path, start = values[0].extent.path, values[0].extent.span.start
    clause = next(clause for clause in machine.clauses if clause.extent.start <= start < clause.extent.end)
    name = Name(INITIALISATION, Location(path, clause.keyword_span))
    implied = EventSyntax(name, Location(path, clause.extent), actions=values, is_implied=True)
    return replace(machine, events=(implied, *events))
