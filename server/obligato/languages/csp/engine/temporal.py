"""An LTL assertion on a process."""

import math
from collections.abc import Callable
from typing import Any

from obligato.languages.csp.engine.endings import as_stuck
from obligato.languages.csp.engine.invariants import forbidden_in, nearby_breach
from obligato.languages.csp.engine.moves import TAU
from obligato.languages.csp.engine.safety import Found
from obligato.languages.csp.engine.system import Exhausted, State, System
from obligato.languages.csp.semantics.program import Tree
from obligato.search.ltl import Checker, Transition


def numbered(formula: Tree, atoms: dict[Tree, int]) -> Tree:
    """Replace each atom by its number in `atoms`, to which new ones are added."""
    if formula[0] in ("state", "event"):
        return ("atom", atoms.setdefault(formula, len(atoms)))
    return (formula[0], *(numbered(part, atoms) for part in formula[1:]))


class Temporal:
    def __init__(self, system: System, formula: Tree, fairness: str, most_states: float = math.inf) -> None:
        self.system, self.checker, self.most_states = system, Checker(self.transitions, fairness), most_states
        self.atoms: dict[Tree, int] = {}
        self.formula, self.forbidden = numbered(formula, self.atoms), forbidden_in(formula)
        self.tests: list[str | Callable[[State], Any]] = [
            meaning if kind == "event" else system.condition(meaning) for kind, meaning in self.atoms
        ]

    @property
    def states(self) -> int:
        return len(self.checker.arcs)

    def truths(self, label: str | None, state: State) -> tuple[bool, ...]:
        return tuple([test == label if isinstance(test, str) else bool(test(state)) for test in self.tests])

    def transitions(self, state: State) -> list[Transition]:
        # An arc of the product takes about as much room as a state.
        self.system.spend(4 * self.states)
        if self.states > self.most_states:
            raise Exhausted("room")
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
        if cycle:
            return Found(trace, "a run that goes on for ever breaks it", self.states)
        last = stem[-1][1] if stem else start
        return Found(as_stuck(trace, [last[0]], self.system.terms), "a run that ends breaks it", self.states)
