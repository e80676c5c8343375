"""Builds the sanity checks for dead events, deadlock and vacuous claims, and reports their findings."""

from collections.abc import Iterator, Sequence
from functools import partial
from operator import itemgetter

from obligato.core.codes import Code
from obligato.core.digests import digest_of_parts
from obligato.core.problems import Problem, Severity
from obligato.core.sanity_checks import Finding, SanityCheck, SanityCheckKind, SanityResult
from obligato.core.tasks import Task
from obligato.languages.eventb.checks.jobs import (
    find_deadlock,
    find_impossible_triggers,
    find_tautologies,
    find_what_never_happens,
)
from obligato.languages.eventb.checks.questions import Trigger
from obligato.languages.eventb.engine.explore.system import System, assumed_in
from obligato.languages.eventb.semantics.sequent import Hypothesis
from obligato.languages.eventb.semantics.shapes import is_name, premises_of
from obligato.languages.eventb.semantics.typed import Component, Context, Event, Machine
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, conjuncts


def behaviour_checks(machine: Machine, system: System) -> Iterator[SanityCheck]:
    """Yield the checks for dead events, for implications that are never triggered, and for deadlock."""
    # A guard ⊥ is how one switches an event off.
    events = {
        event.name: event
        for event in machine.events
        if not event.is_initialisation and all(guard.formula.op is not Op.FALSITY for guard in event.guards)
    }
    guards = {
        name: [Hypothesis(guard.label, guard.formula) for guard in event.guards if not guard.theorem]
        for name, event in events.items()
    }
    triggers = _triggers_in(machine)
    guard_keys = (f"{guard.label} {guard.formula.wording}" for own in guards.values() for guard in own)
    key = digest_of_parts(["never happens", system.key, *guard_keys, *(trigger.fact.key for trigger in triggers)])
    shared_search = Task(key, partial(find_what_never_happens, system, guards, triggers))
    if events:
        yield _dead_event_check(machine, events, shared_search.picking(itemgetter(0)))
    if triggers:
        yield _vacuity_check(machine, shared_search.picking(itemgetter(1)))
    if system.events:
        yield _deadlock_check(machine, system)


def theorem_checks(context: Context) -> Iterator[SanityCheck]:
    """Yield the check for theorems whose left side the axioms rule out."""
    if context.complete and (triggers := _triggers_in(context)):
        axioms = assumed_in(context)
        key = digest_of_parts(
            ["triggers", *(axiom.key for axiom in axioms), "", *(trigger.fact.key for trigger in triggers)]
        )
        yield _vacuity_check(context, Task(key, partial(find_impossible_triggers, axioms, triggers)))


def tautology_checks(machine: Machine) -> Iterator[SanityCheck]:
    """Yield the check for invariants that are true in every state."""
    variables = {name for level in machine.chain() for name in level.variables}
    # A theorem that starts with ∀ is often a lemma, which is meant to be true by itself.
    facts = zip(machine.facts, machine.hypotheses, strict=True)
    claims = (statement for fact, statement in facts if not (fact.theorem and fact.formula.op is Op.FORALL))
    invariants = [claim for claim in claims if not _only_types(claim.formula, variables)]
    if not invariants:
        return
    locations = {fact.label: fact.location for fact in machine.facts}

    def report(finding: Finding) -> Iterator[Problem]:
        for label in finding.blamed:
            message = f"{label} is true in every state, whatever the machine does"
            yield Problem(Code.TAUTOLOGY, locations[label], message, Severity.WARNING)

    task = Task(
        digest_of_parts(["tautologies", *(fact.key for fact in invariants)]), partial(find_tautologies, invariants)
    )
    name = machine.syntax.name
    question = f"whether an invariant of {name.text} is a tautology"
    yield SanityCheck(SanityCheckKind.VACUITY, name.text, name.location, question, task, report)


def _only_types(invariant: Formula, variables: set[str]) -> bool:
    """Return whether it only puts variables in fixed sets, as x ∈ ℤ and r ⊆ S × T do."""

    def is_typing(part: Formula) -> bool:
        if part.op not in (Op.IN, Op.SUBSET):
            return False
        subject, members = part.args
        return is_name(subject) and subject.value in variables and variables.isdisjoint(members.free)

    return invariant.op is not Op.TRUTH and all(map(is_typing, conjuncts(invariant)))


def _triggers_in(component: Component) -> Sequence[Trigger]:
    facts = zip(component.facts, component.hypotheses, strict=True)
    claims = (statement for fact, statement in facts if fact.theorem or isinstance(component, Machine))
    return [Trigger(claim, condition) for claim in claims for condition in _left_sides(claim.formula)]


def _left_sides(claim: Formula) -> Iterator[Formula]:
    """Yield P for each conjunct P ⇒ Q, and ∃x·P for each conjunct ∀x·P ⇒ Q."""
    for part in conjuncts(claim):
        if part.op is Op.FORALL:
            yield from (make.quantified(Op.EXISTS, part.bound, inner) for inner in _left_sides(part.args[0]))
            continue
        premises, conclusion = premises_of(part)
        # P ⇒ ⊥ is a way to say that P never holds.
        if premises and conclusion.op is not Op.FALSITY:
            yield make.conjunction(premises)


def _dead_event_check(machine: Machine, events: dict[str, Event], task: Task[SanityResult]) -> SanityCheck:
    def report(finding: Finding) -> Iterator[Problem]:
        for name, reason in finding.details.items():
            yield Problem(
                Code.DEAD_EVENT, events[name].location, f"{name} can never happen: {reason}", Severity.WARNING
            )

    name = machine.syntax.name
    question = f"whether every event of {name.text} can happen"
    return SanityCheck(SanityCheckKind.DEAD_CODE, name.text, name.location, question, task, report)


def _vacuity_check(component: Component, task: Task[SanityResult]) -> SanityCheck:
    locations = {fact.label: fact.location for fact in component.facts}

    def report(finding: Finding) -> Iterator[Problem]:
        for label, reason in finding.details.items():
            yield Problem(
                Code.VACUOUS_PROPERTY, locations[label], f"{label} holds vacuously: {reason}", Severity.WARNING
            )

    name = component.syntax.name
    question = f"whether the left side of every implication in {name.text} can hold"
    return SanityCheck(SanityCheckKind.VACUITY, name.text, name.location, question, task, report)


def _deadlock_check(machine: Machine, system: System) -> SanityCheck:
    name = machine.syntax.name

    def report(finding: Finding) -> Iterator[Problem]:
        yield Problem(
            Code.DEADLOCK, name.location, f"{name.text} can deadlock: {finding.message}", Severity.INFORMATION
        )

    task = Task(digest_of_parts(["deadlock", system.key]), partial(find_deadlock, system))
    return SanityCheck(
        SanityCheckKind.DEADLOCK, name.text, name.location, f"whether {name.text} can deadlock", task, report
    )
