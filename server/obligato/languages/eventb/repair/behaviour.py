"""Measures what an edit takes away from the runs of a machine, on a sample of its steps."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

from obligato.core.digests import digest_of_parts
from obligato.core.tasks import Budget
from obligato.core.verdicts import bindings
from obligato.languages.eventb.engine.explore.animation import Animation, Move, State, animate, order_of
from obligato.languages.eventb.engine.explore.runs import LONGEST_RUN, reached_events
from obligato.languages.eventb.engine.explore.system import System, Transition
from obligato.languages.eventb.engine.prover.decide import find_model
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, Op

# A stronger guard can make the way to an event longer.
_DETOUR = 4


class Loss(NamedTuple):
    events: set[str]
    """These events happened in the old machine, and no run of the new one was found to take them."""
    explored: int
    removed: list[Move]
    example: str
    added: int
    """This counts the sampled states that only the new machine was seen in."""
    fingerprint: str


def can_happen(system: System, step: Transition, variable: str, budget: Budget) -> bool:
    """Return whether the step can happen and, if a variable is named, change that variable.

    For INITIALISATION, any first value counts as a change.
    """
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


def _still_allows(step: Transition, old: Transition, system: System, move: Move, animation: Animation) -> bool:
    """Return whether the edited transition still allows a move of the old one."""
    source, target = animation.states[move.source].having(move.arguments), animation.states[move.target]
    whole = source.having({f"{use.value}'": target.values[use.value] for use in system.variables})
    claims: list[Formula] = [guard for guard in step.guards if guard not in old.guards]
    claims += [constraint for constraint in step.constraints if constraint not in old.constraints]
    for new in map(make.primed, system.concrete):
        if (value := step.values.get(new.value)) and value != old.values.get(new.value):
            claims.append(make.predicate(Op.EQUAL, new, value))
    return all(whole.value(claim) is not False for claim in claims)


def _sorted_moves(before: System, after: System, animation: Animation) -> tuple[list[Move], list[Move]]:
    """Return the moves of the old machine that the new one still has, and those that it does not."""
    old, new = ({event.name: event for event in system.events} for system in (before, after))
    axioms = [axiom.formula for axiom in after.axioms if axiom not in before.axioms]
    kept, removed = list[Move](), list[Move]()
    for move in animation.moves:
        state = animation.states[move.source]
        allowed = move.event in new and _still_allows(new[move.event], old[move.event], before, move, animation)
        if allowed and all(state.value(axiom) for axiom in axioms):
            kept.append(move)
        # To lose a step that changes nothing is to lose no state.
        elif move.source != move.target:
            removed.append(move)
    return kept, removed


def _shared_starts(before: System, after: System, animation: Animation) -> Sequence[int]:
    return animation.starts if before.initialisation.key == after.initialisation.key else ()


def states_kept(before: System, after: System, animation: Animation) -> list[State]:
    """Return those states of the old machine's animation that the new machine is known to reach."""
    moves = _moves_reached(_shared_starts(before, after, animation), _sorted_moves(before, after, animation)[0])
    return [animation.states[number] for number in dict.fromkeys(move.target for move in moves)]


def loss_between(before: System, after: System, budget: Budget) -> Loss:
    animation, new_animation = (animate(system, budget.share(0.3)) for system in (before, after))
    kept, removed = _sorted_moves(before, after, animation)
    names = [event.name for event in before.events]
    lost = {move.event for move in animation.moves} if animation.states else reached_events(before, names, budget)
    lost -= {
        move.event for move in (*_moves_reached(_shared_starts(before, after, animation), kept), *new_animation.moves)
    }
    if lost:
        lost -= reached_events(after, lost, budget, LONGEST_RUN + _DETOUR)
    example = _describe(removed[0], before, animation) if removed else ""
    added = 0
    if _effects_of(before) != _effects_of(after):
        known = {_valuation(state, before) for state in animation.states}
        added = sum(_valuation(state, before) not in known for state in new_animation.states)
    return Loss(lost, len(kept) + len(removed), removed, example, added, _fingerprint(new_animation))


def _effects_of(system: System) -> list[object]:
    return [(step.values, step.constraints) for step in (system.initialisation, *system.events)]


def _moves_reached(starts: Collection[int], moves: Collection[Move]) -> list[Move]:
    leaving = defaultdict(list)
    for move in moves:
        leaving[move.source].append(move)
    pending, reached = list(starts), []
    while pending:
        for move in leaving.pop(pending.pop(), ()):
            reached.append(move)
            pending.append(move.target)
    return reached


def _valuation(state: State, system: System) -> Hashable:
    return tuple(
        state.values.get(use.value)
        for use in (*system.concrete, *system.constants)
        if use.value not in state.evaluator.carriers
    )


def _fingerprint(animation: Animation) -> str:
    """Return a hash of the walks. They are seeded, so machines that behave alike give the same one."""
    states = (order_of(_valuation(state, animation.system)) for state in animation.states)
    moves = ((move.source, move.event, move.target) for move in animation.moves)
    return digest_of_parts(map(repr, (*states, *moves))) if animation.states else ""


def _describe(move: Move, system: System, animation: Animation) -> str:
    state, step = animation.states[move.source], next(event for event in system.events if event.name == move.event)
    read = {name for formula in (*step.guards, *step.values.values()) if formula.args for name in formula.free}
    values = {use.value: state.shown(state.values[use.value]) for use in system.concrete if use.value in read}
    arguments = bindings({name: state.shown(value) for name, value in move.arguments.items()})
    call = f"{move.event}({arguments})" if arguments else move.event
    return f"{call} when {bindings(values)}" if values else call


def same_runs(one: System, other: System) -> bool:
    """Return whether the systems differ in nothing but their invariants."""
    return replace(one, invariants=()).key == replace(other, invariants=()).key
