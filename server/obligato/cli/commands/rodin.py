"""`obligato import` and `obligato export`."""

import argparse
import os
from collections.abc import Iterator, Mapping

from obligato.cli.exit_codes import ExitCode
from obligato.core.codes import Code
from obligato.core.messages import counted, printable
from obligato.core.problems import Problem
from obligato.core.source import Location, Source, Span
from obligato.languages.eventb.rodin.disk_exchange import Outcome, export_texts, import_projects
from obligato.languages.eventb.rodin.disk_projects import BadFile

WINNERS = {"import": "Rodin's", "export": "the text's"}


def exchange(options: argparse.Namespace) -> ExitCode:
    worst = ExitCode.SUCCESS
    try:
        for outcome in outcomes(options):
            for line in report(outcome, options.command):
                print(printable(line))
            plan = outcome.plan
            code = ExitCode.BAD_INPUT if plan.errors else ExitCode.NOT_VERIFIED if plan.conflicts else ExitCode.SUCCESS
            worst = max(worst, code)
    except BadFile as error:
        path, end = error.source.path, len(error.source.text)
        problem = Problem(Code.UNREADABLE, Location(path, Span(end, end)), str(error))
        print(printable(next(described(problem, "error", {path: error.source}))))
        return ExitCode.BAD_INPUT
    return worst


def outcomes(options: argparse.Namespace) -> Iterator[Outcome]:
    if options.command == "import":
        yield from import_projects(options.project, options.output, options.force)
    else:
        yield export_texts(options.paths, options.output, options.force)


def shown(path: str) -> str:
    here = os.path.join(os.getcwd(), "")
    return path.removeprefix(here)


def described(problem: Problem, kind: str, sources: Mapping[str, Source]) -> Iterator[str]:
    def place(location: Location) -> str:
        line, column = sources[location.path].position(location.span.start)
        return f"{shown(location.path)}:{line + 1}:{column + 1}"

    yield f"{place(problem.location)}: {kind}: {problem.message} [{problem.code}]"
    yield from (f"  {place(note.location)}: {note.message}" for note in problem.related)


def report(outcome: Outcome, command: str) -> Iterator[str]:
    plan, sources, folder = outcome
    if plan.errors:
        yield from (line for problem in plan.errors for line in described(problem, "error", sources))
        yield f"{counted(len(plan.errors), 'error')}, so nothing was written to {shown(folder)}."
        return
    yield from (f"{'updated' if path in sources else 'created'} {shown(path)}" for path in plan.models)
    yield from plan.remarks
    written = {**sources, **{path: Source(path, text) for path, text in plan.models.items()}}
    yield from (line for problem in plan.conflicts for line in described(problem, "conflict", written))
    yield f"{counted(plan.components, 'component')}: {counted(len(plan.models), 'file')} written to {shown(folder)}."
    if plan.conflicts:
        advice = f"Make the two sides agree, or let {WINNERS[command]} version win with --force."
        yield f"{counted(len(plan.conflicts), 'conflict')}: nothing was written for the components concerned. {advice}"
