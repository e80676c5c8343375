"""The worker's part in a repair by LLM: what it is shown, and what becomes of the calls that it answers with."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from obligato.core.checks import CheckId
from obligato.core.messages import shortened
from obligato.core.project import Project
from obligato.core.tasks import Budget
from obligato.core.verdicts import Verdict
from obligato.repair.functions import Question
from obligato.repair.gate.admission import Gate, Unproved
from obligato.repair.gate.check_runner import Known, Rejected
from obligato.repair.proposers.rules import recommended, rules_for, situation_of
from obligato.repair.proposers.search import Search, check_in
from obligato.repair.protocol import Fix, InvalidEdit, Plan
from obligato.repair.repairer import Repairer

# Hints, marks and waivers are comments, and a comment can also hide what follows it.
MARK = re.compile(r"obligato[/:]|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
COMMENT = re.compile(rf"//|/\*|\*/|{MARK.pattern}")
LONGEST_ARGUMENT = 4_000


class RepairContext(NamedTuple):
    excerpt: str
    rules: tuple[str, ...]


class GateResult(NamedTuple):
    fix: Fix | None = None
    reason: str = ""
    verdict: Verdict | None = None
    """Of the check that the reason names."""
    is_answer: bool = False


def repair_context(
    repairer: Repairer, project: Project, target: CheckId, verdict: Verdict, budget: Budget
) -> RepairContext:
    model, rules = repairer.repairable(project), rules_for(repairer.name)
    situation = situation_of(check := check_in(model, target), verdict, model.features(check))
    first = recommended(rules, situation)
    later = recommended(rules, {**situation, "tried": [name for rule in first for name in rule.functions]})
    advice = (f"{rule.for_llm} ({', '.join(rule.functions)})".removesuffix(" ()") for rule in (*first, *later))
    return RepairContext(model.excerpt(check), tuple(dict.fromkeys(advice)))


def texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        yield from (text for part in (value.values() if isinstance(value, dict) else value) for text in texts_in(part))


def refuse_comments(value: object) -> None:
    for text in texts_in(value):
        if COMMENT.search(text) or len(text) > LONGEST_ARGUMENT:
            fault = "is too long" if len(text) > LONGEST_ARGUMENT else "holds a comment or a control character"
            raise InvalidEdit(f"'{shortened(text)}' {fault}")


def refuse_marks(text: str) -> None:
    """For a whole text, which may have ordinary comments."""
    if found := MARK.search(text):
        raise InvalidEdit(f"the text holds {found[0]!r}, which is not yours to write")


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
    gate = Gate(repairer, project, known, budget, original)
    try:
        refuse_comments([call.model_dump() for call in plan])
        if questions := [call for call in plan if isinstance(call, Question)]:
            answers = [f"{call.title}:\n{call.answer(gate.before, budget.for_one_check())}" for call in questions]
            answers += ["The other calls were not made."] * (len(questions) < len(plan))
            return GateResult(reason="\n".join(answers), is_answer=True)
        return GateResult(Search(gate, check_in(gate.before, target), verdict).admitted(plan, budget))
    except Unproved as error:
        task = error.check.task
        is_known = isinstance(task, Verdict) or task.key in gate.runner.results or gate.runner.recalled(error.check)
        return GateResult(reason=str(error), verdict=gate.runner.verdict(error.check) if is_known else None)
    except (Rejected, InvalidEdit) as error:
        return GateResult(reason=str(error))
