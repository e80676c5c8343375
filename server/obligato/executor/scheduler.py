"""Has each task run once, however many ask for it, and remembers the result."""

import asyncio
import logging
import time
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from obligato.core.project import Options
from obligato.core.tasks import Limits, Task, TaskResult
from obligato.executor.cache import CacheKey, ResultCache
from obligato.executor.pool import Crashed, Pool, ProcessPool

Result = TypeVar("Result")
# Long enough for a proof to outlive an edit that does not touch it.
_LINGER_SECONDS = 1.0
# A new task waits at most so long for one that nobody wants any more. Most proofs end sooner, and keep their process.
_YIELD_SECONDS = 0.05
_log = logging.getLogger(__name__)


@dataclass
class Running:
    work: "asyncio.Task[TaskResult[Any]]"
    waiting: int = 0


def picked(task: Task[Result], result: TaskResult[Any]) -> TaskResult[Result]:
    """Return the task's own part of a result that several tasks share."""
    return replace(result, value=task.pick(result.value)) if task.pick and not result.failure else result


class Scheduler:
    def __init__(self, pool: Pool | int, seconds: float, results: ResultCache | None = None) -> None:
        """Make a scheduler for the pool. A number stands for so many processes on this machine."""
        self.pool = ProcessPool(pool) if isinstance(pool, int) else pool
        self.jobs, self.seconds, self.megabytes = self.pool.jobs, seconds, Options.memory
        self.slots = asyncio.Semaphore(self.jobs)
        self.results = results or ResultCache()
        self.running: dict[CacheKey, Running] = {}

    def within(self, options: Options) -> "Scheduler":
        """Return a scheduler with the same processes and results, under the limits of one project."""
        limited = copy(self)
        limited.seconds, limited.megabytes = options.timeout or self.seconds, options.memory
        return limited

    def cache_key_of(self, task: Task[Any]) -> CacheKey:
        return CacheKey(task.key, max(self.seconds, task.seconds), self.megabytes)

    def cached(self, task: Task[Result]) -> TaskResult[Result] | None:
        result = self.results.get(self.cache_key_of(task), task.lasts)
        return picked(task, result) if result else None

    async def run(self, task: Task[Result]) -> TaskResult[Result]:
        """Return the task's result. If all who wait for it are cancelled, and nobody asks again soon, it is killed."""
        if result := self.cached(task):
            return result
        cache_key = self.cache_key_of(task)
        if cache_key not in self.running:
            if self.slots.locked():
                self._make_room()
            self.running[cache_key] = Running(asyncio.create_task(self._work_on(task)))
        running = self.running[cache_key]
        running.waiting += 1
        try:
            return picked(task, await asyncio.shield(running.work))
        finally:
            running.waiting -= 1
            if running.work.done() or not task.lasts:
                self._abandon(cache_key, running)
            else:
                asyncio.get_running_loop().call_later(_LINGER_SECONDS, self._abandon, cache_key, running)

    def _make_room(self) -> None:
        """Soon end the tasks for which nobody waits any more."""
        for cache_key, running in self.running.items():
            if not running.waiting:
                asyncio.get_running_loop().call_later(_YIELD_SECONDS, self._abandon, cache_key, running)

    def _abandon(self, cache_key: CacheKey, running: Running) -> None:
        if not running.waiting:
            running.work.cancel()
            if self.running.get(cache_key) is running:
                del self.running[cache_key]

    def interrupt(self) -> None:
        """End all work at once. Whoever waits for some of it is cancelled."""
        for running in self.running.values():
            running.work.cancel()
        self.running.clear()

    async def _work_on(self, task: Task[Result]) -> TaskResult[Result]:
        async with self.slots:
            cache_key, start = self.cache_key_of(task), time.monotonic()
            try:
                result = await self.pool.perform(task.run, Limits(cache_key.seconds, task.checks, cache_key.megabytes))
            except TimeoutError:
                failure = f"the solver was stopped at the limit of {cache_key.seconds:g} s"
                result = TaskResult(None, time.monotonic() - start, failure, timed_out=True)
            except Crashed:
                return TaskResult(None, time.monotonic() - start, "the solver's process crashed, or ran out of memory")
            except Exception as error:
                _log.exception("a task failed")
                return TaskResult(None, time.monotonic() - start, f"a fault in Obligato: {error!r}", is_fault=True)
        self.results.put(cache_key, result, task.lasts)
        return result

    def close(self) -> None:
        self.pool.close()
        self.results.save()
