"""All that is known of some Event-B files before any solver runs."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, partial

from obligato.core.checks import Assumption, Check, Contents, Element, Probe, Subject
from obligato.core.problems import Problem, Severity
from obligato.core.project import Project
from obligato.eventb.checks import ObligationCheck
from obligato.eventb.explore.system import System, system_of
from obligato.eventb.hint_comments import Advice, marks, read_hints
from obligato.eventb.model.linker import Linker, Unit
from obligato.eventb.model.typed import Component, Machine, foundation
from obligato.eventb.obligations.components import obligations_of
from obligato.eventb.obligations.obligation import Obligation
from obligato.eventb.probes import contradiction_probe, dead_event_probe, deadlock_probe
from obligato.eventb.rodin.evidence import record_problems, rodin_proof
from obligato.eventb.rodin.record import models_of
from obligato.eventb.subjects import assumptions_of, elements_of, subjects_of
from obligato.eventb.text.reader import read_file


class EventBAnalysis:
    def __init__(self, project: Project) -> None:
        self.project, linker = project, Linker(models_of(project))
        self.units: dict[Component, Unit] = {unit.model: unit for unit in linker.checked if unit.model}
        self.given = [unit.model for path in project.given for unit in linker.units_in(path) if unit.model]
        self.machines = [component for component in self.given if isinstance(component, Machine)]
        self.generated: dict[Component, list[Obligation]] = {}
        self.systems: dict[Machine, System | None] = {}
        self.advice: dict[Obligation, Advice] = {}
        self.problems: list[Problem] = [
            *linker.problems(),
            *record_problems((part.syntax for part in self.given), project),
        ]
        for path, units in linker.units.items():
            if any(unit.done for unit in units) or path in project.given:
                problems = self.read_hints(path, units)
                self.problems += problems if path in project.given else []

    def read_hints(self, path: str, units: Sequence[Unit]) -> list[Problem]:
        """A hint belongs to the component around it."""
        found, problems = defaultdict(list), []
        for mark, location in marks(read_file(self.project.sources[path]).comments):
            around = (u for u in units if u.syntax.extent.span.start <= location.span.start < u.syntax.extent.span.end)
            found[next(around, None)].append((mark, location))
        for unit, own in found.items():
            if not unit:
                message = "this hint is not used: it must be inside a context or machine"
                problems += [Problem("hint", location, message, Severity.WARNING) for _, location in own]
            elif unit.model:
                advice, mismatches = read_hints(own, self.obligations(unit.model))
                self.advice |= advice
                # An error can take away the obligation that a good hint names.
                problems += [] if unit.errors() else mismatches
        return problems

    def obligations(self, component: Component) -> list[Obligation]:
        if component not in self.generated:
            self.generated[component] = obligations_of(component)
        return self.generated[component]

    def system(self, machine: Machine) -> System | None:
        if machine not in self.systems:
            self.systems[machine] = system_of(machine, self.obligations(machine))
        return self.systems[machine]

    def checks_of(self, component: Component) -> list[ObligationCheck]:
        proof = partial(rodin_proof, self.project)
        return [
            ObligationCheck(o, self.advice.get(o) or Advice(), self.system, proof) for o in self.obligations(component)
        ]

    @cached_property
    def own_checks(self) -> dict[Component, list[ObligationCheck]]:
        return {component: self.checks_of(component) for component in self.given}

    @cached_property
    def other_checks(self) -> dict[Component, list[ObligationCheck]]:
        return {component: self.checks_of(component) for component in self.units if component not in self.own_checks}

    @cached_property
    def checks(self) -> Sequence[Check]:
        return [check for checks in self.own_checks.values() for check in checks]

    @cached_property
    def supporting(self) -> Sequence[Check]:
        return [check for checks in self.other_checks.values() for check in checks]

    @cached_property
    def subjects(self) -> Sequence[Subject]:
        checks, faulty = self.own_checks | self.other_checks, {c for c, unit in self.units.items() if unit.errors()}
        return [subject for component in self.given for subject in subjects_of(component, checks, faulty)]

    @cached_property
    def contents(self) -> Contents:
        files = [read_file(self.project.sources[path]) for path in self.project.given]
        checks, models = self.own_checks | self.other_checks, {id(part.syntax): part for part in self.given}
        elements: list[Element] = []
        for syntax in (syntax for file in files for syntax in file.components):
            parts = list(foundation(model)) if (model := models.get(id(syntax))) else []
            is_checked = bool(parts) and not any(self.units[part].errors() for part in parts)
            elements += elements_of(syntax, model, is_checked, [c for part in parts for c in checks[part]])
        return Contents(elements, [comment.location for file in files for comment in file.comments])

    @cached_property
    def assumptions(self) -> Sequence[Assumption]:
        return [guard for machine in self.machines for guard in assumptions_of(machine, self.own_checks[machine])]

    @cached_property
    def probes(self) -> Sequence[Probe]:
        probes = [contradiction_probe(component) for component in self.given]
        for machine in self.machines:
            if system := self.system(machine):
                probes += [dead_event_probe(machine, system), deadlock_probe(machine, system)]
        return probes
