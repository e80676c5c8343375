"""Builds typed formulas, and substitutes in them without capturing a variable."""

from collections.abc import Collection, Iterable, Mapping
from itertools import count

from obligato.languages.eventb.syntax.formula.tree import NEGATED_RELATIONS, Formula, Op, assigned, right_sides
from obligato.languages.eventb.syntax.formula.types import (
    BOOL,
    INT,
    Basic,
    Power,
    Product,
    Type,
    basic_types,
    element_of,
    pair_of,
)

TRUTH = Formula(Op.TRUTH)
FALSITY = Formula(Op.FALSITY)
NATURALS = Formula(Op.NATURALS, (), Power(INT))
_OPPOSITES = {Op.LESS: Op.AT_LEAST, Op.GREATER: Op.AT_MOST, Op.TRUTH: Op.FALSITY, **NEGATED_RELATIONS}
_OPPOSITES |= {opposite: op for op, opposite in _OPPOSITES.items()}


def type_of(expression: Formula) -> Type:
    assert expression.type is not None, expression
    return expression.type


def is_set(expression: Formula) -> bool:
    return isinstance(expression.type, Power)


def identifier(name: str, type_: Type | None) -> Formula:
    return Formula(Op.IDENTIFIER, (), type_, name)


def primed(variable: Formula) -> Formula:
    """Return x' for the variable x."""
    return identifier(variable.value + "'", variable.type)


def number(value: int) -> Formula:
    return Formula(Op.NUMBER, (), INT, str(value))


def boolean(value: bool) -> Formula:
    return Formula(Op.TRUE if value else Op.FALSE, (), BOOL)


def empty(set_type: Type | None) -> Formula:
    return Formula(Op.EMPTY, (), set_type)


def extension(members: Iterable[Formula], element: Type) -> Formula:
    """Return the set that lists the members, or ∅ if there are none."""
    args = tuple(members)
    return Formula(Op.EXTENSION, args, Power(element)) if args else empty(Power(element))


def maplet(left: Formula, right: Formula) -> Formula:
    return Formula(Op.MAPLET, (left, right), Product(type_of(left), type_of(right)))


def product(left: Formula, right: Formula) -> Formula:
    return Formula(Op.PRODUCT, (left, right), Power(Product(element_of(left.type), element_of(right.type))))


def domain(relation: Formula) -> Formula:
    return Formula(Op.DOMAIN, (relation,), Power(pair_of(relation.type).left))


def range_of(relation: Formula) -> Formula:
    return Formula(Op.RANGE, (relation,), Power(pair_of(relation.type).right))


def inverse(relation: Formula) -> Formula:
    left, right = pair_of(relation.type)
    return Formula(Op.INVERSE, (relation,), Power(Product(right, left)))


def closed(op: Op, *args: Formula) -> Formula:
    """Return an operation whose result has the type of its first operand."""
    return Formula(op, args, args[0].type)


def predicate(op: Op, *args: Formula) -> Formula:
    return Formula(op, args)


def conjunction(parts: Iterable[Formula]) -> Formula:
    kept = tuple(part for part in parts if part.op is not Op.TRUTH)
    if len(kept) > 1:
        return Formula(Op.AND, kept)
    return kept[0] if kept else TRUTH


def disjunction(parts: Iterable[Formula]) -> Formula:
    kept = tuple(part for part in parts if part.op is not Op.FALSITY)
    if len(kept) > 1:
        return Formula(Op.OR, kept)
    return kept[0] if kept else FALSITY


def implication(premise: Formula, conclusion: Formula) -> Formula:
    if premise.op is Op.TRUTH or conclusion.op is Op.TRUTH:
        return conclusion
    return Formula(Op.IMPLIES, (premise, conclusion))


def negation(claim: Formula) -> Formula:
    """Return the negation of a predicate, using the opposite operator where there is one: ≥ for <."""
    if claim.op is Op.NOT:
        return claim.args[0]
    return Formula(_OPPOSITES[claim.op], claim.args) if claim.op in _OPPOSITES else Formula(Op.NOT, (claim,))


def quantified(op: Op, variables: Iterable[Formula], body: Formula) -> Formula:
    """Return the body under a quantifier that binds those of the variables that it uses, if it uses any."""
    used = tuple(variable for variable in variables if variable.value in body.free)
    return Formula(op, (body,), bound=used) if used else body


def type_expression(type_: Type) -> Formula:
    """Return the set of all values of a type."""
    match type_:
        case Basic(name):
            op = {INT: Op.INTEGERS, BOOL: Op.BOOLEANS}.get(type_)
            return Formula(op, (), Power(type_)) if op else identifier(name, Power(type_))
        case Power(element):
            return Formula(Op.POWERSET, (type_expression(element),), Power(type_))
        case Product(left, right):
            return product(type_expression(left), type_expression(right))


def is_type_expression(expression: Formula) -> bool:
    """Return whether the expression is written as the set of all values of a type, such as ℙ(S × ℤ)."""
    if expression.op is Op.IDENTIFIER:
        return expression.type == Power(Basic(expression.value))
    if expression.op in (Op.POWERSET, Op.PRODUCT, Op.RELATION):
        return all(map(is_type_expression, expression.args))
    return expression.op in (Op.INTEGERS, Op.BOOLEANS)


def before_after(action: Formula) -> Formula:
    """Return the before-after predicate of an assignment, in which x' is the new value of x."""
    after, sides = [primed(variable) for variable in assigned(action)], right_sides(action)
    if action.op is Op.BECOMES:
        pairs = zip(after, sides, strict=True)
        return conjunction(Formula(Op.EQUAL, pair, span=action.span) for pair in pairs)
    if action.op is Op.BECOMES_IN:
        return Formula(Op.IN, (after[0], sides[0]), span=action.span)
    return sides[0]


def fresh_name(wanted: str, taken: Collection[str]) -> str:
    """Return the wanted name if it is free, and otherwise that name with the lowest number that makes it so."""
    if wanted not in taken:
        return wanted
    stem = wanted.rstrip("'")
    numbered = (f"{stem}{index}" for index in count())
    return next(name for name in numbered if name not in taken)


def fresh_variable(variable: Formula, taken: Collection[str]) -> Formula:
    """Return a variable of the same type, whose name is not taken.

    It is never named like a carrier set of its own type, for which it would be mistaken.
    """
    carriers = {basic.name for basic in basic_types(type_of(variable))}
    return identifier(fresh_name(variable.value, {*taken, *carriers}), variable.type)


def rename_bound(formula: Formula, avoided: Collection[str]) -> Formula:
    """Return an equal formula in which no bound variable has one of the avoided names."""
    args, bound = [rename_bound(arg, avoided) for arg in formula.args], list(formula.bound)
    for index, variable in enumerate(bound):
        if variable.value in avoided:
            taken = {*avoided, *formula.free, *(other.value for other in bound)}
            bound[index] = fresh_variable(variable, taken).at(variable.span)
            args = [substitute(arg, {variable.value: bound[index]}) for arg in args]
    return Formula(formula.op, tuple(args), formula.type, formula.value, tuple(bound), formula.span)


def substitute(formula: Formula, values: Mapping[str, Formula]) -> Formula:
    """Replace free identifiers all at once, and rename each bound variable that would capture."""
    if values.keys().isdisjoint(formula.free):
        return formula
    if formula.op is Op.IDENTIFIER:
        return values[formula.value]
    bound = formula.bound
    if bound:
        inner = {name: values[name] for name in formula.free if name in values}
        incoming = {name for value in inner.values() for name in value.free}
        taken = incoming | formula.free.keys() | {variable.value for variable in bound}
        renamed = []
        for variable in bound:
            if variable.value in incoming:
                inner[variable.value] = fresh_variable(variable, taken)
                taken.add(inner[variable.value].value)
            renamed.append(inner.get(variable.value, variable))
        values, bound = inner, tuple(renamed)
    args = tuple([substitute(arg, values) for arg in formula.args])
    return Formula(formula.op, args, formula.type, formula.value, bound, formula.span)
