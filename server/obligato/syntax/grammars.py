"""Parses a list of tokens to a tree of Nodes, by a Lark grammar."""

import re
from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Any

from lark import Token, Transformer, UnexpectedToken

from obligato.core.resources import read_resource
from obligato.syntax.chains import grouped_left, grouped_right
from obligato.syntax.lalr import Parsing
from obligato.syntax.tables import lalr_parser
from obligato.syntax.trees import DEEPEST_NESTING, Node, Rule, TooDeep, within_depth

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


class _Builder(Transformer[Token, Node]):
    """Builds a Node for each reduction. A token's value is its Node, and is kept only if the grammar names it."""

    def __init__(self, kept: Sequence[str], classes: Mapping[str, type[Rule]]) -> None:
        super().__init__()
        self._kept = dict.fromkeys(kept)
        self._classes = classes

    def absent(self, _: list[Any]) -> None:
        return None

    def left_chain(self, children: list[Any]) -> Node:
        return grouped_left([child.value if isinstance(child, Token) else child for child in children])

    def right_chain(self, children: list[Any]) -> Node:
        return grouped_right([child.value if isinstance(child, Token) else child for child in children])

    def __default__(self, data: str, children: list[Any], meta: Any) -> Any:
        if data.startswith("_"):
            return super().__default__(data, children, meta)  # type: ignore[no-untyped-call]
        parts, placed = [], []
        for child in children:
            is_token = isinstance(child, Token)
            node = child.value if is_token else child
            if not is_token or node.kind in self._kept:
                parts.append(node)
            if node and node.path:
                placed.append(node)
        if not placed:
            return self._classes[data]("", 0, 0, parts)
        return within_depth(self._classes[data](placed[0].path, placed[0].start, placed[-1].end, parts))


class Grammar:
    def __init__(self, name: str, start: str, ast: ModuleType) -> None:
        """Load `grammars/NAME.lark`. The module `ast` has a class for each of its rules."""
        text = read_resource("grammars", f"{name}.lark")
        named = re.findall(r"^%declare (.*)", text, re.MULTILINE)[0].split() + re.findall(
            r"^([A-Z_]+): ", text, re.MULTILINE
        )
        # With every token kept, Lark would put in as many Nones as an absent part has tokens.
        text = re.sub(
            r'"(?:\\.|[^"])*"|\[((?:[^]["\n]|"[^"]*")+)\]', lambda m: f"({m[1]} | absent)" if m[1] else m[0], text
        )
        classes = [item for item in vars(ast).values() if isinstance(item, type) and issubclass(item, Rule)]
        builder = _Builder(named, {kind.rule: kind for kind in classes if kind is not Rule})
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
            tree: Node = parsing.finish()
        except UnexpectedToken:
            raise Unexpected(parsing, tokens[:read], self._spellings) from None
        return tree
