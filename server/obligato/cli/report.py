"""What one run found, ready to be printed in any format."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from obligato.cli.exit_codes import ExitCode
from obligato.core.assumptions import Assumption, AssumptionKind
from obligato.core.checks import Check
from obligato.core.codes import Code
from obligato.core.outcomes import Expected, Failure, Imported, InBaseline, Outcome, Skipped, Waived, display_status
from obligato.core.problems import Problem
from obligato.core.sanity_checks import SanityCheck, SanityResult, Undecided
from obligato.core.source import Location, Source, Span
from obligato.core.statuses import DisplayStatus
from obligato.core.verdicts import Status, Verdict
from obligato.project.loading import Loaded
from obligato.verify.summaries import reason_for_outcome
from obligato.verify.verification import Verification

if TYPE_CHECKING:
    from obligato.llm.client import Usage
    from obligato.repair.protocol import Conjecture, Fix
    from obligato.requirements.coverage import Coverage

NOT_ATTEMPTED = Verdict(Status.SKIPPED, "--static runs no solver")


class Row(NamedTuple):
    check: Check
    verdict: Verdict
    outcome: Outcome
    verification: Verification

    @property
    def status(self) -> DisplayStatus:
        return display_status(self.outcome)

    @property
    def reason(self) -> str:
        return reason_for_outcome(self.check, self.verdict, self.outcome)

    @property
    def is_excused(self) -> bool:
        """Return whether it does not hold, and does not count against the exit code either."""
        return isinstance(self.outcome, Expected | Waived | InBaseline)

    @property
    def unexcused_status(self) -> DisplayStatus:
        """Return the status that it would have with no waiver, mark or baseline."""
        if isinstance(self.outcome, Waived | InBaseline):
            return display_status(self.outcome.failure)
        return DisplayStatus.REFUTED if isinstance(self.outcome, Expected) else self.status


class Place(NamedTuple):
    """Lines and columns start at 1."""

    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Offer(NamedTuple):
    target: Check | Problem | None
    """None for discovered invariants."""
    fix: Fix
    diff: str
    applied: bool


class Proposed(NamedTuple):
    key: str
    title: str
    name: str
    text: str
    statuses: Counter[DisplayStatus]
    file: str = ""
    """Where it was written."""


@dataclass
class Report:
    loaded: Loaded
    verifications: Sequence[Verification]
    arguments: Sequence[str]
    static: bool = False
    only: list[Check] | None = None
    explanations: list[tuple[str, list[str]]] = field(default_factory=list)
    offers: list[Offer] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    conjectures: list[Conjecture] | None = None
    refinements: list[Proposed] | None = None
    is_listing: bool = False
    coverage: Coverage | None = None
    unread_lines: list[Location] = field(default_factory=list)
    """The lines of the requirements document that belong to no requirement."""
    usage: Usage | None = None
    falls_short: bool = False
    """Of what was asked for, though no check may fail."""
    is_drafted: bool = False
    """The files are an LLM's, so their errors are no bad input."""

    def source(self, location: Location) -> Source:
        return self.loaded.sources[location.path]

    def name(self, path: str) -> str:
        """Relative or absolute, as the user wrote it."""
        for argument in self.arguments:
            root = os.path.abspath(argument)
            folder = root if os.path.isdir(root) else os.path.dirname(root)
            if path == root or path.startswith(folder.rstrip(os.sep) + os.sep):
                written = argument if folder == root else os.path.dirname(argument)
                return os.path.normpath(os.path.join(written, os.path.relpath(path, folder)))
        return path

    def place(self, location: Location, end: bool = False) -> Place:
        line, column = self.source(location).position(location.span[end])
        return Place(self.name(location.path), line + 1, column + 1)

    @property
    def problems(self) -> list[Problem]:
        found = [*self.loaded.problems, *(problem for part in self.verifications for problem in part.problems)]
        return sorted(found, key=lambda problem: problem.location)

    def use_baseline(self, excused: Collection[Check]) -> None:
        """A check that several verifications share is listed once, so its excuse is handed to them all."""
        ids = {check.id for check in excused}
        for part in self.verifications:
            shared = (check for check in part.analysis.further_checks if check.id in ids)
            part.use_baseline({*excused, *(c for c in shared if c.location.path not in part.project.given)})

    def rows(self) -> Iterator[Row]:
        """Yield the checks that the paths and commands asked for."""
        for part in self.verifications:
            yield from self._rows_for(part, part.analysis.checks)

    def further_rows(self) -> Iterator[Row]:
        """Yield the checks that count although nobody asked for them."""
        listed = {check.id for part in self.verifications for check in part.own_checks}
        for part in self.verifications:
            further = part.analysis.further_checks
            new = [check for check in further if check.location.path in part.project.given or check.id not in listed]
            listed |= {check.id for check in new}
            yield from self._rows_for(part, new)

    def all_rows(self) -> list[Row]:
        return [*self.rows(), *self.further_rows()]

    def _rows_for(self, part: Verification, checks: Iterable[Check]) -> Iterator[Row]:
        for check in checks:
            if self.only is not None and check not in self.only:
                continue
            if verdict := part.verdicts.get(check):
                yield Row(check, verdict, part.outcomes.of(check), part)
            else:
                yield Row(check, NOT_ATTEMPTED, Skipped(), part)

    def failures(self) -> list[Row]:
        """Return the rows that do not hold. One step of a claim is shown for all, unless only that one is excused."""
        rows, shown = self.all_rows(), set[Check]()
        for part in self.verifications:
            own = [row for row in rows if row.verification is part]
            shown.update(part.worth_showing(row.check for row in own))
            shown.update(part.worth_showing(row.check for row in own if isinstance(row.outcome, Failure)))
        return [row for row in rows if row.check in shown or (self.only and row.verdict.counterexample)]

    def witnesses(self) -> list[Row]:
        proved = (row for row in self.rows() if row.status is DisplayStatus.PROVED)
        return [row for row in proved if row.verdict.counterexample and not self.only]

    def sanity_results(self) -> dict[SanityCheck, SanityResult]:
        """Return the results in the order of the probes, and not in that in which they came."""
        return {
            probe: part.sanity_results[probe]
            for part in self.verifications
            for probe in part.analysis.sanity_checks
            if probe in part.sanity_results
        }

    def assumptions(self) -> list[Assumption]:
        """Return all that the run has accepted and not proved."""
        found = [assumption for part in self.verifications for assumption in part.analysis.assumptions]
        for probe, result in self.sanity_results().items():
            if isinstance(result, Undecided):
                found += probe.assumed_if_undecided
        found += filter(None, map(_accepted_in, self.all_rows()))
        return list(dict.fromkeys(found))

    def files_without_checks(self) -> list[str]:
        """Return the given files in which nothing is checked, and on which nothing that is checked builds."""
        if self.only is not None or any(problem.is_error for problem in self.problems):
            return []
        used = {path for part in self.verifications for path in part.analysis.files_in_checks}
        return [path for part in self.verifications for path in part.project.given if path not in used]

    def settings_files(self) -> list[str]:
        return list(dict.fromkeys(path for part in self.verifications for path in part.project.settings_files))

    @property
    def exit_code(self) -> ExitCode:
        if any(part.has_fault for part in self.verifications):
            return ExitCode.FAULT
        if any(problem.is_error for problem in self.problems):
            return ExitCode.NOT_VERIFIED if self.is_drafted else ExitCode.BAD_INPUT
        verified = all(row.status.passes for row in self.all_rows())
        verified &= not self.falls_short
        vacuous = any(part.has_contradiction for part in self.verifications)
        return ExitCode.SUCCESS if self.static or (verified and not vacuous) else ExitCode.NOT_VERIFIED


def _accepted_in(row: Row) -> Assumption | None:
    check, outcome = row.check, row.verification.outcomes.own(row.check)
    name = f"{check.name} of {check.component}"
    if isinstance(outcome, Waived):
        kind, description = AssumptionKind.WAIVER, f"{name} is {row.unexcused_status.label}, and waived: {check.waiver}"
    elif isinstance(outcome, InBaseline):
        kind, description = AssumptionKind.BASELINE, f"{name} is {row.unexcused_status.label}, and in the baseline"
    elif isinstance(outcome, Imported):
        kind, description = AssumptionKind.IMPORTED_PROOF, f"{name} is not proved here: {check.imported}"
    else:
        return None
    return Assumption(kind, check.name, check.location, description)


class BadInput(Exception):
    """Ends a command, with a report of this one problem."""

    def __init__(self, argument: str, source: Source, problem: Problem) -> None:
        super().__init__(problem.message)
        self.report = Report(Loaded(problems=[problem], sources={source.path: source}), [], [argument])

    @staticmethod
    def about(argument: str, code: Code, message: str) -> BadInput:
        path = os.path.abspath(argument)
        return BadInput(argument, Source(path, ""), Problem(code, Location(path, Span(0, 0)), message))
