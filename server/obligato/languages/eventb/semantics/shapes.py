"""Recognises what a predicate says."""

from collections.abc import Iterable, Iterator

from obligato.languages.eventb.syntax.formula.make import is_type_expression
from obligato.languages.eventb.syntax.formula.tree import (
    CONNECTIVES,
    FUNCTION_ARROWS,
    QUANTIFIERS,
    Formula,
    Op,
    conjuncts,
)


def bounded_set(claim: Formula) -> tuple[Op, Formula] | None:
    """(MIN, S) for ∃b·∀x·x ∈ S ⇒ b ≤ x, and (MAX, S) with ≥, either way round."""
    if claim.op is not Op.EXISTS or (inner := claim.args[0]).op is not Op.FORALL or inner.args[0].op is not Op.IMPLIES:
        return None
    if len(claim.bound) != 1 or len(inner.bound) != 1:
        return None
    (bound,), (member,), (premise, order) = claim.bound, inner.bound, inner.args[0].args
    if premise.op is not Op.IN or premise.args[0] != member or order.op not in (Op.AT_MOST, Op.AT_LEAST):
        return None
    members, names = premise.args[1], {bound.value, member.value}
    if len(names) < 2 or not names.isdisjoint(members.free) or order.args not in ((bound, member), (member, bound)):
        return None
    return Op.MIN if (order.op is Op.AT_MOST) == (order.args[0] == bound) else Op.MAX, members


def premises_of(claim: Formula) -> tuple[list[Formula], Formula]:
    """([P, Q, R], S) for P ∧ Q ⇒ (R ⇒ S)."""
    premises: list[Formula] = []
    while claim.op is Op.IMPLIES:
        premises, claim = premises + conjuncts(claim.args[0]), claim.args[1]
    return premises, claim


def atoms(claim: Formula, into_binders: bool = False) -> Iterator[Formula]:
    if claim.op in CONNECTIVES or (into_binders and claim.op in QUANTIFIERS):
        yield from (found for arg in claim.args for found in atoms(arg, into_binders))
    elif not claim.type:
        yield claim


def unbound_parts(formula: Formula, bound: frozenset[str] = frozenset()) -> Iterator[Formula]:
    """Those that mention no variable that is bound around them."""
    if bound.isdisjoint(formula.free):
        yield formula
    for arg in formula.args:
        yield from unbound_parts(arg, bound.union(variable.value for variable in formula.bound))


def is_name(expression: Formula) -> bool:
    """A constant, variable or parameter: not a carrier set."""
    return expression.op is Op.IDENTIFIER and not is_type_expression(expression)


def declared_functions(facts: Iterable[Formula]) -> dict[str, Formula]:
    """The arrow set of each identifier that the facts put in one."""
    found: dict[str, Formula] = {}
    for fact in facts:
        for part in conjuncts(fact):
            if part.op is Op.IN and is_name(part.args[0]) and part.args[1].op in FUNCTION_ARROWS:
                found.setdefault(part.args[0].value, part.args[1])
    return found


def equations(facts: Iterable[Formula]) -> Iterator[tuple[Formula, Formula]]:
    """(x, E) for each fact x = E or E = x where E does not mention x."""
    for fact in facts:
        for part in conjuncts(fact):
            for name, value in (part.args, part.args[::-1]) if part.op is Op.EQUAL else ():
                if is_name(name) and name.value not in value.free:
                    yield name, value
