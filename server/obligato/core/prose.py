"""Small helpers for messages."""

from collections.abc import Iterable


def listing(items: Iterable[str], conjunction: str = "and", limit: int = 12) -> str:
    words = list(items)
    if len(words) > limit + 1:
        words[limit:] = [f"{len(words) - limit} more"]
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def shortened(text: str, limit: int = 60) -> str:
    text = " ".join(text.split())
    return text if len(text) <= limit else text[: limit - 1] + "…"
