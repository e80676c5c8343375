"""What may be typed at a place."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import partial

from obligato.core.names import CompletionContext, Declaration, SymbolKind
from obligato.core.source import Source, Span
from obligato.languages.eventb.ide.declarations import EventPart, Part
from obligato.languages.eventb.ide.formulas import scope_of, written_in
from obligato.languages.eventb.semantics.linker import Linker
from obligato.languages.eventb.syntax.components import INITIALISATION, Element

STEMS = {"axioms": "axm", "invariants": "inv", "theorems": "thm", "where": "grd", "then": "act"}
WITH_FORMULAS = (*STEMS, "variant", "with")


def is_inside(keywords: Mapping[str, Span], offset: int) -> bool:
    """What lacks its `end` goes on to the end of the text."""
    if not keywords or offset < keywords["opening"].end:
        return False
    return offset <= keywords["end"].start or keywords["end"].start == keywords["end"].end


def clause_at(keywords: Mapping[str, Span], offset: int) -> str:
    return max((span, word) for word, span in keywords.items() if span.end <= offset and word != "end")[1]


def completion_context(parts: Sequence[Part], linker: Linker, source: Source, offset: int) -> CompletionContext:
    if not (part := next((part for part in parts[::-1] if is_inside(part.syntax.keywords, offset)), None)):
        return CompletionContext(places=["file"])
    started = [event for event in part.events if event.syntax.extent.span.start < offset][-1:]
    event = next((event for event in started if is_inside(event.syntax.keywords, offset)), None)
    clause = clause_at((event or part).syntax.keywords, offset) if event or not started else "events"
    starts_line, text = not source.lead(offset).strip(), source.text
    places = ["event" if event else part.syntax.kind] * (starts_line or clause not in WITH_FORMULAS)
    found = CompletionContext({}, places, (), source[part.syntax.keywords["opening"]].isupper())
    if text[offset - 1 : offset] == "@":
        return CompletionContext(witnessed(event) if event and clause == "with" else {})
    if clause not in WITH_FORMULAS:
        return found._replace(visible=in_event_list(event, clause) if event else in_list(part, clause, linker))
    visible = scope_of(event, clause == "with") if event else part.symbols
    before = Span(len(text[:offset].rstrip()), offset)
    for _, written in written_in(part, before):
        visible = written.visible_at(offset)
    may_be_abstract = clause in ("invariants", "theorems", "with")
    variables = part.variables | (part.abstract.variables if part.abstract and may_be_abstract else {})
    visible = {name: one for name, one in visible.items() if one.sort is not SymbolKind.VARIABLE or name in variables}
    labels = [next_label(STEMS[clause], part, event)] if starts_line and clause in STEMS else []
    return found._replace(visible=visible, places=[*places, "formula"], labels=labels)


def next_label(stem: str, part: Part, event: EventPart | None) -> str:
    taken = [label.name for owner in ((event, *event.bases) if event else (part,)) for label in owner.labels]
    last = max((int(digits[1]) for name in taken if (digits := re.fullmatch(rf"{stem}(\d{{1,9}})", name))), default=0)
    elements: Collection[Element] = (*event.syntax.guards, *event.syntax.actions) if event else part.syntax.facts
    has_colon = any(part.source[e.label.location.span].endswith(":") for e in elements if e.label)
    return f"@{stem}{last + 1}{':' * has_colon}"


def witnessed(event: EventPart) -> dict[str, Declaration]:
    part, dropped = event.part, {n: p for n, p in event.abstract_parameters.items() if n not in event.parameters}
    above = part.abstract.variables if part.abstract else {}
    return dropped | {f"{name}'": variable for name, variable in above.items() if name not in part.variables}


def in_event_list(event: EventPart, clause: str) -> dict[str, Declaration]:
    if clause in ("refines", "extends") and event.part.abstract:
        is_initial = event.declaration.name == INITIALISATION
        events = event.part.abstract.events_by_name.items()
        return {name: other.declaration for name, other in events if (name == INITIALISATION) == is_initial}
    return {n: p for n, p in event.abstract_parameters.items() if clause == "any" and n not in event.parameters}


def in_list(part: Part, clause: str, linker: Linker) -> dict[str, Declaration]:
    if clause == "variables" and part.abstract:
        return {name: variable for name, variable in part.abstract.variables.items() if name not in part.variables}
    if clause not in ("sees", "extends", "refines"):
        return {}
    others = [unit.syntax for unit in linker.beside(part.source.path) if unit.syntax.extent != part.syntax.extent]
    return {
        name: Declaration(name, SymbolKind.COMPONENT, place, other.extent, partial(str, f"{other.kind} {name}"))
        for other in others
        for name, place in [other.name]
        if name and other.is_machine == (clause == "refines")
    }
