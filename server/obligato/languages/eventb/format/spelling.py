"""Respells the operators of a text in Unicode or in ASCII."""

import re
from collections.abc import Collection, Iterator, Sequence

from obligato.core.edits import Edit, apply_edits
from obligato.core.messages import PRIVATE_USE
from obligato.core.source import Location, Source, Span
from obligato.languages.eventb.format.clauses import WORD_PREFIXES
from obligato.languages.eventb.format.reading import Text, Token, declared_in, is_xml
from obligato.languages.eventb.syntax.formula.lexicon import lexicon
from obligato.languages.eventb.syntax.reader import read_file
from obligato.syntax.formatting import Fact, confirm

SPACES = re.compile(r" +(?=[^\s/\"])")
TOUCHING_WORDS = re.compile(r"(?!λ)[\w\u0300-\u036f][\w\u0300-\u036f']")
EMPTY_BRACES = re.compile(r"\{ *\}")


def respelt(source: Source, unicode: bool, neighbours: Collection[Source] = ()) -> Source:
    """Raises Unformattable. Rodin's XML, and a formula with a syntax error, are left alone.

    Only the `neighbours` can tell that a context which this file sees calls something `NAT`.
    """
    if is_xml(source):
        return source
    inherited = inherited_names(source, neighbours)
    text = Text(source, inherited)
    result = apply_edits(source, [edit for formula in text.formulas for edit in edits_in(text, formula, unicode)])
    confirm(source, facts(text), lambda: facts(Text(result, inherited)), "respelling")
    return result


def inherited_names(source: Source, neighbours: Collection[Source]) -> set[str]:
    """Where two components have the name of a link, both count."""
    components, followed = list(read_file(source).components), set[str]()
    for component in components:
        for link in {name.text for name in (*component.refines, *component.contexts)} - followed:
            followed.add(link)
            homes = (other for other in neighbours if not link.isascii() or link in other.text or link in other.path)
            components += [part for home in homes for part in read_file(home).components if part.name.text == link]
    return {name.text for component in components for name in declared_in(component)}


def facts(text: Text) -> list[Fact]:
    return [*text.meaning(), *((comment.start, text.source[comment]) for comment in text.comments)]


def spelling(text: Text, token: Token, unicode: bool) -> str:
    written, choices = text.source[token.span], lexicon().spellings.get(token.terminal)
    if not choices or written.isascii() != unicode:
        return written
    if unicode:
        wanted = written if ord(choices[0][0]) in PRIVATE_USE else choices[0]
    else:
        wanted = next((choice for choice in choices if choice.isascii()), "{}")
    return written if text.taken_words & {written, wanted} else wanted


def with_empty_sets(source: Source, tokens: Sequence[Token]) -> Iterator[Token]:
    """`{}` is two tokens, and `∅` is one."""
    position = 0
    for token in tokens:
        braces = EMPTY_BRACES.match(source.text, token.span.start)
        if token.span.start >= position:
            yield (token := Token("EMPTY", Span(*braces.span())) if braces else token)
            position = token.span.end


def edits_in(text: Text, formula: Span, unicode: bool) -> Iterator[Edit]:
    source = text.source
    tokens = list(with_empty_sets(source, list(text.symbols(formula))))
    spelt = {token.span.start: spelling(text, token, unicode) for token in tokens}
    for token in tokens:
        (start, end), new = token.span, spelt[token.span.start]
        following = spelt.get(end, source.text[end : end + 1])
        if new != source[token.span] and token.terminal in WORD_PREFIXES:
            if unicode and (spaces := SPACES.match(source.text, end)):
                end = spaces.end()
            elif not unicode and following.strip():
                new += " "
        if start == formula.start and new != source[token.span] and would_merge(source.text[start - 1], new):
            new = " " + new
        if end == token.span.end and not new.endswith(" ") and would_merge(new, following):
            new += " " * ((new, following) != (source[token.span], source.text[end : end + len(following)]))
        if new != source[token.span]:
            yield Edit(Location(source.path, Span(start, end)), new)


def would_merge(left: str, right: str) -> bool:
    """Into one token, or into the start of a comment."""
    first = lexicon().token.match(left + right)
    seam = left[-1] + right[:1]
    return bool(first and first.end() > len(left)) or seam in ("//", "/*") or bool(TOUCHING_WORDS.fullmatch(seam))
