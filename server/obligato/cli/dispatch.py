"""Runs a command that needs worker processes, and prints its report.

Start-up time counts, so only the chosen command and the chosen output format are imported.
"""

import argparse
import asyncio

from obligato.cli.errors import BadInput, CommandError
from obligato.cli.exit_codes import ExitCode
from obligato.cli.report import Report
from obligato.cli.terminal import print_message
from obligato.core.codes import Code
from obligato.core.tasks import DEFAULT_SECONDS
from obligato.executor.cache import ResultCache
from obligato.executor.pool import Pool, Processes, usual_jobs
from obligato.executor.runtime import WorkerProcess
from obligato.executor.scheduler import Scheduler
from obligato.executor.store import usual_store


def execute(options: argparse.Namespace, first_worker: WorkerProcess | None) -> ExitCode:
    """Run the command, print its report and return its exit code. `first_worker` has already been started."""
    try:
        report = _run_on_pool(options, first_worker)
    except BadInput as error:
        report = error.report
    except CommandError as error:
        print_message(str(error))
        return ExitCode.BAD_INPUT
    if options.command == "check" and options.report:
        from obligato.cli.commands.html_report import write_page

        # The page is also written after bad input, so that the page of an earlier run is not taken for this one's.
        write_page(report, options.report)
    _print_report(report, options.format)
    return report.exit_code


def _run_on_pool(options: argparse.Namespace, first_worker: WorkerProcess | None) -> Report:
    """Run the command on local processes or on a cluster. Raise `BadInput` or `CommandError` if it cannot run."""

    async def run(pool: Pool) -> Report:
        cache = ResultCache(None if options.no_cache else usual_store())
        workers = Scheduler(pool, options.timeout or DEFAULT_SECONDS, cache)
        try:
            return await _run_command(options, workers)
        finally:
            workers.interrupt()
            workers.close()

    uses_cluster = options.command == "check" and options.scheduler and not options.static
    if not uses_cluster:
        return asyncio.run(run(Processes(options.jobs or usual_jobs(), may_fork=True, first=first_worker)))
    from obligato.executor.cluster import Unusable, on_cluster

    try:
        return asyncio.run(on_cluster(options.scheduler, options.scheduler_wait, options.jobs, run))
    except Unusable as error:
        raise BadInput.about(options.paths[0], Code.CLUSTER, f"not checked: {error}") from None


async def _run_command(options: argparse.Namespace, workers: Scheduler) -> Report:
    match options.command:
        case "check" if options.baseline or options.write_baseline or options.prune_baseline:
            from obligato.cli.commands.baseline import check_with_baseline

            return await check_with_baseline(options, lambda: _run_check(options, workers))
        case "check":
            return await _run_check(options, workers)
        case "fix":
            from obligato.cli.commands.fix import fix

            return await fix(options, workers)
        case "invariants":
            from obligato.cli.commands.invariants import invariants

            return await invariants(options, workers)
        case "refine":
            from obligato.cli.commands.refine import refine

            return await refine(options, workers)
        case "coverage":
            from obligato.cli.commands.coverage import coverage

            return await coverage(options, workers)
        case "synthesize":
            from obligato.cli.commands.synthesize import synthesize

            return await synthesize(options, workers)
        case _:
            raise AssertionError(f"unknown command {options.command}")


async def _run_check(options: argparse.Namespace, workers: Scheduler) -> Report:
    if options.report:
        from obligato.cli.commands.html_report import check_for_page

        return await check_for_page(options, workers)
    from obligato.cli.commands.check import check

    return await check(options, workers)


def _print_report(report: Report, output_format: str) -> None:
    match output_format:
        case "text":
            from obligato.cli.output.text_output import print_text

            print_text(report)
        case "json":
            from obligato.cli.output.json_output import print_json

            print_json(report)
        case "sarif":
            from obligato.cli.output.sarif_output import print_sarif

            print_sarif(report)
        case _:
            raise AssertionError(f"unknown format {output_format}")
