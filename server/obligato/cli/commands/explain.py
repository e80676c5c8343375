"""`check --explain`."""

from difflib import get_close_matches

from obligato.cli.report import Report
from obligato.core.checks import Check
from obligato.core.codes import Code
from obligato.core.problems import Problem
from obligato.core.source import Location, Span
from obligato.verify.summaries import usage
from obligato.verify.verification import Verification


async def explain(report: Report, name: str, smt: bool) -> None:
    """Narrows the report to the checks of that name, which may start with a component's and a slash."""
    report.only, known = [], []
    for verification in report.verifications:
        analysis = verification.analysis
        guards = [guard for guard in analysis.guards if guard.location.path in verification.project.given]
        known += [check.name for check in verification.own_checks] + [guard.name for guard in guards]
        checks = [check for check in verification.own_checks if name in (check.name, f"{check.component}/{check.name}")]
        report.only += checks
        if checks and not report.static:
            report.only += await verification.verify_with_dependencies(checks)
        for check in checks:
            lines = await story(verification, check)
            lines += (check.smt_lib() or "It shares its solver with other checks, and has no text of its own.").split(
                "\n"
            ) * smt
            report.explanations.append((f"{check.name} of {check.component}", lines))
        for guard in guards:
            if name in (guard.name, f"{guard.component}/{guard.name}"):
                line = "--static runs no solver" if report.static else usage(guard, *await verification.users_of(guard))
                report.explanations.append((f"{guard.name} of {guard.component}", [line]))
    if not report.explanations and report.verifications:
        similar = get_close_matches(name, known, 1, 0.6)
        message = f"there is no obligation or guard {name}" + (f": did you mean {similar[0]}?" if similar else "")
        start = Location(report.verifications[0].project.given[0], Span(0, 0))
        report.loaded.problems.append(Problem(Code.NOTHING_TO_CHECK, start, message))


async def story(verification: Verification, check: Check) -> list[str]:
    lines = ["Sequent:", *(f"  {line}" for line in check.statement())]
    if verdict := verification.verdicts.get(check):
        lines += ["Tried:", *(f"  {line}" for line in verdict.attempts or [verdict.reason])]
        if verdict.holds and check.unsat_core():
            needed = await verification.unsat_core(check)
            known = "not known: the proof is too hard to repeat" if needed is None else ", ".join(needed)
            lines.append(f"Needs: {known or 'no hypothesis'}")
    return lines
