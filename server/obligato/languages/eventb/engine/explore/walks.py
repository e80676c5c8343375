"""Looks among the animated states for one that breaks a sequent. It finds runs too long or too large for the solver."""

from collections.abc import Iterator, Sequence
from functools import partial

from obligato.core.tasks import Budget
from obligato.core.verdicts import Step
from obligato.languages.eventb.engine.explore.animation import MOST_STATES, Animation, Move, State, animate
from obligato.languages.eventb.engine.explore.instances import model_with_preferences
from obligato.languages.eventb.engine.explore.runs import Run
from obligato.languages.eventb.engine.explore.system import System
from obligato.languages.eventb.engine.prover.decide import find_model
from obligato.languages.eventb.engine.prover.models import Model
from obligato.languages.eventb.semantics.sequent import Sequent
from obligato.languages.eventb.semantics.shapes import is_name
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, Op

_MOST_WORK = 400_000


def walk_to(system: System, sequent: Sequent, budget: Budget) -> Run | None:
    runs = (_run_among(animation, sequent, budget) for animation in _animations(system, sequent, budget))
    return next(filter(None, runs), None)


def _animations(system: System, sequent: Sequent, budget: Budget) -> Iterator[Animation]:
    """Yield the usual walks, and then walks with the constants of counterexamples, since the fault may need those."""
    yield animate(system, budget)
    breach = [*(fact.formula for fact in sequent.hypotheses), make.negation(sequent.goal)]
    first_values = system.initialisation.values
    # A counterexample that differs little from the first state is likely to be reached from it.
    soft_constraints = [
        make.predicate(Op.EQUAL, variable, first_values[f"{variable.value}'"])
        for variable in system.variables
        if f"{variable.value}'" in first_values
    ]
    for find in (partial(model_with_preferences, breach, soft_constraints), partial(find_model, breach)):
        if not budget.spent and (model := find(budget)):
            animation = Animation(system)
            animation.explore(model, MOST_STATES, budget)
            yield animation


def _run_among(animation: Animation, sequent: Sequent, budget: Budget) -> Run | None:
    """Return a run to an animated state that breaks the sequent, or None.

    Every hypothesis but the axioms, and every guard on the way, is confirmed. The instance confirms the axioms.
    """
    system, chooser = animation.system, Animation(animation.system)
    lasting = {use.value for use in (*system.variables, *system.constants)}
    conditions = [*(fact.formula for fact in sequent.hypotheses if not fact.owner), make.negation(sequent.goal)]
    unbound = {
        name: use for claim in conditions for name, use in claim.free.items() if is_name(use) and name not in lasting
    }
    stated = [fact.formula for fact in sequent.hypotheses if fact.owner and fact not in system.axioms]
    for path, state in _paths(animation):
        if chooser.work > _MOST_WORK or budget.spent:
            break
        values = next(chooser.choices(state, list(unbound.values()), conditions), None)
        if values is not None:
            last = state.having(values)
            if all(_holds(claim, last) for claim in (*conditions, *stated)) and _is_confirmed(system, animation, path):
                states = [*(animation.states[move.source] for move in path), state]
                history = tuple({use.value: one.values[use.value] for use in system.concrete} for one in states)
                model = Model(last.evaluator, last.values, {}, dict(last.names))
                return Run(model, _steps(system, animation, path, state), history)
    return None


def _paths(animation: Animation) -> list[tuple[tuple[Move, ...], State]]:
    """Return the shortest known path to each state, shortest first."""
    leaving: dict[int, list[Move]] = {}
    for move in animation.moves:
        leaving.setdefault(move.source, []).append(move)
    path_to: dict[int, tuple[Move, ...]] = dict.fromkeys(animation.starts, ())
    queue = list(path_to)
    for source in queue:
        for move in (move for move in leaving.get(source, ()) if move.target not in path_to):
            path_to[move.target] = (*path_to[source], move)
            queue.append(move.target)
    return [(path, animation.states[index]) for index, path in path_to.items()]


def _holds(claim: Formula, state: State) -> bool:
    names = {name for name, use in claim.free.items() if is_name(use)}
    return names <= state.values.keys() and bool(state.evaluator.decide(claim, state.values))


def _is_confirmed(system: System, animation: Animation, path: Sequence[Move]) -> bool:
    guards = {event.name: event.guards for event in system.events}
    return all(
        _holds(guard, animation.states[move.source].having(move.arguments))
        for move in path
        for guard in guards[move.event]
    )


def _steps(system: System, animation: Animation, path: Sequence[Move], end: State) -> tuple[Step, ...]:
    def step(name: str, state: State, arguments: dict[str, object]) -> Step:
        values = {use.value: state.shown(state.values[use.value]) for use in system.concrete}
        return Step(name, values, {key: state.shown(value) for key, value in arguments.items()})

    first = step(system.initialisation.name, animation.states[path[0].source] if path else end, {})
    return first, *(step(move.event, animation.states[move.target], move.arguments) for move in path)
