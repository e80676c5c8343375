"""Starts the background process when it is first needed, and gives it one job at a time."""

import asyncio
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from obligato.lsp.workspace.jobs import LENGTH_BYTES, Examination, Reply, Request, Search

# With `-m`, each of its workers would import the module again. `-P` keeps the current folder's files from running.
_ARGUMENTS = ("-P", "-c", "from obligato.lsp.workspace.examiner import main; main()")


class ProcessEnded(Exception):
    """The background process has crashed, or could not be started."""


class _Waiter(NamedTuple):
    receive: Callable[[Any], None]
    finished: asyncio.Future[None]


class BackgroundProcess:
    def __init__(self) -> None:
        self._serial = 0
        self._waiter: _Waiter | None = None
        self._outbox: asyncio.Queue[Request] = asyncio.Queue()
        self._life: asyncio.Task[None] | None = None

    async def run(self, job: Search | Examination, receive: Callable[[Any], None]) -> None:
        """Have the job done, and pass each of its replies to `receive`. Raises ProcessEnded."""
        if not self._life or self._life.done():
            self._outbox = asyncio.Queue()
            self._life = asyncio.create_task(self._live(self._outbox))
        waiter = _Waiter(receive, asyncio.get_running_loop().create_future())
        self._request(job, waiter)
        await waiter.finished

    def abandon(self) -> None:
        """End the job. From this moment, none of its replies is passed on."""
        if self._waiter:
            self._waiter.finished.cancel()
            self._request(None, None)

    def kill(self) -> None:
        """End the process and its solvers. The next job starts another."""
        self.abandon()
        if self._life:
            self._life.cancel()
            self._life = None

    def _request(self, job: Search | Examination | None, waiter: _Waiter | None) -> None:
        self._serial += 1
        self._waiter = waiter
        self._outbox.put_nowait(Request(self._serial, job))

    async def _live(self, outbox: asyncio.Queue[Request]) -> None:
        with suppress(OSError, asyncio.IncompleteReadError):
            pipe = asyncio.subprocess.PIPE
            process = await asyncio.create_subprocess_exec(sys.executable, *_ARGUMENTS, stdin=pipe, stdout=pipe)
            assert process.stdin and process.stdout
            writing = asyncio.create_task(_write_requests(outbox, process.stdin))
            try:
                while True:
                    length = int.from_bytes(await process.stdout.readexactly(LENGTH_BYTES))
                    self._pass_on(pickle.loads(await process.stdout.readexactly(length)))
            finally:
                writing.cancel()
                with suppress(ProcessLookupError):
                    process.kill()
                await process.wait()
        if self._waiter and not self._waiter.finished.done() and outbox is self._outbox:
            self._waiter.finished.set_exception(ProcessEnded())
            self._waiter = None

    def _pass_on(self, reply: Reply) -> None:
        waiter = self._waiter
        if not waiter or reply.serial != self._serial or waiter.finished.done():
            return
        if reply.is_last:
            self._waiter = None
            waiter.finished.set_result(None)
        waiter.receive(reply.value)


async def _write_requests(outbox: asyncio.Queue[Request], stream: asyncio.StreamWriter) -> None:
    while True:
        stream.write(pickle.dumps(await outbox.get()))
