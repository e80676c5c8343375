"""This package lays out Event-B text and respells its operators. It returns new text, and writes no file."""

from obligato.core.source import Source
from obligato.languages.eventb.format.clauses import pieces_of
from obligato.languages.eventb.format.reading import Text
from obligato.languages.eventb.syntax.formula.lexicon import lexicon
from obligato.languages.eventb.syntax.reader import is_xml
from obligato.syntax.formatting import Reading, laid_out
from obligato.syntax.layout import Style


def formatted(source: Source) -> Source:
    """Return the text laid out, or raise Unformattable. Rodin's XML is left alone."""
    if is_xml(source):
        return source
    return laid_out(source, _read, Style(indent=2, comment_gap=2, token=lexicon().token))


def _read(source: Source) -> Reading:
    text = Text(source)
    return Reading(list(pieces_of(text)), text.comments, list(text.meaning()))
