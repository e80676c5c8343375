"""Takes the steps that a first-order solver does not take by itself: guessing witnesses, unfolding and induction.

Each step adds only what is true, or rewrites a formula to an equivalent one.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence

from obligato.languages.eventb.engine.prover.goals import Subgoal
from obligato.languages.eventb.semantics.shapes import equations, is_name, premises_of
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import ARROWS, QUANTIFIERS, Formula, Op, conjuncts, preorder
from obligato.languages.eventb.syntax.formula.types import INT, Power, Type, element_of

_MOST_CANDIDATES = 8
_LARGEST_CANDIDATE_DEPTH = 4


def ground_terms(formulas: Iterable[Formula]) -> list[Formula]:
    """Return the small expressions that mention no bound variable, names first."""
    terms: dict[Formula, None] = {}

    def visit(node: Formula, bound: frozenset[str]) -> None:
        if node.type and node.depth <= _LARGEST_CANDIDATE_DEPTH and bound.isdisjoint(node.free):
            terms[node] = None
        for arg in node.args:
            visit(arg, bound.union(variable.value for variable in node.bound))

    for formula in formulas:
        visit(formula, frozenset())
    return sorted(terms, key=lambda term: term.depth)


def with_instances(formula: Formula, candidates: Callable[[Formula, Formula], Sequence[Formula]]) -> Formula:
    """Turn ∃x·P into P(a) ∨ P(b) ∨ ∃x·P, and ∀ likewise, for the candidates that x has in P."""
    if not formula.args:
        return formula
    if formula.op in QUANTIFIERS:
        body = formula.args[0]
        for variable in formula.bound:
            if values := candidates(variable, body):
                others = [other for other in formula.bound if other is not variable]
                rest = make.quantified(formula.op, others, body)
                instances = [make.substitute(rest, {variable.value: value}) for value in values]
                return (make.disjunction if formula.op is Op.EXISTS else make.conjunction)([*instances, formula])
    # Under a binder, a candidate that has the name of its variable means that variable, which is as sound.
    inner = {variable.value: variable.type for variable in formula.bound}

    def usable(variable: Formula, body: Formula) -> list[Formula]:
        values_for = candidates(variable, body)
        return [value for value in values_for if all(inner.get(n, u.type) == u.type for n, u in value.free.items())]

    return formula.with_args(*(with_instances(arg, usable if inner else candidates) for arg in formula.args))


class Witnesses:
    """Candidates for the variables that no trigger would instantiate: sets, and integers in ranges and products."""

    def __init__(self, subgoal: Subgoal, nearby: Iterable[Formula], speculative: bool) -> None:
        self.terms = list(dict.fromkeys([*subgoal.introduced, *ground_terms([subgoal.goal]), *ground_terms(nearby)]))
        self.own = {term for term in self.terms if term in subgoal.introduced}
        self.speculative = speculative

    def of_type(self, type_: Type) -> list[Formula]:
        return [term for term in self.terms if term.type == type_]

    def __call__(self, variable: Formula, body: Formula) -> list[Formula]:
        type_ = make.type_of(variable)
        if type_ == INT:
            return self.integers() if _lacks_trigger(variable, body) else []
        if not isinstance(type_, Power):
            return []
        sets = [term for term in self.of_type(type_) if not make.is_type_expression(term)]
        if not self.speculative:
            return [
                make.empty(type_),
                *sets[:3],
                *self._constant_functions(variable, body),
                *_described(variable, body),
            ]
        singles = [make.extension([member], type_.element) for member in self.of_type(type_.element)[:3]]
        bases = [term for term in sets if term in self.own] or sets[:1]
        changed = [
            make.closed(op, base, single) for single in singles for base in bases for op in (Op.SET_MINUS, Op.UNION)
        ]
        others = [make.closed(Op.SET_MINUS, make.type_expression(type_.element), base) for base in bases[:1]]
        return [*changed, *singles][:_MOST_CANDIDATES] + others

    def _constant_functions(self, variable: Formula, body: Formula) -> Iterator[Formula]:
        for node in preorder(body):
            if node.op is Op.IN and node.args[0] == variable and node.args[1].op in ARROWS:
                source, target = node.args[1].args
                if source not in self.terms:
                    continue
                for value in self.of_type(element_of(target.type))[:2]:
                    yield make.product(source, make.extension([value], make.type_of(value)))

    def integers(self) -> list[Formula]:
        names = [term for term in self.of_type(INT) if is_name(term)][:3]
        one = make.number(1)
        near = [make.closed(op, name, one) for name in names for op in (Op.MINUS, Op.PLUS)] if self.speculative else []
        return [make.number(0), one, *names, *near]


def _described(variable: Formula, body: Formula) -> Iterator[Formula]:
    """Yield {x ∣ P} for a set X of which the body says ∀x·x ∈ X ⇔ P."""
    for claim in conjuncts(body):
        if claim.op is Op.FORALL and claim.args[0].op is Op.IFF:
            for member, condition in (claim.args[0].args, claim.args[0].args[::-1]):
                if member.op is Op.IN and member.args[1] == variable and variable.value not in condition.free:
                    yield Formula(Op.SET_OF, (condition, member.args[0]), variable.type, bound=claim.bound)


def _lacks_trigger(variable: Formula, body: Formula) -> bool:
    """Return whether the variable occurs in an interval or a non-linear term, and in no function's argument."""
    is_in_arithmetic = any(
        node.op in (Op.INTERVAL, Op.TIMES, Op.DIVIDE, Op.MOD, Op.POWER) and variable.value in node.free
        for node in preorder(body)
    )
    return is_in_arithmetic and not any(
        node.op is Op.APPLY and variable.value in node.args[1].free for node in preorder(body)
    )


def unfolded(formula: Formula, facts: Sequence[Formula]) -> Formula:
    """Return the formula with the sets that the facts define replaced by their definitions."""
    for name, value in reversed(list(equations(facts))):
        if make.is_set(name) and not is_name(value):
            formula = make.substitute(formula, {name.value: value})
    return formula


def induction_hypotheses(subgoal: Subgoal) -> Iterator[list[Formula]]:
    """Yield, for each integer variable n, that the claim holds wherever n is smaller, but not negative.

    A least counterexample would satisfy this, so it may be assumed. The claim's conjuncts before this one are
    proved for all values, so they take no part.
    """
    body = make.implication(make.conjunction(subgoal.premises), subgoal.goal)
    for variable in reversed([constant for constant in subgoal.introduced if constant.type == INT]):
        if variable.value in body.free:
            others = [other for other in subgoal.introduced if other != variable]
            claim = make.quantified(Op.FORALL, others, body)
            smaller = make.fresh_variable(variable, {*body.free, *(other.value for other in others)})
            previous = make.closed(Op.MINUS, variable, make.number(1))

            def holds_at(value: Formula, variable: Formula = variable, claim: Formula = claim) -> Formula:
                below = [make.predicate(Op.AT_MOST, make.number(0), value), make.predicate(Op.LESS, value, variable)]
                return make.implication(make.conjunction(below), make.substitute(claim, {variable.value: value}))

            same_others = holds_at(previous, claim=body)
            yield [same_others, holds_at(previous), make.quantified(Op.FORALL, [smaller], holds_at(smaller))]


def induction_instances(subgoal: Subgoal, facts: Sequence[Formula]) -> Iterator[list[Formula]]:
    """Yield instances of axioms ∀s·… ⇒ T ⊆ s, where s is the set of the members of T of which the claim holds."""
    for axiom in facts:
        if axiom.op is not Op.FORALL or len(axiom.bound) != 1:
            continue
        (variable,), conclusion = axiom.bound, premises_of(axiom.args[0])[1]
        if conclusion.op is not Op.SUBSET or conclusion.args[1] != variable:
            continue
        least = conclusion.args[0]
        subjects = [premise.args[0] for premise in subgoal.premises if premise.op is Op.IN and premise.args[1] == least]
        if make.is_type_expression(least):
            subjects += [constant for constant in subgoal.introduced if constant.type == element_of(least.type)]
        for subject in subjects:
            names = [constant for constant in subgoal.introduced if constant.value in subject.free]
            member = make.predicate(Op.IN, subject, least)
            rest = make.conjunction(premise for premise in subgoal.premises if premise != member)
            others = [
                constant for constant in subgoal.introduced if constant not in names and not make.is_set(constant)
            ]
            claim = make.quantified(Op.FORALL, others, make.implication(rest, subgoal.goal))
            if names:
                good = Formula(Op.SET_OF, (make.conjunction([member, claim]), subject), least.type, bound=tuple(names))
                yield [make.substitute(axiom.args[0], {variable.value: good})]
