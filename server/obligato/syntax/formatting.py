"""Formats a text, and refuses the result unless it reads as the text did."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from obligato.core.codes import Code
from obligato.core.problems import Problem
from obligato.core.source import LINE_BREAK, Location, Source, Span
from obligato.syntax.layout import Piece, Style, Writer, with_comments, written_lines

Fact = tuple[int, object]
"""A fact is something that must not change, after the offset of the text that it is about."""


class Unformattable(Exception):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.message)
        self.problem = problem


class Reading(NamedTuple):
    """A text as its language reads it for formatting."""

    pieces: Sequence[Piece]
    comments: Sequence[Span]
    meaning: Sequence[Fact]
    """This is what the language's own parser makes of the text."""


def laid_out(source: Source, read: Callable[[Source], Reading], style: Style) -> Source:
    """Return the text in the standard layout. Raises Unformattable, as `read` may."""

    def facts(text: Source) -> list[Fact]:
        reading = read(text)
        return [*_wording(text, with_comments(text, reading.pieces, reading.comments)), *reading.meaning]

    reading = read(source)
    pieces = with_comments(source, reading.pieces, reading.comments)
    result = Writer(source, style).write(pieces)
    if result != source:
        confirm(source, [*_wording(source, pieces), *reading.meaning], lambda: facts(result), "formatting")
    return result


def _wording(source: Source, pieces: Sequence[Piece]) -> Iterator[Fact]:
    """Yield every token, and every comment with the token that it stands beside."""
    comments = (comment for piece in pieces for comment in piece.comments)
    for line in written_lines(source, pieces):
        beside = None
        for index, is_comment in line:
            if is_comment:
                span = next(comments)
                yield span.start, (beside, [text.strip() for text in LINE_BREAK.split(source[span])])
            else:
                beside = index if beside is None or pieces[index].owns_comments else beside
                yield pieces[index].span.start, source[pieces[index].span]


def confirm(source: Source, before: Sequence[Fact], read_result: Callable[[], Sequence[Fact]], action: str) -> None:
    """Raise Unformattable at the first fact that the result does not share."""
    try:
        after = read_result()
    except Unformattable:
        after = []
    changed = [offset for (offset, old), (_, new) in zip(before, after, strict=False) if old != new]
    if changed or len(before) != len(after):
        offset = changed[0] if changed else 0
        message = f"{action} would change how this is read, so the file is left as it is"
        raise Unformattable(Problem(Code.UNFORMATTABLE, Location(source.path, Span(offset, offset)), message))
