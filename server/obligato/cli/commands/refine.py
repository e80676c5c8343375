"""Implements `obligato refine`, which generates a refinement of a machine and tries to prove it.

With `--write`, it adds the refinement to the machine's file or to a new file beside it.
"""

import argparse
import os
import re
from typing import TYPE_CHECKING

from obligato.cli.commands.check import analyse
from obligato.cli.commands.coverage import load_requirements
from obligato.cli.commands.llm_setup import create_client
from obligato.cli.errors import CommandError
from obligato.cli.report import Report, ReportedRefinement
from obligato.core.lazy import lazy_module
from obligato.core.messages import listing
from obligato.core.refinements import PLAIN, Abstraction
from obligato.core.statuses import DisplayStatus
from obligato.executor.scheduler import Scheduler
from obligato.languages.api import Refiner
from obligato.verify.additions import Addition

if TYPE_CHECKING:
    from obligato.llm.pipelines import refinement as pipeline
else:
    pipeline = lazy_module("obligato.llm.pipelines.refinement")


async def refine(options: argparse.Namespace, scheduler: Scheduler) -> Report:
    report = analyse(options, scheduler)
    report.only = []
    report.refinements = []
    if os.path.isdir(options.paths[0]):
        raise CommandError(f"{options.paths[0]} is a folder: name the file of the machine")
    if report.has_errors:
        return report
    machine = _select_machine(report, options.machine)
    new_name = _new_name(machine, options.name)
    verification = report.verifications[0]
    addition = Addition(verification.language, verification.project, scheduler, machine.home(new_name))

    if options.list:
        report.refinements = await _generate(addition, machine, list(machine.ideas), new_name)
        report.lists_refinements = True
        return report
    if options.llm:
        await _refine_by_llm(report, options, addition, machine, new_name)
    else:
        key = options.pick or PLAIN
        report.refinements = await _generate(addition, machine, [key], new_name)
        if not report.refinements:
            raise CommandError(f"{machine.name} has no refinement '{key}': --list shows those that it has")
    if report.refinements:
        refinement = report.refinements[0]
        if any(status is not DisplayStatus.PROVED for status in refinement.statuses):
            report.is_incomplete = True
        if options.write:
            report.refinements = [_save(report, addition, refinement)]
    return report


def _select_machine(report: Report, name: str | None) -> Abstraction:
    """Return the machine of that name, or the last machine if no name is given."""
    machines = [
        machine
        for verification in report.verifications
        if isinstance(verification.language, Refiner)
        for machine in verification.language.abstractions(verification.analysis)
    ]
    matching = [machine for machine in machines if name is None or machine.name == name]
    if not matching:
        message = f"{report.arguments[0]} has no Event-B machine"
        if name:
            message += f" {name}"
        if machines:
            message += f": it has {listing(machine.name for machine in machines)}"
        raise CommandError(message)
    selected = matching[-1]
    if selected.obstacle:
        raise CommandError(selected.obstacle)
    return selected


def _new_name(machine: Abstraction, requested: str | None) -> str:
    if requested and not re.fullmatch(r"[^\W\d]\w*", requested):
        raise CommandError(f"'{requested}' is not a name")
    name = requested or machine.next_name
    if not machine.is_free(name):
        raise CommandError(f"the name {name} is taken")
    return name


async def _generate(addition: Addition, machine: Abstraction, keys: list[str], name: str) -> list[ReportedRefinement]:
    """Generate the refinements with these keys and try to prove them. Leave out those that do not apply."""
    refinements = []
    for key in keys:
        if refinement := machine.refinement(key, name):
            statuses = addition.statuses(await addition.verified(refinement.text))
            refinements.append(ReportedRefinement(key, refinement.title, name, refinement.text, statuses))
    return refinements


async def _refine_by_llm(
    report: Report, options: argparse.Namespace, addition: Addition, machine: Abstraction, name: str
) -> None:
    """Ask the LLM for a refinement, and put its best draft in the report if that draft is usable."""
    document = load_requirements(options.requirements) if options.requirements else None
    client = create_client(options)
    instruction = options.instruction or machine.instruction
    try:
        draft_loop = await pipeline.refine(client, addition, machine, name, instruction, document)
    except pipeline.NothingToAsk as error:
        flags = "--instruction" if document else "--instruction or --requirements"
        raise CommandError(f"{error}, or pass {flags}") from None
    best = draft_loop.best
    report.llm_usage = client.usage
    report.remarks = draft_loop.account
    report.is_incomplete = not best or bool(best.complaints)
    if best and best.is_usable:
        report.refinements = [ReportedRefinement("llm", "Refine by LLM", name, best.text, best.statuses)]


def _save(report: Report, addition: Addition, refinement: ReportedRefinement) -> ReportedRefinement:
    """Write the refinement to disk, and return it with the name of its file."""
    file = report.display_path(addition.path)
    try:
        addition.save(refinement.text)
    except OSError as error:
        raise CommandError(f"cannot write {file}: {error.strerror or error}") from None
    return refinement._replace(file=file)
