"""Rewrites a goal to what a person would write as a guard for it.

Some rules keep only the part of a claim that an update can break, so the result is a guess, to be proved enough.
"""

from collections.abc import Callable

from obligato.languages.eventb.semantics.linear import plain_comparison
from obligato.languages.eventb.semantics.shapes import equations, premises_of
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.make import FALSITY, TRUTH, conjunction, disjunction, negation, predicate
from obligato.languages.eventb.syntax.formula.tree import (
    ARROWS,
    COMPARISONS,
    CONNECTIVES,
    FUNCTION_ARROWS,
    INJECTIVE_ARROWS,
    QUANTIFIERS,
    Formula,
    Op,
    operands,
)
from obligato.languages.eventb.syntax.formula.types import BOOL, INT, element_of

ZERO, ONE = make.number(0), make.number(1)


def simplify(formula: Formula, settle: Callable[[Formula], Formula] = lambda atom: atom) -> Formula:
    """`settle` may replace an atom that is outside all quantifiers by ⊤ or ⊥."""
    if formula.op in CONNECTIVES:
        return connected(formula.op, [simplify(arg, settle) for arg in formula.args])
    if formula.op in QUANTIFIERS:
        rewritten = quantifier(formula.with_args(simplify(formula.args[0])))
    else:
        rewritten = atom(formula.with_args(*map(expression, formula.args)))
    return simplify(rewritten, settle) if rewritten.op in CONNECTIVES or rewritten != formula else settle(formula)


def opposite(claim: Formula) -> Formula:
    if claim.op in (Op.AND, Op.OR):
        return connected(Op.OR if claim.op is Op.AND else Op.AND, [opposite(arg) for arg in claim.args])
    return negation(claim)


def connected(op: Op, args: list[Formula]) -> Formula:
    if op is Op.NOT:
        return opposite(args[0])
    if op in (Op.AND, Op.OR):
        parts = list(dict.fromkeys(part for arg in args for part in operands(op, arg)))
        absorbing = FALSITY if op is Op.AND else TRUTH
        return absorbing if absorbing in parts else (conjunction if op is Op.AND else disjunction)(parts)
    first, second = args
    if first == second or (op is Op.IMPLIES and first == FALSITY):
        return TRUTH
    if op is Op.IFF and second in (TRUTH, FALSITY):
        first, second = second, first
    if op is Op.IFF:
        return second if first == TRUTH else opposite(second) if first == FALSITY else predicate(op, first, second)
    return opposite(first) if second == FALSITY else make.implication(first, second)


def quantifier(formula: Formula) -> Formula:
    premises, conclusion = premises_of(formula.args[0])
    if formula.op is Op.FORALL:
        for premise in premises:
            others = [other for other in premises if other is not premise]
            if premise.op is Op.OR:
                cases = (make.implication(conjunction([case, *others]), conclusion) for case in premise.args)
                return conjunction(make.quantified(Op.FORALL, formula.bound, case) for case in cases)
            for name, value in equations([premise]):
                if name in formula.bound:
                    body = make.substitute(make.implication(conjunction(others), conclusion), {name.value: value})
                    return make.quantified(Op.FORALL, formula.bound, body)
    return make.quantified(formula.op, formula.bound, formula.args[0])


def added(members: Formula) -> tuple[Formula, Formula] | None:
    """(A, x) for A ∪ {x}, A ∖ {x} or A <+ {x}."""
    if members.op in (Op.UNION, Op.SET_MINUS, Op.OVERRIDE) and len(members.args) == 2:
        base, change = members.args
        if change.op is Op.EXTENSION and len(change.args) == 1:
            return base, change.args[0]
    return None


def expression(formula: Formula) -> Formula:
    if formula.bound or formula.op is Op.BOOL_OF or not formula.args:
        return formula
    formula = formula.with_args(*map(expression, formula.args))
    op, inner = formula.op, formula.args[0]
    if not (change := added(inner)):
        return formula
    base, member = change
    if op is Op.CARD and inner.op is not Op.OVERRIDE:
        return make.closed(Op.PLUS if inner.op is Op.UNION else Op.MINUS, formula.with_args(base), ONE)
    if member.op is Op.MAPLET and inner.op is not Op.SET_MINUS:
        if op is Op.APPLY and formula.args[1] == member.args[0]:
            return member.args[1]
        if op in (Op.DOMAIN, Op.RANGE):
            end = make.extension([member.args[op is Op.RANGE]], element_of(formula.type))
            return make.closed(Op.UNION, formula.with_args(base), end)
    return formula


def atom(claim: Formula) -> Formula:
    op, args = claim.op, claim.args
    if op in COMPARISONS or (op in (Op.EQUAL, Op.NOT_EQUAL) and args[0].type == INT):
        return plain_comparison(op, *args)
    if op in (Op.NOT_IN, Op.NOT_EQUAL):
        positive = negation(claim)
        return claim if atom(positive) == positive else predicate(Op.NOT, positive)
    if op is Op.IN:
        return membership(claim, *args)
    if op is Op.SUBSET and args[0].op is Op.UNION:
        return conjunction(claim.with_args(part, args[1]) for part in args[0].args)
    if op is Op.SUBSET and args[0].op is Op.EXTENSION:
        return conjunction(predicate(Op.IN, member, args[1]) for member in args[0].args)
    if op is Op.SUBSET and args[1].op is Op.SET_MINUS and (change := added(args[1])):
        return conjunction([claim.with_args(args[0], change[0]), predicate(Op.NOT_IN, change[1], args[0])])
    return equality(claim, *args) if op is Op.EQUAL else claim


def equality(claim: Formula, left: Formula, right: Formula) -> Formula:
    if left == right or (left.type == BOOL and not left.free and not right.free and not left.args + right.args):
        return TRUTH if left == right else FALSITY
    for old, new in ((left, right), (right, left)):
        if new.op is not Op.OVERRIDE and (change := added(new)) and change[0] == old:
            return predicate(Op.IN if new.op is Op.UNION else Op.NOT_IN, change[1], old)
    if left.op is Op.INTER and right.op is Op.EMPTY and len(left.args) == 2:
        for one, other in (left.args, left.args[::-1]):
            if one.op is Op.UNION:
                return conjunction(claim.with_args(left.with_args(part, other), right) for part in one.args)
            if one.op is Op.EXTENSION:
                return conjunction(predicate(Op.NOT_IN, member, other) for member in one.args)
    return claim


def membership(claim: Formula, x: Formula, members: Formula) -> Formula:
    op, args = members.op, members.args
    match op:
        case _ if make.is_type_expression(members):
            return TRUTH
        case Op.EMPTY:
            return FALSITY
        case Op.NATURALS | Op.POSITIVES:
            return predicate(Op.AT_LEAST, x, ZERO if op is Op.NATURALS else ONE)
        case Op.INTERVAL:
            return conjunction([predicate(Op.AT_LEAST, x, args[0]), predicate(Op.AT_MOST, x, args[1])])
        case Op.EXTENSION if len(args) == 1:
            return predicate(Op.EQUAL, x, args[0])
        case Op.UNION | Op.INTER:
            return (disjunction if op is Op.UNION else conjunction)(claim.with_args(x, part) for part in args)
        case Op.SET_MINUS:
            return conjunction([claim.with_args(x, args[0]), predicate(Op.NOT_IN, x, args[1])])
        case Op.PRODUCT if x.op is Op.MAPLET:
            return conjunction(claim.with_args(*sides) for sides in zip(x.args, args, strict=True))
        case Op.POWERSET:
            return predicate(Op.SUBSET, x, args[0])
        case _ if op in ARROWS and x.op is not Op.SET_MINUS and (change := added(x)) and change[1].op is Op.MAPLET:
            base, (source, target) = change[0], change[1].args
            parts = [claim.with_args(source, args[0]), claim.with_args(target, args[1])]
            if op in FUNCTION_ARROWS and x.op is Op.UNION:
                parts.append(predicate(Op.NOT_IN, source, make.domain(base)))
            if op in INJECTIVE_ARROWS:
                parts.append(predicate(Op.NOT_IN, target, make.range_of(base)))
            return conjunction(parts)
    return claim
