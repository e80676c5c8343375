"""Faults that leave every obligation provable: contradictions, dead events and deadlock."""

from collections.abc import Mapping, Sequence

from obligato.analysis.minimise import minimal_subset
from obligato.core.probes import Clear, Finding, ProbeResult, Undecided
from obligato.core.prose import listing
from obligato.core.tasks import Budget
from obligato.core.verdicts import bindings
from obligato.eventb.explore.invariants import invariants_among
from obligato.eventb.explore.runs import shortest_run_to
from obligato.eventb.explore.system import System
from obligato.eventb.formula import make
from obligato.eventb.formula.printer import show
from obligato.eventb.formula.shapes import is_name
from obligato.eventb.formula.tree import conjuncts
from obligato.eventb.formula.welldefined import well_definedness
from obligato.eventb.prover.decide import find_model, proves
from obligato.eventb.prover.goals import Part
from obligato.eventb.prover.portfolio import Attempt, Prover
from obligato.eventb.prover.selection import relevant
from obligato.eventb.sequent import Hypothesis
from obligato.smt.solvers import Z3

# Beyond this many, the search for runs and invariants costs more than a quiet check may.
MOST_VARIABLES_EXPLORED = 20
BRIEF = Attempt(Z3, 25, defined=False, rounds=1)


def contradiction(facts: Sequence[Hypothesis], budget: Budget) -> ProbeResult:
    if find_model((fact.formula for fact in facts), budget):
        return Clear()
    hard = not proves(facts, make.FALSITY, budget)
    if hard and not proves(facts, make.FALSITY, budget, hard):
        return Undecided("no values were found that satisfy them, and no contradiction")
    blamed = minimal_subset(facts, lambda some: proves(some, make.FALSITY, budget, hard))
    verb = "contradict each other" if len(blamed) > 1 else "can never hold"
    return Finding(f"{listing(fact.label for fact in blamed)} {verb}", tuple(fact.title for fact in blamed))


def dead_events(system: System, guards: Mapping[str, Sequence[Hypothesis]], budget: Budget) -> ProbeResult:
    """Its details say, for each event that can never happen, why not."""
    explored = len(system.variables) <= MOST_VARIABLES_EXPLORED
    lasting = {name for fact in system.facts for name in fact.formula.free}
    denials = dict.fromkeys(
        make.negation(part)
        for event in system.events
        for guard in event.guards
        for part in conjuncts(guard)
        if explored and part.free and lasting.issuperset(part.free) and well_definedness(part) == make.TRUTH
    )
    found = [Hypothesis("", claim) for claim in invariants_among(system, list(denials), budget)]
    reasons = {}
    for name, own in guards.items():
        near = set(relevant([fact.formula for fact in system.facts], [guard.formula for guard in own], int(explored)))
        facts = [*own, *(fact for fact in system.facts if fact.formula in near), *found]
        if not Prover(facts, Part(make.FALSITY), budget, []).run([BRIEF]):
            continue
        blamed = minimal_subset(facts, lambda some: proves(some, make.FALSITY, budget))
        if kept := [show(fact.formula) for fact in blamed if fact in found]:
            reasons[name] = f"every run keeps {listing(kept)}"
        elif set(blamed) & set(own):  # Otherwise it is the facts that contradict each other.
            verb = "cannot hold together" if len(blamed) > 1 else "cannot hold"
            reasons[name] = f"{listing(fact.label for fact in blamed)} {verb}"
    return Finding(listing(reasons), details=reasons) if reasons else Undecided("none was proved dead")


def deadlock(system: System, budget: Budget) -> ProbeResult:
    enabled = [event.enabled for event in system.events]
    if not enabled:
        return Clear("it has no events")
    if len(system.variables) > MOST_VARIABLES_EXPLORED:
        return Undecided(f"it has more than {MOST_VARIABLES_EXPLORED} variables")
    if proves(system.facts, make.disjunction(enabled), budget):
        return Clear("the invariants enable some event")
    target = [*(invariant.formula for invariant in system.invariants), *map(make.negation, enabled)]
    if not (run := shortest_run_to(system, target, budget).run):
        return Undecided("no short run ends in one")
    names = {name: use for formula in enabled for name, use in formula.free.items() if is_name(use)}
    state = bindings(run.model.listing(names[name] for name in sorted(names)))
    return Finding(f"no event is enabled after {' → '.join(map(str, run.steps))}" + f", with {state}" * bool(state))
