"""Proposes the edits that turn the ASCII symbols which have just been typed into Unicode."""

import re
from collections.abc import Iterator

from obligato.core.edits import Edit
from obligato.core.memo import Cache
from obligato.core.source import Location, Source, Span
from obligato.core.vocabulary import vocabulary
from obligato.languages.eventb.ide.formulas import formulas_touching
from obligato.languages.eventb.ide.names import EventBNames
from obligato.languages.eventb.semantics.linker import Linker, formulas_of
from obligato.languages.eventb.syntax.contents import declared_in
from obligato.languages.eventb.syntax.formula.lexicon import displayable, lexicon
from obligato.languages.eventb.syntax.reader import read_file
from obligato.languages.eventb.syntax.typed_declarations import expression_of

_ESCAPE = r"\\(?P<name>[A-Za-z]+1?)\b"
# By so many, ASCII operators must outnumber the others for a file to count as ASCII. One may be a slip.
_ASCII_MAJORITY = 2


def _in_unicode(spelling: str) -> str:
    """Return the Unicode spelling of a symbol. One whose Unicode is a private-use character stays as it is."""
    words = lexicon()
    if spelling not in words.terminals or not spelling.isascii():
        return "∅" if spelling == "{}" else spelling
    wanted = words.spellings[words.terminals[spelling]][0]
    return wanted if displayable(wanted) == wanted else spelling


def prefers_unicode(source: Source, offset: int, cache: Cache) -> bool:
    """Return True, unless most operators are in ASCII. Those on the offset's line may be waiting to be converted."""
    line, ascii_lead = source.line_around(offset), 0
    for element, _ in (pair for component in read_file(source, cache).components for pair in formulas_of(component)):
        start = expression_of(element).start if element.is_implied else 0
        for token in lexicon().token.finditer(element.formula.text, start):
            is_elsewhere = not line.holds(element.formula.location.span.start + token.start())
            if token[0] in lexicon().terminals and not token[0].isascii():
                ascii_lead -= 1
            elif is_elsewhere and _in_unicode(token[0]) != token[0]:
                ascii_lead += 1
    return ascii_lead < _ASCII_MAJORITY


def shadowed_spellings(linker: Linker) -> list[str]:
    """Return the declared names that are also an ASCII operator, or the name of a symbol after a backslash."""
    declared = {name.text for unit in linker.checked for name in declared_in(unit.syntax)}
    escapes = {word.name for word in vocabulary("eventb").values()}
    return sorted(declared & (lexicon().ascii_words | escapes))


def typed_symbols(names: EventBNames, source: Source, offset: int) -> Iterator[Edit]:
    """Yield edits for the last run of characters before the white space at the offset.

    Only once white space follows is `<` known not to be the start of `<=`.
    """
    end = len(source.text[:offset].rstrip())
    chunk = Span(end - len((source.lead(end).split() or [""])[-1]), end)
    escapes = {word.name: word.text for word in vocabulary("eventb").values() if word.name}
    pattern = re.compile(rf"{_ESCAPE}|\{{\}}|{lexicon().token.pattern}")
    for component in (component for component in names.components_in(source.path) if not component.unit.file.is_xml):
        for _, formula in formulas_touching(component, chunk):
            text, base = formula.snippet.text, formula.snippet.location.span.start
            visible = formula.visible_at(end)
            for token in pattern.finditer(text, max(chunk.start - base, 0), max(chunk.end - base, 0)):
                name, span = token["name"], Span(base + token.start(), base + token.end())
                if not name:
                    new = _in_unicode(token[0])
                elif name in visible:  # The backslash is a set difference, and no escape.
                    new = f"∖{name}"
                else:
                    new = escapes.get(name, "")
                if new and new != token[0] and token[0] not in visible:
                    yield Edit(Location(source.path, span), new)
