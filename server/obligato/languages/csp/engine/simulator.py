"""Goes on from a state of a trace."""

import pickle
from collections.abc import Sequence

from obligato.core.messages import shortened
from obligato.core.simulation import LOST, MOST_OPTIONS, SimulationState, numbered
from obligato.core.tasks import Budget
from obligato.core.verdicts import Counterexample, Step, bindings
from obligato.languages.csp.engine.moves import TERMINATE
from obligato.languages.csp.engine.system import Failed, State, System
from obligato.languages.csp.semantics.program import ModelError

Stage = tuple[Step, State]


def play(
    packed: bytes, trace: Counterexample | None, keep: int, choices: Sequence[str], budget: Budget
) -> SimulationState:
    program, process, memory = pickle.loads(packed)
    run: list[Stage] = []
    try:
        system = System(program, process, budget, memory)
        run = retraced(system, trace.trace)[:keep] if trace else []
        for choice in (*choices, None):
            stages = successors(system, run[-1][1] if run else None)
            options = numbered([label(step, run[-1][0] if run else None) for step, _ in stages])
            chosen = [stage for stage, option in zip(stages, options, strict=True) if option.choice == choice]
            if not chosen:
                break
            run += chosen
    except (ModelError, Failed) as failure:
        error = failure.error if isinstance(failure, Failed) else failure
        return SimulationState(tuple(step for step, _ in run), note=f"The model has an error here: {error}.")
    ending = (
        "The process has terminated."
        if run and run[-1][0].name == TERMINATE
        else "Nothing can happen: this is a deadlock."
    )
    return SimulationState(tuple(step for step, _ in run), options, LOST if choice else ending * (not options))


def successors(system: System, state: State | None, most: int | None = MOST_OPTIONS) -> list[Stage]:
    if not state:
        return [(Step("init", system.shown(start[1]), {}), start) for start in system.starts[:most]]
    edges = {(move.label, int(move.site), after): None for move, after in system.edges(state)}
    return [(Step(name, system.shown(after[1]), {}, site), after) for name, site, after in list(edges)[:most]]


def label(step: Step, previous: Step | None) -> str:
    changes = {name: value for name, value in step.values.items() if not previous or previous.values[name] != value}
    return step.name + f": {shortened(bindings(changes))}" * bool(changes)


def retraced(system: System, steps: Sequence[Step]) -> list[Stage]:
    """A trace does not show what each process has left to do, so all the states that fit it are followed."""
    levels: list[dict[State, State | None]] = []
    for step in steps:
        sources: Sequence[State | None] = list(levels[-1]) if levels else [None]
        pairs = ((after, source, found) for source in sources for found, after in successors(system, source, None))
        if not (level := {after: source for after, source, found in pairs if found[:2] == step[:2]}):
            break
        levels.append(level)
    run: list[Stage] = []
    state: State | None = min(levels[-1], key=lambda last: is_live(system, last)) if levels else None
    for step, level in zip(steps[: len(levels)][::-1], levels[::-1], strict=True):
        assert state
        run.append((step, state))
        state = level[state]
    return run[::-1]


def is_live(system: System, state: State) -> bool:
    try:
        return bool(system.edges(state))
    except Failed:
        return False
