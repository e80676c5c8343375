"""Work-done progress for one piece of work."""

import asyncio
from contextlib import suppress
from uuid import uuid4

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer


class Progress:
    def __init__(self, server: LanguageServer, title: str, cancellable: bool = False) -> None:
        self.server, self.title, self.token = server, title, str(uuid4())
        self.cancellable, self.begun, self.ended = cancellable, False, False
        self.opening: asyncio.Task[None] | None = None

    def begin(self) -> None:
        """Verification does not wait for the client to answer."""
        window = self.server.client_capabilities.window
        if window and window.work_done_progress:
            self.opening = asyncio.create_task(self.open())

    async def open(self) -> None:
        with suppress(JsonRpcException):
            await self.server.work_done_progress.create_async(self.token)
            opening = types.WorkDoneProgressBegin(
                self.title, cancellable=self.cancellable, percentage=None if self.cancellable else 0
            )
            self.server.work_done_progress.begin(self.token, opening)
            self.begun = True
            if self.ended:
                self.end()

    @property
    def is_cancelled(self) -> bool:
        request = self.server.work_done_progress.tokens.get(self.token)
        return bool(request and request.cancelled())

    def report(self, done: int, total: int) -> None:
        if self.begun and not self.ended:
            report = types.WorkDoneProgressReport(message=f"{done}/{total}", percentage=100 * done // max(total, 1))
            self.server.work_done_progress.report(self.token, report)

    def say(self, message: str) -> None:
        if self.begun and not self.ended:
            self.server.work_done_progress.report(self.token, types.WorkDoneProgressReport(message=message))

    def end(self) -> None:
        self.ended = True
        if self.begun:
            self.server.work_done_progress.end(self.token, types.WorkDoneProgressEnd())
