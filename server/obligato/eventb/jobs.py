"""What Event-B has workers do. Only they load the prover, which takes as long as a small check."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from obligato.core.probes import ProbeResult
from obligato.core.tasks import Budget
from obligato.core.verdicts import Verdict
from obligato.eventb.explore.system import System
from obligato.eventb.prover.hints import Hint
from obligato.eventb.questions import Facts, Trigger
from obligato.eventb.sequent import Hypothesis, Sequent


@dataclass(frozen=True)
class Job:
    sequent: Sequent
    goal_is_defined: bool = False
    """Other obligations show that the goal is well defined, so the prover may assume that."""
    complete: bool = True
    """No hypothesis was lost to an error."""
    hints: tuple[Hint, ...] = ()

    def decide(self, budget: Budget) -> Verdict:
        from obligato.eventb.prover.decide import decide

        return decide(self, budget)

    def needs(self, budget: Budget) -> tuple[str, ...] | None:
        from obligato.eventb.prover.decide import needed_hypotheses

        return needed_hypotheses(self, budget)


def decide_consistency(facts: Facts, budget: Budget) -> ProbeResult:
    from obligato.eventb.explore.consistency import consistency

    return consistency(facts, budget)


def find_what_never_happens(
    system: System, guards: Mapping[str, Sequence[Hypothesis]], triggers: Sequence[Trigger], budget: Budget
) -> tuple[ProbeResult, ProbeResult]:
    from obligato.eventb.explore.occurrence import dead_events_and_triggers

    return dead_events_and_triggers(system, guards, triggers, budget)


def find_impossible_triggers(axioms: Sequence[Hypothesis], triggers: Sequence[Trigger], budget: Budget) -> ProbeResult:
    from obligato.eventb.explore.occurrence import impossible_triggers

    return impossible_triggers(axioms, triggers, budget)


def find_tautologies(invariants: Sequence[Hypothesis], budget: Budget) -> ProbeResult:
    from obligato.eventb.explore.tautologies import tautologies

    return tautologies(invariants, budget)


def find_deadlock(system: System, budget: Budget) -> ProbeResult:
    from obligato.eventb.explore.sanity import deadlock

    return deadlock(system, budget)
