"""Walks through the states of small instances of a machine, with the evaluator. The walks are seeded."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from random import Random
from typing import Any, NamedTuple

from obligato.core.clock import count_time_outs
from obligato.core.tasks import Budget
from obligato.languages.eventb.engine.evaluate.display import display
from obligato.languages.eventb.engine.evaluate.evaluator import Evaluator
from obligato.languages.eventb.engine.evaluate.values import Member, Undecided, Undefined, storable
from obligato.languages.eventb.engine.explore.instances import instance_enabling, varied_instances
from obligato.languages.eventb.engine.explore.system import System, Transition
from obligato.languages.eventb.engine.prover.models import Model
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, conjuncts

Values = dict[str, Any]
MOST_STATES = 360
_MOST_CHOICES = 150
_MOST_EVENTS_SOUGHT = 4
# In the evaluator's steps, for one instance. Unlike a time limit, it gives the same states on any machine.
_MOST_WORK = 150_000
_RESTART_CHANCE = 0.04


@dataclass(frozen=True, eq=False)
class State:
    evaluator: Evaluator
    values: Values
    """This has the values of the constants too."""
    names: Mapping[Member, str] = field(default_factory=dict)

    def having(self, values: Values) -> "State":
        return State(self.evaluator, self.values | values, self.names)

    def value(self, formula: Formula) -> Any:
        """Return the value of the formula, or None if it is undefined or cannot be computed."""
        try:
            value = self.evaluator.compute(formula, self.values)
        except (Undefined, Undecided, KeyError):
            return None
        with suppress(Undecided, Undefined):
            return storable(value)
        return value

    def shown(self, value: Any) -> str:
        with suppress(Undecided):
            return display(value, dict(self.names))
        return "an infinite set"


class Move(NamedTuple):
    source: int
    event: str
    arguments: Values
    target: int


def state_of(model: Model) -> State:
    return State(model.evaluator, model.values, model.names)


def order_of(value: Any) -> Any:
    """Return a sort key, since sets are iterated in an order that changes from one process to the next."""
    if isinstance(value, frozenset):
        return sorted(map(order_of, value))
    if isinstance(value, tuple):
        return tuple(map(order_of, value))
    return value if isinstance(value, int | Member) else []


class Animation:
    """The states and moves that walks have seen. It holds only those that break no invariant and no obligation."""

    def __init__(self, system: System, bad: Sequence[Formula] = ()) -> None:
        self.system, self.bad = system, bad
        self.random = Random(0)
        self.states: list[State] = []
        self.starts: list[int] = []
        self.moves: list[Move] = []
        self.bad_states: list[State] = []
        self.taken: Counter[str] = Counter()
        self.watched = [invariant.formula for invariant in system.invariants]
        self.work = 0

    def value(self, formula: Formula, state: State) -> Any:
        value = state.value(formula)
        self.work += state.evaluator.steps
        return value

    def choices(self, state: State, unbound: Sequence[Formula], conditions: Sequence[Formula]) -> Iterator[Values]:
        """Yield values for the unbound names that meet the conditions, in random order."""
        names, parts = (
            {use.value: use for use in unbound},
            [part for condition in conditions for part in conjuncts(condition)],
        )
        parts.sort(key=lambda part: not names.keys().isdisjoint(part.free))
        if any(self.value(part, state) is False for part in parts if names.keys().isdisjoint(part.free)):
            return
        candidates: list[Values] = []
        state.evaluator.steps = 0
        with suppress(Undecided, Undefined, KeyError):
            for values in islice(state.evaluator.candidates(names, parts, state.values), _MOST_CHOICES):
                candidates.append({name: storable(values[name]) for name in names})
        self.work += state.evaluator.steps + len(candidates)
        candidates.sort(key=lambda values: [order_of(value) for value in values.values()])
        self.random.shuffle(candidates)
        for values in candidates:
            extended = state.having(values)
            if all(self.value(part, extended) for part in parts):
                yield values

    def outcome(self, state: State, transition: Transition) -> Values | None:
        """Return new values for the variables, or None if none are found. The state must have the arguments."""
        primed = [make.primed(variable) for variable in self.system.variables]
        unbound = [*transition.hidden, *(new for new in primed if new.value not in transition.values)]
        constraints = [make.substitute(part, transition.values) for part in transition.constraints]
        chosen = next(self.choices(state, unbound, constraints), None)
        if chosen is None:
            return None
        state = state.having(chosen)
        values = {new.value[:-1]: self.value(transition.values.get(new.value, new), state) for new in primed}
        if any(value is None for value in values.values()):
            return None
        whole = state.having({f"{name}'": value for name, value in values.items()})
        return None if any(self.value(demand, whole) is False for demand in transition.demands) else values

    def _admits(self, state: State) -> bool:
        """Return whether the state breaks no invariant and is not bad.

        Stop watching an invariant that is too costly.
        """
        for invariant in list(self.watched):
            truth = self.value(invariant, state)
            if truth is None and state.evaluator.steps > _MOST_WORK // 50:
                self.watched.remove(invariant)
            elif truth is False:
                return False
        if any(self.value(claim, state) for claim in self.bad):
            self.bad_states.append(state)
            return False
        return True

    def explore(self, model: Model, count: int, budget: Budget, is_initial: bool = False) -> None:
        """Add about `count` states with the model's constants.

        If the model `is_initial`, its variables are those of an initial state.
        """
        system = self.system
        known: dict[Any, int | None] = {}
        goal = len(self.states) + count
        variables = [variable.value for variable in system.variables]
        names = {name for axiom in system.axioms for name in axiom.formula.free}
        instance = State(model.evaluator, {n: v for n, v in model.values.items() if n in names}, model.names)
        frontier: list[int] = []
        limit = self.work + _MOST_WORK

        def enter(values: Values) -> int | None:
            """Return the index of the state, which is added if it is new, or None if it is not admitted."""
            key = tuple(values[name] for name in variables)
            if key not in known:
                state = instance.having(values)
                known[key] = None
                if self._admits(state):
                    known[key] = len(self.states)
                    frontier.append(len(self.states))
                    self.states.append(state)
            return known[key]

        def advance(source: int) -> bool:
            """Take steps from the state, rarely taken events first. Return whether one led to a new state."""
            state, fresh = self.states[source], len(self.states)
            for event in sorted(system.events, key=lambda e: (1 + self.taken[e.name]) * self.random.random()):
                for arguments in islice(self.choices(state, event.parameters, event.guards), 3):
                    values = self.outcome(state.having(arguments), event)
                    target = None if values is None else enter(values)
                    if target is None:
                        continue
                    move = Move(source, event.name, arguments, target)
                    if move not in self.moves[-count * 4 :]:
                        self.moves.append(move)
                    self.taken[event.name] += 1
                    if target == fresh:
                        return True
            return False

        first = [{name: model.values[name] for name in variables}] if is_initial else []
        for values in (*first, *(self.outcome(instance, system.initialisation) for _ in range(4))):
            start = None if values is None else enter(values)
            if start is not None and start not in self.starts:
                self.starts.append(start)
        while frontier and len(self.states) < goal and self.work < limit and not budget.spent:
            place = self.random.randrange(len(frontier)) if self.random.random() < _RESTART_CHANCE else -1
            if not advance(frontier[place]):
                del frontier[place]
                self.random.shuffle(frontier)


def animate(system: System, budget: Budget, bad: Sequence[Formula] = ()) -> Animation:
    """Return walks through several instances. The result is shared between callers, who must not change it."""
    cache = _cache_slot(system.key, tuple(bad), tuple(d for event in system.events for d in event.demands))
    if cache:
        return cache[0]
    time_outs = count_time_outs()
    animation, models = Animation(system, bad), list(varied_instances(system, budget))
    for model in models:
        animation.explore(model, MOST_STATES // len(models), budget, is_initial=True)
    for event in [event for event in system.events if not animation.taken[event.name]][:_MOST_EVENTS_SOUGHT]:
        if not animation.taken[event.name] and (other := instance_enabling(system, event, budget)):
            animation.explore(other, MOST_STATES // 6, budget)
    if count_time_outs() == time_outs:
        cache.append(animation)
    return animation


@lru_cache(maxsize=8)
def _cache_slot(*key: object) -> list[Animation]:
    """Return the list in which the animation for this key is kept, once one was made with no time-out."""
    return []
