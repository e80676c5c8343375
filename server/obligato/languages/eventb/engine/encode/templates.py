"""Makes unknown values of bounded size from Boolean and integer constants, and reads them back as expressions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count
from math import prod
from typing import NamedTuple

from obligato.languages.eventb.engine.encode.scope import Scope, Shapes
from obligato.languages.eventb.engine.encode.values import Case, Pair, SetValue, Value, just, paired
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula
from obligato.languages.eventb.syntax.formula.types import BOOL, INT, Basic, Power, Product, Type
from obligato.smt import terms
from obligato.smt.script import Script, symbol
from obligato.smt.terms import FALSE, ONE, TRUE, ZERO, Term, at_most, both, integer, less

_LARGEST_TABLE = 1_000
Solution = Mapping[Term, int]


@dataclass(frozen=True, eq=False)
class Listed(SetValue):
    entries: tuple[Case, ...]

    @cached_property
    def by_literal(self) -> dict[object, Term] | None:
        """Return each member's guard, or None unless the members are distinct literals."""
        table = {literal(entry.value): entry.guard for entry in self.entries}
        return table if None not in table and len(table) == len(self.entries) else None


def literal(value: Value) -> object:
    """Return a key for a value that is a literal, and None for any other."""
    if isinstance(value, Pair):
        halves = literal(value.left), literal(value.right)
        return None if None in halves else halves
    return value.text if isinstance(value, Term) and (value.number is not None or value in (TRUE, FALSE)) else None


class Template(NamedTuple):
    """An unknown value, and how to read it from the solver's solution."""

    value: Value
    read: Callable[[Solution], Formula]


def member_name(carrier: str, index: int) -> str:
    """Return what a member of a carrier set is called in a reading. No model can have such an identifier."""
    return f"{carrier}#{index}"


class Templates:
    """Makes the unknowns of one query. A member of a carrier set is an integer from 0."""

    def __init__(self, script: Script, scope: Scope, shapes: Shapes) -> None:
        self.script, self.scope, self.serial = script, scope, count()
        self.unknowns: list[Term] = []
        self.switches: list[Term] = []
        """Each of these Boolean unknowns puts a member in a set."""
        self.numbers: list[Term] = []
        self.restricted = False
        """Some values of a type have been left out, so `unsat` does not rule out larger ones."""
        self.sizes: dict[str, Term] = {}
        self.capacities: dict[str, int] = {}
        for name, named in shapes.carriers.items():
            if name in shapes.enumerations:
                self.capacities[name] = len(shapes.enumerations[name])
                self.sizes[name] = integer(self.capacities[name])
                continue
            self.restricted = True
            if name in shapes.finite or not scope.infinite:
                self.capacities[name] = max(named + scope.size - 1, scope.size)
                size = self.sizes[name] = self.unknown(terms.INT, f"size.{symbol(name)}")
                script.require(both(at_most(ONE, size), at_most(size, integer(self.capacities[name]))))

    def unknown(self, sort: str, name: str = "") -> Term:
        self.unknowns.append(self.script.call(name or f"u{next(self.serial)}", sort))
        return self.unknowns[-1]

    def switch(self) -> Term:
        self.switches.append(self.unknown(terms.BOOL))
        return self.switches[-1]

    def count_of(self, type_: Type) -> float:
        """Return how many literals a type has at most. Sets are not literals."""
        if isinstance(type_, Product):
            return prod(map(self.count_of, type_))
        if isinstance(type_, Power):
            return float("inf")
        return 2 if type_ == BOOL else self.capacities.get(type_.name, float("inf"))

    def literals(self, type_: Type) -> list[Case]:
        if isinstance(type_, Product):
            return paired(self.literals(type_.left), lambda: self.literals(type_.right))
        if isinstance(type_, Power):
            raise TypeError("a set is not a literal")
        if type_ == BOOL:
            return just(FALSE) + just(TRUE)
        size, indices = self.sizes[type_.name], map(integer, range(self.capacities[type_.name]))
        return [Case((), less(index, size) if index.number else TRUE, index) for index in indices]

    def known(self, value: Value, type_: Type) -> Template:
        """Return the template of a literal, or of a value that is made of existing unknowns."""

        return Template(value, partial(_read, value, type_))

    def of_type(self, type_: Type) -> Template:
        if isinstance(type_, Product):
            return _pair_template(self.of_type(type_.left), self.of_type(type_.right))
        if isinstance(type_, Power):
            return self.of_set(type_.element)
        term = self.unknown(terms.BOOL if type_ == BOOL else terms.INT)
        if type_ != BOOL:
            self.numbers.append(term)
        if type_ not in (INT, BOOL):
            size = self.sizes.get(type_.name)
            self.script.require(both(at_most(ZERO, term), less(term, size) if size else TRUE))
        return self.known(term, type_)

    def of_set(self, element: Type, functional: bool = False) -> Template:
        """Return an unknown set: a switch for each possible member if those are few, or else a few unknown members."""
        if functional and isinstance(element, Product) and self.count_of(element.left) <= _LARGEST_TABLE:
            rows = [
                (case.guard, _pair_template(self.known(case.value, element.left), self.of_type(element.right)))
                for case in self.literals(element.left)
            ]
        elif self.count_of(element) <= _LARGEST_TABLE:
            rows = [(case.guard, self.known(case.value, element)) for case in self.literals(element)]
        else:
            self.restricted = True
            rows = [(TRUE, self.of_type(element)) for _ in range(self.scope.size)]
        switches = [self.switch() for _ in rows]
        for switch, (exists, _) in zip(switches, rows, strict=True):
            self.script.require(terms.implies(switch, exists))
        members = [member for _, member in rows]

        def read(solution: Solution) -> Formula:
            present = [member.read(solution) for on, member in zip(switches, members, strict=True) if solution[on]]
            return make.extension(dict.fromkeys(present), element)

        entries = tuple(Case((), on, member.value) for on, member in zip(switches, members, strict=True))
        return Template(Listed(element, entries), read)


def _pair_template(left: Template, right: Template) -> Template:
    return Template(
        Pair(left.value, right.value), lambda solution: make.maplet(left.read(solution), right.read(solution))
    )


def _read(value: Value, type_: Type, solution: Solution) -> Formula:
    """Return what a value that holds no set is in the solution."""
    match value, type_:
        case Pair(left, right), Product(left_type, right_type):
            return make.maplet(_read(left, left_type, solution), _read(right, right_type, solution))
        case Term() as term, Basic(name):
            number = solution.get(term, term.number if term.number is not None else int(term is TRUE))
            if type_ in (INT, BOOL):
                return make.number(number) if type_ == INT else make.boolean(bool(number))
            return make.identifier(member_name(name, number), type_)
    raise TypeError(f"{value} is not a value of type {type_} that holds no set")
