"""Defines contexts and machines as they were written, in text or in XML. Formulas are still text here."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from obligato.core.problems import Problem
from obligato.core.source import Location, Span
from obligato.languages.eventb.syntax.span_index import SpanIndex

INITIALISATION = "INITIALISATION"
PROOF_EXTENSIONS = (".bpo", ".bps")
CAMILLEX_EXTENSIONS = (".bumx", ".bucx")


class Convergence(IntEnum):
    """The statuses of an event are ordered from the weakest to the strongest."""

    ORDINARY = 0
    ANTICIPATED = 1
    CONVERGENT = 2


class Name(NamedTuple):
    text: str
    location: Location


@dataclass(frozen=True)
class Snippet:
    """A snippet is the text of a formula or comment. In a formula, comments are blanked and XML escapes decoded."""

    text: str
    location: Location
    offsets: tuple[int, ...] = ()
    """These say where each character, and the end, is in the file. There are none if no character was decoded."""

    def locate(self, span: Span) -> Location:
        """Return the place in the file of a span of this text."""
        start, end = (min(offset, len(self.text)) for offset in span)
        if self.offsets:
            return Location(self.location.path, Span(self.offsets[start], self.offsets[end]))
        return Location(self.location.path, Span(self.location.span.start + start, self.location.span.start + end))


@dataclass(frozen=True)
class Element:
    """An element is an axiom, invariant, variant, guard, witness or action."""

    label: Name | None
    formula: Snippet
    theorem: bool
    extent: Location
    is_implied: bool = False
    """This is set if a typed declaration stands for it. Its label and its formula then start at the declared name."""

    @property
    def location(self) -> Location:
        """Return where to report something about this element: at its label, or at its formula if it has none."""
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
    """This says where each clause's keyword first stands. It is empty for XML."""
    is_implied: bool = False
    """This is set for an INITIALISATION that is not written, and only holds the values of typed declarations."""

    @property
    def elements(self) -> tuple[Element, ...]:
        return (*self.guards, *self.witnesses, *self.actions)

    @cached_property
    def wording(self) -> Hashable:
        """Return all that the event says, without where it says it."""
        names = [tuple([name.text for name in names]) for names in (self.refines, self.parameters)]
        clauses = [
            tuple([(one.label and one.label.text, one.formula.text, one.theorem) for one in elements])
            for elements in (self.guards, self.witnesses, self.actions)
        ]
        return self.name.text, self.convergence, self.extended, *names, *clauses


class ClauseSyntax(NamedTuple):
    """A clause of a component is a keyword and all that follows it up to the next one."""

    keyword: str
    """This is the standard spelling, such as `variables` for `var`."""
    keyword_span: Span
    extent: Span
    is_single: bool
    """This is set if the keyword takes only one name or element, as `variable` and `axiom` do."""


@dataclass(frozen=True)
class ComponentSyntax:
    name: Name
    extent: Location
    is_machine: bool
    contexts: tuple[Name, ...] = ()
    """These are the contexts that it extends or sees."""
    refines: tuple[Name, ...] = ()
    sets: tuple[Name, ...] = ()
    identifiers: tuple[Name, ...] = ()
    """These are its constants or its variables."""
    facts: tuple[Element, ...] = ()
    """These are its axioms or its invariants, theorems included."""
    variants: tuple[Element, ...] = ()
    events: tuple[EventSyntax, ...] = ()
    keywords: Mapping[str, Span] = field(default_factory=dict)
    clauses: tuple[ClauseSyntax, ...] = ()
    """These are in the order of the text. There are none for XML."""
    initial_values: tuple[Element, ...] = ()
    """These are the actions that typed declarations stand for. Its INITIALISATION has them too."""

    @property
    def kind(self) -> str:
        return "machine" if self.is_machine else "context"

    def clause_at(self, offset: int) -> ClauseSyntax | None:
        """Return the last clause whose keyword ends at or before the offset."""
        return next((clause for clause in reversed(self.clauses) if clause.keyword_span.end <= offset), None)


class KnownEvent(NamedTuple):
    """An event that was read without a problem is kept, so that it need not be read again after an edit elsewhere."""

    text: str
    state: Hashable
    """This is the state that the reader was in when it read the event."""
    event: EventSyntax


@dataclass(frozen=True)
class FileSyntax:
    components: tuple[ComponentSyntax, ...] = ()
    problems: tuple[Problem, ...] = ()
    comments: tuple[Snippet, ...] = ()
    gaps: tuple[Span, ...] = ()
    """These parts could not be read. What surrounds one may not mean what it seems to."""
    is_xml: bool = False
    is_ascii: bool = False
    """This is set for a text that spells no operator in Unicode."""
    comment_spans: tuple[Span, ...] = ()
    """These are the spans of the comments. In a text, they take in the characters that open and close each."""
    known_events: Mapping[str, Sequence[KnownEvent]] = field(default_factory=dict, compare=False, repr=False)
    """These events, listed by their first line, speed up the reading of the next version of the file."""

    @cached_property
    def _gap_index(self) -> SpanIndex[Span]:
        return SpanIndex((gap, gap) for gap in self.gaps)

    @cached_property
    def _problem_index(self) -> SpanIndex[Problem]:
        return SpanIndex((problem.location.span, problem) for problem in self.problems)

    def gaps_in(self, span: Span) -> list[Span]:
        return [gap for gap in self._gap_index.touching(span) if gap.start < span.end and span.start < gap.end]

    def has_gap(self, span: Span) -> bool:
        return bool(self.gaps and self.gaps_in(span))

    def has_fault_near(self, span: Span) -> bool:
        """Return whether a gap or a problem touches the span."""
        return bool(self._gap_index.touching(span) or self._problem_index.touching(span))

    def problems_from(self, start: int, end: int) -> list[Problem]:
        """Return the problems that start at `start` or later, and before `end`."""
        touching = self._problem_index.touching(Span(start, end))
        return [problem for problem in touching if start <= problem.location.span.start < end]
