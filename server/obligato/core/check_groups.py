"""Sums up the places in a model that get one status for several checks, such as an invariant or an event."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from obligato.core.checks import Check, Premise
from obligato.core.messages import listing
from obligato.core.outcomes import Conditional, Outcomes, Proved, display_status
from obligato.core.sanity_checks import SanityCheck
from obligato.core.source import Location
from obligato.core.statuses import DisplayStatus, tally, worst

_MOST_NAMED = 2


class Summary(NamedTuple):
    status: DisplayStatus
    text: str


@dataclass(frozen=True)
class CheckGroup:
    name: str
    component: str
    location: Location
    checks: Sequence[Check]
    is_claim: bool = True
    """It is true or false, as an invariant is. An event only gathers checks."""
    premises: Sequence[Premise] = ()
    """The group holds only if these do, besides its checks and all that those rest on."""
    has_errors: bool = False
    """Static errors keep some of those checks from being made."""
    wording: Callable[[Outcomes], Summary] | None = None
    """This is the language's own way to sum up the checks."""
    sanity_check: SanityCheck | None = None
    """If this is set, the group has no checks, and shows the result of the sanity check."""


def _condition_text(dependencies: Sequence[Check], component: str) -> str:
    """Return a phrase such as "if enter/inv2/INV holds". A check of another component is named with it."""
    if not dependencies:
        return "if the errors are mended"
    names = [
        check.name if check.component == component else f"{check.name} of {check.component}"
        for check in dependencies[: _MOST_NAMED + 1]
    ]
    if len(dependencies) > _MOST_NAMED + 1:
        names[_MOST_NAMED:] = [f"{len(dependencies) - _MOST_NAMED} more"]
    return f"if {listing(names)} {'holds' if len(names) == 1 else 'hold'}"


def conditional_text(outcome: Conditional, component: str) -> str:
    """Return a phrase such as "proved, if enter/inv2/INV holds"."""
    return f"{display_status(outcome.if_they_hold).label}, {_condition_text(outcome.dependencies, component)}"


def summarise(group: CheckGroup, outcomes: Outcomes) -> Summary:
    """Sum up the checks of a group. The result is never better than that of a check which does not pass."""
    counts = Counter(display_status(outcomes.own(check)) for check in group.checks)
    if group.wording:
        summary = group.wording(outcomes)
        status = worst(outcomes.status(check) for check in group.checks)
        if not status.passes and summary.status.passes:
            return Summary(status, status.label)
        return summary
    if not worst(counts).is_conclusive:
        return Summary(worst(counts), tally(counts))
    if group.has_errors:
        text = "proved, if the errors are mended" if group.checks else "not checked: it has errors"
        return Summary(DisplayStatus.ERRORS, text)
    if not group.is_claim and not group.checks:
        return Summary(DisplayStatus.NOTHING_TO_PROVE, "nothing to prove")
    text = "proved" if group.is_claim else tally(counts)
    outcome = outcomes.given([*group.premises, *outcomes.premises_of(group.checks)], Proved())
    if isinstance(outcome, Conditional):
        text += f", {_condition_text(outcome.dependencies, group.component)}"
    return Summary(display_status(outcome), text)
