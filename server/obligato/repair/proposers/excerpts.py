"""The declarations that bear on a goal, for the languages whose functions name a place by its line."""

import os
import re
from collections.abc import Collection, Iterable, Mapping

from obligato.core.project import Project
from obligato.repair.proposers.texts import Texts
from obligato.syntax.trees import Node

MOST_CHARACTERS = 24_000


def bearing_on(seeds: Iterable[Node], declarations: Mapping[Node, Collection[str]], project: Project) -> list[Node]:
    """Nearest first. `declarations` gives the names that each declares, changes or constrains."""
    texts, found, room = Texts(project), list(dict.fromkeys(seeds)), MOST_CHARACTERS
    for node in found:
        words = set(re.findall(r"\w+", texts.plain(node)))
        for other, names in declarations.items():
            if other not in found and not words.isdisjoint(names) and other.end - other.start <= room:
                found.append(other)
                room -= other.end - other.start
    return found


def numbered(nodes: Iterable[Node], project: Project) -> str:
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
