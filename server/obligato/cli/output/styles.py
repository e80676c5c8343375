"""Defines the colours of text output, and measures how wide a text is on a terminal."""

import os
import sys
import unicodedata
from enum import Enum


class Style(Enum):
    """Names a text style. The value is the parameter of its ANSI escape sequence."""

    PLAIN = ""
    RED = "1;31"
    GREEN = "32"
    YELLOW = "1;33"
    BLUE = "1;34"
    BOLD = "1"
    FAINT = "2"


def wants_colour() -> bool:
    """Return whether standard output is a terminal that can show colour, and the user has not declined it."""
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" or not sys.stdout.isatty():
        return False
    # The old Windows console prints escape codes as they are.
    return sys.platform != "win32" or any(name in os.environ for name in ("WT_SESSION", "TERM_PROGRAM", "TERM"))


def display_width(text: str) -> int:
    """Return how many columns of a terminal the text takes."""
    return sum(map(_character_width, text))


def _character_width(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1
