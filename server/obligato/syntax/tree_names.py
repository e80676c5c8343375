"""What the languages whose trees are Nodes share in answering an editor."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial

from obligato.core.messages import shortened
from obligato.core.names import Declaration, Lexeme, Reference, SymbolKind, TokenKind
from obligato.core.source import Source, Span
from obligato.syntax.trees import Node

Table = Mapping[str, Declaration]
LONGEST_DESCRIPTION = 240
COMMENT = re.compile(r'"[^"\r\n]*"|(//[^\r\n]*|/\*.*?(?:\*/|\Z))', re.DOTALL)
WORD = re.compile(r"(?<!\w)[^\W\d]\w*")
PUNCTUATION = frozenset("(){},;.[]")


def comments_in(source: Source) -> list[Span]:
    return [Span(*match.span()) for match in COMMENT.finditer(source.text) if match[1]]


def plain_text(source: Source, start: int, end: int) -> str:
    text = COMMENT.sub(lambda match: " " if match[1] else match[0], source.text[start:end])
    return shortened(text, LONGEST_DESCRIPTION).removesuffix(";")


def declared(name: Node, sort: SymbolKind, whole: Node, description: str, owner: str = "") -> Declaration:
    return Declaration(name.text, sort, name.location, whole.location, partial(str, description), owner)


def lexemes_of(tokens: Iterable[Node], within: Span, words: Collection[str]) -> Iterator[Lexeme]:
    """`words` are names that the language has built in."""
    for token in tokens:
        if token.start > within.end:
            return
        if token.end >= within.start and token.kind not in ("COMMENT", "UNCLOSED") and token.text not in PUNCTUATION:
            first = token.text[0]
            kind = TokenKind.NUMBER if first.isdigit() else TokenKind.STRING if first == '"' else TokenKind.OPERATOR
            if token.kind != "NAME" or token.text in words:
                yield Lexeme(token.location.span, TokenKind.KEYWORD if first.isalpha() else kind, token.text)


def bracketed(tokens: Iterable[Node], pairs: Mapping[str, str]) -> Iterator[Span]:
    opened: list[Node] = []
    for token in tokens:
        if token.text in pairs:
            opened.append(token)
        elif opened and token.text == pairs[opened[-1].text]:
            yield Span(opened.pop().start, token.start)


class Resolution:
    """The uses in the files of one model, and where each local name can be seen."""

    def __init__(self, sources: Mapping[str, Source]) -> None:
        self.sources = sources
        self.uses: dict[str, list[Reference]] = {}
        self.reaches: list[tuple[Node, Table]] = []

    def text(self, node: Node, last: Node | None = None) -> str:
        return plain_text(self.sources[node.path], node.start, (last or node).end)

    def note(self, name: Node, found: Declaration | None, is_write: bool = False) -> Declaration | None:
        if found:
            # The tester `is_Nil` uses the name of its constructor.
            span = Span(name.end - len(found.name), name.end)
            self.uses.setdefault(name.path, []).append(Reference(span, found, is_write))
        return found

    def declare(self, name: Node, sort: SymbolKind, whole: Node, description: str, owner: str = "") -> Declaration:
        self.note(name, found := declared(name, sort, whole, description, owner))
        return found

    def extended(self, outer: Table, inner: Sequence[Declaration], reach: Node) -> Table:
        table = {**outer, **{found.name: found for found in reversed(inner)}}
        self.reaches += [(reach, table)] * bool(inner)
        return table

    def locals_at(self, path: str, offset: int) -> Table:
        around = [
            (node, table) for node, table in self.reaches if node.path == path and node.start <= offset <= node.end
        ]
        return max(around[::-1], key=lambda pair: pair[0].start - pair[0].end)[1] if around else {}

    def words(self, path: str, span: Span) -> Iterator[Node]:
        """Outside comments and strings."""
        text = COMMENT.sub(lambda match: " " * len(match[0]), self.sources[path][span])
        return (Node("NAME", path, span.start + w.start(), span.start + w.end(), w[0]) for w in WORD.finditer(text))
