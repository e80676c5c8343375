"""Decides an LTL assertion on a process, by handing its transitions to `search/ltl.py`.

Finding no violation counts as a proof, so no transition may be left out.
"""

import math
from collections.abc import Callable
from typing import Any, assert_never

from obligato.languages.csp.engine.endings import as_stuck
from obligato.languages.csp.engine.invariants import forbidden_in, nearby_breach
from obligato.languages.csp.engine.moves import TAU
from obligato.languages.csp.engine.safety import Witness
from obligato.languages.csp.engine.system import Exhausted, State, System
from obligato.languages.csp.semantics.formula_trees import (
    Atom,
    BinaryFormula,
    EventAtom,
    Formula,
    StateAtom,
    UnaryFormula,
)
from obligato.search import formulas
from obligato.search.ltl import Checker, Fairness, Transition


def with_numbered_atoms(formula: Formula, atoms: dict[Atom, int]) -> formulas.Formula:
    """Replace each atom by its number in `atoms`, to which new ones are added."""
    match formula:
        case StateAtom() | EventAtom():
            return formulas.Atom(atoms.setdefault(formula, len(atoms)))
        case UnaryFormula():
            return formulas.Unary(formula.operator, with_numbered_atoms(formula.operand, atoms))
        case BinaryFormula():
            left = with_numbered_atoms(formula.left, atoms)
            right = with_numbered_atoms(formula.right, atoms)
            return formulas.Binary(formula.operator, left, right)
        case _:
            assert_never(formula)


class TemporalSearch:
    def __init__(self, system: System, formula: Formula, fairness: Fairness, most_states: float = math.inf) -> None:
        self._system = system
        self._checker = Checker(self._transitions, fairness)
        self._most_states = most_states
        atoms: dict[Atom, int] = {}
        self._formula = with_numbered_atoms(formula, atoms)
        self._forbidden = forbidden_in(formula)
        """If the formula is [] !φ with no temporal operator in φ, this is φ. It is first looked for near the start."""
        self._tests: list[str | Callable[[State], Any]] = [
            atom.label if isinstance(atom, EventAtom) else system.condition(atom.condition) for atom in atoms
        ]

    @property
    def states(self) -> int:
        """Return how many nodes have been visited in the product of the process and the formula."""
        return self._checker.nodes_visited

    def _truths(self, label: str | None, state: State) -> tuple[bool, ...]:
        """Return the truth of each atom in the state, just after the event that has this label."""
        return tuple([test == label if isinstance(test, str) else bool(test(state)) for test in self._tests])

    def _transitions(self, state: State) -> list[Transition]:
        states = self.states
        # A node of the product is charged as four states, since each of its arcs takes about as much room as one.
        self._system.spend(4 * states)
        if states > self._most_states:
            raise Exhausted("room")
        transitions = []
        for edge in self._system.edges(state):
            move, after = edge
            truths = self._truths(None if move.kind == TAU else move.label, after)
            transitions.append(Transition(edge, after, truths, move.actors))
        # A run that ends stays in its last state, with no event.
        return transitions or [Transition(None, state, self._truths(None, state), ())]

    def violation(self) -> Witness | None:
        """Return a run that breaks the formula, if any does. Raise Exhausted or Failed if the search cannot finish."""
        system = self._system
        if self._forbidden and (breach := nearby_breach(system, self._forbidden)):
            return breach
        starts = [(state, self._truths(None, state)) for state in system.starts]
        lasso = self._checker.counterexample(self._formula, starts)
        if not lasso:
            return None
        start: Any = lasso.start
        _, initial_cells = start
        stem = [edge for edge in lasso.stem if edge]
        cycle = [edge for edge in lasso.cycle if edge]
        if cycle:
            trace = system.trace(initial_cells, stem + cycle, len(stem) + 1)
            return Witness(trace, "a run that goes on for ever breaks it", self.states)
        last_term, _ = stem[-1][1] if stem else start
        trace = as_stuck(system.trace(initial_cells, stem), [last_term], system.terms)
        return Witness(trace, "a run that ends breaks it", self.states)
