"""Rewrites a goal to what a person would write as a guard for it.

Some rules keep only the part of a claim that an update can break. So the result is a guess that need not be equivalent
to the goal, and whoever uses it must prove that it is enough.
"""

from collections.abc import Callable
from typing import NamedTuple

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

_ZERO, _ONE = make.number(0), make.number(1)


def simplify(formula: Formula, settle: Callable[[Formula], Formula] = lambda atom: atom) -> Formula:
    """Return a simpler predicate. `settle` may replace an atom that is outside all quantifiers by ⊤ or ⊥."""
    if formula.op in CONNECTIVES:
        return _connected(formula.op, [simplify(arg, settle) for arg in formula.args])
    if formula.op in QUANTIFIERS:
        rewritten = _rewrite_quantifier(formula.with_args(simplify(formula.args[0])))
    else:
        rewritten = _rewrite_atom(formula.with_args(*map(_rewrite_expression, formula.args)))
    return simplify(rewritten, settle) if rewritten.op in CONNECTIVES or rewritten != formula else settle(formula)


def _opposite(claim: Formula) -> Formula:
    """Return the negation of a predicate, pushed through ∧ and ∨."""
    if claim.op in (Op.AND, Op.OR):
        return _connected(Op.OR if claim.op is Op.AND else Op.AND, [_opposite(arg) for arg in claim.args])
    return negation(claim)


def _connected(op: Op, args: list[Formula]) -> Formula:
    """Apply a connective to simplified operands, and remove repeats, ⊤ and ⊥."""
    if op is Op.NOT:
        return _opposite(args[0])
    if op in (Op.AND, Op.OR):
        parts = list(dict.fromkeys(part for arg in args for part in operands(op, arg)))
        if op is Op.AND:
            return FALSITY if FALSITY in parts else conjunction(parts)
        return TRUTH if TRUTH in parts else disjunction(parts)
    first, second = args
    if first == second or (op is Op.IMPLIES and first == FALSITY):
        return TRUTH
    if op is Op.IFF and second in (TRUTH, FALSITY):
        first, second = second, first
    if op is Op.IFF:
        if first == TRUTH:
            return second
        return _opposite(second) if first == FALSITY else predicate(op, first, second)
    return _opposite(first) if second == FALSITY else make.implication(first, second)


def _rewrite_quantifier(formula: Formula) -> Formula:
    """Split a ∀ on a premise that is a disjunction, or apply the one-point rule to it."""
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


class _SingleChange(NamedTuple):
    """This is the set A and the member x of A ∪ {x}, A ∖ {x} or A <+ {x}."""

    base: Formula
    member: Formula


def _as_single_change(members: Formula) -> _SingleChange | None:
    if members.op in (Op.UNION, Op.SET_MINUS, Op.OVERRIDE) and len(members.args) == 2:
        base, change = members.args
        if change.op is Op.EXTENSION and len(change.args) == 1:
            return _SingleChange(base, change.args[0])
    return None


def _rewrite_expression(formula: Formula) -> Formula:
    """Push card, dom, ran and application through a change of one member, which is taken to have an effect."""
    if formula.bound or formula.op is Op.BOOL_OF or not formula.args:
        return formula
    formula = formula.with_args(*map(_rewrite_expression, formula.args))
    op, inner = formula.op, formula.args[0]
    change = _as_single_change(inner)
    if not change:
        return formula
    base, member = change
    if op is Op.CARD and inner.op is not Op.OVERRIDE:
        return make.closed(Op.PLUS if inner.op is Op.UNION else Op.MINUS, formula.with_args(base), _ONE)
    if member.op is Op.MAPLET and inner.op is not Op.SET_MINUS:
        if op is Op.APPLY and formula.args[1] == member.args[0]:
            return member.args[1]
        if op in (Op.DOMAIN, Op.RANGE):
            source, target = member.args
            end = make.extension([target if op is Op.RANGE else source], element_of(formula.type))
            return make.closed(Op.UNION, formula.with_args(base), end)
    return formula


def _rewrite_atom(claim: Formula) -> Formula:
    op, args = claim.op, claim.args
    if op in COMPARISONS or (op in (Op.EQUAL, Op.NOT_EQUAL) and args[0].type == INT):
        return plain_comparison(op, *args)
    if op in (Op.NOT_IN, Op.NOT_EQUAL):
        positive = negation(claim)
        return claim if _rewrite_atom(positive) == positive else predicate(Op.NOT, positive)
    if op is Op.IN:
        return _rewrite_membership(claim, *args)
    if op is Op.SUBSET and args[0].op is Op.UNION:
        return conjunction(claim.with_args(part, args[1]) for part in args[0].args)
    if op is Op.SUBSET and args[0].op is Op.EXTENSION:
        return conjunction(predicate(Op.IN, member, args[1]) for member in args[0].args)
    if op is Op.SUBSET and args[1].op is Op.SET_MINUS and (change := _as_single_change(args[1])):
        return conjunction([claim.with_args(args[0], change.base), predicate(Op.NOT_IN, change.member, args[0])])
    return _rewrite_equality(claim, *args) if op is Op.EQUAL else claim


def _rewrite_equality(claim: Formula, left: Formula, right: Formula) -> Formula:
    if left == right or (left.type == BOOL and not left.free and not right.free and not left.args + right.args):
        return TRUTH if left == right else FALSITY
    for old, new in ((left, right), (right, left)):
        change = _as_single_change(new)
        if new.op is not Op.OVERRIDE and change and change.base == old:
            return predicate(Op.IN if new.op is Op.UNION else Op.NOT_IN, change.member, old)
    if left.op is Op.INTER and right.op is Op.EMPTY and len(left.args) == 2:
        for one, other in (left.args, left.args[::-1]):
            if one.op is Op.UNION:
                return conjunction(claim.with_args(left.with_args(part, other), right) for part in one.args)
            if one.op is Op.EXTENSION:
                return conjunction(predicate(Op.NOT_IN, member, other) for member in one.args)
    return claim


def _rewrite_updated_relation(claim: Formula, relation: Formula, arrow: Formula) -> Formula:
    """Return what a new pair must satisfy for the relation to stay in a set such as S ⇸ T."""
    change = _as_single_change(relation)
    if not change or change.member.op is not Op.MAPLET:
        return claim
    source, target = change.member.args
    parts = [claim.with_args(source, arrow.args[0]), claim.with_args(target, arrow.args[1])]
    if arrow.op in FUNCTION_ARROWS and relation.op is Op.UNION:
        parts.append(predicate(Op.NOT_IN, source, make.domain(change.base)))
    if arrow.op in INJECTIVE_ARROWS:
        parts.append(predicate(Op.NOT_IN, target, make.range_of(change.base)))
    return conjunction(parts)


def _rewrite_membership(claim: Formula, x: Formula, members: Formula) -> Formula:
    op, args = members.op, members.args
    match op:
        case _ if make.is_type_expression(members):
            return TRUTH
        case Op.EMPTY:
            return FALSITY
        case Op.NATURALS | Op.POSITIVES:
            return predicate(Op.AT_LEAST, x, _ZERO if op is Op.NATURALS else _ONE)
        case Op.INTERVAL:
            return conjunction([predicate(Op.AT_LEAST, x, args[0]), predicate(Op.AT_MOST, x, args[1])])
        case Op.EXTENSION if len(args) == 1:
            return predicate(Op.EQUAL, x, args[0])
        case Op.UNION:
            return disjunction(claim.with_args(x, part) for part in args)
        case Op.INTER:
            return conjunction(claim.with_args(x, part) for part in args)
        case Op.SET_MINUS:
            return conjunction([claim.with_args(x, args[0]), predicate(Op.NOT_IN, x, args[1])])
        case Op.PRODUCT if x.op is Op.MAPLET:
            return conjunction(claim.with_args(*sides) for sides in zip(x.args, args, strict=True))
        case Op.POWERSET:
            return predicate(Op.SUBSET, x, args[0])
        case _ if op in ARROWS and x.op is not Op.SET_MINUS:
            return _rewrite_updated_relation(claim, x, members)
    return claim
