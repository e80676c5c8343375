"""Adapts the way in which pygls reads messages, so that every request gets a response, and gets it soon.

It also keeps pygls from tracking the text of documents, which `sync.py` does. It overrides a private method of pygls.
"""

import asyncio
import os
import threading
from collections.abc import Generator
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, BinaryIO

from lsprotocol import types
from lsprotocol.validators import UINTEGER_MAX_VALUE
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams, JsonRpcInvalidRequest, JsonRpcParseError
from pygls.io_ import StdoutWriter, run_async
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

_CHUNK_BYTES = 1 << 16
_ALREADY_REFUSED = object()
"""This stands for a request that was refused while it was being read."""


class Protocol(LanguageServerProtocol):
    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        """Pass a text change to the handler in `sync.py`, without updating the copy of the text that pygls keeps."""
        # pygls breaks lines where editors do not, such as at a form feed, and then alters the ranges to fit.
        # The method that this overrides is a generator, for each call of which pygls keeps a future. This is not.
        self.fm.features[types.TEXT_DOCUMENT_DID_CHANGE](params)

    def structure_message(self, data: dict[str, Any]) -> Any:
        """Convert one JSON object. It is called for each object of a message, from the inside out."""
        if data.keys() == {"line", "character"}:
            # Some clients say "the end of the line" with a number that is too large for LSP.
            return {name: min(n, UINTEGER_MAX_VALUE) if isinstance(n, int) else n for name, n in data.items()}
        is_request = "jsonrpc" in data and "method" in data and "id" in data
        if not is_request:
            return super().structure_message(data)
        if data["jsonrpc"] != self.VERSION or not isinstance(data["method"], str):
            # `handle_message` refuses whatever is still a dictionary.
            return data
        # pygls fails on a request with no `params`, or with a member that it does not know.
        request = {"jsonrpc": self.VERSION, "id": data["id"], "method": data["method"], "params": data.get("params")}
        try:
            return super().structure_message(request)
        except JsonRpcException:
            self.refuse(data["id"], JsonRpcInvalidParams(f"the parameters do not fit {data['method']}"))
            return _ALREADY_REFUSED

    def handle_message(self, message: Any) -> None:
        if message is _ALREADY_REFUSED:
            return
        if not hasattr(message, "jsonrpc"):
            request_id = message.get("id") if isinstance(message, dict) else None
            self.refuse(request_id, JsonRpcInvalidRequest("this is not a request of JSON-RPC 2.0"))
        elif self._shutdown and hasattr(message, "id") and hasattr(message, "method"):
            self.refuse(message.id, JsonRpcInvalidRequest("the server has been shut down"))
        else:
            super().handle_message(message)

    def refuse(self, request_id: object, error: JsonRpcException) -> None:
        response = {"jsonrpc": self.VERSION, "id": request_id, "error": {"code": error.code, "message": error.message}}
        self._send_data(response)

    def _run_generator(
        self, future: Future[Any] | None, *, gen: Generator[Any, Any, Any], result_future: Future[Any]
    ) -> None:
        # pygls would never answer a command whose work is cancelled, for example because the user stops the solvers.
        # It does answer, with an error, once the command's own future is cancelled.
        if future and future.cancelled():
            result_future.cancel()
        else:
            super()._run_generator(future, gen=gen, result_future=result_future)


class Server(LanguageServer):
    protocol: Protocol

    def serve(self, input_descriptor: int, output: BinaryIO) -> None:
        """Handle messages until the client exits, or the input ends.

        `start_io` would ask a thread for each line of a message, and every answer would wait for a turn of the loop.
        """
        self.protocol.set_writer(StdoutWriter(output))
        with suppress(BrokenPipeError, asyncio.IncompleteReadError, KeyboardInterrupt, SystemExit):
            asyncio.run(self._handle_messages(input_descriptor))

    async def _handle_messages(self, descriptor: int) -> None:
        loop, reader = asyncio.get_running_loop(), asyncio.StreamReader()

        def read() -> None:
            # The loop raises RuntimeError once it is closed.
            with suppress(RuntimeError):
                with suppress(OSError):
                    while data := os.read(descriptor, _CHUNK_BYTES):
                        loop.call_soon_threadsafe(reader.feed_data, data)
                loop.call_soon_threadsafe(reader.feed_eof)

        threading.Thread(target=read, daemon=True).start()
        await run_async(threading.Event(), reader, self.protocol, error_handler=self.report_server_error)

    def report_server_error(self, error: Exception, source: Any) -> None:
        # This is how pygls reports a message that it could not parse.
        if isinstance(error, ValueError) and source is JsonRpcException:
            self.protocol.refuse(None, JsonRpcParseError(f"this is not JSON: {error}"))
        super().report_server_error(error, source)
