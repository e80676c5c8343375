"""How far verified models cover and fulfil a document of requirements."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from obligato.core.checks import Check, Element
from obligato.core.prose import counted, listing
from obligato.core.verdicts import Status
from obligato.workspace.requirements import Requirement
from obligato.workspace.summaries import Summaries, standing
from obligato.workspace.ties import ties
from obligato.workspace.verification import Verification

DISCHARGED = (Status.PROVED, "expected")
DEAD = ("dead-event", "unreachable")


class Fulfilment(StrEnum):
    """From worst to best. A requirement has the worst of its elements, but that a proof outweighs a statement."""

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


FULFILLED = (Fulfilment.CONDITIONAL, Fulfilment.PROVED, Fulfilment.STATED)
BY_SIGN = {"✓": Fulfilment.PROVED, "✓?": Fulfilment.CONDITIONAL, "≈": Fulfilment.BOUNDED, "✗": Fulfilment.FAILING}
BY_STANDING = {"vacuous": Fulfilment.VACUOUS, "waived": Fulfilment.WAIVED}


class Entry(NamedTuple):
    requirement: Requirement
    status: Fulfilment
    reason: str
    elements: Sequence[Element]


class Rate(NamedTuple):
    part: int
    whole: int

    def __str__(self) -> str:
        # Rounded down, so that 100% means all.
        return f"{1000 * self.part // self.whole / 10:g}% ({self.part} of {self.whole})" if self.whole else "–"


@dataclass(frozen=True)
class Coverage:
    entries: Sequence[Entry]
    pdr: Rate
    refinement_pdr: Rate

    @property
    def rc(self) -> Rate:
        missing = (Fulfilment.UNCOVERED, Fulfilment.BROKEN)
        return Rate(sum(entry.status not in missing for entry in self.entries), len(self.entries))

    @property
    def rf(self) -> Rate:
        return Rate(sum(entry.status in FULFILLED for entry in self.entries), len(self.entries))

    @property
    def is_complete(self) -> bool:
        return all(entry.status in (Fulfilment.PROVED, Fulfilment.STATED) for entry in self.entries)

    def __str__(self) -> str:
        counts = Counter(entry.status for entry in self.entries)
        kinds = ", ".join(f"{counts[status]} {status}" for status in reversed(FULFILLED) if counts[status])
        refinement = f"; refinement PDR {self.refinement_pdr}" * bool(self.refinement_pdr.whole)
        return f"PDR {self.pdr}{refinement}; RC {self.rc}; RF {self.rf}" + f": {kinds}" * bool(kinds)


def findings(element: Element, summaries: Summaries) -> Iterator[tuple[Fulfilment, str]]:
    verification, places = summaries.verification, (element.extent, *element.reach)
    subjects = [s for s in verification.analysis.subjects if any(place.encloses(s.location) for place in places)]
    checks = [check for subject in subjects for check in subject.checks]
    if not element.is_checked:
        yield Fulfilment.BROKEN, "the model has errors"
    if element.is_disabled:
        yield Fulfilment.VACUOUS, "its event is switched off"
    inside = (element.extent, *(subject.location for subject in subjects))
    for problem in verification.problems:
        if problem.code in DEAD and any(problem.location.encloses(place) for place in inside):
            yield Fulfilment.VACUOUS, problem.message
    for check in checks:
        if (word := standing(verification, check)) in BY_STANDING:
            yield BY_STANDING[word], f"{check.name} is {word}"
    for subject in subjects:
        sign, text = summaries.of(subject)
        is_excused = {standing(verification, check) for check in subject.checks} - {Status.PROVED} == {"waived"}
        # That an axiom is well defined is no proof of it.
        has_proof = not all(check.is_about_definedness for check in subject.checks)
        if (has_proof or sign != "✓") and not is_excused:
            yield BY_SIGN.get(sign, Fulfilment.OPEN), f"{subject.name}: {text}"
    if doubts := summaries.unproved(element.rests_on) if checks and element.rests_on else ():
        yield Fulfilment.CONDITIONAL, f"proved, if {listing((check.name for check in doubts), limit=2)} can be"
    if verification.has_contradiction and all(check.is_about_definedness for check in checks):
        yield Fulfilment.VACUOUS, "the model contradicts itself"
    yield Fulfilment.STATED, "it gives nothing to prove"


def rate_of(checks: Sequence[tuple[Verification, Check]]) -> Rate:
    return Rate(sum(standing(*pair) in DISCHARGED for pair in checks), len(checks))


def coverage(verifications: Sequence[Verification], requirements: Sequence[Requirement]) -> Coverage:
    tied = [(Summaries(v), ties(v.analysis.contents, v.project, requirements)) for v in verifications]
    entries, order = [], list(Fulfilment)
    for requirement in requirements:
        own = [(element, summaries) for summaries, found in tied for element in found[requirement.id]]
        found = [finding for pair in own for finding in findings(*pair)]
        status, reason = min(found, key=lambda f: order.index(f[0]), default=(order[0], "no label or comment names it"))
        reason = f"by {counted(len(own), 'element')}" if status is Fulfilment.PROVED else reason
        entries.append(Entry(requirement, status, reason, [element for element, _ in own]))
    checks = [(verification, check) for verification in verifications for check in verification.analysis.checks]
    return Coverage(entries, rate_of(checks), rate_of([pair for pair in checks if pair[1].is_about_refinement]))
