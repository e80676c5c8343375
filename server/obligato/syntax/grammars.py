"""Parses a list of tokens to a tree of Nodes, by a Lark grammar."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from lark import Token, Transformer, UnexpectedToken

from obligato.core.resources import read_resource
from obligato.syntax.chains import unchained
from obligato.syntax.lalr import Parsing
from obligato.syntax.tables import lalr_parser
from obligato.syntax.trees import DEEPEST_NESTING, Node, TooDeep

_TALLEST_STACK = 7 * DEEPEST_NESTING
"""No level takes more of a parser's stack, so a text can be refused long before its brackets close."""


class Unexpected(Exception):
    """A token cannot come where it does. Its `index` is the count of all the tokens if the text ends too early."""

    def __init__(self, parsing: Parsing, read: Sequence[Node], spellings: dict[str, str]) -> None:
        super().__init__()
        self.index = len(read)
        self._parsing = parsing
        self._stacks = parsing.stacks_along(token.kind for token in read)
        self.expected = {spellings.get(name, name) for name in parsing.acceptable(self._stacks[-1])}
        """This has the spelling of each token that could come here, or its kind if it has no fixed spelling."""

    def could_have(self, kind: str, index: int) -> bool:
        """Return whether a token of that kind could stand at an index up to that of the error."""
        return self._parsing.accepts(kind, self._stacks[index])


class Builder(Transformer[Token, Node]):
    """Builds a Node for each reduction. A token's value is its Node, and is kept only if the grammar names it."""

    def __init__(self, kept: frozenset[str]) -> None:
        super().__init__()
        self.kept = kept

    def absent(self, _: list[Any]) -> None:
        return None

    def __default__(self, data: str, children: list[Any], meta: Any) -> Any:
        if data.startswith("_"):
            return super().__default__(data, children, meta)  # type: ignore[no-untyped-call]
        nodes = [child.value if isinstance(child, Token) else child for child in children]
        placed = [node for node in nodes if node and node.path]
        parts = [node for node in nodes if not node or node.kind in self.kept or node.kind.islower()]
        first, last = (placed[0], placed[-1]) if placed else [Node("", "", 0, 0)] * 2
        node = Node(str(data), first.path, first.start, last.end, "", parts)
        node.depth = 1 + max([part.depth for part in parts if part], default=0)
        if node.depth > DEEPEST_NESTING:
            raise TooDeep(node)
        return node


class Grammar:
    def __init__(self, name: str, start: str) -> None:
        text = read_resource("grammars", f"{name}.lark")
        named = re.findall(r"^%declare (.*)", text, re.MULTILINE)[0].split() + re.findall(
            r"^([A-Z_]+): ", text, re.MULTILINE
        )
        # With every token kept, Lark would put in as many Nones as an absent part has tokens.
        text = re.sub(
            r'"(?:\\.|[^"])*"|\[((?:[^]["\n]|"[^"]*")+)\]', lambda m: f"({m[1]} | absent)" if m[1] else m[0], text
        )
        builder = Builder(frozenset(named))
        self._parser = lalr_parser(name, f"{text}\nabsent:\n", builder, start=start, keep_all_tokens=True)
        self.terminals: dict[str, str] = {terminal.pattern.value: terminal.name for terminal in self._parser.terminals}
        """This has the name of each terminal, by its spelling."""
        self._spellings = {name: text for text, name in self.terminals.items()}

    def parse(self, tokens: Sequence[Node]) -> Node:
        """Return the tree of the tokens. Raises Unexpected or TooDeep."""
        parsing = Parsing(self._parser)
        read = 0
        try:
            for token in tokens:
                if parsing.height > _TALLEST_STACK:
                    raise TooDeep(token)
                parsing.feed(token.kind, token)
                read += 1
            return unchained(parsing.finish())
        except UnexpectedToken:
            raise Unexpected(parsing, tokens[:read], self._spellings) from None


grammar = cache(Grammar)
