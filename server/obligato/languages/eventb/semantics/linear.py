"""Writes a comparison of integers in its plainest form: n < d for n + 1 ≤ d."""

import operator
from collections import defaultdict

from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, preorder

_TESTS = {Op.AT_MOST: operator.le, Op.EQUAL: operator.eq, Op.NOT_EQUAL: operator.ne}
_MIRRORS = {Op.LESS: Op.GREATER, Op.AT_MOST: Op.AT_LEAST}
_Sum = dict[Formula | None, int]
"""A sum maps each term to its coefficient. The key None stands for the number 1."""


def _accumulate(total: _Sum, expression: Formula, factor: int) -> None:
    """Add `factor` times the expression to the total."""
    op, args = expression.op, expression.args
    if op is Op.NUMBER:
        total[None] += factor * int(expression.value)
    elif op in (Op.PLUS, Op.MINUS, Op.NEGATE):
        for index, arg in enumerate(args):
            is_subtracted = op is Op.NEGATE or (op is Op.MINUS and index > 0)
            _accumulate(total, arg, -factor if is_subtracted else factor)
    elif op is Op.TIMES and len(args) == 2 and args[0].op is Op.NUMBER:
        _accumulate(total, args[1], factor * int(args[0].value))
    else:
        total[expression] += factor


def _side_of_comparison(total: _Sum, sign: int, constant: int) -> Formula:
    """Return one side of a comparison: the terms whose coefficient has the sign (1 or −1), plus the constant."""
    terms = [
        term if sign * factor == 1 else make.closed(Op.TIMES, make.number(sign * factor), term)
        for term, factor in total.items()
        if term and sign * factor > 0
    ]
    if constant or not terms:
        terms.append(make.number(constant))
    return make.closed(Op.PLUS, *terms) if len(terms) > 1 else terms[0]


def plain_comparison(op: Op, left: Formula, right: Formula) -> Formula:
    """Return a comparison equivalent to `left op right` with like terms collected, or ⊤ or ⊥ if no term is left."""
    if op in (Op.GREATER, Op.AT_LEAST):
        op = Op.LESS if op is Op.GREATER else Op.AT_MOST
        left, right = right, left
    total: _Sum = defaultdict(int)
    _accumulate(total, left, 1)
    _accumulate(total, right, -1)
    constant = total.pop(None, 0)
    if op is Op.LESS:  # For integers, E < 0 is E + 1 ≤ 0.
        op, constant = Op.AT_MOST, constant + 1
    signs = {factor > 0 for factor in total.values() if factor}
    if not signs:
        return make.TRUTH if _TESTS[op](constant, 0) else make.FALSITY
    # A strict comparison is used if it does without a number, or keeps the one that the user wrote.
    numbers = {abs(int(n.value)) for side in (left, right) for n in preorder(side) if n.op is Op.NUMBER}
    keeps_number = abs(constant - 1) == max(numbers, default=0) and constant != 0
    if op is Op.AT_MOST and (constant == 1 or keeps_number):
        op, constant = Op.LESS, constant - 1
    if signs == {False}:
        return make.predicate(_MIRRORS.get(op, op), _side_of_comparison(total, -1, 0), make.number(constant))
    on_left = constant if len(signs) == 2 and constant > 0 else 0
    return make.predicate(
        op, _side_of_comparison(total, 1, on_left), _side_of_comparison(total, -1, on_left - constant)
    )
