"""Finds which of many claims are invariants."""

from collections.abc import Iterable, Sequence

from obligato.algorithms.houdini import inductive_subset
from obligato.core.tasks import Budget
from obligato.languages.eventb.checks.sequent import Hypothesis
from obligato.languages.eventb.engine.encode.scope import Scope
from obligato.languages.eventb.engine.explore.system import System, Transition
from obligato.languages.eventb.engine.prover.decide import SEARCH_EFFORT, is_valid, proves
from obligato.languages.eventb.engine.prover.models import Model, Search
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula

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


def stated(claims: Iterable[Formula]) -> list[Hypothesis]:
    return [Hypothesis("candidate", claim) for claim in claims]
