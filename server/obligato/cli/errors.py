"""Defines the errors of a command. The two exceptions end it early, with exit code 2."""

from __future__ import annotations

import os

from obligato.cli.report import Report
from obligato.core.codes import Code
from obligato.core.problems import Problem
from obligato.core.source import Location, Source, Span
from obligato.project.loading import Loaded


class BadInput(Exception):
    """Ends a command with a report of one problem in a file, which is printed in the chosen format."""

    def __init__(self, argument: str, source: Source, problem: Problem) -> None:
        super().__init__(problem.message)
        self.report = Report(Loaded(problems=[problem], sources={source.path: source}), [], [argument])

    @staticmethod
    def about(argument: str, code: Code, message: str) -> BadInput:
        """Return an error about a whole file, which the user named as `argument`."""
        path = os.path.abspath(argument)
        return BadInput(argument, Source(path, ""), Problem(code, Location(path, Span(0, 0)), message))


class CommandError(Exception):
    """Ends a command with one line on standard error. It is for bad input that has no place in a file."""


def unwritable(path: str, error: OSError) -> Problem:
    return Problem(Code.UNWRITABLE, Location(path, Span(0, 0)), f"cannot write this file: {error.strerror}")
