"""A syntax tree that mirrors a grammar."""

from collections.abc import Iterator
from typing import Any

from obligato.core.source import Location, Span

DEEPEST_NESTING = 600


class Node:
    """A node whose kind is a rule or terminal of the grammar. Punctuation and fixed keywords are left out."""

    __slots__ = ("children", "depth", "end", "kind", "path", "start", "text")

    def __init__(self, kind: str, path: str, start: int, end: int, text: str = "", children: Any = ()) -> None:
        self.kind, self.path, self.start, self.end, self.text = kind, path, start, end, text
        self.children: list[Any] = children
        """These are nodes, with None for an optional part that is absent."""
        self.depth = 1

    @property
    def location(self) -> Location:
        return Location(self.path, Span(self.start, self.end))

    def __getitem__(self, index: int) -> "Node":
        child: Node = self.children[index]
        return child

    def of_kind(self, *kinds: str) -> list["Node"]:
        return [child for child in self.children if child and child.kind in kinds]

    def walk(self) -> Iterator["Node"]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending.extend(filter(None, reversed(node.children)))


class TooDeep(Exception):
    """The text nests more than `DEEPEST_NESTING` deep."""

    def __init__(self, node: Node) -> None:
        super().__init__()
        self.location = node.location
