"""Looks for the invariant that would make a goal provable."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from obligato.analysis.houdini import inductive_subset
from obligato.analysis.minimise import minimal_subset
from obligato.core.tasks import Budget
from obligato.eventb.encode.scope import Scope
from obligato.eventb.explore.system import System, Transition
from obligato.eventb.formula import make
from obligato.eventb.formula.printer import show
from obligato.eventb.formula.shapes import is_name
from obligato.eventb.formula.simplify import CONNECTIVES, simplify
from obligato.eventb.formula.tree import Formula, Op, conjuncts
from obligato.eventb.formula.types import INT, Power, Product
from obligato.eventb.formula.welldefined import well_definedness
from obligato.eventb.prover.decide import SEARCH_EFFORT, is_valid, proves
from obligato.eventb.prover.goals import split
from obligato.eventb.prover.models import Model, Search
from obligato.eventb.sequent import Hypothesis, Sequent

MOST_CANDIDATES = 200
MOST_SINGLE_PROOFS = 40


def hypotheses_for(system: System, step: Transition, assumed: Iterable[Formula]) -> list[Hypothesis]:
    return system.step_hypotheses(step) + (stated(assumed) if step is not system.initialisation else [])


def invariants_among(system: System, guesses: Sequence[Formula], budget: Budget) -> list[Formula]:
    """Those that INITIALISATION is proved to establish, and that together every event is proved to keep."""

    def breaks(step: Transition, assumed: Sequence[Formula], claims: Sequence[Formula]) -> Sequence[Formula]:
        known, first = hypotheses_for(system, step, assumed), step is system.initialisation
        afters = {claim: after for claim in claims if (after := system.after(step, claim)) != claim or first}
        if not afters or budget.spent:
            return claims if budget.spent else []
        goal = make.conjunction(afters.values())
        search = Search([*(fact.formula for fact in known), make.negation(goal)], is_valid)
        if isinstance(model := search.within(Scope(2), SEARCH_EFFORT, budget.deadline, shrink=False), Model):
            return [c for c, after in afters.items() if not model.evaluator.decide(after, model.values)] or claims
        if proves(known, goal, budget):
            return []
        tried = list(afters)[:MOST_SINGLE_PROOFS]
        return [claim for claim in afters if claim not in tried or not proves(known, afters[claim], budget)]

    return inductive_subset(guesses, [system.initialisation, *system.events], breaks)


def missing_invariants(system: System, sequent: Sequent, budget: Budget) -> list[Formula]:
    """A few invariants that are proved, with no help from others that are missing, and that entail the goal."""

    def suffices(claims: list[Formula]) -> bool:
        return proves([*sequent.hypotheses, *stated(claims)], sequent.goal, budget) and all(
            proves(hypotheses_for(system, step, claims), system.after(step, make.conjunction(claims)), budget)
            for step in (system.initialisation, *system.events)
        )

    guesses = list(islice(Candidates(system, sequent, budget).well_defined(), MOST_CANDIDATES))
    kept = sorted(invariants_among(system, guesses, budget), key=lambda claim: len(show(claim)))
    if not kept or not suffices(kept):
        return []
    alone = next(([claim] for claim in kept[:MOST_SINGLE_PROOFS] if suffices([claim])), None)
    return alone or minimal_subset(minimal_subset(kept, suffices), suffices)


def stated(claims: Iterable[Formula]) -> list[Hypothesis]:
    return [Hypothesis("candidate", claim) for claim in claims]


def atoms(claim: Formula) -> Iterator[Formula]:
    if claim.op in CONNECTIVES:
        yield from (found for arg in claim.args for found in atoms(arg))
    else:
        yield claim


class Candidates:
    """Guesses, likeliest first, made from the goal, from the guards, and from how the variables could compare."""

    def __init__(self, system: System, sequent: Sequent, budget: Budget) -> None:
        self.system, self.sequent, self.budget = system, sequent, budget
        self.variables = {variable.value for variable in system.variables}
        self.constants = {name: use for axiom in system.axioms for name, use in axiom.formula.free.items()}
        self.guards = [part for fact in sequent.hypotheses if not fact.owner for part in conjuncts(fact.formula)]

    def passing(self, claim: Formula) -> list[Formula]:
        """Its identifiers that belong to one step."""
        lasting = self.variables | self.constants.keys()
        return [use for name, use in claim.free.items() if is_name(use) and name not in lasting]

    def is_about_state(self, claim: Formula) -> bool:
        return not self.passing(claim) and not self.variables.isdisjoint(claim.free)

    def well_defined(self) -> Iterator[Formula]:
        seen = {part for fact in self.system.facts for part in conjuncts(fact.formula)}
        for claim in self.guesses():
            if claim not in seen and self.is_about_state(claim):
                seen.add(claim)
                if proves(self.system.facts, well_definedness(claim), self.budget):
                    yield claim

    def guesses(self) -> Iterator[Formula]:
        parts = [p.claim for p in split(self.sequent) if not proves(self.sequent.hypotheses, p.claim, self.budget)]
        goals = [piece for part in parts for piece in conjuncts(simplify(part))]
        conditions = [guard for guard in self.guards if self.is_about_state(guard)]
        for goal in goals:
            yield goal
            for premises in (*([guard] for guard in self.guards), self.guards):
                claim = simplify(make.implication(make.conjunction(premises), goal))
                if not any(use.value.endswith("'") for use in self.passing(claim)):
                    yield make.quantified(Op.FORALL, self.passing(claim), claim)
        focus = {name for formula in (*goals, *self.guards) for name in formula.free}
        comparisons = list(self.comparisons(focus))
        written = [atom for event in self.system.events for guard in event.guards for atom in atoms(guard)]
        written = [atom for atom in dict.fromkeys(written) if self.is_about_state(atom)]
        yield from comparisons
        yield from (claim for atom in written for claim in (atom, make.negation(atom)))
        states = list(self.assignments())
        yield from (claim for state in states for claim in (state, make.negation(state)))
        outcomes = [*goals, *(claim for atom in (*written, *states) for claim in (atom, make.negation(atom)))]
        outcomes = [claim for claim in (*outcomes, *comparisons) if not focus.isdisjoint(claim.free)]
        modes = list(dict.fromkeys([*conditions, *states, *written]))
        for outcome in outcomes:
            for mode in modes if outcome in goals or outcome in map(make.negation, conditions) else conditions:
                if mode.free.keys() != outcome.free.keys():
                    yield make.implication(mode, outcome)
        yield from (make.implication(mode, outcome) for outcome in outcomes for mode in modes if mode != outcome)

    def assignments(self) -> Iterator[Formula]:
        """x = E, for each E that some event gives to x and that is not about x or the step."""
        for transition in (self.system.initialisation, *self.system.events):
            for variable in self.system.concrete:
                value = transition.values.get(variable.value + "'")
                if value and variable.value not in value.free and not self.passing(value):
                    yield make.predicate(Op.EQUAL, variable, value)

    def comparisons(self, focus: set[str]) -> Iterator[Formula]:
        names = [*self.system.variables, *filter(is_name, self.constants.values())]
        terms = list(names)
        for name in names:
            if isinstance(name.type, Power) and isinstance(name.type.element, Product):
                terms += [make.domain(name), Formula(Op.RANGE, (name,), Power(name.type.element.right))]
        for term in (term for term in terms if not focus.isdisjoint(term.free.keys() & self.variables)):
            others = [other for other in terms if other.type == term.type and other != term]
            if term.type == INT:
                for other in (make.number(0), *others):
                    orders = (Op.EQUAL, Op.AT_LEAST, Op.AT_MOST, Op.GREATER, Op.LESS)
                    yield from (make.predicate(op, term, other) for op in orders)
            elif make.is_set(term):
                yield make.predicate(Op.FINITE, term)
                for other in others:
                    yield from (make.predicate(Op.SUBSET, *sides) for sides in ((term, other), (other, term)))
                    yield make.predicate(Op.EQUAL, make.closed(Op.INTER, term, other), make.empty(term.type))
            else:
                yield from (make.predicate(op, term, other) for other in others for op in (Op.EQUAL, Op.NOT_EQUAL))
                yield from (
                    make.predicate(Op.IN, term, other) for other in terms if other.type == Power(make.type_of(term))
                )
