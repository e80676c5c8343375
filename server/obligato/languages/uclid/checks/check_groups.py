"""Sums up the checks of each property, assertion and clause of a contract as one status."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from functools import partial

from obligato.core.check_groups import CheckGroup, Summary
from obligato.core.checks import Check
from obligato.core.messages import listing
from obligato.core.outcomes import Bounded, Conditional, Outcomes, Pending, Proved, Refuted, Vacuous, display_status
from obligato.core.source import Location
from obligato.core.statuses import DisplayStatus, worst
from obligato.core.verdicts import Reachability, Status
from obligato.languages.uclid.checks.command_check import UclidCheck
from obligato.languages.uclid.checks.jobs import Job
from obligato.languages.uclid.checks.systems import System
from obligato.languages.uclid.semantics.sites import SiteKind


def check_groups_of(
    systems: Sequence[System], checks: Sequence[UclidCheck], given: Collection[str]
) -> list[CheckGroup]:
    """Return a group for each place in the given files at which checks are shown."""
    at: dict[Location, list[UclidCheck]] = defaultdict(list)
    for check in checks:
        at[check.location].append(check)
    for system in systems:
        for site, restating in system.restated.items():
            same = (check for check in checks if check.job.program is system.program and check.slot.site == restating)
            at[system.lowered.sites[site].location] += same
    return [
        CheckGroup(own[0].group, own[0].component, location, own, wording=partial(_summary, own))
        for location, own in sorted(at.items())
        if own and location.path in given
    ]


def _summary(checks: Sequence[UclidCheck], outcomes: Outcomes) -> Summary:
    """Sum up the checks of one claim.

    A claim is as good as it is in its worst setting: an instance, a body of a macro, or a procedure that has it.
    """
    if failure := _real_failure(checks, outcomes):
        return failure
    if any(isinstance(outcomes.own(check), Pending) for check in checks):
        return Summary(DisplayStatus.PENDING, "checking")
    settings: dict[Hashable, dict[Job, list[UclidCheck]]] = defaultdict(lambda: defaultdict(list))
    for check in checks:
        job, command = check.job, check.job.command
        setting = id(job.program), check.slot.site, command.instances, command.procedure, command.macros
        settings[setting][job].append(check)
    summaries = [_best_of(list(by_job.values()), outcomes) for by_job in settings.values()]
    status = worst(summary.status for summary in summaries)
    return next(summary for summary in summaries if summary.status is status)


def _real_failure(checks: Sequence[UclidCheck], outcomes: Outcomes) -> Summary | None:
    """Return the first failure in a run from the start. One in an induction step counts if triage has found a run."""
    for check in sorted(checks, key=lambda check: (check.slot.phase == "step", check.step)):
        verdict = outcomes.verdicts.get(check)
        if not verdict or not isinstance(outcomes.own(check), Refuted):
            continue
        if check.slot.phase != "step":
            return Summary(DisplayStatus.REFUTED, verdict.reason)
        if verdict.triage and verdict.triage.reachability is Reachability.REACHABLE and verdict.counterexample:
            return Summary(DisplayStatus.REFUTED, f"fails at step {len(verdict.counterexample.trace) - 1}")
    return None


def _best_of(by_job: Sequence[Sequence[UclidCheck]], outcomes: Outcomes) -> Summary:
    """Sum up the commands that check one claim in one setting. None of them can make up for one that fails."""
    unmet = [check for checks in by_job for check in checks if not isinstance(outcomes.own(check), Proved | Bounded)]
    if unmet:
        status = worst(display_status(outcomes.own(check)) for check in unmet)
        return _failure(next(check for check in unmet if display_status(outcomes.own(check)) is status), outcomes)
    summaries = [_success(checks, outcomes) for checks in by_job]
    failing = [summary for _, summary in summaries if not summary.status.passes]
    return failing[0] if failing else max(summaries, key=lambda pair: (pair[1].status.is_conclusive, pair[0]))[1]


def _failure(check: UclidCheck, outcomes: Outcomes) -> Summary:
    outcome, verdict = outcomes.own(check), outcomes.verdicts[check]
    status = display_status(outcome)
    if isinstance(outcome, Vacuous):
        return Summary(status, status.label)
    if isinstance(outcome, Refuted):
        return Summary(status, verdict.reason)
    if verdict.status is Status.CUT_SHORT:
        return Summary(status, f"not proved: holds to depth {verdict.depth}")
    return Summary(status, f"{status.label}: {verdict.reason}")


def _success(checks: Sequence[UclidCheck], outcomes: Outcomes) -> tuple[float, Summary]:
    """Return how deep the checks of one command go, and their summary."""
    verdicts = [outcomes.verdicts[check] for check in checks]
    # The last step of a bounded search is proved only by a run without a limit, which speaks for all steps.
    if any(verdict.status is Status.PROVED for verdict in verdicts):
        depth, text = float("inf"), "proved"
        outcome = outcomes.given(outcomes.premises_of(checks), Proved())
    else:
        depth = max(verdict.depth or 0 for verdict in verdicts)
        text, outcome = f"holds to depth {depth}", outcomes.given(outcomes.premises_of(checks), Bounded())
    if isinstance(outcome, Conditional):
        text += f", {_condition(outcome.dependencies)}"
    return depth, Summary(display_status(outcome), text)


def _condition(dependencies: Sequence[Check]) -> str:
    names = list(dict.fromkeys(map(_name_of, dependencies)))
    if not names:
        return "if what it assumes holds"
    return f"if {listing(names, limit=2)} {'holds' if len(names) == 1 else 'hold'}"


def _name_of(check: Check) -> str:
    if not isinstance(check, UclidCheck):
        return check.name
    match check.site.kind:
        case SiteKind.PROPERTY:
            return next(one.name for one in check.job.command.checked if one.claim.site == check.slot.site)
        case SiteKind.POSTCONDITION:
            return f"the contract of {check.site.owner}"
    return f"the {check.group}"
