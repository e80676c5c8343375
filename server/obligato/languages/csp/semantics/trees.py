"""Defines what all the trees of a lowered CSP# program have in common.

The kinds of node are in `value_trees.py`, `process_trees.py` and `formula_trees.py`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar, dataclass_transform


class Site(int):
    """A site is the number of a place in the text.

    All sites are equal, so that equal text is one state wherever it stands.
    """

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Site)

    def __ne__(self, other: object) -> bool:
        return not isinstance(other, Site)

    def __hash__(self) -> int:
        return 0


NOWHERE = Site(-1)


class ModelError(Exception):
    """The model does something that has no meaning."""

    def __init__(self, message: str, site: int = NOWHERE) -> None:
        super().__init__(message)
        self.site = int(site)


class Tree:
    """A tree is an immutable node. Two are equal if they are of one class and have equal fields.

    A subclass is declared with `@tree_node`. Its children are the trees in its fields, alone or in a flat tuple.
    """

    __slots__ = ("_hash",)
    __match_args__: ClassVar[tuple[str, ...]]
    _hash: int

    def field_values(self) -> tuple[Any, ...]:
        """Return the fields in the order of the constructor. Only code that treats all kinds alike needs this."""
        return tuple([getattr(self, name) for name in self.__match_args__])

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        return type(other) is type(self) and self.field_values() == other.field_values()

    def __hash__(self) -> int:
        # Searches use trees as keys, so a hash is computed only once.
        try:
            return self._hash
        except AttributeError:
            object.__setattr__(self, "_hash", hash((type(self).__name__, self.field_values())))
            return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        # The hash is left out: it differs between processes, and the pickled bytes are the key of a task.
        return type(self), self.field_values()


_Kind = TypeVar("_Kind", bound=Tree)


@dataclass_transform(frozen_default=True, eq_default=False)
def tree_node(kind: type[_Kind]) -> type[_Kind]:
    """Make a subclass of `Tree` a frozen dataclass that keeps the equality and the hash of `Tree`."""
    return dataclass(frozen=True, slots=True, eq=False)(kind)


def walk(*trees: Tree) -> Iterator[Tree]:
    """Yield each node of the trees before its children, going from right to left."""
    pending = list(trees)
    while pending:
        tree = pending.pop()
        yield tree
        for field in tree.field_values():
            if isinstance(field, Tree):
                pending.append(field)
            elif isinstance(field, tuple):
                pending += [item for item in field if isinstance(item, Tree)]
