"""One model: its files, its problems and its checks."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from obligato.core.codes import Code
from obligato.core.problems import Note, Problem, Severity
from obligato.core.project import Project
from obligato.core.source import Location, Span
from obligato.languages.csp.checks.assertion_check import AssertionCheck, Job
from obligato.languages.csp.engine.assertions import SAFETY
from obligato.languages.csp.semantics.event_warnings import event_warnings
from obligato.languages.csp.semantics.lints import lints
from obligato.languages.csp.semantics.lowering import lower, program_for
from obligato.languages.csp.semantics.program import Tree
from obligato.languages.csp.semantics.scope import Scope
from obligato.languages.csp.syntax.includes import gather
from obligato.languages.csp.syntax.marks import Marks, read_marks
from obligato.languages.csp.syntax.parser import parse
from obligato.syntax.trees import Node


class Model:
    """A file that nothing includes, with all that it includes."""

    def __init__(self, root: str, project: Project) -> None:
        self.root, self.project, self.gathered = root, project, gather(root, project)
        files = [parse(project.sources[path]) for path in self.gathered.files]
        self.scope = Scope(frozenset().union(*(file.skipped_words for file in files)))
        self.assertions = lower(self.gathered.declarations, self.scope)
        # What a missing file or another language declares is not known.
        blind = not self.gathered.complete or any(p.code is Code.UNSUPPORTED for p in self.gathered.problems)
        self.problems = self.gathered.problems + ([] if blind else self.scope.problems)
        if not self.gathered.declarations and not self.problems:
            self.problems.append(
                Problem(Code.NOTHING_TO_CHECK, Location(root, Span(0, 0)), "this file has no declaration")
            )
        self.marks: dict[Node, Marks] = {}
        for path, file in zip(self.gathered.files, files, strict=True):
            marks, problems = read_marks(
                project.sources[path], file.comments, [n for n, _ in self.assertions if n.path == path]
            )
            self.marks, self.problems = self.marks | marks, self.problems + problems

    def shown_at(self, location: Location) -> Location | None:
        """What is in a file that is not reported on is shown at the `#include`, if the root is."""
        if location.path in self.project.given:
            return location
        return self.gathered.entries[location.path].location if self.root in self.project.given else None

    @property
    def has_errors(self) -> bool:
        return any(problem.is_error for problem in self.problems)

    def reported(self) -> Iterator[Problem]:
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
        """A part that only defines things has nothing to fail. One that states an assertion must not pass unchecked."""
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
        jobs: dict[Tree | Node, Job] = {}
        checks = []
        for node, assertion in self.assertions:
            if location := self.shown_at(node.location):
                marks = self.marks.get(node, Marks())
                if assertion.kind == "ltl":
                    assertion = assertion._replace(detail=marks.fairness or self.project.options.fairness)
                job = jobs.setdefault(
                    assertion.process if assertion.kind in SAFETY else node, Job(self.scope, self.project, self.root)
                )
                measure = assertion.detail if isinstance(assertion.detail, tuple) else ()
                foreign = program_for(self.scope, assertion.process, assertion.condition, measure)[1]
                checks.append(AssertionCheck(node, assertion, marks, job, location, foreign))
        return checks
