"""Turns a file's bytes into text, and an edited text into the same bytes but for the edit.

A byte that is not UTF-8 is never guessed at. Python's `surrogateescape` keeps it in the text as a lone surrogate, which
the languages refuse in names and formulas, and which is written back as the byte that it was.
"""

import codecs
import json
import re
from typing import NamedTuple

UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
_DECODED_BEYOND_ASCII = re.compile("[^\0-\x7f\udc80-\udcff]")


class DecodedFile(NamedTuple):
    """Holds the text of a file, with what is needed to write it back in the same way."""

    text: str
    encoding: str
    is_big_endian: bool
    """This says whether the file starts with a big-endian byte order mark."""

    def encoded(self, text: str) -> bytes:
        """Return the bytes of an edited text. Raises ValueError if they would not be read as that text."""
        if self._is_in_legacy_encoding() and (character := _DECODED_BEYOND_ASCII.search(text)):
            raise ValueError(f"it is not UTF-8, and so cannot take '{character[0]}': save it as UTF-8")
        if self.is_big_endian:
            # Python's codecs write their mark in the byte order of the machine.
            data = f"\ufeff{text}".encode(f"{self.encoding}-be")
        else:
            data = text.encode(self.encoding, "surrogateescape")
        if decoded(data).text != text:
            raise ValueError("the edit would change how its bytes are read: save it as UTF-8")
        return data

    def _is_in_legacy_encoding(self) -> bool:
        """Return whether the file is, for example, all Latin-1. Its editor would garble any UTF-8 that is added."""
        has_undecoded_bytes = bool(UNDECODED_BYTE.search(self.text))
        return self.encoding == "utf-8" and has_undecoded_bytes and not _DECODED_BEYOND_ASCII.search(self.text)


def decoded(data: bytes) -> DecodedFile:
    """Return the text of a file in UTF-8, UTF-16 or UTF-32. Raises UnicodeDecodeError for damage to the last two."""
    # This is how `json.loads` reads bytes. Only a byte order mark, or a zero among the first two bytes, is not UTF-8.
    encoding = json.detect_encoding(data)
    is_big_endian = data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
    return DecodedFile(data.decode(encoding, "surrogateescape"), encoding, is_big_endian)


def undecoded_byte_message(character: str) -> str:
    byte = character.encode("utf-8", "surrogateescape").hex().upper()
    return f"the byte 0x{byte} is not UTF-8, so it can only be in a comment: save the file as UTF-8"
