"""Implements `obligato check`, on which the other commands that verify models build. It changes no model."""

import argparse
import sys
from typing import TYPE_CHECKING

from obligato.cli.arguments import project_options
from obligato.cli.output.progress import progress_bar
from obligato.cli.report import Report
from obligato.core.lazy import lazy_module
from obligato.executor.scheduler import Scheduler
from obligato.languages.api import Preloader
from obligato.languages.registry import LANGUAGES
from obligato.project.loading import load
from obligato.verify.verification import Verification

if TYPE_CHECKING:
    from obligato.cli.commands import explain as explain_command
else:
    explain_command = lazy_module("obligato.cli.commands.explain")


def analyse(options: argparse.Namespace, scheduler: Scheduler) -> Report:
    """Load the models, and return a report in which no check has been run yet."""
    loaded = load(options.paths, project_options(options), LANGUAGES.get(options.language))
    if loaded.projects and not options.static:
        first_language, _ = loaded.projects[0]
        if isinstance(first_language, Preloader):
            scheduler.pool.start(first_language.engine)
    verifications = [Verification(language, project, scheduler) for language, project in loaded.projects]
    return Report(loaded, verifications, options.paths, options.static)


async def check(options: argparse.Namespace, scheduler: Scheduler) -> Report:
    """Load the models, and run their checks unless `--static` is given."""
    report = analyse(options, scheduler)
    # Other commands call this function too, and do not have the option.
    if name := getattr(options, "explain", None):
        await explain_command.explain(report, name, options.smt)
    elif not options.static:
        async with progress_bar(report.verifications, sys.stderr):
            # With two passes, a check that two projects share is first run with the settings of its own file.
            for verification in report.verifications:
                await verification.decide_all()
            for verification in report.verifications:
                await verification.verify()
    return report
