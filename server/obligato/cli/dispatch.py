"""Runs a command on files, and prints its report. Start-up time counts, so only what is chosen is imported."""

import argparse
import asyncio
from collections.abc import Awaitable, Callable
from pkgutil import resolve_name

from obligato.cli.commands.llm_setup import Refusal, say
from obligato.cli.exit_codes import ExitCode
from obligato.cli.report import BadInput, Report
from obligato.core.codes import Code
from obligato.core.tasks import DEFAULT_SECONDS
from obligato.executor.cache import ResultCache
from obligato.executor.pool import Pool, Processes, usual_jobs
from obligato.executor.process import WorkerProcess
from obligato.executor.scheduler import Scheduler
from obligato.executor.store import usual_store

Command = Callable[[argparse.Namespace, Scheduler], Awaitable[Report]]
MODULES = {
    "check": "check",
    "fix": "fix",
    "invariants": "fix",
    "refine": "refine",
    "coverage": "requirements",
    "synthesize": "requirements",
}


def command_for(options: argparse.Namespace) -> Command:
    command: Command = resolve_name(f"obligato.cli.commands.{MODULES[options.command]}:{options.command}")
    if options.command == "check" and options.report:
        from obligato.cli.commands.html_report import check_for_page

        command = check_for_page
    if options.command == "check" and (options.baseline or options.write_baseline or options.prune_baseline):
        from obligato.cli.commands.baseline import with_baseline

        command = with_baseline(command)
    return command


def run(options: argparse.Namespace, first: WorkerProcess | None) -> Report:
    """Raises BadInput or Refusal."""

    async def work(pool: Pool) -> Report:
        results = ResultCache(None if options.no_cache else usual_store())
        workers = Scheduler(pool, options.timeout or DEFAULT_SECONDS, results)
        try:
            return await command_for(options)(options, workers)
        finally:
            workers.interrupt()
            workers.close()

    if options.command != "check" or not options.scheduler or options.static:
        return asyncio.run(work(Processes(options.jobs or usual_jobs(), may_fork=True, first=first)))
    from obligato.executor.cluster import Unusable, on_cluster

    try:
        return asyncio.run(on_cluster(options.scheduler, options.scheduler_wait, options.jobs, work))
    except Unusable as error:
        raise BadInput.about(options.paths[0], Code.CLUSTER, f"not checked: {error}") from None


def execute(options: argparse.Namespace, first: WorkerProcess | None) -> ExitCode:
    try:
        report = run(options, first)
    except BadInput as error:
        report = error.report
    except Refusal as error:
        say(str(error))
        return ExitCode.BAD_INPUT
    if options.command == "check" and options.report:
        from obligato.cli.commands.html_report import write_page

        # Also after bad input, so that the page of an earlier run is not taken for this one's.
        write_page(report, options.report)
    resolve_name(f"obligato.cli.output.{options.format}_output:print_{options.format}")(report)
    return report.exit_code
