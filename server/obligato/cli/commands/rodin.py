"""Implements `obligato import` and `obligato export`.

The language that is an `Exchanger` converts and writes the files. This module prints what was done and
chooses the exit code.
"""

import argparse
import os
from collections.abc import Iterator, Mapping

from obligato.cli.exit_codes import ExitCode
from obligato.core.codes import Code
from obligato.core.exchanges import BadFile, ExchangeResult
from obligato.core.messages import counted, printable
from obligato.core.problems import Problem
from obligato.core.source import Location, Source, Span
from obligato.languages.api import Exchanger
from obligato.languages.registry import KNOWN


def import_or_export(options: argparse.Namespace) -> ExitCode:
    """Convert each project, and return the worst of their exit codes."""
    worst = ExitCode.SUCCESS
    try:
        for result in _convert(options):
            for line in _result_lines(result, options.command):
                print(printable(line))
            worst = max(worst, _exit_code(result))
    except BadFile as error:
        path = error.source.path
        end = len(error.source.text)
        problem = Problem(Code.UNREADABLE, Location(path, Span(end, end)), str(error))
        for line in _problem_lines(problem, "error", {path: error.source}):
            print(printable(line))
        return ExitCode.BAD_INPUT
    return worst


def _convert(options: argparse.Namespace) -> Iterator[ExchangeResult]:
    (exchanger,) = (language for language in KNOWN if isinstance(language, Exchanger))
    if options.command == "import":
        yield from exchanger.import_projects(options.project, options.output, options.force)
    else:
        yield exchanger.export_texts(options.paths, options.output, options.force)


def _exit_code(result: ExchangeResult) -> ExitCode:
    if result.plan.errors:
        return ExitCode.BAD_INPUT
    if result.plan.conflicts:
        return ExitCode.NOT_VERIFIED
    return ExitCode.SUCCESS


def _result_lines(result: ExchangeResult, command: str) -> Iterator[str]:
    plan = result.plan
    folder = _display_path(result.folder)
    if plan.errors:
        for problem in plan.errors:
            yield from _problem_lines(problem, "error", result.sources)
        yield f"{counted(len(plan.errors), 'error')}, so nothing was written to {folder}."
        return
    for path in plan.models:
        verb = "updated" if path in result.sources else "created"
        yield f"{verb} {_display_path(path)}"
    yield from plan.remarks
    written = {path: Source(path, text) for path, text in plan.models.items()}
    for problem in plan.warnings:
        yield from _problem_lines(problem, "warning", {**result.sources, **written})
    for problem in plan.conflicts:
        yield from _problem_lines(problem, "conflict", {**result.sources, **written})
    yield f"{counted(plan.components, 'component')}: {counted(len(plan.models), 'file')} written to {folder}."
    if plan.conflicts:
        winner = "Rodin's" if command == "import" else "the text's"
        advice = f"Make the two sides agree, or let {winner} version win with --force."
        yield f"{counted(len(plan.conflicts), 'conflict')}: nothing was written for the components concerned. {advice}"


def _problem_lines(problem: Problem, kind: str, sources: Mapping[str, Source]) -> Iterator[str]:
    def place(location: Location) -> str:
        line, column = sources[location.path].position(location.span.start)
        return f"{_display_path(location.path)}:{line + 1}:{column + 1}"

    yield f"{place(problem.location)}: {kind}: {problem.message} [{problem.code}]"
    for note in problem.related:
        yield f"  {place(note.location)}: {note.message}"


def _display_path(path: str) -> str:
    """Return the path relative to the current folder if it is inside that folder."""
    return path.removeprefix(os.path.join(os.getcwd(), ""))
