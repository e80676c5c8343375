"""Runs tasks in processes that can be killed."""

import asyncio
import ctypes
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import pebble

from obligato.core.tasks import Budget, Task
from obligato.smt.solvers import load_solver

Result = TypeVar("Result")
Slot = tuple[str, float]
# Formulas nest at most a hundred deep, and each level takes several calls.
RECURSION_LIMIT = 10_000
GRACE_SECONDS = 2.0
# Long enough for a proof to outlive an edit that does not touch it.
LINGER_SECONDS = 1.0
MOST_CACHED = 100_000
PR_SET_PDEATHSIG = 1
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome(Generic[Result]):
    value: Result | None
    seconds: float
    failure: str = ""
    """Why there is no value."""
    is_fault: bool = False
    """The failure is a bug in Obligato."""


@dataclass
class Running:
    work: "asyncio.Task[Outcome[Any]]"
    waiting: int = 0


def raise_limits() -> None:
    sys.setrecursionlimit(RECURSION_LIMIT)
    # A wide bit-vector has more digits than Python will otherwise write.
    sys.set_int_max_str_digits(0)


def start_worker() -> None:
    # Pebble's own handler cannot interrupt a solver.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    raise_limits()
    # What a solver prints must not end up among the results.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    if sys.platform == "linux":
        # The thread below never gets to run while cvc5 is solving.
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
    load_solver()


def perform(run: Callable[[Budget], Result], seconds: float, checks: int) -> Outcome[Result]:
    start = time.monotonic()
    try:
        return Outcome(run(Budget(seconds, start + seconds * checks)), time.monotonic() - start)
    except (RecursionError, MemoryError):
        return Outcome(None, time.monotonic() - start, "it is too large to be worked on")


def picked(task: Task[Result], outcome: Outcome[Any]) -> Outcome[Result]:
    return replace(outcome, value=task.pick(outcome.value)) if task.pick and not outcome.failure else outcome


def poll_briskly() -> None:
    """For a short run: stopping a pool waits for its next poll."""
    pebble.CONSTS.sleep_unit = 0.01


def usual_jobs() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """Also remembers results by task key, for as long as it lives."""

    def __init__(self, jobs: int, seconds: float) -> None:
        self.jobs, self.seconds = jobs, seconds
        self.pool: pebble.ProcessPool | None = None
        self.slots = asyncio.Semaphore(jobs)
        self.results: OrderedDict[Slot, Outcome[Any]] = OrderedDict()
        self.running: dict[Slot, Running] = {}

    def slot_of(self, task: Task[Any]) -> Slot:
        return task.key, max(self.seconds, task.seconds)

    def cached(self, task: Task[Result]) -> Outcome[Result] | None:
        if (slot := self.slot_of(task)) in self.results:
            self.results.move_to_end(slot)
            return picked(task, self.results[slot])
        return None

    async def run(self, task: Task[Result]) -> Outcome[Result]:
        """When all who wait for a task are cancelled, and nobody asks again soon, its process is killed."""
        if outcome := self.cached(task):
            return outcome
        slot = self.slot_of(task)
        if slot not in self.running:
            self.running[slot] = Running(asyncio.create_task(self.work_on(task)))
        running = self.running[slot]
        running.waiting += 1
        try:
            return picked(task, await asyncio.shield(running.work))
        finally:
            running.waiting -= 1
            if running.work.done():
                self.abandon(slot, running)
            else:
                asyncio.get_running_loop().call_later(LINGER_SECONDS, self.abandon, slot, running)

    def abandon(self, slot: Slot, running: Running) -> None:
        if not running.waiting:
            running.work.cancel()
            if self.running.get(slot) is running:
                del self.running[slot]

    async def work_on(self, task: Task[Result]) -> Outcome[Result]:
        async with self.slots:
            slot, start = self.slot_of(task), time.monotonic()
            try:
                outcome = await self.dispatch(task, slot[1])
            except TimeoutError:
                failure = f"the solver was stopped at the limit of {slot[1]:g} s"
                outcome = Outcome(None, time.monotonic() - start, failure)
            except (pebble.ProcessExpired, BrokenProcessPool):
                return Outcome(None, time.monotonic() - start, "the solver's process crashed")
            except Exception as error:
                log.exception("a task failed")
                return Outcome(None, time.monotonic() - start, f"a fault in Obligato: {error!r}", is_fault=True)
        self.results[slot] = outcome
        if len(self.results) > MOST_CACHED:
            self.results.popitem(last=False)
        return outcome

    def start(self) -> pebble.ProcessPool:
        """Calling it early lets the processes load while the files are read."""
        if not self.pool or not self.pool.active:
            self.close()
            context = multiprocessing.get_context("spawn")
            self.pool = pebble.ProcessPool(self.jobs, context=context, initializer=start_worker)
            # Pebble starts its processes when it is first asked whether it is active.
            _ = self.pool.active
        return self.pool

    async def dispatch(self, task: Task[Result], seconds: float) -> Outcome[Result]:
        limit = seconds * task.checks + GRACE_SECONDS
        outcome: Outcome[Result] = await asyncio.wrap_future(
            self.start().schedule(perform, args=[task.run, seconds, task.checks], timeout=limit)
        )
        return outcome

    def close(self) -> None:
        if pool := self.pool:
            self.pool = None
            pool.stop()  # type: ignore[no-untyped-call]
            # Pebble removes its locks before its processes, and one that is still starting would print a traceback.
            for process in multiprocessing.active_children():
                process.kill()
            pool.join()
