"""Links some Event-B files, and lists their static problems, obligations and sanity checks. It runs no solver."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from obligato.core.assumptions import Assumption
from obligato.core.check_groups import CheckGroup
from obligato.core.checks import Check, Contents, Element, Guard, Premise
from obligato.core.codes import Code
from obligato.core.lazy import lazy_module
from obligato.core.memo import Cache
from obligato.core.problems import Problem, Severity
from obligato.core.project import Project
from obligato.core.sanity_checks import SanityCheck
from obligato.core.source import Span
from obligato.core.verdicts import Verdict
from obligato.languages.eventb.checks.check_groups import check_groups_of, elements_of, guards_of
from obligato.languages.eventb.checks.checklist import Checklist, checklist_for
from obligato.languages.eventb.checks.contradictions import ContradictionChecks
from obligato.languages.eventb.checks.hint_comments import HintSet, hint_comments_in
from obligato.languages.eventb.checks.obligation_check import ObligationCheck
from obligato.languages.eventb.checks.obligations.obligation import Obligation
from obligato.languages.eventb.checks.premises import Premises
from obligato.languages.eventb.engine.explore.system import System
from obligato.languages.eventb.rodin.companions import models_of
from obligato.languages.eventb.rodin.evidence import evidence_for, record_problems
from obligato.languages.eventb.rodin.generated import pairs_in
from obligato.languages.eventb.semantics.linker import Linker, Unit
from obligato.languages.eventb.semantics.machines import still_anticipated
from obligato.languages.eventb.semantics.typed import Component, Machine, with_dependencies
from obligato.languages.eventb.syntax.components import Snippet
from obligato.languages.eventb.syntax.span_index import SpanIndex

if TYPE_CHECKING:
    from obligato.languages.eventb.rodin import out_of_date
else:
    out_of_date = lazy_module("obligato.languages.eventb.rodin.out_of_date")


class EventBAnalysis:
    # The axioms are listed by their sanity check, and only if no values are found for them.
    assumptions: Sequence[Assumption] = ()

    def __init__(self, project: Project, cache: Cache) -> None:
        self.project, self.cache = project, cache
        self.linker = Linker(models_of(project), cache)
        self.units: dict[Component, Unit] = {unit.model: unit for unit in self.linker.checked if unit.model}
        self.given = [
            unit.model for path in self.linker.project.given for unit in self.linker.units_in(path) if unit.model
        ]
        self.machines = [component for component in self.given if isinstance(component, Machine)]
        self.checklists: dict[Component, Checklist] = {}
        self.problems: list[Problem] = [
            *self.linker.problems(),
            *record_problems((part.syntax for part in self.given), project),
            *still_anticipated(self.machines),
        ]
        self._pairs = pairs_in(project)
        if self._pairs:
            self.problems += out_of_date.out_of_date_warnings(project, self.linker)
        for path, units in self.linker.units.items():
            if any(unit.done for unit in units) or path in self.linker.given:
                problems = list(self._make_checklists(path, units))
                if path in self.linker.given:
                    self.problems += problems

    def _make_checklists(self, path: str, units: Sequence[Unit]) -> Iterator[Problem]:
        """Make a checklist for each component in the file, and yield a warning for each hint that is not used.

        A hint belongs to the component around it.
        """
        comments = [c for c in self.linker.file_at(path).comments if "obligato" in c.text]
        hints: dict[Unit | None, list[Snippet]] = {unit: [] for unit in (None, *units)}
        index = SpanIndex((unit.syntax.extent.span, unit) for unit in units)
        for comment in comments:
            start = comment.location.span.start
            around = (unit for unit in index.touching(Span(start, start)) if start < unit.syntax.extent.span.end)
            hints[next(around, None)].append(comment)
        for _, location in hint_comments_in(hints[None]):
            message = "this hint is not used: it must be inside a context or machine"
            yield Problem(Code.HINT, location, message, Severity.WARNING)
        for unit in units:
            if unit.model:
                evidence = evidence_for(path, self.project)
                self.checklists[unit.model] = checklist_for(unit.model, hints[unit], evidence, self.cache)
                # An error can take away the obligation that a good hint names.
                if not unit.errors():
                    yield from self.checklists[unit.model].mismatches

    def steps(self) -> Iterator[object]:
        """Do the work of the analysis in small steps, between which the caller may do other work."""
        for checklist in self.checklists.values():
            yield from checklist.obligations.steps()
            yield checklist.checks
            yield checklist.constant_terms
        for checklist in map(self.checklists.__getitem__, self.given):
            yield from checklist.obligations.system_steps()
            yield checklist.sanity_checks

    @property
    def hint_sets(self) -> dict[Obligation, HintSet]:
        return {about: hint_set for own in self.checklists.values() for about, hint_set in own.hint_sets.items()}

    def obligations(self, component: Component) -> list[Obligation]:
        return self.checklists[component].obligations.all

    def system(self, machine: Machine) -> System | None:
        return self.checklists[machine].obligations.system

    def checks_of(self, component: Component) -> list[ObligationCheck]:
        return self.checklists[component].checks

    @cached_property
    def own_checks(self) -> dict[Component, list[ObligationCheck]]:
        return {component: self.checks_of(component) for component in self.given}

    @cached_property
    def _other_checks(self) -> dict[Component, list[ObligationCheck]]:
        """Return the checks of the components that the given ones build on."""
        return {component: self.checks_of(component) for component in self.units if component not in self.own_checks}

    @cached_property
    def checks(self) -> Sequence[Check]:
        return [check for checks in self.own_checks.values() for check in checks]

    @cached_property
    def further_checks(self) -> Sequence[Check]:
        return [check for checks in self._other_checks.values() for check in checks]

    @property
    def files_in_checks(self) -> set[str]:
        checked = (component for component in self.units if self.checks_of(component))
        paths = {part.syntax.extent.path for component in checked for part in with_dependencies(component)}
        return paths | {pair.unused for pair in self._pairs if pair.used in paths}

    @cached_property
    def _faulty(self) -> set[Component]:
        """Return the components that have static errors."""
        return {component for component, unit in self.units.items() if unit.errors()}

    @cached_property
    def _premises(self) -> Premises:
        return Premises(self.own_checks | self._other_checks, self._faulty)

    def premises(self, check: Check, verdict: Verdict) -> Sequence[Premise]:
        return self._premises.of_check[check]

    @cached_property
    def check_groups(self) -> Sequence[CheckGroup]:
        groups: list[CheckGroup] = []
        for component in self.given:
            if sanity_check := self._contradiction_checks.of_axioms.get(component):
                groups.append(
                    CheckGroup("axioms", component.name, sanity_check.location, (), sanity_check=sanity_check)
                )
            groups += check_groups_of(component, self.own_checks[component], self._premises, self._faulty)
        return groups

    @cached_property
    def contents(self) -> Contents:
        files = [self.linker.file_at(path) for path in self.linker.project.given]
        models = {part.syntax.extent: part for part in self.given}
        elements: list[Element] = []
        for syntax in (syntax for file in files for syntax in file.components):
            model = models.get(syntax.extent)
            parts = list(with_dependencies(model)) if model else []
            is_checked = bool(parts) and not any(self.units[part].errors() for part in parts)
            premises = [self._premises.of_component[model]] if isinstance(model, Machine) else []
            elements += elements_of(syntax, model, is_checked, premises)
        return Contents(elements, [comment.location for file in files for comment in file.comments])

    @cached_property
    def guards(self) -> Sequence[Guard]:
        machines = dict.fromkeys([*self.machines, *(other for other in self.units if isinstance(other, Machine))])
        return [guard for machine in machines for guard in guards_of(machine, self.checks_of(machine))]

    @cached_property
    def _contradiction_checks(self) -> ContradictionChecks:
        theorems = {component: checklist.theorems for component, checklist in self.checklists.items()}
        terms = {component: checklist.constant_terms for component, checklist in self.checklists.items()}
        return ContradictionChecks(list(self.units), self.given, theorems, terms)

    @cached_property
    def sanity_checks(self) -> Sequence[SanityCheck]:
        others = (sanity_check for component in self.given for sanity_check in self.checklists[component].sanity_checks)
        return [*self._contradiction_checks.all, *others]
