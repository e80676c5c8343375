"""Discovers invariants that a machine keeps and does not state, by guessing from sampled states and then proving."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from obligato.core.tasks import Budget
from obligato.languages.eventb.engine.explore.concepts import Table, size_of
from obligato.languages.eventb.engine.explore.invariants import invariants_among, stated
from obligato.languages.eventb.engine.explore.strengthening import Strengthening
from obligato.languages.eventb.engine.explore.system import System
from obligato.languages.eventb.engine.prover.decide import proves
from obligato.languages.eventb.engine.prover.goals import Subgoal
from obligato.languages.eventb.semantics.sequent import Sequent
from obligato.languages.eventb.semantics.simplify import simplify
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, conjuncts

_MOST_STATE_GUESSES, _MOST_QUANTIFIED_GUESSES = 400, 40
_MOST_PROVED, _MOST_UNPROVED = 25, 5
_MOST_TOGETHER = 40
_HELPER_WIDTHS = (3,)


class Discovery(NamedTuple):
    proved: list[Formula]
    """Each of these comes after those that it needs to be well defined."""
    unproved: list[Formula]
    """These hold in every sampled state, but no proof was found."""
    broken: list[Formula]
    """These tell the good states from bad ones that a run reaches."""
    states: int


def discover(system: System, bad: Sequence[Formula], budget: Budget) -> Discovery:
    """Return the invariants that are found. Those that rule out the `bad` states are tried first."""
    search, facts = Strengthening(system, budget.share(0.75), bad), Sequent(system.facts, make.TRUTH)
    reached_bad = Table(search.animation.bad_states)
    focus = {name for claim in bad for name in claim.free} or {variable.value for variable in system.variables}
    guesses = [
        guess
        for theory in search.theories
        for guess in theory.conjectures(focus, _MOST_QUANTIFIED_GUESSES if theory.slots else _MOST_STATE_GUESSES)
    ]
    wanted = [part for claim in bad for part in conjuncts(simplify(make.negation(claim)))]
    unproved, broken = list[Formula](), list[Formula]()
    for claim in dict.fromkeys([*wanted, *(claim for _, claim in sorted(guesses, key=lambda guess: guess.cost))]):
        if search.budget.spent or len(search.proved) >= _MOST_PROVED:
            break
        if not search.is_plausible(claim):
            continue
        if proves([*system.facts, *stated([*search.proved, *broken])], claim, search.budget):
            continue
        if reached_bad.masks(claim)[1]:
            if len(broken) < _MOST_UNPROVED:
                broken.append(claim)
        elif invariants := search.invariant(claim, [], ()):
            search.proved += invariants
        elif claim not in search.false:
            unproved.append(claim)
    search.budget, undecided = budget, list[Formula]()
    # Some are kept only together.
    defined = [claim for claim in unproved[:_MOST_TOGETHER] if search.follows(search.definedness(claim), search.proved)]
    known = replace(system, invariants=(*system.invariants, *stated(search.proved)))
    search.proved += invariants_among(known, defined, budget.share(0.5))
    for claim in unproved:
        if budget.spent or len(undecided) == _MOST_UNPROVED:
            break
        outcome = search.attempt(facts, Subgoal(claim), [*search.proved, *undecided])
        if outcome is not True:
            # It may hold only for the few values that the constants have had.
            search.learn_from(outcome or None)
            invariants = search.invariant(claim, [], _HELPER_WIDTHS) if search.is_plausible(claim) else None
            if invariants:
                search.proved += invariants
            elif claim not in search.false:
                undecided.append(claim)
    proved = _without_repeats(search, Budget(budget.seconds, budget.deadline + budget.seconds / 2))
    return Discovery(proved, list(filter(search.is_plausible, undecided)), broken, len(search.animation.states))


def _without_repeats(search: Strengthening, budget: Budget) -> list[Formula]:
    """Return the proved invariants without any that follows from the others.

    One stays if a later one needs it to be well defined.
    """
    kept, search.budget = list(search.proved), budget
    for claim in sorted(kept, key=size_of)[::-1]:
        others = [other for other in kept if other != claim]
        if proves([*search.system.facts, *stated(others)], claim, budget) and search.are_defined(others):
            kept = others
    return kept
