"""Places the findings of the sanity checks in the text."""

from collections.abc import Iterator
from functools import partial

from obligato.core.checks import Check, Finding, Probe
from obligato.core.problems import Note, Problem, Severity
from obligato.core.source import Location
from obligato.core.tasks import Task
from obligato.eventb.checks import ObligationCheck
from obligato.eventb.explore import sanity
from obligato.eventb.explore.system import System, assumed_in
from obligato.eventb.formula.tree import Op
from obligato.eventb.model.typed import Component, Machine, foundation
from obligato.eventb.sequent import Hypothesis, digest


def contradiction_probe(component: Component) -> Probe:
    facts = assumed_in(component)
    places = {f"{part.name}.{fact.label}": fact for part in foundation(component) for fact in part.facts}

    def report(finding: Finding) -> Problem:
        blamed = [places[title] for title in finding.blamed]
        own = [fact.mark for fact in blamed if fact in component.facts]
        message = f"{finding.message}, so whatever is proved from that in {component.name} is vacuous"
        notes = tuple(Note(fact.mark, f"{fact.label} is part of the contradiction") for fact in blamed)
        return Problem("vacuous", own[-1] if own else component.syntax.name.location, message, Severity.WARNING, notes)

    def voids(finding: Finding, check: Check) -> bool:
        if not isinstance(check, ObligationCheck) or check.obligation.component is not component:
            return False
        return {hypothesis.title for hypothesis in check.sequent.hypotheses}.issuperset(finding.blamed)

    key = digest(["contradiction", *(fact.key for fact in facts)])
    return Probe(Task(key, partial(sanity.contradiction, facts)), report, voids)


def behaviour_probes(machine: Machine, system: System) -> Iterator[Probe]:
    def reporter(code: str, location: Location, opening: str, severity: Severity, finding: Finding) -> Problem:
        return Problem(code, location, f"{opening}: {finding.message}", severity)

    events = [event for event in machine.events if not event.is_initialisation]
    for event, transition in zip(events, system.events, strict=True):
        # A guard ⊥ is how one switches an event off.
        if transition.guards and all(guard.op is not Op.FALSITY for guard in transition.guards):
            guards = [Hypothesis(guard.label, guard.formula) for guard in event.guards if not guard.theorem]
            key = digest(["dead event", system.key, event.name, *(guard.label for guard in guards)])
            report = partial(reporter, "dead-event", event.mark, f"{event.name} can never happen", Severity.WARNING)
            yield Probe(Task(key, partial(sanity.dead_event, system, transition, guards)), report)
    name = machine.syntax.name
    report = partial(reporter, "deadlock", name.location, f"{name.text} can deadlock", Severity.INFORMATION)
    yield Probe(Task(digest(["deadlock", system.key]), partial(sanity.deadlock, system)), report)
