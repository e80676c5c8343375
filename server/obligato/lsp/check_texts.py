"""Describes the results of checks in words, for diagnostics, hovers and messages."""

from collections.abc import Sequence

from obligato.core.check_groups import CheckGroup
from obligato.core.checks import Check, Premise
from obligato.core.outcomes import Conditional, Proved, Waived
from obligato.core.verdicts import Counterexample
from obligato.lsp.views import View
from obligato.verify.summaries import reason_for_outcome, summary_of
from obligato.verify.traces import table

_MAX_CONDITIONS = 5


def check_reason(view: View, check: Check) -> str:
    """Return why the check has its status. The text may be empty."""
    verdict = view.verification.verdicts.get(check)
    outcome = view.verification.outcomes.of(check)
    if isinstance(outcome, Waived):
        reason = check.waiver
    elif verdict:
        reason = reason_for_outcome(check, verdict, outcome)
    else:
        reason = ""
    if view.verification.has_unbounded_run(check):
        reason += "; it is running without a limit"
    return reason


def check_summary(view: View, check: Check) -> str:
    """Return one line with the check's name, status and reason."""
    outcomes = view.verification.outcomes
    reason = check_reason(view, check)
    if isinstance(outcomes.of(check), Conditional):
        return f"{check.name} is {reason}"
    heading = f"{check.name} is {outcomes.status(check).label}"
    return f"{heading}: {reason}" if reason else heading


def check_summary_with_trace(view: View, check: Check, last_steps: int | None = None) -> str:
    """Return the summary of a check that has a verdict, and below it the trace or its last steps."""
    lines = [check_summary(view, check)]
    if counterexample := _tabulated_trace(view, check):
        lines += table(counterexample, last_steps)
    return "\n".join(lines)


def traces_at(view: View, offset: int) -> str:
    """Return the whole trace of each check at this offset. A diagnostic shows only the end of a trace."""
    verification = view.verification
    witnessed = [
        check for check, verdict in verification.verdicts.items() if verdict.counterexample and not check.group
    ]
    checks = dict.fromkeys([*verification.worth_showing(), *witnessed])
    return "\n\n".join(
        check_summary_with_trace(view, check)
        for check in checks
        if check.location.span.holds(offset) and _tabulated_trace(view, check)
    )


def group_details(view: View, group: CheckGroup) -> str:
    """Return the status of an event, invariant or property, and a line for each of its checks."""
    heading = f"{group.name}: {summary_of(group, view.verification).text}"
    return "\n".join([heading, *(check_summary(view, check) for check in group.checks)])


def conditions_of(view: View, checks: Sequence[Check], premises: Sequence[Premise] = ()) -> list[Check]:
    """Return the first few of the unproved checks that some proved checks, or some premises, rest on."""
    outcomes = view.verification.outcomes
    conditions: dict[Check, None] = {}
    for outcome in (*map(outcomes.of, checks), outcomes.given(premises, Proved())):
        if isinstance(outcome, Conditional):
            conditions |= dict.fromkeys(outcome.dependencies[:_MAX_CONDITIONS])
    return [condition for condition in conditions if condition not in checks][:_MAX_CONDITIONS]


def condition_title(view: View, condition: Check) -> str:
    """Return a phrase such as "enter/inv2/INV of park0 (refuted)"."""
    return f"{condition.name} of {condition.component} ({view.verification.outcomes.status(condition).label})"


def _tabulated_trace(view: View, check: Check) -> Counterexample | None:
    """Return the check's counterexample if it is shown as a table. One that names a false part of the goal is not."""
    counterexample = view.verification.verdicts[check].counterexample
    return counterexample if counterexample and not counterexample.false_part else None
