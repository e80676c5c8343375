"""The states of a process, with the events and branches of the text that each step passes through."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from obligato.core.tasks import Budget
from obligato.languages.csp.engine.invariants import forbidden_in, predicate_for
from obligato.languages.csp.engine.moves import TAU, TICK, Move
from obligato.languages.csp.engine.system import Exhausted, Failed, State, System
from obligato.languages.csp.semantics.program import Assertion, Program, Tree, constant

MOST_STATES = 20_000
Mark = tuple[Any, ...]
"""The number of a watched process, and then the values of the names bound there."""


class Arc(NamedTuple):
    source: int
    target: int
    """-1 for termination."""
    label: str
    marks: tuple[Mark, ...]
    is_bad: bool


class Watching(System):
    """Each move's message is its marks."""

    def __init__(self, program: Program, process: Tree, budget: Budget, memory: int) -> None:
        super().__init__(program, process, budget, memory)
        self.marked: dict[tuple[int, tuple[Mark, ...]], Move] = {}

    def enabled(
        self, rows: list[tuple[Any, ...]], cells: Any, found: list[tuple[Move, Any]], outer: tuple[Mark, ...] = ()
    ) -> None:
        for test, function, item, cases in rows:
            if test is not None and not test(cells):
                continue
            if cases is not None:
                if (values := function(cells)) not in cases:
                    cases[values] = self.compiled(item[values])
                self.enabled(cases[values], cells, found, outer + marks_in(item.guards))
                continue
            if (key := (id(item), outer)) not in self.marked:
                self.marked[key] = item._replace(message=outer + marks_in(item.guards))
            found.append((self.marked[key], function))


def marks_in(guards: Tree) -> tuple[Mark, ...]:
    return tuple(filter(None, (constant(guard) for guard in guards if guard[0] == "list")))


def forbidden_by(assertion: Assertion, expected_invalid: bool) -> Tree | None:
    """What no step may lead to, if the assertion says no more than that."""
    if assertion.kind == "reaches" and expected_invalid:
        return ("state", assertion.condition)
    return forbidden_in(assertion.condition) if assertion.kind == "ltl" and not expected_invalid else None


class Graph:
    """No step is followed beyond a violation. Raises ModelError."""

    def __init__(
        self, program: Program, process: Tree, forbidden: Sequence[Tree], budget: Budget, most: int = MOST_STATES
    ) -> None:
        self.system = system = Watching(program, process, budget, 1 << 30)
        self.tests = [predicate_for(formula, system) for formula in forbidden]
        self.states: list[State] = []
        self.numbers: dict[State, int] = {}
        self.leaving: list[list[Arc]] = []
        """Of the states that were expanded, which come first."""
        self.starts: list[int] = []
        self.starts_badly = False
        with suppress(Exhausted):
            self.starts = [self.number(state) for state in system.starts if not self.is_bad(None, state)]
            self.starts_badly = len(self.starts) < len(system.starts)
            while len(self.leaving) < min(len(self.states), most):
                system.spend(len(self.states))
                self.leaving.append(list(self.arcs_from(len(self.leaving))))
        self.is_complete = len(self.leaving) == len(self.states)

    def number(self, state: State) -> int:
        if state not in self.numbers:
            self.numbers[state] = len(self.states)
            self.states.append(state)
        return self.numbers[state]

    def is_bad(self, label: str | None, state: State) -> bool:
        try:
            return any(test(label, state) for test in self.tests)
        except Failed:
            return True

    def arcs_from(self, source: int) -> Iterable[Arc]:
        try:
            edges = self.system.edges(self.states[source])
        except Failed:
            return [Arc(source, -1, "an error", (), True)]
        arcs = []
        for move, after in edges:
            is_bad = self.is_bad(None if move.kind == TAU else move.label, after)
            arcs.append(
                Arc(source, -1 if is_bad or move.kind == TICK else self.number(after), move.label, move.message, is_bad)
            )
        return arcs

    @property
    def deadlocks(self) -> list[int]:
        return [number for number, arcs in enumerate(self.leaving) if not arcs]

    def path_to(self, number: int) -> list[Arc]:
        """A shortest one: states are numbered in the order in which they were met."""
        first: dict[int, Arc] = {}
        for arc in (arc for arcs in self.leaving[:number] for arc in arcs):
            first.setdefault(arc.target, arc)
        path = []
        while number not in self.starts:
            path.append(first[number])
            number = path[-1].source
        return path[::-1]
