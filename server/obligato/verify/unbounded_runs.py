"""Keeps the runs that have no time limit. They belong to no one version of the text, so an edit does not end them."""

import asyncio
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

from obligato.core.tasks import Task, TaskResult
from obligato.core.verdicts import Verdict
from obligato.executor.scheduler import Scheduler, picked

# A prover shares its time among several attempts, so with no limit at all it would never get past the first.
GROWTH = 4
# A run that needs so little of its time gains nothing from more.
IDLE_SHARE = 0.02
# The longest that an operating system will wait, with room for a task's many checks.
MOST_SECONDS = 10_000_000


class UnboundedRuns:
    def __init__(self, changed: Callable[[], None] = lambda: None) -> None:
        self.changed = changed
        self.running: dict[str, tuple[str, asyncio.Task[None]]] = {}
        """This has each run by the key of its task, with the document that asked for it."""
        self.outcomes: dict[str, TaskResult[Any]] = {}

    def outcome(self, task: Task[Verdict]) -> TaskResult[Verdict] | None:
        return picked(task, self.outcomes[task.key]) if task.key in self.outcomes else None

    def start(self, owner: str, task: Task[Verdict], scheduler: Scheduler) -> None:
        if task.key not in self.running:
            self.running[task.key] = owner, asyncio.create_task(self.run(task, scheduler))

    async def run(self, task: Task[Verdict], usual: Scheduler) -> None:
        """Try the task with ever more time, in a process of its own, so that it holds up no other check."""
        scheduler = Scheduler(1, usual.cache_key_of(task).seconds, usual.results)
        scheduler.megabytes = usual.megabytes
        try:
            while scheduler.seconds < MOST_SECONDS:
                scheduler.seconds *= GROWTH
                outcome = await scheduler.run(replace(task, pick=None))
                if verdict := picked(task, outcome).value:
                    self.outcomes[task.key] = outcome
                if (verdict and not verdict.is_open) or outcome.seconds < IDLE_SHARE * scheduler.seconds:
                    break
                self.changed()
            del self.running[task.key]
            self.changed()
        finally:
            scheduler.interrupt()
            scheduler.close()

    def keep_only(self, owner: str, keys: Collection[str]) -> None:
        """Cancel the runs of that document whose tasks it no longer has."""
        for key in [key for key, (asker, _) in self.running.items() if asker == owner and key not in keys]:
            self.running.pop(key)[1].cancel()

    def stop(self) -> None:
        while self.running:
            self.running.popitem()[1][1].cancel()
