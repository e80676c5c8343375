"""Writes tokens and comments with new white space between them. Each language says what it wants before each token."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from obligato.core.source import LINE_BREAK, Source, Span

_BYTE_ORDER_MARK = "\ufeff"
_TAB_WIDTH = 4
_CLINGING = (",", ";", ")", "]")


class Break(Enum):
    """Whether a line break comes before a piece."""

    NEVER = auto()
    AS_WRITTEN = auto()
    ALWAYS = auto()
    BLANK_LINE = auto()


@dataclass(slots=True)
class Piece:
    """A token, or text that could not be read and stays as it is."""

    span: Span
    spaced: bool = True
    """A space sets it off from the piece before, if they share a line."""
    line_break: Break = Break.AS_WRITTEN
    level: int | None = None
    """If it starts a statement, this is its depth within the brackets around it. Further lines go one deeper."""
    under: tuple[int, int] | None = None
    """This overrides its indentation. It is the offset of another piece, and how many levels to go deeper."""
    opens: bool = False
    closes: bool = False
    ends_section: bool = False
    """A comment before it may belong to the deeper lines above."""
    owns_comments: bool = False
    """A comment later on its line is about what starts here, whatever comes before."""
    comments: list[Span] = field(default_factory=list)
    """These are the comments between it and the piece before."""

    @property
    def starts_line(self) -> bool:
        return self.line_break in (Break.ALWAYS, Break.BLANK_LINE)

    @property
    def opens_body(self) -> bool:
        """Return whether its contents are indented from the head of a construct, however many lines that takes."""
        return self.opens and self.under is not None and not self.under[1]


class Style(NamedTuple):
    indent: int
    comment_gap: int
    token: re.Pattern[str]
    """The language's lexer tells what two pieces would be read as if they touched."""


def with_comments(source: Source, pieces: Sequence[Piece], comments: Sequence[Span]) -> list[Piece]:
    """Hand each comment to the piece after it, and add an empty piece for the end of the file."""
    everything = [*pieces, Piece(Span(len(source.text), len(source.text)), line_break=Break.ALWAYS, level=0)]
    index = 0
    for comment in comments:
        while everything[index].span.end <= comment.start:
            index += 1
        if comment.end <= everything[index].span.start:
            everything[index].comments.append(comment)
    return everything


def written_lines(source: Source, pieces: Sequence[Piece]) -> Iterator[list[tuple[int, bool]]]:
    """Yield what each line holds: the index of a piece, and whether this is only a comment before it."""
    line: list[tuple[int, bool]] = []
    position = 0
    for index, piece in enumerate(pieces):
        for span in (*piece.comments, piece.span):
            if LINE_BREAK.search(source.text, position, span.start):
                yield line
                line = []
            line.append((index, span is not piece.span))
            position = span.end
    yield line


def _pinned_by_comments(source: Source, pieces: Sequence[Piece]) -> set[int]:
    """Return the pieces whose line breaks must stay, because a comment is about what shares its line."""
    pinned = set()
    for line in written_lines(source, pieces):
        seeks_owner = stuck = False
        for index, is_comment in reversed(line):
            if is_comment:
                seeks_owner = True
                continue
            seeks_owner &= not pieces[index].owns_comments
            stuck |= seeks_owner and pieces[index].starts_line
            if stuck or seeks_owner:
                pinned.add(index)
    return pinned


@dataclass
class Bracket:
    outside: int
    """This is the level of the closing bracket."""
    statement: int | None = None
    """This is the level of the line on which its current statement starts."""


class Writer:
    def __init__(self, source: Source, style: Style) -> None:
        self.source, self.style = source, style
        self.lines: list[str] = []
        self.line: list[str] = []
        self.level = 0
        self.levels: dict[int, int] = {}
        """This has the level of each written piece's line, by the piece's offset."""
        self.brackets = [Bracket(-1)]
        self.last = Span(0, 0)
        self.last_piece: Piece | None = None
        self.remark_columns: tuple[int, int] | None = None
        """These are the old and the new column of the comment that ends the last line."""

    def write(self, pieces: Sequence[Piece]) -> Source:
        pinned = _pinned_by_comments(self.source, pieces)
        for index, piece in enumerate(pieces):
            self.add(piece, Break.AS_WRITTEN if index in pinned else piece.line_break)
        while self.lines and not self.lines[-1]:
            self.lines.pop()
        mark = _BYTE_ORDER_MARK if self.source.text.startswith(_BYTE_ORDER_MARK) else ""
        return Source(self.source.path, mark + "".join(line + self.source.newline for line in self.lines))

    def add(self, piece: Piece, wanted: Break) -> None:
        level, breaks = self._level_of(piece), self._breaks_before(piece, wanted)
        for comment, before, after in zip(piece.comments, breaks, breaks[1:], strict=False):
            leads = not after and comment is piece.comments[-1]
            is_deeper = not leads and self._is_deeper(comment, piece)
            self._add_comment(comment, before, after, level + 1 if is_deeper else level)
        if breaks[-1] or not self.line:
            self.start_line(breaks[-1], level)
        elif self._needs_space(piece):
            self.line.append(" ")
        self.line.append(self.source[piece.span])
        self.last, self.last_piece, self.remark_columns = piece.span, piece, None
        self.levels[piece.span.start] = self.level
        if piece.closes and len(self.brackets) > 1:
            self.brackets.pop()
        if piece.level is not None:
            self.brackets[-1].statement = self.level
        if piece.opens:
            self.brackets.append(Bracket(level if piece.opens_body else self.level))

    def _level_of(self, piece: Piece) -> int:
        """Return the level that the piece would have if it started a line."""
        bracket = self.brackets[-1]
        if piece.closes:
            return max(bracket.outside, 0)
        if piece.under:
            return self.levels.get(piece.under[0], self.level) + piece.under[1]
        if piece.level is None and bracket.statement is not None:
            return bracket.statement + 1
        return bracket.outside + 1 + (piece.level or 0)

    def _breaks_before(self, piece: Piece, wanted: Break) -> list[int]:
        """Return how many line breaks come before each of the piece's comments, and before the piece."""
        spans = (self.last, *piece.comments, piece.span)
        gaps = (self.source.text[one.end : other.start] for one, other in pairwise(spans))
        breaks = [min(len(LINE_BREAK.findall(gap)), 2) for gap in gaps]
        if wanted is Break.NEVER and not piece.comments:
            return [0]
        is_last = piece.span.start == len(self.source.text)
        if is_last or (wanted in (Break.ALWAYS, Break.BLANK_LINE) and not any(breaks)):
            breaks[-1] = 1
        if wanted is Break.BLANK_LINE and self.last_piece and 2 not in breaks:
            breaks[breaks.index(1)] = 2
        if self.last_piece and self.last_piece.opens:
            breaks[0] = min(breaks[0], 1)
        if piece.closes or piece.opens_body:
            breaks[-1] = min(breaks[-1], 1)
        return breaks

    def start_line(self, breaks: int, level: int, column: int | None = None) -> None:
        if self.line:
            self.lines += ["".join(self.line), *[""] * (breaks - 1)]
        self.line, self.level = [" " * (level * self.style.indent if column is None else column)], level

    def _needs_space(self, piece: Piece) -> bool:
        text, previous = self.source[piece.span], self.source[self.last]
        if piece.comments:
            return piece.spaced or text not in _CLINGING
        joined = None if piece.spaced else self.style.token.match(previous + text)
        return joined is None or joined.end() > len(previous)

    def column(self, offset: int) -> int:
        return len(self.source.lead(offset).removeprefix(_BYTE_ORDER_MARK).expandtabs(_TAB_WIDTH))

    def _is_deeper(self, comment: Span, piece: Piece) -> bool:
        if piece.ends_section or piece.opens_body:
            return self.column(comment.start) > self.column(piece.span.start)
        return piece.closes

    def _add_comment(self, comment: Span, breaks: int, breaks_after: int, level: int) -> None:
        text = self.source[comment]
        is_remark = text.startswith("//")
        if not breaks and self.line:
            self.line.append(" " * (self.style.comment_gap if breaks_after else 1))
            self.remark_columns = (self.column(comment.start), len("".join(self.line))) if is_remark else None
            self.line.append(self.moved(text, "", ""))
        else:
            above = self.remark_columns
            goes_on = above and is_remark and breaks == 1 and self.column(comment.start) == above[0]
            self.remark_columns = above if goes_on else None
            self.start_line(breaks, level, above[1] if above and goes_on else None)
            self.line.append(self.moved(text, self.source.lead(comment.start), self.line[0]))
        self.last = comment

    def moved(self, comment: str, old_indent: str, new_indent: str) -> str:
        """Return the comment with its further lines moved as its first is, unless some are to the left of that."""
        first, *rest = [line.rstrip() for line in LINE_BREAK.split(comment)]
        if all(line.startswith(old_indent) for line in rest if line):
            rest = [line and new_indent + line.removeprefix(old_indent) for line in rest]
        return self.source.newline.join([first, *rest])
