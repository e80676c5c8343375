"""Looks up what the arguments of an atomic function name. The `…_in` functions raise InvalidEdit if there is none."""

from collections.abc import Sequence

from obligato.languages.eventb.checks.analysis import EventBAnalysis
from obligato.languages.eventb.checks.obligation_check import ObligationCheck
from obligato.languages.eventb.repair.layout import Layout, next_label
from obligato.languages.eventb.semantics.typed import Clause, Component, Context, Event, Machine
from obligato.languages.eventb.syntax.components import Element, EventSyntax
from obligato.languages.eventb.syntax.formula.builder import FormulaError
from obligato.languages.eventb.syntax.formula.parser import Category, parse
from obligato.languages.eventb.syntax.formula.tree import Formula
from obligato.repair.functions import InvalidEdit


def formula_in(text: str, category: Category = "predicate") -> Formula:
    """Parse the text. Only what parses as one formula is ever written to a file."""
    try:
        return parse(text, category)
    except FormulaError as error:
        raise InvalidEdit(f"'{text}' is not one {category}: {error.message}") from None


def component_in(model: EventBAnalysis, name: str) -> Component:
    for component in (*model.given, *model.units):
        if component.name == name:
            return component
    raise InvalidEdit(f"there is no component {name}")


def machine_in(model: EventBAnalysis, name: str) -> Machine:
    component = component_in(model, name)
    if not isinstance(component, Machine):
        raise InvalidEdit(f"{name} is not a machine")
    return component


def context_in(model: EventBAnalysis, name: str) -> Context:
    component = component_in(model, name)
    if not isinstance(component, Context):
        raise InvalidEdit(f"{name} is not a context")
    return component


def event_in(machine: Machine, name: str) -> tuple[Event, EventSyntax]:
    event = next((event for event in machine.events if event.name == name), None)
    if not event or not event.syntax:
        raise InvalidEdit(f"{machine.name} has no event {name}")
    return event, event.syntax


def check_in(model: EventBAnalysis, component: str, name: str) -> ObligationCheck:
    for check in model.checks_of(component_in(model, component)):
        if check.name == name:
            return check
    raise InvalidEdit(f"{component} has no obligation {name}")


def element_in(clauses: Sequence[Clause], own: Sequence[Element], label: str) -> Element:
    """Return the element with this label. It must be among the `own` elements, and not inherited."""
    for clause in clauses:
        if clause.label == label and clause.element and clause.element in own:
            return clause.element
    raise InvalidEdit(f"nothing here is labelled {label}")


def anchor(clauses: Sequence[Clause], own: Sequence[Element], label: str | None) -> Element | None:
    """Return the element with this label, or None.

    The written elements are searched first, because one that has an error is not among the clauses.
    """
    written = next((element for element in own if element.label and element.label.text == label), None)
    return written or next((c.element for c in clauses if c.label == label and c.element in own), None)


def layout_of(model: EventBAnalysis, component: Component) -> Layout:
    unit = model.units[component]
    return Layout(model.project.sources[unit.path], unit.file)


def _extends(event: Event, ancestor: Event) -> bool:
    while event is not ancestor and event.syntax and event.syntax.extended and event.abstract:
        event = event.abstract[0]
    return event is ancestor


def _written_labels(*groups: Sequence[Element]) -> set[str]:
    return {element.label.text for group in groups for element in group if element.label}


def label_for_event(model: EventBAnalysis, event: Event, elements: Sequence[Element], stem: str) -> str:
    """Return a label that is free in the event, and in the events that inherit from it."""
    extending = [other for level in model.machines for other in level.events if _extends(other, event)]
    taken = {
        clause.label for other in (event, *extending) for clause in (*other.guards, *other.actions, *other.witnesses)
    }
    return next_label(elements, stem, taken | _written_labels(elements))


def labels_in(component: Component) -> set[str]:
    syntax = component.syntax
    taken = {fact.label for fact in component.facts} | {event.name.text for event in syntax.events}
    return taken | _written_labels(syntax.facts, syntax.variants)
