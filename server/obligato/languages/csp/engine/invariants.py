"""Handles the LTL assertions that only forbid some steps. A finite run breaks one, even in a model that has no end."""

from collections.abc import Callable, Sequence
from typing import assert_never

from obligato.languages.csp.engine.moves import TAU
from obligato.languages.csp.engine.safety import Witness
from obligato.languages.csp.engine.system import Cells, Edge, State, System
from obligato.languages.csp.semantics.formula_trees import (
    BinaryFormula,
    EventAtom,
    Formula,
    StateAtom,
    UnaryFormula,
    negation,
)
from obligato.search.formulas import BinaryOperator, UnaryOperator

StepTest = Callable[[str | None, State], bool]
"""This takes the label of the event that has just happened, if any, and the state after it."""
_CONNECTIVES: dict[BinaryOperator, Callable[[bool, bool], bool]] = {
    BinaryOperator.AND: lambda a, b: a and b,
    BinaryOperator.OR: lambda a, b: a or b,
    BinaryOperator.IMPLIES: lambda a, b: b or not a,
    BinaryOperator.IFF: lambda a, b: a == b,
    BinaryOperator.XOR: lambda a, b: a != b,
}
_NEAREST_STATES = 3_000


def _is_timeless(formula: Formula) -> bool:
    match formula:
        case StateAtom() | EventAtom():
            return True
        case UnaryFormula():
            return formula.operator is UnaryOperator.NOT and _is_timeless(formula.operand)
        case BinaryFormula():
            return formula.operator in _CONNECTIVES and _is_timeless(formula.left) and _is_timeless(formula.right)
        case _:
            assert_never(formula)


def forbidden_in(formula: Formula) -> Formula | None:
    """Return φ if the formula is [] !φ or !<> φ, where φ says nothing of time."""
    match formula:
        case UnaryFormula(UnaryOperator.ALWAYS, inner) if _is_timeless(inner):
            return negation(inner)
        case UnaryFormula(UnaryOperator.NOT, UnaryFormula(UnaryOperator.EVENTUALLY, inner)) if _is_timeless(inner):
            return inner
    return None


def predicate_for(formula: Formula, system: System) -> StepTest:
    """Return a function that evaluates a formula that says nothing of time."""
    match formula:
        case EventAtom():
            return lambda label, _: label == formula.label
        case StateAtom():
            holds = system.condition(formula.condition)
            return lambda _, state: bool(holds(state))
        case UnaryFormula():
            assert formula.operator is UnaryOperator.NOT
            operand = predicate_for(formula.operand, system)
            return lambda label, state: not operand(label, state)
        case BinaryFormula():
            join = _CONNECTIVES[formula.operator]
            left, right = predicate_for(formula.left, system), predicate_for(formula.right, system)
            return lambda label, state: join(left(label, state), right(label, state))
        case _:
            assert_never(formula)


def nearby_breach(system: System, forbidden: Formula) -> Witness | None:
    """Return a shortest run that ends in a forbidden step, if one is near the start. Raise Exhausted or Failed."""
    is_forbidden = predicate_for(forbidden, system)
    parents: dict[State, State | None] = dict.fromkeys(system.starts)

    def breach(start: Cells, edges: Sequence[Edge]) -> Witness:
        return Witness(system.trace(start, edges), "the last step of this run breaks it", len(parents))

    for term, cells in parents:
        if is_forbidden(None, (term, cells)):
            return breach(cells, ())
    queue = list(parents)
    for state in queue:
        system.spend(len(queue))
        for move, after in system.edges(state):
            if is_forbidden(None if move.kind == TAU else move.label, after):
                start, edges = system.path(parents, state)
                return breach(start, [*edges, (move, after)])
            if after not in parents and len(parents) < _NEAREST_STATES:
                parents[after] = state
                queue.append(after)
    return None
