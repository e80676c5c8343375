"""Runs tasks on a Dask worker. Its threads cannot be stopped, so each hands its tasks to a process that can."""

import asyncio
import multiprocessing
import pickle
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from obligato.core.tasks import Budget, Limits, TaskResult
from obligato.executor.build import build_id
from obligato.executor.pool import ProcessPool

_POLL_SECONDS = 0.1
_thread_state = threading.local()


class OtherBuild(Exception):
    pass


def serve(build: str, run: bytes, limits: tuple[float, int, int]) -> bytes:
    """Return the pickled result of a task, or what the pool raised. All builds must agree on this signature."""
    from distributed import get_worker

    worker = get_worker()
    if build_id() != build:
        raise OtherBuild(f"{worker.address} has {build_id()}")
    if not hasattr(_thread_state, "pool"):
        # Dask's nanny makes a worker a daemon, which may have no children. Ours end with it.
        multiprocessing.current_process().daemon = False
        _thread_state.pool = ProcessPool(1)
    task = worker.state.tasks[worker.get_current_task()]
    try:
        # Dask marks a task so when its client lets go of it, or is gone.
        reply = asyncio.run(
            _run_unless_cancelled(lambda: task.state == "cancelled", partial(_solve, build, run), Limits(*limits))
        )
    except OtherBuild as error:
        raise OtherBuild(f"{worker.address} has {error}") from None
    except Exception as error:
        return pickle.dumps(error)
    return pickle.dumps(reply)


async def _run_unless_cancelled(
    is_cancelled: Callable[[], bool], run: Callable[[Budget], bytes], limits: Limits
) -> TaskResult[bytes]:
    """Run the task, and end it if it is cancelled meanwhile."""
    work: asyncio.Task[TaskResult[bytes]] = asyncio.create_task(_thread_state.pool.perform(run, limits))
    while not (await asyncio.wait([work], timeout=_POLL_SECONDS))[0]:
        if is_cancelled():
            work.cancel()
            await asyncio.wait([work])
            return TaskResult(None, 0.0, "it was cancelled")
    return work.result()


def _solve(build: str, packed: bytes, budget: Budget) -> bytes:
    """Run a pickled task. This is called in the process that can be killed."""
    start = time.monotonic()
    # Its code is from the disk, which may have been updated since the worker started.
    if build_id() != build:
        raise OtherBuild(build_id())
    run = pickle.loads(packed)
    # Loading a language costs a local check none of its time either.
    return pickle.dumps(run(replace(budget, deadline=budget.deadline + time.monotonic() - start)))
