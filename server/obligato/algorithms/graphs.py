"""Finds the cycles of a directed graph, in linear time and with no recursion."""

from collections.abc import Collection, Hashable, Mapping
from typing import TypeVar

_Node = TypeVar("_Node", bound=Hashable)


def strong_components(successors: Mapping[_Node, Collection[_Node]]) -> list[list[_Node]]:
    """Return the strongly connected components, each before all that it leads to. This is Kosaraju's algorithm."""
    predecessors: dict[_Node, list[_Node]] = {node: [] for node in successors}
    for node, targets in successors.items():
        for target in targets:
            predecessors[target].append(node)
    components, placed = [], set[_Node]()
    for root in reversed(_postorder(successors)):
        if root in placed:
            continue
        placed.add(root)
        component = [root]
        # The list grows while it is read.
        for node in component:
            for source in predecessors[node]:
                if source not in placed:
                    placed.add(source)
                    component.append(source)
        components.append(component)
    return components


def on_cycles(successors: Mapping[_Node, Collection[_Node]]) -> set[_Node]:
    """Return the nodes that lead back to themselves."""
    components = strong_components(successors)
    return {node for component in components for node in component if len(component) > 1 or node in successors[node]}


def _postorder(successors: Mapping[_Node, Collection[_Node]]) -> list[_Node]:
    order, seen = [], set[_Node]()
    pending = [(node, False) for node in successors]
    while pending:
        node, is_finished = pending.pop()
        if is_finished:
            order.append(node)
        elif node not in seen:
            seen.add(node)
            pending.append((node, True))
            pending += [(target, False) for target in successors[node]]
    return order
