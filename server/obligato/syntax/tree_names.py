"""Helps the languages whose trees are Nodes to answer an editor's questions about names."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial

from obligato.core.comments import COMMENT, STRING, UNCLOSED_COMMENT
from obligato.core.messages import shortened
from obligato.core.names import Declaration, Lexeme, Reference, SymbolKind, TokenKind
from obligato.core.source import Source, Span
from obligato.syntax.trees import Node

Table = Mapping[str, Declaration]
_LONGEST_DESCRIPTION = 240
_STRING_OR_COMMENT = re.compile(f"{STRING}|({COMMENT}|{UNCLOSED_COMMENT})")
_WORD = re.compile(r"(?<!\w)[^\W\d]\w*")
_PUNCTUATION = frozenset("(){},;.[]")


def comments_in(source: Source) -> list[Span]:
    return [Span(*match.span()) for match in _STRING_OR_COMMENT.finditer(source.text) if match[1]]


def _plain_text(source: Source, start: int, end: int) -> str:
    text = _STRING_OR_COMMENT.sub(lambda match: " " if match[1] else match[0], source.text[start:end])
    return shortened(text, _LONGEST_DESCRIPTION).removesuffix(";")


def declared(name: Node, kind: SymbolKind, whole: Node, description: str, owner: str = "") -> Declaration:
    return Declaration(name.text, kind, name.location, whole.location, partial(str, description), owner)


def lexemes_of(tokens: Iterable[Node], within: Span, words: Collection[str]) -> Iterator[Lexeme]:
    """Yield the tokens in the span that are not names or comments. `words` are the language's built-in names."""
    for token in tokens:
        if token.start > within.end:
            return
        if token.end < within.start or token.kind in ("COMMENT", "UNCLOSED") or token.text in _PUNCTUATION:
            continue
        if token.kind != "NAME" or token.text in words:
            yield Lexeme(token.location.span, _kind_of(token.text), token.text)


def _kind_of(text: str) -> TokenKind:
    if text[0].isalpha():
        return TokenKind.KEYWORD
    if text[0].isdigit():
        return TokenKind.NUMBER
    return TokenKind.STRING if text[0] == '"' else TokenKind.OPERATOR


def bracketed(tokens: Iterable[Node], pairs: Mapping[str, str]) -> Iterator[Span]:
    opened: list[Node] = []
    for token in tokens:
        if token.text in pairs:
            opened.append(token)
        elif opened and token.text == pairs[opened[-1].text]:
            yield Span(opened.pop().start, token.start)


class Resolution:
    """Collects the references in the files of one model, and where each local name can be seen."""

    def __init__(self, sources: Mapping[str, Source]) -> None:
        self.sources = sources
        self.uses: dict[str, list[Reference]] = {}
        self.noted: set[Node] = set()
        """These are the tokens that have a reference."""
        self.reaches: list[tuple[Node, Table]] = []

    def text(self, node: Node, last: Node | None = None) -> str:
        return _plain_text(self.sources[node.path], node.start, (last or node).end)

    def note(self, name: Node, declaration: Declaration | None, is_write: bool = False) -> Declaration | None:
        """Record that the name refers to the declaration, if there is one, and return that."""
        if declaration:
            self.noted.add(name)
            # The tester `is_Nil` uses the name of its constructor.
            span = Span(name.end - len(declaration.name), name.end)
            self.uses.setdefault(name.path, []).append(Reference(span, declaration, is_write))
        return declaration

    def declare(self, name: Node, kind: SymbolKind, whole: Node, description: str, owner: str = "") -> Declaration:
        declaration = declared(name, kind, whole, description, owner)
        self.note(name, declaration)
        return declaration

    def extended(self, outer: Table, inner: Sequence[Declaration], reach: Node) -> Table:
        """Return the table with some local names added, and record that they can be seen in `reach`."""
        table = {**outer, **{declaration.name: declaration for declaration in reversed(inner)}}
        if inner:
            self.reaches.append((reach, table))
        return table

    def locals_at(self, path: str, offset: int) -> Table:
        """Return the table of the innermost scope around the offset."""
        around = [
            (node, table) for node, table in self.reaches if node.path == path and node.start <= offset <= node.end
        ]
        return max(around[::-1], key=lambda pair: pair[0].start - pair[0].end)[1] if around else {}

    def words(self, path: str, span: Span) -> Iterator[Node]:
        """Yield a name for each word in the span that is outside comments and strings."""
        text = _STRING_OR_COMMENT.sub(lambda match: " " * len(match[0]), self.sources[path][span])
        return (Node("NAME", path, span.start + w.start(), span.start + w.end(), w[0]) for w in _WORD.finditer(text))
