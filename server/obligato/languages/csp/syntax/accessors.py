"""Reads parts of the parse tree that several rules of the grammar have in different places."""

from obligato.syntax.trees import Node

_SIGNS_BY_RULE = {"less": "<", "greater": ">"}


def sign_of(node: Node) -> str:
    """Return the sign of a binary operator, and an empty string for any other node."""
    if node.kind == "binary":
        return node[1].text
    return _SIGNS_BY_RULE.get(node.kind, "")


def fields_of(communication: Node) -> list[Node]:
    """Return the text of each field of a send or a receive."""
    return communication.of_kind("parts")[0].children
