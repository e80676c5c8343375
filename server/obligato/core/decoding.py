"""Turns a file's bytes into text, and an edited text into the same bytes but for the edit."""

import codecs
import re
from collections.abc import Mapping
from typing import NamedTuple

from obligato.core.messages import RAW_BYTES, STAND_IN

MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
WESTERN = "Windows-1252"
ESCAPE = 0xDC00
"""Python's surrogateescape adds this to a byte."""
NEVER_GUESSED = "¬·×÷–—‘’“”„´ˆ˜•…\u00ad"
"""These are operators and their look-alikes. In another encoding, their bytes mean something else."""
DECLARED_WESTERN = rb"""<\?xml[^>]*\sencoding\s*=\s*["'](?i:iso-8859-1|latin-?1|(?:windows-|cp)1252)["']"""


class Undecodable(Exception):
    def __init__(self, message: str, readable: str) -> None:
        """Note the fault. `readable` is the text before it."""
        super().__init__(message)
        self.readable = readable


class Stored(NamedTuple):
    """The text of a file, with what is needed to write it back in the same way."""

    text: str
    encoding: str = "utf-8"
    mark: bytes = b""
    single: Mapping[int, int] = {}
    """These are the characters beyond ASCII that are stored as one byte, each with that byte's escape."""

    def encoded(self, text: str) -> bytes:
        """Return the bytes of an edited text. Raises ValueError."""
        if lone := re.search("[\ud800-\udfff]", text):
            raise ValueError(f"U+{ord(lone[0]):04X} is no character")
        if not self.single:
            return self.mark + text.encode(self.encoding)
        escaped = text.translate(self.single)
        if self.encoding == WESTERN and (lacking := re.search("[^\0-\x7f\udc80-\udcff]", escaped)):
            raise ValueError(f"it is not UTF-8, and so cannot take '{lacking[0]}': save it as UTF-8")
        return self.mark + escaped.encode("utf-8", "surrogateescape")


def decoded(data: bytes) -> Stored:
    """Return the text that the bytes stand for. Raises Undecodable."""
    mark, encoding = next(((mark, name) for mark, name in MARKS if data.startswith(mark)), (b"", "utf-8"))
    if not mark and data[:2].count(0) == 1:  # A model starts with ASCII, which shows the order of the bytes.
        encoding = "utf-16-le" if data[0] else "utf-16-be"
    data = data[len(mark) :]
    try:
        stored = Stored(data.decode(encoding), encoding, mark)
    except UnicodeDecodeError as error:
        if encoding != "utf-8":
            message = f"this is not {encoding.upper()} text: save the file as UTF-8"
            raise Undecodable(message, data[: error.start].decode(encoding)) from None
        stored = with_single_bytes(data, mark)
    if "\0" in stored.text:
        raise Undecodable("this file holds a NUL character, so it is not text", stored.text.partition("\0")[0])
    return stored


def with_single_bytes(data: bytes, mark: bytes) -> Stored:
    """Read each byte that is not UTF-8 as Windows-1252, unless that could be a misreading or be lost."""
    text = data.decode("utf-8", "surrogateescape")
    # What only looks like the stand-in for a byte is kept as the bytes that it is.
    text = STAND_IN.sub(lambda match: match[0].encode().decode("ascii", "surrogateescape"), text)
    in_utf8 = set(re.findall("[^\0-\x7f\udc80-\udcff]", text))
    is_western = not (in_utf8 or mark)
    barred = in_utf8 if is_western and re.match(DECLARED_WESTERN, data) else in_utf8.union(NEVER_GUESSED)
    read, single = {}, {}
    for stand_in in RAW_BYTES:
        escape = ESCAPE + (byte := stand_in & 0xFF)
        character = bytes([byte]).decode(WESTERN, "ignore")
        read[escape] = ord(character) if character and character not in barred else stand_in
        single[stand_in] = escape
        if is_western or chr(escape) in text:
            single[read[escape]] = escape
    return Stored(text.translate(read), WESTERN if is_western else "utf-8", mark, single)
