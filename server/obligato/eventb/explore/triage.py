"""Says whether a refuted obligation is a fault that a run can show, or only a missing invariant."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from obligato.core.prose import counted, listing
from obligato.core.tasks import Budget
from obligato.core.verdicts import Reachability, Step, Triage
from obligato.eventb.evaluate.display import display
from obligato.eventb.evaluate.values import Undecided, Undefined, storable
from obligato.eventb.explore.runs import SCOPE, Run, shortest_run_to
from obligato.eventb.explore.steering import recording
from obligato.eventb.explore.strengthening import QUICK_PASSES, Strengthening
from obligato.eventb.explore.system import System, Transition
from obligato.eventb.explore.walks import walk_to
from obligato.eventb.formula import make
from obligato.eventb.formula.printer import show
from obligato.eventb.prover.decide import counterexample, find_model
from obligato.eventb.prover.goals import split
from obligato.eventb.prover.models import Model
from obligato.eventb.sequent import Sequent

IN_CONTEXT = Triage(Reachability.REACHABLE, "the axioms allow these values")
HIDDEN = Triage(Reachability.UNKNOWN, "runs cannot be searched until the errors are mended")


def known(triage: Triage, budget: Budget) -> Triage:
    return triage


def triage(system: System, event: str | None, sequent: Sequent, budget: Budget) -> Triage:
    """`event` is None for an obligation of an invariant or variant."""
    transition = next((step for step in (system.initialisation, *system.events) if step.name == event), None)
    parts = split(sequent)
    breaches = [make.conjunction([*part.given, make.negation(part.goal)]) for part in parts]
    target = [*(hypothesis.formula for hypothesis in sequent.hypotheses), make.disjunction(breaches)]

    def reachable(run: Run) -> Triage:
        truths = [run.model.evaluator.decide(breach, run.model.values) for breach in breaches]
        index = truths.index(True if True in truths else None)
        steps = (*run.steps, last_step(system, transition, run.model)) if transition else run.steps
        states = (*run.states, last_state(system, transition, run.model)) if transition else run.states
        replay = recording(system, run.model, states)
        found = replace(counterexample(sequent, parts[index], index, run.model), trace=steps, replay=replay)
        return Triage(Reachability.REACHABLE, f"a real run breaks this: {' → '.join(map(str, steps))}", found)

    if transition is system.initialisation:
        model = find_model(target, budget, shrink=True)
        return reachable(Run(model, ())) if model else Triage(Reachability.REACHABLE, "it fails at INITIALISATION")
    # Most of the time is kept for the other answers.
    exploration = shortest_run_to(system, target, budget.share(0.35))
    if run := exploration.run or walk_to(system, sequent, budget.share(0.4)):
        return reachable(run)
    if missing := tuple(map(show, Strengthening(system, budget).needed_for(sequent, QUICK_PASSES))):
        noun = "the invariant" if len(missing) == 1 else "the invariants"
        summary = f"true but not inductive: it needs {noun} {listing(missing)}"
        return Triage(Reachability.UNREACHABLE, summary, missing=missing)
    if not exploration.excluded:
        return Triage(Reachability.UNKNOWN, "the search for a run that breaks it was too hard")
    small = f" while sets have about {SCOPE.size} members" * exploration.only_small
    steps = counted(exploration.excluded - (not transition), "step")
    return Triage(Reachability.UNKNOWN, f"no run of up to {steps} breaks it{small}")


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
