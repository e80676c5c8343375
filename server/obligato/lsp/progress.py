"""Work-done progress for one verification."""

import asyncio
from contextlib import suppress
from uuid import uuid4

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer


class Progress:
    def __init__(self, server: LanguageServer, title: str) -> None:
        self.server, self.title, self.token = server, title, str(uuid4())
        self.begun = self.ended = False
        self.opening: asyncio.Task[None] | None = None

    def begin(self) -> None:
        """Verification does not wait for the client to answer."""
        window = self.server.client_capabilities.window
        if window and window.work_done_progress:
            self.opening = asyncio.create_task(self.open())

    async def open(self) -> None:
        with suppress(JsonRpcException):
            await self.server.work_done_progress.create_async(self.token)
            self.server.work_done_progress.begin(self.token, types.WorkDoneProgressBegin(self.title, percentage=0))
            self.begun = True
            if self.ended:
                self.end()

    def report(self, done: int, total: int) -> None:
        if self.begun and not self.ended:
            report = types.WorkDoneProgressReport(message=f"{done}/{total}", percentage=100 * done // max(total, 1))
            self.server.work_done_progress.report(self.token, report)

    def end(self) -> None:
        self.ended = True
        if self.begun:
            self.server.work_done_progress.end(self.token, types.WorkDoneProgressEnd())
