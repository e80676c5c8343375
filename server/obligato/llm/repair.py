"""Asks the LLM to repair a check for which the search has found no fix."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial, reduce
from operator import or_
from typing import Annotated, Any

from pydantic import Field, create_model

from obligato.core.checks import Check
from obligato.core.messages import listing
from obligato.core.project import Project
from obligato.core.verdicts import Verdict
from obligato.llm.client import Client
from obligato.llm.conversation import ROUNDS, Conversation, QueryAnswered, Refused
from obligato.llm.prompts import bullets, prompt
from obligato.llm.schemas import Answer
from obligato.repair.costs import CostKind
from obligato.repair.proposers import consulting
from obligato.repair.proposers.search import LONGEST_PLAN
from obligato.repair.protocol import Fix, Repairs
from obligato.repair.repairer import Repairer
from obligato.verify.repairs import FixFinder
from obligato.verify.summaries import reason_for
from obligato.verify.traces import table

_LAST_STEPS = 6


def schema_for(repairer: Repairer) -> type[Any]:
    """Return the schema of an answer, which is a list of calls to the language's atomic functions."""
    functions = reduce(or_, (function for function in repairer.functions() if not function.is_static_fix))
    calls = list[Annotated[functions, Field(discriminator="function")]]  # type: ignore[valid-type]
    return create_model(
        "Repair",
        __base__=Answer,
        diagnosis=(str, Field(default="", description="What is wrong, in a sentence or two.")),
        calls=(calls, Field(min_length=1, max_length=LONGEST_PLAN, description="Applied in this order.")),
    )


def _evidence(verdict: Verdict) -> str:
    """Describe a verdict for the LLM, with the last steps of its trace."""
    lines = [f"{verdict.status}: {reason_for(verdict)}"]
    if verdict.counterexample and verdict.counterexample.trace:
        lines += table(verdict.counterexample, _LAST_STEPS)
    return "\n".join(lines)


def failure(check: Check, verdict: Verdict) -> str:
    """Describe a failing check for the LLM."""
    wanted = " It is meant to be invalid." if check.expected_invalid else ""
    return f"{check.name} of {check.component}, with the goal {check.goal}.{wanted}\n{_evidence(verdict)}"


class LlmRepairer:
    """Asks the LLM about each check once."""

    def __init__(self, client: Client, rounds: int = ROUNDS) -> None:
        self.client, self.rounds = client, rounds
        self.asked: dict[Hashable, tuple[Project, Repairs]] = {}

    async def find(self, fix_finder: FixFinder, check: Check) -> Repairs:
        """Return the LLM's fixes. If it was asked about an earlier text, only its rejections and advice are left."""
        project = fix_finder.verification.project
        if check.identity not in self.asked:
            self.asked[check.identity] = project, await self._consult(fix_finder, check)
        asked_about, repairs = self.asked[check.identity]
        return repairs if asked_about == project else Repairs(rejections=repairs.rejections, advice=repairs.advice)

    async def _consult(self, fix_finder: FixFinder, check: Check) -> Repairs:
        """Ask the LLM. If it finds no fix without a cost, the advice says why the conversation ended."""
        if self.client.stopped:
            return Repairs(advice=(f"the LLM was not asked: {self.client.stopped}",))
        searched = fix_finder.ready(check) or await fix_finder.find(check, alternatives=False)
        language, verdict = fix_finder.language, fix_finder.verification.verdicts[check]
        project, choices = fix_finder.scope(check.location.path)[0], list[Fix]()
        shown = await fix_finder.run(
            check, "briefing", partial(consulting.repair_context, language, project, check.id, verdict)
        )
        if not shown.value:
            return Repairs(advice=(f"the LLM was not asked: {shown.failure}",))

        async def judge(answer: Any) -> Fix:
            plan = tuple(answer.calls)
            work = partial(
                consulting.ruling, language, project, fix_finder.known, fix_finder.original, check.id, verdict, plan
            )
            outcome = await fix_finder.run(check, repr(plan), work)
            ruling = outcome.value or consulting.GateResult(reason=outcome.failure)
            if not ruling.fix:
                detail = f"\n{_evidence(ruling.verdict)}" if ruling.verdict else ""
                if ruling.is_answer:
                    raise QueryAnswered(ruling.reason + detail)
                raise Refused(ruling.reason + detail)
            fix = replace(ruling.fix, by_llm=True)
            # No other answer could avoid the doubt that the check itself raises.
            costs = [cost for cost in fix.costs if cost.kind is not CostKind.GUESS]
            fix = fix_finder.boundary.applied_to(fix)
            if costs:
                choices.append(fix)
                raise Refused(prompt("fix-has-costs", costs=listing(map(str, costs))))
            return fix

        question = prompt(
            "repair",
            notation=prompt(f"{language.name}-notation"),
            failure=failure(check, verdict),
            excerpt=shown.value.excerpt,
            rules=bullets(shown.value.rules),
            searched=bullets(searched.rejections),
        )
        conversation = Conversation(self.client, f"Repairing {check.name}", question, schema_for(language), self.rounds)
        if fix := await conversation.until(judge, lambda answer: listing(call.title for call in answer.calls)):
            return Repairs((fix,))
        advice = f"the LLM found no fix: {conversation.ending}", f"the open goal is {check.goal}"
        choices = list({choice.proposal.edits: choice for choice in choices}.values())
        return Repairs(tuple(choices), tuple(map(str, conversation.attempts)), advice)
