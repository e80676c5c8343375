"""Runs a command on files, and prints its report."""

import argparse
import asyncio

from obligato.cli.assisting import Refusal, say
from obligato.cli.checking import check
from obligato.cli.exit_codes import ExitCode
from obligato.cli.fixing import fix, invariants
from obligato.cli.json_output import print_json
from obligato.cli.refining import refine
from obligato.cli.report import Report
from obligato.cli.requirements import coverage, synthesize
from obligato.cli.sarif_output import print_sarif
from obligato.cli.text_output import print_text
from obligato.core.resources import distrust_cache_in
from obligato.core.tasks import DEFAULT_SECONDS
from obligato.workspace.loading import Loaded
from obligato.workspace.pools import poll_briskly, usual_jobs
from obligato.workspace.requirements import BadDocument
from obligato.workspace.results import Results
from obligato.workspace.store import usual_store
from obligato.workspace.workers import Workers

PRINTERS = {"text": print_text, "json": print_json, "sarif": print_sarif}
COMMANDS = {command.__name__: command for command in (check, fix, invariants, refine, coverage, synthesize)}


def execute(options: argparse.Namespace) -> ExitCode:
    poll_briskly()
    distrust_cache_in(options.paths if "paths" in options else [options.requirements, options.output])
    results = Results(None if options.no_cache else usual_store())
    workers = Workers(options.jobs or usual_jobs(), options.timeout or DEFAULT_SECONDS, results)
    try:
        if not options.static:
            workers.pool.start()
        report = asyncio.run(COMMANDS[options.command](options, workers))
    except BadDocument as error:
        loaded = Loaded(problems=[error.problem], sources={error.source.path: error.source})
        report = Report(loaded, [], [options.requirements])
    except Refusal as error:
        say(str(error))
        return ExitCode.BAD_INPUT
    finally:
        workers.close()
    PRINTERS[options.format](report)
    return report.exit_code
