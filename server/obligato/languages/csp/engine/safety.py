"""Decides all the safety assertions on a process in one breadth-first search."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from obligato.core.verdicts import Counterexample
from obligato.languages.csp.engine.endings import RunTimeError, as_stuck
from obligato.languages.csp.engine.moves import TAU, TICK
from obligato.languages.csp.engine.system import Edge, Failed, State, System
from obligato.languages.csp.engine.term_kinds import Term
from obligato.languages.csp.semantics.program import FORBIDDING_DEADLOCK, Assertion, AssertionKind, Reaches


class Visitor(Protocol):
    """A visitor is a search, at the state that it is visiting."""

    def trace(self, more: Sequence[Edge]) -> Counterexample:
        """Return a shortest run to the state, followed by those steps."""

    def components(self) -> Sequence[Term]: ...


class Allowance(NamedTuple):
    """A search visits so many states for their errors alone, when it has no assertion left to decide."""

    in_python: int = 0
    natively: int = 0


@dataclass
class Witness:
    """A witness is a run that decides an assertion: it reaches a goal, or it breaks any other assertion."""

    trace: Counterexample
    reason: str
    states: int
    """So many states had been met when it was found."""
    best: int | None = None
    """This is the value of the measure, if the assertion asks for the least or the greatest."""


class _Goal(NamedTuple):
    assertion: Reaches
    holds: Callable[[State], Any]
    measure: Callable[[State], Any] | None


class Monitor:
    """A monitor judges each state against the assertions, whichever search visits it."""

    def __init__(self, system: System, assertions: Sequence[Assertion], allowance: Allowance) -> None:
        self.system = system
        self.allowance = allowance
        self.open = dict(enumerate(assertions))
        """These assertions are not decided yet. Here and below, the key is the assertion's index."""
        self.goals = {index: self._goal(goal) for index, goal in self.open.items() if isinstance(goal, Reaches)}
        self.witnesses: dict[int, Witness] = {}
        self.errors: dict[int, RunTimeError] = {}
        """An error in the condition of one assertion leaves the others to be decided."""
        self.states = 0
        self.is_complete = False
        """Every state has been visited."""

    def _goal(self, assertion: Reaches) -> _Goal:
        holds = self.system.condition(assertion.condition)
        measure = self.system.condition(assertion.optimum.measure) if assertion.optimum else None
        return _Goal(assertion, holds, measure)

    def open_kinds(self) -> set[AssertionKind]:
        return {assertion.kind for assertion in self.open.values()}

    def _close(self, index: int) -> None:
        del self.open[index]
        self.goals.pop(index, None)

    def settle(self, index: int, trace: Counterexample, reason: str, best: int | None = None) -> None:
        """Record a witness. An assertion with a measure stays open, since a better witness may follow."""
        self.witnesses[index] = Witness(trace, reason, self.states, best)
        if best is None:
            self._close(index)

    def check_state(self, state: State, visitor: Visitor) -> None:
        """Test the goals in the state."""
        for index, (assertion, holds, measure) in list(self.goals.items()):
            try:
                if not holds(state):
                    continue
                value = int(measure(state)) if measure else 0
            except Failed as failure:
                self.errors[index] = RunTimeError(str(failure.error), failure.error.site, visitor.trace(()))
                self._close(index)
                continue
            if not assertion.optimum:
                trace = visitor.trace(())
                self.settle(index, trace, "it is reached" if len(trace.trace) > 1 else "it holds in an initial state")
                continue
            is_minimum = assertion.optimum.is_minimum
            best = self.best_so_far(index)
            if best is None or (value < best if is_minimum else value > best):
                word = "min" if is_minimum else "max"
                self.settle(index, visitor.trace(()), f"it is reached, with {word} {value}", value)

    def best_so_far(self, index: int) -> int | None:
        witness = self.witnesses.get(index)
        return witness.best if witness else None

    def check_edges(self, edges: Sequence[Edge], visitor: Visitor) -> None:
        """Test the steps from a state for deadlock, termination and nondeterminism."""
        for index, assertion in list(self.open.items()):
            if not edges and assertion.kind in FORBIDDING_DEADLOCK:
                self.settle(index, as_stuck(visitor.trace(()), visitor.components(), self.system.terms), "it deadlocks")
            elif assertion.kind is AssertionKind.NONTERMINATING:
                if ends := [(move, after) for move, after in edges if move.kind == TICK]:
                    self.settle(index, visitor.trace(ends[:1]), "it terminates")
            elif assertion.kind is AssertionKind.DETERMINISTIC:
                targets: dict[str, State] = {}
                for move, after in edges:
                    if targets.setdefault(move.observed, after) != after:
                        reason = f"{move.label} can lead to two different states"
                        self.settle(index, visitor.trace([(move, after)]), reason)
                        break


class Search:
    """This is the search in Python. It can be paused, and goes on where it stopped."""

    def __init__(self, monitor: Monitor) -> None:
        self._monitor = monitor
        self._system = monitor.system
        self._parents: dict[State, State | None] = dict.fromkeys(self._system.starts)
        self._queue = list(self._parents)
        self._done = 0
        self._hidden_steps: dict[State, list[Edge]] = {}

    def visited(self) -> list[State]:
        return self._queue[: self._done]

    def trace(self, more: Sequence[Edge]) -> Counterexample:
        start, edges = self._system.path(self._parents, self._queue[self._done])
        return self._system.trace(start, [*edges, *more])

    def components(self) -> Sequence[Term]:
        term, _ = self._queue[self._done]
        return [term]

    def run(self, pause_at: float = math.inf) -> bool:
        """Search on, and return whether it has finished. Raise Exhausted or Failed if it cannot finish."""
        monitor, system, parents, queue = self._monitor, self._system, self._parents, self._queue
        kinds = monitor.open_kinds()
        checks_all_edges = AssertionKind.NONTERMINATING in kinds or AssertionKind.DETERMINISTIC in kinds
        checks_divergence = AssertionKind.DIVERGENCE_FREE in kinds
        labels, allowance = system.happened, monitor.allowance
        while self._done < len(queue):
            # A few more states are not worth compiling for.
            if self._done >= pause_at and (monitor.open or allowance.natively > allowance.in_python):
                return False
            state = queue[self._done]
            monitor.states = len(queue)
            system.spend(len(queue))
            if monitor.goals:
                monitor.check_state(state, self)
            if not monitor.open and self._done >= allowance.in_python:
                return True
            edges = system.edges(state)
            if checks_all_edges or not edges:
                monitor.check_edges(edges, self)
            if checks_divergence and (hidden_steps := hidden_among(edges)):
                self._hidden_steps[state] = hidden_steps
            for move, after in edges:
                labels.add(move.label)
                if after not in parents and move.kind != TICK:
                    parents[after] = state
                    queue.append(after)
            self._done += 1
        monitor.is_complete = True
        return True

    def report_divergence(self) -> None:
        """Refute each `divergencefree` if the visited states have a cycle of hidden steps."""
        endless = diverging(self._hidden_steps)
        state = next((state for state in self._hidden_steps if state in endless), None)
        if not state:
            return
        start, edges = self._system.path(self._parents, state)
        positions: dict[State, int] = {}
        while state not in positions:
            positions[state] = len(edges) + 1
            move, state = next((move, after) for move, after in self._hidden_steps[state] if after in endless)
            edges.append((move, state))
        for index, assertion in list(self._monitor.open.items()):
            if assertion.kind is AssertionKind.DIVERGENCE_FREE:
                trace = self._system.trace(start, edges, positions[state])
                self._monitor.settle(index, trace, "it can take hidden steps for ever")


def hidden_among(edges: Iterable[Edge]) -> list[Edge]:
    return [edge for edge in edges if edge[0].kind == TAU]


def diverging(hidden_steps: dict[State, list[Edge]]) -> set[State]:
    """Return the states from which hidden steps can go on for ever: those left when dead ends are peeled away."""
    successors = {
        state: {after for _, after in edges if after in hidden_steps} for state, edges in hidden_steps.items()
    }
    predecessors: dict[State, list[State]] = {}
    for state, afters in successors.items():
        for after in afters:
            predecessors.setdefault(after, []).append(state)
    dead_ends = [state for state, afters in successors.items() if not afters]
    for dead_end in dead_ends:
        for state in predecessors.get(dead_end, ()):
            successors[state].discard(dead_end)
            if not successors[state]:
                dead_ends.append(state)
    return successors.keys() - dead_ends
