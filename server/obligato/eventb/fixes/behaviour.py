"""What an edit takes away from the runs of a machine."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from obligato.core.probes import Finding
from obligato.core.tasks import Budget
from obligato.core.verdicts import bindings
from obligato.eventb.explore import sanity
from obligato.eventb.explore.animation import Animation, Move, animate
from obligato.eventb.explore.runs import LONGEST_RUN, reached_events
from obligato.eventb.explore.system import System, Transition
from obligato.eventb.formula import make
from obligato.eventb.formula.tree import Formula, Op
from obligato.eventb.prover.decide import find_model

# A stronger guard can make the way to an event longer.
DETOUR = 4
DEADLOCK_SECONDS = 2.0


class Loss(NamedTuple):
    events: set[str]
    explored: int
    removed: list[Move]
    example: str
    deadlock: str


def can_happen(system: System, step: Transition, variable: str, budget: Budget) -> bool:
    """With a variable: so that it changes that one. For INITIALISATION, any first value counts."""
    changed = [make.primed(use) for use in system.variables if use.value == variable]
    changes = [
        make.predicate(Op.NOT_EQUAL, step.values.get(new.value, new), make.identifier(variable, new.type))
        for new in changed
        if step is not system.initialisation
    ]
    hypotheses = system.step_hypotheses(step) if variable else system.facts
    if find_model([*(fact.formula for fact in hypotheses), *step.guards, *changes], budget):
        return True
    animation = animate(system, budget.share(0.3))
    return any(
        not variable or animation.states[move.source].values[variable] != animation.states[move.target].values[variable]
        for move in animation.moves
        if move.event == step.name
    )


def still_allows(step: Transition, old: Transition, system: System, move: Move, animation: Animation) -> bool:
    source, target = animation.states[move.source].having(move.arguments), animation.states[move.target]
    whole = source.having({f"{use.value}'": target.values[use.value] for use in system.variables})
    claims: list[Formula] = [guard for guard in step.guards if guard not in old.guards]
    claims += [constraint for constraint in step.constraints if constraint not in old.constraints]
    for new in map(make.primed, system.concrete):
        if (value := step.values.get(new.value)) and value != old.values.get(new.value):
            claims.append(make.predicate(Op.EQUAL, new, value))
    return all(whole.value(claim) is not False for claim in claims)


def loss_between(before: System, after: System, budget: Budget) -> Loss:
    animation = animate(before, budget.share(0.3))
    old, new = ({event.name: event for event in system.events} for system in (before, after))
    axioms = [axiom.formula for axiom in after.axioms if axiom not in before.axioms]
    kept, removed = list[Move](), list[Move]()
    for move in animation.moves:
        state = animation.states[move.source]
        allowed = move.event in new and still_allows(new[move.event], old[move.event], before, move, animation)
        allowed = allowed and all(state.value(axiom) for axiom in axioms)
        # To lose a step that changes nothing is to lose no state.
        (kept if allowed else removed if move.source != move.target else []).append(move)
    same_start = before.initialisation.key == after.initialisation.key
    known = {move.event for move in animation.moves} if animation.states else reached_events(before, old, budget)
    lost = known - events_reached(animation.starts if same_start else (), kept)
    if lost:
        lost -= {move.event for move in animate(after, budget.share(0.3)).moves}
        lost -= reached_events(after, lost, budget, LONGEST_RUN + DETOUR)
    example = describe(removed[0], before, animation) if removed else ""
    return Loss(lost, len(kept) + len(removed), removed, example, "" if lost else new_deadlock(before, after, budget))


def events_reached(starts: Collection[int], moves: Collection[Move]) -> set[str]:
    leaving = defaultdict(list)
    for move in moves:
        leaving[move.source].append(move)
    pending, events = list(starts), set()
    while pending:
        for move in leaving.pop(pending.pop(), ()):
            events.add(move.event)
            pending.append(move.target)
    return events


def describe(move: Move, system: System, animation: Animation) -> str:
    state, step = animation.states[move.source], next(event for event in system.events if event.name == move.event)
    read = {name for formula in (*step.guards, *step.values.values()) if formula.args for name in formula.free}
    values = {use.value: state.shown(state.values[use.value]) for use in system.concrete if use.value in read}
    arguments = bindings({name: state.shown(value) for name, value in move.arguments.items()})
    return move.event + f"({arguments})" * bool(arguments) + f" when {bindings(values)}" * bool(values)


def new_deadlock(before: System, after: System, budget: Budget) -> str:
    found = sanity.deadlock(after, budget.within(DEADLOCK_SECONDS))
    if not isinstance(found, Finding) or isinstance(sanity.deadlock(before, budget.within(DEADLOCK_SECONDS)), Finding):
        return ""
    return found.message


def same_runs(one: System, other: System) -> bool:
    return replace(one, invariants=()).key == replace(other, invariants=()).key
