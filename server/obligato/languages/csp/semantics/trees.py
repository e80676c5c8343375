"""Defines what all the trees of a lowered CSP# program have in common.

The kinds of node are in `value_trees.py`, `process_trees.py` and `formula_trees.py`.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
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
    _read_fields: ClassVar[Callable[["Tree"], tuple[Any, ...]]]
    _hash: int

    def field_values(self) -> tuple[Any, ...]:
        """Return the fields in the order of the constructor. Only code that treats all kinds alike needs this."""
        return type(self)._read_fields(self)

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
    kind = dataclass(frozen=True, slots=True, eq=False)(kind)
    kind._read_fields = _reader_of(list(kind.__annotations__))
    return kind


def _reader_of(names: Sequence[str]) -> Callable[[Tree], tuple[Any, ...]]:
    """Return a fast function that gives these attributes as a tuple. `attrgetter` does so only for two or more."""
    if not names:
        return lambda _: ()
    read = attrgetter(*names)
    return read if len(names) > 1 else lambda tree: (read(tree),)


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
