"""Has each task run once, however many ask for it, and remembers the result."""

import asyncio
import logging
import time
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from obligato.core.project import Options
from obligato.core.tasks import Limits, Task, TaskResult
from obligato.executor.cache import ResultCache, Slot
from obligato.executor.pool import Crashed, Pool, Processes

Result = TypeVar("Result")
# Long enough for a proof to outlive an edit that does not touch it.
LINGER_SECONDS = 1.0
# Work that is wanted waits no longer for work that is not. Most proofs end sooner, and keep their process.
COURTESY_SECONDS = 0.05
log = logging.getLogger(__name__)


@dataclass
class Running:
    work: "asyncio.Task[TaskResult[Any]]"
    waiting: int = 0


def picked(task: Task[Result], outcome: TaskResult[Any]) -> TaskResult[Result]:
    """Return the task's own part of a result that several tasks share."""
    return replace(outcome, value=task.pick(outcome.value)) if task.pick and not outcome.failure else outcome


class Scheduler:
    def __init__(self, pool: Pool | int, seconds: float, results: ResultCache | None = None) -> None:
        """Make a scheduler for the pool. A number stands for so many processes on this machine."""
        self.pool = Processes(pool) if isinstance(pool, int) else pool
        self.jobs, self.seconds, self.megabytes = self.pool.jobs, seconds, Options.memory
        self.slots = asyncio.Semaphore(self.jobs)
        self.results = results or ResultCache()
        self.running: dict[Slot, Running] = {}

    def within(self, options: Options) -> "Scheduler":
        """Return a scheduler with the same processes and results, under the limits of one project."""
        limited = copy(self)
        limited.seconds, limited.megabytes = options.timeout or self.seconds, options.memory
        return limited

    def slot_of(self, task: Task[Any]) -> Slot:
        return Slot(task.key, max(self.seconds, task.seconds), self.megabytes)

    def cached(self, task: Task[Result]) -> TaskResult[Result] | None:
        outcome = self.results.get(self.slot_of(task), task.lasts)
        return picked(task, outcome) if outcome else None

    async def run(self, task: Task[Result]) -> TaskResult[Result]:
        """Return the task's result. If all who wait for it are cancelled, and nobody asks again soon, it is killed."""
        if outcome := self.cached(task):
            return outcome
        slot = self.slot_of(task)
        if slot not in self.running:
            if self.slots.locked():
                self._make_room()
            self.running[slot] = Running(asyncio.create_task(self.work_on(task)))
        running = self.running[slot]
        running.waiting += 1
        try:
            return picked(task, await asyncio.shield(running.work))
        finally:
            running.waiting -= 1
            if running.work.done() or not task.lasts:
                self.abandon(slot, running)
            else:
                asyncio.get_running_loop().call_later(LINGER_SECONDS, self.abandon, slot, running)

    def _make_room(self) -> None:
        """Soon end the tasks for which nobody waits any more."""
        for slot, running in self.running.items():
            if not running.waiting:
                asyncio.get_running_loop().call_later(COURTESY_SECONDS, self.abandon, slot, running)

    def abandon(self, slot: Slot, running: Running) -> None:
        if not running.waiting:
            running.work.cancel()
            if self.running.get(slot) is running:
                del self.running[slot]

    def interrupt(self) -> None:
        """End all work at once. Whoever waits for some of it is cancelled."""
        for running in self.running.values():
            running.work.cancel()
        self.running.clear()

    async def work_on(self, task: Task[Result]) -> TaskResult[Result]:
        async with self.slots:
            slot, start = self.slot_of(task), time.monotonic()
            try:
                outcome = await self.pool.perform(task.run, Limits(slot.seconds, task.checks, slot.megabytes))
            except TimeoutError:
                failure = f"the solver was stopped at the limit of {slot.seconds:g} s"
                outcome = TaskResult(None, time.monotonic() - start, failure, timed_out=True)
            except Crashed:
                return TaskResult(None, time.monotonic() - start, "the solver's process crashed, or ran out of memory")
            except Exception as error:
                log.exception("a task failed")
                return TaskResult(None, time.monotonic() - start, f"a fault in Obligato: {error!r}", is_fault=True)
        self.results.put(slot, outcome, task.lasts)
        return outcome

    def close(self) -> None:
        self.pool.close()
        self.results.save()
