"""Quotes the part of a model that bears on one assertion."""

from obligato.languages.csp.checks.assertion_check import AssertionCheck
from obligato.languages.csp.repair.outline import Outline
from obligato.repair.proposers.excerpts import bearing_on, numbered


def excerpt(outline: Outline, check: AssertionCheck) -> str:
    declarations = {
        node: [name.text for part in (node, *node.of_kind("names")) for name in part.of_kind("NAME", "MACRO")]
        for node in outline.declarations
        if node.kind != "assertion"
    }
    return numbered(bearing_on([check.node], declarations, outline.project), outline.project)
