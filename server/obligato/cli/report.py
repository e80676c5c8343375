"""Collects the results of one command in a `Report`, which every output format prints.

`Report.exit_code` decides whether the run passes, so a mistake in it or in `Report.all_rows` can be a false pass.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from obligato.cli.exit_codes import ExitCode
from obligato.core.assumptions import Assumption, AssumptionKind
from obligato.core.checks import Check
from obligato.core.outcomes import Expected, Failure, Imported, InBaseline, Outcome, Skipped, Waived, display_status
from obligato.core.problems import Problem
from obligato.core.sanity_checks import SanityCheck, SanityResult, Undecided
from obligato.core.source import Location, Source
from obligato.core.statuses import DisplayStatus
from obligato.core.verdicts import Status, Verdict
from obligato.project.loading import Loaded
from obligato.verify.summaries import reason_for_outcome
from obligato.verify.verification import Verification

if TYPE_CHECKING:
    from obligato.llm.client import Usage
    from obligato.repair.protocol import Conjecture, Fix
    from obligato.requirements.coverage import Coverage

_NOT_ATTEMPTED = Verdict(Status.SKIPPED, "--static runs no solver")


class Row(NamedTuple):
    """Holds one check and its result."""

    check: Check
    verdict: Verdict
    """The verdict is what the solver or the search said about this check alone."""
    outcome: Outcome
    """The outcome also takes account of the check's dependencies, its waiver and the baseline."""
    verification: Verification

    @property
    def status(self) -> DisplayStatus:
        return display_status(self.outcome)

    @property
    def reason(self) -> str:
        return reason_for_outcome(self.check, self.verdict, self.outcome)

    @property
    def is_excused(self) -> bool:
        """Return whether the check does not hold, but does not count against the exit code."""
        return isinstance(self.outcome, Expected | Waived | InBaseline)

    @property
    def unexcused_status(self) -> DisplayStatus:
        """Return the status that the check would have with no waiver, no baseline and no mark of expected failure."""
        if isinstance(self.outcome, Waived | InBaseline):
            return display_status(self.outcome.failure)
        if isinstance(self.outcome, Expected):
            return DisplayStatus.REFUTED
        return self.status


class Place(NamedTuple):
    """Gives a position as the user sees it. Lines and columns start at 1."""

    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Explanation(NamedTuple):
    """Holds what `--explain` says about one check or guard."""

    title: str
    lines: list[str]


class ReportedFix(NamedTuple):
    target: Check | Problem | None
    """This is what the fix repairs. It is None if the fix adds discovered invariants."""
    fix: Fix
    diff: str
    applied: bool


class ReportedRefinement(NamedTuple):
    key: str
    """The user passes this to `--pick` to choose the refinement."""
    title: str
    name: str
    text: str
    statuses: Counter[DisplayStatus]
    """This counts the new machine's obligations by status."""
    file: str = ""
    """This names the file that the refinement was written to, if it was written."""


@dataclass
class Report:
    """Holds the results of one command. Each command fills in the fields that concern it."""

    loaded: Loaded
    verifications: Sequence[Verification]
    """There is one verification for each project."""
    arguments: Sequence[str]
    """These are the paths as the user wrote them. File names are printed in the same style."""
    static: bool = False
    """This is true under `--static`, when no check is attempted."""
    only: list[Check] | None = None
    """Unless this is None, only these checks are reported and count for the exit code."""
    explanations: list[Explanation] = field(default_factory=list)
    fixes: list[ReportedFix] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    conjectures: list[Conjecture] | None = None
    """This is None unless the command is `invariants`."""
    refinements: list[ReportedRefinement] | None = None
    """This is None unless the command is `refine`."""
    lists_refinements: bool = False
    """This is true under `refine --list`, which prints the titles of the refinements and not their text."""
    coverage: Coverage | None = None
    unread_lines: list[Location] = field(default_factory=list)
    """These lines of the requirements document belong to no requirement."""
    llm_usage: Usage | None = None
    is_incomplete: bool = False
    """If the command did not achieve what was asked, the run fails even though no check may fail."""
    is_llm_draft: bool = False
    """If an LLM wrote the files, errors in them fail the run but are not the user's bad input."""

    @property
    def exit_code(self) -> ExitCode:
        if any(verification.has_fault for verification in self.verifications):
            return ExitCode.FAULT
        if self.has_errors:
            return ExitCode.NOT_VERIFIED if self.is_llm_draft else ExitCode.BAD_INPUT
        if self.static:
            return ExitCode.SUCCESS
        all_pass = all(row.status.passes for row in self.all_rows())
        is_vacuous = any(verification.has_contradiction for verification in self.verifications)
        if all_pass and not is_vacuous and not self.is_incomplete:
            return ExitCode.SUCCESS
        return ExitCode.NOT_VERIFIED

    @property
    def problems(self) -> list[Problem]:
        """Return the diagnostics of all files, in order of location."""
        problems = list(self.loaded.problems)
        for verification in self.verifications:
            problems += verification.problems
        return sorted(problems, key=lambda problem: problem.location)

    @property
    def has_errors(self) -> bool:
        return any(problem.is_error for problem in self.problems)

    def source(self, location: Location) -> Source:
        return self.loaded.sources[location.path]

    def display_path(self, path: str) -> str:
        """Return an absolute path as the user would write it: relative, if the argument that led to it is."""
        for argument in self.arguments:
            root = os.path.abspath(argument)
            folder = root if os.path.isdir(root) else os.path.dirname(root)
            if path == root or path.startswith(folder.rstrip(os.sep) + os.sep):
                written_folder = argument if folder == root else os.path.dirname(argument)
                return os.path.normpath(os.path.join(written_folder, os.path.relpath(path, folder)))
        return path

    def place(self, location: Location, end: bool = False) -> Place:
        """Return the place at which a location starts or, if `end` is true, ends."""
        offset = location.span.end if end else location.span.start
        line, column = self.source(location).position(offset)
        return Place(self.display_path(location.path), line + 1, column + 1)

    def use_baseline(self, excused: Collection[Check]) -> None:
        """Mark checks as excused by the baseline.

        A check that several verifications share is listed only once, so its excuse is handed to all of them.
        """
        excused_ids = {check.id for check in excused}
        for verification in self.verifications:
            shared = [
                check
                for check in verification.analysis.further_checks
                if check.id in excused_ids and check.location.path not in verification.project.given
            ]
            verification.use_baseline({*excused, *shared})

    def rows(self) -> Iterator[Row]:
        """Yield the checks that the paths and the models' commands asked for."""
        for verification in self.verifications:
            yield from self._rows_for(verification, verification.analysis.checks)

    def further_rows(self) -> Iterator[Row]:
        """Yield the checks that count although nobody asked for them. One that projects share is yielded once."""
        listed_ids = {check.id for verification in self.verifications for check in verification.own_checks}
        for verification in self.verifications:
            unlisted = [
                check
                for check in verification.analysis.further_checks
                if check.location.path in verification.project.given or check.id not in listed_ids
            ]
            listed_ids |= {check.id for check in unlisted}
            yield from self._rows_for(verification, unlisted)

    def all_rows(self) -> list[Row]:
        return [*self.rows(), *self.further_rows()]

    def _rows_for(self, verification: Verification, checks: Iterable[Check]) -> Iterator[Row]:
        for check in checks:
            if self.only is not None and check not in self.only:
                continue
            if verdict := verification.verdicts.get(check):
                yield Row(check, verdict, verification.outcomes.of(check), verification)
            else:
                yield Row(check, _NOT_ATTEMPTED, Skipped(), verification)

    def failures(self) -> list[Row]:
        """Return the rows that do not hold.

        If a claim fails at several steps, one step stands for all. If that one is excused, another that is not
        excused is returned too.
        """
        rows = self.all_rows()
        shown: set[Check] = set()
        for verification in self.verifications:
            own_rows = [row for row in rows if row.verification is verification]
            shown.update(verification.worth_showing(row.check for row in own_rows))
            shown.update(verification.worth_showing(row.check for row in own_rows if isinstance(row.outcome, Failure)))
        return [row for row in rows if row.check in shown or (self.only and row.verdict.counterexample)]

    def witnesses(self) -> list[Row]:
        """Return the proved checks that come with a run, such as a valid `reaches` assertion."""
        if self.only:
            return []
        return [row for row in self.rows() if row.status is DisplayStatus.PROVED and row.verdict.counterexample]

    def sanity_results(self) -> dict[SanityCheck, SanityResult]:
        """Return the results in the order of the sanity checks, whatever the order in which they finished."""
        return {
            sanity_check: verification.sanity_results[sanity_check]
            for verification in self.verifications
            for sanity_check in verification.analysis.sanity_checks
            if sanity_check in verification.sanity_results
        }

    def assumptions(self) -> list[Assumption]:
        """Return all that the run has accepted without proof."""
        assumptions: list[Assumption] = []
        for verification in self.verifications:
            assumptions += verification.analysis.assumptions
        for sanity_check, result in self.sanity_results().items():
            if isinstance(result, Undecided):
                assumptions += sanity_check.assumed_if_undecided
        for row in self.all_rows():
            if assumption := _assumption_for(row):
                assumptions.append(assumption)
        return list(dict.fromkeys(assumptions))

    def files_without_checks(self) -> list[str]:
        """Return the given files in which nothing is checked, and on which nothing that is checked builds."""
        if self.only is not None or self.has_errors:
            return []
        used = {path for verification in self.verifications for path in verification.analysis.files_in_checks}
        return [path for verification in self.verifications for path in verification.project.given if path not in used]

    def settings_files(self) -> list[str]:
        paths = (path for verification in self.verifications for path in verification.project.settings_files)
        return list(dict.fromkeys(paths))


def _assumption_for(row: Row) -> Assumption | None:
    """Return the assumption that the run makes if it accepts this check without proving it."""
    check = row.check
    name = f"{check.name} of {check.component}"
    match row.verification.outcomes.own(check):
        case Waived():
            kind = AssumptionKind.WAIVER
            description = f"{name} is {row.unexcused_status.label}, and waived: {check.waiver}"
        case InBaseline():
            kind = AssumptionKind.BASELINE
            description = f"{name} is {row.unexcused_status.label}, and in the baseline"
        case Imported():
            kind = AssumptionKind.IMPORTED_PROOF
            description = f"{name} is not proved here: {check.imported}"
        case _:
            return None
    return Assumption(kind, check.name, check.location, description)
