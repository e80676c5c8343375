"""`check --baseline`, `--write-baseline` and `--prune-baseline`."""

import argparse
import os
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator

from obligato.cli.exit_codes import ExitCode
from obligato.cli.report import BadInput, Report
from obligato.core import files
from obligato.core.checks import Check
from obligato.core.codes import Code
from obligato.core.messages import counted
from obligato.core.problems import Note, Problem, Severity
from obligato.core.source import Location, Source, Span
from obligato.executor.scheduler import Scheduler
from obligato.verify.baseline import BadBaseline, Entry, entries_in, status_for, text_of
from obligato.verify.fingerprints import Claims, relative

Command = Callable[[argparse.Namespace, Scheduler], Awaitable[Report]]


def with_baseline(command: Command) -> Command:
    async def run(options: argparse.Namespace, workers: Scheduler) -> Report:
        name = options.baseline or options.write_baseline or options.prune_baseline
        baseline = Baseline(name, may_be_new=bool(options.write_baseline))
        report = await command(options, workers)
        report.arguments = [*report.arguments, name]
        if not options.static:
            baseline.apply(report, adds=bool(options.write_baseline), writes=not options.baseline)
        return report

    return run


class Baseline:
    def __init__(self, name: str, may_be_new: bool) -> None:
        """Raises BadInput."""
        self.name, path = name, os.path.abspath(name)
        self.folder, self.is_new = os.path.dirname(path), may_be_new and not os.path.lexists(path)
        try:
            self.source = Source(path, text_of(()) if self.is_new else files.read(path).text)
            self.entries = entries_in(self.source)
        except files.Unreadable as error:
            raise BadInput.about(name, Code.BASELINE, str(error)) from None
        except BadBaseline as error:
            raise BadInput(name, self.source, error.problem) from None

    def apply(self, report: Report, adds: bool, writes: bool) -> None:
        report.loaded.sources.setdefault(self.source.path, self.source)
        found = dict(self.open_checks(report))
        # An error hides checks, so nothing can be said of what is still open.
        is_whole = report.exit_code < ExitCode.BAD_INPUT and report.only is None
        given = {relative(path, self.folder) for part in report.verifications for path in part.project.given}
        # Of a file that is not given, only some checks may have been run.
        run = {self.place_of(row.check) for row in report.further_rows()}
        excused, unused = self.match(found)
        others = [e for e, _ in unused if e.file not in given and e.check not in run and self.exists(e.file)]
        if writes and is_whole:
            needed = [*found.values()] if adds else [found[check] for check in excused]
            if self.write(report, [*others, *needed]) and adds:
                excused = set(found)
        elif writes:
            report.remarks.append(f"{self.name} was left as it is, since errors may hide checks.")
        report.use_baseline(excused)
        new = {entry.check: entry for check, entry in found.items() if check not in excused}
        report.remarks += [remark(old, new[old.check]) for old, _ in unused if old.check in new]
        kept = set(others)
        if is_whole and not writes and (spare := [p for p in unused if p[0] not in kept and p[0].check not in new]):
            report.loaded.problems.append(unneeded(spare))

    def exists(self, file: str) -> bool:
        return os.path.exists(os.path.join(self.folder, file))

    def place_of(self, check: Check) -> tuple[str, str, str]:
        return relative(check.location.path, self.folder), check.component, check.name

    def open_checks(self, report: Report) -> Iterator[tuple[Check, Entry]]:
        claims = {part: Claims(part, self.folder) for part in report.verifications}
        for row in report.all_rows():
            if status := status_for(row.outcome, row.verdict):
                own = claims[row.verification]
                yield row.check, Entry(*self.place_of(row.check), status, own.of(row.check), own.failure_of(row.check))

    def match(self, found: dict[Check, Entry]) -> tuple[set[Check], list[tuple[Entry, Location]]]:
        """The checks that are excused, and the entries that excuse none. One entry is good for one check."""
        excused, waiting = set(), defaultdict(list)
        for pair in self.entries:
            waiting[pair[0].claim].append(pair)
        for check, entry in found.items():
            if fitting := [pair for pair in waiting[entry.claim] if pair[0].excuses(entry)]:
                waiting[entry.claim].remove(fitting[0])
                excused.add(check)
        return excused, sorted(pair for pairs in waiting.values() for pair in pairs)

    def write(self, report: Report, entries: list[Entry]) -> bool:
        path, text = self.source.path, text_of(entries, self.source.newline)
        try:
            if self.is_new or text != self.source.text:
                files.write(path, None if self.is_new else self.source.text, text)
        except OSError as error:
            message = f"cannot write this file: {error.strerror}"
            report.loaded.problems.append(Problem(Code.UNWRITABLE, Location(path, Span(0, 0)), message))
            report.loaded.sources[path] = Source(path, "")
            return False
        report.remarks.append(f"{self.name} records {counted(len(entries), 'open check')}; it had {len(self.entries)}.")
        return True


def remark(old: Entry, new: Entry) -> str:
    if old.claim != new.claim:
        why = "what it claims has changed"
    elif old.status != new.status:
        why = f"it was {old.status}, and is now {new.status}"
    else:
        why = "it now fails in another way"
    return f"The baseline does not excuse {new.name} of {new.component}: {why}."


def unneeded(spare: list[tuple[Entry, Location]]) -> Problem:
    notes = tuple(Note(place, f"{entry.name} of {entry.component}") for entry, place in spare)
    subject = "1 entry is" if len(spare) == 1 else f"{len(spare)} entries are"
    message = f"{subject} no longer needed: --prune-baseline removes {'it' if len(spare) == 1 else 'them'}"
    start = Location(spare[0][1].path, Span(0, 0))
    return Problem(Code.BASELINE_UNNEEDED, start, message, Severity.INFORMATION, notes)
