"""Respells the operators of a text in Unicode or in ASCII."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from obligato.core.edits import Edit, apply_edits
from obligato.core.memo import Cache
from obligato.core.messages import PRIVATE_USE
from obligato.core.source import Location, Source, Span
from obligato.languages.eventb.format.clauses import WORD_PREFIXES
from obligato.languages.eventb.format.reading import Text, Token
from obligato.languages.eventb.syntax.components import ComponentSyntax
from obligato.languages.eventb.syntax.contents import declared_in
from obligato.languages.eventb.syntax.formula.lexicon import lexicon
from obligato.languages.eventb.syntax.reader import is_xml, read_file
from obligato.syntax.formatting import Fact, confirm

_SPACES = re.compile(r" +(?=[^\s/\"])")
_TOUCHING_WORDS = re.compile(r"(?!λ)[\w\u0300-\u036f][\w\u0300-\u036f']")
_EMPTY_BRACES = re.compile(r"\{ *\}")


def respelt(source: Source, unicode: bool, neighbours: Collection[Source], cache: Cache) -> Source:
    """Return the text respelt, or raise Unformattable. Rodin's XML, and a formula with a syntax error, are left alone.

    Only the `neighbours` can tell that a context which this file sees calls something `NAT`.
    """
    if is_xml(source):
        return source
    inherited = _inherited_names(source, neighbours, cache)
    text = Text(source, inherited)
    result = apply_edits(source, [edit for formula in text.formulas for edit in _edits_in(text, formula, unicode)])
    confirm(source, _facts(text), lambda: _facts(Text(result, inherited)), "respelling")
    return result


def _inherited_names(source: Source, neighbours: Collection[Source], cache: Cache) -> set[str]:
    """Return the names declared in this file, and in all that it sees, extends or refines.

    Where two components have the name of a link, both count.
    """
    components, followed = list(read_file(source, cache).components), set[str]()
    for component in components:
        for link in {name.text for name in (*component.refines, *component.contexts)} - followed:
            followed.add(link)
            search = partial(_components_named, link, neighbours, cache)
            components += cache.memo(_Namesakes).get(link, tuple(neighbours), search).components
    return {name.text for component in components for name in declared_in(component)}


class _Namesakes(NamedTuple):
    components: list[ComponentSyntax]


def _components_named(name: str, sources: Collection[Source], cache: Cache) -> _Namesakes:
    homes = (source for source in sources if not name.isascii() or name in source.text or name in source.path)
    return _Namesakes([part for home in homes for part in read_file(home, cache).components if part.name.text == name])


def _facts(text: Text) -> list[Fact]:
    """Return what respelling must not change: the meaning and the comments."""
    return [*text.meaning(), *((comment.start, text.source[comment]) for comment in text.comments)]


def _spelling(text: Text, token: Token, unicode: bool) -> str:
    """Return the wanted spelling of a token, or the written one if either is a name in the model."""
    written, choices = text.source[token.span], lexicon().spellings.get(token.terminal)
    if not choices or written.isascii() != unicode:
        return written
    if unicode:
        wanted = written if ord(choices[0][0]) in PRIVATE_USE else choices[0]
    else:
        wanted = next((choice for choice in choices if choice.isascii()), "{}")
    return written if text.taken_words & {written, wanted} else wanted


def _with_empty_sets(source: Source, tokens: Sequence[Token]) -> Iterator[Token]:
    """Yield the tokens with `{}`, which is two of them, joined into one like `∅`."""
    position = 0
    for token in tokens:
        braces = _EMPTY_BRACES.match(source.text, token.span.start)
        if token.span.start >= position:
            joined = Token("EMPTY", Span(*braces.span())) if braces else token
            yield joined
            position = joined.span.end


def _edits_in(text: Text, formula: Span, unicode: bool) -> Iterator[Edit]:
    """Yield the edits that respell one formula, with the spaces that keep its tokens apart."""
    source = text.source
    tokens = list(_with_empty_sets(source, list(text.symbols(formula))))
    spelt = {token.span.start: _spelling(text, token, unicode) for token in tokens}
    for token in tokens:
        (start, end), new = token.span, spelt[token.span.start]
        following = spelt.get(end, source.text[end : end + 1])
        if new != source[token.span] and token.terminal in WORD_PREFIXES:
            if unicode and (spaces := _SPACES.match(source.text, end)):
                end = spaces.end()
            elif not unicode and following.strip():
                new += " "
        if start == formula.start and new != source[token.span] and _would_merge(source.text[start - 1], new):
            new = " " + new
        if end == token.span.end and not new.endswith(" ") and _would_merge(new, following):
            is_as_written = (new, following) == (source[token.span], source.text[end : end + len(following)])
            if not is_as_written:
                new += " "
        if new != source[token.span]:
            yield Edit(Location(source.path, Span(start, end)), new)


def _would_merge(left: str, right: str) -> bool:
    """Return whether two texts, side by side, would merge into one token or into the start of a comment."""
    first = lexicon().token.match(left + right)
    seam = left[-1] + right[:1]
    return bool(first and first.end() > len(left)) or seam in ("//", "/*") or bool(_TOUCHING_WORDS.fullmatch(seam))
