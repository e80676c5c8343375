"""What one run found, ready to be printed in any format."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from obligato.cli.exit_codes import ExitCode
from obligato.core.checks import Check
from obligato.core.problems import Problem
from obligato.core.source import Location, Source, Span
from obligato.core.verdicts import Status, Verdict
from obligato.workspace.loading import Loaded
from obligato.workspace.summaries import PASSING, standing
from obligato.workspace.verification import Verification

if TYPE_CHECKING:
    from obligato.assist.client import Usage
    from obligato.repair.protocol import Conjecture, Fix
    from obligato.workspace.coverage import Coverage

NOT_ATTEMPTED = Verdict(Status.SKIPPED, "--static runs no solver")


class Row(NamedTuple):
    check: Check
    verdict: Verdict
    standing: str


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
    standings: Counter[str]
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
    usage: Usage | None = None
    falls_short: bool = False
    """Of what was asked for, though no check may fail."""
    is_drafted: bool = False
    """The files are an LLM's, so their errors are no bad input."""
    excused: set[Check] = field(default_factory=set)
    """By a baseline. Their standing stays what it is."""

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

    def rows(self) -> Iterator[Row]:
        for part in self.verifications:
            for check in part.analysis.checks:
                if self.only is None or check in self.only:
                    verdict = part.verdicts.get(check)
                    yield Row(check, verdict or NOT_ATTEMPTED, standing(part, check) if verdict else Status.SKIPPED)

    def failures(self) -> list[Row]:
        shown = {check for part in self.verifications for check in part.worth_showing()}
        if self.excused:
            shown |= self.hidden_by_excuses(shown)
        return [row for row in self.rows() if row.check in shown or (self.only and row.verdict.counterexample)]

    def hidden_by_excuses(self, shown: set[Check]) -> set[Check]:
        """One step of a claim is shown for all, but an excused one cannot speak for one that fails the run."""
        told = {(check.location, check.group) for check in shown - self.excused}
        failing = [r.check for r in self.rows() if not r.check.is_met_by(r.verdict) and not self.excuse(r)]
        first = {(check.location, check.group): check for check in reversed(failing)}
        return {check for claim, check in first.items() if claim not in told}

    def excuse(self, row: Row) -> str:
        """Why it does not count against the exit code, though it does not hold."""
        if row.standing in ("expected", "waived"):
            return row.standing
        return "baseline" if row.check in self.excused else ""

    def witnesses(self) -> list[Row]:
        return [
            row for row in self.rows() if row.standing == Status.PROVED and row.verdict.counterexample and not self.only
        ]

    @property
    def exit_code(self) -> ExitCode:
        if any(part.has_fault for part in self.verifications):
            return ExitCode.FAULT
        if any(problem.is_error for problem in self.problems):
            return ExitCode.NOT_VERIFIED if self.is_drafted else ExitCode.BAD_INPUT
        verified = all(row.standing in PASSING or row.check in self.excused for row in self.rows())
        verified &= not self.falls_short
        vacuous = any(part.has_contradiction for part in self.verifications)
        return ExitCode.SUCCESS if self.static or (verified and not vacuous) else ExitCode.NOT_VERIFIED


class BadInput(Exception):
    """Ends a command, with a report of this one problem."""

    def __init__(self, argument: str, source: Source, problem: Problem) -> None:
        super().__init__(problem.message)
        self.report = Report(Loaded(problems=[problem], sources={source.path: source}), [], [argument])

    @staticmethod
    def about(argument: str, code: str, message: str) -> BadInput:
        path = os.path.abspath(argument)
        return BadInput(argument, Source(path, ""), Problem(code, Location(path, Span(0, 0)), message))
