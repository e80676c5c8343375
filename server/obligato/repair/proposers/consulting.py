"""The worker's part in a repair by LLM. It says what the LLM is shown, and judges the calls that it answers with."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from obligato.core.checks import CheckId
from obligato.core.messages import shortened
from obligato.core.project import Project
from obligato.core.tasks import Budget
from obligato.core.verdicts import Verdict
from obligato.repair.functions import InvalidEdit, Plan, Question
from obligato.repair.gate.admission import Gate, Unproved
from obligato.repair.gate.check_runner import Known, Rejected
from obligato.repair.proposers.rules import recommended, rules_for, situation_of
from obligato.repair.proposers.search import Search, check_in
from obligato.repair.protocol import Fix
from obligato.repair.repairer import Repairer

# Hints, marks and waivers are comments, and a comment can also hide what follows it.
MARK = re.compile(r"obligato[/:]|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
COMMENT = re.compile(rf"//|/\*|\*/|{MARK.pattern}")
LONGEST_ARGUMENT = 4_000


class RepairContext(NamedTuple):
    """The part of the model that an LLM is shown, and the advice of the rules that apply."""

    excerpt: str
    rules: tuple[str, ...]


class GateResult(NamedTuple):
    """A fix, or the reason why the LLM's calls are none."""

    fix: Fix | None = None
    reason: str = ""
    verdict: Verdict | None = None
    """This is the verdict on the check that the reason names."""
    is_answer: bool = False
    """The LLM has only asked a question, and the reason is the answer."""


def repair_context(
    repairer: Repairer, project: Project, target: CheckId, verdict: Verdict, budget: Budget
) -> RepairContext:
    model, rules = repairer.repairable(project), rules_for(repairer.name, project)
    check = check_in(model, target)
    situation = situation_of(check, verdict, model.features(check))
    first = recommended(rules, situation)
    later = recommended(rules, {**situation, "tried": [name for rule in first for name in rule.functions]})
    advice = [
        f"{rule.for_llm} ({', '.join(rule.functions)})" if rule.functions else rule.for_llm for rule in (*first, *later)
    ]
    return RepairContext(model.excerpt(check), tuple(dict.fromkeys(advice)))


def texts_in(value: object) -> Iterator[str]:
    """Yield every string in some nested dictionaries and lists."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from texts_in(list(value.values()))
    elif isinstance(value, list | tuple):
        for part in value:
            yield from texts_in(part)


def refuse_comments(value: object) -> None:
    """Raise InvalidEdit if a string in the value has a comment or a control character, or is too long."""
    for text in texts_in(value):
        if len(text) > LONGEST_ARGUMENT:
            raise InvalidEdit(f"'{shortened(text)}' is too long")
        if COMMENT.search(text):
            raise InvalidEdit(f"'{shortened(text)}' holds a comment or a control character")


def refuse_marks(text: str) -> None:
    """Raise InvalidEdit if a whole text has a hint, mark or waiver. It may have ordinary comments."""
    if mark := MARK.search(text):
        raise InvalidEdit(f"the text holds {mark[0]!r}, which is not yours to write")


def ruling(
    repairer: Repairer,
    project: Project,
    known: Known,
    original: Project | None,
    target: CheckId,
    verdict: Verdict,
    plan: Plan,
    budget: Budget,
) -> GateResult:
    """Put the LLM's calls to the gate, or answer them if they are questions."""
    gate = Gate(repairer, project, known, budget, original)
    try:
        refuse_comments([call.model_dump() for call in plan])
        if questions := [call for call in plan if isinstance(call, Question)]:
            answers = [f"{call.title}:\n{call.answer(gate.before, budget.for_one_check())}" for call in questions]
            if len(questions) < len(plan):
                answers.append("The other calls were not made.")
            return GateResult(reason="\n".join(answers), is_answer=True)
        return GateResult(Search(gate, check_in(gate.before, target), verdict).admitted(plan, budget))
    except Unproved as error:
        task = error.check.task
        is_known = isinstance(task, Verdict) or task.key in gate.runner.results or gate.runner.recalled(error.check)
        return GateResult(reason=str(error), verdict=gate.runner.verdict(error.check) if is_known else None)
    except (Rejected, InvalidEdit) as error:
        return GateResult(reason=str(error))
