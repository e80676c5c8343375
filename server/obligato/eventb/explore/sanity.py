"""Faults that leave every obligation provable: contradictions, dead events and deadlock."""

from collections.abc import Sequence

from obligato.analysis.minimise import minimal_subset
from obligato.core.checks import Finding
from obligato.core.prose import listing
from obligato.core.tasks import Budget
from obligato.core.verdicts import bindings
from obligato.eventb.explore.invariants import missing_invariants
from obligato.eventb.explore.runs import Run, Unrolling, shortest_run_to
from obligato.eventb.explore.system import System, Transition
from obligato.eventb.formula import make
from obligato.eventb.formula.printer import show
from obligato.eventb.formula.shapes import is_name
from obligato.eventb.prover.decide import find_model, proves
from obligato.eventb.prover.selection import relevant
from obligato.eventb.sequent import Hypothesis, Sequent

# Beyond this many, the search for runs and invariants costs more than a quiet check may.
MOST_VARIABLES_EXPLORED = 20


def contradiction(facts: Sequence[Hypothesis], budget: Budget) -> Finding | None:
    if find_model((fact.formula for fact in facts), budget):
        return None
    hard = not proves(facts, make.FALSITY, budget)
    if hard and not proves(facts, make.FALSITY, budget, hard):
        return None
    blamed = minimal_subset(facts, lambda some: proves(some, make.FALSITY, budget, hard))
    verb = "contradict each other" if len(blamed) > 1 else "can never hold"
    return Finding(f"{listing(fact.label for fact in blamed)} {verb}", tuple(fact.title for fact in blamed))


def dead_event(system: System, event: Transition, guards: Sequence[Hypothesis], budget: Budget) -> Finding | None:
    near = set(relevant([fact.formula for fact in system.facts], event.guards, 0))
    facts = [fact for fact in system.facts if fact.formula in near]
    explored = len(system.variables) <= MOST_VARIABLES_EXPLORED
    if proves([*(system.facts if explored else facts), *guards], make.FALSITY, budget):
        blamed = minimal_subset([*guards, *system.facts], lambda some: proves(some, make.FALSITY, budget))
        verb = "cannot hold together" if len(blamed) > 1 else "cannot hold"
        # When no guard is to blame, it is the facts that contradict each other.
        return Finding(f"{listing(f.label for f in blamed)} {verb}") if set(blamed) & set(guards) else None
    if not explored or any(isinstance(Unrolling(system, n).run_to(event.guards, budget, False), Run) for n in range(4)):
        return None
    excluding = missing_invariants(system, Sequent((*system.facts, *guards), make.FALSITY), budget, most=30)
    return Finding(f"every run keeps {listing(map(show, excluding))}") if excluding else None


def deadlock(system: System, budget: Budget) -> Finding | None:
    enabled = [event.enabled for event in system.events]
    if not enabled or len(system.variables) > MOST_VARIABLES_EXPLORED:
        return None
    if proves(system.facts, make.disjunction(enabled), budget):
        return None
    target = [*(invariant.formula for invariant in system.invariants), *map(make.negation, enabled)]
    if not (run := shortest_run_to(system, target, budget).run):
        return None
    names = {name: use for formula in enabled for name, use in formula.free.items() if is_name(use)}
    state = bindings(run.model.listing(names[name] for name in sorted(names)))
    return Finding(f"no event is enabled after {' → '.join(map(str, run.steps))}" + f", with {state}" * bool(state))
