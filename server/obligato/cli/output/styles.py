"""Defines the colours of text output, and measures how wide a text is on a terminal."""

import os
import sys
import unicodedata
from enum import Enum
from typing import TYPE_CHECKING

from obligato.core.lazy import lazy_module

if TYPE_CHECKING:
    import rich.console as rich_console
    import rich.style as rich_style
else:
    rich_console = lazy_module("rich.console")
    rich_style = lazy_module("rich.style")


class Style(Enum):
    """Names a text style. The value is its definition in rich."""

    PLAIN = "none"
    RED = "bold red"
    GREEN = "green"
    YELLOW = "bold yellow"
    BLUE = "bold blue"
    BOLD = "bold"
    FAINT = "dim"

    def apply(self, text: str) -> str:
        """Return the text between the escape codes of this style. The text is not read as markup."""
        return rich_style.Style.parse(self.value).render(text)


def wants_colour() -> bool:
    """Return whether standard output is a terminal that can show colour, and the user has not declined it."""
    # rich's `Console` could say this too, but importing it would add a tenth to the time of a small check.
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" or not sys.stdout.isatty():
        return False
    # The old Windows console prints escape codes as they are.
    return sys.platform != "win32" or not rich_console.detect_legacy_windows()


def display_width(text: str) -> int:
    """Return how many columns of a terminal the text takes. Piped output is aligned too, so this does not use rich."""
    return sum(map(_character_width, text))


def _character_width(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1
