"""Builds the notification `obligato/status`, which docs/protocol.md describes."""

from collections import Counter
from enum import StrEnum
from typing import Any

from obligato.core.checks import Check
from obligato.core.messages import printable
from obligato.core.statuses import Mark
from obligato.lsp.check_texts import check_reason
from obligato.lsp.views import View

STATUS_NOTIFICATION = "obligato/status"

Json = dict[str, Any]


class RunState(StrEnum):
    RUNNING = "running"
    DONE = "done"
    WAITING = "waiting"
    """Some checks have no verdict, and will not be run until a save or a command."""
    PAUSED = "paused"


def empty_status(state: RunState, errors: int) -> Json:
    return {
        "state": state.value,
        "errors": errors,
        "counts": dict.fromkeys(Mark, 0),
        "subjects": [],
        "checks": [],
        "machines": [],
        "shadowed": [],
    }


def status_of(view: View, state: RunState) -> Json:
    checks = [check_entry(view, check) for check in view.verification.own_checks]
    check_groups = [
        {
            "name": printable(group.name),
            "range": view.plain_range(group.location),
            "mark": summary.status.mark,
            "standing": summary.status.label,
            "sign": summary.status.icon,
            "text": printable(summary.text),
        }
        for group, summary in view.group_summaries()
    ]
    return {
        "state": state.value,
        "errors": sum(problem.is_error for problem in view.verification.problems),
        "counts": dict.fromkeys(Mark, 0) | Counter(check["mark"] for check in checks),
        "subjects": check_groups,
        "checks": checks,
        "machines": [{"name": machine.name, "range": view.plain_range(machine.location)} for machine in view.machines],
        "shadowed": view.shadowed_spellings,
    }


def check_entry(view: View, check: Check) -> Json:
    status = view.verification.outcomes.status(check)
    return view.check_fields(check) | {
        "mark": Mark.PENDING if view.verification.has_unbounded_run(check) else status.mark,
        "standing": status.label,
        "reason": printable(check_reason(view, check)),
    }
