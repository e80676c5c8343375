"""Defines the syntax tree that mirrors a grammar.

Each language has a subclass of `Rule` for each rule of its grammar, in its `syntax/ast.py`. Those name the children, so
no other code needs to know their positions.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Self, TypeVar

from obligato.core.source import Location, Span

DEEPEST_NESTING = 600
_Kind = TypeVar("_Kind", bound="Node")


class Node:
    """A node is a token, whose kind is its terminal, or else a `Rule`."""

    __slots__ = ("children", "depth", "end", "kind", "path", "start", "text")

    def __init__(self, kind: str, path: str, start: int, end: int, text: str = "") -> None:
        self.kind, self.path, self.start, self.end, self.text = kind, path, start, end, text
        self.children: Sequence[Node | None] = ()
        """An optional part that is absent is None. Punctuation and fixed keywords are left out."""
        self.depth = 1

    @property
    def location(self) -> Location:
        return Location(self.path, Span(self.start, self.end))

    @property
    def leading_part(self) -> "Node":
        """Return the first child, or the node itself if that is absent."""
        return (self.children[0] if self.children else None) or self

    @property
    def name_tokens(self) -> list["Node"]:
        """Return the children that are names."""
        return [part for part in self.children if part and part.kind == "NAME"]

    def of_kind(self, *kinds: type[_Kind]) -> list[_Kind]:
        """Return the children of these classes."""
        return [part for part in self.children if isinstance(part, kinds)]

    def find_all(self, *kinds: type[_Kind]) -> list[_Kind]:
        """Return the nodes of these classes in the whole tree, in the order of the text."""
        return [node for node in self.walk() if isinstance(node, kinds)]

    def walk(self) -> Iterator["Node"]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending.extend(filter(None, reversed(node.children)))


class Rule(Node):
    """A node that a rule of the grammar has matched. The class `NamedType` is for the rule `named_type`."""

    rule: ClassVar[str]

    def __init_subclass__(cls) -> None:
        cls.rule = re.sub(r"\B(?=[A-Z])", "_", cls.__name__).lower()

    def __init__(self, path: str, start: int, end: int, parts: Sequence[Node | None]) -> None:
        self.kind, self.path, self.start, self.end, self.text = self.rule, path, start, end, ""
        self.children = parts
        self.depth = 1 + max([part.depth for part in parts if part], default=0)

    @classmethod
    def in_place_of(cls, node: Node, *parts: Node) -> Self:
        """Return a node that has the place of another, for text that is to be read as if it matched this rule."""
        return cls(node.path, node.start, node.end, parts)


def child(position: int) -> Any:
    """Declare a field of a rule that is one of its children."""
    return property(lambda node: node.children[position])


def children_from(position: int) -> Any:
    """Declare a field of a rule that is the list of its children from that position on."""
    return property(lambda node: node.children[position:])


def items_of(position: int) -> Any:
    """Declare a field of a rule that is the children of one of its children. It is empty if that one is absent."""
    return property(lambda node: list(part.children) if (part := node.children[position]) else [])


class Binary(Rule):
    left: Node = child(0)
    sign: Node = child(1)
    right: Node = child(2)


class Bracketed(Rule):
    inner: Node = child(0)


class TooDeep(Exception):
    """The text nests more than `DEEPEST_NESTING` deep."""

    def __init__(self, node: Node) -> None:
        super().__init__()
        self.location = node.location


def within_depth(node: _Kind) -> _Kind:
    """Return the node, or raise TooDeep."""
    if node.depth > DEEPEST_NESTING:
        raise TooDeep(node)
    return node
