"""Explains the characters that a PDF or a word processor puts in the place of others, and bytes that are not UTF-8."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from obligato.core.codes import Code
from obligato.core.comments import COMMENT, STRING, UNCLOSED_COMMENT
from obligato.core.decoding import UNDECODED_BYTE, undecoded_byte_message
from obligato.core.edits import Edit
from obligato.core.lazy import lazy_module
from obligato.core.problems import Problem
from obligato.core.source import Location, Source, Span

if TYPE_CHECKING:
    import html
else:
    html = lazy_module("html")


def meaning(table: Mapping[str, str]) -> dict[str, str]:
    """Return what each character stands for, from a table whose keys each list several characters."""
    return {character: meant for characters, meant in table.items() for character in characters}


_LIGATURES = {ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"}
_FULL_WIDTH = {chr(0xFEE0 + ord(sign)): sign for sign in "!\"#%&'()*+,-./:;<=>?@[\\]^_{|}~"}
_INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\u2061\u2062\u2063"
DASHES = "–—‐‑‒―"
_COMMON = (
    _LIGATURES | _FULL_WIDTH | meaning({"’‘′´ʹ": "'", "“”„″": '"', "∶": ":", "\u037e": ";", "ˆ": "^", _INVISIBLE: ""})
)
IN_UNICODE = _COMMON | meaning(
    {DASHES: "−", "⋅∙•": "·", "≦⩽": "≤", "≧⩾": "≥", "∊": "∈", "⌀": "∅", "˜": "∼", "⁎": "∗", "⨯": "×", "⧵": "∖"}
    | {"⟹": "⇒", "⟺": "⇔", "⟶": "→", "⟷": "↔", "⟼": "↦", "…": "‥", "⊕": "<+"}
)
IN_ASCII = _COMMON | meaning(
    {DASHES + "−": "-", "≤≦⩽": "<=", "≥≧⩾": ">=", "≠": "!=", "∗×⁎": "*", "÷⁄": "/", "∼˜": "~", "∣": "|", "‖∥": "||"}
    | {"→⟶": "->", "…‥": "..", "¬": "!", "∧": "&&", "∨": "||"}
)
DOUBTFUL = "⊕∧∨"
"""The first has other meanings too, and in UCLID5 the others do not bind as they do in print."""
_SKIPPED = f"{COMMENT}|{UNCLOSED_COMMENT}|{STRING}"


class LookAlike(NamedTuple):
    character: str
    edit: Edit
    """The edit writes what is meant."""


class Alphabet:
    """Finds and explains the look-alikes of one language."""

    def __init__(self, language: str, meant: Mapping[str, str]) -> None:
        self.language, self.meant = language, meant
        self.signs = f"[{''.join(meant)}]"

    def complaint(self, character: str) -> str:
        """Return the message for a character that the language does not have."""
        if UNDECODED_BYTE.match(character):
            return undecoded_byte_message(character)
        name, meant = unicodedata.name(character, "").lower(), self.meant.get(character)
        shown = f"'{character}' " if character.isprintable() else ""
        code = f"U+{ord(character):04X}, {name}" if name else f"U+{ord(character):04X}"
        message = f"the character {shown}({code}) is not {self.language}"
        if meant is None:
            return message
        return f"{message}: did you mean '{meant}'?" if meant else f"{message}: remove it"

    def culprit(self, text: str, start: int, end: int) -> tuple[Span, str] | None:
        """Return the span and message of the first character there that explains a syntax error."""
        for match in re.compile(f"{_SKIPPED}|([^\0-\x7f])", re.DOTALL).finditer(text, start, end):
            if match[1] and (match[1] in self.meant or UNDECODED_BYTE.match(match[1])):
                return Span(*match.span()), self.complaint(match[1])
        return None

    def look_alikes(self, source: Source, skipped: str = _SKIPPED) -> Iterator[LookAlike]:
        """Yield the look-alikes outside comments and strings, and those that delimit a string."""
        pattern = rf"{skipped}|(?P<string>[“„][^“”\r\n]*[”“])|(?P<sign>{self.signs})"
        for match in re.finditer(pattern, source.text, re.DOTALL):
            ends = {"string": (match.start(), match.end() - 1), "sign": (match.start(),)}
            for offset in ends.get(match.lastgroup or "", ()):
                character = source.text[offset]
                yield LookAlike(character, Edit(Location(source.path, Span(offset, offset + 1)), self.meant[character]))

    def explains(self, problem: Problem, source: Source) -> bool:
        """Return whether the problem is a syntax error at a look-alike, which XML may spell as a reference."""
        return problem.code is Code.SYNTAX and not self.meant.keys().isdisjoint(
            html.unescape(source[problem.location.span])
        )
