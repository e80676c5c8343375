"""Keeps a pool of worker processes, each of which can be killed."""

import asyncio
import os
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

from obligato.core.tasks import MOST_JOBS, Budget, Limits, TaskResult
from obligato.executor.runtime import SECONDS_ALONE, WorkerProcess

Result = TypeVar("Result")
_GRACE_SECONDS = 2.0
_POLL_SECONDS = 0.002


class Crashed(Exception):
    pass


class Pool(Protocol):
    @property
    def jobs(self) -> int: ...

    def start(self, modules: Sequence[str]) -> None:
        """Start a process that imports the modules. Called early, it does that while the files are analysed."""

    async def perform(self, run: Callable[[Budget], Result], limits: Limits) -> TaskResult[Result]:
        """Run a task. Cancelling the call ends the work. Raises TimeoutError or Crashed."""

    def close(self) -> None: ...


def default_jobs() -> int:
    return min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, MOST_JOBS)


class Worker:
    def __init__(self, child: WorkerProcess) -> None:
        self.process, self.connection, self.is_loaded = child.process, child.connection, False

    async def _reply(self) -> Any:
        if sys.platform == "win32":
            while not self.connection.poll():
                await asyncio.sleep(_POLL_SECONDS)
        else:
            loop, readable = asyncio.get_running_loop(), asyncio.Event()
            loop.add_reader(descriptor := self.connection.fileno(), readable.set)
            try:
                await readable.wait()
            finally:
                loop.remove_reader(descriptor)
        return self.connection.recv()

    async def perform(self, run: Callable[[Budget], Result], limits: Limits) -> TaskResult[Result] | Exception:
        self.is_loaded = self.is_loaded or await self._reply()
        self.connection.send((run, limits))
        # It answers once it has unpacked the task, which may have meant loading a language.
        await self._reply()
        try:
            async with asyncio.timeout(limits.seconds * limits.checks + _GRACE_SECONDS):
                result: TaskResult[Result] | Exception = await self._reply()
        except TimeoutError:
            # This process may have been too busy to see an answer that came in time.
            if not self.connection.poll():
                raise
            result = self.connection.recv()
        return result

    def kill(self) -> None:
        self.process.kill()
        self.process.join()


class ProcessPool:
    """Starts local processes when they are needed. Its user asks for at most `jobs` tasks at once."""

    def __init__(self, jobs: int, may_fork: bool = False, first: WorkerProcess | None = None) -> None:
        self.jobs, self.may_fork = jobs, may_fork
        self.modules: Sequence[str] = ("z3",)
        self.idle: list[Worker] = [Worker(first)] if first else []
        self.busy: set[Worker] = set()
        self.alone_until = time.monotonic() + SECONDS_ALONE if first else 0.0

    def start(self, modules: Sequence[str]) -> None:
        self.modules = modules
        if not self.idle and not self.busy:
            self.idle.append(Worker(WorkerProcess(modules, self.may_fork)))
            self.alone_until = time.monotonic() + SECONDS_ALONE

    async def _take(self) -> Worker:
        while not self.idle and time.monotonic() < self.alone_until:
            await asyncio.sleep(_POLL_SECONDS)
        while self.idle:
            if (worker := self.idle.pop()).process.is_alive():
                return worker
        return Worker(WorkerProcess(self.modules, self.may_fork))

    async def perform(self, run: Callable[[Budget], Result], limits: Limits) -> TaskResult[Result]:
        self.busy.add(worker := await self._take())
        try:
            result = await worker.perform(run, limits)
        except BaseException as error:
            worker.kill()
            worker.connection.close()
            if isinstance(error, EOFError | ConnectionError):
                raise Crashed from None
            raise
        finally:
            self.busy.discard(worker)
        self.idle.append(worker)
        if isinstance(result, Exception):
            raise result
        return result

    def close(self) -> None:
        for worker in (*self.idle, *self.busy):
            worker.kill()
        self.idle.clear()
