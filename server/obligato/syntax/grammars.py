"""Makes, from a Lark grammar, a parser that is fed tokens and builds Nodes."""

import re
from functools import cache
from typing import Any

from lark import Token, Transformer
from lark.parsers.lalr_analysis import Shift

from obligato.core.resources import read_resource
from obligato.syntax.tables import lalr_parser
from obligato.syntax.trees import Node

DEEPEST_NESTING = 600


class TooDeep(Exception):
    """The text nests too deep. The argument is the node at which it does."""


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
        self.lark = lalr_parser(name, f"{text}\nabsent:\n", builder, start=start, keep_all_tokens=True)
        self.terminals: dict[str, str] = {terminal.pattern.value: terminal.name for terminal in self.lark.terminals}
        """This has the name of each terminal, by its spelling."""
        self.table = self.begin().parse_conf.states

    def begin(self) -> Any:
        return self.lark.parse_interactive().parser_state

    def accepts(self, states: tuple[int, ...], kind: str) -> bool:
        """Return whether a token of that kind can come next.

        It runs the reductions on a copy of the stack, since LALR's lookahead sets alone accept too much.
        """
        stack = list(states)
        while kind in self.table[stack[-1]]:
            action, rule = self.table[stack[-1]][kind]
            if action is Shift:
                return True
            del stack[len(stack) - len(rule.expansion) :]
            stack.append(self.table[stack[-1]][rule.origin.name][1])
        return False

    def expected(self, states: tuple[int, ...]) -> set[str]:
        """Return the spellings of the tokens that can come next, or the name of one that has no fixed spelling."""
        spellings = {name: text for text, name in self.terminals.items()}
        return {spellings.get(k, k) for k in self.table[states[-1]] if k.isupper() and self.accepts(states, k)}


grammar = cache(Grammar)


def feed(state: Any, token: Node) -> Node:
    """Give the parser a token. After "$END", return the tree. Raises Lark's UnexpectedToken, or TooDeep."""
    tree: Node = state.feed_token(Token(token.kind, token), token.kind == "$END")
    return tree
