"""Cuts out the part of a model that bears on one check."""

from obligato.languages.uclid.checks.command_check import UclidCheck
from obligato.languages.uclid.repair.outline import Outline, words_of
from obligato.languages.uclid.syntax import ast
from obligato.repair.proposers.excerpts import bearing_on, numbered
from obligato.syntax.trees import Node


def _names_of(node: Node, outline: Outline) -> list[str]:
    """Return the names through which a declaration bears on others."""
    if isinstance(node, ast.Claim | ast.Instance):
        return words_of(outline.text(node))[1:]
    declared = ast.names_declared_by(node)
    if isinstance(node, ast.Code):
        return (
            declared
            + outline.assigned(node)
            + [w for call in node.find_all(ast.Call, ast.Step) for w in words_of(outline.text(call))[1:]]
        )
    return words_of(outline.text(node))[1:] if isinstance(node, ast.TypeDeclaration | ast.Datatype) else declared


def excerpt(outline: Outline, check: UclidCheck) -> str:
    modules, (path, span) = outline.lowered.modules, check.site.location
    declarations = {node: _names_of(node, outline) for module in modules for node in module.declarations}
    seeds = [node for node in declarations if node.path == path and node.start <= span.start <= node.end]
    relevant = bearing_on(seeds, declarations, outline.project)
    used = [module for module in modules if not set(relevant).isdisjoint(module.declarations)]
    return numbered(
        [*relevant, *(part for module in used for part in (module.name, module.control) if part)], outline.project
    )
