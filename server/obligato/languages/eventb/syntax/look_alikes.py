"""Finds the characters that only look like Event-B's symbols, in text files or in the formulas of Rodin's XML."""

from collections.abc import Iterator
from xml.sax.saxutils import escape

from obligato.core.edits import Edit
from obligato.core.look_alikes import LookAlike
from obligato.core.source import Source
from obligato.languages.eventb.syntax.comments import COMMENT
from obligato.languages.eventb.syntax.components import FileSyntax, Snippet
from obligato.languages.eventb.syntax.contents import elements_in
from obligato.languages.eventb.syntax.formula.lexicon import ALPHABET
from obligato.languages.eventb.syntax.xml_tree import in_encoding_of


def look_alikes_in(source: Source, syntax: FileSyntax) -> Iterator[LookAlike]:
    """Yield each look-alike outside comments, with the edit that puts the intended symbol in its place."""
    if not syntax.is_xml:
        # The pattern of comments is written in verbose mode, and becomes part of one that is not.
        yield from ALPHABET.look_alikes(source, skipped=f"(?x:{COMMENT.pattern})")
        return
    for component in syntax.components:
        for element, _category in elements_in(component):
            yield from _in_xml_attribute(element.formula, source)


def _in_xml_attribute(formula: Snippet, xml: Source) -> Iterator[LookAlike]:
    """Search the decoded formula, and then turn each edit into one of the XML file that holds it."""
    for look_alike in ALPHABET.look_alikes(Source(xml.path, formula.text)):
        location_in_formula, symbol = look_alike.edit
        escaped = escape(symbol, {'"': "&quot;", "'": "&apos;"})
        edit = Edit(formula.locate(location_in_formula.span), in_encoding_of(xml, escaped))
        yield LookAlike(look_alike.character, edit)
