"""Runs tasks on a Dask cluster. `cluster_worker.py` is the half that runs there."""

import asyncio
import logging
import pickle
import uuid
import warnings
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NoReturn, TypeVar

from obligato.core.messages import listing
from obligato.core.tasks import Budget, Limits, TaskResult
from obligato.executor.build import build_id
from obligato.executor.cluster_worker import OtherBuild, serve
from obligato.executor.pool import Crashed, Pool

Result = TypeVar("Result")
_TICK_SECONDS = 0.25
# Enough to keep workers busy while results travel, and those too that join later.
_JOBS_A_THREAD, _FEWEST_JOBS = 4, 32
_ATTEMPTS = 3


class ClusterError(Exception):
    """The cluster cannot do the work. That is no verdict on any check."""


class Call:
    """Makes a call when it is unpickled.

    So the scheduler sees only bytes, and needs no Obligato. A worker that has another build, another Python or no
    Obligato answers with an ordinary error.
    """

    def __init__(self, function: Callable[..., object], *arguments: object) -> None:
        self.function, self.arguments = function, arguments

    def __reduce__(self) -> tuple[Callable[..., object], tuple[object, ...]]:
        return self.function, self.arguments


async def on_cluster(
    address: str, wait_seconds: float, jobs: int | None, work: Callable[[Pool], Awaitable[Result]]
) -> Result:
    """Do the work with the cluster as its pool. Raises ClusterError, at the start or midway."""
    cluster = Cluster(address, wait_seconds)
    try:
        await cluster.connect(jobs)
        working, watching = asyncio.ensure_future(work(cluster)), asyncio.create_task(cluster.watch())
        try:
            await asyncio.wait([working, watching], return_when=asyncio.FIRST_COMPLETED)
            return working.result() if working.done() else watching.result()
        finally:
            for task in (working, watching):
                task.cancel()
            await asyncio.gather(working, watching, return_exceptions=True)
    finally:
        await cluster.disconnect()


class Cluster:
    def __init__(self, address: str, wait_seconds: float) -> None:
        try:
            import distributed
        except ImportError:
            raise ClusterError("--scheduler needs Dask: install Obligato with its extra 'cluster'") from None
        # What matters of these comes back as a ClusterError, and the rest is tracebacks about it.
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        warnings.filterwarnings("ignore", module="distributed")
        self.dask: Any = distributed
        self.address, self.wait_seconds, self.jobs = address, wait_seconds, 0
        self.client: Any = None
        self.refusal = ""

    async def _answer(self, request: Awaitable[Result], failure: str) -> Result:
        """Wait for a request, or raise ClusterError. It counts ticks, since a long analysis holds up the event loop."""
        task = asyncio.ensure_future(request)
        try:
            for _ in range(round(self.wait_seconds / _TICK_SECONDS) + 1):
                if (await asyncio.wait([task], timeout=_TICK_SECONDS))[0]:
                    return task.result()
        except Exception as error:
            raise ClusterError(f"{failure}: {error}") from None
        finally:
            task.cancel()
        raise ClusterError(f"{failure} within {self.wait_seconds:g} s")

    async def connect(self, jobs: int | None) -> None:
        async def start() -> None:
            # With an address, Dask neither takes one from its configuration nor starts a cluster of its own.
            options = {"asynchronous": True, "set_as_default": False, "direct_to_workers": False}
            self.client = self.dask.Client(self.address, timeout=self.wait_seconds, **options)
            await self.client

        await self._answer(start(), f"no Dask scheduler answered at {self.address}")
        self.jobs = jobs or max(_JOBS_A_THREAD * await self._threads(), _FEWEST_JOBS)
        if refusal := await self._build_mismatches():
            raise ClusterError(refusal)

    async def disconnect(self) -> None:
        """Close the connection. The scheduler then cancels what is left."""
        if self.client:
            with suppress(Exception):
                await asyncio.wait_for(self.client.close(), 4 * _TICK_SECONDS)

    async def _threads(self) -> int:
        """Wait until the cluster has some threads, and return their number. Raises ClusterError."""

        async def ask() -> int:
            return sum((await self.client.nthreads()).values())

        for _ in range(round(self.wait_seconds / _TICK_SECONDS) + 1):
            if count := await self._answer(ask(), f"the scheduler at {self.address} no longer answered"):
                return count
            await asyncio.sleep(_TICK_SECONDS)
        raise ClusterError(f"the scheduler at {self.address} had no worker for {self.wait_seconds:g} s")

    async def _build_mismatches(self) -> str:
        """Return a message that names the workers with another build, or nothing if there are none."""
        request = self.client.run(pickle.loads, pickle.dumps(Call(build_id)), on_error="return")
        builds = await self._answer(request, f"the workers of {self.address} did not all answer")
        others = [
            f"{worker} has {build}" if isinstance(build, str) else f"{worker} cannot load Obligato ({build})"
            for worker, build in sorted(builds.items())
            # A worker that has just died does not count.
            if build != build_id() and not isinstance(build, OSError)
        ]
        return _mismatch(listing(others, limit=3)) if others else ""

    async def watch(self) -> NoReturn:
        while not self.refusal:
            await self._threads()
            await asyncio.sleep(_TICK_SECONDS)
        raise ClusterError(self.refusal)

    def start(self, modules: Sequence[str]) -> None:
        """Do nothing, since each worker starts its own processes."""

    def close(self) -> None:
        """Do nothing, since the cluster is not ours to stop."""

    async def perform(self, run: Callable[[Budget], Result], limits: Limits) -> TaskResult[Result]:
        call = pickle.dumps(Call(serve, build_id(), pickle.dumps(run), tuple(limits)))
        for _ in range(_ATTEMPTS):
            # A worker that is being killed may first see its solver's process die, so a crash is tried again.
            with suppress(Crashed):
                return await self._attempt(call)
        raise Crashed

    async def _attempt(self, call: bytes) -> TaskResult[Any]:
        try:
            reply = await self._send(call)
        except Exception as error:
            await self._give_up(error)
        if isinstance(reply, Exception):
            raise reply
        return reply if reply.value is None else replace(reply, value=pickle.loads(reply.value))

    async def _send(self, call: bytes) -> TaskResult[bytes] | Exception:
        attempts = _ATTEMPTS
        while True:
            future = self.client.submit(pickle.loads, call, key=f"obligato-{uuid.uuid4().hex}")
            try:
                reply: TaskResult[bytes] | Exception = pickle.loads(await future)
                return reply
            except self.dask.KilledWorker:
                # Dask itself moves a task on from a dead worker, as often as its settings allow.
                if not (attempts := attempts - 1):
                    raise
            finally:
                future.release()

    async def _give_up(self, error: Exception) -> NoReturn:
        """Note why the cluster is unusable, and wait to be cancelled. An exception would become a check's verdict."""
        if isinstance(error, OtherBuild):
            refusal = _mismatch(str(error))
        else:
            refusal = f"the cluster at {self.address} failed: {error!r}"
            with suppress(Exception):
                refusal = await self._build_mismatches() or refusal
        self.refusal = self.refusal or refusal
        while True:
            await asyncio.Event().wait()


def _mismatch(others: str) -> str:
    return f"every worker must have this very build, {build_id()}, but {others}"
