"""Evaluates a formula, given the values of its identifiers.

It confirms every counterexample, so it must never guess: where it cannot compute an answer, it raises Undecided.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, product
from typing import Any

from obligato.languages.eventb.engine.evaluate import operators
from obligato.languages.eventb.engine.evaluate.operators import OPERATORS
from obligato.languages.eventb.engine.evaluate.values import (
    Member,
    Rule,
    Set,
    Undecided,
    Undefined,
    are_equal,
    collected,
    listed,
    settled,
    storable,
)
from obligato.languages.eventb.semantics.shapes import bounded_set, premises_of
from obligato.languages.eventb.semantics.welldefined import well_definedness
from obligato.languages.eventb.syntax.formula.make import is_type_expression, type_expression, type_of
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, conjuncts
from obligato.languages.eventb.syntax.formula.types import BOOL, INT, Basic, Power, Product, Type, pair_of

Values = Mapping[str, Any]
_MOST_STEPS = 300_000
_SAMPLES = 12
# For `x op E`: whether it bounds x from above, and what to add to E.
_BOUNDS = {Op.LESS: (True, -1), Op.AT_MOST: (True, 0), Op.GREATER: (False, 1), Op.AT_LEAST: (False, 0)}
_POLYMORPHIC_FUNCTIONS = (Op.IDENTITY, Op.FIRST, Op.SECOND)


class Evaluator:
    def __init__(self, carriers: Mapping[str, int | None]) -> None:
        """Take the size of each carrier set, or None for an infinite one."""
        self.carriers: dict[str, Set] = {
            name: Rule(lambda _: True, infinite=True)
            if size is None
            else frozenset(Member(name, index) for index in range(size))
            for name, size in carriers.items()
        }
        self.steps = 0

    def decide(self, claim: Formula, values: Values) -> bool | None:
        """Return whether the claim is well defined and true, or None if that cannot be computed."""
        outcomes = []
        for part in (well_definedness(claim), claim):
            try:
                outcomes.append(self.compute(part, values))
            except Undefined:
                return False
            except Undecided:
                outcomes.append(None)
        if False in outcomes:
            return False
        return None if None in outcomes else True

    def compute(self, formula: Formula, values: Values) -> Any:
        """Return the value of the formula, or raise Undefined or Undecided.

        A quantifier does not look for undefined cases outside its premises.
        """
        self.steps = 0
        return self.value(formula, values)

    def value(self, formula: Formula, values: Values) -> Any:
        op, args = formula.op, formula.args
        self.steps += 1
        if self.steps > _MOST_STEPS:
            raise Undecided
        match op:
            case Op.IDENTIFIER:
                return self.carriers[formula.value] if is_type_expression(formula) else values[formula.value]
            case Op.NUMBER:
                return int(formula.value)
            case Op.AND:
                return not self._any_is(False, ((arg, values) for arg in args))
            case Op.OR:
                return self._any_is(True, ((arg, values) for arg in args))
            case Op.IMPLIES:
                return self._any_is(True, [(Formula(Op.NOT, args[:1]), values), (args[1], values)])
            case Op.EXISTS | Op.FORALL:
                return self.quantified(formula, values)
            case Op.SET_OF:
                return self._comprehension(formula, values)
            case Op.BIG_UNION | Op.BIG_INTER:
                parts = [self.value(args[1], inner) for inner in self.solutions(formula, values)]
                operators.require_defined(op is Op.BIG_UNION or bool(parts))
                return (operators.union if op is Op.BIG_UNION else operators.intersection)(*parts)
            case _ if op in _POLYMORPHIC_FUNCTIONS:
                sources = settled(self.value(type_expression(pair_of(formula.type).left), {}))
                return operators.restrict_domain(sources, OPERATORS[op]())
            case Op.IN if args[1].op is Op.INTERVAL:
                member, low, high = (self.value(arg, values) for arg in (args[0], *args[1].args))
                return low <= member <= high
            case Op.IN | Op.SUBSET if is_type_expression(args[1]):
                return self.value(args[0], values) is not None
        return OPERATORS[op](*[self.value(arg, values) for arg in args])

    def _any_is(self, wanted: bool, claims: Iterable[tuple[Formula, Values]]) -> bool:
        """Return whether some claim has the wanted truth value.

        One that does settles it, even after some that are undecided.
        """
        undecided = False
        for claim, values in claims:
            try:
                if self.value(claim, values) == wanted:
                    return True
            except Undecided:
                undecided = True
                if self.steps > _MOST_STEPS:
                    raise
            except Undefined:
                if undecided:
                    raise Undecided from None
                raise
        if undecided:
            raise Undecided
        return False

    def quantified(self, formula: Formula, values: Values) -> bool:
        bounded = bounded_set(formula)
        # A finite set of integers has a lower and an upper bound.
        if bounded and isinstance(settled(self.value(bounded[1], values)), frozenset):
            return True
        body, universal = formula.args[0], formula.op is Op.FORALL
        conditions = premises_of(body)[0] if universal else conjuncts(body)
        assignments = self.candidates({variable.value: variable for variable in formula.bound}, conditions, values)
        return self._any_is(not universal, ((body, inner) for inner in assignments)) != universal

    def solutions(self, binder: Formula, values: Values, known: Values | None = None) -> Iterator[Values]:
        """Yield the values of the binder's variables that satisfy its condition and agree with those `known`."""
        known, condition = known or {}, binder.args[0]
        unbound = {variable.value: variable for variable in binder.bound if variable.value not in known}
        assignments = self.candidates(unbound, conjuncts(condition), {**values, **known})
        return (inner for inner in assignments if self.value(condition, inner))

    def _comprehension(self, formula: Formula, values: Values) -> Set:
        expression, names = formula.args[1], {variable.value for variable in formula.bound}

        def members(known: Values | None = None) -> Iterator[Any]:
            return (self.value(expression, inner) for inner in self.solutions(formula, values, known))

        def contains(x: Any) -> bool:
            return any(are_equal(x, member) for member in members(_match_pattern(expression, x, names)))

        def images(x: Any) -> Set:
            known = _match_pattern(expression.args[0], x, names) if expression.op is Op.MAPLET else {}
            return collected(storable(right) for left, right in members(known) if are_equal(left, x))

        return settled(Rule(contains, lambda: map(storable, members()), images=images))

    def candidates(
        self, unbound: dict[str, Formula], conditions: Sequence[Formula], values: Values
    ) -> Iterator[Values]:
        """Yield values for the unbound names, among them all that satisfy the conditions.

        If it cannot cover them all, it yields a few and then raises Undecided.
        """
        if not unbound:
            yield values
            return
        pattern, pool, complete = self.pool(unbound, conditions, values)
        for candidate in pool:
            known = _match_pattern(pattern, candidate, set(unbound))
            rest, inner = {name: use for name, use in unbound.items() if name not in known}, {**values, **known}
            ready = [c for c in conditions if rest.keys().isdisjoint(c.free) and not known.keys().isdisjoint(c.free)]
            if not rest or not any(self._surely_false(condition, inner) for condition in ready):
                try:
                    yield from self.candidates(rest, conditions, inner)
                except Undecided:
                    complete = False
                    if self.steps > _MOST_STEPS:
                        raise
        if not complete:
            raise Undecided

    def _surely_false(self, claim: Formula, values: Values) -> bool:
        with suppress(Undefined, Undecided):
            return not self.value(claim, values)
        return False

    def pool(
        self, unbound: dict[str, Formula], conditions: Sequence[Formula], values: Values
    ) -> tuple[Formula, Iterable[Any], bool]:
        """Return a pattern, values for it, and whether those are all that can satisfy the conditions."""
        options: list[tuple[Formula, Any]] = []

        def offer(pattern: Formula, source: Formula, pool: Callable[[Any], Any]) -> None:
            if unbound.keys().isdisjoint(source.free) and _pattern_binds(pattern, unbound):
                with suppress(Undefined, Undecided):
                    options.append((pattern, pool(self.value(source, values))))

        for condition in conditions:
            if condition.op is Op.EQUAL:
                offer(condition.args[0], condition.args[1], lambda value: [value])
                offer(condition.args[1], condition.args[0], lambda value: [value])
            elif condition.op is Op.IN:
                offer(condition.args[0], condition.args[1], listed)
            elif condition.op in (Op.SUBSET, Op.PROPER_SUBSET):
                offer(condition.args[0], condition.args[1], lambda members: collected(operators.subsets(members)))
        if not options:
            for variable in unbound.values():
                if variable.type != INT:
                    offer(variable, type_expression(type_of(variable)), listed)
                elif (between := self.range_of(variable, unbound, conditions, values)) is not None:
                    options.append((variable, between))
        if options:
            return *min(options, key=lambda option: len(option[1])), True
        variable = next(iter(unbound.values()))
        return variable, self.samples(type_of(variable)), False

    def range_of(
        self, variable: Formula, unbound: Values, conditions: Sequence[Formula], values: Values
    ) -> frozenset[int] | None:
        """Return the integers that the conditions leave for the variable, or None if they are too many to list."""
        lower_bounds: list[int] = []
        upper_bounds: list[int] = []
        for condition in conditions:
            if condition.op is Op.IN and condition.args[0] == variable:
                lower_bounds += {Op.NATURALS: [0], Op.POSITIVES: [1]}.get(condition.args[1].op, [])
            elif condition.op in _BOUNDS and variable in condition.args:
                is_upper, offset = _BOUNDS[condition.op]
                left, limit = condition.args
                if left != variable:
                    limit, is_upper, offset = left, not is_upper, -offset
                if unbound.keys().isdisjoint(limit.free):
                    bounds = upper_bounds if is_upper else lower_bounds
                    with suppress(Undefined, Undecided):
                        bounds.append(self.value(limit, values) + offset)
        if not lower_bounds or not upper_bounds:
            return None
        between = operators.interval(max(lower_bounds), min(upper_bounds))
        return between if isinstance(between, frozenset) else None

    def samples(self, type_: Type) -> list[Any]:
        """Return a few small values of the type."""
        match type_:
            case Product(left, right):
                return list(islice(product(self.samples(left)[:4], self.samples(right)[:4]), _SAMPLES))
            case Power(element):
                return list(islice(operators.subsets(frozenset(self.samples(element)[:3])), _SAMPLES))
            case Basic(name) if type_ not in (INT, BOOL):
                members = self.carriers[name]
                return [Member(name, index) for index in range(_SAMPLES if isinstance(members, Rule) else len(members))]
        return [False, True] if type_ == BOOL else sorted(range(-_SAMPLES // 3, _SAMPLES), key=abs)


def _pattern_binds(pattern: Formula, unbound: Values) -> bool:
    if pattern.op is Op.MAPLET:
        return any(_pattern_binds(arg, unbound) for arg in pattern.args)
    return pattern.op is Op.IDENTIFIER and pattern.value in unbound


def _match_pattern(pattern: Formula, value: Any, names: set[str]) -> dict[str, Any]:
    """Return the values that the names must have if the pattern is to have this one."""
    if pattern.op is Op.MAPLET:
        return _match_pattern(pattern.args[0], value[0], names) | _match_pattern(pattern.args[1], value[1], names)
    return {pattern.value: value} if pattern.op is Op.IDENTIFIER and pattern.value in names else {}
