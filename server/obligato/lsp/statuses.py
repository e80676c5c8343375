"""The notification `obligato/status`."""

from collections import Counter
from typing import Any

from obligato.core.checks import Check
from obligato.core.prose import printable
from obligato.core.verdicts import Status
from obligato.lsp.views import View
from obligato.workspace.summaries import standing

STATUS = "obligato/status"
MARKS = ("proved", "bounded", "failed", "unknown", "pending")
BY_SIGN = {"✓": "proved", "≈": "bounded", "✗": "failed", "…": "pending"}
BY_STANDING = {
    **dict.fromkeys((Status.PROVED, "expected"), "proved"),
    **dict.fromkeys((Status.REFUTED, "unexpectedly valid"), "failed"),
    Status.BOUNDED: "bounded",
    "pending": "pending",
}
Json = dict[str, Any]


def entry_for(view: View, check: Check) -> Json:
    kind = standing(view.verification, check)
    return view.listing(check) | {
        "mark": "pending" if view.verification.is_running_on(check) else BY_STANDING.get(kind, "unknown"),
        "standing": str(kind),
        "reason": printable(view.reason(check, kind)),
    }


def empty_status(state: str, errors: int) -> Json:
    lists: Json = {"subjects": [], "checks": [], "machines": []}
    return {"state": state, "errors": errors, "counts": dict.fromkeys(MARKS, 0), **lists}


def status_of(view: View, state: str) -> Json:
    checks = [entry_for(view, check) for check in view.verification.analysis.checks]
    subjects = [
        {"name": printable(subject.name), "range": view.plain_range(subject.location)}
        | {"mark": BY_SIGN.get(sign, "unknown"), "sign": sign, "text": printable(text)}
        for subject, sign, text in view.statuses()
    ]
    return empty_status(state, sum(problem.is_error for problem in view.verification.problems)) | {
        "counts": dict.fromkeys(MARKS, 0) | Counter(check["mark"] for check in checks),
        "subjects": subjects,
        "checks": checks,
        "machines": [{"name": machine.name, "range": view.plain_range(machine.mark)} for machine in view.abstractions],
    }
