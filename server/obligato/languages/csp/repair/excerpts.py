"""Quotes the part of a model that bears on one assertion."""

from obligato.languages.csp.checks.assertion_check import AssertionCheck
from obligato.languages.csp.repair.outline import Outline
from obligato.languages.csp.syntax import ast
from obligato.repair.proposers.excerpts import bearing_on, numbered
from obligato.syntax.trees import Node


def excerpt(outline: Outline, check: AssertionCheck) -> str:
    declarations = {node: _names_of(node) for node in outline.declarations if not isinstance(node, ast.Assertion)}
    return numbered(bearing_on([check.node], declarations, outline.project), outline.project)


def _names_of(declaration: Node) -> list[str]:
    """Return the names through which a declaration bears on others."""
    names = [name for part in (declaration, *declaration.of_kind(ast.Names)) for name in part.name_tokens]
    if isinstance(declaration, ast.Macro):
        names.append(declaration.name)
    return [name.text for name in names]
