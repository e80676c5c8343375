"""Finds the states in which an edited machine, or one of its events, stops for good where it did not before."""

from collections.abc import Iterator

from obligato.core.messages import shortened
from obligato.core.tasks import Budget
from obligato.core.verdicts import bindings
from obligato.languages.eventb.engine.explore.animation import State
from obligato.languages.eventb.engine.explore.runs import shortest_run_to
from obligato.languages.eventb.engine.explore.system import System, Transition
from obligato.languages.eventb.engine.prover.decide import proves
from obligato.languages.eventb.repair.harm import Comparison, has_same_effect
from obligato.languages.eventb.semantics.sequent import Hypothesis
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, Op
from obligato.languages.eventb.syntax.formula.types import INT
from obligato.repair.costs import Cost, CostKind


def new_deadlock(comparison: Comparison, name: str, abstraction: System | None, budget: Budget) -> Iterator[Cost]:
    """Yield a cost if the edited machine can deadlock where the old one could not, or if that cannot be searched.

    `abstraction` is given when the edit restores one of its guards. Where it stops, a refinement has to stop too.
    """
    old, new = comparison.old, comparison.new
    if not new.system.events:
        return
    was_enabled, is_enabled = _some_event_is_enabled(old.system), _some_event_is_enabled(new.system)
    only_restricts = all(has_same_effect(was, now) for was, now in comparison.edited)
    only_restricts &= old.system.initialisation.key == new.system.initialisation.key
    # Where only guards differ, every state was reached before too. Other edits lead to states of their own.
    if only_restricts or any(state.value(was_enabled) is False for state in old.states):
        is_stuck = make.conjunction([make.negation(is_enabled), was_enabled])
    else:
        is_stuck = make.negation(is_enabled)
    if abstraction:
        is_stuck = make.conjunction([is_stuck, _some_event_is_enabled(abstraction)])
    if stuck := next((state for state in new.states if state.value(is_stuck)), None):
        yield Cost(CostKind.DEADLOCK, f"no event of {name} is enabled when {_described(stuck, new.system)}")
    elif not proves([*new.system.facts, Hypothesis("stuck", is_stuck)], make.FALSITY, budget):
        exploration = shortest_run_to(
            new.system, [*(fact.formula for fact in new.system.invariants), is_stuck], budget.share(0.3)
        )
        if exploration.run:
            steps = " → ".join(map(str, exploration.run.steps))
            yield Cost(CostKind.DEADLOCK, f"no event of {name} is enabled after {steps}")
        elif not any(state.value(is_stuck) is False for state in new.states) and exploration.excluded < 3:
            yield Cost(CostKind.NOT_COMPARED, f"the runs of {name} could not be searched for a deadlock")


def stalled_events(comparison: Comparison, budget: Budget) -> Iterator[Cost]:
    """Yield a cost for a guard that halts a counter which nothing takes back, as a missing wrap-around calls for."""
    system = comparison.new.system
    for old, new in comparison.edited:
        guards = [guard for guard in new.guards if guard not in old.guards]
        for counter in system.concrete:
            is_limited = counter.type == INT and any(counter.value in guard.free for guard in guards)
            if (
                is_limited
                and _moves_one_way(system, new, counter, budget)
                and not _is_awaited(system, new, counter, budget)
            ):
                yield Cost(
                    CostKind.STALLS, f"{new.name} stops once {counter.value} is at its limit, and nothing takes it back"
                )


def _moves_one_way(system: System, event: Transition, counter: Formula, budget: Budget) -> bool:
    def always(step: Transition, op: Op) -> bool:
        return proves(system.step_hypotheses(step), make.predicate(op, system.after(step, counter), counter), budget)

    value = system.after(event, counter)
    if counter.value not in value.free or value == counter:
        return False
    steps = [step for step in system.events if system.after(step, counter) != counter]
    return any(all(always(step, op) for step in steps) for op in (Op.AT_LEAST, Op.AT_MOST))


def _is_awaited(system: System, event: Transition, counter: Formula, budget: Budget) -> bool:
    """Return whether another event looks at the counter, and takes over when this one stops."""
    others = (other for other in system.events if other is not event and counter.value in other.enabled.free)
    return any(proves(system.step_hypotheses(other), make.negation(event.enabled), budget) for other in others)


def _some_event_is_enabled(system: System) -> Formula:
    return make.disjunction(event.enabled for event in system.events)


def _described(state: State, system: System) -> str:
    read = _some_event_is_enabled(system).free
    names = [
        use.value for use in (*system.concrete, *system.constants) if use.value in read and use.value in state.values
    ]
    shown = {name: state.shown(state.values[name]) for name in names}
    return shortened(bindings({name: value for name, value in shown.items() if name != value}), 120)
