"""Decides whether a machine can deadlock."""

from obligato.core.messages import counted
from obligato.core.sanity_checks import Clear, Finding, SanityResult, Undecided
from obligato.core.tasks import Budget
from obligato.core.verdicts import bindings
from obligato.languages.eventb.engine.explore.invariants import invariants_among
from obligato.languages.eventb.engine.explore.runs import shortest_run_to
from obligato.languages.eventb.engine.explore.state_search import MOST_VARIABLES_EXPLORED, StateSearch, only_instance
from obligato.languages.eventb.engine.explore.system import System
from obligato.languages.eventb.engine.prover.decide import proves
from obligato.languages.eventb.engine.prover.goals import Subgoal
from obligato.languages.eventb.engine.prover.portfolio import Prover
from obligato.languages.eventb.semantics.shapes import is_name
from obligato.languages.eventb.semantics.welldefined import well_definedness
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula


def deadlock(system: System, budget: Budget) -> SanityResult:
    if not system.events:
        return Undecided("it has no events")
    enabled = [event.enabled for event in system.events]
    some_event = make.disjunction(enabled)
    if make.TRUTH in enabled or proves(system.facts, some_event, budget):
        return Clear("some event is enabled wherever the invariants hold")
    if len(system.variables) > MOST_VARIABLES_EXPLORED:
        return Undecided(f"no proof was found, and runs are not searched with over {MOST_VARIABLES_EXPLORED} variables")
    search = StateSearch(system)
    if instance := only_instance(system, budget):
        search.explore(instance, budget, is_done=lambda: search.deadlock is not None)
        if search.is_complete and search.deadlock is None:
            return Clear(f"some event is enabled in each of its {counted(search.states, 'reachable state')}")
    target = [*(invariant.formula for invariant in system.invariants), *map(make.negation, enabled)]
    exploration = shortest_run_to(system, target, budget)
    if run := exploration.run:
        names = {name: use for name, use in some_event.free.items() if is_name(use)}
        state = bindings(run.model.listing(names[name] for name in sorted(names)))
        return _finding(" → ".join(map(str, run.steps)), state)
    if search.deadlock:
        return _finding(f"a run of {counted(search.deadlock.steps, 'step')}", bindings(search.deadlock.values))
    if _is_kept(system, some_event, budget):
        return Clear("some event is enabled in each state that a run reaches while the invariants hold")
    return Undecided("no short run ends in a deadlock, and no proof was found that none does")


def _finding(run: str, state: str) -> Finding:
    return Finding(f"no event is enabled after {run}, with {state}" if state else f"no event is enabled after {run}")


def _is_kept(system: System, claim: Formula, budget: Budget) -> bool:
    """Return whether the claim follows from the invariants with some effort, or is an invariant by itself."""
    prover = Prover(system.facts, Subgoal(claim), budget, [], goal_is_defined=False)
    if claim.binders:
        return prover.try_briefly() or prover.by_witnesses()
    return well_definedness(claim) == make.TRUTH and bool(invariants_among(system, [claim], budget))
