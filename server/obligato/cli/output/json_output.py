"""Prints a report as JSON. Other programs read it, so a field may be added but not changed.

docs/command-line.md describes the fields.
"""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, assert_never

from obligato.cli.report import Report, ReportedFix, ReportedRefinement, Row
from obligato.core.checks import Check
from obligato.core.messages import legible
from obligato.core.outcomes import Conditional, Vacuous, Waived
from obligato.core.problems import Problem
from obligato.core.sanity_checks import Clear, Finding, SanityCheck, SanityResult, Undecided
from obligato.core.source import Location
from obligato.core.statuses import DisplayStatus
from obligato.core.verdicts import Counterexample, Status

if TYPE_CHECKING:
    from obligato.repair.protocol import Conjecture
    from obligato.requirements.coverage import Coverage

Json = dict[str, Any]
_SCHEMA_VERSION = 1


def print_json(report: Report) -> None:
    print_as_json(report_as_json(report))


def print_as_json(value: object) -> None:
    # A byte that is not UTF-8 is a lone surrogate here, which a strict parser refuses even when it is escaped.
    print(legible(json.dumps(value, ensure_ascii=False)))


def report_as_json(report: Report) -> Json:
    result: Json = {
        "schema": _SCHEMA_VERSION,
        "diagnostics": [_diagnostic(report, problem) for problem in report.problems],
        "checks": [_check(report, row) for row in report.rows()],
        "further_checks": [_check(report, row) for row in report.further_rows()],
        "sanity_checks": [_sanity_check(report, check, result) for check, result in report.sanity_results().items()],
        **scope_as_json(report),
    }
    if report.explanations:
        result["explanations"] = [{"name": title, "text": "\n".join(lines)} for title, lines in report.explanations]
    if report.fixes:
        result["fixes"] = [_fix(reported) for reported in report.fixes]
    if report.conjectures is not None:
        result["invariants"] = [_invariant(report, conjecture) for conjecture in report.conjectures]
    if report.refinements is not None:
        result["refinements"] = [_refinement(refinement) for refinement in report.refinements]
    if report.coverage:
        result["coverage"] = _coverage(report, report.coverage)
    if report.llm_usage:
        result["llm"] = asdict(report.llm_usage) | {"seconds": round(report.llm_usage.seconds, 1)}
    if report.remarks:
        result["remarks"] = report.remarks
    return result


def scope_as_json(report: Report) -> Json:
    """Return what was assumed, what was left out, and which settings were used."""
    assumptions = [
        {
            "kind": assumption.kind,
            "name": assumption.name,
            **_place(report, assumption.location),
            "description": assumption.description,
        }
        for assumption in report.assumptions()
    ]
    skipped = [{"file": report.display_path(path), "reason": reason} for path, reason in report.loaded.skipped]
    return {
        "assumptions": assumptions,
        "skipped_files": skipped,
        "nothing_to_check": [report.display_path(path) for path in report.files_without_checks()],
        "settings_files": [report.display_path(path) for path in report.settings_files()],
    }


def _place(report: Report, location: Location) -> Json:
    """Return the fields `file`, `line` and `column`."""
    return report.place(location)._asdict()


def _diagnostic(report: Report, problem: Problem) -> Json:
    return {
        **_place(report, problem.location),
        "severity": problem.severity,
        "code": problem.code,
        "message": problem.message,
        "related": [{**_place(report, note.location), "message": note.message} for note in problem.related],
    }


def _check_reference(report: Report, check: Check) -> Json:
    return {**_place(report, check.location), "component": check.component, "name": check.name}


def _check(report: Report, row: Row) -> Json:
    check, verdict, outcome = row.check, row.verdict, row.outcome
    entry: Json = {
        **_check_reference(report, check),
        "kind": check.kind,
        "status": _status(row),
        "outcome": row.status.label,
        "passes": row.status.passes,
        "reason": row.reason,
        "seconds": round(verdict.seconds, 3),
        "goal": check.goal,
    }
    if verdict.counterexample:
        field = "witness" if verdict.holds else "counterexample"
        entry[field] = _counterexample(report, check, verdict.counterexample)
    if verdict.states is not None:
        entry["states"] = verdict.states
    if isinstance(outcome, Conditional):
        entry["depends_on"] = [_check_reference(report, dependency) for dependency in outcome.dependencies]
    if row.is_excused:
        entry["excused"] = row.status.label
    if check.step is not None:
        entry["step"] = check.step
    if verdict.solver_seconds is not None:
        entry["solver_seconds"] = round(verdict.solver_seconds, 6)
    if verdict.triage:
        entry["reachability"] = verdict.triage.reachability
        if verdict.triage.missing:
            entry["missing_invariants"] = verdict.triage.missing
    if isinstance(outcome, Waived):
        entry["waiver"] = check.waiver
    if isinstance(outcome, Vacuous):
        entry["vacuous"] = True
    return entry


def _status(row: Row) -> Status:
    """Return the `status` field, which has fewer values than `outcome`, and ignores excuses."""
    if row.verdict.status is Status.CUT_SHORT:
        return Status.BOUNDED
    if row.verdict.status is Status.PROVED and isinstance(row.outcome, Conditional) and not row.check.is_sequent:
        return Status.BOUNDED
    return row.verdict.status


def _counterexample(report: Report, check: Check, counterexample: Counterexample) -> Json:
    trace = []
    for step in counterexample.trace:
        step_entry: Json = {"step": step.name, "arguments": step.arguments, "values": step.values}
        if location := check.locate(step.site):
            step_entry |= _place(report, location)
        trace.append(step_entry)
    entry: Json = {"values": counterexample.values, "false_part": counterexample.false_part, "trace": trace}
    if counterexample.loop is not None:
        entry["loop"] = counterexample.loop
    return entry


def _sanity_check(report: Report, sanity_check: SanityCheck, result: SanityResult) -> Json:
    match result:
        case Clear():
            status, reason = "clear", result.reason
        case Finding():
            status, reason = "found", result.message
        case Undecided():
            status, reason = "undecided", result.reason
        case _:
            assert_never(result)
    return {
        **_place(report, sanity_check.location),
        "component": sanity_check.component,
        "kind": sanity_check.kind,
        "question": sanity_check.question,
        "status": status,
        "reason": reason,
    }


def _fix(reported: ReportedFix) -> Json:
    fix, target = reported.fix, reported.target
    target_fields: Json = {}
    if isinstance(target, Problem):
        target_fields = {"diagnostic": target.code.value}
    elif isinstance(target, Check):
        target_fields = {"component": target.component, "check": target.name}
    return {
        **target_fields,
        "title": fix.proposal.title,
        "functions": [call.model_dump(exclude_none=True) for call in fix.proposal.calls],
        "receipt": fix.receipt,
        "mends": fix.repaired,
        "replayed": fix.replayed,
        "changes_requirements": fix.changes_requirements,
        "costs": [{"kind": cost.kind.code, "message": str(cost)} for cost in fix.costs],
        "by_llm": fix.by_llm,
        "diff": reported.diff,
        "applied": reported.applied,
    }


def _invariant(report: Report, conjecture: "Conjecture") -> Json:
    return {
        **_place(report, conjecture.location),
        "component": conjecture.component,
        "predicate": conjecture.text,
        "reason": conjecture.remark,
        "status": "proved" if conjecture.proved else "conjecture",
    }


def _refinement(refinement: ReportedRefinement) -> Json:
    entry = {
        "key": refinement.key,
        "title": refinement.title,
        "name": refinement.name,
        "text": refinement.text,
        "obligations": refinement.statuses.total(),
        "proved": refinement.statuses[DisplayStatus.PROVED],
    }
    if refinement.file:
        entry["file"] = refinement.file
    return entry


def _coverage(report: Report, coverage: "Coverage") -> Json:
    requirements = [
        {
            **entry.requirement._asdict(),
            "status": entry.status,
            "reason": entry.reason,
            "elements": [{**_place(report, element.extent), "name": element.name} for element in entry.elements],
        }
        for entry in coverage.entries
    ]
    unread_lines = [{**_place(report, line), "text": report.source(line)[line.span]} for line in report.unread_lines]
    # The keys stand for proof discharge rate, requirement coverage and requirement fulfilment.
    return {
        "pdr": coverage.pdr._asdict(),
        "refinement_pdr": coverage.refinement_pdr._asdict(),
        "rc": coverage.rc._asdict(),
        "rf": coverage.rf._asdict(),
        "requirements": requirements,
        "unread_lines": unread_lines,
    }
