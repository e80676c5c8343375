"""Measures how far verified models cover and fulfil a document of requirements."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from obligato.core.check_groups import conditional_text
from obligato.core.checks import Check, Element
from obligato.core.codes import Code
from obligato.core.messages import counted
from obligato.core.outcomes import Conditional, Proved, display_status
from obligato.core.source import Location
from obligato.core.statuses import DisplayStatus
from obligato.requirements.document import Requirement
from obligato.requirements.traceability import trace_requirements
from obligato.verify.summaries import summary_of
from obligato.verify.verification import Verification

# An assertion of CSP# may name an event that the process does not have.
_HOLDS_FOR_NO_REASON = (Code.VACUOUS_PROPERTY, Code.UNKNOWN_EVENT)
_DEAD = (Code.DEAD_EVENT, Code.UNREACHABLE)


class Fulfilment(StrEnum):
    """Says how far a requirement is met, from worst to best.

    A requirement has the worst of its elements' values, except that a proof outweighs a mere statement.
    """

    UNCOVERED = "uncovered"
    BROKEN = "broken"
    FAILING = "failing"
    VACUOUS = "vacuous"
    WAIVED = "waived"
    OPEN = "open"
    BOUNDED = "bounded"
    CONDITIONAL = "conditional"
    PROVED = "proved"
    STATED = "stated"

    @property
    def shown_as(self) -> DisplayStatus:
        """Return the status whose icon and colour it has."""
        return next((status for status, own in _BY_STATUS.items() if own is self), DisplayStatus.UNKNOWN)


_FULFILLED = (Fulfilment.CONDITIONAL, Fulfilment.PROVED, Fulfilment.STATED)
_BY_STATUS = {
    DisplayStatus.PROVED: Fulfilment.PROVED,
    DisplayStatus.EXPECTED: Fulfilment.PROVED,
    DisplayStatus.NOTHING_TO_PROVE: Fulfilment.STATED,
    DisplayStatus.CONDITIONAL: Fulfilment.CONDITIONAL,
    DisplayStatus.CONDITIONAL_ON_ACCEPTED: Fulfilment.CONDITIONAL,
    DisplayStatus.BOUNDED: Fulfilment.BOUNDED,
    DisplayStatus.WAIVED: Fulfilment.WAIVED,
    DisplayStatus.VACUOUS: Fulfilment.VACUOUS,
    DisplayStatus.REFUTED: Fulfilment.FAILING,
    DisplayStatus.UNEXPECTEDLY_VALID: Fulfilment.FAILING,
    DisplayStatus.ERRORS: Fulfilment.BROKEN,
}
"""Any other status leaves a requirement open."""


class Entry(NamedTuple):
    requirement: Requirement
    status: Fulfilment
    reason: str
    places: Sequence[Location]
    """These are where its elements are or, if it has none, where it is mentioned."""
    elements: Sequence[Element]


class Rate(NamedTuple):
    part: int
    whole: int

    def __str__(self) -> str:
        # Rounded down, so that 100% means all.
        return f"{1000 * self.part // self.whole / 10:g}% ({self.part} of {self.whole})" if self.whole else "–"


@dataclass(frozen=True)
class Coverage:
    RATE_NAMES = "PDR is the proof discharge rate, RC is requirement coverage, and RF is requirement fulfilment."

    entries: Sequence[Entry]
    pdr: Rate
    """The proof discharge rate is the share of the checks that are proved."""
    refinement_pdr: Rate
    """This is the same rate for the checks of refinement alone."""

    @property
    def rc(self) -> Rate:
        """Return the requirement coverage: the share of the requirements that some sound element states."""
        missing = (Fulfilment.UNCOVERED, Fulfilment.BROKEN)
        return Rate(sum(entry.status not in missing for entry in self.entries), len(self.entries))

    @property
    def rf(self) -> Rate:
        """Return the requirement fulfilment: the share of the requirements that are proved or stated."""
        return Rate(sum(entry.status in _FULFILLED for entry in self.entries), len(self.entries))

    @property
    def is_complete(self) -> bool:
        return all(entry.status in (Fulfilment.PROVED, Fulfilment.STATED) for entry in self.entries)

    def __str__(self) -> str:
        counts = Counter(entry.status for entry in self.entries)
        kinds = ", ".join(f"{counts[status]} {status}" for status in reversed(_FULFILLED) if counts[status])
        refinement = f"; refinement PDR {self.refinement_pdr}" if self.refinement_pdr.whole else ""
        figures = f"PDR {self.pdr}{refinement}; RC {self.rc}; RF {self.rf}"
        return f"{figures}: {kinds}" if kinds else figures


def _findings(element: Element, verification: Verification) -> Iterator[tuple[Fulfilment, str]]:
    """Yield each thing that is known of how far the element is proved, with the reason."""
    outcomes, places = verification.outcomes, (element.extent, *element.reach)
    check_groups = [
        group
        for group in verification.analysis.check_groups
        if not group.sanity_check and any(place.encloses(group.location) for place in places)
    ]
    checks = [check for group in check_groups for check in group.checks]
    if not element.is_checked:
        yield Fulfilment.BROKEN, "the model has errors"
    if element.is_disabled:
        yield Fulfilment.VACUOUS, "its event is switched off"
    group_places = [group.location for group in check_groups]
    inside = (element.extent, *group_places)
    for problem in verification.problems:
        if problem.code in _DEAD and any(problem.location.encloses(place) for place in inside):
            yield Fulfilment.VACUOUS, problem.message
        if problem.code in _HOLDS_FOR_NO_REASON and any(map(problem.location.touches, group_places)):
            yield Fulfilment.VACUOUS, problem.message
    for check in checks:
        if (status := outcomes.status(check)) in (DisplayStatus.VACUOUS, DisplayStatus.WAIVED):
            yield _BY_STATUS[status], f"{check.name} is {status.label}"
    for group in check_groups:
        status, text = summary_of(group, verification)
        # That an axiom is well defined is no proof of it.
        has_proof = not all(check.is_about_definedness for check in group.checks)
        if has_proof or not status.is_conclusive:
            yield _BY_STATUS.get(status, Fulfilment.OPEN), f"{group.name}: {text}"
    if checks and isinstance(outcome := outcomes.given(element.premises, Proved()), Conditional):
        yield Fulfilment.CONDITIONAL, conditional_text(outcome, checks[0].component)
    if verification.has_contradiction and all(check.is_about_definedness for check in checks):
        yield Fulfilment.VACUOUS, "the model contradicts itself"
    yield Fulfilment.STATED, "it gives nothing to prove"


def _rate_of(checks: Sequence[tuple[Verification, Check]]) -> Rate:
    return Rate(sum(display_status(part.outcomes.own(check)).is_conclusive for part, check in checks), len(checks))


def _is_tautology(element: Element, verification: Verification) -> bool:
    """Return whether all that speaks for the element is true of every model."""
    marked = [problem.location for problem in verification.problems if problem.code is Code.TAUTOLOGY]
    places = element.reach or (element.extent,)
    is_marked = all(any(place.touches(other) for other in marked) for place in places)
    check_groups = [
        group.location for group in verification.analysis.check_groups if element.extent.encloses(group.location)
    ]
    return is_marked and len(check_groups) <= 1


def _entry_for(
    requirement: Requirement, tied: Sequence[tuple[Element, Verification]], mentions: Sequence[Location]
) -> Entry:
    elements = [element for element, _ in tied]
    if not elements:
        reason = "it is only mentioned, and tags no element" if mentions else "no label or comment names it"
        return Entry(requirement, Fulfilment.UNCOVERED, reason, mentions, elements)
    # A tautology is no evidence, but it does no harm beside an element that is.
    evidence = [finding for pair in tied if not _is_tautology(*pair) for finding in _findings(*pair)]
    if not evidence:
        evidence = [(Fulfilment.VACUOUS, "what states it is true of every model")]
    order = list(Fulfilment)
    status, reason = min(evidence, key=lambda finding: order.index(finding[0]))
    if status is Fulfilment.PROVED:
        reason = f"by {counted(len(elements), 'element')}"
    return Entry(requirement, status, reason, [element.extent for element in elements], elements)


def coverage(verifications: Sequence[Verification], requirements: Sequence[Requirement]) -> Coverage:
    tied = [(part, trace_requirements(part.analysis.contents, part.project, requirements)) for part in verifications]
    entries = []
    for requirement in requirements:
        own = [(element, part) for part, by_id in tied for element in by_id[requirement.id].elements]
        mentions = [mention for _, by_id in tied for mention in by_id[requirement.id].mentions]
        entries.append(_entry_for(requirement, own, mentions))
    checks = [(verification, check) for verification in verifications for check in verification.own_checks]
    return Coverage(entries, _rate_of(checks), _rate_of([pair for pair in checks if pair[1].is_about_refinement]))
