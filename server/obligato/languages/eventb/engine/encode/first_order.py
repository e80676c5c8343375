"""Encodes formulas in first-order logic, for proofs.

Every axiom here must be true of real sets. Then `unsat` is a proof, and `sat` means nothing.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count

from obligato.core.digests import digest_of_parts
from obligato.languages.eventb.engine.encode.formulas import Encoder
from obligato.languages.eventb.engine.encode.values import (
    Case,
    Compound,
    Comprehension,
    Conditional,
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
    where,
)
from obligato.languages.eventb.semantics.shapes import bounded_set
from obligato.languages.eventb.syntax.formula.make import is_type_expression, type_of
from obligato.languages.eventb.syntax.formula.tree import Formula, Op
from obligato.languages.eventb.syntax.formula.types import BOOL, INT, Basic, Power, Product, Type
from obligato.smt import terms
from obligato.smt.quantifiers import EQUALITY_PREFIX, exists, triggered
from obligato.smt.script import symbol
from obligato.smt.terms import TRUE, Term, any_of, both, equivalent, implies, negate

_BUILT_IN_SORTS: dict[Type, str] = {INT: terms.INT, BOOL: terms.BOOL}


@dataclass(frozen=True, eq=False)
class Predicate(SetValue):
    """A set identifier, as its membership predicate."""

    name: str


@dataclass(frozen=True, eq=False)
class Function(SetValue):
    """An identifier that is known to be a function: a predicate for its domain, and an SMT function."""

    name: str


@dataclass(frozen=True, eq=False)
class Reified(SetValue):
    """A set as a term of an uninterpreted sort: needed when it is a member, an argument or a bound variable."""

    term: Term


def _mangled(type_: Type) -> str:
    """Return the type as part of an SMT name."""
    if isinstance(type_, Basic):
        return _BUILT_IN_SORTS.get(type_) or f"T.{symbol(type_.name)}"
    return ".".join(["Set" if isinstance(type_, Power) else "Pair", *map(_mangled, type_)])


class FirstOrder(Encoder):
    def __init__(self, functions: frozenset[str], extensional: bool = False) -> None:
        """Start an empty script.

        The hypotheses must entail that the `functions` are functions. `extensional` compares all sets that are used as
        values.
        """
        super().__init__()
        self.functions, self.extensional = functions, extensional

    def _built(self, type_: Type, leaf: Callable[[str], Term]) -> Value:
        """Return a value of the type, given a term for each sort in it."""
        if isinstance(type_, Product):
            return Pair(self._built(type_.left, leaf), self._built(type_.right, leaf))
        term = leaf(_BUILT_IN_SORTS.get(type_) or self.script.sort(_mangled(type_)))
        return Reified(type_.element, term) if isinstance(type_, Power) else term

    def fresh(self, type_: Type) -> Value:
        return self._built(type_, self.fresh_variable)

    def called(self, name: str, type_: Type, args: list[Term]) -> Value:
        """Return the result of an SMT function of this name. A pair takes one function for each half."""
        names = (f"{name}.{index}" if isinstance(type_, Product) else name for index in count())
        return self._built(type_, lambda sort: self.script.call(next(names), sort, args))

    def flat(self, *values: Value) -> list[Term]:
        """Return the SMT terms that the values are made of. Sets are reified."""
        return [term for value in values for term in self.leaves(value)]

    def leaves(self, value: Value) -> Iterator[Term]:
        if isinstance(value, Pair):
            yield from self.flat(value.left, value.right)
        else:
            yield value if isinstance(value, Term) else self._reified(value).term

    def constant(self, name: str, type_: Type) -> Value:
        if isinstance(type_, Power):
            return (Function if name in self.functions else Predicate)(type_.element, symbol(name))
        return self.called(f"c.{symbol(name)}", type_, [])

    def values_of(self, type_: Type) -> list[Case]:
        value = self.fresh(type_)
        return [Case(tuple(self.flat(value)), TRUE, value)]

    def test(self, name: str, x: Value, *context: Term) -> Term:
        self._compare_arguments(name, x, context)
        return self.script.call(name, terms.BOOL, [*self.flat(x), *context])

    def member(self, x: Value, members: SetValue) -> Term:
        match members:
            case Predicate(_, name):
                return self.test(f"in.{name}", x)
            case Reified(element, term):
                return self.test(f"member.{_mangled(element)}", x, term)
            case Function():
                argument, result = as_pair(x).left, as_pair(x).right
                return both(self.in_domain(argument, members), self.equal(result, self.apply(members, argument)))
        return super().member(x, members)

    def in_domain(self, x: Value, relation: SetValue) -> Term:
        if isinstance(relation, Function):
            return self.test(f"dom.{relation.name}", x)
        if isinstance(relation, Reified):
            return self.member(Pair(x, self.apply(relation, x)), relation)
        return super().in_domain(x, relation)

    def cases(self, members: SetValue) -> list[Case]:
        if isinstance(members, Function):
            return self.pairs_from(self.values_of(members.ends.left), members)
        return super().cases(members)

    def related(self, relation: SetValue, x: Value, backward: bool = False) -> list[Case]:
        if isinstance(relation, Function) and not backward:
            return just(
                self.called(f"f.{relation.name}", relation.ends.right, self.flat(x)), self.in_domain(x, relation)
            )
        if isinstance(relation, Predicate | Function | Reified):
            others = self.values_of(relation.ends.left if backward else relation.ends.right)
            return where(others, lambda other: self.member(Pair(other, x) if backward else Pair(x, other), relation))
        return super().related(relation, x, backward)

    def is_function(self, relation: SetValue, backward: bool = False) -> Term:
        if backward or not isinstance(relation, Function | Reified):
            return super().is_function(relation, backward)
        if isinstance(relation, Function):
            return TRUE

        def is_chosen(pair: Value) -> Term:
            return self.equal(as_pair(pair).right, self.apply(relation, as_pair(pair).left))

        return every(self.cases(relation), is_chosen)

    def chosen_image(self, relation: SetValue, argument: Value) -> Value:
        generic, context = relation, []
        if isinstance(relation, Predicate):
            name = f"image.{relation.name}"
        else:
            name, generic = f"apply.{_mangled(relation.element)}", as_set(self.fresh(Power(relation.element)))
            context = self.flat(relation)
        if self.script.first_use(name):
            pair = as_pair(self.fresh(relation.element))
            there = self.member(pair, generic)
            chosen = self.member(Pair(pair.left, self.chosen_image(generic, pair.left)), generic)
            self.script.require(triggered(there.args, [there], implies(there, chosen)), name)
        return self.called(name, relation.ends.right, [*context, *self.flat(argument)])

    def same_members(self, one: SetValue, other: SetValue) -> Term:
        are_reified = [isinstance(members, Reified) for members in (one, other)]
        if not any(are_reified):
            return super().same_members(one, other)
        same = self._same_set(one, other)
        return same if all(are_reified) else equivalent(same, super().same_members(one, other))

    def _same_set(self, one: SetValue, other: SetValue) -> Term:
        """Return the equality of two sets, under a name whose every use brings in extensionality for those two."""
        name, sides = EQUALITY_PREFIX + _mangled(one.element), self.flat(one, other)
        if self.script.first_use(name):
            a, b, x = (self.fresh(type_) for type_ in (Power(one.element), Power(one.element), one.element))
            named, same = self._same_set(as_set(a), as_set(b)), terms.equal(*self.flat(a, b))
            differ = exists(self.flat(x), negate(terms.equal(self.member(x, as_set(a)), self.member(x, as_set(b)))))
            meaning = both(terms.equal(named, same), any_of((named, differ)))
            self.script.require(triggered(named.args, [named], meaning), name)
        return TRUE if sides[0] == sides[1] else self.script.call(name, terms.BOOL, sides)

    def _compare_arguments(self, name: str, x: Value, context: Iterable[Term]) -> None:
        """Make the solver ask, of any two sets that the predicate is given, whether they are equal."""
        sets = list(_sets_in(x)) if self.extensional else []
        if not sets or not self.script.first_use(f"arguments of {name}"):
            return
        variables = [self.fresh_variable(term.sort) for term in (*self.flat(x), *context)]
        markers = []
        for members in sets:
            marker, sort = f"used.{_mangled(members.element)}", _mangled(Power(members.element))
            markers += [
                self.script.call(marker, terms.BOOL, [v]) for v in variables[: len(self.flat(x))] if v.sort == sort
            ]
            a, b = (as_set(self.fresh(Power(members.element))) for _ in range(2))
            asked = self.script.call(f"asked.{sort}", terms.BOOL, self.flat(a, b))
            trigger = [self.script.call(marker, terms.BOOL, self.flat(side)) for side in (a, b)]
            self.script.require(triggered(asked.args, trigger, terms.equal(asked, self._same_set(a, b))), marker)
        use = self.script.call(name, terms.BOOL, variables)
        self.script.require(triggered(variables, [use], terms.all_of(markers)), f"arguments of {name}")

    def _reified(self, members: SetValue) -> Reified:
        """Return the set as a term.

        Each operator becomes one SMT function, so sets that are built alike are equal terms.
        """
        element = members.element
        match members:
            case Reified():
                return members
            case Conditional(_, condition, then, otherwise):
                return Reified(element, terms.ite(condition, *self.flat(then, otherwise)))
            case Predicate(_, name) | Function(_, name):
                return self.defined(f"set.{name}", [], lambda _: members, element)
            case Compound(_, op, operands, types):
                name = ".".join([op.name.lower(), *map(_mangled, (element, *types))])
                parts = list(zip(operands, types, strict=True))
                return self.defined(name, parts, lambda values: Compound(element, op, values, types), element)
            case Comprehension(_, formula, environment):
                used = [use for use in formula.free.values() if not is_type_expression(use)]
                names = [use.value for use in used]
                shape = formula.key_under({name: index for index, name in enumerate(names)})
                name = f"such.{digest_of_parts([shape, *(str(use.type) for use in used)])[:20]}"
                parts = [(self.value(use, environment), type_of(use)) for use in used]

                def generic(values: tuple[Value, ...]) -> SetValue:
                    return Comprehension(element, formula, dict(zip(names, values, strict=True)))

                return self.defined(name, parts, generic, element)
            case Whole():
                return self.defined(f"all.{_mangled(element)}", [], lambda _: members, element)
        raise TypeError(f"the first-order encoding has no term for {members}")

    def defined(
        self,
        name: str,
        parts: list[tuple[Value, Type]],
        build: Callable[[tuple[Value, ...]], SetValue],
        element: Type,
    ) -> Reified:
        """Apply a set-valued SMT function to the parts. On its first use, assert that it means what `build` makes."""

        def instance(values: Iterable[Value]) -> Reified:
            return Reified(element, as_term(self.flat(self.called(name, Power(element), self.flat(*values)))[0]))

        if self.script.first_use(name):
            generic = tuple(self.fresh(type_) for _, type_ in parts)
            named, meaning, x = instance(generic), build(generic), self.fresh(element)
            inside = self.member(x, named)
            unfolds = triggered(self.flat(*generic, x), [inside], terms.iff(inside, self.member(x, meaning)))
            folds = triggered(self.flat(*generic), [named.term], self.subset(meaning, named))
            # A set of sets would unfold again for each member that folding gives it, without end.
            self.script.require(unfolds if isinstance(element, Power) else both(unfolds, folds), name)
        return instance(value for value, _ in parts)

    def measure(self, op: Op, members: SetValue) -> Term:
        """Return an uninterpreted term. The lemma library says what is known of it."""
        sort = terms.BOOL if op is Op.FINITE else terms.INT
        return self.script.call(f"{op}.{_mangled(members.element)}", sort, self.flat(members))

    def power(self, base: Term, exponent: Term) -> Term:
        return self.script.call("power", terms.INT, [base, exponent])

    def holds(self, claim: Formula, environment: Environment) -> Term:
        meaning = super().holds(claim, environment)
        if bounded := bounded_set(claim):
            # No trigger could find the bound, so the lemmas reach this predicate by a name.
            extreme, members = bounded
            named = self.script.call(f"has.{extreme}", terms.BOOL, self.flat(self.value(members, environment)))
            return equivalent(named, meaning)
        return meaning

    def lemma(self, variables: Iterable[Formula], trigger: Iterable[Formula], claim: Formula) -> Term:
        """Return the claim for all values of the variables, with the trigger as its pattern."""
        environment = {variable.value: self.fresh(type_of(variable)) for variable in variables}
        if not environment:
            return self.holds(claim, {})
        parts = [self.flat(self.value(p, environment)) if p.type else [self.holds(p, environment)] for p in trigger]
        pattern = [term.args[0] if term.head == terms.EQUIVALENT else term for part in parts for term in part]
        return triggered(self.flat(*environment.values()), pattern, self.holds(claim, environment))


def _sets_in(value: Value) -> Iterator[SetValue]:
    if isinstance(value, Pair):
        yield from _sets_in(value.left)
        yield from _sets_in(value.right)
    elif isinstance(value, SetValue):
        yield value
