"""Keeps syntax trees shallow. A grammar reads a chain of logical operators flat, and it is grouped here."""

from collections.abc import Sequence
from itertools import groupby

from obligato.syntax.trees import DEEPEST_NESTING, Node, TooDeep

LONGEST_DETOUR = 300
"""This limits a chain of definitions that each need a later one, since that is worked out by recursion."""
DETOUR = f"this goes through more than {LONGEST_DETOUR} definitions that come later: put each before its use"
ASSOCIATIVE = ("&&", "||")
LONGEST_LOPSIDED = 32
"""A longer run of one associative operator is halved, which keeps its meaning and its order of evaluation."""


def joined(left: Node, sign: Node, right: Node) -> Node:
    return Node("binary", left.path, left.start, right.end, "", [left, sign, right])


def run_of(parts: Sequence[Node], to_right: bool) -> Node:
    """Return the tree for some operands that have one and the same operator between them."""
    if len(parts) > 2 * LONGEST_LOPSIDED and parts[1].text in ASSOCIATIVE:
        middle = len(parts) // 2 | 1
        return joined(run_of(parts[:middle], to_right), parts[middle], run_of(parts[middle + 1 :], to_right))
    if to_right:
        tree = parts[-1]
        for index in range(len(parts) - 2, 0, -2):
            tree = joined(parts[index - 1], parts[index], tree)
    else:
        tree = parts[0]
        for index in range(1, len(parts), 2):
            tree = joined(tree, parts[index], parts[index + 1])
    return tree


def grouped_right(parts: Sequence[Node]) -> Node:
    """Return the tree for a chain of operators that all group to the right."""
    tree, end = parts[-1], len(parts) - 1
    for _, signs in groupby(parts[-2::-2], lambda sign: sign.text):
        start = end - 2 * len(list(signs))
        tree, end = run_of([*parts[start:end], tree], True), start
    return tree


def unchained(root: Node) -> Node:
    """Make each `right_chain`, and each `left_chain` of one operator, binary. Raises TooDeep."""
    pending = [(root, 0)]
    while pending:
        node, level = pending.pop()
        if node.kind in ("left_chain", "right_chain"):
            tree = grouped_right(node.children) if node.kind == "right_chain" else run_of(node.children, False)
            node.kind, node.children = tree.kind, tree.children
        if level + node.depth > DEEPEST_NESTING:
            raise TooDeep(node)
        # A chain has operands, which have tokens.
        pending += [(part, level + 1) for part in node.children if part and (part.depth > 2 or part.kind == "binary")]
    return root
