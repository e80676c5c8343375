"""Holds all that is known of some CSP# files before any search runs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, partial

from obligato.core.assumptions import Assumption
from obligato.core.check_groups import CheckGroup
from obligato.core.checks import Check, Contents, Element, Guard, Premise
from obligato.core.project import Project
from obligato.core.sanity_checks import SanityCheck
from obligato.core.source import Location
from obligato.core.verdicts import Verdict
from obligato.languages.csp.checks.assertion_check import AssertionCheck, elements_of, summary_of
from obligato.languages.csp.checks.fairness import fairness_assumed_by
from obligato.languages.csp.checks.model import Model
from obligato.languages.csp.checks.sanity_checks import sanity_checks_of
from obligato.languages.csp.syntax.includes import roots_of
from obligato.languages.csp.syntax.parser import parse


class CspAnalysis:
    further_checks: Sequence[Check] = ()
    guards: Sequence[Guard] = ()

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
        """Return nothing, because a search assumes no other assertion."""
        return ()

    @cached_property
    def assumptions(self) -> Sequence[Assumption]:
        assumed = (fairness_assumed_by(check, self.project) for check in self.checks)
        return [assumption for assumption in assumed if assumption]

    @cached_property
    def check_groups(self) -> Sequence[CheckGroup]:
        at: dict[Location, list[AssertionCheck]] = defaultdict(list)
        for check in self.checks:
            at[check.location].append(check)
        return [
            CheckGroup(own[0].name, own[0].component, location, own, wording=partial(summary_of, own))
            for location, own in at.items()
        ]

    @cached_property
    def sanity_checks(self) -> Sequence[SanityCheck]:
        return [check for model in self.models for check in sanity_checks_of(model)]

    @cached_property
    def contents(self) -> Contents:
        elements, comments = list[Element](), list[Location]()
        for path in self.project.given:
            models = [model for model in self.models if path in model.gathered.files]
            is_checked = bool(models) and not any(model.has_errors for model in models)
            file = parse(self.project.sources[path])
            elements += elements_of(file.declarations, is_checked, self.checks)
            comments += [comment.location for comment in file.comments]
        return Contents(elements, comments)
