"""Settles what the requirements leave ambiguous, before anything is modelled."""

from collections.abc import Awaitable, Callable, Sequence

from pydantic import Field

from obligato.core.messages import counted, printable, shortened
from obligato.llm.pipelines.store import Decision
from obligato.llm.pipelines.synthesis_run import SynthesisRun
from obligato.llm.prompts import prompt
from obligato.llm.schemas import Answer

_MOST_QUESTIONS, _MOST_READINGS, _LONGEST = 5, 4, 500
User = Callable[[str, Sequence[str]], Awaitable[str | None]]
"""Such a function answers a question, given some readings. None stands for the first of them."""


class Ambiguity(Answer):
    question: str
    readings: tuple[str, ...] = Field(min_length=1)
    """Possible answers, the likeliest first."""


class Ambiguities(Answer):
    questions: tuple[Ambiguity, ...]


async def _any_answer(_: Ambiguities) -> None:
    """Accept any list of questions, since only the user can judge one."""


def _tidy(text: str) -> str:
    return printable(shortened(text, _LONGEST))


async def clarify(synthesis_run: SynthesisRun, user: User | None) -> bool:
    """Ask what is ambiguous, and store the answers. Return False if the LLM gave no reply."""
    store = synthesis_run.store
    if store.run.decisions is None:
        question = prompt("clarify", brief=synthesis_run.brief, most=_MOST_QUESTIONS)
        reply = await synthesis_run.ask("Looking for ambiguities", question, Ambiguities, _any_answer)
        if not reply:
            return False
        decisions = []
        for ambiguity in reply.questions[:_MOST_QUESTIONS]:
            text, readings = _tidy(ambiguity.question), list(map(_tidy, ambiguity.readings[:_MOST_READINGS]))
            answer = await user(text, readings) if user else None
            decisions.append(Decision(question=text, answer=answer or readings[0], is_assumed=not answer))
        store.run.decisions = decisions
        store.save()
    name = f"{store.run.stem}-assumptions.md"
    if store.run.decisions and store.text(name) is None:
        items = (
            f"- {d.question}\n  **{'Assumed' if d.is_assumed else 'Answered'}:** {d.answer}\n"
            for d in store.run.decisions
        )
        store.write(name, "# What the requirements left open\n\n" + "".join(items))
    if assumed := sum(decision.is_assumed for decision in store.run.decisions):
        synthesis_run.account.append(f"{name} lists what was assumed in the place of {counted(assumed, 'answer')}.")
    return True
