"""Tries a guess against the failing assertion alone, before the gate checks everything."""

from obligato.core.outcomes import is_met
from obligato.core.project import Project
from obligato.core.tasks import Budget
from obligato.core.verdicts import Verdict
from obligato.languages.csp.checks.analysis import Model
from obligato.languages.csp.checks.assertion_check import AssertionCheck
from obligato.languages.csp.engine.assertions import decide
from obligato.languages.csp.engine.system import BYTES_PER_STATE
from obligato.languages.csp.semantics.lowering import program_for

# A wrong guess nearly always fails early, so compiling its search would cost more than it saves.
PATIENCE = 3_000
LEAST_MEMORY = 24 << 20
# A guess may make the model endless, so its search gets only a few times what the failing one took.
GROWTH = 4


def is_repaired(check: AssertionCheck, failure: Verdict, edited: Project, budget: Budget) -> bool:
    model = Model(check.job.root, edited)
    if not (twin := next((other for other in model.checks if other.identity == check.identity), None)):
        return False
    program = program_for(model.scope, twin.assertion.process, twin.assertion.condition)[0]
    memory = min(edited.options.memory << 20, max(LEAST_MEMORY, GROWTH * BYTES_PER_STATE * (failure.states or 0)))
    seconds = max(budget.seconds / 10, GROWTH * failure.seconds * len(check.job.assertions))
    return is_met(twin, decide(program, [twin.assertion], memory, budget.within(seconds), PATIENCE).verdicts[0])


def missing_fairness(check: AssertionCheck, budget: Budget) -> str | None:
    """Return the weakest fairness under which an LTL assertion holds, if it states none."""
    if check.kind != "ltl" or check.assertion.detail != "none":
        return None
    program = program_for(check.job.scope, check.assertion.process, check.assertion.condition)[0]
    for fairness in ("weak", "strong"):
        assertion, memory = check.assertion._replace(detail=fairness), check.job.project.options.memory << 20
        if decide(program, [assertion], memory, budget.for_one_check()).verdicts[0].holds:
            return f"{fairness} fairness"
    return None
