"""Says whether a refuted obligation is a fault that a run can show, or only a missing invariant."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from obligato.core.messages import counted, listing
from obligato.core.tasks import Budget
from obligato.core.verdicts import Reachability, Step, Triage
from obligato.languages.eventb.engine.evaluate.display import display
from obligato.languages.eventb.engine.evaluate.values import Undecided, Undefined, storable
from obligato.languages.eventb.engine.explore.animation import Animation, state_of
from obligato.languages.eventb.engine.explore.runs import SCOPE, Run, shortest_run_to
from obligato.languages.eventb.engine.explore.simulator import recording
from obligato.languages.eventb.engine.explore.strengthening import QUICK_PASSES, Strengthening
from obligato.languages.eventb.engine.explore.system import System, Transition
from obligato.languages.eventb.engine.explore.walks import walk_to
from obligato.languages.eventb.engine.prover.decide import counterexample, find_model
from obligato.languages.eventb.engine.prover.goals import Subgoal, split
from obligato.languages.eventb.engine.prover.models import Model
from obligato.languages.eventb.semantics.sequent import Sequent
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.printer import show
from obligato.languages.eventb.syntax.formula.tree import Formula

IN_CONTEXT = Triage(Reachability.REACHABLE, "the axioms allow these values")
HIDDEN = Triage(Reachability.UNKNOWN, "runs cannot be searched until the errors are fixed")


class _NoBrokenSubgoal(Exception):
    """No values were found for the ∀s around any subgoal, so the run cannot be explained."""


def known(triage: Triage, budget: Budget) -> Triage:
    """Return an answer that needs no search, in the form of a task."""
    return triage


def triage(system: System, event: str | None, sequent: Sequent, budget: Budget) -> Triage:
    """Search for a run that breaks the sequent, and then for invariants that would prove it.

    `event` is None for an obligation of an invariant or variant.
    """
    transition = next((step for step in (system.initialisation, *system.events) if step.name == event), None)
    subgoals = split(sequent)
    target = [*(hypothesis.formula for hypothesis in sequent.hypotheses), make.disjunction(map(_breach, subgoals))]

    def reachable(run: Run) -> Triage:
        index, model = _broken_subgoal(system, subgoals, run.model)
        steps = (*run.steps, _last_step(system, transition, run.model)) if transition else run.steps
        states = (*run.states, _last_state(system, transition, run.model)) if transition else run.states
        replay = recording(system, run.model, states)
        example = replace(counterexample(sequent, subgoals[index], index, model), trace=steps, replay=replay)
        return Triage(Reachability.REACHABLE, f"a real run breaks this: {' → '.join(map(str, steps))}", example)

    if transition is system.initialisation:
        model = find_model(target, budget, shrink=True)
        return reachable(Run(model, ())) if model else Triage(Reachability.REACHABLE, "it fails at INITIALISATION")
    # Most of the time is kept for the other answers.
    exploration = shortest_run_to(system, target, budget.share(0.35))
    if run := exploration.run or walk_to(system, sequent, budget.share(0.4)):
        with suppress(_NoBrokenSubgoal):
            return reachable(run)
        return Triage(Reachability.UNKNOWN, "a run seems to break it, but that could not be confirmed")
    if missing := tuple(map(show, Strengthening(system, budget).needed_for(sequent, QUICK_PASSES))):
        noun = "the invariant" if len(missing) == 1 else "the invariants"
        summary = f"true but not inductive: it needs {noun} {listing(missing)}"
        return Triage(Reachability.UNREACHABLE, summary, missing=missing)
    if not exploration.excluded:
        return Triage(Reachability.UNKNOWN, "the search for a run that breaks it was too hard")
    small = f" while sets have about {SCOPE.size} members" if exploration.only_small else ""
    steps = counted(exploration.excluded if transition else exploration.excluded - 1, "step")
    return Triage(Reachability.UNKNOWN, f"no run of up to {steps} breaks it{small}")


def _breach(subgoal: Subgoal) -> Formula:
    return make.conjunction([*subgoal.given, make.negation(subgoal.goal)])


def _broken_subgoal(system: System, subgoals: Sequence[Subgoal], model: Model) -> tuple[int, Model]:
    """Return which subgoal of a false goal is false, and a model that has values for the ∀s around it.

    The solver gives values to those variables, but animation finds only that the whole goal is false.
    """
    undecided = []
    for index, subgoal in enumerate(subgoals):
        breach = _breach(subgoal)
        unbound = [use for use in subgoal.introduced if use.value in breach.free and use.value not in model.values]
        choices = Animation(system).choices(state_of(model), unbound, [breach]) if unbound else [{}]
        for values in choices:
            whole = replace(model, values=model.values | values)
            truth = whole.evaluator.decide(breach, whole.values)
            if truth:
                return index, whole
            if truth is None:
                undecided.append((index, whole))
    if not undecided:
        raise _NoBrokenSubgoal
    return undecided[0]


def _last_state(system: System, transition: Transition, model: Model) -> dict[str, Any]:
    state = {}
    for variable in system.concrete:
        value = transition.values.get(variable.value + "'", make.primed(variable))
        with suppress(KeyError, Undecided, Undefined):
            state[variable.value] = storable(model.evaluator.compute(value, model.values))
    return state


def _last_step(system: System, transition: Transition, model: Model) -> Step:
    state = {name: display(value, model.names) for name, value in _last_state(system, transition, model).items()}
    arguments = {use.value: model.shown(use) for use in transition.parameters if use.value in model.values}
    return Step(transition.name, state, arguments)
