"""`check --report`."""

import argparse
import os
from pathlib import Path

from obligato.cli.commands.check import check
from obligato.cli.commands.requirements import coverage
from obligato.cli.output.html.markup import DOCTYPE
from obligato.cli.output.html.sections import Page
from obligato.cli.report import Report
from obligato.core.codes import Code
from obligato.core.problems import Problem
from obligato.core.source import Location, Source, Span
from obligato.executor.scheduler import Scheduler


async def check_for_page(options: argparse.Namespace, workers: Scheduler) -> Report:
    if options.requirements:
        report = await coverage(options, workers)
        # The exit code stays that of a check.
        report.falls_short = False
        return report
    return await check(options, workers)


def write_page(report: Report, name: str) -> None:
    path = Path(os.path.abspath(name))
    try:
        if path.is_file():
            with path.open("rb") as old:
                # As in `--report a.eventb b.eventb`, where the page's own name was forgotten.
                if old.read(len(DOCTYPE)).lower() not in (b"", DOCTYPE.encode()):
                    raise OSError(0, "it exists, and is not an HTML page")
        path.write_bytes(Page(report).whole().encode("utf-8", "backslashreplace"))
    except OSError as error:
        message = f"cannot write the report to this file: {error.strerror}"
        report.arguments = [*report.arguments, name]
        report.loaded.sources.setdefault(str(path), Source(str(path), ""))
        report.loaded.problems.append(Problem(Code.UNWRITABLE, Location(str(path), Span(0, 0)), message))
