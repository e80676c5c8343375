"""Lists what a model requires and what it assumes, each named by its text."""

from collections.abc import Collection, Iterator

from obligato.languages.uclid.repair.outline import LEAVES, Outline
from obligato.languages.uclid.syntax import ast
from obligato.repair.proposers.texts import Namer
from obligato.syntax.trees import Node


def _claims(outline: Outline, *kinds: type[Node]) -> Iterator[tuple[str, Node]]:
    """Yield each node of these kinds, after the name of its module."""
    for module in outline.lowered.modules:
        for node in module.find_all(*kinds):
            parts = node.conditions if isinstance(node, ast.LoopInvariants) else [node]
            yield from ((module.name.text, part) for part in parts)


def properties(outline: Outline) -> dict[str, str]:
    """Return each requirement with the tests around it.

    A test that leads to nothing but assertions is part of what they say.
    """
    name, conditions = Namer(), dict[Node, str]()
    for spot in outline.of_kind(ast.Assert):
        branches = [outer for outer in spot.around if isinstance(outer, ast.If | ast.Arm) and _only_asserts(outer.body)]
        conditions[spot.node] = " ".join(outline.plain(branch.condition) for branch in branches)
    stated = _claims(
        outline, ast.Property, ast.Hyperinvariant, ast.Assert, ast.Ensures, ast.LoopInvariants, ast.Command
    )
    return {name(f"'{outline.plain(node)}' in {module}"): conditions.get(node, "") for module, node in stated}


def _only_asserts(block: Node) -> bool:
    return set(map(type, block.find_all(*LEAVES))) == {ast.Assert}


def assumptions(outline: Outline, verified: Collection[tuple[str, str]]) -> list[str]:
    """Return the name of each assumption. A postcondition counts, unless a command verifies its procedure."""
    name, assumed = Namer(), list(_claims(outline, ast.Axiom, ast.Hyperaxiom, ast.Assume, ast.Requires))
    for module, procedure in outline.declarations(ast.Procedure):
        if (module, procedure.name.text) not in verified:
            assumed += [(module, clause) for clause in procedure.ensures]
    return [name(f"'{outline.plain(node)}' in {module}") for module, node in assumed]
