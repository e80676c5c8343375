"""Remembers the events of a text, so that after an edit the unchanged ones are moved and not read again."""

import re
from collections.abc import Hashable, Mapping

from obligato.core.source import Location, Span
from obligato.languages.eventb.syntax.components import Element, EventSyntax, FileSyntax, KnownEvent, Name, Snippet

# To tell what an `end` is, the reader looks as far as the next line that holds anything.
_LOOKAHEAD = re.compile(r"[^\r\n]*\s*[^\r\n]*[\r\n]?")
_REST_OF_LINE = re.compile(r"[^\r\n]{0,200}")


def _heading_at(code: str, offset: int) -> str:
    match = _REST_OF_LINE.match(code, offset)
    return match.group() if match else ""


def _text_of(code: str, extent: Span) -> str:
    """Return all the text that the reading of an event depends on."""
    lookahead = _LOOKAHEAD.match(code, extent.end)
    end = lookahead.end() if lookahead else None
    return code[extent.start : end]


def remember(code: str, file: FileSyntax, states: Mapping[int, Hashable]) -> dict[str, list[KnownEvent]]:
    """Return the events that were read without a problem, by their first line.

    `states` has the reader's state at the start and at the end of each event.
    """
    known: dict[str, list[KnownEvent]] = {}
    for event in (event for component in file.components for event in component.events):
        extent, end = event.extent.span, event.keywords["end"]
        is_whole = end.start < end.end and event.name.text and not file.has_fault_near(extent)
        if is_whole and extent.start in states and states[extent.start] == states.get(end.start):
            known_event = KnownEvent(_text_of(code, extent), states[extent.start], event)
            known.setdefault(_heading_at(code, extent.start), []).append(known_event)
    return known


def recall(earlier: FileSyntax, code: str, offset: int, state: Hashable) -> EventSyntax | None:
    """Return the event at the offset, if the earlier version has the same text and read it in the same state."""
    for text, earlier_state, event in earlier.known_events.get(_heading_at(code, offset), ()):
        extent = event.extent.span
        if earlier_state == state and text == _text_of(code, Span(offset, offset + extent.end - extent.start)):
            return _moved(event, offset - extent.start) if offset != extent.start else event
    return None


def _moved(event: EventSyntax, by: int) -> EventSyntax:
    def place(location: Location) -> Location:
        path, (start, end) = location
        return Location(path, Span(start + by, end + by))

    def name(old: Name) -> Name:
        return Name(old.text, place(old.location))

    def element(old: Element) -> Element:
        formula = Snippet(old.formula.text, place(old.formula.location))
        label = name(old.label) if old.label else None
        return Element(label, formula, old.theorem, place(old.extent))

    return EventSyntax(
        name(event.name),
        place(event.extent),
        event.convergence,
        tuple(map(name, event.refines)),
        event.extended,
        tuple(map(name, event.parameters)),
        tuple(map(element, event.guards)),
        tuple(map(element, event.witnesses)),
        tuple(map(element, event.actions)),
        {word: Span(start + by, end + by) for word, (start, end) in event.keywords.items()},
    )
