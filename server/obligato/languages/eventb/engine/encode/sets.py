"""Gives the meaning of each set operator in terms of membership. Both encodings share it."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from obligato.languages.eventb.engine.encode.values import (
    Case,
    Compound,
    Comprehension,
    Conditional,
    Pair,
    SetValue,
    Value,
    Whole,
    as_pair,
    as_set,
    as_term,
    chained,
    conditional,
    every,
    first_of,
    is_listing,
    just,
    mapped,
    paired,
    some,
    where,
)
from obligato.languages.eventb.syntax.formula.tree import (
    ARROWS,
    FUNCTION_ARROWS,
    INJECTIVE_ARROWS,
    SURJECTIVE_ARROWS,
    TOTAL_ARROWS,
    Op,
)
from obligato.languages.eventb.syntax.formula.types import Type
from obligato.smt import terms
from obligato.smt.terms import FALSE, ONE, TRUE, ZERO, Term, all_of, any_of, at_most, both, negate

Test = Callable[[Value], Term]
_STEPS = {Op.SUCC: 1, Op.PRED: -1}
_DOMAIN_RESTRICTIONS = (Op.DOMAIN_RESTRICT, Op.DOMAIN_SUBTRACT)
_RESTRICTIONS = (*_DOMAIN_RESTRICTIONS, Op.RANGE_RESTRICT, Op.RANGE_SUBTRACT)
_FILTERS = (Op.INTER, Op.SET_MINUS, *_RESTRICTIONS)


def _swapped(pair: Value) -> Pair:
    return Pair(as_pair(pair).right, as_pair(pair).left)


def is_extension(members: SetValue) -> bool:
    return isinstance(members, Compound) and members.op in (Op.EXTENSION, Op.EMPTY)


class SetTheory(ABC):
    """Every method states an equivalence, so its result may be used under any polarity.

    Override and composition have two operands here. A subclass adds the sets that its identifiers stand for.
    """

    @abstractmethod
    def values_of(self, type_: Type) -> list[Case]:
        """Return cases that cover every value of the type, with fresh variables."""

    @abstractmethod
    def described(self, members: Comprehension, known: Value | None = None, side: int | None = None) -> list[Case]:
        """Return the values of a binder's expression.

        With `known`, return only those that equal it or, with `side` too, those whose half on that side does.
        """

    @abstractmethod
    def chosen_image(self, relation: SetValue, argument: Value) -> Value:
        """Return some image of the argument if it has one, and any value otherwise."""

    def equal(self, one: Value, other: Value) -> Term:
        if isinstance(one, Term):
            return terms.equal(one, as_term(other))
        if isinstance(one, SetValue):
            return TRUE if one is other else self.same_members(one, as_set(other))
        left = self.equal(one.left, as_pair(other).left)
        return FALSE if left is FALSE else both(left, self.equal(one.right, as_pair(other).right))

    def same_members(self, one: SetValue, other: SetValue) -> Term:
        return both(self.subset(one, other), self.subset(other, one))

    def subset(self, part: SetValue, whole: SetValue) -> Term:
        return TRUE if isinstance(whole, Whole) else every(self.cases(part), lambda x: self.member(x, whole))

    def member(self, x: Value, members: SetValue) -> Term:
        match members:
            case Whole():
                return TRUE
            case Conditional(_, condition, then, otherwise):
                inside = both(condition, self.member(x, then))
                return any_of((inside, both(negate(condition), self.member(x, otherwise))))
            case Comprehension() if members.formula.op is Op.SET_OF:
                return some(self.described(members, x))
            case Comprehension():
                quantifier = some if members.formula.op is Op.BIG_UNION else every
                return quantifier(self.described(members), lambda part: self.member(x, as_set(part)))
            case Compound():
                return self._member_of_compound(x, members)
        raise TypeError(f"this encoding cannot test for membership of {members}")

    def _member_of_compound(self, x: Value, members: Compound) -> Term:
        op, operands = members.op, members.operands
        match op:
            case Op.EMPTY | Op.EXTENSION:
                return any_of(self.equal(x, operand) for operand in operands)
            case Op.NATURALS | Op.POSITIVES:
                return at_most(ZERO if op is Op.NATURALS else ONE, as_term(x))
            case Op.INTERVAL:
                return both(at_most(as_term(operands[0]), as_term(x)), at_most(as_term(x), as_term(operands[1])))
        sets = members.sets
        match op:
            case Op.UNION:
                return any_of(self.member(x, part) for part in sets)
            case _ if op in _FILTERS:
                base, test = self._as_filter(members)
                return both(self.member(x, base), test(x))
            case Op.POWERSET:
                return self.subset(as_set(x), sets[0])
            case Op.POWERSET1:
                return both(self.subset(as_set(x), sets[0]), some(self.cases(as_set(x))))
            case _ if op in ARROWS:
                return self._has_arrow(as_set(x), op, *sets)
            case Op.DOMAIN:
                return self.in_domain(x, sets[0])
            case Op.RANGE:
                return some(self.related(sets[0], x, backward=True))
            case Op.IMAGE if is_extension(sets[1]):
                return some(self.cases(sets[1]), lambda source: self.member(Pair(source, x), sets[0]))
            case Op.IMAGE:
                return some(self.related(sets[0], x, backward=True), lambda source: self.member(source, sets[1]))
            case Op.UNION_OF | Op.INTER_OF:
                quantifier = some if op is Op.UNION_OF else every
                return quantifier(self.cases(sets[0]), lambda part: self.member(x, as_set(part)))
        return self._member_of_relation(as_pair(x), members)

    def _member_of_relation(self, pair: Pair, relation: Compound) -> Term:
        x, y, sets = pair.left, pair.right, relation.sets
        match relation.op:
            case Op.PRODUCT:
                return both(self.member(x, sets[0]), self.member(y, sets[1]))
            case Op.INVERSE:
                return self.member(_swapped(pair), sets[0])
            case Op.OVERRIDE:
                kept = both(negate(self.in_domain(x, sets[1])), self.member(pair, sets[0]))
                return any_of((self.member(pair, sets[1]), kept))
            case Op.COMPOSE:
                return some(self.related(sets[0], x), lambda middle: self.member(Pair(middle, y), sets[1]))
            case Op.DIRECT_PRODUCT | Op.PARALLEL_PRODUCT:
                first, second = _halves_for(relation.op, x)
                left = self.member(Pair(first, as_pair(y).left), sets[0])
                return both(left, self.member(Pair(second, as_pair(y).right), sets[1]))
        return self.equal(y, _built_in_image(relation.op, x))

    def _as_filter(self, members: Compound) -> tuple[SetValue, Test]:
        """Return a larger set, and the test that picks the members out of it."""
        op, sets = members.op, members.sets
        if op is Op.INTER:
            base, *others = sorted(sets, key=self.breadth)
            return base, lambda x: all_of(self.member(x, other) for other in others)
        if op is Op.SET_MINUS:
            return sets[0], lambda x: negate(self.member(x, sets[1]))
        on_left, keeps = op in _DOMAIN_RESTRICTIONS, op in (Op.DOMAIN_RESTRICT, Op.RANGE_RESTRICT)
        relation, chosen = sets[::-1] if on_left else sets

        def test(pair: Value) -> Term:
            inside = self.member(as_pair(pair).left if on_left else as_pair(pair).right, chosen)
            return inside if keeps else negate(inside)

        return relation, test

    def breadth(self, members: SetValue) -> int:
        """Return a rank that is lower for a set whose cases are better to run through."""
        if is_extension(members):
            return 0
        return 2 if isinstance(members, Whole | Compound | Comprehension) else 1

    def _has_arrow(self, relation: SetValue, arrow: Op, source: SetValue, target: SetValue) -> Term:
        parts = [
            every(self.cases(relation), lambda pair: self.member(as_pair(pair).left, source)),
            every(self.cases(relation), lambda pair: self.member(as_pair(pair).right, target)),
        ]
        if arrow in FUNCTION_ARROWS:
            parts.append(self.is_function(relation))
        if arrow in INJECTIVE_ARROWS:
            parts.append(self.is_function(relation, backward=True))
        if arrow in TOTAL_ARROWS:
            parts.append(every(self.cases(source), lambda x: self.in_domain(x, relation)))
        if arrow in SURJECTIVE_ARROWS:
            parts.append(every(self.cases(target), lambda y: some(self.related(relation, y, backward=True))))
        return all_of(parts)

    def is_function(self, relation: SetValue, backward: bool = False) -> Term:
        def has_one_partner(value: Value) -> Term:
            pair = _swapped(value) if backward else as_pair(value)
            return every(self.related(relation, pair.left, backward), lambda other: self.equal(other, pair.right))

        return every(self.cases(relation), has_one_partner)

    def in_domain(self, x: Value, relation: SetValue) -> Term:
        if isinstance(relation, Compound) and relation.op in (Op.UNION, Op.OVERRIDE):
            return any_of(self.in_domain(x, part) for part in relation.sets)
        if isinstance(relation, Compound) and relation.op in _DOMAIN_RESTRICTIONS:
            base, test = self._as_filter(relation)
            return both(test(Pair(x, x)), self.in_domain(x, base))
        return some(self.related(relation, x))

    def cases(self, members: SetValue) -> list[Case]:
        """Return cases that together give each member at least once, and nothing else."""
        match members:
            case Conditional():
                return self._either(members, self.cases)
            case Comprehension() if members.formula.op is Op.SET_OF:
                return self.described(members)
            case Comprehension() if members.formula.op is Op.BIG_UNION:
                return chained(self.described(members), lambda part: self.cases(as_set(part)))
            case Compound() if (compound_cases := self._cases_of_compound(members)) is not None:
                return compound_cases
        return where(self.values_of(members.element), lambda x: self.member(x, members))

    def _either(self, members: Conditional, cases: Callable[[SetValue], list[Case]]) -> list[Case]:
        then = where(cases(members.then), lambda _: members.condition)
        return then + where(cases(members.otherwise), lambda _: negate(members.condition))

    def _cases_of_compound(self, members: Compound) -> list[Case] | None:
        op = members.op
        if is_extension(members):
            return [Case((), TRUE, operand) for operand in members.operands]
        if op is Op.INTERVAL:
            return None
        sets = members.sets
        match op:
            case Op.UNION:
                return [case for part in sets for case in self.cases(part)]
            case Op.DOMAIN_RESTRICT if is_extension(sets[0]):
                return self.pairs_from(self.cases(sets[0]), sets[1])
            case _ if op in _FILTERS:
                base, test = self._as_filter(members)
                return where(self.cases(base), test)
            case Op.PRODUCT:
                return paired(self.cases(sets[0]), lambda: self.cases(sets[1]))
            case Op.INVERSE:
                return mapped(self.cases(sets[0]), _swapped)
            case Op.DOMAIN:
                return mapped(self.cases(sets[0]), lambda pair: as_pair(pair).left)
            case Op.RANGE:
                return mapped(self.cases(sets[0]), lambda pair: as_pair(pair).right)
            case Op.IMAGE:
                return chained(self.cases(sets[1]), lambda x: self.related(sets[0], x))
            case Op.UNION_OF:
                return chained(self.cases(sets[0]), lambda part: self.cases(as_set(part)))
            case Op.OVERRIDE:
                kept = where(self.cases(sets[0]), lambda pair: negate(self.in_domain(as_pair(pair).left, sets[1])))
                return self.cases(sets[1]) + kept
            case Op.COMPOSE | Op.DIRECT_PRODUCT:

                def continued(value: Value) -> list[Case]:
                    x, y = as_pair(value).left, as_pair(value).right
                    if op is Op.COMPOSE:
                        return mapped(self.related(sets[1], y), lambda z: Pair(x, z))
                    return mapped(self.related(sets[1], x), lambda z: Pair(x, Pair(y, z)))

                return chained(self.cases(sets[0]), continued)
            case Op.PARALLEL_PRODUCT:
                return mapped(paired(self.cases(sets[0]), lambda: self.cases(sets[1])), _transposed)
            case Op.IDENTITY | Op.FIRST | Op.SECOND | Op.PRED | Op.SUCC:
                return self.pairs_from(self.values_of(members.ends.left), members)
        return None

    def pairs_from(self, sources: list[Case], relation: SetValue) -> list[Case]:
        return chained(sources, lambda x: mapped(self.related(relation, x), lambda y: Pair(x, y)))

    def related(self, relation: SetValue, x: Value, backward: bool = False) -> list[Case]:
        """Return the images of x or, if `backward`, the values that have x as an image."""

        def far_end(pair: Value) -> Value:
            return as_pair(pair).left if backward else as_pair(pair).right

        match relation:
            case Whole():
                return self.values_of(relation.ends.left if backward else relation.ends.right)
            case Conditional():
                return self._either(relation, lambda branch: self.related(branch, x, backward))
            case Comprehension() if relation.formula.op is Op.SET_OF:
                return mapped(self.described(relation, x, int(backward)), far_end)
            case Compound() if (compound_cases := self._related_by_compound(relation, x, backward)) is not None:
                return compound_cases
        near = where(self.cases(relation), lambda pair: self.equal(far_end(_swapped(pair)), x))
        return mapped(near, far_end)

    def _related_by_compound(self, relation: Compound, x: Value, backward: bool) -> list[Case] | None:
        op = relation.op
        if is_extension(relation):
            return None
        sets = relation.sets

        def pair_with(other: Value) -> Pair:
            return Pair(other, x) if backward else Pair(x, other)

        match op:
            case Op.INVERSE:
                return self.related(sets[0], x, not backward)
            case Op.UNION:
                return [case for part in sets for case in self.related(part, x, backward)]
            case _ if op in _FILTERS:
                base, test = self._as_filter(relation)
                return where(self.related(base, x, backward), lambda other: test(pair_with(other)))
            case Op.OVERRIDE:
                old = self.related(sets[0], x, backward)
                kept = where(old, lambda other: negate(self.in_domain(pair_with(other).left, sets[1])))
                return self.related(sets[1], x, backward) + kept
            case Op.COMPOSE:
                near, far = sets[::-1] if backward else sets
                return chained(self.related(near, x, backward), lambda middle: self.related(far, middle, backward))
            case Op.PRODUCT:
                near, far = sets[::-1] if backward else sets
                return where(self.cases(far), lambda _: self.member(x, near))
            case Op.IDENTITY:
                return just(x)
            case Op.PRED | Op.SUCC if backward:
                return just(terms.add(as_term(x), terms.integer(-_STEPS[op])))
            case Op.FIRST | Op.SECOND | Op.PRED | Op.SUCC if not backward:
                return just(_built_in_image(op, x))
            case Op.DIRECT_PRODUCT | Op.PARALLEL_PRODUCT if not backward:
                first, second = _halves_for(op, x)
                return paired(self.related(sets[0], first), lambda: self.related(sets[1], second))
        return None

    def apply(self, relation: SetValue, x: Value) -> Value:
        """Return some image of x if it has one. That is the only image wherever the application is well defined."""
        match relation:
            case Conditional(_, condition, then, otherwise):
                return conditional(condition, self.apply(then, x), self.apply(otherwise, x))
            case Compound(op=Op.UNION | Op.OVERRIDE):
                parts = [part for part in reversed(relation.sets) if self.related(part, x)]
                if parts:
                    return first_of([Case((), self.in_domain(x, part), self.apply(part, x)) for part in parts])
            case Compound(op=Op.DOMAIN_RESTRICT | Op.DOMAIN_SUBTRACT):
                return self.apply(relation.sets[1], x)
        images = self.related(relation, x)
        return first_of(images) if images and is_listing(images) else self.chosen_image(relation, x)


def _halves_for(op: Op, x: Value) -> tuple[Value, Value]:
    """Return what each operand of ⊗ or ∥ is applied to."""
    return (x, x) if op is Op.DIRECT_PRODUCT else (as_pair(x).left, as_pair(x).right)


def _transposed(value: Value) -> Pair:
    """Turn (a ↦ b) ↦ (c ↦ d) into (a ↦ c) ↦ (b ↦ d)."""
    one, other = as_pair(as_pair(value).left), as_pair(as_pair(value).right)
    return Pair(Pair(one.left, other.left), Pair(one.right, other.right))


def _built_in_image(op: Op, x: Value) -> Value:
    match op:
        case Op.IDENTITY:
            return x
        case Op.FIRST:
            return as_pair(x).left
        case Op.SECOND:
            return as_pair(x).right
    return terms.add(as_term(x), terms.integer(_STEPS[op]))
