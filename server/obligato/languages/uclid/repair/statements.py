"""Lists what a model requires and what it assumes, each named by its text."""

from collections.abc import Collection, Iterator

from obligato.languages.uclid.repair.outline import LEAVES, Outline
from obligato.repair.proposers.texts import Namer
from obligato.syntax.trees import Node


def _claims(outline: Outline, *kinds: str) -> Iterator[tuple[str, Node, Node]]:
    """Yield each node of these kinds, after its module and the declaration or control block that it is in."""
    for module in outline.lowered.modules:
        for declaration in (*module[1].children, *module.of_kind("control")):
            for node in (node for node in declaration.walk() if node.kind in kinds):
                parts = node.children if node.kind == "loop_invariants" else [node]
                yield from ((module[0].text, declaration, part) for part in parts)


def properties(outline: Outline) -> dict[str, str]:
    """Return each requirement with the tests around it.

    A test that leads to nothing but assertions is part of what they say.
    """
    name, conditions = Namer(), dict[Node, str]()
    for spot in outline.of_kind("assert"):
        branches = [outer for outer in spot.around if outer.kind in ("if", "arm") and _only_asserts(outer[1])]
        conditions[spot.node] = " ".join(outline.plain(branch[0]) for branch in branches)
    stated = _claims(outline, "property", "hyperinvariant", "assert", "ensures", "loop_invariants", "command")
    return {name(f"'{outline.plain(node)}' in {module}"): conditions.get(node, "") for module, _, node in stated}


def _only_asserts(block: Node) -> bool:
    return {node.kind for node in block.walk() if node.kind in LEAVES} == {"assert"}


def assumptions(outline: Outline, verified: Collection[tuple[str, str]]) -> list[str]:
    """Return the name of each assumption. A postcondition counts, unless a command verifies its procedure."""
    name, assumed = Namer(), list(_claims(outline, "axiom", "hyperaxiom", "assume", "requires"))
    assumed += [claim for claim in _claims(outline, "ensures") if (claim[0], claim[1][1].text) not in verified]
    return [name(f"'{outline.plain(node)}' in {module}") for module, _, node in assumed]
