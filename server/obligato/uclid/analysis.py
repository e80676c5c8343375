"""All that is known of some UCLID5 files before any solver runs."""

import os
import pickle
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from hashlib import blake2b

from obligato.core.assumptions import Assumption
from obligato.core.checks import Check, Contents, Element, Guard, Premise
from obligato.core.probes import Finding, Probe, ProbeKind
from obligato.core.problems import Note, Problem, Severity
from obligato.core.project import Project
from obligato.core.source import Location, Span
from obligato.core.subjects import Subject
from obligato.core.tasks import Task
from obligato.core.verdicts import Verdict
from obligato.uclid.checks import Job, UclidCheck
from obligato.uclid.discovery import Discovery
from obligato.uclid.engine import smoke
from obligato.uclid.lowering import Lowered, lower
from obligato.uclid.plan import DEFAULT_DEPTH
from obligato.uclid.subjects import elements_of, subjects_of
from obligato.uclid.text.lexer import TOKEN


class UclidAnalysis:
    guards: Sequence[Guard] = ()
    assumptions: Sequence[Assumption] = ()

    def __init__(self, project: Project) -> None:
        self.project, discovery = project, Discovery(project)
        self.lowered = [lower(model, project, discovery) for model in discovery.models()]
        found = (problem for lowered in self.lowered for problem in self.reported(lowered))
        self.problems = list(dict.fromkeys([*discovery.problems, *found]))

    def reported(self, lowered: Lowered) -> Iterator[Problem]:
        given = self.project.given
        yield from (problem for problem in lowered.problems if problem.location.path in given)
        errors = [problem for problem in lowered.problems if problem.is_error]
        if errors and not any(error.location.path in given for error in errors):
            first, root = errors[0], lowered.model.files[-1]
            at = Location(next(path for path in reversed(lowered.model.files) if path in given), Span(0, 0))
            message = f"{os.path.basename(first.location.path)} has errors, so {os.path.basename(root)} is not checked"
            # A library is not at fault for those who use it.
            severity = Severity.ERROR if root in given else Severity.WARNING
            yield Problem(
                "broken-dependency", at, message, severity, (Note(first.location, first.message),), first.fixes
            )

    def steps(self) -> Iterator[object]:
        yield self.jobs
        yield self.checks

    @cached_property
    def jobs(self) -> list[Job]:
        return [Job(lowered, command, self.project) for lowered in self.lowered for command in lowered.commands]

    @cached_property
    def all_checks(self) -> Sequence[UclidCheck]:
        return [check for job in self.jobs for check in job.checks()]

    @cached_property
    def checks(self) -> Sequence[UclidCheck]:
        return [check for check in self.all_checks if check.location.path in self.project.given]

    @cached_property
    def further_checks(self) -> Sequence[Check]:
        """What a library's checks rest on may be in the model that uses it."""
        return [check for check in self.all_checks if check.location.path not in self.project.given]

    @property
    def files_in_checks(self) -> set[str]:
        return {path for job in self.jobs if job.slots for path in job.lowered.model.files}

    def premises(self, check: Check, verdict: Verdict) -> Sequence[Premise]:
        return ()

    @cached_property
    def subjects(self) -> Sequence[Subject]:
        return list(subjects_of(self.jobs, self.checks, self.all_checks))

    @cached_property
    def contents(self) -> Contents:
        elements, comments = list[Element](), list[Location]()
        for path in self.project.given:
            models = [lowered for lowered in self.lowered if path in lowered.model.files]
            is_checked = bool(models) and not any(p.is_error for lowered in models for p in lowered.problems)
            source = self.project.sources[path]
            elements += elements_of(source, is_checked)
            comments += [
                Location(path, Span(*m.span())) for m in TOKEN.finditer(source.text) if m[0][:2] in ("//", "/*")
            ]
        return Contents(elements, comments)

    @cached_property
    def probes(self) -> Sequence[Probe]:
        probes = [job.vacuity() for job in self.jobs if job.slots]
        smoked = [
            lowered for lowered in self.lowered if lowered.program and lowered.model.files[-1] in self.project.given
        ]
        return probes + [self.smoke_test(lowered) for lowered in smoked if self.project.options.smoke]

    def smoke_test(self, lowered: Lowered) -> Probe:
        commands = [command for command in lowered.commands if command.kind == "verify"]
        if runs := [command for command in lowered.commands if command.kind != "verify"]:
            deepest = max(runs, key=lambda command: command.depth)
            commands.append(replace(deepest, depth=max(deepest.depth, DEFAULT_DEPTH), checked=(), assumed=()))
        jobs = [pickle.dumps((lowered.program, command)) for command in commands]

        def report(finding: Finding) -> Iterator[Problem]:
            sites = {lowered.sites[int(index)]: text for index, text in finding.details.items()}
            dead = {site.shadow or site.location: text for site, text in sites.items()}
            for place, text in dead.items():
                around = (said for other, said in dead.items() if other != place and other.encloses(place))
                repeated = any(said in (text, smoke.PROVED) for said in around)
                if place.path in self.project.given and place.span.start < place.span.end and not repeated:
                    yield Problem("unreachable", place, text, Severity.INFORMATION, unnecessary=True)

        task = Task(blake2b(b"".join([b"smoke", *jobs])).hexdigest(), partial(smoke.unreached, jobs))
        assert lowered.program
        name, start = lowered.program.main.name, Location(lowered.model.files[-1], Span(0, 0))
        return Probe(ProbeKind.DEAD_CODE, name, start, f"whether runs reach all the code of {name}", task, report)
