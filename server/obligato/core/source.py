"""Defines a text, and places in it. Offsets count code points."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

# Not str.splitlines: editors break lines on these three alone, never on a form feed or U+2028.
LINE_BREAK = re.compile(r"\r\n|\r|\n")


class Span(NamedTuple):
    start: int
    end: int

    def touches(self, other: "Span") -> bool:
        return self.start <= other.end and other.start <= self.end

    def holds(self, offset: int) -> bool:
        """Return whether the offset is inside or at the end, since a cursor just after a word is on that word."""
        return self.start <= offset <= self.end


class Location(NamedTuple):
    path: str
    span: Span

    def encloses(self, other: "Location") -> bool:
        return self.path == other.path and self.span.start <= other.span.start and other.span.end <= self.span.end

    def touches(self, other: "Location") -> bool:
        return self.path == other.path and self.span.touches(other.span)


@dataclass(frozen=True)
class Source:
    path: str
    text: str

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in LINE_BREAK.finditer(self.text))]

    @property
    def whole(self) -> Span:
        return Span(0, len(self.text))

    @property
    def newline(self) -> str:
        match = LINE_BREAK.search(self.text)
        return match.group() if match else "\n"

    def position(self, offset: int) -> tuple[int, int]:
        """Return the line and the column, both counted from 0."""
        line = bisect_right(self.line_starts, offset) - 1
        return line, offset - self.line_starts[line]

    def line_span(self, line: int) -> Span:
        """Return the extent of a line, without its line break."""
        start = self.line_starts[line]
        match = LINE_BREAK.search(self.text, start)
        return Span(start, match.start() if match else len(self.text))

    def line_around(self, offset: int) -> Span:
        return self.line_span(self.position(offset)[0])

    def lead(self, offset: int) -> str:
        """Return what the offset's line has before it."""
        return self.text[self.line_around(offset).start : offset]

    def indent(self, offset: int) -> str:
        """Return white space that reaches the column of the offset."""
        return re.sub(r"[^\t]", " ", self.lead(offset))

    def __getitem__(self, span: Span) -> str:
        return self.text[span.start : span.end]
