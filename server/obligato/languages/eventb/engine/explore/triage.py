"""Says whether a refuted obligation is a fault that a run can show, or only a missing invariant."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from obligato.core.messages import counted, listing
from obligato.core.tasks import Budget
from obligato.core.verdicts import Reachability, Step, Triage
from obligato.languages.eventb.checks.sequent import Sequent
from obligato.languages.eventb.engine.evaluate.display import display
from obligato.languages.eventb.engine.evaluate.values import Undecided, Undefined, storable
from obligato.languages.eventb.engine.explore.animation import Animation, state_of
from obligato.languages.eventb.engine.explore.runs import SCOPE, Run, shortest_run_to
from obligato.languages.eventb.engine.explore.simulator import recording
from obligato.languages.eventb.engine.explore.strengthening import QUICK_PASSES, Strengthening
from obligato.languages.eventb.engine.explore.system import System, Transition
from obligato.languages.eventb.engine.explore.walks import walk_to
from obligato.languages.eventb.engine.prover.decide import counterexample, find_model
from obligato.languages.eventb.engine.prover.goals import Part, split
from obligato.languages.eventb.engine.prover.models import Model
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.printer import show
from obligato.languages.eventb.syntax.formula.tree import Formula

IN_CONTEXT = Triage(Reachability.REACHABLE, "the axioms allow these values")
HIDDEN = Triage(Reachability.UNKNOWN, "runs cannot be searched until the errors are mended")


class _NoBrokenPart(Exception):
    """No values were found for the ∀s around any part of the goal, so the run cannot be explained."""


def known(triage: Triage, budget: Budget) -> Triage:
    return triage


def triage(system: System, event: str | None, sequent: Sequent, budget: Budget) -> Triage:
    """`event` is None for an obligation of an invariant or variant."""
    transition = next((step for step in (system.initialisation, *system.events) if step.name == event), None)
    parts = split(sequent)
    target = [*(hypothesis.formula for hypothesis in sequent.hypotheses), make.disjunction(map(_breach, parts))]

    def reachable(run: Run) -> Triage:
        index, model = _broken_part(system, parts, run.model)
        steps = (*run.steps, last_step(system, transition, run.model)) if transition else run.steps
        states = (*run.states, last_state(system, transition, run.model)) if transition else run.states
        replay = recording(system, run.model, states)
        found = replace(counterexample(sequent, parts[index], index, model), trace=steps, replay=replay)
        return Triage(Reachability.REACHABLE, f"a real run breaks this: {' → '.join(map(str, steps))}", found)

    if transition is system.initialisation:
        model = find_model(target, budget, shrink=True)
        return reachable(Run(model, ())) if model else Triage(Reachability.REACHABLE, "it fails at INITIALISATION")
    # Most of the time is kept for the other answers.
    exploration = shortest_run_to(system, target, budget.share(0.35))
    if run := exploration.run or walk_to(system, sequent, budget.share(0.4)):
        with suppress(_NoBrokenPart):
            return reachable(run)
        return Triage(Reachability.UNKNOWN, "a run seems to break it, but that could not be confirmed")
    if missing := tuple(map(show, Strengthening(system, budget).needed_for(sequent, QUICK_PASSES))):
        noun = "the invariant" if len(missing) == 1 else "the invariants"
        summary = f"true but not inductive: it needs {noun} {listing(missing)}"
        return Triage(Reachability.UNREACHABLE, summary, missing=missing)
    if not exploration.excluded:
        return Triage(Reachability.UNKNOWN, "the search for a run that breaks it was too hard")
    small = f" while sets have about {SCOPE.size} members" * exploration.only_small
    steps = counted(exploration.excluded - (not transition), "step")
    return Triage(Reachability.UNKNOWN, f"no run of up to {steps} breaks it{small}")


def _breach(part: Part) -> Formula:
    return make.conjunction([*part.given, make.negation(part.goal)])


def _broken_part(system: System, parts: Sequence[Part], model: Model) -> tuple[int, Model]:
    """Return which part of a false goal is false, and a model that has values for the ∀s around that part.

    The solver gives values to those variables, but animation finds only that the whole goal is false.
    """
    undecided = []
    for index, part in enumerate(parts):
        breach = _breach(part)
        unbound = [use for use in part.introduced if use.value in breach.free and use.value not in model.values]
        for values in Animation(system).choices(state_of(model), unbound, [breach]) if unbound else [{}]:
            whole = replace(model, values=model.values | values)
            truth = whole.evaluator.decide(breach, whole.values)
            if truth:
                return index, whole
            if truth is None:
                undecided.append((index, whole))
    if not undecided:
        raise _NoBrokenPart
    return undecided[0]


def last_state(system: System, transition: Transition, model: Model) -> dict[str, Any]:
    state = {}
    for variable in system.concrete:
        value = transition.values.get(variable.value + "'", make.primed(variable))
        with suppress(KeyError, Undecided, Undefined):
            state[variable.value] = storable(model.evaluator.compute(value, model.values))
    return state


def last_step(system: System, transition: Transition, model: Model) -> Step:
    state = {name: display(value, model.names) for name, value in last_state(system, transition, model).items()}
    arguments = {use.value: model.shown(use) for use in transition.parameters if use.value in model.values}
    return Step(transition.name, state, arguments)
