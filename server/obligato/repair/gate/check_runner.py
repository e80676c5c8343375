"""Runs checks inside a search, in this process, and runs no task twice."""

from collections.abc import Hashable, Mapping
from typing import Any, TypeVar

from obligato.core.checks import Check
from obligato.core.outcomes import Outcomes, Proved, is_met
from obligato.core.tasks import Budget, Task
from obligato.core.verdicts import Reachability, Status, Verdict
from obligato.repair.protocol import Repairable

Result = TypeVar("Result")
Known = Mapping[tuple[str, Hashable], Verdict]
"""These are the verdicts that the caller already has, by the key of a check's task and the check's identity."""
GLANCE_SECONDS = 1.0


class Rejected(Exception):
    """A proposal is no fix. The message says why."""


class CheckRunner:
    def __init__(self, known: Known, budget: Budget) -> None:
        self.known, self.budget = known, budget
        self.results: dict[str, Any] = {}
        self._outcomes: dict[Repairable, Outcomes] = {}

    def keep_time(self) -> None:
        """Raise Rejected if time has run out."""
        # What was not found in time must not pass for what is not there.
        if self.budget.spent:
            raise Rejected("time ran out")

    def run(self, task: Task[Result], briefly: bool = False) -> Result:
        """Return the task's result. With `briefly`, it gets little time, and is not remembered if that runs out."""
        if task.key in self.results:
            result = self.results[task.key]
        else:
            seconds = max(self.budget.seconds, task.seconds)
            budget = Budget(seconds, self.budget.within(GLANCE_SECONDS if briefly else seconds).deadline)
            result = task.run(budget)
            self.keep_time()
            if not (briefly and budget.spent):
                self.results[task.key] = result
        picked: Result = task.pick(result) if task.pick else result
        return picked

    def recalled(self, check: Check) -> Verdict | None:
        """Return the verdict if it is known without running anything."""
        task = check.task
        return task if isinstance(task, Verdict) else self.known.get((task.key, check.identity))

    def verdict(self, check: Check, briefly: bool = False) -> Verdict:
        task = check.task
        return task if isinstance(task, Verdict) else self.recalled(check) or self.run(task, briefly)

    def holds(self, check: Check, briefly: bool = False) -> bool:
        return is_met(check, self.verdict(check, briefly))

    def is_refuted(self, check: Check) -> bool:
        """Return whether the check has been decided, and not as it asks to be."""
        return self.verdict(check).status is (Status.PROVED if check.expected_invalid else Status.REFUTED)

    def recalled_triage(self, check: Check) -> Reachability | None:
        """Return what the caller knows of a check of the unedited model. Any edit may change that."""
        verdict = self.recalled(check)
        return verdict.triage.reachability if verdict and verdict.triage else None

    def triage(self, check: Check) -> Reachability:
        """Return whether a run shows the failure of a refuted check."""
        task = check.triage()
        return self.run(task).reachability if task else Reachability.REACHABLE

    def is_proved(self, model: Repairable, check: Check) -> bool:
        """Return whether the check is proved with no bound, and so is all that it rests on."""
        if model not in self._outcomes:
            verdicts = {other: self.verdict(other) for other in (*model.checks, *model.further_checks)}
            self._outcomes[model] = Outcomes(verdicts, model.premises)
        return isinstance(self._outcomes[model].of(check), Proved)
