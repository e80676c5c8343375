"""Processes that can be killed."""

import asyncio
import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from typing import Protocol, TypeVar

import pebble

from obligato.core.tasks import MOST_JOBS, Budget, Limits, Outcome
from obligato.workspace.performing import perform, start_worker

Result = TypeVar("Result")
GRACE_SECONDS = 2.0


class Crashed(Exception):
    pass


class Pool(Protocol):
    @property
    def jobs(self) -> int: ...

    def start(self) -> object:
        """Calling it early lets the processes load while the files are read."""

    async def perform(self, run: Callable[[Budget], Result], limits: Limits) -> Outcome[Result]:
        """Raises TimeoutError or Crashed. Cancelling it ends the work."""

    def close(self) -> None: ...


def poll_briskly() -> None:
    """For a short run: stopping a pool waits for its next poll."""
    pebble.CONSTS.sleep_unit = 0.01


def usual_jobs() -> int:
    return min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, MOST_JOBS)


class Processes:
    def __init__(self, jobs: int) -> None:
        self.jobs = jobs
        self.pool: pebble.ProcessPool | None = None

    def start(self) -> pebble.ProcessPool:
        if not self.pool or not self.pool.active:
            self.close()
            context = multiprocessing.get_context("spawn")
            self.pool = pebble.ProcessPool(self.jobs, context=context, initializer=start_worker)
            # Pebble starts its processes when it is first asked whether it is active.
            _ = self.pool.active
        return self.pool

    def schedule(self, run: Callable[[Budget], Result], limits: Limits) -> "Future[Outcome[Result]]":
        return self.start().schedule(
            perform, args=[run, limits], timeout=limits.seconds * limits.checks + GRACE_SECONDS
        )

    async def perform(self, run: Callable[[Budget], Result], limits: Limits) -> Outcome[Result]:
        try:
            outcome: Outcome[Result] = await asyncio.wrap_future(self.schedule(run, limits))
        except (pebble.ProcessExpired, BrokenProcessPool):
            raise Crashed from None
        return outcome

    def close(self) -> None:
        if pool := self.pool:
            self.pool = None
            pool.stop()  # type: ignore[no-untyped-call]
            # Pebble removes its locks before its processes, and one that is still starting would print a traceback.
            for process in list(pool._pool_manager.worker_manager.workers.values()):
                process.kill()
            pool.join()
