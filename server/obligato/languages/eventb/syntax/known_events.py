"""Events that were read before an edit, and need only be moved."""

import re
from collections.abc import Hashable, Mapping

from obligato.core.source import Location, Span
from obligato.languages.eventb.syntax.components import Element, EventSyntax, FileSyntax, KnownEvent, Name, Snippet

# As far as the reader looks to tell what an `end` is: the next line that holds anything.
LOOKAHEAD = re.compile(r"[^\r\n]*\s*[^\r\n]*[\r\n]?")
REST_OF_LINE = re.compile(r"[^\r\n]{0,200}")


def heading_at(code: str, offset: int) -> str:
    return match.group() if (match := REST_OF_LINE.match(code, offset)) else ""


def text_of(code: str, extent: Span) -> str:
    """All that the reading of an event depends on, in the text."""
    return code[extent.start : match.end() if (match := LOOKAHEAD.match(code, extent.end)) else None]


def remember(code: str, file: FileSyntax, states: Mapping[int, Hashable]) -> dict[str, list[KnownEvent]]:
    """Those that were read with no fault. `states` has the reader's own at the start and end of each."""
    known: dict[str, list[KnownEvent]] = {}
    faults = [*file.gaps, *(problem.location.span for problem in file.problems)]
    for event in (event for component in file.components for event in component.events):
        extent, end = event.extent.span, event.keywords["end"]
        is_whole = end.start < end.end and event.name.text and not any(map(extent.touches, faults))
        if is_whole and extent.start in states and states[extent.start] == states.get(end.start):
            found = KnownEvent(text_of(code, extent), states[extent.start], event)
            known.setdefault(heading_at(code, extent.start), []).append(found)
    return known


def recall(earlier: FileSyntax, code: str, offset: int, state: Hashable) -> EventSyntax | None:
    for text, then, event in earlier.known_events.get(heading_at(code, offset), ()):
        extent = event.extent.span
        if then == state and text == text_of(code, Span(offset, offset + extent.end - extent.start)):
            return moved(event, offset - extent.start) if offset != extent.start else event
    return None


def moved(event: EventSyntax, by: int) -> EventSyntax:
    def place(location: Location) -> Location:
        path, (start, end) = location
        return Location(path, Span(start + by, end + by))

    def name(old: Name) -> Name:
        return Name(old.text, place(old.location))

    def element(old: Element) -> Element:
        formula = Snippet(old.formula.text, place(old.formula.location))
        return Element(old.label and name(old.label), formula, old.theorem, place(old.extent))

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
