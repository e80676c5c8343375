"""Implements `check --explain`, which describes one obligation, or says which obligations need one guard."""

from difflib import get_close_matches

from obligato.cli.report import Explanation, Report
from obligato.core.checks import Check, Guard
from obligato.core.codes import Code
from obligato.core.problems import Problem
from obligato.core.source import Location, Span
from obligato.verify.summaries import usage
from obligato.verify.verification import Verification

_NO_SMT_TEXT = "It shares its solver with other checks, and has no text of its own."


async def explain(report: Report, name: str, with_smt: bool) -> None:
    """Explain the checks and guards of that name, and narrow the report to those checks and their dependencies.

    The name may start with the name of a component and a slash.
    """
    report.only = []
    known_names: list[str] = []
    for verification in report.verifications:
        guards = [guard for guard in verification.analysis.guards if guard.location.path in verification.project.given]
        known_names += [check.name for check in verification.own_checks]
        known_names += [guard.name for guard in guards]
        checks = [check for check in verification.own_checks if _is_named(check, name)]
        report.only += checks
        if checks and not report.static:
            report.only += await verification.verify_with_dependencies(checks)
        for check in checks:
            report.explanations.append(await _explain_check(verification, check, with_smt))
        for guard in guards:
            if _is_named(guard, name):
                report.explanations.append(await _explain_guard(verification, guard, report.static))
    if not report.explanations and report.verifications:
        message = f"there is no obligation or guard {name}"
        if similar := get_close_matches(name, known_names, n=1, cutoff=0.6):
            message += f": did you mean {similar[0]}?"
        start = Location(report.verifications[0].project.given[0], Span(0, 0))
        report.loaded.problems.append(Problem(Code.NOTHING_TO_CHECK, start, message))


def _is_named(subject: Check | Guard, name: str) -> bool:
    return name in (subject.name, f"{subject.component}/{subject.name}")


async def _explain_check(verification: Verification, check: Check, with_smt: bool) -> Explanation:
    lines = ["Sequent:", *(f"  {line}" for line in check.statement())]
    if verdict := verification.verdicts.get(check):
        attempts = verdict.attempts or [verdict.reason]
        lines += ["Tried:", *(f"  {attempt}" for attempt in attempts)]
        if verdict.holds and check.unsat_core():
            hypotheses = await verification.unsat_core(check)
            if hypotheses is None:
                lines.append("Needs: not known: the proof is too hard to repeat")
            else:
                lines.append(f"Needs: {', '.join(hypotheses) or 'no hypothesis'}")
    if with_smt:
        lines += (check.smt_lib() or _NO_SMT_TEXT).split("\n")
    return Explanation(f"{check.name} of {check.component}", lines)


async def _explain_guard(verification: Verification, guard: Guard, is_static: bool) -> Explanation:
    title = f"{guard.name} of {guard.component}"
    if is_static:
        return Explanation(title, ["--static runs no solver"])
    return Explanation(title, [usage(guard, *await verification.users_of(guard))])
