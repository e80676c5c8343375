"""Encodes formulas over values of bounded size, to search for counterexamples.

No proof of a sequent rests on it. `sat` gives candidate values, which `prover/models.py` confirms. `unsat` rules out
values of every size only if the encoding is exact. So code that leaves values out must set `templates.restricted`, and
code that may change the meaning of a formula must add to `approximations`.
"""

from collections.abc import Callable, Iterator

from obligato.languages.eventb.engine.encode.formulas import Encoder
from obligato.languages.eventb.engine.encode.scope import Scope, Shapes
from obligato.languages.eventb.engine.encode.templates import Listed, Solution, Template, Templates, literal
from obligato.languages.eventb.engine.encode.values import (
    Case,
    Compound,
    Conditional,
    Environment,
    Pair,
    SetValue,
    Value,
    Whole,
    as_set,
    as_term,
    every,
    is_listing,
    just,
    paired,
    some,
)
from obligato.languages.eventb.semantics.shapes import is_name
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, Op
from obligato.languages.eventb.syntax.formula.types import BOOL, INT, Power, Product, Type
from obligato.smt import terms
from obligato.smt.quantifiers import exists
from obligato.smt.terms import FALSE, ONE, TRUE, ZERO, Term, all_of, at_most, both, implies, integer

_LONGEST_LISTED_INTERVAL = 64
_MOST_QUANTIFIED_BITS = 64
_LARGEST_EXPONENT = 16
_LONGEST_UNNAMED_TERM = 300


class TooLarge(Exception):
    """The encoding would take more work than it was allowed."""


class Bounded(Encoder):
    def __init__(self, scope: Scope, shapes: Shapes, work: int) -> None:
        super().__init__()
        self.scope, self.shapes, self.work = scope, shapes, work
        self.templates = Templates(self.script, scope, shapes)
        self.constants: dict[str, Template] = {}
        """The expression that a template reads back from a solution mentions only the constants before it."""
        self.shared: dict[Term, Term] = {}
        """This gives the constant that stands for each long term, so that the term is written only once."""
        self.approximations = 0
        """This counts the terms that were given although they need not mean what their formula does."""

    def spend(self, work: int = 1) -> None:
        self.work -= work
        if self.work < 0:
            raise TooLarge

    def declare(self, formula: Formula) -> None:
        for use in filter(is_name, formula.free.values()):
            self.constant(use.value, make.type_of(use))

    def constant(self, name: str, type_: Type) -> Value:
        if name not in self.constants:
            self.constants[name] = self._template(name, type_)
        return self.constants[name].value

    def _template(self, name: str, type_: Type) -> Template:
        templates, shapes = self.templates, self.shapes
        for names in shapes.enumerations.values():
            if name in names:
                return templates.known(integer(names.index(name)), type_)
        if name in shapes.definitions:
            _, definition = shapes.definitions[name]
            self.declare(definition)
            return Template(self.value(definition, {}), lambda _: definition)
        if not isinstance(type_, Power):
            return templates.of_type(type_)
        element = type_.element
        listed = templates.of_set(element, name in shapes.functions)
        if name in shapes.domains and isinstance(element, Product) and templates.count_of(element.left) == float("inf"):
            return self._mostly_constant(shapes.domains[name], element, listed)
        if self.scope.infinite and name not in shapes.functions and templates.count_of(element) == float("inf"):
            return self._maybe_cofinite(element, listed)
        return listed

    def _mostly_constant(self, domain: Formula, element: Product, exceptions: Template) -> Template:
        """Return a function of the form (A × {d}) <+ {…}, which is total however large A is."""
        self.declare(domain)
        usual = self.templates.of_type(element.right)
        only = Compound(element.right, Op.EXTENSION, (usual.value,))
        constant = Compound(element, Op.PRODUCT, (self.value(domain, {}), only))

        def read(solution: Solution) -> Formula:
            base = make.product(domain, make.extension([usual.read(solution)], element.right))
            pairs = exceptions.read(solution)
            return make.closed(Op.OVERRIDE, base, pairs) if pairs.args else base

        return Template(Compound(element, Op.OVERRIDE, (constant, exceptions.value)), read)

    def _maybe_cofinite(self, element: Type, listed: Template) -> Template:
        """Return a set that is either the listed one or its complement."""
        switch, whole = self.templates.switch(), make.NATURALS if element == INT else make.type_expression(element)
        others = Compound(element, Op.SET_MINUS, (self.value(whole, {}), listed.value))

        def read(solution: Solution) -> Formula:
            few = listed.read(solution)
            if not solution[switch]:
                return few
            return make.closed(Op.SET_MINUS, whole, few) if few.args else whole

        return Template(Conditional(element, switch, others, as_set(listed.value)), read)

    def values_of(self, type_: Type) -> list[Case]:
        if isinstance(type_, Product):
            return paired(self.values_of(type_.left), lambda: self.values_of(type_.right))
        if isinstance(type_, Power):
            return self._subsets_of(type_.element)
        if type_ == BOOL or type_.name in self.templates.capacities:
            literals = self.templates.literals(type_)
            self.spend(len(literals))
            return literals
        variable = self.fresh_variable(terms.INT)
        return [Case((variable,), TRUE if type_ == INT else at_most(ZERO, variable), variable)]

    def _subsets_of(self, element: Type) -> list[Case]:
        if self.templates.count_of(element) <= _MOST_QUANTIFIED_BITS:
            slots = self.templates.literals(element)
        else:
            self.approximations += 1
            slots = [case for _ in range(min(self.scope.size, 3)) for case in self.values_of(element)]
        bits = [self.fresh_variable(terms.BOOL) for _ in slots]
        entries = tuple(Case((), both(bit, slot.guard), slot.value) for bit, slot in zip(bits, slots, strict=True))
        return [Case((*bits, *(v for slot in slots for v in slot.variables)), TRUE, Listed(element, entries))]

    def runs_through(self, members: SetValue) -> bool:
        return True

    def breadth(self, members: SetValue) -> int:
        cases = self.cases(members)
        return len(cases) + (0 if is_listing(cases) else 10**6)

    def member(self, x: Value, members: SetValue) -> Term:
        self.spend()
        if not isinstance(members, Listed):
            return super().member(x, members)
        if members.by_literal is not None and (key := literal(x)) is not None:
            return members.by_literal.get(key, FALSE)
        return some(self.cases(members), lambda member: self.equal(x, member))

    def cases(self, members: SetValue) -> list[Case]:
        if isinstance(members, Listed):
            self.spend(len(members.entries))
            return list(members.entries)
        if isinstance(members, Compound) and members.op is Op.INTERVAL:
            low, high = (as_term(end).number for end in members.operands)
            if low is not None and high is not None and high - low < _LONGEST_LISTED_INTERVAL:
                return [case for number in range(low, high + 1) for case in just(integer(number))]
        return self.values_of(members.element) if isinstance(members, Whole) else super().cases(members)

    def holds(self, claim: Formula, environment: Environment) -> Term:
        term = super().holds(claim, environment)
        self.spend(1 + len(term.text) // 2_000)
        return term

    def value(self, expression: Formula, environment: Environment) -> Value:
        value = super().value(expression, environment)
        if not isinstance(value, Term) or value.free or len(value.text) <= _LONGEST_UNNAMED_TERM:
            return value
        if value not in self.shared:
            self.shared[value] = self.script.call(f"shared{len(self.shared)}", value.sort)
            self.script.require(terms.equal(self.shared[value], value))
        return self.shared[value]

    def chosen(self, type_: Type, exists: Term, fits: Callable[[Value], Term]) -> Value:
        """Return a new unknown that fits, if anything does."""
        value = self.templates.of_type(type_).value
        demand = implies(exists, fits(value))
        if demand.free:
            self.approximations += 1
        else:
            self.script.require(demand)
        return value

    def chosen_image(self, relation: SetValue, argument: Value) -> Value:
        there = self.in_domain(argument, relation)
        return self.chosen(relation.ends.right, there, lambda image: self.member(Pair(argument, image), relation))

    def measure(self, op: Op, members: SetValue) -> Term:
        cases = self.cases(members)
        if is_listing(cases):
            self.spend(len(cases) ** 2 // 4)
            return self.measure_listing(op, cases)
        if op is Op.FINITE:
            limit = self.fresh_variable(terms.INT)

            def is_small(x: Value) -> Term:
                return all_of(both(at_most(terms.minus(limit), n), at_most(n, limit)) for n in self._integers_in(x))

            return exists([limit], every(cases, is_small))
        self.templates.restricted = True
        if op is Op.CARD:
            copy = self.chosen(Power(members.element), TRUE, lambda other: self.equal(other, members))
            return self.measure(op, as_set(copy))

        def is_extreme(best: Value) -> Term:
            def is_no_better(x: Value) -> Term:
                low, high = (best, x) if op is Op.MIN else (x, best)
                return at_most(as_term(low), as_term(high))

            return both(self.member(best, members), every(self.cases(members), is_no_better))

        return as_term(self.chosen(INT, some(cases), is_extreme))

    def _integers_in(self, value: Value) -> Iterator[Term]:
        if isinstance(value, Pair):
            yield from self._integers_in(value.left)
            yield from self._integers_in(value.right)
        elif isinstance(value, SetValue):
            self.approximations += 1
        elif value.sort == terms.INT:
            yield value

    def power(self, base: Term, exponent: Term) -> Term:
        self.templates.restricted = True
        if exponent.free:
            self.approximations += 1
        else:
            self.script.require(at_most(exponent, integer(_LARGEST_EXPONENT)))
        result = ONE
        for times in range(1, _LARGEST_EXPONENT + 1):
            result = terms.ite(terms.equal(exponent, integer(times)), terms.multiply(*[base] * times), result)
        return result
