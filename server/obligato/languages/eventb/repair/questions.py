"""Defines the functions that an LLM may call to ask about a model. They change nothing.

The docstrings of the classes are sent to the LLM as its schema.
"""

from typing import Literal

from obligato.core.tasks import Budget
from obligato.core.verdicts import Verdict
from obligato.languages.eventb.checks.analysis import EventBAnalysis
from obligato.languages.eventb.repair import lookup
from obligato.repair.functions import Question


class _AboutObligation(Question):
    component: str
    obligation: str


class ShowSequent(_AboutObligation):
    """Shows the hypotheses and the goal of an obligation."""

    function: Literal["showSequent"] = "showSequent"

    @property
    def title(self) -> str:
        return f"Show {self.obligation}"

    def answer(self, model: EventBAnalysis, budget: Budget) -> str:
        return "\n".join(lookup.check_in(model, self.component, self.obligation).statement())


class RunModelChecker(_AboutObligation):
    """Looks for a run that breaks an obligation."""

    function: Literal["runModelChecker"] = "runModelChecker"

    @property
    def title(self) -> str:
        return f"Model-check {self.obligation}"

    def answer(self, model: EventBAnalysis, budget: Budget) -> str:
        check = lookup.check_in(model, self.component, self.obligation)
        verdict = check.task if isinstance(check.task, Verdict) else check.task.run(budget)
        if verdict.holds:
            return f"{self.obligation} is proved, so no run breaks it"
        if not verdict.counterexample and not check.obligation.event:
            return f"{self.obligation} is {verdict.status}: {verdict.reason}"
        return check.triage().run(budget).summary
