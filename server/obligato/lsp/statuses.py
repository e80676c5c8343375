"""The notification `obligato/status`."""

from collections import Counter
from typing import Any

from obligato.core.checks import Check
from obligato.core.messages import printable
from obligato.core.statuses import Mark
from obligato.lsp.views import View

STATUS = "obligato/status"

Json = dict[str, Any]


def entry_for(view: View, check: Check) -> Json:
    status = view.verification.outcomes.status(check)
    return view.listing(check) | {
        "mark": Mark.PENDING if view.verification.has_unbounded_run(check) else status.mark,
        "standing": status.label,
        "reason": printable(view.reason(check)),
    }


def empty_status(state: str, errors: int) -> Json:
    lists: Json = {"subjects": [], "checks": [], "machines": []}
    return {"state": state, "errors": errors, "counts": dict.fromkeys(Mark, 0), **lists}


def status_of(view: View, state: str) -> Json:
    checks = [entry_for(view, check) for check in view.verification.own_checks]
    subjects = [
        {"name": printable(subject.name), "range": view.plain_range(subject.location)}
        | {"mark": status.mark, "standing": status.label, "sign": status.icon, "text": printable(text)}
        for subject, (status, text) in view.statuses()
    ]
    return empty_status(state, sum(problem.is_error for problem in view.verification.problems)) | {
        "counts": dict.fromkeys(Mark, 0) | Counter(check["mark"] for check in checks),
        "subjects": subjects,
        "checks": checks,
        "machines": [{"name": machine.name, "range": view.plain_range(machine.mark)} for machine in view.abstractions],
    }
