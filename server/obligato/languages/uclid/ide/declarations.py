"""What the modules of one model declare, and the types of those things."""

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

SORTS = {
    **dict.fromkeys(("function", "define", "synthesis", "oracle", "macro", "grammar"), SymbolKind.FUNCTION),
    **dict.fromkeys(("property", "hyperinvariant", "axiom", "hyperaxiom"), SymbolKind.LABEL),
    **dict.fromkeys(("type_declaration", "datatype"), SymbolKind.TYPE),
    "procedure": SymbolKind.EVENT,
    "instance": SymbolKind.VARIABLE,
    "group": SymbolKind.CONSTANT,
}
# Where each kind of declaration has the type of its value.
TYPE_AT = {"function": 2, "define": 2, "synthesis": 2, "oracle": 3, "group": 1}
Meaning = Type | str
"""A type, or the name of a module."""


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
        self.outline = [self.module(node) for node in lowered.modules]

    def type_in(self, module: str, node: Node) -> Type:
        scope: Scope = copy(self.lowered.scopes[module])
        scope.findings = replace(scope.findings, problems=[], missing_modules=[])
        return scope.type(node, of_define=True)

    def meaning(self, found: Declaration | None) -> Meaning:
        return self.meanings[found]() if found in self.meanings else UNKNOWN

    def enter(
        self, name: Node, sort: SymbolKind, whole: Node, text: str, module: str, type_: Node | None
    ) -> Declaration:
        found = self.at[name.location] = self.declare(name, sort, whole, text, module)
        if type_:
            self.meanings[found] = partial(self.type_in, module, type_)
        return found

    def typed(self, groups: Sequence[Node], sort: SymbolKind, module: str, role: str = "") -> list[Declaration]:
        """Each group ends in some names and their type."""
        return [
            self.enter(name, sort, name, f"{role} {name.text} : {self.text(group[-1])}".lstrip(), module, group[-1])
            for group in groups
            for name in group[-2].children
        ]

    def module(self, node: Node) -> Declaration:
        name = node[0].text
        found = self.declare(node[0], SymbolKind.COMPONENT, node, f"module {name}")
        found.originals += {self.modules.setdefault(name, found)} - {found}
        found.fixed = "obligato.toml names it as the main module" * (name == self.lowered.model.main)
        self.meanings[found] = partial(str, name)
        found.children = [child for part in node[1].children for child in self.declarations(part, name)]
        needed = (
            part.of_kind("NAME")[-1].text for part in node[1].children if part.kind.startswith(("import_", "instance"))
        )
        found.parents = [
            self.modules[other] for other in dict.fromkeys(needed) if other in self.modules and other != name
        ]
        for part in node.walk():
            if parts := self.parts_of(part, name):
                holder = next((child for child in found.children if child.extent.encloses(part.location)), None)
                if holder and holder.sort is SymbolKind.TYPE:
                    holder.children += parts
        return found

    def declarations(self, node: Node, module: str) -> Iterator[Declaration]:
        if node.kind in ("variables", "literal_constant"):
            sort, rest = (
                SymbolKind.CONSTANT if node[0].text == "const" else SymbolKind.VARIABLE,
                self.text(node[2], node),
            )
            for name in node[1].children:
                whole = node if len(node[1].children) == 1 else name
                yield self.enter(name, sort, whole, f"{node[0].text} {name.text} : {rest}", module, node[2])
        elif node.kind in SORTS and (names := node.of_kind("NAME")):
            header = (node[3] or node[2]) if node.kind == "procedure" else node[0] if node.kind == "macro" else node
            type_ = node[TYPE_AT[node.kind]] if node.kind in TYPE_AT else None
            name = names[node.kind == "oracle"]
            yield (found := self.enter(name, SORTS[node.kind], node, self.text(node, header), module, type_))
            found.parameters = self.signature(node)
            if node.kind == "instance":
                self.meanings[found] = partial(str, node[1].text)
            elif node.kind == "type_declaration" and not node[1]:
                self.tie(("type", name.text), [found])
            found.children = [self.constructor(one, found, module) for one in node.of_kind("constructor")]

    def signature(self, node: Node) -> list[str]:
        groups = [group for parameters in node.of_kind("parameters")[:1] for group in parameters.children]
        return [f"{name.text} : {self.text(group[1])}" for group in groups for name in group[0].children]

    def constructor(self, node: Node, datatype: Declaration, module: str) -> Declaration:
        found = self.enter(node[0], SymbolKind.MEMBER, node, self.text(node), module, None)
        found.parameters, found.children = self.signature(node), self.typed(node[1].children, SymbolKind.FIELD, module)
        self.meanings[found] = partial(types.Datatype, datatype.name, "")
        self.tie(("datatype", datatype.name), found.children)
        return found

    def parts_of(self, node: Node, module: str) -> list[Declaration]:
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
        self.tie(self.type_in(module, node), parts)
        return parts

    def tie(self, shape: Hashable, parts: Sequence[Declaration]) -> None:
        known = self.shapes.setdefault(shape, {})
        for part in parts:
            part.originals += {known.setdefault(part.name, part)} - {part}

    def globals_of(self, module: str) -> Table:
        if module not in self.tables:
            table = self.tables[module] = {}
            for name, symbol in self.lowered.scopes[module].symbols.items() if module in self.lowered.scopes else ():
                members = self.shapes.get(symbol.meaning, {}) if symbol.kind == "member" else {}
                if found := members.get(name) if symbol.kind == "member" else self.at.get(symbol.node.location):
                    table[name] = found
        return self.tables[module]

    def records_with(self, names: tuple[str, ...]) -> list[dict[str, Declaration]]:
        return [own for shape, own in self.shapes.items() if isinstance(shape, types.Record) and shape.names == names]

    def members_of(self, meaning: Meaning) -> Table:
        if isinstance(meaning, str):
            return self.globals_of(meaning)
        if isinstance(meaning, types.Record):
            return self.shapes.get(meaning) or next(iter(self.records_with(meaning.names)), {})
        return self.shapes.get(("datatype", meaning.name), {}) if isinstance(meaning, types.Datatype) else {}
