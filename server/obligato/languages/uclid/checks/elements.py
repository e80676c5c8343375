"""Lists the parts of a file that a requirement can be traced to."""

from collections.abc import Iterator

from obligato.core.checks import Element
from obligato.core.source import Source
from obligato.languages.uclid.syntax.parser import parse

_DECLARATIONS = ("variables", "literal_constant", "type_declaration", "datatype", "function", "instance", "group")
_INNER = ("requires", "ensures", "assert", "assume", "assignment", "call", "havoc", "if", "arm", "for", "while")


def elements_of(source: Source, is_checked: bool) -> Iterator[Element]:
    for module in parse(source).modules:
        for node in (module, *module[1].children, *(node for node in module.walk() if node.kind in _INNER)):
            names = [name.text for part in (node, *node.of_kind("names")) for name in part.of_kind("NAME")]
            yield Element(
                ", ".join(names), node.location, is_checked, is_declaration=node is module or node.kind in _DECLARATIONS
            )
