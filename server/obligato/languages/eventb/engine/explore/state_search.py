"""Goes through the reachable states of one instance with the evaluator, and knows whether it has seen them all.

An instance is a choice of carrier sets and constants, held as a `State` with no variables. The sanity checks say that
an event or a condition never occurs only after a complete search, so whatever is skipped must clear `is_complete`.
A truth value of None means that the evaluator could not compute it.
"""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count, islice
from typing import Any, NamedTuple

from obligato.core.tasks import Budget
from obligato.languages.eventb.engine.encode.scope import carriers_in, shapes_of
from obligato.languages.eventb.engine.evaluate.evaluator import Evaluator
from obligato.languages.eventb.engine.evaluate.values import Undecided, Undefined, storable
from obligato.languages.eventb.engine.explore.animation import State, Values, order_of, state_of
from obligato.languages.eventb.engine.explore.system import System, Transition
from obligato.languages.eventb.engine.prover.decide import find_model
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, conjuncts

# The sanity checks explore no machine with more variables, since that would cost more than its proofs.
MOST_VARIABLES_EXPLORED = 20
# This counts the evaluator's steps for one instance. Unlike a time limit, it gives the same answer on any machine.
_MOST_WORK = 60_000
_MOST_CANDIDATES = 100


class Deadlock(NamedTuple):
    steps: int
    values: Mapping[str, str]


class _Pending(NamedTuple):
    """A state that has yet to be visited. The first two fields give the order of the visits."""

    states_from_same_event: int
    serial: int
    steps: int
    values: Values


class _Solutions(NamedTuple):
    solutions: list[Values]
    are_all: bool


def only_instance(system: System, budget: Budget, claims: Iterable[Formula] = ()) -> State | None:
    """Return values for the constants, if the axioms leave no choice for any that the machine or the claims use."""
    steps = (system.initialisation, *system.events)
    used = [part for step in steps for part in (*step.guards, *step.values.values(), *step.constraints)]
    used += (*claims, *system.variables)
    shapes = shapes_of([axiom.formula for axiom in system.axioms])
    members = {name for names in shapes.enumerations.values() for name in names}
    constants = {use.value for use in system.constants}
    # The list grows in the loop, by the definitions of the constants that it uses.
    for formula in used:
        for name in constants.intersection(formula.free) - members:
            if name not in shapes.definitions:
                return None
            constants.remove(name)
            _, value = shapes.definitions[name]
            used.append(value)
    if any(carrier not in shapes.enumerations for carrier in carriers_in(used)):
        return None
    if not system.axioms:
        return State(Evaluator({}), {})
    model = find_model((axiom.formula for axiom in system.axioms), budget)
    return state_of(model) if model else None


class StateSearch:
    """A search of reachable states.

    It pays no heed to the invariants, so what it finds is true of the machine even if they are not.
    """

    def __init__(self, system: System, claims: Iterable[Formula] = ()) -> None:
        self._system = system
        self.enabled: set[str] = set()
        """Some reachable state enables each of these events."""
        self.unseen = dict.fromkeys(claims)
        """These claims have held in no state so far."""
        self.deadlock: Deadlock | None = None
        self.states = 0
        self.is_complete = False
        """The latest exploration has seen every state and step of its instance, and judged every claim."""
        self._work = 0

    def explore(self, instance: State, budget: Budget, is_done: Callable[[], bool]) -> None:
        """Visit the states of the instance until `is_done`, or until the work or the time is spent.

        If the instance gives values to the variables too, they must be those of an initial state.
        """
        system, self._work, self.is_complete = self._system, 0, True
        names = [variable.value for variable in system.variables]
        seen: set[tuple[Any, ...]] = set()
        uses, serial = Counter[str](), count()
        pending: list[_Pending] = []

        def enter(values: Values, event: str, steps: int) -> None:
            key = tuple(values[name] for name in names)
            if key not in seen:
                seen.add(key)
                uses[event] += 1
                # A state that a rare event has led to comes first, since it is likelier to enable other rare events.
                heapq.heappush(pending, _Pending(uses[event], next(serial), steps, values))

        if all(name in instance.values for name in names):
            enter({name: instance.values[name] for name in names}, "", 0)
        for values in self._results(instance, system.initialisation):
            enter(values, "", 0)
        while pending and self._work < _MOST_WORK and not is_done() and not budget.spent:
            current = heapq.heappop(pending)
            for event, result in self._visit(instance.having(current.values), current.steps):
                enter(result, event, current.steps + 1)
        self.states, self.is_complete = len(seen), self.is_complete and not pending and bool(seen)

    def _visit(self, state: State, steps: int) -> Iterator[tuple[str, Values]]:
        """Record what holds in the state, and yield the event and the next state of each step from it."""
        for claim in list(self.unseen):
            if truth := self._decide(claim, state):
                del self.unseen[claim]
            self.is_complete &= truth is not None
        is_stuck = True
        for event in self._system.events:
            arguments = self._solve(state, event.parameters, event.guards)
            is_stuck &= arguments.are_all and not arguments.solutions
            for chosen in arguments.solutions:
                self.enabled.add(event.name)
                if self._work > _MOST_WORK:
                    self.is_complete = False
                    break
                yield from ((event.name, result) for result in self._results(state.having(chosen), event))
        if is_stuck and not self.deadlock:
            shown = {use.value: state.shown(state.values[use.value]) for use in self._system.concrete}
            self.deadlock = Deadlock(steps, shown)

    def _results(self, state: State, event: Transition) -> Iterator[Values]:
        """Yield each state that the event's actions and witnesses allow after this one."""
        primed = [make.primed(variable) for variable in self._system.variables]
        unbound = [*event.hidden, *(new for new in primed if new.value not in event.values)]
        choices = self._solve(state, unbound, [make.substitute(part, event.values) for part in event.constraints])
        # If there is no solution, a faulty witness may be the cause. The machine would then go on to unseen states.
        self.is_complete &= bool(choices.solutions)
        for chosen in choices.solutions:
            inner = state.having(chosen)
            values = {
                new.value.removesuffix("'"): self._value(event.values.get(new.value, new), inner) for new in primed
            }
            if any(value is None for value in values.values()):
                self.is_complete = False
            else:
                yield values

    def _solve(self, state: State, unbound: Sequence[Formula], conditions: Sequence[Formula]) -> _Solutions:
        """Return values for the unbound names that make the conditions well defined and true."""
        names, parts = {use.value: use for use in unbound}, [part for whole in conditions for part in conjuncts(whole)]
        fixed = [self._decide(part, state) for part in parts if names.keys().isdisjoint(part.free)]
        if not all(fixed):
            is_surely_false = False in fixed
            self.is_complete &= is_surely_false
            return _Solutions([], are_all=is_surely_false)
        parts = [part for part in parts if not names.keys().isdisjoint(part.free)]
        candidates, are_all = list[Values](), False
        state.evaluator.steps = 0
        # For KeyError, see `_decide`. After any of these, `are_all` stays False.
        with suppress(Undecided, Undefined, KeyError):
            for values in islice(state.evaluator.candidates(names, parts, state.values), _MOST_CANDIDATES):
                candidates.append({name: storable(values[name]) for name in names})
            are_all = len(candidates) < _MOST_CANDIDATES
        self._work += state.evaluator.steps + 1
        solutions = []
        for values in sorted(candidates, key=lambda values: [order_of(value) for value in values.values()]):
            inner = state.having(values)
            truths = (self._decide(part, inner) for part in parts)
            truth = next((truth for truth in truths if not truth), True)
            are_all &= truth is not None
            if truth:
                solutions.append(values)
        self.is_complete &= are_all
        return _Solutions(solutions, are_all)

    def _decide(self, claim: Formula, state: State) -> bool | None:
        try:
            return state.evaluator.decide(claim, state.values)
        except KeyError:
            # The instance satisfies the axioms, so it has no value for a constant that only theorems mention.
            return None
        finally:
            self._work += state.evaluator.steps + 1

    def _value(self, expression: Formula, state: State) -> Any:
        value = state.value(expression)
        self._work += state.evaluator.steps + 1
        return value
