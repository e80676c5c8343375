"""Translates predicates and expressions. What an identifier or a cardinality stands for is left to a subclass."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import combinations, count
from typing import NamedTuple

from obligato.languages.eventb.engine.encode.sets import SetTheory, is_extension
from obligato.languages.eventb.engine.encode.values import (
    Case,
    Compound,
    Comprehension,
    Environment,
    Pair,
    SetValue,
    Value,
    Whole,
    as_pair,
    as_set,
    as_term,
    every,
    just,
)
from obligato.languages.eventb.semantics.shapes import premises_of
from obligato.languages.eventb.syntax.formula.make import is_type_expression, type_of
from obligato.languages.eventb.syntax.formula.tree import NEGATED_RELATIONS, Formula, Op, conjuncts
from obligato.languages.eventb.syntax.formula.types import Power, Product, Type, element_of
from obligato.smt import terms
from obligato.smt.quantifiers import exists, forall
from obligato.smt.script import Script
from obligato.smt.terms import FALSE, INT, ONE, TRUE, ZERO, Term, all_of, any_of, at_most, both, less, negate

_LARGEST_UNFOLDED_EXPONENT = 12
_LARGEST_COMPUTED_POWER_BITS = 10_000


class Binding(NamedTuple):
    variables: tuple[Term, ...]
    guard: Term
    environment: Environment


Unbound = dict[str, Formula]


class Encoder(SetTheory):
    """What both encodings share.

    Outside its domain a partial operator has some value, on which no well-defined formula depends.
    """

    def __init__(self) -> None:
        self.script = Script()
        self.serial = count()

    @abstractmethod
    def constant(self, name: str, type_: Type) -> Value: ...

    @abstractmethod
    def measure(self, op: Op, members: SetValue) -> Term:
        """Return the term for finite, card, min or max of the set."""

    @abstractmethod
    def power(self, base: Term, exponent: Term) -> Term: ...

    def runs_through(self, members: SetValue) -> bool:
        """Return whether a variable that is confined to this set should range over its cases."""
        return False

    def fresh_variable(self, sort: str) -> Term:
        return terms.variable(f"?{next(self.serial)}", sort)

    def holds(self, claim: Formula, environment: Environment) -> Term:
        """Return the term for a predicate."""
        op, args = claim.op, claim.args
        match op:
            case Op.TRUTH | Op.FALSITY:
                return terms.truth(op is Op.TRUTH)
            case Op.AND:
                return all_of(self.holds(arg, environment) for arg in args)
            case Op.OR:
                return any_of(self.holds(arg, environment) for arg in args)
            case Op.NOT:
                return negate(self.holds(args[0], environment))
            case Op.IMPLIES:
                premise = self.holds(args[0], environment)
                return TRUE if premise is FALSE else terms.implies(premise, self.holds(args[1], environment))
            case Op.IFF:
                return terms.iff(self.holds(args[0], environment), self.holds(args[1], environment))
            case Op.EXISTS:
                bindings = self.bindings(_unbound_of(claim), conjuncts(args[0]), environment)
                return any_of(exists(binding.variables, binding.guard) for binding in bindings)
            case Op.FORALL:
                premises, body = premises_of(args[0])
                return all_of(
                    forall(variables, terms.implies(guard, self.holds(body, inner)))
                    for variables, guard, inner in self.bindings(_unbound_of(claim), premises, environment)
                )
        values = [self.value(arg, environment) for arg in args]
        if op in NEGATED_RELATIONS:
            return negate(self.atom(NEGATED_RELATIONS[op], values))
        return self.atom(op, values)

    def atom(self, op: Op, values: list[Value]) -> Term:
        first, last = values[0], values[-1]
        match op:
            case Op.EQUAL:
                return self.equal(first, last)
            case Op.LESS | Op.AT_MOST:
                return (less if op is Op.LESS else at_most)(as_term(first), as_term(last))
            case Op.GREATER | Op.AT_LEAST:
                return (less if op is Op.GREATER else at_most)(as_term(last), as_term(first))
            case Op.IN:
                return self.member(first, as_set(last))
            case Op.SUBSET:
                return self.subset(as_set(first), as_set(last))
            case Op.PROPER_SUBSET:
                return both(self.subset(as_set(first), as_set(last)), negate(self.subset(as_set(last), as_set(first))))
            case Op.FINITE:
                return self._measured(op, as_set(first))
        assert op is Op.PARTITION, op
        return self.partition(as_set(first), [as_set(part) for part in values[1:]])

    def partition(self, whole: SetValue, parts: list[SetValue]) -> Term:
        covers = self.subset(whole, Compound(whole.element, Op.UNION, tuple(parts)))
        singles = [self.cases(part) for part in parts if is_extension(part)]
        points = [cases[0].value for cases in singles if len(cases) == 1]
        if len(points) == len(parts) and all(isinstance(point, Term) for point in points):
            apart = terms.distinct([as_term(point) for point in points])
        else:
            apart = all_of(self._disjoint(*sorted(two, key=self.breadth)) for two in combinations(parts, 2))
        return both(covers, all_of(self.subset(part, whole) for part in parts), apart)

    def _disjoint(self, one: SetValue, other: SetValue) -> Term:
        return every(self.cases(one), lambda x: negate(self.member(x, other)))

    def value(self, expression: Formula, environment: Environment) -> Value:
        """Return the symbolic value of an expression."""
        op, args, type_ = expression.op, expression.args, type_of(expression)
        if is_type_expression(expression):
            return Whole(element_of(type_))
        if op is Op.IDENTIFIER and expression.value in environment:
            return environment[expression.value]
        if expression.bound:
            return Comprehension(element_of(type_), expression, environment)
        match op:
            case Op.IDENTIFIER:
                return self.constant(expression.value, type_)
            case Op.NUMBER:
                return terms.integer(int(expression.value))
            case Op.TRUE | Op.FALSE:
                return terms.truth(op is Op.TRUE)
            case Op.BOOL_OF:
                return self.holds(args[0], environment)
        values = [self.value(arg, environment) for arg in args]
        match op:
            case Op.MAPLET:
                return Pair(*values)
            case Op.APPLY:
                return self.apply(as_set(values[0]), values[1])
            case Op.CARD | Op.MIN | Op.MAX:
                return self._measured(op, as_set(values[0]))
            case Op.OVERRIDE | Op.COMPOSE | Op.BACK_COMPOSE:
                return _left_nested(op, [as_set(value) for value in values])
        if isinstance(type_, Power):
            return Compound(type_.element, op, tuple(values), tuple(map(type_of, args)))
        return self.arithmetic(op, [as_term(value) for value in values])

    def _measured(self, op: Op, members: SetValue) -> Term:
        """Return finite, card, min or max of the set, directly for an interval or a set extension."""
        if isinstance(members, Compound) and members.op is Op.INTERVAL:
            low, high = map(as_term, members.operands)
            size = terms.ite(at_most(low, high), terms.add(high, terms.minus(low), ONE), ZERO)
            return {Op.FINITE: TRUE, Op.CARD: size, Op.MIN: low, Op.MAX: high}[op]
        if is_extension(members):
            return self.measure_listing(op, self.cases(members))
        return self.measure(op, members)

    def measure_listing(self, op: Op, listing: list[Case]) -> Term:
        """Return finite, card, min or max of a set whose possible members are listed, perhaps with repeats."""
        if op is Op.FINITE:
            return TRUE
        counts = []
        for index, (_, guard, value) in enumerate(listing):
            if op is Op.CARD:
                beaten = any_of(both(rival.guard, self.equal(rival.value, value)) for rival in listing[:index])
            else:
                sides = [(rival.guard, [as_term(rival.value), as_term(value)]) for rival in listing[index + 1 :]]
                beaten = any_of(both(there, less(*(two if op is Op.MIN else two[::-1]))) for there, two in sides)
            counts.append(both(guard, negate(beaten)))
        if op is Op.CARD:
            return terms.add(*(terms.ite(counted, ONE, ZERO) for counted in counts))
        # The first member that no later one beats is beaten by no earlier one either.
        best = as_term(listing[-1].value) if listing else ZERO
        for unbeaten, case in zip(counts[-2::-1], listing[-2::-1], strict=True):
            best = terms.ite(unbeaten, as_term(case.value), best)
        return best

    def arithmetic(self, op: Op, operands: list[Term]) -> Term:
        a, b = operands[0], operands[-1]
        match op:
            case Op.PLUS:
                return terms.add(*operands)
            case Op.MINUS:
                return terms.add(a, terms.minus(b))
            case Op.NEGATE:
                return terms.minus(a)
            case Op.TIMES:
                return terms.multiply(*operands)
            case Op.DIVIDE:
                # Event-B rounds towards zero, and SMT-LIB keeps the remainder positive.
                mirrored = terms.minus(Term("div", INT, (terms.minus(a), b)))
                return terms.ite(at_most(ZERO, a), Term("div", INT, (a, b)), mirrored)
            case Op.MOD:
                return Term("mod", INT, (a, b))
        assert op is Op.POWER, op
        if b.number is not None and b.number >= 0:
            if a.number is not None and a.number.bit_length() * b.number <= _LARGEST_COMPUTED_POWER_BITS:
                return terms.integer(a.number**b.number)
            if b.number <= _LARGEST_UNFOLDED_EXPONENT:
                return terms.multiply(*[a] * b.number)
        return self.power(a, b)

    def described(self, members: Comprehension, known: Value | None = None, side: int | None = None) -> list[Case]:
        condition, expression = members.formula.args
        unbound, environment = _unbound_of(members.formula), members.environment
        pattern: Formula | None = expression
        if side is not None:
            pattern = expression.args[side] if expression.op is Op.MAPLET else None
        checks: list[tuple[Formula, Value]] = []
        if known is not None and pattern:
            unbound, environment, checks = _matched(pattern, known, unbound, environment)
        cases = []
        for variables, guard, inner in self.bindings(unbound, conjuncts(condition), environment):
            value = known if known is not None and side is None else self.value(expression, inner)
            agrees = [self.equal(self.value(part, inner), wanted) for part, wanted in checks]
            if known is not None and not pattern:
                agrees.append(self.equal(as_pair(value).right if side else as_pair(value).left, known))
            cases.append(Case(variables, both(guard, *agrees), value))
        return [case for case in cases if case.guard is not FALSE]

    def bindings(self, unbound: Unbound, conditions: Sequence[Formula], environment: Environment) -> Iterator[Binding]:
        """Yield the ways to give values to the variables so that the conditions hold."""
        waiting = [condition for condition in conditions if not unbound.keys().isdisjoint(condition.free)]
        guard = all_of(self.holds(condition, environment) for condition in conditions if condition not in waiting)
        if guard is FALSE:
            return
        if not unbound:
            yield Binding((), guard, environment)
            return
        pattern, cases, used = self.generator(unbound, waiting, environment)
        waiting = [condition for condition in waiting if condition is not used]
        for case in cases:
            rest, inner, checks = _matched(pattern, case.value, unbound, environment)
            agrees = all_of(self.equal(self.value(part, inner), wanted) for part, wanted in checks)
            if agrees is not FALSE:
                for variables, deeper, innermost in self.bindings(rest, waiting, inner):
                    yield Binding(case.variables + variables, both(guard, case.guard, agrees, deeper), innermost)

    def generator(
        self, unbound: Unbound, conditions: list[Formula], environment: Environment
    ) -> tuple[Formula, list[Case], Formula | None]:
        """Return a pattern, the values that it runs through, and the condition that those values make true."""
        equations = [condition for condition in conditions if condition.op is Op.EQUAL]
        for equation in equations:
            for pattern, source in (equation.args, equation.args[::-1]):
                if _is_pattern(pattern, unbound) and unbound.keys().isdisjoint(source.free):
                    return pattern, just(self.value(source, environment)), equation
        options = []
        for condition in conditions:
            if condition.op is Op.IN and _is_pattern(condition.args[0], unbound):
                pattern, source = condition.args
                if unbound.keys().isdisjoint(source.free):
                    members = as_set(self.value(source, environment))
                    if self.runs_through(members):
                        options.append((members, condition))
        if options:
            members, condition = min(options, key=lambda option: self.breadth(option[0]))
            return condition.args[0], self.cases(members), condition
        defined = {side.value for equation in equations for side in equation.args if side.op is Op.IDENTIFIER}
        variable = min(unbound.values(), key=lambda variable: variable.value in defined)
        return variable, self.values_of(type_of(variable)), None


def _unbound_of(binder: Formula) -> Unbound:
    return {variable.value: variable for variable in binder.bound}


def _is_pattern(expression: Formula, unbound: Unbound) -> bool:
    """Return whether the unbound variables in the expression are only ever joined by ↦."""
    if expression.op is Op.MAPLET:
        return all(unbound.keys().isdisjoint(arg.free) or _is_pattern(arg, unbound) for arg in expression.args)
    return expression.op is Op.IDENTIFIER and expression.value in unbound


def _matched(
    pattern: Formula, value: Value, unbound: Unbound, environment: Environment
) -> tuple[Unbound, Environment, list[tuple[Formula, Value]]]:
    """Bind the variables of the pattern to the parts of the value.

    Return the variables that are still unbound, the new environment, and the other parts of the pattern, each with the
    value that it must equal.
    """
    unbound, environment, checks = dict(unbound), dict(environment), []
    pending = [(pattern, value)]
    while pending:
        part, wanted = pending.pop()
        if part.op is Op.MAPLET:
            pending += zip(part.args, (as_pair(wanted).left, as_pair(wanted).right), strict=True)
        elif part.op is Op.IDENTIFIER and part.value in unbound:
            del unbound[part.value]
            environment[part.value] = wanted
        else:
            checks.append((part, wanted))
    return unbound, environment, checks


def _left_nested(op: Op, relations: list[SetValue]) -> SetValue:
    """Return an override or composition of many relations as nested ones of two."""
    if op is Op.BACK_COMPOSE:
        op, relations = Op.COMPOSE, relations[::-1]
    result = relations[0]
    for relation in relations[1:]:
        types = (Power(result.element), Power(relation.element))
        result = Compound(Product(result.ends.left, relation.ends.right), op, (result, relation), types)
    return result
