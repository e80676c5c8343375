"""The one loop: the LLM proposes, the verifier decides, and the LLM is told why."""

from collections.abc import Awaitable, Callable
from typing import Generic, NamedTuple, TypeVar

from pydantic import BaseModel

from obligato.core.messages import counted, shortened
from obligato.llm.client import Client, Declined, Message, Stopped, Unusable
from obligato.llm.prompts import bullets, prompt
from obligato.llm.schemas import outline
from obligato.repair.protocol import InvalidEdit

Reply = TypeVar("Reply", bound=BaseModel)
Result = TypeVar("Result")
ROUNDS = 6
FAILURES_BEFORE_RETHINK = 3
MOST_UNUSABLE_IN_A_ROW = 3
LONGEST_OUTCOME, LONGEST_EARLIER_OUTCOME = 6_000, 300


class Refused(Exception):
    """Why the verifier does not accept an answer."""


class QueryAnswered(Refused):
    """The answer was a question, and this answers it."""


class Attempt(NamedTuple):
    summary: str
    outcome: str

    def __str__(self) -> str:
        return f"{shortened(self.summary, 200)}: {shortened(self.outcome, LONGEST_EARLIER_OUTCOME)}"


class Conversation(Generic[Reply]):
    def __init__(self, client: Client, purpose: str, question: str, schema: type[Reply], rounds: int = ROUNDS) -> None:
        self.client, self.purpose, self.question, self.schema, self.rounds = client, purpose, question, schema, rounds
        self.attempts: list[Attempt] = []
        self.latest: Reply | None = None
        self.failures = 0
        self.ending = ""
        """Why it has no result."""

    def messages(self) -> list[Message]:
        """Only the latest answer is repeated whole, so that a request does not grow with the rounds."""
        found = [("system", prompt("system", schema=outline(self.schema))), ("user", self.question)]
        if self.attempts:
            *earlier, last = self.attempts
            text = prompt("feedback", outcome=last.outcome[:LONGEST_OUTCOME], earlier=bullets(earlier))
            text += f"\n\n{prompt('rethink')}" * (self.failures >= FAILURES_BEFORE_RETHINK)
            found += [("assistant", self.latest.model_dump_json() if self.latest else "…"), ("user", text)]
        return [{"role": role, "content": text.encode(errors="replace").decode()} for role, text in found]

    async def until(
        self, judge: Callable[[Reply], Awaitable[Result]], summary: Callable[[Reply], str] | None = None
    ) -> Result | None:
        """The first result that `judge` gives without raising Refused or Unfit."""
        unusable = 0
        try:
            async with self.client.timed():
                while len(self.attempts) < self.rounds and unusable < MOST_UNUSABLE_IN_A_ROW:
                    title = f"answer {len(self.attempts) + 1}"
                    try:
                        self.latest = answer = await self.client.ask(self.purpose, self.messages(), self.schema)
                        unusable, title = 0, summary(answer) if summary else title
                        return await judge(answer)
                    except Unusable as error:
                        unusable += 1
                        self.attempts.append(Attempt(title, str(error)))
                    except (Refused, InvalidEdit) as error:
                        self.failures += not isinstance(error, QueryAnswered)
                        self.attempts.append(Attempt(title, str(error)))
            self.ending = f"none of {counted(len(self.attempts), 'answer')} was accepted"
        except (Stopped, Declined) as error:
            self.ending = str(error)
        return None

    @property
    def account(self) -> list[str]:
        """For the user, when there is no result."""
        return [f"{self.purpose}: {self.ending}", *(f"  tried: {attempt}" for attempt in self.attempts)]
