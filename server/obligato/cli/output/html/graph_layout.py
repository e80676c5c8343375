"""Places the components of the refinement graph on a grid, with each one below all that it builds on."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from obligato.algorithms.graphs import strong_components
from obligato.verify.components import Component


def arrow_targets(component: Component) -> list[Component]:
    """Return the parents of a component, and the other components that it uses.

    What it already has through a parent is left out, or there would be an arrow from every machine to every context.
    """
    if not component.used:
        return list(component.parents)
    inherited = {other for parent in component.parents for other in parent.all_dependencies}
    return [*component.parents, *(other for other in component.used if other not in inherited)]


def connected_groups(components: Sequence[Component]) -> list[list[Component]]:
    """Return the connected parts of the graph that reach into a given file. A component with no arrow is in none."""
    neighbours = defaultdict(list)
    for component in components:
        for target in arrow_targets(component):
            neighbours[component].append(target)
            neighbours[target].append(component)
    # The links go both ways, so the strongly connected components are the connected ones.
    group_of = {member: group for group in map(frozenset, strong_components(neighbours)) for member in group}
    groups = dict.fromkeys(group_of[component] for component in components if component in group_of)
    with_given = (group for group in groups if any(member.is_given for member in group))
    return [sorted(group, key=lambda member: member.location) for group in with_given]


def assign_rows(group: Sequence[Component]) -> dict[Component, int]:
    """Return the row of each component, counted from the top."""
    targets = {component: arrow_targets(component) for component in group}
    rows: dict[Component, int] = {}
    while waiting := [component for component in group if component not in rows]:
        ready = [component for component in waiting if all(target in rows for target in targets[component])]
        if not ready:
            # The components form a cycle, so any may go first.
            ready = waiting[:1]
        for component in ready:
            rows[component] = 1 + max((rows.get(target, -1) for target in targets[component]), default=-1)
    # A context comes down to just above its first user, which keeps the arrows short.
    for component in reversed(rows):
        user_rows = [rows[user] for user in group if component in targets[user]]
        if user_rows:
            rows[component] = max(rows[component], min(user_rows) - 1)
    return rows


def assign_columns(rows: Mapping[Component, int]) -> dict[Component, int]:
    """Return the column of each component.

    A chain of refinements keeps a column to itself, so that no box stands in the way of its arrows.
    """
    chains = _refinement_chains(rows)
    taken_cells: set[tuple[int, int]] = set()
    columns: dict[Component, int] = {}
    for chain in sorted(chains, key=lambda chain: (-rows[chain[-1]], -len(chain))):
        own_rows = range(rows[chain[0]], rows[chain[-1]] + 1)
        column = next(x for x in range(len(chains)) if taken_cells.isdisjoint((x, row) for row in own_rows))
        # The cells between the chain and a user far below it stay empty too.
        user_rows = [rows[user] for user in rows if chain[-1] in arrow_targets(user)]
        empty_rows = range(own_rows.stop, max(user_rows, default=0))
        taken_cells |= {(column, row) for row in (*own_rows, *empty_rows)}
        columns |= dict.fromkeys(chain, column)
    return columns


def _refinement_chains(rows: Mapping[Component, int]) -> list[list[Component]]:
    """Divide the components into chains, in which each is a child of the one before it."""
    chains: list[list[Component]] = []
    for component in sorted(rows, key=lambda component: rows[component]):
        for chain in chains:
            if chain[-1] in component.parents and rows[chain[-1]] < rows[component]:
                chain.append(component)
                break
        else:
            chains.append([component])
    return chains
