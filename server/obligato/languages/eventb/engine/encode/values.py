"""Defines the symbolic values of both encodings.

A pair is its two halves and a set is a description, so neither needs an SMT sort.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from obligato.languages.eventb.syntax.formula.tree import Formula, Op
from obligato.languages.eventb.syntax.formula.types import Power, Product, Type, pair_of
from obligato.smt import terms
from obligato.smt.quantifiers import exists, forall
from obligato.smt.terms import FALSE, TRUE, Term


@dataclass(frozen=True, eq=False)
class Pair:
    left: "Value"
    right: "Value"


@dataclass(frozen=True, eq=False)
class SetValue:
    element: Type

    @property
    def ends(self) -> Product:
        """Return the types of the two sides of a relation."""
        return pair_of(Power(self.element))


Value: TypeAlias = Term | Pair | SetValue
Environment: TypeAlias = Mapping[str, Value]


@dataclass(frozen=True, eq=False)
class Whole(SetValue):
    """The set of every value of the type."""


@dataclass(frozen=True, eq=False)
class Compound(SetValue):
    op: Op
    operands: tuple[Value, ...] = ()
    operand_types: tuple[Type, ...] = ()

    @property
    def sets(self) -> list[SetValue]:
        return [as_set(operand) for operand in self.operands]


@dataclass(frozen=True, eq=False)
class Comprehension(SetValue):
    """A set of the form {x·P∣E}, ⋃x·P∣E or ⋂x·P∣E, with the values of its free variables."""

    formula: Formula
    environment: Environment


@dataclass(frozen=True, eq=False)
class Conditional(SetValue):
    condition: Term
    then: SetValue
    otherwise: SetValue


class Case(NamedTuple):
    """Some members of a set: `value`, at every choice of the variables that satisfies the guard."""

    variables: tuple[Term, ...]
    guard: Term
    value: Value


# Which kind of value an operand has follows from its Event-B type, which Python's types cannot express.


def as_term(value: Value) -> Term:
    if not isinstance(value, Term):
        raise TypeError(f"{value} is not a number, Boolean or member of a carrier set")
    return value


def as_pair(value: Value) -> Pair:
    if not isinstance(value, Pair):
        raise TypeError(f"{value} is not a pair")
    return value


def as_set(value: Value) -> SetValue:
    if not isinstance(value, SetValue):
        raise TypeError(f"{value} is not a set")
    return value


def just(value: Value, guard: Term = TRUE) -> list[Case]:
    """Return the one case of this value, or no case if the guard is false."""
    return [] if guard is FALSE else [Case((), guard, value)]


def chained(cases: Iterable[Case], then: Callable[[Value], Iterable[Case]]) -> list[Case]:
    """Return the cases that `then` makes of each value, under the variables and guards of both."""
    return [
        Case(outer.variables + inner.variables, terms.both(outer.guard, inner.guard), inner.value)
        for outer in cases
        for inner in then(outer.value)
    ]


def mapped(cases: Iterable[Case], change: Callable[[Value], Value]) -> list[Case]:
    return [case._replace(value=change(case.value)) for case in cases]


def where(cases: Iterable[Case], test: Callable[[Value], Term]) -> list[Case]:
    return chained(cases, lambda value: just(value, test(value)))


def paired(lefts: Iterable[Case], rights: Callable[[], Iterable[Case]]) -> list[Case]:
    return chained(lefts, lambda left: mapped(rights(), lambda right: Pair(left, right)))


def some(cases: Iterable[Case], test: Callable[[Value], Term] = lambda _: TRUE) -> Term:
    """Return a term that says that some value of the cases passes the test."""
    return terms.any_of(exists(case.variables, terms.both(case.guard, test(case.value))) for case in cases)


def every(cases: Iterable[Case], test: Callable[[Value], Term]) -> Term:
    """Return a term that says that every value of the cases passes the test."""
    return terms.all_of(forall(case.variables, terms.implies(case.guard, test(case.value))) for case in cases)


def is_listing(cases: Iterable[Case]) -> bool:
    """Return whether each case is a single value, so that no quantifier is needed."""
    return not any(case.variables for case in cases)


def conditional(condition: Term, then: Value, otherwise: Value) -> Value:
    if condition is TRUE or condition is FALSE:
        return then if condition is TRUE else otherwise
    if isinstance(then, Term):
        return terms.ite(condition, then, as_term(otherwise))
    if isinstance(then, SetValue):
        return Conditional(then.element, condition, then, as_set(otherwise))
    other = as_pair(otherwise)
    return Pair(conditional(condition, then.left, other.left), conditional(condition, then.right, other.right))


def first_of(cases: list[Case]) -> Value:
    """Return the value of the first case of a listing that applies, or else of the last."""
    value = cases[-1].value
    for case in reversed(cases[:-1]):
        value = conditional(case.guard, case.value, value)
    return value
