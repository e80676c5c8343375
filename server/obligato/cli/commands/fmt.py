"""Implements `obligato fmt`, which rewrites the given models in place unless `--check` is given."""

import argparse

from obligato.cli.errors import unwritable
from obligato.cli.exit_codes import ExitCode
from obligato.cli.output.styles import Style, wants_colour
from obligato.cli.output.text_output import TextReport
from obligato.cli.report import Report
from obligato.core import files
from obligato.core.messages import counted, printable
from obligato.core.project import Options
from obligato.core.source import Source
from obligato.ide.formatting import formatted, syntax_errors
from obligato.languages.registry import LANGUAGES
from obligato.project.loading import Loaded, load
from obligato.syntax.formatting import Unformattable


def fmt(options: argparse.Namespace) -> ExitCode:
    # Links to folders are not followed, since the user has not asked to have what they lead to rewritten.
    loaded = load(options.paths, Options(), LANGUAGES.get(options.language), follows_links=False)
    # With no --symbols, each operator keeps its spelling.
    to_unicode = None if options.symbols is None else options.symbols == "unicode"
    changed_paths = []
    file_count = 0
    for language, project in loaded.projects:
        formatted_sources = []
        for path in project.given:
            try:
                result = formatted(language, project, path, to_unicode)
                if result != project.sources[path]:
                    if not options.check:
                        _save(result, loaded)
                    changed_paths.append(path)
                formatted_sources.append(loaded.sources[path])
            except Unformattable as error:
                loaded.problems.append(error.problem)
        # Event-B is formatted around a formula that does not parse. The error is located in the file as it now is.
        loaded.problems += syntax_errors(language, project, formatted_sources)
        file_count += len(formatted_sources)
    _print_summary(Report(loaded, verifications=[], arguments=options.paths), changed_paths, file_count, options.check)
    if loaded.problems:
        return ExitCode.BAD_INPUT
    if changed_paths and options.check:
        return ExitCode.NOT_VERIFIED
    return ExitCode.SUCCESS


def _save(result: Source, loaded: Loaded) -> None:
    """Write the formatted text to its file. Raise `Unformattable` if that fails, or if the file has changed."""
    try:
        files.write(result.path, loaded.sources[result.path].text, result.text)
    except OSError as error:
        raise Unformattable(unwritable(result.path, error)) from None
    loaded.sources[result.path] = result


def _print_summary(report: Report, changed_paths: list[str], file_count: int, is_dry_run: bool) -> None:
    text_report = TextReport(report, wants_colour())
    for problem in report.problems:
        print(*text_report.problem_lines(problem, Style.RED), sep="\n")
    verb = "would change" if is_dry_run else "changed"
    for path in changed_paths:
        print(printable(f"{report.display_path(path)}: {verb}"))
    summary = f"{counted(len(changed_paths), 'file')} {verb}, {file_count - len(changed_paths)} unchanged"
    if report.loaded.problems:
        summary += f", {counted(len(report.loaded.problems), 'error')}"
    print(summary)
