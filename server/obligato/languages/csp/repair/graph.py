"""Explores the states of a process, with the events and branches of the text that each step passes through."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

from obligato.core.tasks import Budget
from obligato.languages.csp.engine.invariants import forbidden_in, predicate_for
from obligato.languages.csp.engine.moves import TAU, TICK, Constants, Guards, Move
from obligato.languages.csp.engine.system import Cells, CompiledCommand, Exhausted, Failed, State, System
from obligato.languages.csp.semantics.folding import constant
from obligato.languages.csp.semantics.formula_trees import Formula, StateAtom
from obligato.languages.csp.semantics.process_trees import Process
from obligato.languages.csp.semantics.program import Assertion, Program, Reaches, Satisfies
from obligato.languages.csp.semantics.value_trees import ArrayLiteral

MOST_STATES = 20_000
NO_STATE = -1


class Visit(NamedTuple):
    """A step passes through a watched process."""

    number: int
    bound_values: Constants
    """These are the values of the names that are bound around that process."""


class Arc(NamedTuple):
    source: int
    target: int
    """This is NO_STATE for termination and for a bad step."""
    label: str
    visits: tuple[Visit, ...]
    is_bad: bool


class _WatchingSystem(System):
    """In this system, the message of each move is its visits."""

    def __init__(self, program: Program, process: Process, budget: Budget, memory: int) -> None:
        super().__init__(program, process, budget, memory)
        self._with_visits: dict[tuple[int, tuple[Visit, ...]], Move] = {}

    def collect_enabled(
        self, rows: list[CompiledCommand], cells: Cells, enabled: list[tuple[Move, Any]], outer: tuple[Visit, ...] = ()
    ) -> None:
        for test, function, command, cases in rows:
            if test is not None and not test(cells):
                continue
            if cases is not None:
                values = function(cells)
                if values not in cases:
                    cases[values] = self.compiled(command.commands_for(values))
                self.collect_enabled(cases[values], cells, enabled, outer + _visits_in(command.guards))
                continue
            key = (id(command), outer)
            if key not in self._with_visits:
                self._with_visits[key] = command._replace(message=outer + _visits_in(command.guards))
            enabled.append((self._with_visits[key], function))


def _visits_in(guards: Guards) -> tuple[Visit, ...]:
    """Read the guards that `ProcessLowering.process` gives to watched processes."""
    lists = [constant(guard) for guard in guards if isinstance(guard, ArrayLiteral)]
    return tuple([Visit(items[0], items[1:]) for items in lists if items])


def forbidden_by(assertion: Assertion, expected_invalid: bool) -> Formula | None:
    """Return what no step may lead to, if the assertion says no more than that."""
    if isinstance(assertion, Reaches) and expected_invalid:
        return StateAtom(assertion.condition)
    if isinstance(assertion, Satisfies) and not expected_invalid:
        return forbidden_in(assertion.formula)
    return None


class Graph:
    """A graph numbers the states in breadth-first order. No step is followed beyond a violation."""

    def __init__(
        self, program: Program, process: Process, forbidden: Sequence[Formula], budget: Budget, most: int = MOST_STATES
    ) -> None:
        """Expand at most so many states. Raise ModelError if the initial states have an error."""
        self.system = system = _WatchingSystem(program, process, budget, 1 << 30)
        self._tests = [predicate_for(formula, system) for formula in forbidden]
        self.states: list[State] = []
        self._numbers: dict[State, int] = {}
        self.leaving: list[list[Arc]] = []
        """These are the arcs from each state that was expanded. Those states come first."""
        self.starts: list[int] = []
        self.starts_badly = False
        with suppress(Exhausted):
            self.starts = [self._number(state) for state in system.starts if not self._is_bad(None, state)]
            self.starts_badly = len(self.starts) < len(system.starts)
            while len(self.leaving) < min(len(self.states), most):
                system.spend(len(self.states))
                self.leaving.append(self._arcs_from(len(self.leaving)))
        self.is_complete = len(self.leaving) == len(self.states)

    def _number(self, state: State) -> int:
        if state not in self._numbers:
            self._numbers[state] = len(self.states)
            self.states.append(state)
        return self._numbers[state]

    def _is_bad(self, label: str | None, state: State) -> bool:
        try:
            return any(test(label, state) for test in self._tests)
        except Failed:
            return True

    def _arcs_from(self, source: int) -> list[Arc]:
        try:
            edges = self.system.edges(self.states[source])
        except Failed:
            return [Arc(source, NO_STATE, "an error", (), True)]
        arcs = []
        for move, after in edges:
            is_bad = self._is_bad(None if move.kind == TAU else move.label, after)
            target = NO_STATE if is_bad or move.kind == TICK else self._number(after)
            arcs.append(Arc(source, target, move.label, move.message, is_bad))
        return arcs

    def cells(self, number: int) -> Cells:
        return self.states[number][1]

    def arcs(self) -> Iterator[Arc]:
        return chain.from_iterable(self.leaving)

    @property
    def deadlocks(self) -> list[int]:
        return [number for number, arcs in enumerate(self.leaving) if not arcs]

    def path_to(self, number: int) -> list[Arc]:
        """Return a shortest path to the state. The first arc into each state is on one, by the order of the states."""
        first_into: dict[int, Arc] = {}
        for arc in chain.from_iterable(self.leaving[:number]):
            first_into.setdefault(arc.target, arc)
        backwards = []
        while number not in self.starts:
            backwards.append(first_into[number])
            number = backwards[-1].source
        return backwards[::-1]
