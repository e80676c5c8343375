"""An LTL assertion on a process."""

from collections.abc import Callable
from typing import Any

from obligato.analysis.ltl import Checker, Transition
from obligato.pat.engine.invariants import forbidden_in, nearby_breach
from obligato.pat.engine.moves import TAU
from obligato.pat.engine.safety import Found
from obligato.pat.engine.system import State, System
from obligato.pat.program import Tree


class Temporal:
    def __init__(self, system: System, formula: Tree, fairness: str) -> None:
        self.system, self.checker = system, Checker(self.transitions, fairness)
        self.atoms: dict[Tree, int] = {}
        self.formula, self.forbidden = self.numbered(formula), forbidden_in(formula)
        self.tests: list[str | Callable[[State], Any]] = [
            meaning if kind == "event" else system.condition(meaning) for kind, meaning in self.atoms
        ]

    @property
    def states(self) -> int:
        return len(self.checker.arcs)

    def numbered(self, formula: Tree) -> Tree:
        if formula[0] in ("state", "event"):
            return ("atom", self.atoms.setdefault(formula, len(self.atoms)))
        return (formula[0], *map(self.numbered, formula[1:]))

    def truths(self, label: str | None, state: State) -> tuple[bool, ...]:
        return tuple([test == label if isinstance(test, str) else bool(test(state)) for test in self.tests])

    def transitions(self, state: State) -> list[Transition]:
        # An arc of the product takes about as much room as a state.
        self.system.spend(4 * self.states)
        found = [
            Transition(
                edge, edge[1], self.truths(None if edge[0].kind == TAU else edge[0].label, edge[1]), edge[0].actors
            )
            for edge in self.system.edges(state)
        ]
        # A run that ends stays in its last state, with no event.
        return found or [Transition(None, state, self.truths(None, state), ())]

    def violation(self) -> Found | None:
        """Raises Exhausted or Failed."""
        if self.forbidden and (breach := nearby_breach(self.system, self.forbidden)):
            return Found(breach[0], "the last step of this run breaks it", breach[1])
        starts = [(state, self.truths(None, state)) for state in self.system.starts]
        if not (lasso := self.checker.counterexample(self.formula, starts)):
            return None
        start: Any = lasso.start
        stem, cycle = (list(filter(None, part)) for part in (lasso.stem, lasso.cycle))
        trace = self.system.trace(start[1], stem + cycle, len(stem) + 1 if cycle else None)
        return Found(
            trace, "a run that goes on for ever breaks it" if cycle else "a run that ends breaks it", self.states
        )
