"""Recognises common shapes of predicates, such as equations and implications. It matches syntax, and proves nothing."""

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
    """Return (MIN, S) for ∃b·∀x·x ∈ S ⇒ b ≤ x, and (MAX, S) for the same with ≥, written either way round."""
    if claim.op is not Op.EXISTS:
        return None
    inner = claim.args[0]
    if inner.op is not Op.FORALL or inner.args[0].op is not Op.IMPLIES:
        return None
    if len(claim.bound) != 1 or len(inner.bound) != 1:
        return None
    bound, member = claim.bound[0], inner.bound[0]
    premise, order = inner.args[0].args
    if premise.op is not Op.IN or premise.args[0] != member or order.op not in (Op.AT_MOST, Op.AT_LEAST):
        return None
    members, names = premise.args[1], {bound.value, member.value}
    if len(names) < 2 or not names.isdisjoint(members.free) or order.args not in ((bound, member), (member, bound)):
        return None
    is_lower_bound = (order.op is Op.AT_MOST) == (order.args[0] == bound)
    return Op.MIN if is_lower_bound else Op.MAX, members


def premises_of(claim: Formula) -> tuple[list[Formula], Formula]:
    """Return the premises and the conclusion of an implication: ([P, Q, R], S) for P ∧ Q ⇒ (R ⇒ S)."""
    premises: list[Formula] = []
    while claim.op is Op.IMPLIES:
        premises, claim = premises + conjuncts(claim.args[0]), claim.args[1]
    return premises, claim


def atoms(claim: Formula, into_binders: bool = False) -> Iterator[Formula]:
    """Yield the predicates that the connectives join. A quantified one is yielded whole, unless `into_binders`."""
    if claim.op in CONNECTIVES or (into_binders and claim.op in QUANTIFIERS):
        yield from (atom for arg in claim.args for atom in atoms(arg, into_binders))
    elif not claim.type:
        yield claim


def unbound_parts(formula: Formula, bound: frozenset[str] = frozenset()) -> Iterator[Formula]:
    """Yield the subformulas that mention no variable that is bound around them."""
    if bound.isdisjoint(formula.free):
        yield formula
    for arg in formula.args:
        yield from unbound_parts(arg, bound.union(variable.value for variable in formula.bound))


def is_name(expression: Formula) -> bool:
    """Return whether the expression is a constant, variable or parameter. A carrier set does not count."""
    return expression.op is Op.IDENTIFIER and not is_type_expression(expression)


def declared_functions(facts: Iterable[Formula]) -> dict[str, Formula]:
    """Return, for each identifier that the facts put in a set of functions such as S → T, the first such set."""
    functions: dict[str, Formula] = {}
    for fact in facts:
        for part in conjuncts(fact):
            if part.op is Op.IN and is_name(part.args[0]) and part.args[1].op in FUNCTION_ARROWS:
                functions.setdefault(part.args[0].value, part.args[1])
    return functions


def equations(facts: Iterable[Formula]) -> Iterator[tuple[Formula, Formula]]:
    """Yield (x, E) for each fact x = E or E = x in which E does not mention x."""
    for fact in facts:
        for part in conjuncts(fact):
            if part.op is not Op.EQUAL:
                continue
            for name, value in (part.args, part.args[::-1]):
                if is_name(name) and name.value not in value.free:
                    yield name, value
