"""Runs a command that needs worker processes, and prints its report.

Start-up time counts, so the slower commands and output formats are imported only when they are chosen.
"""

import argparse
import asyncio
from typing import TYPE_CHECKING

from obligato.cli.commands.check import check
from obligato.cli.errors import BadInput, CommandError
from obligato.cli.exit_codes import ExitCode
from obligato.cli.report import Report
from obligato.cli.terminal import print_message
from obligato.core.codes import Code
from obligato.core.lazy import lazy_module
from obligato.core.tasks import DEFAULT_SECONDS
from obligato.executor.cache import ResultCache
from obligato.executor.pool import Pool, ProcessPool, default_jobs
from obligato.executor.runtime import WorkerProcess
from obligato.executor.scheduler import Scheduler
from obligato.executor.store import default_store

if TYPE_CHECKING:
    from obligato.cli.commands import baseline as baseline_command
    from obligato.cli.commands import coverage as coverage_command
    from obligato.cli.commands import fix as fix_command
    from obligato.cli.commands import html_report
    from obligato.cli.commands import invariants as invariants_command
    from obligato.cli.commands import refine as refine_command
    from obligato.cli.commands import synthesize as synthesize_command
    from obligato.cli.output import json_output, sarif_output, text_output
    from obligato.executor import cluster
else:
    baseline_command = lazy_module("obligato.cli.commands.baseline")
    coverage_command = lazy_module("obligato.cli.commands.coverage")
    fix_command = lazy_module("obligato.cli.commands.fix")
    html_report = lazy_module("obligato.cli.commands.html_report")
    invariants_command = lazy_module("obligato.cli.commands.invariants")
    refine_command = lazy_module("obligato.cli.commands.refine")
    synthesize_command = lazy_module("obligato.cli.commands.synthesize")
    json_output = lazy_module("obligato.cli.output.json_output")
    sarif_output = lazy_module("obligato.cli.output.sarif_output")
    text_output = lazy_module("obligato.cli.output.text_output")
    cluster = lazy_module("obligato.executor.cluster")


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
        # The page is also written after bad input, so that the page of an earlier run is not taken for this one's.
        html_report.write_page(report, options.report)
    _print_report(report, options.format)
    return report.exit_code


def _run_on_pool(options: argparse.Namespace, first_worker: WorkerProcess | None) -> Report:
    """Run the command on local processes or on a cluster. Raise `BadInput` or `CommandError` if it cannot run."""

    async def run(pool: Pool) -> Report:
        cache = ResultCache(None if options.no_cache else default_store())
        scheduler = Scheduler(pool, options.timeout or DEFAULT_SECONDS, cache)
        try:
            return await _run_command(options, scheduler)
        finally:
            scheduler.interrupt()
            scheduler.close()

    uses_cluster = options.command == "check" and options.scheduler and not options.static
    if not uses_cluster:
        return asyncio.run(run(ProcessPool(options.jobs or default_jobs(), may_fork=True, first=first_worker)))
    try:
        return asyncio.run(cluster.on_cluster(options.scheduler, options.scheduler_wait, options.jobs, run))
    except cluster.ClusterError as error:
        raise BadInput.about(options.paths[0], Code.CLUSTER, f"not checked: {error}") from None


async def _run_command(options: argparse.Namespace, scheduler: Scheduler) -> Report:
    match options.command:
        case "check" if options.baseline or options.write_baseline or options.prune_baseline:
            return await baseline_command.check_with_baseline(options, lambda: _run_check(options, scheduler))
        case "check":
            return await _run_check(options, scheduler)
        case "fix":
            return await fix_command.fix(options, scheduler)
        case "invariants":
            return await invariants_command.invariants(options, scheduler)
        case "refine":
            return await refine_command.refine(options, scheduler)
        case "coverage":
            return await coverage_command.coverage(options, scheduler)
        case "synthesize":
            return await synthesize_command.synthesize(options, scheduler)
        case _:
            raise AssertionError(f"unknown command {options.command}")


async def _run_check(options: argparse.Namespace, scheduler: Scheduler) -> Report:
    if options.report:
        return await html_report.check_for_page(options, scheduler)
    return await check(options, scheduler)


def _print_report(report: Report, output_format: str) -> None:
    match output_format:
        case "text":
            text_output.print_text(report)
        case "json":
            json_output.print_json(report)
        case "sarif":
            sarif_output.print_sarif(report)
        case _:
            raise AssertionError(f"unknown format {output_format}")
