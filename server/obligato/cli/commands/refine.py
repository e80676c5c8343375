"""`refine`."""

import argparse
import os
import re

from obligato.cli.commands.check import analyse
from obligato.cli.commands.llm_setup import Refusal, client_for
from obligato.cli.commands.requirements import document_at
from obligato.cli.report import Proposed, Report
from obligato.core.messages import listing
from obligato.core.refinements import PLAIN, Abstraction
from obligato.core.statuses import DisplayStatus
from obligato.executor.scheduler import Scheduler
from obligato.languages.api import Refiner
from obligato.verify.additions import Addition


def chosen(report: Report, name: str | None) -> Abstraction:
    found = [
        abstraction
        for verification in report.verifications
        if isinstance(verification.language, Refiner)
        for abstraction in verification.language.abstractions(verification.analysis)
    ]
    if not (named := [abstraction for abstraction in found if name in (None, abstraction.name)]):
        others = f": it has {listing(abstraction.name for abstraction in found)}" * bool(found)
        raise Refusal(f"{report.arguments[0]} has no Event-B machine{f' {name}' if name else ''}{others}")
    if named[-1].obstacle:
        raise Refusal(named[-1].obstacle)
    return named[-1]


async def refine(options: argparse.Namespace, workers: Scheduler) -> Report:
    report = analyse(options, workers)
    report.only, report.refinements = [], []
    if os.path.isdir(options.paths[0]):
        raise Refusal(f"{options.paths[0]} is a folder: name the file of the machine")
    if any(problem.is_error for problem in report.problems):
        return report
    abstraction, verification = chosen(report, options.machine), report.verifications[0]
    name = options.name or abstraction.next_name
    if not re.fullmatch(r"[^\W\d]\w*", name) and options.name:
        raise Refusal(f"'{name}' is not a name")
    if not abstraction.is_free(name):
        raise Refusal(f"the name {name} is taken")
    addition = Addition(verification.language, verification.project, workers, abstraction.home(name))
    if options.llm:
        await by_llm(report, options, addition, abstraction, name)
    else:
        keys = list(abstraction.ideas) if options.list else [options.pick or PLAIN]
        report.refinements = [found for key in keys if (found := await proposed(addition, abstraction, key, name))]
        if not report.refinements and not options.list:
            raise Refusal(f"{abstraction.name} has no refinement '{keys[0]}': --list shows those that it has")
    report.is_listing = options.list
    if not options.list:
        report.falls_short |= any(set(found.statuses) - {DisplayStatus.PROVED} for found in report.refinements)
    for found in report.refinements if options.write else ():
        try:
            addition.save(found.text)
        except OSError as error:
            raise Refusal(f"cannot write {report.name(addition.path)}: {error.strerror or error}") from None
        report.refinements = [found._replace(file=report.name(addition.path))]
    return report


async def proposed(addition: Addition, abstraction: Abstraction, key: str, name: str) -> Proposed | None:
    if not (found := abstraction.refinement(key, name)):
        return None
    return Proposed(key, found.title, name, found.text, addition.statuses(await addition.proved(found.text)))


async def by_llm(
    report: Report, options: argparse.Namespace, addition: Addition, abstraction: Abstraction, name: str
) -> None:
    from obligato.llm.pipelines import refinement as refining

    document = document_at(options.requirements) if options.requirements else None
    client, instruction = client_for(options), options.instruction or abstraction.instruction
    try:
        draft_loop = await refining.refine(client, addition, abstraction, name, instruction, document)
    except refining.NothingToAsk as error:
        raise Refusal(f"{error}, or pass --instruction{' or --requirements' * (not document)}") from None
    best, report.usage, report.remarks = draft_loop.best, client.usage, draft_loop.account
    report.falls_short = not best or bool(best.complaints)
    if best and best.is_usable:
        report.refinements = [Proposed("llm", "Refine by LLM", name, best.text, best.statuses)]
