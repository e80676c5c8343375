"""Decides whether an invariant is true whatever values the variables have."""

from collections.abc import Sequence
from random import Random

from obligato.core.messages import listing
from obligato.core.sanity_checks import Clear, Finding, SanityResult, Undecided
from obligato.core.tasks import Budget
from obligato.languages.eventb.engine.encode.scope import carriers_in
from obligato.languages.eventb.engine.evaluate.evaluator import Evaluator
from obligato.languages.eventb.engine.prover.decide import find_model, proves
from obligato.languages.eventb.semantics.sequent import Hypothesis
from obligato.languages.eventb.semantics.shapes import is_name
from obligato.languages.eventb.semantics.welldefined import well_definedness
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula

_GUESSES = 12
_CARRIER_SIZE = 3
_MOST_NAMED = 3


def tautologies(invariants: Sequence[Hypothesis], budget: Budget) -> SanityResult:
    """Find the invariants that hold wherever they are well defined, with no help from an axiom or another invariant."""
    labels, undecided = [], []
    for invariant in invariants:
        claim = invariant.formula
        if _is_false_of_a_guess(claim):
            continue
        condition = well_definedness(claim)
        if proves([Hypothesis("defined", condition)], claim, budget):
            # One that is defined nowhere has a refuted obligation to say so.
            if condition == make.TRUTH or find_model([claim], budget):
                labels.append(invariant.label)
        elif not find_model([make.negation(claim)], budget):
            undecided.append(invariant.label)
    if labels:
        return Finding(listing(labels), tuple(labels))
    if undecided:
        return Undecided(f"no values were found that break {listing(undecided, 'or', _MOST_NAMED)}")
    return Clear("some values break each of them")


def _is_false_of_a_guess(claim: Formula) -> bool:
    """Return whether one of a few random states makes the claim false.

    Most invariants are false of nearly any values, and trying a few is far cheaper than a solver.
    """
    evaluator, random = Evaluator(dict.fromkeys(carriers_in([claim]), _CARRIER_SIZE)), Random(0)
    samples = {name: evaluator.samples(make.type_of(use)) for name, use in claim.free.items() if is_name(use)}
    denial = make.negation(claim)
    for _ in range(_GUESSES):
        truth = evaluator.decide(denial, {name: random.choice(values) for name, values in samples.items()})
        if truth is not False:
            return bool(truth)
    return False
