"""Reads and lowers one model, and gives its problems and its checks."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from obligato.core.codes import Code
from obligato.core.problems import Note, Problem, Severity
from obligato.core.project import Project
from obligato.core.source import Location, Span
from obligato.languages.csp.checks.assertion_check import AssertionCheck, Job
from obligato.languages.csp.options import FAIRNESS
from obligato.languages.csp.semantics.event_warnings import event_warnings
from obligato.languages.csp.semantics.lints import lints
from obligato.languages.csp.semantics.lowering import foreign_name_in, lower
from obligato.languages.csp.semantics.process_trees import Process
from obligato.languages.csp.semantics.program import SafetyAssertion, Satisfies, claim_and_measure
from obligato.languages.csp.semantics.scope import Scope
from obligato.languages.csp.syntax import ast
from obligato.languages.csp.syntax.includes import gather
from obligato.languages.csp.syntax.marks import Marks, read_marks
from obligato.languages.csp.syntax.parser import parse
from obligato.search.ltl import Fairness
from obligato.syntax.trees import Node


class Model:
    """A model is a file that nothing includes, with all that it includes."""

    def __init__(self, root: str, project: Project) -> None:
        self.root = root
        self.project = project
        self.gathered = gather(root, project)
        files = [parse(project.sources[path]) for path in self.gathered.files]
        self.scope = Scope(frozenset().union(*(file.skipped_words for file in files)))
        self.assertions = lower(self.gathered.declarations, self.scope)
        self.problems = list(self.gathered.problems)
        # What a missing file or another language declares is not known, so names cannot be judged then.
        if self.gathered.complete and not any(problem.code is Code.UNSUPPORTED for problem in self.problems):
            self.problems += self.scope.problems
        if not self.gathered.declarations and not self.problems:
            self.problems.append(
                Problem(Code.NOTHING_TO_CHECK, Location(root, Span(0, 0)), "this file has no declaration")
            )
        self.marks: dict[Node, Marks] = {}
        for path, file in zip(self.gathered.files, files, strict=True):
            asserted = [node for node in file.declarations if isinstance(node, ast.Assertion)]
            marks, problems = read_marks(project.sources[path], file.comments, asserted)
            self.marks |= marks
            self.problems += problems

    def shown_at(self, location: Location) -> Location | None:
        """Return where to show something. What is in a file that is not reported on is shown at the `#include`.

        Return None if the root is not reported on either.
        """
        if location.path in self.project.given:
            return location
        return self.gathered.entries[location.path].location if self.root in self.project.given else None

    @property
    def has_errors(self) -> bool:
        return any(problem.is_error for problem in self.problems)

    def reported(self) -> Iterator[Problem]:
        """Yield the problems to show in the given files, with the warnings if there is no error."""
        given = self.project.given
        problems = list(self.problems)
        if not self.has_errors:
            problems += lints(self.gathered.declarations, self.assertions, self.scope)
            problems += event_warnings(self.assertions, self.scope)
        for problem in problems:
            if problem.location.path in given:
                yield problem
            elif not problem.is_error and (place := self.shown_at(problem.location)):
                message = f"in {os.path.basename(problem.location.path)}, {problem.message}"
                notes = (Note(problem.location, "it is here"), *problem.related)
                yield replace(problem, location=place, message=message, related=notes)
        errors = [problem for problem in problems if problem.is_error]
        if errors and not any(error.location.path in given for error in errors):
            yield self._broken_by(errors[0])

    def _broken_by(self, error: Problem) -> Problem:
        """Return the problem that tells a given file of an error in another file of the model.

        A part that only defines things has nothing to fail. One that states an assertion must not pass unchecked.
        """
        given = self.project.given
        asserted = [node.location for node, _ in self.assertions if node.path in given]
        start = Location(next(file for file in self.gathered.files if file in given), Span(0, 0))
        place = self.shown_at(error.location) or next(iter(asserted), start)
        message = f"{os.path.basename(error.location.path)} has errors, so {os.path.basename(self.root)} is not checked"
        severity = Severity.ERROR if self.root in given or asserted else Severity.WARNING
        return Problem(Code.BROKEN_DEPENDENCY, place, message, severity, (Note(error.location, error.message),))

    @cached_property
    def checks(self) -> list[AssertionCheck]:
        if self.has_errors:
            return []
        jobs: dict[Process | Node, Job] = {}
        checks = []
        for node, assertion in self.assertions:
            location = self.shown_at(node.location)
            if not location:
                continue
            marks = self.marks.get(node, Marks())
            if isinstance(assertion, Satisfies):
                fairness = marks.fairness or self.project.options.value_of(FAIRNESS)
                assertion = replace(assertion, fairness=Fairness(fairness))
            # The safety assertions on one process share a search.
            key = assertion.process if isinstance(assertion, SafetyAssertion) else node
            job = jobs.setdefault(key, Job(self.scope, self.project, self.root))
            foreign = foreign_name_in(self.scope, assertion.process, *claim_and_measure(assertion))
            checks.append(AssertionCheck(node, assertion, marks, job, location, foreign))
        return checks
