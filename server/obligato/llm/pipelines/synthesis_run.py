"""Holds the state of one synthesis, and the steps that the pipelines of all three languages share."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from pydantic import ValidationError

from obligato.core.project import Options, Project
from obligato.core.source import Source
from obligato.executor.scheduler import Scheduler
from obligato.languages.api import Language
from obligato.llm.client import Client
from obligato.llm.conversation import Conversation, Reply
from obligato.llm.draft_loop import DraftLoop, refuse_unknown
from obligato.llm.pipelines.store import RunFolder
from obligato.llm.prompts import bullets, prompt
from obligato.llm.schemas import faults_in
from obligato.requirements.document import Document
from obligato.verify.additions import Addition

Loop = TypeVar("Loop", bound=DraftLoop)


@dataclass
class SynthesisRun:
    client: Client
    language: Language
    document: Document
    store: RunFolder
    scheduler: Scheduler
    options: Options
    files: list[str] = field(default_factory=list)
    """These are the names of the models that the run has begun, in order."""
    account: list[str] = field(default_factory=list)

    @property
    def brief(self) -> str:
        """Return the part of each prompt that states the requirements and the user's answers."""
        return prompt(
            "requirements",
            background=self.document.background,
            requirements=bullets(self.document.requirements),
            decisions=bullets(self.store.run.decisions or ()),
        )

    def project(self) -> Project:
        """Return a project of the run's own files. What else the folder holds is neither read nor sent."""
        texts = {self.store.path(name): self.store.text(name) for name in self.files}
        sources = {path: Source(path, text) for path, text in texts.items() if text is not None}
        return Project(sources, tuple(sources), options=self.options)

    def addition(self, name: str) -> Addition:
        """Begin the next file."""
        addition = Addition(self.language, self.project(), self.scheduler, self.store.path(name))
        self.files.append(name)
        return addition

    def saving(self, draft_loop: Loop, name: str) -> Loop:
        """Have the loop write each best draft to that file, and return the loop."""
        draft_loop.keep = lambda best: self.store.write(name, best.text)
        draft_loop.account = self.account
        return draft_loop

    def tag(self, requirements: Iterable[str]) -> str:
        """Return a comment that ties its line to the requirements. Raises InvalidEdit."""
        refuse_unknown(names := list(requirements), self.document.requirements)
        return f"  // {', '.join(names)}" if names else ""

    async def ask(
        self, purpose: str, question: str, schema: type[Reply], validate: Callable[[Reply], Awaitable[object]]
    ) -> Reply | None:
        """Return the first answer that `validate` does not refuse."""

        async def judge(answer: Reply) -> Reply:
            await validate(answer)
            return answer

        conversation = Conversation(self.client, purpose, question, schema)
        answer = await conversation.until(judge)
        if not answer:
            self.account += conversation.account
        return answer

    def saved_plan(self, schema: type[Reply]) -> Reply | None:
        try:
            return None if self.store.run.plan is None else schema.model_validate(self.store.run.plan)
        except ValidationError as error:
            raise self.store.unreadable(faults_in(error)) from None

    async def plan(
        self, purpose: str, question: str, schema: type[Reply], validate: Callable[[Reply], Awaitable[object]]
    ) -> Reply | None:
        """Ask for a new plan, and save it."""
        if plan := await self.ask(purpose, question, schema, validate):
            self.store.run.plan = plan.model_dump(mode="json")
            self.store.save()
        return plan

    def conclude(self, draft_loop: DraftLoop, name: str) -> bool:
        """Mark the file as finished if its best draft has no fault, and return whether that is so."""
        if is_flawless := bool(draft_loop.best and not draft_loop.best.complaints):
            self.store.finish(name)
        return is_flawless
