"""Defines what all the trees of a lowered CSP# program have in common.

The kinds of node are in `value_trees.py`, `process_trees.py` and `formula_trees.py`.
"""

from collections.abc import Iterator

from obligato.core.frozen import FrozenValue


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


class Tree(FrozenValue):
    """A tree is an immutable node. Its children are the trees in its fields, alone or in a flat tuple."""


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
