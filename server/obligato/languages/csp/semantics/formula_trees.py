"""Defines the LTL formulas of a lowered CSP# program, whose atoms are conditions and events."""

from typing import TypeAlias

from obligato.languages.csp.semantics.trees import NOWHERE, Site, Tree
from obligato.languages.csp.semantics.value_trees import Value
from obligato.search.formulas import BinaryOperator, UnaryOperator


class StateAtom(Tree):
    """A state atom holds where its condition is true."""

    condition: Value


class EventAtom(Tree):
    """An event atom holds just after a step that has this label."""

    label: str


class UnaryFormula(Tree):
    operator: UnaryOperator
    operand: "Formula"


class BinaryFormula(Tree):
    operator: BinaryOperator
    left: "Formula"
    right: "Formula"
    site: Site = NOWHERE


Atom: TypeAlias = StateAtom | EventAtom
Formula: TypeAlias = StateAtom | EventAtom | UnaryFormula | BinaryFormula

TEMPORAL_OPERATORS = frozenset(
    {UnaryOperator.NEXT, UnaryOperator.ALWAYS, UnaryOperator.EVENTUALLY, BinaryOperator.UNTIL, BinaryOperator.RELEASE}
)


def negation(formula: Formula) -> Formula:
    return UnaryFormula(UnaryOperator.NOT, formula)
