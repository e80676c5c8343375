"""Puts outcomes into words, for both front ends."""

from collections.abc import Sequence
from typing import assert_never

from obligato.core.check_groups import CheckGroup, Summary, conditional_text, summarise
from obligato.core.checks import Check, Guard
from obligato.core.messages import counted
from obligato.core.outcomes import Conditional, Outcome, Vacuous
from obligato.core.sanity_checks import Clear, Finding, SanityResult, Undecided
from obligato.core.statuses import DisplayStatus
from obligato.core.verdicts import Verdict, bindings
from obligato.verify.verification import Verification


def reason_for(verdict: Verdict) -> str:
    """Return the reason for a verdict, on one line."""
    counterexample = verdict.counterexample
    if not counterexample:
        return verdict.reason
    falsehood = verdict.reason
    if counterexample.false_part:
        falsehood = f"{counterexample.false_part} is false"
        if counterexample.values:
            falsehood += f" when {bindings(counterexample.values)}"
    return f"{falsehood}; {verdict.triage.summary}" if verdict.triage else falsehood


def reason_for_outcome(check: Check, verdict: Verdict, outcome: Outcome) -> str:
    if isinstance(outcome, Vacuous):
        return "its hypotheses contradict each other"
    if isinstance(outcome, Conditional):
        return conditional_text(outcome, check.component)
    return reason_for(verdict)


def summary_of(subject: CheckGroup, verification: Verification) -> Summary:
    if subject.sanity_check:
        return _summary_of_axioms(verification.sanity_results.get(subject.sanity_check))
    summary = summarise(subject, verification.outcomes)
    if subject.is_claim and summary.status.passes and not subject.checks and verification.has_contradiction:
        return Summary(DisplayStatus.VACUOUS, DisplayStatus.VACUOUS.label)
    return summary


def _summary_of_axioms(result: SanityResult | None) -> Summary:
    match result:
        case None:
            return Summary(DisplayStatus.PENDING, "checking")
        case Clear():
            return Summary(DisplayStatus.PROVED, "satisfiable")
        case Finding():
            return Summary(DisplayStatus.VACUOUS, "contradictory")
        case Undecided():
            return Summary(DisplayStatus.CONDITIONAL_ON_ACCEPTED, "not shown to be satisfiable")
        case _:
            assert_never(result)


def usage(guard: Guard, users: Sequence[Check], undecided: Sequence[Check]) -> str:
    """Say which obligations need the guard, and of which that is not known."""
    event = guard.name.removesuffix(guard.label)

    def names(checks: Sequence[Check]) -> str:
        return ", ".join(check.name.removeprefix(event).removesuffix("/INV") for check in checks)

    text = f"needed by {names(users)}" if users else "needed by no proved obligation of this event"
    if undecided:
        text += f"; not known for {counted(len(undecided), 'other')}: {names(undecided)}"
    return text
