"""Implements `check --baseline`, `--write-baseline` and `--prune-baseline`.

A baseline file records open checks, so that they do not fail a later run. This module decides which checks the file
excuses, so a mistake here can be a false pass. It writes no file but the baseline. `verify/baseline.py` has the format.
"""

import argparse
import os
from collections import defaultdict
from collections.abc import Awaitable, Callable
from enum import Enum, auto
from typing import NamedTuple

from obligato.cli.errors import BadInput, unwritable
from obligato.cli.exit_codes import ExitCode
from obligato.cli.report import Report
from obligato.core import files
from obligato.core.checks import Check
from obligato.core.codes import Code
from obligato.core.messages import counted
from obligato.core.problems import Note, Problem, Severity
from obligato.core.source import Location, Source, Span
from obligato.verify.baseline import BadBaseline, Entry, entries_in, status_for, text_of
from obligato.verify.fingerprints import Claims, relative


class _Mode(Enum):
    READ = auto()
    """The file is left as it is."""
    PRUNE = auto()
    """Entries that excuse no check are removed."""
    WRITE = auto()
    """Every open check is recorded and excused."""


class _StoredEntry(NamedTuple):
    entry: Entry
    location: Location


async def check_with_baseline(options: argparse.Namespace, run_check: Callable[[], Awaitable[Report]]) -> Report:
    """Read the baseline, run the checks, and excuse the open ones that the baseline records."""
    if options.write_baseline:
        baseline = _Baseline(options.write_baseline, _Mode.WRITE)
    elif options.prune_baseline:
        baseline = _Baseline(options.prune_baseline, _Mode.PRUNE)
    else:
        baseline = _Baseline(options.baseline, _Mode.READ)
    report = await run_check()
    report.arguments = [*report.arguments, baseline.name]
    if not options.static:
        baseline.apply(report)
    return report


class _Baseline:
    def __init__(self, name: str, mode: _Mode) -> None:
        """Read the file. Raise `BadInput` if it is damaged, or is missing and not about to be written."""
        path = os.path.abspath(name)
        self.name = name
        self._mode = mode
        self._folder = os.path.dirname(path)
        self._is_new = mode is _Mode.WRITE and not os.path.lexists(path)
        try:
            self._source = Source(path, text_of(()) if self._is_new else files.read(path).text)
            self._stored = [_StoredEntry(entry, location) for entry, location in entries_in(self._source)]
        except files.Unreadable as error:
            raise BadInput.about(name, Code.BASELINE, str(error)) from None
        except BadBaseline as error:
            raise BadInput(name, self._source, error.problem) from None

    def apply(self, report: Report) -> None:
        """Excuse checks in the report, update the file if the mode says so, and add remarks on what was done."""
        report.loaded.sources.setdefault(self._source.path, self._source)
        open_checks = self._open_checks(report)
        # An error hides checks, so after one nothing can be said of what is still open.
        is_complete = report.exit_code < ExitCode.BAD_INPUT and report.only is None
        excused, unused = self._match(open_checks)
        unchecked = self._entries_not_checked(report, unused)

        if self._mode is not _Mode.READ and not is_complete:
            report.remarks.append(f"{self.name} was left as it is, since errors may hide checks.")
        elif self._mode is _Mode.PRUNE:
            self._write(report, [*unchecked, *(open_checks[check] for check in excused)])
        elif self._mode is _Mode.WRITE:
            is_written = self._write(report, [*unchecked, *open_checks.values()])
            if is_written:
                excused = set(open_checks)
        report.use_baseline(excused)

        unexcused = {entry.check: entry for check, entry in open_checks.items() if check not in excused}
        for stored in unused:
            if stored.entry.check in unexcused:
                report.remarks.append(_why_not_excused(stored.entry, unexcused[stored.entry.check]))
        if self._mode is _Mode.READ and is_complete:
            kept = set(unchecked)
            unneeded = [stored for stored in unused if stored.entry not in kept and stored.entry.check not in unexcused]
            if unneeded:
                report.loaded.problems.append(_unneeded_problem(unneeded))

    def _open_checks(self, report: Report) -> dict[Check, Entry]:
        """Return each open check, with the entry that would record it."""
        all_claims = {verification: Claims(verification, self._folder) for verification in report.verifications}
        entries = {}
        for row in report.all_rows():
            if status := status_for(row.outcome, row.verdict):
                claims = all_claims[row.verification]
                entries[row.check] = Entry(
                    *self._key(row.check), status, claims.of(row.check), claims.failure_of(row.check)
                )
        return entries

    def _key(self, check: Check) -> tuple[str, str, str]:
        """Return the file, component and name of a check, as `Entry.check` has them."""
        return relative(check.location.path, self._folder), check.component, check.name

    def _match(self, open_checks: dict[Check, Entry]) -> tuple[set[Check], list[_StoredEntry]]:
        """Return the excused checks, and the entries that excuse none. One entry excuses at most one check."""
        unused_by_claim = defaultdict(list)
        for stored in self._stored:
            unused_by_claim[stored.entry.claim].append(stored)
        excused = set()
        for check, entry in open_checks.items():
            candidates = unused_by_claim[entry.claim]
            matching = [stored for stored in candidates if stored.entry.excuses(entry)]
            if matching:
                candidates.remove(matching[0])
                excused.add(check)
        return excused, sorted(stored for candidates in unused_by_claim.values() for stored in candidates)

    def _entries_not_checked(self, report: Report, unused: list[_StoredEntry]) -> list[Entry]:
        """Return the unused entries that must be kept, because their files exist and this run did not check them."""
        given_files = {
            relative(path, self._folder) for verification in report.verifications for path in verification.project.given
        }
        # Some checks of a file may have been run even though the file was not given.
        further_checks = {self._key(row.check) for row in report.further_rows()}
        return [
            entry
            for entry, _ in unused
            if entry.file not in given_files
            and entry.check not in further_checks
            and os.path.exists(os.path.join(self._folder, entry.file))
        ]

    def _write(self, report: Report, entries: list[Entry]) -> bool:
        """Replace the file's entries, and return whether that worked. Add a failure to the report."""
        path = self._source.path
        old_text = None if self._is_new else self._source.text
        new_text = text_of(entries, self._source.newline)
        try:
            if new_text != old_text:
                files.write(path, old_text, new_text)
        except OSError as error:
            report.loaded.problems.append(unwritable(path, error))
            report.loaded.sources[path] = Source(path, "")
            return False
        report.remarks.append(f"{self.name} records {counted(len(entries), 'open check')}; it had {len(self._stored)}.")
        return True


def _why_not_excused(old: Entry, new: Entry) -> str:
    if old.claim != new.claim:
        reason = "what it claims has changed"
    elif old.status != new.status:
        reason = f"it was {old.status}, and is now {new.status}"
    else:
        reason = "it now fails in another way"
    return f"The baseline does not excuse {new.name} of {new.component}: {reason}."


def _unneeded_problem(unneeded: list[_StoredEntry]) -> Problem:
    if len(unneeded) == 1:
        message = "1 entry is no longer needed: --prune-baseline removes it"
    else:
        message = f"{len(unneeded)} entries are no longer needed: --prune-baseline removes them"
    notes = tuple(Note(location, f"{entry.name} of {entry.component}") for entry, location in unneeded)
    start = Location(unneeded[0].location.path, Span(0, 0))
    return Problem(Code.BASELINE_UNNEEDED, start, message, Severity.INFORMATION, notes)
