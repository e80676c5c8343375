"""Picks the declarations that bear on a goal, for the languages whose functions name a place by its line."""

import os
import re
from collections.abc import Collection, Iterable, Mapping

from obligato.core.project import Project
from obligato.repair.proposers.texts import Texts
from obligato.syntax.trees import Node

MOST_CHARACTERS = 24_000


def bearing_on(seeds: Iterable[Node], declarations: Mapping[Node, Collection[str]], project: Project) -> list[Node]:
    """Return the seeds and the declarations that they need, nearest first, as far as there is room.

    `declarations` gives the names that each one declares, changes or constrains.
    """
    texts, room = Texts(project), MOST_CHARACTERS
    chosen = list(dict.fromkeys(seeds))
    # The list grows while it is read, which makes this a breadth-first search.
    for node in chosen:
        words = set(re.findall(r"\w+", texts.plain(node)))
        for other, names in declarations.items():
            size = other.end - other.start
            if other not in chosen and not words.isdisjoint(names) and size <= room:
                chosen.append(other)
                room -= size
    return chosen


def numbered(nodes: Iterable[Node], project: Project) -> str:
    """Return the lines of the nodes, each with its number, under the name of its file."""
    wanted: dict[str, set[int]] = {}
    for node in nodes:
        first, last = (project.sources[node.path].position(offset)[0] for offset in (node.start, node.end))
        wanted.setdefault(node.path, set()).update(range(first, last + 1))
    lines = []
    for path, numbers in wanted.items():
        source = project.sources[path]
        lines += [
            f"file {os.path.basename(path)}",
            *(f"{n + 1:4}| {source[source.line_span(n)]}" for n in sorted(numbers)),
        ]
    return "\n".join(lines)
