"""Words the parts of messages, and makes users' text safe to show."""

import re
from collections.abc import Iterable

PRIVATE_USE = {0xE100: "<<->", 0xE101: "<->>", 0xE102: "<<->>", 0xE103: "<+"}
_CONTROLS = (*range(9), *range(10, 32), *range(127, 160), *range(0x2028, 0x202F), *range(0x2066, 0x206A))
_UNPRINTABLE = {code: f"<U+{code:04X}>" for code in _CONTROLS} | PRIVATE_USE
_SURROGATE = re.compile("[\ud800-\udfff]")
_AS_WINDOWS_1252 = {chr(0xDC00 + byte): bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}


def listing(items: Iterable[str], conjunction: str = "and", limit: int = 12) -> str:
    """Return the items as a phrase such as "a, b and c". Those past the limit are only counted."""
    words = list(items)
    if len(words) > limit + 1:
        words[limit:] = [f"{len(words) - limit} more"]
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"


def printable(text: str) -> str:
    """Spell out what a terminal would act on, and the private-use operators that no ordinary font has."""
    return text if text.isprintable() else legible(text).translate(_UNPRINTABLE)


def legible(prose: str) -> str:
    """Return prose as valid Unicode of the same length. A byte that is not UTF-8 is shown as Windows-1252 has it.

    That is a guess, so it is for comments and for output, and never for a model's names and formulas.
    """
    return _SURROGATE.sub(lambda surrogate: _AS_WINDOWS_1252.get(surrogate[0], "\ufffd"), prose)


def shortened(text: str, limit: int = 60) -> str:
    text = " ".join(text.split())
    return text if len(text) <= limit else text[: limit - 1] + "…"
