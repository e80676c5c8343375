"""Finds what the arguments of an atomic function name. Each raises Unfit if there is no such thing."""

from collections.abc import Sequence

from obligato.languages.eventb.checks.analysis import EventBAnalysis
from obligato.languages.eventb.checks.obligation_check import ObligationCheck
from obligato.languages.eventb.repair.layout import Layout, next_label
from obligato.languages.eventb.semantics.typed import Clause, Component, Context, Event, Machine
from obligato.languages.eventb.syntax.components import Element, EventSyntax
from obligato.languages.eventb.syntax.formula.builder import FormulaError
from obligato.languages.eventb.syntax.formula.parser import Category, parse
from obligato.languages.eventb.syntax.formula.tree import Formula
from obligato.repair.protocol import InvalidEdit


def formula_in(text: str, category: Category = "predicate") -> Formula:
    """Only what parses as one formula is ever written to a file."""
    try:
        return parse(text, category)
    except FormulaError as error:
        raise InvalidEdit(f"'{text}' is not one {category}: {error.message}") from None


def component_in(model: EventBAnalysis, name: str) -> Component:
    if not (found := next((part for part in (*model.given, *model.units) if part.name == name), None)):
        raise InvalidEdit(f"there is no component {name}")
    return found


def machine_in(model: EventBAnalysis, name: str) -> Machine:
    if not isinstance(found := component_in(model, name), Machine):
        raise InvalidEdit(f"{name} is not a machine")
    return found


def context_in(model: EventBAnalysis, name: str) -> Context:
    if not isinstance(found := component_in(model, name), Context):
        raise InvalidEdit(f"{name} is not a context")
    return found


def event_in(machine: Machine, name: str) -> tuple[Event, EventSyntax]:
    if not (found := next((event for event in machine.events if event.name == name), None)) or not found.syntax:
        raise InvalidEdit(f"{machine.name} has no event {name}")
    return found, found.syntax


def check_in(model: EventBAnalysis, component: str, name: str) -> ObligationCheck:
    if not (found := next((c for c in model.checks_of(component_in(model, component)) if c.name == name), None)):
        raise InvalidEdit(f"{component} has no obligation {name}")
    return found


def element_in(clauses: Sequence[Clause], own: Sequence[Element], label: str) -> Element:
    """One that is written here, and not inherited."""
    if not (found := next((c.element for c in clauses if c.label == label and c.element in own), None)):
        raise InvalidEdit(f"nothing here is labelled {label}")
    return found


def anchor(clauses: Sequence[Clause], own: Sequence[Element], label: str | None) -> Element | None:
    """An element that has an error is not among the clauses."""
    written = next((element for element in own if element.label and element.label.text == label), None)
    return written or next((c.element for c in clauses if c.label == label and c.element in own), None)


def layout_of(model: EventBAnalysis, component: Component) -> Layout:
    unit = model.units[component]
    return Layout(model.project.sources[unit.path], unit.file)


def extends(event: Event, ancestor: Event) -> bool:
    while event is not ancestor and event.syntax and event.syntax.extended and event.abstract:
        event = event.abstract[0]
    return event is ancestor


def written_labels(*groups: Sequence[Element]) -> set[str]:
    return {element.label.text for group in groups for element in group if element.label}


def label_for_event(model: EventBAnalysis, event: Event, elements: Sequence[Element], stem: str) -> str:
    """The events that inherit from this one must not have it either."""
    heirs = [other for level in model.machines for other in level.events if extends(other, event)]
    taken = {clause.label for heir in (event, *heirs) for clause in (*heir.guards, *heir.actions, *heir.witnesses)}
    return next_label(elements, stem, taken | written_labels(elements))


def labels_in(component: Component) -> set[str]:
    syntax = component.syntax
    taken = {fact.label for fact in component.facts} | {event.name.text for event in syntax.events}
    return taken | written_labels(syntax.facts, syntax.variants)
