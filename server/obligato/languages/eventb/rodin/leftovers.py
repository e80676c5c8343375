"""Names what a Rodin project holds that text cannot."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator

from obligato.core.messages import listing
from obligato.core.source import Source
from obligato.languages.eventb.rodin.tree import CHILD_KINDS, CONTEXT, MACHINE, Kind
from obligato.languages.eventb.syntax.rodin_format import CORE
from obligato.languages.eventb.syntax.xml_tree import XmlElement, index_xml

RODIN_EXTENSIONS = (".bum", ".buc", ".bcm", ".bcc", ".bpo", ".bps", ".bpr")
CARRIED = ("comment", "configuration", "convergence", "extended", "theorem")
MOST_NAMED = 5


def foreign_parts(element: XmlElement, kind: Kind) -> Iterator[str]:
    known = {"name", "version", *(CORE + name for name in (*CARRIED, kind.name_attribute, kind.formula_attribute))}
    for name, value in element.attributes("").items():
        if name == CORE + "configuration":
            yield from (f"the configuration {part}" for part in value.text.split(";") if part not in (CORE + "fwd", ""))
        elif name not in known and (name, value.text) != (CORE + "generated", "false"):
            yield f"the attribute {name}"
    kinds = {CORE + child.tag: child for child in CHILD_KINDS.get(kind, ())}
    for child in element.children:
        yield from foreign_parts(child, kinds[child.tag]) if child.tag in kinds else [f"the element {child.tag}"]


def left_behind(components: Iterable[Source], other_files: Iterable[str]) -> Iterator[str]:
    homes: dict[str, list[str]] = defaultdict(list)
    for source in components:
        root = index_xml(source).root
        for part in set(foreign_parts(root, MACHINE if root.tag == CORE + MACHINE.tag else CONTEXT)):
            homes[part].append(os.path.basename(source.path))
    for part, names in sorted(homes.items()):
        yield f"left behind: {part}, in {listing(names, limit=MOST_NAMED)}"
    if others := [name for name in other_files if not name.lower().endswith(RODIN_EXTENSIONS)]:
        yield f"left behind: the file{'s' * (len(others) > 1)} {listing(others)}"
