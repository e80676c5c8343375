"""The invariants that a machine keeps and does not state."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from obligato.core.tasks import Budget
from obligato.languages.eventb.checks.sequent import Sequent
from obligato.languages.eventb.engine.explore.concepts import Table, size_of
from obligato.languages.eventb.engine.explore.invariants import invariants_among, stated
from obligato.languages.eventb.engine.explore.strengthening import Strengthening
from obligato.languages.eventb.engine.explore.system import System
from obligato.languages.eventb.engine.prover.decide import proves
from obligato.languages.eventb.engine.prover.goals import Part
from obligato.languages.eventb.semantics.simplify import simplify
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, conjuncts

MOST_OF_STATES, MOST_OF_MEMBERS = 400, 40
MOST_PROVED, MOST_UNPROVED = 25, 5
MOST_TOGETHER = 40
HELP = (3,)


class Discovery(NamedTuple):
    proved: list[Formula]
    """Each after those that it needs to be well defined."""
    unproved: list[Formula]
    broken: list[Formula]
    """They tell the good states from bad ones that a run reaches."""
    states: int


def discover(system: System, bad: Sequence[Formula], budget: Budget) -> Discovery:
    work, facts = Strengthening(system, budget.share(0.75), bad), Sequent(system.facts, make.TRUTH)
    reached_bad = Table(work.animation.bad_states)
    focus = {name for claim in bad for name in claim.free} or {variable.value for variable in system.variables}
    guesses = [g for t in work.theories for g in t.conjectures(focus, MOST_OF_MEMBERS if t.slots else MOST_OF_STATES)]
    wanted = [part for claim in bad for part in conjuncts(simplify(make.negation(claim)))]
    unproved, broken = list[Formula](), list[Formula]()
    for claim in dict.fromkeys([*wanted, *(claim for _, claim in sorted(guesses, key=lambda guess: guess.cost))]):
        if work.budget.spent or len(work.proved) >= MOST_PROVED:
            break
        if not work.is_plausible(claim) or proves(
            [*system.facts, *stated([*work.proved, *broken])], claim, work.budget
        ):
            continue
        if reached_bad.masks(claim)[1]:
            broken += [claim] * (len(broken) < MOST_UNPROVED)
        elif found := work.invariant(claim, [], ()):
            work.proved += found
        elif claim not in work.false:
            unproved.append(claim)
    work.budget, left = budget, list[Formula]()
    # Some are kept only together.
    defined = [claim for claim in unproved[:MOST_TOGETHER] if work.follows(work.definedness(claim), work.proved)]
    known = replace(system, invariants=(*system.invariants, *stated(work.proved)))
    work.proved += invariants_among(known, defined, budget.share(0.5))
    for claim in unproved:
        if budget.spent or len(left) == MOST_UNPROVED:
            break
        if (outcome := work.attempt(facts, Part(claim), [*work.proved, *left])) is not True:
            # It may hold only for the few values that the constants have had.
            work.learn_from(outcome or None)
            found = work.invariant(claim, [], HELP) if work.is_plausible(claim) else None
            work.proved += found or []
            left += [claim] * (not found and claim not in work.false)
    proved = without_repeats(work, Budget(budget.seconds, budget.deadline + budget.seconds / 2))
    return Discovery(proved, list(filter(work.is_plausible, left)), broken, len(work.animation.states))


def without_repeats(work: Strengthening, budget: Budget) -> list[Formula]:
    """One that follows from the others goes, unless a later one needs it to be well defined."""
    kept, work.budget = list(work.proved), budget
    for claim in sorted(kept, key=size_of)[::-1]:
        others = [other for other in kept if other != claim]
        if proves([*work.system.facts, *stated(others)], claim, budget) and work.are_defined(others):
            kept = others
    return kept
