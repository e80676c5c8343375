"""One breadth-first search for all the safety assertions on a process."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from obligato.core.verdicts import Counterexample
from obligato.pat.engine.moves import TAU, TICK
from obligato.pat.engine.system import Edge, State, System
from obligato.pat.program import Assertion

Trace = Callable[[Sequence[Edge]], Counterexample]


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
    found: dict[int, Found] = field(default_factory=dict)
    states: int = 0

    def __post_init__(self) -> None:
        condition = self.system.condition
        self.open = dict(enumerate(self.assertions))
        self.goals = {
            i: (condition(a.condition), a.detail and condition(a.detail[1]))
            for i, a in self.open.items()
            if a.kind == "reaches"
        }

    def settle(self, index: int, trace: Counterexample, what: str, best: int | None = None) -> None:
        self.found[index] = Found(trace, what, self.states, best)
        if best is None:
            del self.open[index]
            self.goals.pop(index, None)

    def look_at(self, state: State, trace: Trace) -> None:
        for index, (holds, measure) in list(self.goals.items()):
            if holds(state):
                if not measure:
                    self.settle(index, trace(()), "it is reached")
                    continue
                goal, value, known = self.assertions[index].detail[0], int(measure(state)), self.found.get(index)
                if not known or (value < (known.best or 0) if goal == "min" else value > (known.best or 0)):
                    self.settle(index, trace(()), f"it is reached, with {goal} {value}", value)

    def look_from(self, edges: Sequence[Edge], trace: Trace) -> None:
        for index, assertion in list(self.open.items()):
            if assertion.kind in ("deadlockfree", "nonterminating") and not edges:
                self.settle(index, trace(()), "it deadlocks")
            elif assertion.kind == "nonterminating" and (ends := [edge for edge in edges if edge[0].kind == TICK]):
                self.settle(index, trace(ends[:1]), "it terminates")
            elif assertion.kind == "deterministic":
                targets: dict[str, State] = {}
                for move, after in edges:
                    if (
                        targets.setdefault("τ" if move.kind == TAU else move.label, after) != after
                        and index in self.open
                    ):
                        self.settle(index, trace([(move, after)]), f"{move.label} can lead to two different states")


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

    def run(self, pause_at: float = float("inf")) -> bool:
        """Whether it has finished. Raises Exhausted or Failed."""
        watch, system, parents, queue = self.watch, self.system, self.parents, self.queue
        kinds = {assertion.kind for assertion in watch.open.values()}
        every_state, diverges = bool(kinds & {"nonterminating", "deterministic"}), "divergencefree" in kinds
        labels = system.happened
        while self.done < len(queue) and watch.open:
            if self.done >= pause_at:
                return False
            state, watch.states = queue[self.done], len(queue)
            system.spend(len(queue))
            if watch.goals:
                watch.look_at(state, self.trace)
                if not watch.open:
                    break
            edges = system.edges(state)
            if every_state or not edges:
                watch.look_from(edges, self.trace)
            if diverges and (silent := [edge for edge in edges if edge[0].kind == TAU]):
                self.silent[state] = silent
            for move, after in edges:
                labels.add(move.label)
                if after not in parents and move.kind != TICK:
                    parents[after] = state
                    queue.append(after)
            self.done += 1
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
