"""What Event-B has workers do. Only they load the prover, which takes as long as a small check."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from obligato.core.probes import ProbeResult
from obligato.core.tasks import Budget
from obligato.core.verdicts import Verdict
from obligato.eventb.explore.system import System
from obligato.eventb.prover.hints import Hint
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


def find_contradiction(facts: Sequence[Hypothesis], budget: Budget) -> ProbeResult:
    from obligato.eventb.explore.sanity import contradiction

    return contradiction(facts, budget)


def find_dead_events(system: System, guards: Mapping[str, Sequence[Hypothesis]], budget: Budget) -> ProbeResult:
    from obligato.eventb.explore.sanity import dead_events

    return dead_events(system, guards, budget)


def find_deadlock(system: System, budget: Budget) -> ProbeResult:
    from obligato.eventb.explore.sanity import deadlock

    return deadlock(system, budget)
