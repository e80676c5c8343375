"""Shows the progress of one piece of work in the editor, as LSP's work-done progress."""

import asyncio
from contextlib import suppress
from uuid import uuid4

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer


class Progress:
    """Sends the progress messages. It sends none if the client does not support them."""

    def __init__(self, server: LanguageServer, title: str, cancellable: bool = False) -> None:
        self._server = server
        self._title = title
        self._cancellable = cancellable
        self._token = str(uuid4())
        self._has_begun = False
        self._has_ended = False
        self._opening: asyncio.Task[None] | None = None
        """The event loop keeps only a weak reference to a task, so the task is held here."""

    def begin(self) -> None:
        """Ask the client for a progress display. Return at once, so that the work does not wait for the answer."""
        window = self._server.client_capabilities.window
        if window and window.work_done_progress:
            self._opening = asyncio.create_task(self._open())

    async def _open(self) -> None:
        with suppress(JsonRpcException):
            await self._server.work_done_progress.create_async(self._token)
            percentage = None if self._cancellable else 0
            begin = types.WorkDoneProgressBegin(self._title, cancellable=self._cancellable, percentage=percentage)
            self._server.work_done_progress.begin(self._token, begin)
            self._has_begun = True
            # The work may have ended before the client answered.
            if self._has_ended:
                self.end()

    @property
    def is_cancelled(self) -> bool:
        request = self._server.work_done_progress.tokens.get(self._token)
        return bool(request and request.cancelled())

    def report(self, done: int, total: int) -> None:
        self._send(types.WorkDoneProgressReport(message=f"{done}/{total}", percentage=100 * done // max(total, 1)))

    def show_message(self, message: str) -> None:
        self._send(types.WorkDoneProgressReport(message=message))

    def _send(self, report: types.WorkDoneProgressReport) -> None:
        if self._has_begun and not self._has_ended:
            self._server.work_done_progress.report(self._token, report)

    def end(self) -> None:
        self._has_ended = True
        if self._has_begun:
            self._server.work_done_progress.end(self._token, types.WorkDoneProgressEnd())
