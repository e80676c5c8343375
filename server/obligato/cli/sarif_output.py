"""Results as SARIF 2.1.0: every diagnostic, and every check that does not hold."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from obligato import __version__
from obligato.cli.report import Report
from obligato.core.problems import Note, Severity
from obligato.core.source import Location
from obligato.core.verdicts import Status
from obligato.workspace.summaries import reason_for

LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFORMATION: "note"}


def print_sarif(report: Report) -> None:
    results = [result(report, p.code, LEVELS[p.severity], p.message, p.location, p.related) for p in report.problems]
    for check, verdict, standing in report.failures():
        level = "error" if verdict.status is Status.REFUTED else "warning"
        message = f"{check.name} is {verdict.status if standing == 'waived' else standing}: {reason_for(verdict)}"
        results.append(result(report, verdict.status, level, message, check.location, check.related))
        if standing == "waived":
            results[-1]["suppressions"] = [{"kind": "inSource", "justification": check.waiver}]
    rules = [{"id": rule} for rule in sorted({entry["ruleId"] for entry in results})]
    tool = {"driver": {"name": "Obligato", "version": __version__, "rules": rules}}
    run = {"tool": tool, "columnKind": "unicodeCodePoints", "results": results}
    print(json.dumps({"version": "2.1.0", "runs": [run]}, ensure_ascii=False))


def result(report: Report, rule: str, level: str, text: str, at: Location, notes: Sequence[Note]) -> dict[str, Any]:
    related = [{"id": i, **located(report, n.location), "message": {"text": n.message}} for i, n in enumerate(notes)]
    entry = {"ruleId": rule, "level": level, "message": {"text": text}, "locations": [located(report, at)]}
    return {**entry, "relatedLocations": related} if related else entry


def located(report: Report, location: Location) -> dict[str, Any]:
    start, end = report.place(location), report.place(location, end=True)
    uri = Path(start.file).as_uri() if os.path.isabs(start.file) else quote(os.fsencode(Path(start.file).as_posix()))
    region = {"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}
