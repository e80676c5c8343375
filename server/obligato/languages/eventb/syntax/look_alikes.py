"""Finds the characters that only look like Event-B's symbols, in a text or in the formulas of Rodin's XML."""

from collections.abc import Iterator
from xml.sax.saxutils import escape

from obligato.core.edits import Edit
from obligato.core.look_alikes import LookAlike
from obligato.core.source import Source
from obligato.languages.eventb.syntax.comments import COMMENT
from obligato.languages.eventb.syntax.components import FileSyntax
from obligato.languages.eventb.syntax.contents import elements_in
from obligato.languages.eventb.syntax.formula.lexicon import ALPHABET
from obligato.languages.eventb.syntax.xml_tree import fit_for


def look_alikes_in(source: Source, file: FileSyntax) -> Iterator[LookAlike]:
    if not file.is_xml:
        yield from ALPHABET.look_alikes(source, f"(?x:{COMMENT.pattern})")
        return
    for formula in (element.formula for component in file.components for element, _ in elements_in(component)):
        for character, (place, meant) in ALPHABET.look_alikes(Source("", formula.text)):
            written = fit_for(source, escape(meant, {'"': "&quot;", "'": "&apos;"}))
            yield LookAlike(character, Edit(formula.locate(place.span), written))
