"""Tries a guess against the failing assertion alone, before the gate checks everything."""

from dataclasses import replace

from obligato.core.outcomes import is_met
from obligato.core.project import Project
from obligato.core.tasks import Budget
from obligato.core.verdicts import Verdict
from obligato.languages.csp.checks.assertion_check import AssertionCheck
from obligato.languages.csp.checks.model import Model
from obligato.languages.csp.engine.assertions import decide
from obligato.languages.csp.engine.system import BYTES_PER_STATE
from obligato.languages.csp.semantics.lowering import program_for
from obligato.languages.csp.semantics.program import Satisfies, claim_of
from obligato.search.ltl import Fairness

# A wrong guess nearly always fails early, so compiling its search would cost more than it saves.
_PATIENCE = 3_000
_LEAST_MEMORY = 24 << 20
# A guess may make the model endless, so its search gets only a few times what the failing one took.
_GROWTH = 4


def is_repaired(check: AssertionCheck, failure: Verdict, edited: Project, budget: Budget) -> bool:
    model = Model(check.job.root, edited)
    twin = next((other for other in model.checks if other.identity == check.identity), None)
    if not twin:
        return False
    program = program_for(model.scope, twin.assertion.process, claim_of(twin.assertion))
    memory = min(edited.options.memory << 20, max(_LEAST_MEMORY, _GROWTH * BYTES_PER_STATE * (failure.states or 0)))
    seconds = max(budget.seconds / 10, _GROWTH * failure.seconds * len(check.job.assertions))
    return is_met(twin, decide(program, [twin.assertion], memory, budget.within(seconds), _PATIENCE).verdicts[0])


def missing_fairness(check: AssertionCheck, budget: Budget) -> str | None:
    """Return the weakest fairness under which an LTL assertion holds, if it states none."""
    assertion = check.assertion
    if not isinstance(assertion, Satisfies) or assertion.fairness is not Fairness.NONE:
        return None
    program = program_for(check.job.scope, assertion.process, assertion.formula)
    memory = check.job.project.options.memory << 20
    for fairness in (Fairness.WEAK, Fairness.STRONG):
        if decide(program, [replace(assertion, fairness=fairness)], memory, budget.for_one_check()).verdicts[0].holds:
            return f"{fairness} fairness"
    return None
