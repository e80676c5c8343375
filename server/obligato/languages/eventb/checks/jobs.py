"""What Event-B has workers do. Only they load the prover, which takes as long as a small check."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from obligato.core.sanity_checks import SanityResult
from obligato.core.tasks import Budget
from obligato.core.verdicts import Verdict
from obligato.languages.eventb.checks.questions import Facts, Trigger
from obligato.languages.eventb.checks.sequent import Hypothesis, Sequent
from obligato.languages.eventb.engine.explore.system import System
from obligato.languages.eventb.engine.prover.hints import Hint


@dataclass(frozen=True)
class Job:
    sequent: Sequent
    goal_is_defined: bool = False
    """Other obligations show that the goal is well defined, so the prover may assume that."""
    complete: bool = True
    """No hypothesis was lost to an error."""
    hints: tuple[Hint, ...] = ()

    def decide(self, budget: Budget) -> Verdict:
        from obligato.languages.eventb.engine.prover.decide import decide

        return decide(self, budget)

    def needs(self, budget: Budget) -> tuple[str, ...] | None:
        from obligato.languages.eventb.engine.prover.decide import needed_hypotheses

        return needed_hypotheses(self, budget)


def decide_consistency(facts: Facts, budget: Budget) -> SanityResult:
    from obligato.languages.eventb.engine.explore.consistency import consistency

    return consistency(facts, budget)


def find_what_never_happens(
    system: System, guards: Mapping[str, Sequence[Hypothesis]], triggers: Sequence[Trigger], budget: Budget
) -> tuple[SanityResult, SanityResult]:
    from obligato.languages.eventb.engine.explore.occurrence import dead_events_and_triggers

    return dead_events_and_triggers(system, guards, triggers, budget)


def find_impossible_triggers(axioms: Sequence[Hypothesis], triggers: Sequence[Trigger], budget: Budget) -> SanityResult:
    from obligato.languages.eventb.engine.explore.occurrence import impossible_triggers

    return impossible_triggers(axioms, triggers, budget)


def find_tautologies(invariants: Sequence[Hypothesis], budget: Budget) -> SanityResult:
    from obligato.languages.eventb.engine.explore.tautologies import tautologies

    return tautologies(invariants, budget)


def find_deadlock(system: System, budget: Budget) -> SanityResult:
    from obligato.languages.eventb.engine.explore.sanity import deadlock

    return deadlock(system, budget)
