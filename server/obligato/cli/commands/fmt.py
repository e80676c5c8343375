"""`obligato fmt`."""

import argparse

from obligato.cli.exit_codes import ExitCode
from obligato.cli.output.text_output import RED, TextReport, wants_colour
from obligato.cli.report import Report
from obligato.core import files
from obligato.core.codes import Code
from obligato.core.messages import counted, printable
from obligato.core.problems import Problem
from obligato.core.project import Options
from obligato.core.source import Location, Source, Span
from obligato.ide.formatting import formatted, syntax_errors
from obligato.languages.registry import LANGUAGES
from obligato.project.loading import Loaded, load
from obligato.syntax.formatting import Unformattable


def fmt(options: argparse.Namespace) -> ExitCode:
    # What a link to a folder leads to is not the user's to have rewritten unasked.
    loaded = load(options.paths, Options(), LANGUAGES.get(options.language), follows_links=False)
    unicode = None if options.symbols is None else options.symbols == "unicode"
    changed, read = [], 0
    for language, project in loaded.projects:
        done = []
        for path in project.given:
            try:
                result = formatted(language, project, path, unicode)
                if result != project.sources[path]:
                    if not options.check:
                        save(result, loaded)
                    changed.append(path)
                done.append(loaded.sources[path])
            except Unformattable as error:
                loaded.problems.append(error.problem)
        loaded.problems += syntax_errors(language, project, done)
        read += len(done)
    print_outcome(Report(loaded, [], options.paths), changed, read, options.check)
    if loaded.problems:
        return ExitCode.BAD_INPUT
    return ExitCode.NOT_VERIFIED if changed and options.check else ExitCode.SUCCESS


def save(result: Source, loaded: Loaded) -> None:
    """Raises Unformattable."""
    try:
        files.write(result.path, loaded.sources[result.path].text, result.text)
    except OSError as error:
        message = f"cannot write this file: {error.strerror}"
        raise Unformattable(Problem(Code.UNWRITABLE, Location(result.path, Span(0, 0)), message)) from None
    loaded.sources[result.path] = result


def print_outcome(report: Report, changed: list[str], read: int, only_checks: bool) -> None:
    text = TextReport(report, wants_colour())
    for problem in report.problems:
        print(text.heading(problem.location, problem.severity, RED, f"{problem.message} [{problem.code}]"))
        notes = (printable(f"  {report.place(note.location)}: {note.message}") for note in problem.related)
        print(*text.excerpt(problem.location, RED), *notes, "", sep="\n")
    verb = "would change" if only_checks else "changed"
    for path in changed:
        print(printable(f"{report.place(Location(path, Span(0, 0))).file}: {verb}"))
    errors = f", {counted(len(report.loaded.problems), 'error')}" * bool(report.loaded.problems)
    print(f"{counted(len(changed), 'file')} {verb}, {read - len(changed)} unchanged{errors}")
