"""All that is known of some Event-B files before any solver runs."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from obligato.core.checks import Assumption, Check, Probe, Subject
from obligato.core.problems import Problem, Severity
from obligato.core.project import Project
from obligato.core.tasks import Budget
from obligato.core.verdicts import Verdict
from obligato.eventb.checks import ObligationCheck
from obligato.eventb.explore import sanity
from obligato.eventb.explore.runs import LONGEST_RUN, reached_events
from obligato.eventb.explore.system import System, assumed_in, system_of
from obligato.eventb.formula.make import FALSITY
from obligato.eventb.hint_comments import Advice, marks, read_hints
from obligato.eventb.model.linker import Linker, Unit
from obligato.eventb.model.typed import Component, Machine
from obligato.eventb.obligations.components import facts_of, obligations_of
from obligato.eventb.obligations.obligation import Obligation
from obligato.eventb.probes import contradiction_probe, dead_event_probe, deadlock_probe
from obligato.eventb.prover.decide import find_model, proves
from obligato.eventb.sequent import Hypothesis, Sequent
from obligato.eventb.subjects import assumptions_of, subjects_of
from obligato.eventb.text.reader import read_file
from obligato.repair.protocol import Branch, Proposal

# A stronger guard can make the way to an event longer.
DETOUR = 4


class EventBAnalysis:
    def __init__(self, project: Project) -> None:
        self.project, linker = project, Linker(project)
        self.units: dict[Component, Unit] = {unit.model: unit for unit in linker.checked if unit.model}
        self.given = [unit.model for path in project.given for unit in linker.units_in(path) if unit.model]
        self.machines = [component for component in self.given if isinstance(component, Machine)]
        self.generated: dict[Component, list[Obligation]] = {}
        self.systems: dict[Machine, System | None] = {}
        self.advice: dict[Obligation, Advice] = {}
        self.problems: list[Problem] = list(linker.problems())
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
            self.systems[machine] = system_of(machine)
        return self.systems[machine]

    def checks_of(self, component: Component) -> list[ObligationCheck]:
        return [ObligationCheck(o, self.advice.get(o) or Advice(), self.system) for o in self.obligations(component)]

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
    def assumptions(self) -> Sequence[Assumption]:
        return [guard for machine in self.machines for guard in assumptions_of(machine, self.own_checks[machine])]

    @cached_property
    def probes(self) -> Sequence[Probe]:
        probes = [contradiction_probe(component) for component in self.given]
        for machine in self.machines:
            if system := self.system(machine):
                probes += [dead_event_probe(machine, system), deadlock_probe(machine, system)]
        return probes

    @cached_property
    def properties(self) -> frozenset[str]:
        claims: list[object] = [(c.name, f.label, f.theorem, f.formula) for c in self.given for f in c.facts]
        for machine in self.machines:
            claims += [(machine.name, variant.formula) for variant in machine.variants]
            for event in machine.events:
                claims.append((machine.name, event.name, event.convergence, [other.name for other in event.abstract]))
                claims += [(machine.name, event.name, guard.formula) for guard in event.guards if guard.theorem]
        return frozenset(map(repr, claims))

    @cached_property
    def branches(self) -> dict[Branch, str]:
        return {
            self.branch(machine, event.name): " ".join(clause.formula.key for clause in (*event.guards, *event.actions))
            for machine in self.machines
            for event in machine.events
        }

    def branch(self, machine: Machine, event: str) -> Branch:
        return Branch(self.units[machine].path, machine.name, event)

    def systems_near(self, branches: Collection[Branch]) -> Iterator[tuple[Machine, System]]:
        for machine in self.machines:
            if any(self.branch(machine, branch.name) == branch for branch in branches) and (s := self.system(machine)):
                yield machine, s

    def proposals(self, check: Check, verdict: Verdict, budget: Budget) -> Iterator[Proposal]:
        from obligato.eventb.fixes.layout import Layout
        from obligato.eventb.fixes.proposals import proposals_for

        assert isinstance(check, ObligationCheck)
        unit = self.units[check.obligation.component]
        layout = Layout(self.project.sources[unit.path], unit.file)
        return proposals_for(check.obligation, verdict, layout, self.machines, budget)

    def stand_in(self, vanished: Check) -> Check | None:
        """The old goal, with the guards that the event has now."""
        assert isinstance(vanished, ObligationCheck)
        old = vanished.obligation
        if not old.event or old.kind not in ("GRD", "MRG"):
            return None
        for machine in self.machines:
            for event in machine.events:
                if self.branch(machine, event.name) == (old.mark.path, old.component.name, old.event.name):
                    guards = (Hypothesis(guard.label, guard.formula) for guard in event.guards)
                    sequent = Sequent((*facts_of(machine), *guards), old.sequent.goal)
                    new = replace(old, sequent=sequent, component=machine, event=event)
                    return ObligationCheck(new, Advice(), self.system)
        return None

    def contradictions(self, budget: Budget) -> set[str]:
        return {component.name for component in self.given if proves(assumed_in(component), FALSITY, budget)}

    def is_enabled(self, branch: Branch, budget: Budget) -> bool:
        return any(
            find_model([*(fact.formula for fact in system.facts), *event.guards], budget)
            for _, system in self.systems_near([branch])
            for event in system.events
            if event.name == branch.name
        )

    def reached(
        self, near: Collection[Branch], budget: Budget, wanted: Collection[Branch] | None = None
    ) -> set[Branch]:
        found = set()
        for machine, system in self.systems_near(near):
            names = [e.name for e in system.events if wanted is None or self.branch(machine, e.name) in wanted]
            reached = reached_events(system, names, budget, LONGEST_RUN + DETOUR * (wanted is not None))
            found |= {self.branch(machine, name) for name in reached}
        return found

    def deadlocks(self, near: Collection[Branch], budget: Budget) -> dict[str, str]:
        findings = {machine.name: sanity.deadlock(system, budget) for machine, system in self.systems_near(near)}
        return {name: finding.message for name, finding in findings.items() if finding}
