"""Works out what may be typed at a place in a text: which names, which kinds of keyword and which label."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import partial

from obligato.core.names import CompletionContext, Declaration, SymbolKind
from obligato.core.source import Source, Span
from obligato.languages.eventb.ide.declarations import ComponentNames, EventNames
from obligato.languages.eventb.ide.formulas import formulas_touching, scope_of
from obligato.languages.eventb.semantics.linker import Linker
from obligato.languages.eventb.syntax.components import INITIALISATION, ComponentSyntax, Element, EventSyntax

_STEMS = {"axioms": "axm", "invariants": "inv", "theorems": "thm", "where": "grd", "then": "act"}
_TYPE_OR_VALUE = "typed declaration"
_WITH_FORMULAS = (*_STEMS, "variant", "with", _TYPE_OR_VALUE)
_SIGN = re.compile("[:∈=]")


def _is_inside(keywords: Mapping[str, Span], offset: int) -> bool:
    """Return whether the offset is inside the component or event. One with no `end` goes on to the end of the text."""
    if not keywords or offset < keywords["opening"].end:
        return False
    return offset <= keywords["end"].start or keywords["end"].start == keywords["end"].end


def _clause_at(keywords: Mapping[str, Span], offset: int) -> str:
    """Return the last keyword before the offset."""
    return max((span, word) for word, span in keywords.items() if span.end <= offset and word != "end")[1]


def _component_clause_at(syntax: ComponentSyntax, source: Source, offset: int, event: EventSyntax | None) -> str:
    """Return the clause that the offset is in. `event` is the last one before it."""
    clause = syntax.clause_at(offset)
    if event and (not clause or clause.extent.start < event.extent.span.start):
        return "events"
    if not clause:
        return "opening"
    is_declaration = clause.is_single and clause.keyword in ("constants", "variables")
    if is_declaration and source.lead(offset).strip() and _SIGN.search(source.text, clause.extent.start, offset):
        return _TYPE_OR_VALUE
    return clause.keyword


def completion_context(
    components: Sequence[ComponentNames], linker: Linker, source: Source, offset: int
) -> CompletionContext:
    component = next(
        (component for component in components[::-1] if _is_inside(component.syntax.keywords, offset)), None
    )
    if not component:
        return CompletionContext(places=["file"])
    events = component.syntax.events
    started = [index for index, other in enumerate(events) if other.keywords and other.extent.span.start < offset][-1:]
    event = next((component.event_at(index) for index in started if _is_inside(events[index].keywords, offset)), None)
    if event:
        clause = _clause_at(event.syntax.keywords, offset)
    else:
        clause = _component_clause_at(component.syntax, source, offset, events[started[0]] if started else None)
    starts_line, text = not source.lead(offset).strip(), source.text
    places = []
    if starts_line or clause not in _WITH_FORMULAS:
        places.append("event" if event else component.syntax.kind)
    context = CompletionContext({}, places, (), source[component.syntax.keywords["opening"]].isupper())
    if text[offset - 1 : offset] == "@":
        return CompletionContext(_witness_candidates(event) if event and clause == "with" else {})
    if clause not in _WITH_FORMULAS:
        return context._replace(
            visible=_event_list_candidates(event, clause)
            if event
            else _component_list_candidates(component, clause, linker)
        )
    visible = scope_of(event, clause == "with") if event else component.symbols
    before = Span(len(text[:offset].rstrip()), offset)
    for _, formula in formulas_touching(component, before):
        visible = formula.visible_at(offset)
    may_be_abstract = clause in ("invariants", "theorems", "with")
    variables = component.variables | (component.abstract.variables if component.abstract and may_be_abstract else {})
    visible = {name: one for name, one in visible.items() if one.kind is not SymbolKind.VARIABLE or name in variables}
    labels = [_next_label(_STEMS[clause], component, event)] if starts_line and clause in _STEMS else []
    return context._replace(visible=visible, places=[*places, "formula"], labels=labels)


def _next_label(stem: str, component: ComponentNames, event: EventNames | None) -> str:
    """Return the label with the next free number, and with a colon if its neighbours have one."""
    labels = [label for owner in (event, *event.bases) for label in owner.labels] if event else component.labels
    numbered = (re.fullmatch(rf"{stem}(\d{{1,9}})", label.name) for label in labels)
    last = max((int(match[1]) for match in numbered if match), default=0)
    elements: Collection[Element] = (*event.syntax.guards, *event.syntax.actions) if event else component.syntax.facts
    has_colon = any(component.source[e.label.location.span].endswith(":") for e in elements if e.label)
    label = f"@{stem}{last + 1}"
    return f"{label}:" if has_colon else label


def _witness_candidates(event: EventNames) -> dict[str, Declaration]:
    """Return the names that a witness of the event may be for."""
    component = event.component
    dropped = {name: one for name, one in event.abstract_parameters.items() if name not in event.parameters}
    abstract_variables = component.abstract.variables if component.abstract else {}
    return dropped | {
        f"{name}'": variable for name, variable in abstract_variables.items() if name not in component.variables
    }


def _event_list_candidates(event: EventNames, clause: str) -> dict[str, Declaration]:
    """Return the names that may be added to a list in an event, such as the one after `refines`."""
    if clause in ("refines", "extends") and event.component.abstract:
        is_initial = event.declaration.name == INITIALISATION
        abstract = event.component.abstract
        return {
            name: abstract.event_at(index).declaration
            for name, index in abstract.event_indices.items()
            if (name == INITIALISATION) == is_initial
        }
    return {n: p for n, p in event.abstract_parameters.items() if clause == "any" and n not in event.parameters}


def _component_list_candidates(component: ComponentNames, clause: str, linker: Linker) -> dict[str, Declaration]:
    """Return the names that may be added to a list in a component, such as the one after `sees`."""
    if clause == "variables" and component.abstract:
        return {
            name: variable for name, variable in component.abstract.variables.items() if name not in component.variables
        }
    if clause not in ("sees", "extends", "refines"):
        return {}
    others = [
        unit.syntax for unit in linker.beside(component.source.path) if unit.syntax.extent != component.syntax.extent
    ]
    return {
        name: Declaration(name, SymbolKind.COMPONENT, place, other.extent, partial(str, f"{other.kind} {name}"))
        for other in others
        for name, place in [other.name]
        if name and other.is_machine == (clause == "refines")
    }
