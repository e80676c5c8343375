"""Defines the functions that worker processes run for Event-B.

Each imports the prover only when it is called, because loading it takes as long as a small check. The process that
analyses the model imports this module, and so never loads the prover or a solver.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from obligato.core.lazy import lazy_module
from obligato.core.sanity_checks import SanityResult
from obligato.core.tasks import Budget
from obligato.core.verdicts import Verdict
from obligato.languages.eventb.checks.questions import Facts, Job, Trigger
from obligato.languages.eventb.engine.explore.system import System
from obligato.languages.eventb.semantics.sequent import Hypothesis

if TYPE_CHECKING:
    from obligato.languages.eventb.engine.explore import consistency as explore_consistency
    from obligato.languages.eventb.engine.explore import deadlock as explore_deadlock
    from obligato.languages.eventb.engine.explore import occurrence as explore_occurrence
    from obligato.languages.eventb.engine.explore import tautologies as explore_tautologies
    from obligato.languages.eventb.engine.prover import decide as prover_decide
else:
    explore_consistency = lazy_module("obligato.languages.eventb.engine.explore.consistency")
    explore_deadlock = lazy_module("obligato.languages.eventb.engine.explore.deadlock")
    explore_occurrence = lazy_module("obligato.languages.eventb.engine.explore.occurrence")
    explore_tautologies = lazy_module("obligato.languages.eventb.engine.explore.tautologies")
    prover_decide = lazy_module("obligato.languages.eventb.engine.prover.decide")


def decide_obligation(job: Job, budget: Budget) -> Verdict:
    return prover_decide.decide(job, budget)


def find_unsat_core(job: Job, budget: Budget) -> tuple[str, ...] | None:
    return prover_decide.unsat_core(job, budget)


def decide_consistency(facts: Facts, budget: Budget) -> SanityResult:
    return explore_consistency.consistency(facts, budget)


def find_contradiction_behind(job: Job, facts: Facts, budget: Budget) -> SanityResult:
    return explore_consistency.contradiction_behind(job, facts, budget)


def find_what_never_happens(
    system: System, guards: Mapping[str, Sequence[Hypothesis]], triggers: Sequence[Trigger], budget: Budget
) -> tuple[SanityResult, SanityResult]:
    return explore_occurrence.dead_events_and_triggers(system, guards, triggers, budget)


def find_impossible_triggers(axioms: Sequence[Hypothesis], triggers: Sequence[Trigger], budget: Budget) -> SanityResult:
    return explore_occurrence.impossible_triggers(axioms, triggers, budget)


def find_tautologies(invariants: Sequence[Hypothesis], budget: Budget) -> SanityResult:
    return explore_tautologies.tautologies(invariants, budget)


def find_deadlock(system: System, budget: Budget) -> SanityResult:
    return explore_deadlock.deadlock(system, budget)
