"""Cuts out the part of a model that bears on one check."""

from obligato.languages.uclid.checks.command_check import UclidCheck
from obligato.languages.uclid.repair.outline import OWNERS, Outline, words_of
from obligato.repair.proposers.excerpts import bearing_on, numbered
from obligato.syntax.trees import Node

_CONSTRAINTS = ("property", "axiom", "hyperinvariant", "hyperaxiom", "instance")


def _names_of(node: Node, outline: Outline) -> list[str]:
    """Return the names through which a declaration bears on others."""
    if node.kind in _CONSTRAINTS:
        return words_of(outline.text(node))[1:]
    declared = [name.text for part in (node, *node.of_kind("names")) for name in part.of_kind("NAME")]
    if node.kind in OWNERS:
        return (
            declared
            + outline.assigned(node)
            + [w for call in node.walk() if call.kind in ("call", "step") for w in words_of(outline.text(call))[1:]]
        )
    return words_of(outline.text(node))[1:] if node.kind in ("type_declaration", "datatype") else declared


def excerpt(outline: Outline, check: UclidCheck) -> str:
    modules, (path, span) = outline.lowered.modules, check.site.location
    declarations = {node: _names_of(node, outline) for module in modules for node in module[1].children}
    seeds = [node for node in declarations if node.path == path and node.start <= span.start <= node.end]
    relevant = bearing_on(seeds, declarations, outline.project)
    used = [module for module in modules if not set(relevant).isdisjoint(module[1].children)]
    return numbered([*relevant, *(part for module in used for part in (module[0], module[2]) if part)], outline.project)
