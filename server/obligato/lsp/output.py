"""Keeps lone surrogates out of the messages to the editor, since a strict JSON parser refuses them.

They stand for bytes that are not UTF-8, in the name of a file or in a comment that was read from disk.
"""

import re
from typing import BinaryIO

from obligato.core.messages import legible

# The first two alternatives pass over an escaped backslash, and over a pair that stands for one character.
_ESCAPE = re.compile(rb"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|\\u(?P<lone>d[89a-f]\w\w)")


class LegibleOutput:
    """Wraps the stream to which pygls writes. It writes each message at once, in ASCII."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    def write(self, message: bytes) -> None:
        self._stream.write(_ESCAPE.sub(_legible_escape, message) if rb"\ud" in message else message)

    def flush(self) -> None:
        self._stream.flush()

    def close(self) -> None:
        self._stream.close()


def _legible_escape(escape: re.Match[bytes]) -> bytes:
    """Return an escape of the same length, so that the message's `Content-Length` stays right."""
    if not escape["lone"]:
        return escape[0]
    return rb"\u%04x" % ord(legible(chr(int(escape["lone"], 16))))
