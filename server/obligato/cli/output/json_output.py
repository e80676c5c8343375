"""Results as JSON, in schema 1."""

import json
import re
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, assert_never

from obligato.cli.report import Offer, Proposed, Report, Row
from obligato.core.checks import Check
from obligato.core.outcomes import Conditional, Vacuous, Waived
from obligato.core.problems import Problem
from obligato.core.sanity_checks import Clear, Finding, SanityCheck, SanityResult, Undecided
from obligato.core.statuses import DisplayStatus
from obligato.core.verdicts import Status

if TYPE_CHECKING:
    from obligato.requirements.coverage import Coverage

SCHEMA = 1


def print_json(report: Report) -> None:
    print_as_json(report_as_json(report))


def report_as_json(report: Report) -> dict[str, Any]:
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
        "further_checks": [check_entry(report, row) for row in report.further_rows()],
        "sanity_checks": [probe_entry(report, *pair) for pair in report.sanity_results().items()],
        **accounts(report),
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
    return result


def accounts(report: Report) -> dict[str, Any]:
    """Return what was assumed, what was left out, and which settings were used."""
    assumptions = [
        {"kind": one.kind, "name": one.name, **report.place(one.location)._asdict(), "description": one.description}
        for one in report.assumptions()
    ]
    return {
        "assumptions": assumptions,
        "skipped_files": [{"file": report.name(path), "reason": reason} for path, reason in report.loaded.skipped],
        "nothing_to_check": [report.name(path) for path in report.files_without_checks()],
        "settings_files": [report.name(path) for path in report.settings_files()],
    }


def print_as_json(value: object) -> None:
    # A file name that is not UTF-8 holds lone surrogates, which a strict parser refuses even when they are escaped.
    print(re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(value, ensure_ascii=False)))


def reference_to(report: Report, check: Check) -> dict[str, Any]:
    return {**report.place(check.location)._asdict(), "component": check.component, "name": check.name}


def verdict_word(row: Row) -> Status:
    """Return the `status` field, which has fewer values than `outcome`, and ignores excuses."""
    if row.verdict.status is Status.CUT_SHORT:
        return Status.BOUNDED
    if row.verdict.status is Status.PROVED and isinstance(row.outcome, Conditional) and not row.check.is_sequent:
        return Status.BOUNDED
    return row.verdict.status


def probe_entry(report: Report, probe: SanityCheck, result: SanityResult) -> dict[str, Any]:
    match result:
        case Clear():
            status, reason = "clear", result.reason
        case Finding():
            status, reason = "found", result.message
        case Undecided():
            status, reason = "undecided", result.reason
        case _:
            assert_never(result)
    about = {"component": probe.component, "kind": probe.kind, "question": probe.question}
    return {**report.place(probe.location)._asdict(), **about, "status": status, "reason": reason}


def check_entry(report: Report, row: Row) -> dict[str, Any]:
    check, verdict, outcome = row.check, row.verdict, row.outcome
    entry: dict[str, Any] = {
        **reference_to(report, check),
        "kind": check.kind,
        "status": verdict_word(row),
        "outcome": row.status.label,
        "passes": row.status.passes,
        "reason": row.reason,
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
    if isinstance(outcome, Conditional):
        entry["depends_on"] = [reference_to(report, other) for other in outcome.dependencies]
    if row.is_excused:
        entry["excused"] = row.status.label
    if check.step is not None:
        entry["step"] = check.step
    if verdict.solver_seconds is not None:
        entry["solver_seconds"] = round(verdict.solver_seconds, 6)
    if verdict.triage:
        entry["reachability"] = verdict.triage.reachability
        entry |= {"missing_invariants": verdict.triage.missing} if verdict.triage.missing else {}
    if isinstance(outcome, Waived):
        entry["waiver"] = check.waiver
    if isinstance(outcome, Vacuous):
        entry["vacuous"] = True
    return entry


def fix_entry(offer: Offer) -> dict[str, Any]:
    about = {"diagnostic": offer.target.code.value} if isinstance(offer.target, Problem) else {}
    if isinstance(offer.target, Check):
        about = {"component": offer.target.component, "check": offer.target.name}
    return about | {
        "title": offer.fix.proposal.title,
        "functions": [call.model_dump(exclude_none=True) for call in offer.fix.proposal.calls],
        "receipt": offer.fix.receipt,
        "mends": offer.fix.mended,
        "replayed": offer.fix.replayed,
        "changes_requirements": offer.fix.changes_requirements,
        "costs": [{"kind": cost.kind.code, "message": str(cost)} for cost in offer.fix.costs],
        "by_llm": offer.fix.by_llm,
        "diff": offer.diff,
        "applied": offer.applied,
    }


def refinement_entry(found: Proposed) -> dict[str, Any]:
    entry = {"key": found.key, "title": found.title, "name": found.name, "text": found.text}
    counts = {"obligations": found.statuses.total(), "proved": found.statuses[DisplayStatus.PROVED]}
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
    unread = [{**report.place(line)._asdict(), "text": report.source(line)[line.span]} for line in report.unread_lines]
    return rates | {"requirements": requirements, "unread_lines": unread}
