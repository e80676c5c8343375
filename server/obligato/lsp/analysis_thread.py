"""Runs parsing, type-checking and look-ups on one thread, so that the event loop stays free for messages."""

import asyncio
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

_Result = TypeVar("_Result")
_SLICE_SECONDS = 0.004
# A message takes several turns of the event loop before it is handled, and each may wait for one slice.
_LOOP_SLICE_SECONDS = 0.001


class AnalysisThread:
    """Runs one job at a time. A job that an edit makes useless while it is queued is therefore never started."""

    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(1)
        self._background_turn = asyncio.Lock()
        self._reservations = 0
        self._unreserved = asyncio.Event()
        self._unreserved.set()

    @contextmanager
    def reserved(self) -> Iterator[None]:
        """Start no slice meanwhile. A request that waits for an analysis then comes straight after it."""
        self._reservations += 1
        self._unreserved.clear()
        try:
            yield
        finally:
            # By the next turn of the loop the response has been written, which a busy thread would slow down.
            asyncio.get_running_loop().call_later(0, self._release)

    def _release(self) -> None:
        self._reservations -= 1
        if not self._reservations:
            self._unreserved.set()

    async def run_next(self, job: Callable[[], _Result]) -> _Result:
        """Run a job that the user is waiting for, ahead of the background jobs that have not started."""
        return await asyncio.get_running_loop().run_in_executor(self._executor, job)

    async def run_in_background(self, job: Callable[[], _Result]) -> _Result:
        """Run a job after the other background jobs.

        Only one is handed to the thread at a time, so that `run_next` waits for one and not for every document's.
        """
        async with self._background_turn:
            return await self.run_next(job)

    async def run_in_slices(self, steps: Iterator[object]) -> None:
        """Exhaust an iterator in short background jobs. A request or the next edit can run between any two."""
        has_more = True
        while has_more:
            await self._unreserved.wait()
            has_more = await self.run_in_background(partial(_advance, steps, _SLICE_SECONDS))

    async def run_on_loop(self, steps: Iterator[object]) -> None:
        """Do the same for steps that belong on the event loop. They too give way to a request."""
        await run_between_messages(steps, self._unreserved)

    def close(self) -> None:
        self._executor.shutdown(wait=False, cancel_futures=True)


async def run_between_messages(steps: Iterator[object], may_go_on: asyncio.Event | None = None) -> None:
    """Exhaust an iterator on the event loop, and let the loop handle messages between short slices of it."""
    while _advance(steps, _LOOP_SLICE_SECONDS):
        await asyncio.sleep(0)
        if may_go_on:
            await may_go_on.wait()


def _advance(steps: Iterator[object], seconds: float) -> bool:
    """Take steps for one slice of time, and return whether any may be left."""
    deadline = time.monotonic() + seconds
    return any(time.monotonic() > deadline for _ in steps)
