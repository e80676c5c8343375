"""Implements `obligato coverage`, which checks models and compares them with a requirements document."""

import argparse
import os

from obligato.cli.commands.check import check
from obligato.cli.errors import BadInput
from obligato.cli.report import Report
from obligato.core.source import Location
from obligato.executor.scheduler import Scheduler
from obligato.requirements.coverage import coverage as compute_coverage
from obligato.requirements.document import BadDocument, Document, read_requirements


async def coverage(options: argparse.Namespace, scheduler: Scheduler) -> Report:
    document = load_requirements(options.requirements)
    # A proof about code that no run reaches is vacuous, so such code is always looked for, as with --smoke.
    options.smoke = True
    report = await check(options, scheduler)
    report.coverage = compute_coverage(report.verifications, document.requirements)
    report.is_incomplete |= not report.coverage.is_complete
    add_document_warnings(report, options.requirements, document)
    return report


def load_requirements(path: str) -> Document:
    """Read the requirements document. Raise `BadInput` if it cannot be read."""
    try:
        return read_requirements(os.path.abspath(path))
    except BadDocument as error:
        raise BadInput(path, error.source, error.problem) from None


def add_document_warnings(report: Report, path: str, document: Document) -> None:
    """Have the report show the document's warnings, and each of its lines that is not part of any requirement."""
    source = document.source
    if not source:  # The document was not read from a file.
        return
    # The report spells a path as the user's argument did.
    report.arguments = [*report.arguments, path]
    report.loaded.sources[source.path] = source
    report.loaded.problems += document.warnings
    report.unread_lines = [Location(source.path, span) for span in document.unread]
