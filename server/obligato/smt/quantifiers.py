"""Builds quantifiers in the shape that solvers instantiate best. Every sort is taken to be non-empty."""

from collections.abc import Iterable, Mapping, Sequence

from obligato.smt import terms
from obligato.smt.terms import AND, BOOL, DUALS, EQUIVALENT, EXISTS, FORALL, NOT, OR, Term

# A function whose name starts so is equality under another name, which lets it serve as a trigger.
EQUALITY_PREFIX = "="
ARITHMETIC = frozenset({"+", "-", "*", "div", "mod"})
LOGIC = frozenset({*DUALS, NOT, EQUIVALENT, terms.ITE, "=", "distinct", *terms.ORDERS})


def forall(variables: Iterable[Term], body: Term) -> Term:
    return quantify(FORALL, tuple(variables), body)


def exists(variables: Iterable[Term], body: Term) -> Term:
    return quantify(EXISTS, tuple(variables), body)


def triggered(variables: Sequence[Term], trigger: Sequence[Term], body: Term) -> Term:
    """Return a ∀ that is instantiated where terms like the trigger's occur, if they can serve as one."""
    if not variables or body.free.isdisjoint(variables):
        return body
    covered = {variable for term in trigger for variable in term.free}
    usable = all(term.args and term.head not in ARITHMETIC and not has_logic(term) for term in trigger)
    if not usable or not covered.issuperset(variables):
        return forall(variables, body)
    return Term(FORALL, BOOL, (body, *trigger), tuple(variables))


def has_logic(term: Term) -> bool:
    return any(part.head in LOGIC for part in terms.subterms(term))


def quantify(kind: str, variables: tuple[Term, ...], body: Term) -> Term:
    variables = tuple([variable for variable in variables if variable in body.free])
    if not variables:
        return body
    spreads, joins = (AND, OR) if kind == FORALL else (OR, AND)
    if body.head == spreads:
        return terms.junction(spreads, [quantify(kind, variables, part) for part in body.args])
    parts = body.args if body.head == joins else (body,)
    for index, part in enumerate(parts):
        others = parts[:index] + parts[index + 1 :]
        if definition := defined_by(part, variables, negated=kind == FORALL):
            return quantify(kind, variables, substitute(terms.junction(joins, others), definition))
    for index, part in enumerate(parts):
        if part.head == kind and len(part.args) == 1 and body.free.isdisjoint(part.bound):
            opened = terms.junction(joins, (*parts[:index], part.args[0], *parts[index + 1 :]))
            if not part.free.isdisjoint(variables):
                return quantify(kind, variables + part.bound, opened)
    outside = [part for part in parts if part.free.isdisjoint(variables)]
    inside = terms.junction(joins, [part for part in parts if not part.free.isdisjoint(variables)])
    if outside:
        return terms.junction(joins, [*outside, quantify(kind, variables, inside)])
    return Term(kind, BOOL, (body,), variables)


def defined_by(literal: Term, variables: tuple[Term, ...], negated: bool) -> dict[Term, Term]:
    """Find the equation for the one-point rule, by which ∃v·v = t ∧ P is P with t for v."""
    if literal.head == EQUIVALENT:
        literal = literal.args[0]
    if (literal.head == NOT) != negated:
        return {}
    atom = literal.args[0] if negated else literal
    if atom.head.startswith(EQUALITY_PREFIX):
        for one, other in (atom.args, atom.args[::-1]):
            if one in variables and one not in other.free:
                return {one: other}
    return {}


def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    if term.free.isdisjoint(values):
        return term
    if not term.args:
        return values[term]
    if not term.bound:
        return terms.rebuilt(term, [substitute(arg, values) for arg in term.args])
    inner = {variable: value for variable, value in values.items() if variable in term.free}
    incoming = {variable for value in inner.values() for variable in value.free}
    for variable in incoming.intersection(term.bound):
        name = variable.text
        while name in term.text or any(name in value.text for value in inner.values()):
            name += "_"
        inner[variable] = terms.variable(name, variable.sort)
    bound = tuple(inner.get(variable, variable) for variable in term.bound)
    body, *trigger = (substitute(arg, inner) for arg in term.args)
    return triggered(bound, trigger, body) if trigger else quantify(term.head, bound, body)
