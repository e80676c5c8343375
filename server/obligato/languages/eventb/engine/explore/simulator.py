"""Lets the user step on from a state of a trace, with the evaluator. Only the machine's own variables take part."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from obligato.core.messages import listing, shortened
from obligato.core.simulation import LOST, MOST_OPTIONS, SimulationState, numbered
from obligato.core.tasks import Budget
from obligato.core.verdicts import Counterexample, Step, bindings
from obligato.languages.eventb.engine.evaluate.evaluator import Evaluator
from obligato.languages.eventb.engine.evaluate.values import Member, Rule, Undecided, Undefined, storable
from obligato.languages.eventb.engine.explore.animation import Animation, State, Values, order_of, state_of
from obligato.languages.eventb.engine.explore.instances import varied_instances
from obligato.languages.eventb.engine.explore.system import System, Transition
from obligato.languages.eventb.engine.prover.models import Model
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula

_MOST_FOR_ONE_EVENT = 12
Stage = tuple[Step, State]


@dataclass(frozen=True)
class Recording:
    """The values behind a trace, in a form that can be pickled."""

    sizes: Mapping[str, int | None]
    constants: Values
    readings: Mapping[str, Formula]
    """These are expressions for the constants that are too large to list."""
    names: Mapping[Member, str]
    states: tuple[Values, ...]

    def state(self, index: int) -> State:
        evaluator, values = Evaluator(self.sizes), dict(self.constants)
        for name, reading in self.readings.items():
            with suppress(Undefined, Undecided, KeyError):
                values[name] = evaluator.compute(reading, values)
        return State(evaluator, values | self.states[index], self.names)


def _storable_values(values: Values) -> Values:
    """Return the values that can be listed, and so pickled."""
    kept = {}
    for name, value in values.items():
        with suppress(Undecided, Undefined):
            kept[name] = storable(value)
    return kept


def recording(system: System, model: Model, states: Sequence[Values]) -> Recording:
    sizes = {name: None if isinstance(s, Rule) else len(s) for name, s in model.evaluator.carriers.items()}
    named = {use.value for use in system.constants}
    constants = _storable_values({name: value for name, value in model.values.items() if name in named or "#" in name})
    readings = {name: reading for name, reading in model.readings.items() if name in named - constants.keys()}
    return Recording(sizes, constants, readings, model.names, tuple(map(_storable_values, states)))


def play(
    system: System, trace: Counterexample | None, keep: int, choices: Sequence[str], budget: Budget
) -> SimulationState:
    """Keep the first `keep` steps of the trace, take the chosen steps, and return the run and the next options."""
    recorded = trace.replay if trace else None
    if trace and isinstance(recorded, Recording):
        steps = list(trace.trace[:keep])
        state = recorded.state(max(len(steps) - 1, 0))
    elif model := next(varied_instances(system, budget), None):
        steps, state = [], state_of(model)
    else:
        return SimulationState(note="No values were found for the constants and the first state.")
    for choice in (*choices, None):
        stages = list(islice(_successors(system, state, bool(steps)), MOST_OPTIONS))
        options = numbered(_labels([step for step, _ in stages]))
        chosen = [stage for stage, option in zip(stages, options, strict=True) if option.choice == choice]
        if not chosen:
            break
        steps, state = [*steps, chosen[0][0]], chosen[0][1]
    note = LOST if choice else _note_on(system, state, has_started=bool(steps), has_options=bool(options))
    return SimulationState(tuple(steps), options, note)


def _labels(steps: Sequence[Step]) -> list[str]:
    """Return a label for each step. Where an event can end in several states, it shows how they differ."""
    names = list(map(str, steps))
    alike = {name: [step.values for step in steps if str(step) == name] for name in names}
    return [
        f"{name}: {shortened(bindings(_differences(step.values, alike[name])))}" if len(alike[name]) > 1 else name
        for name, step in zip(names, steps, strict=True)
    ]


def _differences(values: Mapping[str, str], others: Sequence[Mapping[str, str]]) -> dict[str, str]:
    return {name: value for name, value in values.items() if any(other[name] != value for other in others)}


def _successors(system: System, state: State, has_started: bool) -> Iterator[Stage]:
    events = system.events if has_started else (system.initialisation,)
    for event in events:
        yield from islice(_outcomes(system, state, event), _MOST_FOR_ONE_EVENT)


def _outcomes(system: System, state: State, event: Transition) -> Iterator[Stage]:
    def choices(at: State, unbound: Sequence[Formula], conditions: Sequence[Formula]) -> list[Values]:
        solutions = Animation(system).choices(at, unbound, conditions)
        return sorted(solutions, key=lambda values: [_smallness(value) for value in values.values()])

    primed = [make.primed(variable) for variable in system.concrete]
    abstract = [variable for variable in system.variables if variable not in system.concrete]
    foreign = {use.value for use in (*event.hidden, *abstract, *map(make.primed, abstract))}
    constraints = [make.substitute(part, event.values) for part in event.constraints if foreign.isdisjoint(part.free)]
    for arguments in choices(state, event.parameters, event.guards):
        given = state.having(arguments)
        for chosen in choices(given, [new for new in primed if new.value not in event.values], constraints):
            values = {new.value[:-1]: given.having(chosen).value(event.values.get(new.value, new)) for new in primed}
            if all(value is not None for value in values.values()):
                shown = [{name: state.shown(value) for name, value in part.items()} for part in (values, arguments)]
                kept = {name: value for name, value in state.values.items() if name not in foreign}
                yield Step(event.name, shown[0], shown[1]), replace(state, values=kept | values)


def _smallness(value: object) -> object:
    """Return a sort key that puts small sets, and numbers near zero, first."""
    if isinstance(value, frozenset):
        return len(value), order_of(value)
    return (abs(value), value < 0) if isinstance(value, int) else order_of(value)


def _note_on(system: System, state: State, has_started: bool, has_options: bool) -> str:
    abstract = {variable.value for variable in system.variables if variable not in system.concrete}
    own = (fact for fact in system.invariants if has_started and abstract.isdisjoint(fact.formula.free))
    broken = [fact.label for fact in own if state.value(fact.formula) is False]
    values = {use.value: state.shown(state.values[use.value]) for use in system.constants if use.value in state.values}
    constants = bindings({name: value for name, value in values.items() if name != value})
    sentences = []
    if broken:
        sentences.append(f"This state breaks {listing(broken)}.")
    if not has_options:
        sentences.append("No enabled event was found.")
    if constants:
        sentences.append(f"Constants: {shortened(constants, 200)}.")
    return " ".join(sentences)
