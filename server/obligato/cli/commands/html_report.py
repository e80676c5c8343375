"""Implements `check --report`, which writes the results to one HTML file. `output/html/` builds the page."""

import argparse
import os
from pathlib import Path

from obligato.cli.commands.check import check
from obligato.cli.commands.coverage import coverage
from obligato.cli.output.html.markup import DOCTYPE
from obligato.cli.output.html.sections import Page
from obligato.cli.report import Report
from obligato.core.codes import Code
from obligato.core.problems import Problem
from obligato.core.source import Location, Source, Span
from obligato.executor.scheduler import Scheduler


async def check_for_page(options: argparse.Namespace, scheduler: Scheduler) -> Report:
    """Check the models, and also compute their coverage if `--requirements` is given."""
    if not options.requirements:
        return await check(options, scheduler)
    report = await coverage(options, scheduler)
    # A requirement that is not fulfilled does not change the exit code of `check`.
    report.is_incomplete = False
    return report


def write_page(report: Report, name: str) -> None:
    """Write the page to the file `name`. If that fails, add an error to the report."""
    path = Path(os.path.abspath(name))
    try:
        # This protects a model in `--report a.eventb b.eventb`, where the page's own name was forgotten.
        if path.is_file() and not _is_empty_or_html(path):
            raise OSError(0, "it exists, and is not an HTML page")
        path.write_bytes(Page(report).render().encode("utf-8", "backslashreplace"))
    except OSError as error:
        message = f"cannot write the report to this file: {error.strerror}"
        report.arguments = [*report.arguments, name]
        report.loaded.sources.setdefault(str(path), Source(str(path), ""))
        report.loaded.problems.append(Problem(Code.UNWRITABLE, Location(str(path), Span(0, 0)), message))


def _is_empty_or_html(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(DOCTYPE)).lower() in (b"", DOCTYPE.encode())
