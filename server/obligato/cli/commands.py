"""`check` and `fix`."""

import argparse
import asyncio
import sys
from collections.abc import Sequence
from dataclasses import fields
from difflib import unified_diff
from io import StringIO

from obligato.cli.exit_codes import ExitCode
from obligato.cli.explain import explain
from obligato.cli.json_output import print_json
from obligato.cli.progress import ProgressBar
from obligato.cli.report import Offer, Report
from obligato.cli.sarif_output import print_sarif
from obligato.cli.text_output import print_text
from obligato.core.checks import Check
from obligato.core.edits import apply_edits
from obligato.core.problems import Problem
from obligato.core.project import Options
from obligato.core.source import Location, Source, Span
from obligato.registry import LANGUAGES
from obligato.repair.protocol import Fix
from obligato.workspace import files
from obligato.workspace.loading import load
from obligato.workspace.verification import Verification
from obligato.workspace.workers import Workers, poll_briskly

PRINTERS = {"text": print_text, "json": print_json, "sarif": print_sarif}
MOST_FIXES_WRITTEN = 100


def execute(options: argparse.Namespace) -> ExitCode:
    poll_briskly()
    workers = Workers(options.jobs, options.timeout)
    try:
        if not options.static:
            workers.start()
        report = asyncio.run((fix if options.command == "fix" else check)(options, workers))
    finally:
        workers.close()
    PRINTERS[options.format](report)
    return report.exit_code


async def check(options: argparse.Namespace, workers: Workers) -> Report:
    loaded = load(
        options.paths,
        Options(**{f.name: getattr(options, f.name) for f in fields(Options)}),
        LANGUAGES.get(options.language),
    )
    verifications = [Verification(language, project, workers) for language, project in loaded.projects.items()]
    report = Report(loaded, verifications, options.paths, options.static)
    if name := getattr(options, "explain", None):
        await explain(report, name, options.smt)
    elif not options.static:
        with ProgressBar(verifications, sys.stderr):
            for verification in verifications:
                await verification.verify()
    return report


async def fix(options: argparse.Namespace, workers: Workers) -> Report:
    report, applied = await check(options, workers), list[Offer]()
    while options.write and len(applied) < MOST_FIXES_WRITTEN and (offers := await offers_in(report, first_only=True)):
        if not write(report, offers[0].fix):
            break
        applied.append(offers[0]._replace(applied=True))
        report = await check(options, workers)
    report.offers = applied if options.write else await offers_in(report)
    return report


async def offers_in(report: Report, first_only: bool = False) -> list[Offer]:
    offers: list[Offer] = []
    report.remarks.clear()
    for verification in report.verifications:
        failing = [check for check in verification.analysis.checks if verification.is_repairable(check)]
        # A missing invariant changes no behaviour, and may be all that several checks lack.
        failing.sort(key=lambda check: not ((triage := verification.verdicts[check].triage) and triage.missing))
        if not first_only:
            await verification.each(verification.repairs, failing)
        for check in failing:
            repairs = await verification.repairs(check)
            offers += [offer(report, check, fix) for fix in repairs.fixes]
            if not repairs.fixes:
                rejected = "".join(f"\n  rejected: {reason}" for reason in repairs.rejections)
                report.remarks.append(f"No fix was found for {check.name} of {check.component}.{rejected}")
            if offers and first_only:
                return offers
    return offers


def edited_sources(report: Report, fix: Fix) -> list[tuple[Source, Source]]:
    sources = dict.fromkeys(report.source(edit.location) for edit in fix.proposal.edits)
    return [(source, apply_edits(source, fix.proposal.edits)) for source in sources]


def offer(report: Report, check: Check, fix: Fix) -> Offer:
    lines: list[str] = []
    for old, new in edited_sources(report, fix):
        lines += unified_diff(lines_of(old), lines_of(new), report.name(old.path), report.name(new.path))
    diff = "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)
    return Offer(check, fix, diff, applied=False)


def lines_of(source: Source) -> Sequence[str]:
    return StringIO(source.text, newline="\n").readlines()


def write(report: Report, fix: Fix) -> bool:
    for old, new in edited_sources(report, fix):
        try:
            files.write(old.path, old.text, new.text)
        except OSError as error:
            message = f"cannot write this file: {error.strerror or error}"
            report.loaded.problems.append(Problem("unwritable", Location(old.path, Span(0, 0)), message))
            return False
    return True
