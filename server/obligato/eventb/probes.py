"""Places the findings of the sanity checks in the text."""

from collections.abc import Iterator
from functools import partial

from obligato.core.checks import Check
from obligato.core.probes import Finding, Probe, ProbeKind
from obligato.core.problems import Note, Problem, Severity
from obligato.core.tasks import Task
from obligato.eventb.checks import ObligationCheck
from obligato.eventb.explore.system import System, assumed_in
from obligato.eventb.formula.tree import Op
from obligato.eventb.jobs import find_contradiction, find_dead_events, find_deadlock
from obligato.eventb.model.typed import Component, Machine, foundation
from obligato.eventb.sequent import Hypothesis, digest


def contradiction_probe(component: Component) -> Probe:
    facts = assumed_in(component)
    places = {f"{part.name}.{fact.label}": fact for part in foundation(component) for fact in part.facts}

    def report(finding: Finding) -> Iterator[Problem]:
        blamed = [places[title] for title in finding.blamed]
        own = [fact.mark for fact in blamed if fact in component.facts]
        message = f"{finding.message}, so whatever is proved from that in {component.name} is vacuous"
        notes = tuple(Note(fact.mark, f"{fact.label} is part of the contradiction") for fact in blamed)
        yield Problem("vacuous", own[-1] if own else component.syntax.name.location, message, Severity.WARNING, notes)

    def makes_vacuous(finding: Finding, check: Check) -> bool:
        if not isinstance(check, ObligationCheck) or check.obligation.component is not component:
            return False
        return {hypothesis.title for hypothesis in check.sequent.hypotheses}.issuperset(finding.blamed)

    key = digest(["contradiction", *(fact.key for fact in facts)])
    task, name = Task(key, partial(find_contradiction, facts)), component.syntax.name
    question = f"whether the facts of {name.text} are consistent"
    return Probe(ProbeKind.CONSISTENCY, name.text, name.location, question, task, report, makes_vacuous)


def dead_event_probe(machine: Machine, system: System) -> Probe:
    # A guard ⊥ is how one switches an event off.
    events = {e.name: e for e in machine.events if e.guards and all(g.formula.op is not Op.FALSITY for g in e.guards)}
    guards = {n: [Hypothesis(g.label, g.formula) for g in e.guards if not g.theorem] for n, e in events.items()}

    def report(finding: Finding) -> Iterator[Problem]:
        for name, reason in finding.details.items():
            yield Problem("dead-event", events[name].mark, f"{name} can never happen: {reason}", Severity.WARNING)

    key = digest(["dead events", system.key, *(guard.key for own in guards.values() for guard in own)])
    task, name = Task(key, partial(find_dead_events, system, guards)), machine.syntax.name
    return Probe(
        ProbeKind.DEAD_CODE, name.text, name.location, f"whether every event of {name.text} can happen", task, report
    )


def deadlock_probe(machine: Machine, system: System) -> Probe:
    name = machine.syntax.name

    def report(finding: Finding) -> Iterator[Problem]:
        yield Problem("deadlock", name.location, f"{name.text} can deadlock: {finding.message}", Severity.INFORMATION)

    task = Task(digest(["deadlock", system.key]), partial(find_deadlock, system))
    return Probe(ProbeKind.DEADLOCK, name.text, name.location, f"whether {name.text} can deadlock", task, report)
