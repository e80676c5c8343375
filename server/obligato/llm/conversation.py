"""Runs the loop in which the LLM proposes an answer, the verifier judges it, and the LLM is told why it was refused."""

from collections.abc import Awaitable, Callable
from typing import Generic, NamedTuple, TypeVar

from pydantic import BaseModel

from obligato.core.messages import counted, legible, shortened
from obligato.llm.client import Client, Declined, Message, Stopped, Unusable
from obligato.llm.prompts import bullets, prompt
from obligato.llm.schemas import outline
from obligato.repair.functions import InvalidEdit

Reply = TypeVar("Reply", bound=BaseModel)
Result = TypeVar("Result")
ROUNDS = 6
_FAILURES_BEFORE_RETHINK = 3
_MOST_UNUSABLE_IN_A_ROW = 3
_LONGEST_OUTCOME, _LONGEST_EARLIER_OUTCOME = 6_000, 300


class Refused(Exception):
    """The verifier does not accept an answer. The message says why."""


class QueryAnswered(Refused):
    """The LLM has asked for information, and the message gives it."""


class Attempt(NamedTuple):
    summary: str
    outcome: str

    def __str__(self) -> str:
        return f"{shortened(self.summary, 200)}: {shortened(self.outcome, _LONGEST_EARLIER_OUTCOME)}"


class Conversation(Generic[Reply]):
    """Holds one question, and the attempts at answering it."""

    def __init__(self, client: Client, purpose: str, question: str, schema: type[Reply], rounds: int = ROUNDS) -> None:
        self.client, self.purpose, self.question, self.schema, self.rounds = client, purpose, question, schema, rounds
        self.attempts: list[Attempt] = []
        self.latest: Reply | None = None
        self.failures = 0
        self.ending = ""
        """This says why the conversation has ended with no result."""

    def messages(self) -> list[Message]:
        """Return the next request. Only the latest answer is repeated whole, so that requests do not grow."""
        turns = [("system", prompt("system", schema=outline(self.schema))), ("user", self.question)]
        if self.attempts:
            *earlier, last = self.attempts
            text = prompt("feedback", outcome=last.outcome[:_LONGEST_OUTCOME], earlier=bullets(earlier))
            if self.failures >= _FAILURES_BEFORE_RETHINK:
                text += f"\n\n{prompt('rethink')}"
            turns += [("assistant", self.latest.model_dump_json() if self.latest else "…"), ("user", text)]
        return [{"role": role, "content": legible(text)} for role, text in turns]

    async def until(
        self, judge: Callable[[Reply], Awaitable[Result]], summary: Callable[[Reply], str] | None = None
    ) -> Result | None:
        """Ask until `judge` gives a result without raising Refused or InvalidEdit, and return that result."""
        unusable = 0
        try:
            async with self.client.timed():
                while len(self.attempts) < self.rounds and unusable < _MOST_UNUSABLE_IN_A_ROW:
                    title = f"answer {len(self.attempts) + 1}"
                    try:
                        self.latest = answer = await self.client.ask(self.purpose, self.messages(), self.schema)
                        unusable = 0
                        if summary:
                            title = summary(answer)
                        return await judge(answer)
                    except Unusable as error:
                        unusable += 1
                        self.attempts.append(Attempt(title, str(error)))
                    except (Refused, InvalidEdit) as error:
                        if not isinstance(error, QueryAnswered):
                            self.failures += 1
                        self.attempts.append(Attempt(title, str(error)))
            self.ending = f"none of {counted(len(self.attempts), 'answer')} was accepted"
        except (Stopped, Declined) as error:
            self.ending = str(error)
        return None

    @property
    def account(self) -> list[str]:
        """Return the lines that tell the user what was tried, when there is no result."""
        return [f"{self.purpose}: {self.ending}", *(f"  tried: {attempt}" for attempt in self.attempts)]
