"""Gathers all that is known of some UCLID5 files before any solver runs."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from obligato.core.assumptions import Assumption
from obligato.core.check_groups import CheckGroup
from obligato.core.checks import Check, Contents, Element, Guard, Premise
from obligato.core.codes import Code
from obligato.core.problems import Note, Problem, Severity
from obligato.core.project import Project
from obligato.core.sanity_checks import SanityCheck
from obligato.core.source import Location, Span
from obligato.core.verdicts import Verdict
from obligato.languages.uclid.checks import sanity_checks
from obligato.languages.uclid.checks.assumptions import assumptions_of, idle_hyperaxioms
from obligato.languages.uclid.checks.check_groups import check_groups_of
from obligato.languages.uclid.checks.command_check import UclidCheck, checks_of
from obligato.languages.uclid.checks.elements import elements_of
from obligato.languages.uclid.checks.jobs import Job
from obligato.languages.uclid.checks.premises import Premises
from obligato.languages.uclid.checks.systems import systems_of
from obligato.languages.uclid.checks.unchecked import Unchecked, unchecked_parts
from obligato.languages.uclid.semantics.discovery import Discovery
from obligato.languages.uclid.semantics.lowering import Lowered, lower
from obligato.languages.uclid.syntax.lexer import TOKEN
from obligato.languages.uclid.syntax.parser import parse


class UclidAnalysis:
    guards: Sequence[Guard] = ()

    def __init__(self, project: Project) -> None:
        self.project, discovery = project, Discovery(project)
        self.lowered = [lower(model, project, discovery) for model in discovery.models()]
        for path in project.given:
            if self._has_unused_modules(path):
                self.lowered.append(replace(lower(discovery.alone(path), project, discovery), commands=[]))
        self.systems = systems_of(self.lowered, project)
        reported = (problem for lowered in self.lowered for problem in self.reported(lowered))
        idle = idle_hyperaxioms(self.systems, self.lowered, project.given)
        self.problems = list(dict.fromkeys([*discovery.problems, *reported, *idle]))

    def _has_unused_modules(self, path: str) -> bool:
        """Return whether the file is a library with modules that no model checks.

        A model takes from a library only the modules that it needs, and one with errors checks none of them.
        """
        models = [lowered for lowered in self.lowered if path in lowered.model.files]
        if not models or any(one.model.files[-1] == path or one.model.only is None for one in models):
            return False
        used = {module.location for lowered in models if lowered.program for module in lowered.modules}
        return not used.issuperset(module.location for module in parse(self.project.sources[path]).modules)

    def reported(self, lowered: Lowered) -> Iterator[Problem]:
        """Yield the problems of the model that are in the given files, or one that points to an error elsewhere."""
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
                Code.BROKEN_DEPENDENCY, at, message, severity, (Note(first.location, first.message),), first.fixes
            )

    def steps(self) -> Iterator[object]:
        yield self.checks
        yield self.further_checks

    @cached_property
    def jobs(self) -> list[Job]:
        """Return the commands of the main modules."""
        return [job for system in self.systems for job in system.jobs if job.is_asked]

    @cached_property
    def all_checks(self) -> Sequence[UclidCheck]:
        """Return the checks of all the models that the given files are in, whether or not they count."""
        return [check for system in self.systems for job in system.jobs for check in checks_of(job)]

    @cached_property
    def checks(self) -> Sequence[UclidCheck]:
        return [check for check in self.all_checks if check.job.is_asked and check.location.path in self.project.given]

    @cached_property
    def further_checks(self) -> Sequence[Check]:
        listed = set(self.checks)
        return [*(check for check in self._counted if check not in listed), *self._unchecked]

    @cached_property
    def _unchecked(self) -> list[Unchecked]:
        counted = {job.lowered for job in self._counted_jobs}
        return list(unchecked_parts(self.systems, self.lowered, counted, self.project))

    @cached_property
    def _counted(self) -> list[UclidCheck]:
        """Return the checks that count for the result.

        A library answers for its own claims and for what they rest on, and not for the rest of its users.
        """
        given = self.project.given
        own = [check for check in self.all_checks if check.location.path in given or check.job.location.path in given]
        if len(own) == len(self.all_checks):
            return own
        counted = self._premises.with_all_that_they_may_rest_on(own)
        return [check for check in self.all_checks if check in counted]

    @cached_property
    def _counted_jobs(self) -> list[Job]:
        return list(dict.fromkeys(check.job for check in self._counted))

    @cached_property
    def _premises(self) -> Premises:
        return Premises(self.systems, self.all_checks)

    @property
    def files_in_checks(self) -> set[str]:
        paths = {path for job in self._counted_jobs for path in job.lowered.model.files}
        return paths | {check.location.path for check in self._unchecked}

    def premises(self, check: Check, verdict: Verdict) -> Sequence[Premise]:
        return self._premises.of(check, verdict) if isinstance(check, UclidCheck) else ()

    @cached_property
    def assumptions(self) -> Sequence[Assumption]:
        return assumptions_of(self._counted_jobs, self.lowered, self.project.given)

    @cached_property
    def check_groups(self) -> Sequence[CheckGroup]:
        given = self.project.given
        unchecked = (one for one in self._unchecked if one.location.path in given)
        check_groups = [CheckGroup(check.group, check.component, check.location, [check]) for check in unchecked]
        return [*check_groups_of(self.systems, self._counted, given), *check_groups]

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
    def sanity_checks(self) -> Sequence[SanityCheck]:
        given, counted, planned = self.project.given, set(self._counted_jobs), list[SanityCheck]()
        claims = {check.site.location for check in self._counted if check.site.location.path in given}
        with_triggers = set(claims)
        for system in self.systems:
            if jobs := [job for job in system.jobs if job in counted]:
                start = Location(next(path for path in system.lowered.model.files if path in given), Span(0, 0))
                planned += sanity_checks.contradiction_checks(jobs, start)
                planned += sanity_checks.trigger_checks(jobs, with_triggers)
                planned += sanity_checks.identical_trace_checks(jobs, given)
        for lowered in (lowered for lowered in self.lowered if lowered.program):
            planned += sanity_checks.tautology_checks(lowered, claims)
            if self.project.options.smoke and lowered.commands and lowered.model.files[-1] in given:
                planned.append(sanity_checks.smoke_test(lowered, given))
        return planned
