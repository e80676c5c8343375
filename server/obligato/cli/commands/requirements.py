"""`coverage` and `synthesize`."""

import argparse
import os

from obligato.cli.arguments import options_of
from obligato.cli.commands.check import check
from obligato.cli.commands.llm_setup import Refusal, ask_at_terminal, client_for, has_terminal
from obligato.cli.report import BadInput, Report
from obligato.core.messages import listing
from obligato.core.source import Location
from obligato.executor.scheduler import Scheduler
from obligato.languages.registry import LANGUAGES
from obligato.project.loading import Loaded
from obligato.requirements.coverage import coverage as coverage_of
from obligato.requirements.document import BadDocument, Document, read_requirements


def document_at(name: str) -> Document:
    """Raises BadInput."""
    try:
        return read_requirements(os.path.abspath(name))
    except BadDocument as error:
        raise BadInput(name, error.source, error.problem) from None


def add_document(report: Report, name: str, document: Document) -> None:
    """Have the report say which lines of the document were not read as requirements."""
    if source := document.source:
        report.arguments = [*report.arguments, name]
        report.loaded.sources[source.path] = source
        report.loaded.problems += document.warnings
        report.unread_lines = [Location(source.path, span) for span in document.unread]


async def coverage(options: argparse.Namespace, workers: Scheduler) -> Report:
    document = document_at(options.requirements)
    # A proof about code that no run reaches is vacuous.
    options.smoke = True
    report = await check(options, workers)
    report.coverage = coverage_of(report.verifications, document.requirements)
    report.falls_short = not report.coverage.is_complete
    add_document(report, options.requirements, document)
    return report


async def synthesize(options: argparse.Namespace, workers: Scheduler) -> Report:
    from obligato.llm.pipelines.store import Unsaved
    from obligato.llm.pipelines.synthesis import Order, synthesise

    path = os.path.abspath(options.requirements)
    order = Order(path, document_at(options.requirements), LANGUAGES[options.language], options.output)
    client, user = client_for(options), ask_at_terminal if has_terminal() and not options.assume else None
    try:
        result = await synthesise(client, order, workers, options_of(options), user)
    except Unsaved as error:
        raise Refusal(str(error)) from None
    loaded = Loaded(sources=dict(result.verification.project.sources))
    report = Report(loaded, [result.verification], [options.output], coverage=result.coverage, usage=client.usage)
    add_document(report, options.requirements, order.document)
    drafts = result.verification.project.given
    written = [f"The best draft is in {listing(map(report.name, drafts))}."] * bool(drafts)
    report.remarks = ["\n".join([*written, *result.account])]
    report.falls_short, report.is_drafted = not result.is_accepted, True
    return report
