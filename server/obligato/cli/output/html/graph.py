"""Draws the refinement graph as SVG. Lengths are in pixels, and y grows downwards."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from obligato.cli.output.html.graph_layout import arrow_targets, assign_columns, assign_rows, connected_groups
from obligato.cli.output.html.markup import Html, status_label, tag
from obligato.core.messages import shortened
from obligato.core.statuses import DisplayStatus
from obligato.verify.components import Component

_BOX_HEIGHT = 44
_MIN_BOX_WIDTH = 150
_BOX_PADDING = 24
_ROW_HEIGHT = 80
_GAP = 36
_MARGIN = 4
_LETTER_WIDTH = 8
_MAX_NAME_LENGTH = 32


class _Box(NamedTuple):
    x: int
    y: int
    width: int

    @property
    def centre_x(self) -> int:
        return self.x + self.width // 2


def draw_graphs(components: Sequence[Component], anchors: Mapping[Component, str]) -> Iterator[Html]:
    """Yield a drawing of each connected group. A component that has an anchor links to that part of the page."""
    for group in connected_groups(components):
        rows = assign_rows(group)
        columns = assign_columns(rows)
        longest_name = min(max(len(component.name) for component in group), _MAX_NAME_LENGTH)
        width = max(_MIN_BOX_WIDTH, longest_name * _LETTER_WIDTH + _BOX_PADDING)
        boxes = {
            component: _Box(
                _MARGIN + columns[component] * (width + _GAP), _MARGIN + rows[component] * _ROW_HEIGHT, width
            )
            for component in group
        }
        arrows = [
            _arrow(boxes[component], boxes[target], is_to_parent=target in component.parents)
            for component in group
            for target in arrow_targets(component)
        ]
        nodes = [_node(component, boxes[component], anchors.get(component)) for component in group]
        right = max(box.x for box in boxes.values()) + width + _GAP
        bottom = max(box.y for box in boxes.values()) + _BOX_HEIGHT + _MARGIN
        yield tag("svg", arrows, nodes, viewBox=f"0 0 {right} {bottom}", width=right, class_="graph")


def arrow_head_definition() -> Html:
    """Return the SVG marker that all arrows refer to. The page must hold it once."""
    head = tag("path", d="M0 0L8 4L0 8z", class_="head")
    size = {"markerWidth": 8, "markerHeight": 8, "markerUnits": "userSpaceOnUse"}
    return tag("svg", tag("marker", head, id="head", refX=8, refY=4, orient="auto", **size), class_="definitions")


def _arrow(start: _Box, end: _Box, is_to_parent: bool) -> Html:
    is_way_clear = start.y - end.y == _ROW_HEIGHT or (start.x == end.x and is_to_parent)
    path = _direct_path(start, end) if is_way_clear else _detour_path(start, end)
    return tag("path", d=path, class_="edge builds" if is_to_parent else "edge sees", marker_end="url(#head)")


def _direct_path(start: _Box, end: _Box) -> str:
    """Return a curve from the top of `start` to the bottom of `end`."""
    if end.x == start.x:
        lean = 0
    elif end.x > start.x:
        lean = 30
    else:
        lean = -30
    from_x, from_y = start.centre_x + lean, start.y
    to_x, to_y = end.centre_x - lean, end.y + _BOX_HEIGHT
    return f"M{from_x} {from_y}C{from_x} {from_y - _GAP // 2} {to_x} {to_y + _GAP // 2 + 4} {to_x} {to_y + 1}"


def _detour_path(start: _Box, end: _Box) -> str:
    """Return a path from the top of `start` to a side of `end`, through the empty gap beside the column of `end`."""
    side = 1 if end.x <= start.x else -1
    to_x = end.centre_x + side * (end.width // 2 + 1)
    to_y = end.y + _BOX_HEIGHT // 2
    lane_x = to_x + side * _GAP // 2
    from_x = start.centre_x + 50 if start.x == end.x else start.centre_x - side * 50
    return f"M{from_x} {start.y}V{start.y - 10}H{lane_x}V{to_y}H{to_x}"


def _node(component: Component, box: _Box, anchor: str | None) -> Html:
    status = component.status
    shows_status = status is not DisplayStatus.NOTHING_TO_PROVE or bool(anchor)
    name_y = box.y + (18 if shows_status else 26)
    parts = [
        tag("title", component.name),
        tag("rect", x=box.x, y=box.y, width=box.width, height=_BOX_HEIGHT, rx=6),
        tag("text", shortened(component.name, _MAX_NAME_LENGTH), x=box.centre_x, y=name_y, class_="name"),
    ]
    if shows_status:
        parts.append(tag("text", status_label(status), x=box.centre_x, y=box.y + 35, class_="status"))
    node = tag("g", parts, class_=f"node {status.tone}")
    return tag("a", node, href=f"#{anchor}") if anchor else node
