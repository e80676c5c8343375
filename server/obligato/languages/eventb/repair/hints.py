"""Guesses the hint that an undecided obligation needs. Each is tried briefly before the gate sees it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import combinations, islice, product
from typing import Any

from obligato.core.tasks import Budget
from obligato.languages.eventb.checks.obligation_check import ObligationCheck
from obligato.languages.eventb.engine.explore.concepts import size_of
from obligato.languages.eventb.engine.explore.generalisation import closure
from obligato.languages.eventb.engine.prover.decide import Decision, proves
from obligato.languages.eventb.engine.prover.hints import Hint, HintKind
from obligato.languages.eventb.engine.prover.selection import relevant
from obligato.languages.eventb.repair import proof_functions as functions
from obligato.languages.eventb.repair.properties import home_of
from obligato.languages.eventb.semantics.sequent import Hypothesis
from obligato.languages.eventb.semantics.shapes import equations, is_name, premises_of, unbound_parts
from obligato.languages.eventb.semantics.typed import Context, with_dependencies
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.printer import show
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, conjuncts, preorder
from obligato.languages.eventb.syntax.formula.types import INT
from obligato.repair.functions import AtomicFunction, Plan
from obligato.repair.proposers.mutations import in_turn

_MOST_GUESSES = 16
_MOST_TERMS = 5
Guess = tuple[Hint, AtomicFunction]


class Hints:
    """Guesses hints for the first subgoal of an obligation that the prover is stuck on."""

    def __init__(self, check: ObligationCheck, budget: Budget) -> None:
        self.check, self.budget, self.hypotheses = check, budget, check.sequent.hypotheses
        decision = Decision(check.job, budget)
        pending = [index for index in range(len(decision.subgoals)) if not decision.prover(index).try_fast()]
        stuck = (index for index in pending if not decision.prover(index).try_briefly())
        self.index = next(stuck, pending[0] if pending else 0)
        self.subgoal = decision.subgoals[self.index]
        self.about: dict[str, Any] = {"component": check.component, "obligation": check.name}

    def plans(self, function: str) -> Iterator[Plan]:
        for hint, call in islice(GUESSES[function](self), _MOST_GUESSES):
            job = replace(self.check.job, hints=(*self.check.job.hints, hint))
            if not self.budget.spent and Decision(job, self.budget).by_hints(self.index, briefly=True):
                yield (call,)

    @cached_property
    def near(self) -> list[Hypothesis]:
        """Return the hypotheses that are relevant to the subgoal, the latest first."""
        chosen = set(
            relevant([fact.formula for fact in self.hypotheses], [self.subgoal.goal, *self.subgoal.premises], 1)
        )
        return [fact for fact in reversed(self.hypotheses) if fact.formula in chosen or not fact.owner]

    @cached_property
    def pieces(self) -> list[Formula]:
        """Return the terms and predicates with no bound name in them, those of the goal first."""
        written = [
            self.subgoal.goal,
            *self.subgoal.premises,
            *(fact.formula for fact in (*self.near, *self.hypotheses)),
        ]
        return list(dict.fromkeys(piece for formula in written for piece in unbound_parts(formula)))

    def choices(self, quantifier: Formula) -> Iterator[tuple[tuple[str, Formula], ...]]:
        options = []
        for variable in quantifier.bound:
            terms = [piece for piece in self.pieces if piece.type == variable.type and (piece.free or piece.bound)]
            terms.sort(key=lambda term: (term not in self.subgoal.introduced, not is_name(term)))
            shifted = [
                make.closed(op, term, make.number(1))
                for term in terms[:2]
                for op in (Op.PLUS, Op.MINUS)
                if term.type == INT
            ]
            terms = terms[:_MOST_TERMS] + shifted if len(quantifier.bound) > 1 else terms + shifted
            options.append([(variable.value, term) for term in terms])
        return product(*options)

    def instances(self) -> Iterator[Guess]:
        def of(fact: Hypothesis, universal: Formula) -> Iterator[Guess]:
            for values in islice(self.choices(universal), _MOST_GUESSES):
                call = functions.Instantiate(**self.about, hypothesis=fact.title, values=_bindings(values))
                yield Hint(HintKind.INSTANTIATE, (fact.title,), values=values), call

        return in_turn(of(fact, part) for fact in self.near for part in conjuncts(fact.formula) if part.op is Op.FORALL)

    def witnesses(self) -> Iterator[Guess]:
        if self.subgoal.goal.op is not Op.EXISTS:
            return
        for values in self.choices(self.subgoal.goal):
            yield (
                Hint(HintKind.WITNESS, values=values),
                functions.ProvideWitness(**self.about, values=_bindings(values)),
            )

    def conditions(self) -> list[Formula]:
        parts = (part for fact in self.near for part in conjuncts(fact.formula) if part.op is Op.IMPLIES)
        return [make.conjunction(premises_of(part)[0]) for part in parts]

    def cases(self) -> Iterator[Guess]:
        names = [
            use
            for formula in (self.subgoal.goal, *self.subgoal.premises)
            for use in formula.free.values()
            if is_name(use)
        ]
        names = list(dict.fromkeys(names))
        same = [make.predicate(Op.EQUAL, a, b) for a, b in combinations(names, 2) if a.type == b.type]
        empty = [make.predicate(Op.EQUAL, use, make.empty(use.type)) for use in names if make.is_set(use)]
        signs = [
            make.predicate(op, use, make.number(0)) for op in (Op.EQUAL, Op.LESS) for use in names if use.type == INT
        ]
        remainders = [make.predicate(Op.EQUAL, piece, make.number(0)) for piece in self.pieces if piece.op is Op.MOD]
        for claim in dict.fromkeys(in_turn([remainders, same, signs, self.conditions(), empty])):
            yield Hint(HintKind.CASES, claim=claim), functions.CaseDistinction(**self.about, predicate=show(claim))

    def lemmas(self) -> Iterator[Guess]:
        sized = [piece.args[0] for piece in self.pieces if piece.op in (Op.CARD, Op.MAX, Op.MIN)]
        non_linear = [piece for piece in self.pieces if piece.op in (Op.TIMES, Op.POWER, Op.DIVIDE) and piece.free]
        signs = [make.predicate(Op.AT_LEAST, piece, make.number(n)) for piece in non_linear for n in (1, 0)]
        finite = [make.predicate(Op.FINITE, members) for members in sized]
        for claim in dict.fromkeys(in_turn([finite, signs, self.conditions()])):
            yield Hint(HintKind.LEMMA, claim=claim), functions.AddLemma(**self.about, predicate=show(claim))

    def unfoldings(self) -> Iterator[Guess]:
        defined = {
            name.value for name, _ in equations([*(fact.formula for fact in self.hypotheses), *self.subgoal.given])
        }
        used = [
            name for formula in (self.subgoal.goal, *self.subgoal.premises) for name in formula.free if name in defined
        ]
        for names in filter(None, dict.fromkeys([*((name,) for name in used), tuple(dict.fromkeys(used))])):
            yield Hint(HintKind.UNFOLD, names), functions.UnfoldDefinition(**self.about, names=names)

    def selections(self) -> Iterator[Guess]:
        """Yield selections without the hypotheses that can mislead a solver, and then with one of those at a time."""
        heavy = [
            fact for fact in self.near if size_of(fact.formula) > 3 and any(map(_is_heavy, preorder(fact.formula)))
        ]
        light = [fact.title for fact in reversed(self.near) if fact not in heavy]
        for labels in filter(None, [tuple(light), *((*light, fact.title) for fact in heavy)]):
            yield Hint(HintKind.USING, labels), functions.SelectHypotheses(**self.about, labels=labels)

    def theorem_plans(self) -> Iterator[Plan]:
        """Yield a plan to state the goal as a theorem, for all values of the variables.

        That may be easier to prove, with only the axioms to hand.
        """
        obligation = self.check.obligation
        contexts = [part for part in with_dependencies(obligation.component) if isinstance(part, Context)]
        lasting = {name for context in contexts for name in context.types}
        local = [
            fact.formula
            for fact in reversed(self.near)
            if fact.owner not in {context.name for context in contexts} and not fact.formula.bound
        ]
        claim = make.implication(make.conjunction([*local, *self.subgoal.premises]), self.subgoal.goal)
        theorem, names = (
            closure(claim, lasting),
            [use for n, use in claim.free.items() if is_name(use) and n not in lasting],
        )
        home = home_of(theorem, obligation)
        if not home or home is obligation.component or len(theorem.bound) != len(names):
            return
        owners = {part.name for part in with_dependencies(home)}
        if proves([fact for fact in self.hypotheses if fact.owner in owners], theorem, self.budget, hard=True):
            values = _bindings(tuple((variable.value, use) for variable, use in zip(theorem.bound, names, strict=True)))
            yield (functions.AddTheoremAndUse(**self.about, context=home.name, predicate=show(theorem), values=values),)


GUESSES = {
    "instantiate": Hints.instances,
    "provideWitness": Hints.witnesses,
    "caseDistinction": Hints.cases,
    "addLemma": Hints.lemmas,
    "unfoldDefinition": Hints.unfoldings,
    "selectHypotheses": Hints.selections,
}


def _is_heavy(node: Formula) -> bool:
    return bool(node.bound) or node.op in (Op.POWER, Op.CARD, Op.COMPOSE, Op.MOD, Op.DIVIDE)


def _bindings(values: tuple[tuple[str, Formula], ...]) -> tuple[functions.Binding, ...]:
    return tuple(functions.Binding(variable=name, value=show(value)) for name, value in values)
