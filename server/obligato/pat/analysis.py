"""All that is known of some CSP# files before any search runs."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any

from obligato.core.assumptions import Assumption
from obligato.core.checks import Check, Contents, Element, Guard, Premise
from obligato.core.probes import Clear, Finding, Probe, ProbeKind, ProbeResult, Undecided
from obligato.core.problems import Note, Problem, Severity
from obligato.core.project import Project
from obligato.core.source import Location, Span
from obligato.core.subjects import Subject
from obligato.core.tasks import Task
from obligato.core.verdicts import Verdict
from obligato.pat.checks import AssertionCheck, Job, elements_of, status
from obligato.pat.engine.assertions import SAFETY, Report
from obligato.pat.includes import gather, roots_of
from obligato.pat.lowering import lower, program_for, reachable_definitions
from obligato.pat.marks import Marks, read_marks
from obligato.pat.scope import Scope
from obligato.pat.text import parse

UNMARKED_GOAL = "the state may be one to avoid: if it is a goal, mark the assertion 'expect valid'"


class Model:
    """A file that nothing includes, with all that it includes."""

    def __init__(self, root: str, project: Project) -> None:
        self.root, self.project, self.gathered = root, project, gather(root, project)
        files = [parse(project.sources[path]) for path in self.gathered.files]
        self.scope = Scope(frozenset().union(*(file.skipped_words for file in files)))
        self.assertions = lower(self.gathered.declarations, self.scope)
        # What a missing file or another language declares is not known.
        blind = not self.gathered.complete or any(p.code == "unsupported" for p in self.gathered.problems)
        self.problems = self.gathered.problems + ([] if blind else self.scope.problems)
        if not self.gathered.declarations and not self.problems:
            self.problems.append(
                Problem("nothing-to-check", Location(root, Span(0, 0)), "this file has no declaration")
            )
        self.marks: dict[Any, Marks] = {}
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

    def reported(self) -> Iterator[Problem]:
        given = self.project.given
        yield from (problem for problem in self.problems if problem.location.path in given)
        errors = [problem for problem in self.problems if problem.is_error]
        if errors and not any(error.location.path in given for error in errors):
            (path, _), notes = errors[0].location, (Note(errors[0].location, errors[0].message),)
            own = Location(next(file for file in self.gathered.files if file in given), Span(0, 0))
            message = f"{os.path.basename(path)} has errors, so {os.path.basename(self.root)} is not checked"
            severity = Severity.ERROR if self.root in given else Severity.WARNING
            yield Problem("broken-dependency", self.shown_at(errors[0].location) or own, message, severity, notes)

    @cached_property
    def checks(self) -> list[AssertionCheck]:
        jobs: dict[Any, Job] = {}
        checks = []
        for node, assertion in () if any(problem.is_error for problem in self.problems) else self.assertions:
            if location := self.shown_at(node.location):
                marks = self.marks.get(node, Marks())
                if assertion.kind == "ltl":
                    assertion = assertion._replace(detail=marks.fairness or self.project.options.fairness)
                job = jobs.setdefault(
                    assertion.process if assertion.kind in SAFETY else node, Job(self.scope, self.project, self.root)
                )
                measure = assertion.detail if isinstance(assertion.detail, tuple) else ()
                foreign = program_for(self.scope, assertion.process, assertion.condition, measure)[1]
                checks.append(AssertionCheck(node, assertion, job, location, foreign))
                checks[-1].expected_invalid = marks.expected == "invalid"
                checks[-1].doubt = UNMARKED_GOAL * (assertion.kind == "reaches" and not marks.expected)
        return checks

    def probes(self) -> Iterator[Probe]:
        jobs = list(dict.fromkeys(check.job for check in self.checks if check.job.assertions))
        yield from map(self.run_time_error, jobs)
        users: dict[str, list[Job]] = defaultdict(list)
        for job in jobs:
            trees = [tree for assertion in job.assertions for tree in (assertion.process, assertion.condition)]
            for name in reachable_definitions(self.scope, *trees):
                users[name] += [] if job.assertions[0].kind not in SAFETY and self.is_searched(job, jobs) else [job]
        if self.project.options.smoke and self.root in self.project.given:
            yield from (self.idle_events(job, [name for name in users if users[name] == [job]]) for job in jobs)

    def is_searched(self, job: Job, jobs: Sequence[Job]) -> bool:
        """Whether a safety search covers all that the job can do."""
        (first, *_), searched = (
            job.assertions,
            [other.assertions[0].process for other in jobs if other.assertions[0].kind in SAFETY],
        )
        return first.kind == "ltl" and first.process in searched

    def run_time_error(self, job: Job) -> Probe:
        def pick(report: Report) -> ProbeResult:
            traces = [v.counterexample.trace for v in report.verdicts if v.status == "unknown" and v.counterexample]
            after = f", after {' → '.join(step.name for step in traces[0][-12:])}" if traces else ""
            return Finding(report.error[0] + after, (str(report.error[1]),)) if report.error else Clear()

        def report(finding: Finding) -> Iterator[Problem]:
            site, first = int(finding.blamed[0]), next(check for check in self.checks if check.job is job)
            place = first.locate(site) or first.location
            notes = (Note(place, "it happens here"),) * (place.path not in self.project.given)
            yield Problem("run-time", self.shown_at(place) or first.location, finding.message, related=notes)

        return self.probe(ProbeKind.RUN_TIME_ERROR, job, "a run meets an error", job.task.picking(pick), report)

    def idle_events(self, job: Job, definitions: Sequence[str]) -> Probe:
        """In the definitions that only this job runs."""

        def pick(report: Report) -> ProbeResult:
            return (
                Undecided("the search was not complete")
                if report.happened is None
                else Finding("", tuple(report.happened))
            )

        def report(finding: Finding) -> Iterator[Problem]:
            for name, place in (event for owner in definitions for event in self.scope.events.get(owner, ())):
                if name not in finding.blamed and place.path in self.project.given:
                    yield Problem("unreachable", place, f"{name} never happens", Severity.INFORMATION, unnecessary=True)

        return self.probe(ProbeKind.DEAD_CODE, job, "every event happens", job.task.picking(pick), report)

    def probe(
        self,
        kind: ProbeKind,
        job: Job,
        claim: str,
        task: Task[ProbeResult],
        report: Callable[[Finding], Iterator[Problem]],
    ) -> Probe:
        first = next(check for check in self.checks if check.job is job)
        return Probe(kind, first.component, first.location, f"whether {claim} in {first.heading}", task, report)


class PatAnalysis:
    further_checks: Sequence[Check] = ()
    guards: Sequence[Guard] = ()
    assumptions: Sequence[Assumption] = ()

    def __init__(self, project: Project) -> None:
        self.project = project
        self.models = [Model(root, project) for root in roots_of(project)]
        self.problems = list(dict.fromkeys(problem for model in self.models for problem in model.reported()))

    def steps(self) -> Iterator[object]:
        yield self.checks

    @cached_property
    def checks(self) -> Sequence[AssertionCheck]:
        return [check for model in self.models for check in model.checks]

    @property
    def files_in_checks(self) -> set[str]:
        return {path for model in self.models if model.checks for path in model.gathered.files}

    def premises(self, check: Check, verdict: Verdict) -> Sequence[Premise]:
        """A search assumes no other assertion."""
        return ()

    @cached_property
    def subjects(self) -> Sequence[Subject]:
        at: dict[Location, list[AssertionCheck]] = defaultdict(list)
        for check in self.checks:
            at[check.location].append(check)
        return [
            Subject(own[0].name, own[0].component, location, own, wording=partial(status, own))
            for location, own in at.items()
        ]

    @cached_property
    def probes(self) -> Sequence[Probe]:
        return [probe for model in self.models for probe in model.probes()]

    @cached_property
    def contents(self) -> Contents:
        elements, comments = list[Element](), list[Location]()
        for path in self.project.given:
            models = [model for model in self.models if path in model.gathered.files]
            is_checked = bool(models) and not any(p.is_error for model in models for p in model.problems)
            file = parse(self.project.sources[path])
            elements += elements_of(file.declarations, is_checked, self.checks)
            comments += [comment.location for comment in file.comments]
        return Contents(elements, comments)
