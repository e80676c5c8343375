"""The refinement graph, as SVG: each component is below all that it builds on."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from obligato.cli.output.html.markup import Html, label_of, tag
from obligato.core.messages import shortened
from obligato.core.statuses import DisplayStatus
from obligato.verify.components import Component

HEIGHT, ROW, GAP, MARGIN = 44, 80, 36, 4
LONGEST_NAME, LETTER_WIDTH, NARROWEST = 32, 8, 150


class Box(NamedTuple):
    x: int
    y: int
    width: int

    @property
    def middle(self) -> int:
        return self.x + self.width // 2


def above(component: Component) -> list[Component]:
    """Without what it has through a parent anyway, which would be an arrow from every machine to every context."""
    inherited = {other for parent in component.parents for other in parent.foundation} if component.used else ()
    return [*component.parents, *(other for other in component.used if other not in inherited)]


def families(components: Sequence[Component]) -> list[list[Component]]:
    """The connected parts of the graph. A component with no link is in none."""
    neighbours = defaultdict(list)
    for component in components:
        for other in above(component):
            neighbours[component].append(other)
            neighbours[other].append(component)
    found, seen = [], set[Component]()
    for first in (component for component in components if component in neighbours):
        if first not in seen:
            seen.add(first)
            for member in (family := [first]):
                family += (new := [other for other in dict.fromkeys(neighbours[member]) if other not in seen])
                seen.update(new)
            if any(member.is_given for member in family):
                found.append(sorted(family, key=lambda member: member.location))
    return found


def ranks(family: Sequence[Component]) -> dict[Component, int]:
    rank, links = dict[Component, int](), {component: above(component) for component in family}
    while waiting := [component for component in family if component not in rank]:
        # In a cycle none is ready, and any may go first.
        for component in [c for c in waiting if all(other in rank for other in links[c])] or waiting[:1]:
            rank[component] = 1 + max((rank.get(other, -1) for other in links[component]), default=-1)
    # A context comes down to just above its first user, which keeps the arrows short.
    for component in reversed(rank):
        if below := [rank[other] for other in family if component in links[other]]:
            rank[component] = max(rank[component], min(below) - 1)
    return rank


def columns(rank: Mapping[Component, int]) -> dict[Component, int]:
    """A chain of refinements keeps a column to itself, so no box stands in the way of its arrows."""
    chains: list[list[Component]] = []
    for component in sorted(rank, key=rank.__getitem__):
        ends = (chain for chain in chains if chain[-1] in component.parents and rank[chain[-1]] < rank[component])
        if chain := next(ends, None):
            chain.append(component)
        else:
            chains.append([component])
    taken, column = set[tuple[int, int]](), dict[Component, int]()
    for chain in sorted(chains, key=lambda chain: (-rank[chain[-1]], -len(chain))):
        rows = range(rank[chain[0]], rank[chain[-1]] + 1)
        free = next(x for x in range(len(chains)) if taken.isdisjoint((x, row) for row in rows))
        # The cells up to a user far below stay empty too.
        users = [rank[other] for other in rank if chain[-1] in above(other)]
        taken |= {(free, row) for row in (*rows, *range(rows.stop, max(users, default=0)))}
        column |= dict.fromkeys(chain, free)
    return column


def arrow(start: Box, end: Box, kind: str) -> Html:
    if start.y - end.y == ROW or (start.x == end.x and kind == "builds"):
        lean = (end.x > start.x) - (end.x < start.x)
        (x, y), (u, v) = (start.middle + 30 * lean, start.y), (end.middle - 30 * lean, end.y + HEIGHT)
        path = f"M{x} {y}C{x} {y - GAP // 2} {u} {v + GAP // 2 + 4} {u} {v + 1}"
    else:
        # Through the gap beside the target's column, where no box is.
        side = 1 if end.x <= start.x else -1
        u, v = end.middle + side * (end.width // 2 + 1), end.y + HEIGHT // 2
        lane, x, y = u + side * GAP // 2, start.middle - side * 50 * (start.x != end.x), start.y
        path = f"M{x + 50 * (start.x == end.x)} {y}V{y - 10}H{lane}V{v}H{u}"
    return tag("path", d=path, class_=f"edge {kind}", marker_end="url(#head)")


def node(component: Component, box: Box, anchor: str | None) -> Html:
    status = component.status
    is_bare = status is DisplayStatus.NOTHING_TO_PROVE and not anchor
    shape = tag("rect", x=box.x, y=box.y, width=box.width, height=HEIGHT, rx=6)
    name = tag("text", shortened(component.name, LONGEST_NAME), x=box.middle, y=box.y + 18 + 8 * is_bare, class_="name")
    label = "" if is_bare else tag("text", label_of(status), x=box.middle, y=box.y + 35, class_="status")
    drawn = tag("g", tag("title", component.name), shape, name, label, class_=f"node {status.tone}")
    return tag("a", drawn, href=f"#{anchor}") if anchor else drawn


def graphs(components: Sequence[Component], anchors: Mapping[Component, str]) -> Iterator[Html]:
    for family in families(components):
        rank = ranks(family)
        column = columns(rank)
        width = max(NARROWEST, *(min(len(one.name), LONGEST_NAME) * LETTER_WIDTH + 24 for one in family))
        boxes = {one: Box(MARGIN + column[one] * (width + GAP), MARGIN + rank[one] * ROW, width) for one in family}
        edges = [
            arrow(boxes[one], boxes[other], "builds" if other in one.parents else "sees")
            for one in family
            for other in above(one)
        ]
        right = max(box.x for box in boxes.values()) + width + GAP
        bottom = max(box.y for box in boxes.values()) + HEIGHT + MARGIN
        nodes = [node(one, boxes[one], anchors.get(one)) for one in family]
        yield tag("svg", edges, nodes, viewBox=f"0 0 {right} {bottom}", width=right, class_="graph")


def arrow_head() -> Html:
    head = tag("path", d="M0 0L8 4L0 8z", class_="head")
    size = {"markerWidth": 8, "markerHeight": 8, "markerUnits": "userSpaceOnUse"}
    return tag("svg", tag("marker", head, id="head", refX=8, refY=4, orient="auto", **size), class_="definitions")
