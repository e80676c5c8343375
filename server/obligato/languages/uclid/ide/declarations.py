"""Collects what the modules of one model declare, and the types of those things."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial

from obligato.core.names import Declaration, SymbolKind
from obligato.core.source import Location, Source
from obligato.languages.uclid.semantics import types
from obligato.languages.uclid.semantics.lowering import Lowered
from obligato.languages.uclid.semantics.scope import Scope
from obligato.languages.uclid.semantics.types import UNKNOWN, Type
from obligato.syntax.tree_names import Resolution, Table
from obligato.syntax.trees import Node

_SYMBOL_KINDS = {
    **dict.fromkeys(("function", "define", "synthesis", "oracle", "macro", "grammar"), SymbolKind.FUNCTION),
    **dict.fromkeys(("property", "hyperinvariant", "axiom", "hyperaxiom"), SymbolKind.LABEL),
    **dict.fromkeys(("type_declaration", "datatype"), SymbolKind.TYPE),
    "procedure": SymbolKind.EVENT,
    "instance": SymbolKind.VARIABLE,
    "group": SymbolKind.CONSTANT,
}
# This says which child of each kind of declaration is the type of its value.
_TYPE_AT = {"function": 2, "define": 2, "synthesis": 2, "oracle": 3, "group": 1}
Meaning = Type | str
"""A meaning is a type, or the name of a module."""


class Declarations(Resolution):
    def __init__(self, lowered: Lowered, sources: Mapping[str, Source]) -> None:
        super().__init__(sources)
        self.lowered = lowered
        self.at: dict[Location, Declaration] = {}
        self.modules: dict[str, Declaration] = {}
        self.meanings: dict[Declaration, Callable[[], Meaning]] = {}
        self.shapes: dict[Hashable, dict[str, Declaration]] = {}
        """Records and enums are the same type wherever they have the same parts, so their parts are the same too."""
        self.tables: dict[str, Table] = {}
        self.outline = [self._module(node) for node in lowered.modules]

    def type_in(self, module: str, node: Node) -> Type:
        """Return the type that the node spells in the module, without reporting its problems again."""
        scope: Scope = copy(self.lowered.scopes[module])
        scope.findings = replace(scope.findings, problems=[], missing_modules=[])
        return scope.type(node, of_define=True)

    def meaning(self, declaration: Declaration | None) -> Meaning:
        return self.meanings[declaration]() if declaration in self.meanings else UNKNOWN

    def enter(
        self, name: Node, sort: SymbolKind, whole: Node, text: str, module: str, type_: Node | None
    ) -> Declaration:
        declaration = self.at[name.location] = self.declare(name, sort, whole, text, module)
        if type_:
            self.meanings[declaration] = partial(self.type_in, module, type_)
        return declaration

    def typed(self, groups: Sequence[Node], sort: SymbolKind, module: str, role: str = "") -> list[Declaration]:
        """Declare the names of some groups, each of which ends in some names and their type."""
        return [
            self.enter(name, sort, name, f"{role} {name.text} : {self.text(group[-1])}".lstrip(), module, group[-1])
            for group in groups
            for name in group[-2].children
        ]

    def _module(self, node: Node) -> Declaration:
        name = node[0].text
        declaration = self.declare(node[0], SymbolKind.COMPONENT, node, f"module {name}")
        first = self.modules.setdefault(name, declaration)
        if first is not declaration:
            declaration.originals.append(first)
        if name == self.lowered.model.main:
            declaration.fixed = "obligato.toml names it as the main module"
        self.meanings[declaration] = partial(str, name)
        declaration.children = [child for part in node[1].children for child in self._declarations(part, name)]
        needed = (
            part.of_kind("NAME")[-1].text for part in node[1].children if part.kind.startswith(("import_", "instance"))
        )
        declaration.parents = [
            self.modules[other] for other in dict.fromkeys(needed) if other in self.modules and other != name
        ]
        for part in node.walk():
            if parts := self._parts_of(part, name):
                holder = next((child for child in declaration.children if child.extent.encloses(part.location)), None)
                if holder and holder.sort is SymbolKind.TYPE:
                    holder.children += parts
        return declaration

    def _declarations(self, node: Node, module: str) -> Iterator[Declaration]:
        if node.kind in ("variables", "literal_constant"):
            sort = SymbolKind.CONSTANT if node[0].text == "const" else SymbolKind.VARIABLE
            rest = self.text(node[2], node)
            for name in node[1].children:
                whole = node if len(node[1].children) == 1 else name
                yield self.enter(name, sort, whole, f"{node[0].text} {name.text} : {rest}", module, node[2])
        elif node.kind in _SYMBOL_KINDS and (names := node.of_kind("NAME")):
            header = node
            if node.kind == "procedure":
                header = node[3] or node[2]
            elif node.kind == "macro":
                header = node[0]
            type_ = node[_TYPE_AT[node.kind]] if node.kind in _TYPE_AT else None
            name = names[1] if node.kind == "oracle" else names[0]
            declaration = self.enter(name, _SYMBOL_KINDS[node.kind], node, self.text(node, header), module, type_)
            yield declaration
            declaration.parameters = self._signature(node)
            if node.kind == "instance":
                self.meanings[declaration] = partial(str, node[1].text)
            elif node.kind == "type_declaration" and not node[1]:
                self._tie(("type", name.text), [declaration])
            declaration.children = [self._constructor(one, declaration, module) for one in node.of_kind("constructor")]

    def _signature(self, node: Node) -> list[str]:
        groups = [group for parameters in node.of_kind("parameters")[:1] for group in parameters.children]
        return [f"{name.text} : {self.text(group[1])}" for group in groups for name in group[0].children]

    def _constructor(self, node: Node, datatype: Declaration, module: str) -> Declaration:
        declaration = self.enter(node[0], SymbolKind.MEMBER, node, self.text(node), module, None)
        declaration.parameters, declaration.children = (
            self._signature(node),
            self.typed(node[1].children, SymbolKind.FIELD, module),
        )
        self.meanings[declaration] = partial(types.Datatype, datatype.name, "")
        self._tie(("datatype", datatype.name), declaration.children)
        return declaration

    def _parts_of(self, node: Node, module: str) -> list[Declaration]:
        """Declare and return the members of an enum, or the fields of a record."""
        if node.kind == "enum_type":
            parts = [
                self.enter(n, SymbolKind.MEMBER, n, f"{n.text} : {self.text(node)}", module, None)
                for n in node[0].children
            ]
        elif node.kind == "record_type":
            parts = [
                self.enter(part[0], SymbolKind.FIELD, part, self.text(part), module, part[1]) for part in node.children
            ]
        else:
            return []
        self._tie(self.type_in(module, node), parts)
        return parts

    def _tie(self, shape: Hashable, parts: Sequence[Declaration]) -> None:
        """Link each part to the first that was declared with its name in a type of the same shape."""
        known = self.shapes.setdefault(shape, {})
        for part in parts:
            first = known.setdefault(part.name, part)
            if first is not part:
                part.originals.append(first)

    def globals_of(self, module: str) -> Table:
        if module not in self.tables:
            table = self.tables[module] = {}
            scope = self.lowered.scopes.get(module)
            symbols = scope.symbols if scope else {}
            for name, symbol in symbols.items():
                if symbol.kind == "member":
                    declaration = self.shapes.get(symbol.meaning, {}).get(name)
                else:
                    declaration = self.at.get(symbol.node.location)
                if declaration:
                    table[name] = declaration
        return self.tables[module]

    def records_with(self, names: tuple[str, ...]) -> list[dict[str, Declaration]]:
        return [own for shape, own in self.shapes.items() if isinstance(shape, types.Record) and shape.names == names]

    def members_of(self, meaning: Meaning) -> Table:
        """Return the names that can follow a dot after something with this meaning."""
        if isinstance(meaning, str):
            return self.globals_of(meaning)
        if isinstance(meaning, types.Record):
            return self.shapes.get(meaning) or next(iter(self.records_with(meaning.names)), {})
        return self.shapes.get(("datatype", meaning.name), {}) if isinstance(meaning, types.Datatype) else {}
