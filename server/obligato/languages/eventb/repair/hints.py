"""Guesses the hint that an undecided obligation needs. Each is tried briefly before the gate sees it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import combinations, islice, product
from typing import Any

from obligato.core.tasks import Budget
from obligato.languages.eventb.checks.obligation_check import ObligationCheck
from obligato.languages.eventb.checks.sequent import Hypothesis
from obligato.languages.eventb.engine.explore.concepts import size_of
from obligato.languages.eventb.engine.explore.generalisation import closure
from obligato.languages.eventb.engine.prover.decide import Decision, proves
from obligato.languages.eventb.engine.prover.hints import Hint, Kind
from obligato.languages.eventb.engine.prover.selection import relevant
from obligato.languages.eventb.repair import proof_functions as functions
from obligato.languages.eventb.repair.properties import home_of
from obligato.languages.eventb.semantics.shapes import equations, is_name, premises_of, unbound_parts
from obligato.languages.eventb.semantics.typed import Context, foundation
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.printer import show
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, conjuncts, preorder
from obligato.languages.eventb.syntax.formula.types import INT
from obligato.repair.functions import AtomicFunction
from obligato.repair.proposers.mutations import in_turn
from obligato.repair.protocol import Plan

MOST_GUESSES = 16
MOST_TERMS = 5
Guess = tuple[Hint, AtomicFunction]


class Hints:
    def __init__(self, check: ObligationCheck, budget: Budget) -> None:
        self.check, self.budget, self.hypotheses = check, budget, check.sequent.hypotheses
        decision = Decision(check.job, budget)
        pending = [index for index in range(len(decision.parts)) if not decision.prover(index).try_fast()]
        stuck = (index for index in pending if not decision.prover(index).with_some_effort())
        self.index = next(stuck, pending[0] if pending else 0)
        self.part = decision.parts[self.index]
        self.about: dict[str, Any] = {"component": check.component, "obligation": check.name}

    def plans(self, function: str) -> Iterator[Plan]:
        for hint, call in islice(GUESSES[function](self), MOST_GUESSES):
            job = replace(self.check.job, hints=(*self.check.job.hints, hint))
            if not self.budget.spent and Decision(job, self.budget).by_hints(self.index, briefly=True):
                yield (call,)

    @cached_property
    def near(self) -> list[Hypothesis]:
        chosen = set(relevant([fact.formula for fact in self.hypotheses], [self.part.goal, *self.part.premises], 1))
        return [fact for fact in reversed(self.hypotheses) if fact.formula in chosen or not fact.owner]

    @cached_property
    def pieces(self) -> list[Formula]:
        """The terms and predicates with no bound name in them, those of the goal first."""
        written = [self.part.goal, *self.part.premises, *(fact.formula for fact in (*self.near, *self.hypotheses))]
        return list(dict.fromkeys(piece for formula in written for piece in unbound_parts(formula)))

    def choices(self, quantifier: Formula) -> Iterator[tuple[tuple[str, Formula], ...]]:
        options = []
        for variable in quantifier.bound:
            terms = [piece for piece in self.pieces if piece.type == variable.type and (piece.free or piece.bound)]
            terms.sort(key=lambda term: (term not in self.part.introduced, not is_name(term)))
            shifted = [
                make.closed(op, t, make.number(1)) for t in terms[:2] for op in (Op.PLUS, Op.MINUS) if t.type == INT
            ]
            terms = terms[:MOST_TERMS] + shifted if len(quantifier.bound) > 1 else terms + shifted
            options.append([(variable.value, term) for term in terms])
        return product(*options)

    def instances(self) -> Iterator[Guess]:
        def of(fact: Hypothesis, universal: Formula) -> Iterator[Guess]:
            for values in islice(self.choices(universal), MOST_GUESSES):
                call = functions.Instantiate(**self.about, hypothesis=fact.title, values=bindings(values))
                yield Hint(Kind.INSTANTIATE, (fact.title,), values=values), call

        return in_turn(of(fact, part) for fact in self.near for part in conjuncts(fact.formula) if part.op is Op.FORALL)

    def witnesses(self) -> Iterator[Guess]:
        for values in self.choices(self.part.goal) if self.part.goal.op is Op.EXISTS else ():
            yield Hint(Kind.WITNESS, values=values), functions.ProvideWitness(**self.about, values=bindings(values))

    def conditions(self) -> list[Formula]:
        parts = (part for fact in self.near for part in conjuncts(fact.formula) if part.op is Op.IMPLIES)
        return [make.conjunction(premises_of(part)[0]) for part in parts]

    def cases(self) -> Iterator[Guess]:
        names = [
            use for formula in (self.part.goal, *self.part.premises) for use in formula.free.values() if is_name(use)
        ]
        names = list(dict.fromkeys(names))
        same = [make.predicate(Op.EQUAL, a, b) for a, b in combinations(names, 2) if a.type == b.type]
        empty = [make.predicate(Op.EQUAL, use, make.empty(use.type)) for use in names if make.is_set(use)]
        signs = [
            make.predicate(op, use, make.number(0)) for op in (Op.EQUAL, Op.LESS) for use in names if use.type == INT
        ]
        remainders = [make.predicate(Op.EQUAL, piece, make.number(0)) for piece in self.pieces if piece.op is Op.MOD]
        for claim in dict.fromkeys(in_turn([remainders, same, signs, self.conditions(), empty])):
            yield Hint(Kind.CASES, claim=claim), functions.CaseDistinction(**self.about, predicate=show(claim))

    def lemmas(self) -> Iterator[Guess]:
        sized = [piece.args[0] for piece in self.pieces if piece.op in (Op.CARD, Op.MAX, Op.MIN)]
        curved = [piece for piece in self.pieces if piece.op in (Op.TIMES, Op.POWER, Op.DIVIDE) and piece.free]
        signs = [make.predicate(Op.AT_LEAST, piece, make.number(n)) for piece in curved for n in (1, 0)]
        finite = [make.predicate(Op.FINITE, members) for members in sized]
        for claim in dict.fromkeys(in_turn([finite, signs, self.conditions()])):
            yield Hint(Kind.LEMMA, claim=claim), functions.AddLemma(**self.about, predicate=show(claim))

    def unfoldings(self) -> Iterator[Guess]:
        defined = {name.value for name, _ in equations([*(fact.formula for fact in self.hypotheses), *self.part.given])}
        used = [name for formula in (self.part.goal, *self.part.premises) for name in formula.free if name in defined]
        for names in filter(None, dict.fromkeys([*((name,) for name in used), tuple(dict.fromkeys(used))])):
            yield Hint(Kind.UNFOLD, names), functions.UnfoldDefinition(**self.about, names=names)

    def selections(self) -> Iterator[Guess]:
        """Without the hypotheses that can lead a solver astray, and then with one of those at a time."""
        heavy = [fact for fact in self.near if size_of(fact.formula) > 3 and any(map(is_heavy, preorder(fact.formula)))]
        light = [fact.title for fact in reversed(self.near) if fact not in heavy]
        for labels in filter(None, [tuple(light), *((*light, fact.title) for fact in heavy)]):
            yield Hint(Kind.USING, labels), functions.SelectHypotheses(**self.about, labels=labels)

    def theorem_plans(self) -> Iterator[Plan]:
        """The goal for all values of the variables may be easier, with only the axioms to hand."""
        obligation = self.check.obligation
        contexts = [part for part in foundation(obligation.component) if isinstance(part, Context)]
        lasting = {name for context in contexts for name in context.types}
        local = [
            f.formula for f in reversed(self.near) if f.owner not in {c.name for c in contexts} and not f.formula.bound
        ]
        claim = make.implication(make.conjunction([*local, *self.part.premises]), self.part.goal)
        theorem, names = closure(claim, lasting), [u for n, u in claim.free.items() if is_name(u) and n not in lasting]
        home = home_of(theorem, obligation)
        if not home or home is obligation.component or len(theorem.bound) != len(names):
            return
        owners = {part.name for part in foundation(home)}
        if proves([fact for fact in self.hypotheses if fact.owner in owners], theorem, self.budget, hard=True):
            values = bindings(tuple((variable.value, use) for variable, use in zip(theorem.bound, names, strict=True)))
            yield (functions.AddTheoremAndUse(**self.about, context=home.name, predicate=show(theorem), values=values),)


GUESSES = {
    "instantiate": Hints.instances,
    "provideWitness": Hints.witnesses,
    "caseDistinction": Hints.cases,
    "addLemma": Hints.lemmas,
    "unfoldDefinition": Hints.unfoldings,
    "selectHypotheses": Hints.selections,
}


def is_heavy(node: Formula) -> bool:
    return bool(node.bound) or node.op in (Op.POWER, Op.CARD, Op.COMPOSE, Op.MOD, Op.DIVIDE)


def bindings(values: tuple[tuple[str, Formula], ...]) -> tuple[functions.Binding, ...]:
    return tuple(functions.Binding(variable=name, value=show(value)) for name, value in values)
