"""Lists what a Rodin project holds that text cannot, so that an import can tell the user."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator

from obligato.core.messages import listing
from obligato.core.source import Source
from obligato.languages.eventb.rodin.tree import CHILD_KINDS, CONTEXT, MACHINE, Kind
from obligato.languages.eventb.syntax.rodin_format import CORE
from obligato.languages.eventb.syntax.xml_tree import XmlElement, index_xml

_RODIN_EXTENSIONS = (".bum", ".buc", ".bcm", ".bcc", ".bpo", ".bps", ".bpr")
_CARRIED = ("comment", "configuration", "convergence", "extended", "theorem")
_MOST_NAMED = 5


def _foreign_parts(element: XmlElement, kind: Kind) -> Iterator[str]:
    """Yield a phrase for each attribute, configuration and element in the XML that text cannot hold."""
    known = {"name", "version", *(CORE + name for name in (*_CARRIED, kind.name_attribute, kind.formula_attribute))}
    for name, value in element.attributes("").items():
        if name == CORE + "configuration":
            yield from (f"the configuration {part}" for part in value.text.split(";") if part not in (CORE + "fwd", ""))
        elif name not in known and (name, value.text) != (CORE + "generated", "false"):
            yield f"the attribute {name}"
    kinds = {CORE + child.tag: child for child in CHILD_KINDS.get(kind, ())}
    for child in element.children:
        if child.tag in kinds:
            yield from _foreign_parts(child, kinds[child.tag])
        else:
            yield f"the element {child.tag}"


def left_behind(components: Iterable[Source], other_files: Iterable[str]) -> Iterator[str]:
    files_with: dict[str, list[str]] = defaultdict(list)
    for source in components:
        root = index_xml(source).root
        for part in set(_foreign_parts(root, MACHINE if root.tag == CORE + MACHINE.tag else CONTEXT)):
            files_with[part].append(os.path.basename(source.path))
    for part, names in sorted(files_with.items()):
        yield f"left behind: {part}, in {listing(names, limit=_MOST_NAMED)}"
    if others := [name for name in other_files if not name.lower().endswith(_RODIN_EXTENSIONS)]:
        noun = "files" if len(others) > 1 else "file"
        yield f"left behind: the {noun} {listing(others)}"
