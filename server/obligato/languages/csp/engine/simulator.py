"""Runs a process step by step as the user chooses, from its start or from a state of a trace."""

import pickle
from collections.abc import Sequence
from typing import NamedTuple

from obligato.core.messages import listing, shortened
from obligato.core.simulation import LOST, MOST_OPTIONS, SimulationState, numbered
from obligato.core.tasks import Budget
from obligato.core.verdicts import Counterexample, Step, bindings, changed_values
from obligato.languages.csp.engine.invariants import predicate_for
from obligato.languages.csp.engine.moves import TERMINATE
from obligato.languages.csp.engine.system import Failed, State, System
from obligato.languages.csp.semantics.formula_trees import Formula
from obligato.languages.csp.semantics.trees import ModelError


class Invariant(NamedTuple):
    """An assertion such as `[] p`, which one step can break."""

    text: str
    forbidden: Formula


class _Stage(NamedTuple):
    step: Step
    state: State
    """The step leads to this state."""


def play(
    packed: bytes, trace: Counterexample | None, keep: int, choices: Sequence[str], budget: Budget
) -> SimulationState:
    """Follow the first `keep` steps of the trace and then the choices. Return that run, and what can happen next."""
    program, process, invariants, memory = pickle.loads(packed)
    run: list[_Stage] = []
    try:
        system = System(program, process, budget, memory)
        if trace:
            run = _retraced(system, trace.trace)[:keep]
        for choice in (*choices, None):
            stages = _successors(system, run[-1].state if run else None)
            options = numbered([_label(stage.step, run[-1].step if run else None) for stage in stages])
            chosen = [stage for stage, option in zip(stages, options, strict=True) if option.choice == choice]
            if not chosen:
                break
            run += chosen
        broken = [text for text, forbidden in invariants if run and _is_at(system, forbidden, run)]
    except (ModelError, Failed) as failure:
        error = failure.error if isinstance(failure, Failed) else failure
        return SimulationState(tuple(stage.step for stage in run), note=f"The model has an error here: {error}.")
    if choice:
        note = LOST
    elif options:
        note = ""
    elif run and run[-1].step.name == TERMINATE:
        note = "The process has terminated."
    else:
        note = "Nothing can happen: this is a deadlock."
    if broken:
        note = f"This state breaks {listing(broken)}. {note}".strip()
    return SimulationState(tuple(stage.step for stage in run), options, note)


def _is_at(system: System, formula: Formula, run: Sequence[_Stage]) -> bool:
    """Return whether a formula that says nothing of time is true at the end of the run."""
    step, state = run[-1]
    return predicate_for(formula, system)(step.name if len(run) > 1 else None, state)


def _successors(system: System, state: State | None, most: int | None = MOST_OPTIONS) -> list[_Stage]:
    """Return the distinct steps from the state, or the initial steps if there is no state yet."""
    if not state:
        return [_Stage(Step("init", system.shown(start[1]), {}), start) for start in system.starts[:most]]
    edges = list(dict.fromkeys((move.label, int(move.site), after) for move, after in system.edges(state)))
    return [_Stage(Step(name, system.shown(after[1]), {}, site), after) for name, site, after in edges[:most]]


def _label(step: Step, previous: Step | None) -> str:
    changes = changed_values(previous.values if previous else {}, step.values)
    return f"{step.name}: {shortened(bindings(changes))}" if changes else step.name


def _retraced(system: System, steps: Sequence[Step]) -> list[_Stage]:
    """Return a run that has these steps, as far as they can be followed. Prefer one that is stuck at its end.

    A trace does not show what each process has left to do, so all the states that fit it are followed.
    """
    levels: list[dict[State, State | None]] = []
    for step in steps:
        sources: Sequence[State | None] = list(levels[-1]) if levels else [None]
        level = {
            stage.state: source
            for source in sources
            for stage in _successors(system, source, None)
            if stage.step.name == step.name and stage.step.values == step.values
        }
        if not level:
            break
        levels.append(level)
    backwards: list[_Stage] = []
    state: State | None = min(levels[-1], key=lambda last: _is_live(system, last)) if levels else None
    for step, level in reversed(list(zip(steps, levels, strict=False))):
        assert state
        backwards.append(_Stage(step, state))
        state = level[state]
    return backwards[::-1]


def _is_live(system: System, state: State) -> bool:
    try:
        return bool(system.edges(state))
    except Failed:
        return False
