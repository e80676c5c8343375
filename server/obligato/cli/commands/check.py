"""`check`."""

import argparse
import sys

from obligato.cli.arguments import options_of
from obligato.cli.output.progress import ProgressBar
from obligato.cli.report import Report
from obligato.executor.scheduler import Scheduler
from obligato.languages.api import Preloader
from obligato.languages.registry import LANGUAGES
from obligato.project.loading import load
from obligato.verify.verification import Verification


def analyse(options: argparse.Namespace, workers: Scheduler) -> Report:
    loaded = load(options.paths, options_of(options), LANGUAGES.get(options.language))
    first_language = loaded.projects[0][0] if loaded.projects else None
    if isinstance(first_language, Preloader) and not options.static:
        workers.pool.start(first_language.engine)
    verifications = [Verification(language, project, workers) for language, project in loaded.projects]
    return Report(loaded, verifications, options.paths, options.static)


async def check(options: argparse.Namespace, workers: Scheduler) -> Report:
    report = analyse(options, workers)
    if name := getattr(options, "explain", None):
        from obligato.cli.commands.explain import explain

        await explain(report, name, options.smt)
    elif not options.static:
        with ProgressBar(report.verifications, sys.stderr):
            # A check that two projects share is first run with the settings of its own file.
            for verification in report.verifications:
                await verification.decide_all()
            for verification in report.verifications:
                await verification.verify()
    return report
