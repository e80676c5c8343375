"""Implements `obligato fix`. It changes the model's files only with `--write`, and asks an LLM only with `--llm`."""

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING

from obligato.cli.commands.check import check
from obligato.cli.commands.llm_setup import create_client
from obligato.cli.commands.patches import describe_fix, write_fix
from obligato.cli.errors import CommandError
from obligato.cli.report import Report, ReportedFix
from obligato.cli.terminal import print_message
from obligato.core.checks import Check
from obligato.core.codes import Code
from obligato.core.lazy import lazy_module
from obligato.executor.scheduler import Scheduler
from obligato.repair.protocol import Repairs
from obligato.verify.boundary import Boundary
from obligato.verify.fix_all import FixAll, Helper, Policy
from obligato.verify.repairs import FixFinder, Target

if TYPE_CHECKING:
    from obligato.llm import repair as llm_repair
    from obligato.llm.repair import LlmRepairer
else:
    llm_repair = lazy_module("obligato.llm.repair")


async def fix(options: argparse.Namespace, scheduler: Scheduler) -> Report:
    """Check the models, apply the fixes that have no cost if `--write` is given, and report the remaining fixes."""
    llm_repairer = _create_llm_repairer(options)
    ask_llm = llm_repairer.find if llm_repairer else None
    report = await check(options, scheduler)
    boundary = Boundary(options.paths)
    finders = [FixFinder(verification, boundary) for verification in report.verifications]
    if options.write and not options.static:
        runs = [FixAll(verification, Policy(helper=ask_llm), boundary) for verification in report.verifications]
        applied = await _apply_fixes(report, runs)
        if applied and not _has_write_error(report):
            # The report and the exit code must describe the files as they are left.
            report = await check(options, scheduler)
            for verification in report.verifications:
                verification.has_fault |= any(run.verification.has_fault for run in runs)
            originals = {run.verification.project.given: run.original for run in runs}
            finders = [
                FixFinder(verification, boundary, originals.get(verification.project.given))
                for verification in report.verifications
            ]
        report.fixes = applied
    if not options.static and not _has_write_error(report):
        for finder in finders:
            await _report_fixes(report, finder, ask_llm, with_alternatives=not options.write)
    # Fixes with a cost come last.
    report.fixes.sort(key=lambda reported: not reported.fix.is_automatic)
    if llm_repairer:
        report.llm_usage = llm_repairer.client.usage
    return report


def _create_llm_repairer(options: argparse.Namespace) -> "LlmRepairer | None":
    """Return a repairer if `--llm` asks for one. If no LLM is set up, say so, and let the search go on without it."""
    if not options.llm or options.static:
        return None
    try:
        return llm_repair.LlmRepairer(create_client(options))
    except CommandError as error:
        print_message(str(error))
        return None


async def _apply_fixes(report: Report, runs: Sequence[FixAll]) -> list[ReportedFix]:
    """Write each fix as soon as it is found. Stop work on a project if one of its files cannot be written."""
    applied = []
    for run in runs:
        # `run.verification` is replaced after each fix, and this is the one in the report.
        reported_verification = run.verification
        async for target, next_fix, project_before, _ in run.steps():
            if not write_fix(report, project_before, next_fix):
                break
            applied.append(describe_fix(report, project_before, target, next_fix, applied=True))
        reported_verification.has_fault |= run.verification.has_fault
    return applied


async def _report_fixes(report: Report, finder: FixFinder, ask_llm: Helper | None, with_alternatives: bool) -> None:
    """Search for fixes, and add them to the report without applying them.

    After `--write`, these are what its last round found: the fixes that only the user may choose.
    """
    verification = finder.verification
    problems = [problem for problem in finder.fixable_problems() if with_alternatives or problem.is_error]
    targets: list[Target] = [*problems, *finder.failing()]
    results: dict[Target, Repairs] = {}

    async def search(target: Target) -> None:
        results[target] = await finder.find(target, with_alternatives)

    await verification.each(search, targets)
    if ask_llm:
        await _add_llm_fixes(ask_llm, finder, results)
    reported_edits = set()
    for target in targets:
        if target not in results:
            continue
        repairs = results[target]
        new_fixes = [fix for fix in repairs.fixes if fix.proposal.edits not in reported_edits]
        reported_edits |= {fix.proposal.edits for fix in new_fixes}
        report.fixes += [describe_fix(report, verification.project, target, fix, applied=False) for fix in new_fixes]
        if isinstance(target, Check) and not repairs.is_repaired:
            report.remarks.append(_no_fix_remark(target, repairs))


async def _add_llm_fixes(ask_llm: Helper, finder: FixFinder, results: dict[Target, Repairs]) -> None:
    """Ask the LLM about each check that the search could not repair, and add its fixes to `results`.

    A check that the LLM's fix for an earlier check also repairs is removed from `results`.
    """
    repaired: set[tuple[str, str]] = set()
    for target in finder.failing():
        if results[target].is_repaired:
            continue
        by_search = results.pop(target)
        if (target.component, target.name) in repaired:
            continue
        by_llm = await ask_llm(finder, target)
        results[target] = Repairs(
            by_llm.fixes + by_search.fixes, by_llm.rejections + by_search.rejections, by_llm.advice + by_search.advice
        )
        repaired |= {(target.component, name) for fix in by_llm.fixes if fix.is_automatic for name in fix.repaired}


def _no_fix_remark(target: Check, repairs: Repairs) -> str:
    subject = "No fix without a cost" if repairs.fixes else "No fix"
    lines = [f"{subject} was found for {target.name} of {target.component}."]
    lines += [f"advice: {advice}" for advice in repairs.advice]
    lines += [f"rejected: {reason}" for reason in repairs.rejections]
    return "\n  ".join(lines)


def _has_write_error(report: Report) -> bool:
    return any(problem.code is Code.UNWRITABLE for problem in report.loaded.problems)
