"""Parses, negates and brackets the expressions that a fix writes into a model. They are handled as text."""

from obligato.core.source import Source
from obligato.languages.csp.syntax import ast
from obligato.languages.csp.syntax.parser import parse
from obligato.repair.functions import InvalidEdit
from obligato.repair.proposers.texts import bare
from obligato.syntax.trees import Node

_OPENING = "var x = ("
_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def expression_in(text: str) -> Node:
    """Parse the text, or raise InvalidEdit. Only what parses as one expression is ever written to a file."""
    file = parse(Source("argument", f"{_OPENING}{text});"))
    match file.declarations:
        case [ast.Variable(initial=ast.Bracketed() as whole)]:
            if not file.problems and (whole.inner.start, whole.inner.end) == (len(_OPENING), whole.end - 1):
                return whole.inner
    raise InvalidEdit(f"'{text}' is not one expression")


def is_comparison(node: Node) -> bool:
    return isinstance(node, ast.Less | ast.Greater) or (
        isinstance(node, ast.Binary) and node.sign.kind in ("EQUALITY", "ORDER")
    )


def conjunct(text: str) -> str:
    """Return the expression, in parentheses if it needs them as an operand of `&&`."""
    node = expression_in(text)
    binds_loosely = isinstance(node, ast.Assignment | ast.Fold) or ast.sign_of(node) == "||"
    return f"({text})" if binds_loosely else text


def negated(text: str) -> str:
    node = bare(expression_in(text))

    def spelt(part: Node) -> str:
        return (_OPENING + text)[part.start : part.end]

    if isinstance(node, ast.PrefixOperator) and node.sign.text == "!":
        return spelt(bare(node.operand))
    if isinstance(node, ast.Operation) and (opposite := _OPPOSITES.get(ast.sign_of(node))):
        return f"{spelt(node.left)} {opposite} {spelt(node.right)}"
    return f"!{spelt(node)}" if isinstance(node, ast.Name | ast.Call) else f"!({spelt(node)})"
