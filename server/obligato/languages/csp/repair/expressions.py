"""Parses, negates and brackets the expressions that a fix writes into a model. They are handled as text."""

from obligato.core.source import Source
from obligato.languages.csp.syntax.accessors import sign_of
from obligato.languages.csp.syntax.parser import parse
from obligato.repair.functions import InvalidEdit
from obligato.repair.proposers.texts import bare
from obligato.syntax.trees import Node

_OPENING = "var x = ("
_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def expression_in(text: str) -> Node:
    """Parse the text, or raise InvalidEdit. Only what parses as one expression is ever written to a file."""
    file = parse(Source("argument", f"{_OPENING}{text});"))
    whole = file.declarations[0][-1] if len(file.declarations) == 1 and not file.problems else None
    if not whole or whole.kind != "bracketed" or (whole[0].start, whole[0].end) != (len(_OPENING), whole.end - 1):
        raise InvalidEdit(f"'{text}' is not one expression")
    return whole[0]


def is_comparison(node: Node) -> bool:
    return node.kind in ("less", "greater") or (node.kind == "binary" and node[1].kind in ("EQUALITY", "ORDER"))


def conjunct(text: str) -> str:
    """Return the expression, in parentheses if it needs them as an operand of `&&`."""
    node = expression_in(text)
    binds_loosely = node.kind in ("assignment", "fold") or sign_of(node) == "||"
    return f"({text})" if binds_loosely else text


def negated(text: str) -> str:
    node = bare(expression_in(text))

    def spelt(part: Node) -> str:
        return (_OPENING + text)[part.start : part.end]

    if node.kind == "prefix_operator" and node[0].text == "!":
        return spelt(bare(node[1]))
    if opposite := _OPPOSITES.get(sign_of(node)):
        return f"{spelt(node[0])} {opposite} {spelt(node[-1])}"
    return f"!{spelt(node)}" if node.kind in ("name", "call") else f"!({spelt(node)})"
