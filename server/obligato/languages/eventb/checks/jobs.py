"""Defines the functions that worker processes run for Event-B.

Each imports the prover only when it is called, because loading it takes as long as a small check. The process that
analyses the model imports this module, and so never loads the prover or a solver.
"""

from collections.abc import Mapping, Sequence

from obligato.core.sanity_checks import SanityResult
from obligato.core.tasks import Budget
from obligato.core.verdicts import Verdict
from obligato.languages.eventb.checks.questions import Facts, Job, Trigger
from obligato.languages.eventb.engine.explore.system import System
from obligato.languages.eventb.semantics.sequent import Hypothesis


def decide_obligation(job: Job, budget: Budget) -> Verdict:
    from obligato.languages.eventb.engine.prover.decide import decide

    return decide(job, budget)


def find_unsat_core(job: Job, budget: Budget) -> tuple[str, ...] | None:
    from obligato.languages.eventb.engine.prover.decide import unsat_core

    return unsat_core(job, budget)


def decide_consistency(facts: Facts, budget: Budget) -> SanityResult:
    from obligato.languages.eventb.engine.explore.consistency import consistency

    return consistency(facts, budget)


def find_contradiction_behind(job: Job, facts: Facts, budget: Budget) -> SanityResult:
    from obligato.languages.eventb.engine.explore.consistency import contradiction_behind

    return contradiction_behind(job, facts, budget)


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
    from obligato.languages.eventb.engine.explore.deadlock import deadlock

    return deadlock(system, budget)
