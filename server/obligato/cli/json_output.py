"""Results as JSON, in schema 1."""

import json
import re
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from obligato.cli.report import Offer, Proposed, Report, Row
from obligato.core.checks import Check
from obligato.core.problems import Problem
from obligato.workspace.summaries import reason_for

if TYPE_CHECKING:
    from obligato.workspace.coverage import Coverage

SCHEMA = 1


def print_json(report: Report) -> None:
    result: dict[str, Any] = {
        "schema": SCHEMA,
        "diagnostics": [
            {
                **report.place(problem.location)._asdict(),
                "severity": problem.severity,
                "code": problem.code,
                "message": problem.message,
                "related": [
                    {**report.place(note.location)._asdict(), "message": note.message} for note in problem.related
                ],
            }
            for problem in report.problems
        ],
        "checks": [check_entry(report, row) for row in report.rows()],
    }
    if report.explanations:
        result["explanations"] = [{"name": name, "text": "\n".join(lines)} for name, lines in report.explanations]
    if report.offers:
        result["fixes"] = list(map(fix_entry, report.offers))
    if report.conjectures is not None:
        result["invariants"] = [
            report.place(found.location)._asdict()
            | {"component": found.component, "predicate": found.text, "reason": found.remark}
            | {"status": "proved" if found.proved else "conjecture"}
            for found in report.conjectures
        ]
    if report.refinements is not None:
        result["refinements"] = list(map(refinement_entry, report.refinements))
    if report.coverage:
        result["coverage"] = coverage_entry(report, report.coverage)
    if report.usage:
        result["llm"] = asdict(report.usage) | {"seconds": round(report.usage.seconds, 1)}
    if report.remarks:
        result["remarks"] = report.remarks
    print_as_json(result)


def print_as_json(value: object) -> None:
    # A file name that is not UTF-8 holds lone surrogates, which a strict parser refuses even when they are escaped.
    print(re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(value, ensure_ascii=False)))


def check_entry(report: Report, row: Row) -> dict[str, Any]:
    check, verdict, standing = row
    entry: dict[str, Any] = {
        **report.place(check.location)._asdict(),
        "component": check.component,
        "name": check.name,
        "kind": check.kind,
        "status": verdict.status,
        "reason": "its hypotheses contradict each other" if standing == "vacuous" else reason_for(verdict),
        "seconds": round(verdict.seconds, 3),
        "goal": check.goal,
    }
    if found := verdict.counterexample:
        trace = [
            {"step": step.name, "arguments": step.arguments, "values": step.values}
            | (report.place(place)._asdict() if (place := check.locate(step.site)) else {})
            for step in found.trace
        ]
        run = {"values": found.values, "false_part": found.false_part, "trace": trace}
        entry["witness" if verdict.holds else "counterexample"] = run | (
            {} if found.loop is None else {"loop": found.loop}
        )
    if verdict.states is not None:
        entry["states"] = verdict.states
    if excuse := report.excuse(row):
        entry["excused"] = excuse
    if check.step is not None:
        entry["step"] = check.step
    if verdict.solver_seconds is not None:
        entry["solver_seconds"] = round(verdict.solver_seconds, 6)
    if verdict.triage:
        entry["reachability"] = verdict.triage.reachability
        entry |= {"missing_invariants": verdict.triage.missing} if verdict.triage.missing else {}
    if standing == "waived":
        entry["waiver"] = check.waiver
    return entry | {"vacuous": True} if standing == "vacuous" else entry


def fix_entry(offer: Offer) -> dict[str, Any]:
    about = {"diagnostic": offer.target.code} if isinstance(offer.target, Problem) else {}
    if isinstance(offer.target, Check):
        about = {"component": offer.target.component, "check": offer.target.name}
    return about | {
        "title": offer.fix.proposal.title,
        "functions": [call.model_dump(exclude_none=True) for call in offer.fix.proposal.calls],
        "receipt": offer.fix.receipt,
        "mends": offer.fix.mended,
        "replayed": offer.fix.replayed,
        "changes_requirements": offer.fix.changes_requirements,
        "by_llm": offer.fix.by_llm,
        "diff": offer.diff,
        "applied": offer.applied,
    }


def refinement_entry(found: Proposed) -> dict[str, Any]:
    entry = {"key": found.key, "title": found.title, "name": found.name, "text": found.text}
    counts = {"obligations": found.standings.total(), "proved": found.standings["proved"]}
    return entry | counts | ({"file": found.file} if found.file else {})


def coverage_entry(report: Report, coverage: "Coverage") -> dict[str, Any]:
    rates = {name: getattr(coverage, name)._asdict() for name in ("pdr", "refinement_pdr", "rc", "rf")}
    requirements = [
        {
            **entry.requirement._asdict(),
            "status": entry.status,
            "reason": entry.reason,
            "elements": [
                {**report.place(element.extent)._asdict(), "name": element.name} for element in entry.elements
            ],
        }
        for entry in coverage.entries
    ]
    return rates | {"requirements": requirements}
