"""What has to be proved of one component. It outlives the edits that leave the component as it was."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial

from obligato.core.checks import Probe
from obligato.core.memo import Memo
from obligato.core.problems import Problem
from obligato.eventb.checks import ObligationCheck
from obligato.eventb.explore.system import System, system_of
from obligato.eventb.hint_comments import Advice, marks, read_hints
from obligato.eventb.model.typed import Component, Event, Machine
from obligato.eventb.obligations.components import obligations_in
from obligato.eventb.obligations.obligation import Obligation
from obligato.eventb.probes import contradiction_probe, dead_event_probe, deadlock_probe
from obligato.eventb.rodin.evidence import Evidence, rodin_proof
from obligato.eventb.syntax import Snippet


class Checklist:
    def __init__(self, component: Component, hints: Sequence[Snippet], evidence: Evidence) -> None:
        """`hints` are the comments in it that may hold some."""
        self.component, self.evidence = component, evidence
        self.parts: list[Event | None] = [None, *(component.events if isinstance(component, Machine) else ())]
        self.generated: dict[Event | None, list[Obligation]] = {}
        self.advice: dict[Obligation, Advice] = {}
        self.mismatches: list[Problem] = []
        if found := list(marks(hints)):
            self.advice, self.mismatches = read_hints(found, self.obligations)

    def obligations_in(self, part: Event | None) -> list[Obligation]:
        if part not in self.generated:
            self.generated.setdefault(part, obligations_in(self.component, part))
        return self.generated[part]

    def steps(self) -> Iterator[object]:
        return map(self.obligations_in, self.parts)

    @cached_property
    def obligations(self) -> list[Obligation]:
        return [obligation for part in self.parts for obligation in self.obligations_in(part)]

    @cached_property
    def system(self) -> System | None:
        return system_of(self.component, self.obligations) if isinstance(self.component, Machine) else None

    @cached_property
    def checks(self) -> list[ObligationCheck]:
        proof, plain = partial(rodin_proof, self.evidence), Advice()
        return [ObligationCheck(o, self.advice.get(o, plain), lambda _: self.system, proof) for o in self.obligations]

    @cached_property
    def probes(self) -> list[Probe]:
        machine, probes = self.component, [contradiction_probe(self.component)]
        if isinstance(machine, Machine) and self.system:
            probes += [dead_event_probe(machine, self.system), deadlock_probe(machine, self.system)]
        return probes


CHECKLISTS = Memo[Checklist]()


def checklist_for(component: Component, hints: Sequence[Snippet], evidence: Evidence) -> Checklist:
    inputs = (component, hints, evidence)
    return CHECKLISTS.get((component.syntax.extent.path, component.name), inputs, partial(Checklist, *inputs))
