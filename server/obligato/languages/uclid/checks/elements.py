"""Lists the parts of a file that a requirement can be traced to."""

from collections.abc import Iterator

from obligato.core.checks import Element
from obligato.core.source import Source
from obligato.languages.uclid.syntax import ast
from obligato.languages.uclid.syntax.parser import parse

_DECLARATIONS = (
    ast.Module,
    ast.Variables,
    ast.LiteralConstant,
    ast.TypeDeclaration,
    ast.Datatype,
    ast.Function,
    ast.Instance,
    ast.Group,
)
_INNER = (ast.Clause, ast.Assignment, ast.Call, ast.Havoc, ast.Branching, ast.For)


def elements_of(source: Source, is_checked: bool) -> Iterator[Element]:
    for module in parse(source).modules:
        for node in (module, *module.declarations, *module.find_all(*_INNER)):
            names = ast.names_declared_by(node)
            yield Element(", ".join(names), node.location, is_checked, is_declaration=isinstance(node, _DECLARATIONS))
