"""Keeps syntax trees shallow. A grammar reads a chain of logical operators flat, and it is grouped here."""

from collections.abc import Sequence
from itertools import groupby

from obligato.syntax.trees import Binary, Node, within_depth

LONGEST_DETOUR = 300
"""This limits a chain of definitions that each need a later one, since that is worked out by recursion."""
DETOUR = f"this goes through more than {LONGEST_DETOUR} definitions that come later: put each before its use"
_ASSOCIATIVE = ("&&", "||")
LONGEST_LOPSIDED = 32
"""A longer run of one associative operator is halved, which keeps its meaning and its order of evaluation."""


def _joined(left: Node, sign: Node, right: Node) -> Node:
    return within_depth(Binary(left.path, left.start, right.end, [left, sign, right]))


def _run_of(parts: Sequence[Node], to_right: bool) -> Node:
    """Return the tree for some operands that have one and the same operator between them."""
    if len(parts) > 2 * LONGEST_LOPSIDED and parts[1].text in _ASSOCIATIVE:
        middle = len(parts) // 2 | 1
        return _joined(_run_of(parts[:middle], to_right), parts[middle], _run_of(parts[middle + 1 :], to_right))
    if to_right:
        tree = parts[-1]
        for index in range(len(parts) - 2, 0, -2):
            tree = _joined(parts[index - 1], parts[index], tree)
    else:
        tree = parts[0]
        for index in range(1, len(parts), 2):
            tree = _joined(tree, parts[index], parts[index + 1])
    return tree


def grouped_left(parts: Sequence[Node]) -> Node:
    """Return the tree for a chain of one operator that groups to the left. Raises TooDeep."""
    return _run_of(parts, False)


def grouped_right(parts: Sequence[Node]) -> Node:
    """Return the tree for a chain of operators that all group to the right. Raises TooDeep."""
    tree, end = parts[-1], len(parts) - 1
    for _, signs in groupby(parts[-2::-2], lambda sign: sign.text):
        start = end - 2 * len(list(signs))
        tree, end = _run_of([*parts[start:end], tree], True), start
    return tree
