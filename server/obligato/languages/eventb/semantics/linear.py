"""Writes a comparison of integers in its plainest form: n < d for n + 1 ≤ d."""

import operator
from collections import defaultdict

from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, preorder

TESTS = {Op.AT_MOST: operator.le, Op.EQUAL: operator.eq, Op.NOT_EQUAL: operator.ne}
MIRRORS = {Op.LESS: Op.GREATER, Op.AT_MOST: Op.AT_LEAST}
Sum = dict[Formula | None, int]
"""The coefficient of each term. None stands for 1."""


def accumulate(total: Sum, expression: Formula, factor: int) -> None:
    op, args = expression.op, expression.args
    if op is Op.NUMBER:
        total[None] += factor * int(expression.value)
    elif op in (Op.PLUS, Op.MINUS, Op.NEGATE):
        for index, arg in enumerate(args):
            accumulate(total, arg, -factor if op is Op.NEGATE or (op is Op.MINUS and index) else factor)
    elif op is Op.TIMES and len(args) == 2 and args[0].op is Op.NUMBER:
        accumulate(total, args[1], factor * int(args[0].value))
    else:
        total[expression] += factor


def written(total: Sum, sign: int, constant: int) -> Formula:
    terms = [
        term if sign * factor == 1 else make.closed(Op.TIMES, make.number(sign * factor), term)
        for term, factor in total.items()
        if term and sign * factor > 0
    ]
    terms += [make.number(constant)] if constant or not terms else []
    return make.closed(Op.PLUS, *terms) if len(terms) > 1 else terms[0]


def plain_comparison(op: Op, left: Formula, right: Formula) -> Formula:
    if op in (Op.GREATER, Op.AT_LEAST):
        op, left, right = Op.LESS if op is Op.GREATER else Op.AT_MOST, right, left
    total: Sum = defaultdict(int)
    accumulate(total, left, 1)
    accumulate(total, right, -1)
    constant = total.pop(None, 0) + (op is Op.LESS)
    op = Op.AT_MOST if op is Op.LESS else op
    signs = {factor > 0 for factor in total.values() if factor}
    if not signs:
        return make.TRUTH if TESTS[op](constant, 0) else make.FALSITY
    # A strict comparison is used if it does without a number, or keeps the one that the user wrote.
    numbers = {abs(int(n.value)) for side in (left, right) for n in preorder(side) if n.op is Op.NUMBER}
    keeps_number = abs(constant - 1) == max(numbers, default=0) and constant != 0
    if op is Op.AT_MOST and (constant == 1 or keeps_number):
        op, constant = Op.LESS, constant - 1
    if signs == {False}:
        return make.predicate(MIRRORS.get(op, op), written(total, -1, 0), make.number(constant))
    on_left = constant if len(signs) == 2 and constant > 0 else 0
    return make.predicate(op, written(total, 1, on_left), written(total, -1, on_left - constant))
