"""Components as they were written, in text or XML. Formulas are still text here."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from obligato.core.problems import Problem
from obligato.core.source import Location, Span

INITIALISATION = "INITIALISATION"


class Convergence(IntEnum):
    """From weakest to strongest."""

    ORDINARY = 0
    ANTICIPATED = 1
    CONVERGENT = 2


class Name(NamedTuple):
    text: str
    location: Location


@dataclass(frozen=True)
class Snippet:
    """A formula's text, with comments blanked and XML escapes decoded."""

    text: str
    location: Location
    offsets: tuple[int, ...] = ()
    """Where each character, and the end, is in the file. Empty when they simply follow each other."""

    def locate(self, span: Span) -> Location:
        start, end = (min(offset, len(self.text)) for offset in span)
        if self.offsets:
            return Location(self.location.path, Span(self.offsets[start], self.offsets[end]))
        return Location(self.location.path, Span(self.location.span.start + start, self.location.span.start + end))


@dataclass(frozen=True)
class Element:
    """An axiom, invariant, variant, guard, witness or action."""

    label: Name | None
    formula: Snippet
    theorem: bool
    extent: Location

    @property
    def mark(self) -> Location:
        return self.label.location if self.label else self.formula.location


@dataclass(frozen=True)
class EventSyntax:
    name: Name
    extent: Location
    convergence: Convergence = Convergence.ORDINARY
    refines: tuple[Name, ...] = ()
    extended: bool = False
    parameters: tuple[Name, ...] = ()
    guards: tuple[Element, ...] = ()
    witnesses: tuple[Element, ...] = ()
    actions: tuple[Element, ...] = ()
    keywords: Mapping[str, Span] = field(default_factory=dict)
    """The first place of each clause's keyword, in text."""


@dataclass(frozen=True)
class ComponentSyntax:
    name: Name
    extent: Location
    is_machine: bool
    contexts: tuple[Name, ...] = ()
    """Those that it extends or sees."""
    refines: tuple[Name, ...] = ()
    sets: tuple[Name, ...] = ()
    identifiers: tuple[Name, ...] = ()
    """Constants or variables."""
    facts: tuple[Element, ...] = ()
    """Axioms or invariants."""
    variants: tuple[Element, ...] = ()
    events: tuple[EventSyntax, ...] = ()
    keywords: Mapping[str, Span] = field(default_factory=dict)

    @property
    def kind(self) -> str:
        return "machine" if self.is_machine else "context"


class KnownEvent(NamedTuple):
    text: str
    state: Hashable
    """Of the reader that read it."""
    event: EventSyntax


@dataclass(frozen=True)
class FileSyntax:
    components: tuple[ComponentSyntax, ...] = ()
    problems: tuple[Problem, ...] = ()
    comments: tuple[Snippet, ...] = ()
    gaps: tuple[Span, ...] = ()
    """Text that could not be read. What surrounds it may mean something else than it seems to."""
    is_xml: bool = False
    known_events: Mapping[str, Sequence[KnownEvent]] = field(default_factory=dict, compare=False, repr=False)
    """By their first line, for the reading of the next version."""

    def has_gap(self, span: Span) -> bool:
        return any(gap.start < span.end and span.start < gap.end for gap in self.gaps)
