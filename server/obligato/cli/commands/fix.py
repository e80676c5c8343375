"""`fix` and `invariants`."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from difflib import unified_diff
from io import StringIO
from typing import TYPE_CHECKING

from obligato.cli.commands.check import analyse, check
from obligato.cli.commands.llm_setup import Refusal, client_for, say
from obligato.cli.report import Offer, Report
from obligato.core import files
from obligato.core.checks import Check
from obligato.core.codes import Code
from obligato.core.messages import legible
from obligato.core.problems import Problem
from obligato.core.project import Project
from obligato.core.source import Location, Source, Span
from obligato.executor.scheduler import Scheduler
from obligato.repair.protocol import Fix, Repairs
from obligato.verify.boundary import Boundary
from obligato.verify.fix_all import FixAll, Helper, Policy
from obligato.verify.repairs import FixFinder, Target
from obligato.verify.verification import Verification

if TYPE_CHECKING:
    from obligato.llm.repair import LlmRepairer


async def fix(options: argparse.Namespace, workers: Scheduler) -> Report:
    mender = mender_for(options)
    helper = mender.find if mender else None
    report, boundary = await check(options, workers), Boundary(options.paths)
    searches = [FixFinder(verification, boundary) for verification in report.verifications]
    if options.write and not options.static:
        works = [FixAll(verification, Policy(helper=helper), boundary) for verification in report.verifications]
        applied = await apply_all(report, works)
        if applied and not is_unwritable(report):
            report = await check(options, workers)
            for verification in report.verifications:
                verification.has_fault |= any(work.verification.has_fault for work in works)
            originals = {work.verification.project.given: work.original for work in works}
            searches = [FixFinder(new, boundary, originals.get(new.project.given)) for new in report.verifications]
        report.offers = applied
    if not options.static and not is_unwritable(report):
        for fix_finder in searches:
            await offer_all(report, fix_finder, not options.write, helper)
    report.offers.sort(key=lambda offer: not offer.fix.is_automatic)
    report.usage = mender.client.usage if mender else None
    return report


def mender_for(options: argparse.Namespace) -> "LlmRepairer | None":
    """With no LLM set up, the search still does what it can."""
    if not options.llm or options.static:
        return None
    from obligato.llm.repair import LlmRepairer

    try:
        return LlmRepairer(client_for(options))
    except Refusal as error:
        say(str(error))
        return None


async def apply_all(report: Report, works: Sequence[FixAll]) -> list[Offer]:
    applied = []
    for work in works:
        verification = work.verification
        async for target, found, before, _ in work.steps():
            if not write(report, before, found):
                break
            applied.append(offer(report, before, target, found, applied=True))
        verification.has_fault |= work.verification.has_fault
    return applied


async def offer_all(report: Report, fix_finder: FixFinder, alternatives: bool, helper: Helper | None) -> None:
    """After `--write`, this shows what the last round found: the fixes that are the user's to choose."""
    verification, found = fix_finder.verification, dict[Target, Repairs]()
    targets: list[Target] = [
        *(p for p in fix_finder.fixable_problems() if alternatives or p.is_error),
        *fix_finder.failing(),
    ]

    async def find(target: Target) -> None:
        found[target] = await fix_finder.find(target, alternatives)

    await verification.each(find, targets)
    if helper:
        await ask_about_the_rest(helper, fix_finder, found)
    shown = set()
    for target in (target for target in targets if target in found):
        fixes = [fix for fix in found[target].fixes if fix.proposal.edits not in shown]
        shown |= {fix.proposal.edits for fix in fixes}
        report.offers += [offer(report, verification.project, target, fix, applied=False) for fix in fixes]
        if isinstance(target, Check) and not found[target].is_repaired:
            kind = " without a cost" if found[target].fixes else ""
            lines = [f"No fix{kind} was found for {target.name} of {target.component}."]
            lines += [f"advice: {advice}" for advice in found[target].advice]
            report.remarks.append("\n  ".join([*lines, *(f"rejected: {why}" for why in found[target].rejections)]))


async def ask_about_the_rest(helper: Helper, fix_finder: FixFinder, found: dict[Target, Repairs]) -> None:
    """A check that the fix for another mends is dropped."""
    mended = set[tuple[str, str]]()
    for target in (target for target in fix_finder.failing() if not found[target].is_repaired):
        searched = found.pop(target)
        if (target.component, target.name) not in mended:
            asked = await helper(fix_finder, target)
            found[target] = Repairs(
                asked.fixes + searched.fixes, asked.rejections + searched.rejections, asked.advice + searched.advice
            )
            mended |= {(target.component, name) for fix in asked.fixes if fix.is_automatic for name in fix.mended}


async def invariants(options: argparse.Namespace, workers: Scheduler) -> Report:
    report = replace(analyse(options, workers), only=[], conjectures=[])
    for verification in report.verifications:
        for path in verification.project.given:
            found = await FixFinder(verification, Boundary(options.paths)).invariants(path, options.bad)
            report.conjectures = [*(report.conjectures or ()), *found.conjectures]
            report.remarks += [remark for remark in found.remarks if remark not in report.remarks]
            if not options.write or not found.fix:
                continue
            if not found.fix.is_automatic:
                report.offers.append(offer(report, verification.project, None, found.fix, applied=False))
            elif write(report, verification.project, found.fix):
                report.offers.append(offer(report, verification.project, None, found.fix, applied=True))
                # What a machine now states, its refinements need not.
                verification = Verification(
                    verification.language, verification.project.edited(found.fix.proposal.edits), workers
                )
    return report


def changes(project: Project, fix: Fix) -> list[tuple[Source, Source]]:
    after = project.edited(fix.proposal.edits).sources
    return [(old, after[path]) for path, old in project.sources.items() if old != after[path]]


def offer(report: Report, project: Project, target: Target | None, fix: Fix, applied: bool) -> Offer:
    lines: list[str] = []
    for old, new in changes(project, fix):
        lines += unified_diff(lines_of(old), lines_of(new), report.name(old.path), report.name(new.path))
    diff = "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)
    return Offer(target, fix, legible(diff), applied)


def lines_of(source: Source) -> Sequence[str]:
    return StringIO(source.text, newline="\n").readlines()


def write(report: Report, project: Project, fix: Fix) -> bool:
    try:
        files.replace_all((old.path, old.text, new.text) for old, new in changes(project, fix))
    except OSError as error:
        path = error.filename if error.filename in project.sources else fix.proposal.edits[0].location.path
        message = f"cannot write this file: {error.strerror}"
        report.loaded.problems.append(Problem(Code.UNWRITABLE, Location(path, Span(0, 0)), message))
        return False
    return True


def is_unwritable(report: Report) -> bool:
    return any(problem.code is Code.UNWRITABLE for problem in report.loaded.problems)
