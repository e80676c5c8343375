"""Lays out Event-B text."""

from obligato.core.source import Source
from obligato.languages.eventb.format.clauses import pieces_of
from obligato.languages.eventb.format.reading import Text, is_xml
from obligato.languages.eventb.syntax.formula.lexicon import lexicon
from obligato.syntax.formatting import Reading, laid_out
from obligato.syntax.layout import Style


def formatted(source: Source) -> Source:
    """Raises Unformattable. Rodin's XML is left alone."""
    return source if is_xml(source) else laid_out(source, read, Style(indent=2, comment_gap=2, token=lexicon().token))


def read(source: Source) -> Reading:
    text = Text(source)
    return Reading(list(pieces_of(text)), text.comments, list(text.meaning()))
