"""Finds which of many claims are invariants, with the Houdini algorithm.

Sanity checks and the search for fixes take the result as proved. No proof of a sequent rests on it.
"""

from collections.abc import Iterable, Sequence

from obligato.algorithms.houdini import inductive_subset
from obligato.core.tasks import Budget
from obligato.languages.eventb.engine.encode.scope import Scope
from obligato.languages.eventb.engine.explore.system import System, Transition
from obligato.languages.eventb.engine.prover.decide import SEARCH_EFFORT, is_valid, proves
from obligato.languages.eventb.engine.prover.models import Model, Search
from obligato.languages.eventb.semantics.sequent import Hypothesis
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula

_MOST_SINGLE_PROOFS = 40


def _hypotheses_for(system: System, step: Transition, assumed: Iterable[Formula]) -> list[Hypothesis]:
    return system.step_hypotheses(step) + (stated(assumed) if step is not system.initialisation else [])


def invariants_among(system: System, guesses: Sequence[Formula], budget: Budget) -> list[Formula]:
    """Return the guesses that are proved to hold after INITIALISATION, and to be kept together by every event.

    The system's own invariants are assumed before each event, and are not proved here.
    """

    def breaks(step: Transition, assumed: Sequence[Formula], claims: Sequence[Formula]) -> Sequence[Formula]:
        """Return some claims that the step may break. Return none only if it is proved to keep them all."""
        known = _hypotheses_for(system, step, assumed)
        afters: dict[Formula, Formula] = {}
        for claim in claims:
            after = system.after(step, claim)
            if after != claim or step is system.initialisation:
                afters[claim] = after
        if budget.spent:
            return claims
        if not afters:
            return []
        goal = make.conjunction(afters.values())
        search = Search([*(fact.formula for fact in known), make.negation(goal)], is_valid)
        model = search.within(Scope(2), SEARCH_EFFORT, budget.deadline, shrink=False)
        if isinstance(model, Model):
            broken = [claim for claim, after in afters.items() if not model.evaluator.decide(after, model.values)]
            return broken or claims
        if proves(known, goal, budget):
            return []
        tried = list(afters)[:_MOST_SINGLE_PROOFS]
        return [claim for claim in afters if claim not in tried or not proves(known, afters[claim], budget)]

    return inductive_subset(guesses, [system.initialisation, *system.events], breaks)


def stated(claims: Iterable[Formula]) -> list[Hypothesis]:
    """Return the claims as hypotheses, for a proof to assume."""
    return [Hypothesis("candidate", claim) for claim in claims]
