"""Gives a formatter the tokens of a file, each with its place in the tree. The tree alone has no punctuation."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from obligato.core.source import LINE_BREAK, Source, Span
from obligato.syntax.formatting import Fact
from obligato.syntax.layout import Break, Piece
from obligato.syntax.trees import Node

UNREAD = "broken"
"""This is the kind of a node, or of a word, that stands for text that could not be parsed."""
_PAIRS = {"(": ")", "[": "]", "{": "}"}


@dataclass(slots=True)
class Word:
    text: str
    kind: str
    node: Node
    """This is the smallest rule that the token is part of."""
    piece: Piece

    @property
    def rule(self) -> str:
        return self.node.kind


def rules_in(node: Node) -> list[Node]:
    """Return the node's children, without the empty ones and the tokens, whose kinds are not in lower case."""
    return [child for child in node.children if child and child.kind.islower() and child.end > child.start]


def shape(roots: Sequence[Node]) -> Iterator[Fact]:
    """Yield what formatting must not change: each node's kind and text, and which of its children are present."""
    for root in roots:
        yield from ((node.start, (node.kind, node.text, list(map(bool, node.children)))) for node in root.walk())


class Words:
    """The tokens of a file, each with its place in the tree. What could not be read is one word."""

    def __init__(self, source: Source, tokens: Sequence[Node], roots: Sequence[Node]) -> None:
        self.source = source
        self.all: list[Word] = []
        self.parents = {child: node for root in roots for node in root.walk() for child in rules_in(node)}
        outside = Node(UNREAD, source.path, 0, len(source.text) + 1)
        # `around` has the rules that enclose the token, innermost last. `ahead` has those to come, nearest last.
        around, ahead = [outside], list(reversed(roots))
        for token in tokens:
            while around[-1].end <= token.start:
                around.pop()
            while ahead and ahead[-1].start <= token.start:
                around.append(ahead.pop())
                ahead += reversed(rules_in(around[-1]))
            self._add(token, around[-1])
        self.index = {word.piece.span.start: index for index, word in enumerate(self.all)}
        self.partners = dict(self._bracket_pairs())

    def _add(self, token: Node, node: Node) -> None:
        if node.kind != UNREAD:
            piece = Piece(
                Span(token.start, token.end), opens=token.text in _PAIRS, closes=token.text in _PAIRS.values()
            )
            self.all.append(Word(token.text, token.kind, node, piece))
        elif self.all and self.all[-1].node is node:
            self.all[-1].piece.span = Span(self.all[-1].piece.span.start, token.end)
        else:
            self.all.append(Word("", UNREAD, node, Piece(Span(token.start, token.end), level=0)))

    def _bracket_pairs(self) -> Iterator[tuple[int, int]]:
        opened = []
        for index, word in enumerate(self.all):
            if word.piece.opens:
                opened.append(index)
            elif word.piece.closes and opened:
                yield opened.pop(), index

    def first(self, node: Node) -> Word:
        return self.all[self.index[node.start]]

    def before(self, node: Node) -> Word:
        return self.all[self.index[node.start] - 1]

    def is_inside(self, node: Node, kinds: Collection[str]) -> bool:
        return node in self.parents and self.parents[node].kind in kinds

    def spans_lines(self, start: int, end: int) -> bool:
        return bool(LINE_BREAK.search(self.source.text, start, end))

    def start_statement(self, node: Node, own_line: bool = True, level: int = 0) -> None:
        piece = self.first(node).piece
        piece.level, piece.line_break = level, Break.ALWAYS if own_line else Break.AS_WRITTEN

    @property
    def pieces(self) -> list[Piece]:
        return [word.piece for word in self.all]
