"""Small helpers for messages."""

import re
from collections.abc import Iterable

PRIVATE_USE = {0xE100: "<<->", 0xE101: "<->>", 0xE102: "<<->>", 0xE103: "<+"}
CONTROLS = (*range(9), *range(10, 32), *range(127, 160), *range(0x2028, 0x202F), *range(0x2066, 0x206A))
RAW_BYTES = range(0xF780, 0xF800)
"""Private characters that stand in for the bytes from 0x80 on, where those are not UTF-8. No lexer accepts one.

Each is one unit of UTF-16, like whatever an editor makes of the byte.
"""
STAND_IN = re.compile("[\uf780-\uf7ff]")
AS_WESTERN = {code: bytes([code & 0xFF]).decode("cp1252", "replace") for code in RAW_BYTES}
UNPRINTABLE = {code: f"<U+{code:04X}>" for code in CONTROLS} | PRIVATE_USE | AS_WESTERN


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
    return text if text.isprintable() else text.translate(UNPRINTABLE)


def legible(prose: str) -> str:
    """Guess at the bytes that are not UTF-8, which does no harm outside formulas."""
    return prose.translate(AS_WESTERN)


def shortened(text: str, limit: int = 60) -> str:
    text = " ".join(text.split())
    return text if len(text) <= limit else text[: limit - 1] + "…"
