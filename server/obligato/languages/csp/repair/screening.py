"""Runs the model checker on one failing assertion, to see whether a candidate edit or some fairness makes it hold.

These are quick tests that guide the search for fixes. A candidate that passes is still verified in full by the gate.
"""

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

# A wrong candidate nearly always fails early, so the search stays in Python for longer before it is compiled.
_STATES_BEFORE_COMPILING = 3_000
_MEGABYTE = 2**20
_LEAST_BYTES = 24 * _MEGABYTE
# A candidate may make the model endless. So beyond a minimum, it gets so many times what the failing search took.
_GROWTH = 4


def passes_screening(check: AssertionCheck, failure: Verdict, edited: Project, budget: Budget) -> bool:
    """Return whether the same assertion has the wanted verdict in the edited model."""
    model = Model(check.job.root, edited)
    edited_check = next((other for other in model.checks if other.identity == check.identity), None)
    if not edited_check:
        return False
    assertion = edited_check.assertion
    program = program_for(model.scope, assertion.process, claim_of(assertion))
    wanted_bytes = max(_LEAST_BYTES, _GROWTH * BYTES_PER_STATE * (failure.states or 0))
    memory = min(edited.options.memory * _MEGABYTE, wanted_bytes)
    # The assertions that shared the failing search were each given an equal part of its time.
    seconds = max(budget.seconds / 10, _GROWTH * failure.seconds * len(check.job.assertions))
    report = decide(program, [assertion], memory, budget.within(seconds), _STATES_BEFORE_COMPILING)
    return is_met(edited_check, report.verdicts[0])


def missing_fairness(check: AssertionCheck, budget: Budget) -> str | None:
    """For an LTL assertion that assumes no fairness, return the weakest under which it is shown to hold, or None."""
    assertion = check.assertion
    if not isinstance(assertion, Satisfies) or assertion.fairness is not Fairness.NONE:
        return None
    program = program_for(check.job.scope, assertion.process, assertion.formula)
    memory = check.job.project.options.memory * _MEGABYTE
    for fairness in (Fairness.WEAK, Fairness.STRONG):
        if decide(program, [replace(assertion, fairness=fairness)], memory, budget.for_one_check()).verdicts[0].holds:
            return f"{fairness} fairness"
    return None
