"""One breadth-first search for all the safety assertions on a process."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from obligato.core.verdicts import Counterexample
from obligato.languages.csp.engine.endings import RunTimeError, as_stuck
from obligato.languages.csp.engine.moves import TAU, TICK
from obligato.languages.csp.engine.system import Edge, Failed, State, System
from obligato.languages.csp.engine.terms import Term
from obligato.languages.csp.semantics.program import Assertion


class Visitor(Protocol):
    """A search, at the state that it is visiting."""

    def trace(self, more: Sequence[Edge]) -> Counterexample:
        """Return a shortest run to the state, followed by those steps."""

    def components(self) -> Sequence[Term]: ...


class Allowance(NamedTuple):
    """How many states a search visits for their errors alone, when it has no assertion left to decide."""

    in_python: int = 0
    natively: int = 0


@dataclass
class Found:
    trace: Counterexample
    what: str
    states: int
    best: int | None = None


@dataclass
class Watch:
    """What is looked for in each state, whichever search visits it."""

    system: System
    assertions: Sequence[Assertion]
    allowance: Allowance
    found: dict[int, Found] = field(default_factory=dict)
    errors: dict[int, RunTimeError] = field(default_factory=dict)
    """An error in the condition of one assertion leaves the others to be decided."""
    states: int = 0
    is_complete: bool = False
    """Every state has been visited."""

    def __post_init__(self) -> None:
        condition = self.system.condition
        self.open = dict(enumerate(self.assertions))
        self.goals = {
            i: (condition(a.condition), a.detail and condition(a.detail[1]))
            for i, a in self.open.items()
            if a.kind == "reaches"
        }

    def close(self, index: int) -> None:
        del self.open[index]
        self.goals.pop(index, None)

    def settle(self, index: int, trace: Counterexample, what: str, best: int | None = None) -> None:
        self.found[index] = Found(trace, what, self.states, best)
        if best is None:
            self.close(index)

    def look_at(self, state: State, visitor: Visitor) -> None:
        for index, (holds, measure) in list(self.goals.items()):
            try:
                if not holds(state):
                    continue
                value = int(measure(state)) if measure else None
            except Failed as failure:
                self.errors[index] = RunTimeError(str(failure.error), failure.error.site, visitor.trace(()))
                self.close(index)
                continue
            if value is None:
                trace = visitor.trace(())
                self.settle(index, trace, "it is reached" if len(trace.trace) > 1 else "it holds in an initial state")
                continue
            goal, known = self.assertions[index].detail[0], self.found.get(index)
            if not known or (value < (known.best or 0) if goal == "min" else value > (known.best or 0)):
                self.settle(index, visitor.trace(()), f"it is reached, with {goal} {value}", value)

    def look_from(self, edges: Sequence[Edge], visitor: Visitor) -> None:
        for index, assertion in list(self.open.items()):
            if assertion.kind in ("deadlockfree", "nonterminating") and not edges:
                self.settle(index, as_stuck(visitor.trace(()), visitor.components(), self.system.terms), "it deadlocks")
            elif assertion.kind == "nonterminating" and (ends := [edge for edge in edges if edge[0].kind == TICK]):
                self.settle(index, visitor.trace(ends[:1]), "it terminates")
            elif assertion.kind == "deterministic":
                targets: dict[str, State] = {}
                for move, after in edges:
                    if targets.setdefault(move.observed, after) != after:
                        what = f"{move.label} can lead to two different states"
                        self.settle(index, visitor.trace([(move, after)]), what)
                        break


class Search:
    """It can be paused, and goes on where it stopped."""

    def __init__(self, watch: Watch) -> None:
        self.watch, self.system = watch, watch.system
        self.parents: dict[State, State | None] = dict.fromkeys(self.system.starts)
        self.queue, self.done = list(self.parents), 0
        self.silent: dict[State, list[Edge]] = {}

    def trace(self, more: Sequence[Edge]) -> Counterexample:
        start, edges = self.system.path(self.parents, self.queue[self.done])
        return self.system.trace(start, [*edges, *more])

    def components(self) -> Sequence[Term]:
        return [self.queue[self.done][0]]

    def run(self, pause_at: float = float("inf")) -> bool:
        """Return whether it has finished. Raises Exhausted or Failed."""
        watch, system, parents, queue = self.watch, self.system, self.parents, self.queue
        kinds = {assertion.kind for assertion in watch.open.values()}
        every_state, diverges = bool(kinds & {"nonterminating", "deterministic"}), "divergencefree" in kinds
        labels, allowance = system.happened, watch.allowance
        while self.done < len(queue):
            # A few more states are not worth compiling for.
            if self.done >= pause_at and (watch.open or allowance.natively > allowance.in_python):
                return False
            state, watch.states = queue[self.done], len(queue)
            system.spend(len(queue))
            if watch.goals:
                watch.look_at(state, self)
            if not watch.open and self.done >= allowance.in_python:
                return True
            edges = system.edges(state)
            if every_state or not edges:
                watch.look_from(edges, self)
            if diverges and (silent := [edge for edge in edges if edge[0].kind == TAU]):
                self.silent[state] = silent
            for move, after in edges:
                labels.add(move.label)
                if after not in parents and move.kind != TICK:
                    parents[after] = state
                    queue.append(after)
            self.done += 1
        watch.is_complete = True
        return True

    def report_divergence(self) -> None:
        """Among the states that have been visited."""
        endless = diverging(self.silent)
        if not (first := next((state for state in self.silent if state in endless), None)):
            return
        (start, edges), seen, state = self.system.path(self.parents, first), dict[State, int](), first
        while state not in seen:
            seen[state] = len(edges) + 1
            edges.append(next(edge for edge in self.silent[state] if edge[1] in endless))
            state = edges[-1][1]
        for index in [index for index, assertion in self.watch.open.items() if assertion.kind == "divergencefree"]:
            self.watch.settle(index, self.system.trace(start, edges, seen[state]), "it can take hidden steps for ever")


def diverging(silent: dict[Any, list[Edge]]) -> set[State]:
    """The states from which hidden steps can go on for ever: those left when dead ends are peeled away."""
    waiting = {state: {after for _, after in edges if after in silent} for state, edges in silent.items()}
    before: dict[State, list[State]] = {}
    for state, afters in waiting.items():
        for after in afters:
            before.setdefault(after, []).append(state)
    for gone in (ends := [state for state, afters in waiting.items() if not afters]):
        for state in before.get(gone, ()):
            waiting[state].discard(gone)
            ends += [] if waiting[state] else [state]
    return waiting.keys() - ends
