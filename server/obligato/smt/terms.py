"""SMT-LIB terms. The constructors fold constants and keep predicates in negation normal form."""

import operator
from collections.abc import Callable, Iterable, Iterator
from math import prod

BOOL, INT = "Bool", "Int"
AND, OR, NOT, FORALL, EXISTS, ITE = "and", "or", "not", "forall", "exists", "ite"
EQUIVALENT = "equivalent"
DUALS = {AND: OR, OR: AND, FORALL: EXISTS, EXISTS: FORALL}
NO_VARIABLES: frozenset["Term"] = frozenset()
ORDERS: dict[str, Callable[[int, int], bool]] = {"<": operator.lt, "<=": operator.le}


class Term:
    """Terms are equal if they are spelt alike. A quantifier's operands are its body and then its trigger's terms."""

    __slots__ = ("args", "bound", "free", "head", "number", "sort", "text")

    def __init__(self, head: str, sort: str, args: tuple["Term", ...] = (), bound: tuple["Term", ...] = ()) -> None:
        self.head, self.sort, self.args, self.bound = head, sort, args, bound
        self.number: int | None = None
        free = NO_VARIABLES
        for arg in args:
            if arg.free:
                free = free | arg.free if free else arg.free
        self.free: frozenset[Term] = free.difference(bound) if bound else free
        self.text: str = spelling(head, args, bound) if args else head

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __repr__(self) -> str:
        return self.text


def spelling(head: str, args: tuple[Term, ...], bound: tuple[Term, ...]) -> str:
    if not bound:
        return f"({AND if head == EQUIVALENT else head} {' '.join([arg.text for arg in args])})"
    body, *trigger = (arg.text for arg in args)
    declared = " ".join([f"({variable.text} {variable.sort})" for variable in bound])
    if trigger:
        body = f"(! {body} :pattern ({' '.join(trigger)}))"
    return f"({head} ({declared}) {body})"


TRUE, FALSE = Term("true", BOOL), Term("false", BOOL)


def variable(name: str, sort: str) -> Term:
    term = Term(name, sort)
    term.free = frozenset({term})
    return term


def subterms(root: Term) -> Iterator[Term]:
    pending = [root]
    while pending:
        yield (term := pending.pop())
        pending.extend(term.args)


def truth(value: bool) -> Term:
    return TRUE if value else FALSE


def integer(value: int) -> Term:
    term = Term(str(value) if value >= 0 else f"(- {-value})", INT)
    term.number = value
    return term


ZERO, ONE = integer(0), integer(1)


def junction(head: str, parts: Iterable[Term]) -> Term:
    neutral, absorbing = (TRUE, FALSE) if head == AND else (FALSE, TRUE)
    kept: dict[str, Term] = {}
    for part in parts:
        if part is absorbing:
            return absorbing
        if part.head == head:
            kept.update((arg.text, arg) for arg in part.args)
        elif part is not neutral:
            kept[part.text] = part
    return Term(head, BOOL, tuple(kept.values())) if len(kept) > 1 else next(iter(kept.values()), neutral)


def all_of(parts: Iterable[Term]) -> Term:
    return junction(AND, parts)


def any_of(parts: Iterable[Term]) -> Term:
    return junction(OR, parts)


def both(*parts: Term) -> Term:
    return junction(AND, parts)


def equivalent(one: Term, other: Term) -> Term:
    """Two ways to say one thing. Whether it is affirmed or denied, the solver learns both."""
    return next((part for part in (one, other) if part in (TRUE, FALSE)), None) or Term(EQUIVALENT, BOOL, (one, other))


def negate(term: Term) -> Term:
    head = term.head
    if term is TRUE or term is FALSE:
        return truth(term is FALSE)
    if head == NOT:
        return term.args[0]
    if term.bound:
        return Term(DUALS[head], BOOL, (negate(term.args[0]),), term.bound)
    if head in DUALS or head == EQUIVALENT:
        return Term(DUALS.get(head, head), BOOL, tuple([negate(arg) for arg in term.args]))
    return Term(NOT, BOOL, (term,))


def implies(premise: Term, conclusion: Term) -> Term:
    return any_of((negate(premise), conclusion))


def iff(one: Term, other: Term) -> Term:
    if any(f"({quantifier} " in side.text for side in (one, other) for quantifier in (FORALL, EXISTS)):
        return both(implies(one, other), implies(other, one))
    return equal(one, other)


def equal(one: Term, other: Term) -> Term:
    if one == other:
        return TRUE
    if one.number is not None and other.number is not None:
        return FALSE
    if one in (TRUE, FALSE) and other in (TRUE, FALSE):
        return FALSE
    return Term("=", BOOL, (one, other))


def distinct(terms: list[Term]) -> Term:
    return Term("distinct", BOOL, tuple(terms)) if len(terms) > 1 else TRUE


def ite(condition: Term, then: Term, otherwise: Term) -> Term:
    if condition is TRUE or then == otherwise:
        return then
    return otherwise if condition is FALSE else Term(ITE, then.sort, (condition, then, otherwise))


def compare(order: str, left: Term, right: Term) -> Term:
    if left.number is not None and right.number is not None:
        return truth(ORDERS[order](left.number, right.number))
    return Term(order, BOOL, (left, right))


def less(left: Term, right: Term) -> Term:
    return compare("<", left, right)


def at_most(left: Term, right: Term) -> Term:
    return compare("<=", left, right)


def add(*terms: Term) -> Term:
    constant = sum(term.number for term in terms if term.number is not None)
    rest = [term for term in terms if term.number is None]
    rest += [integer(constant)] if constant or not rest else []
    return Term("+", INT, tuple(rest)) if len(rest) > 1 else rest[0]


def minus(term: Term) -> Term:
    return Term("-", INT, (term,)) if term.number is None else integer(-term.number)


def multiply(*terms: Term) -> Term:
    constant = prod(term.number for term in terms if term.number is not None)
    rest = [term for term in terms if term.number is None]
    rest = [integer(constant), *rest] if constant != 1 or not rest else rest
    return Term("*", INT, tuple(rest)) if len(rest) > 1 else rest[0]


def rebuilt(term: Term, args: list[Term]) -> Term:
    """Return the term's operator, which must not be a quantifier, applied to other operands."""
    match term.head:
        case "and" | "or":
            return junction(term.head, args)
        case "not":
            return negate(args[0])
        case "=":
            return equal(*args)
        case "ite":
            return ite(*args)
        case "<" | "<=":
            return compare(term.head, *args)
        case "+":
            return add(*args)
        case "equivalent":
            return equivalent(*args)
    return Term(term.head, term.sort, tuple(args))
