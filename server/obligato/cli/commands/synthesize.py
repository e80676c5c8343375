"""Implements `obligato synthesize`, which sends requirements to the LLM and writes its model to the output folder."""

import argparse
import os

from obligato.cli.arguments import project_options
from obligato.cli.commands.coverage import add_document_warnings, load_requirements
from obligato.cli.commands.llm_setup import create_client
from obligato.cli.errors import CommandError
from obligato.cli.report import Report
from obligato.cli.terminal import ask_user, is_interactive
from obligato.core.messages import listing
from obligato.executor.scheduler import Scheduler
from obligato.languages.registry import LANGUAGES
from obligato.llm.pipelines.store import RunFolderError
from obligato.llm.pipelines.synthesis import SynthesisRequest, synthesise
from obligato.project.loading import Loaded


async def synthesize(options: argparse.Namespace, scheduler: Scheduler) -> Report:
    document = load_requirements(options.requirements)
    request = SynthesisRequest(
        os.path.abspath(options.requirements), document, LANGUAGES[options.language], options.output
    )
    client = create_client(options)
    ask = ask_user if is_interactive() and not options.assume else None
    try:
        result = await synthesise(client, request, scheduler, project_options(options), ask)
    except RunFolderError as error:
        raise CommandError(str(error)) from None
    project = result.verification.project
    report = Report(
        Loaded(sources=dict(project.sources)),
        [result.verification],
        [options.output],
        coverage=result.coverage,
        llm_usage=client.usage,
        is_incomplete=not result.is_accepted,
        is_llm_draft=True,
    )
    add_document_warnings(report, options.requirements, document)
    lines = []
    if project.given:
        lines.append(f"The best draft is in {listing(map(report.display_path, project.given))}.")
    lines += result.account
    report.remarks = ["\n".join(lines)]
    return report
