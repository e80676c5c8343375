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
from obligato.languages.uclid.syntax import ast
from obligato.syntax.tree_names import Resolution, Table
from obligato.syntax.trees import Node

_SYMBOL_KINDS: dict[type[Node], SymbolKind] = {
    **dict.fromkeys((ast.Function, ast.Define, ast.Synthesis, ast.Oracle, ast.Macro, ast.Grammar), SymbolKind.FUNCTION),
    **dict.fromkeys((ast.TypeDeclaration, ast.Datatype), SymbolKind.TYPE),
    ast.Procedure: SymbolKind.EVENT,
    ast.Instance: SymbolKind.VARIABLE,
    ast.Group: SymbolKind.CONSTANT,
}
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
        self, name: Node, kind: SymbolKind, whole: Node, text: str, module: str, type_: Node | None
    ) -> Declaration:
        declaration = self.at[name.location] = self.declare(name, kind, whole, text, module)
        if type_:
            self.meanings[declaration] = partial(self.type_in, module, type_)
        return declaration

    def typed(
        self, groups: Sequence[ast.TypedNames], kind: SymbolKind, module: str, role: str = ""
    ) -> list[Declaration]:
        """Declare the names of some groups of parameters, fields or variables."""
        return [
            self.enter(name, kind, name, f"{role} {name.text} : {self.text(group.type)}".lstrip(), module, group.type)
            for group in groups
            for name in group.names
        ]

    def _module(self, node: ast.Module) -> Declaration:
        name = node.name.text
        declaration = self.declare(node.name, SymbolKind.COMPONENT, node, f"module {name}")
        first = self.modules.setdefault(name, declaration)
        if first is not declaration:
            declaration.originals.append(first)
        if name == self.lowered.model.main:
            declaration.fixed = "obligato.toml names it as the main module"
        self.meanings[declaration] = partial(str, name)
        declared = {part: list(self._declarations(part, name)) for part in node.declarations}
        declaration.children = [child for children in declared.values() for child in children]
        needed = (part.module.text for part in node.declarations if isinstance(part, ast.AnyImport | ast.Instance))
        declaration.parents = [
            self.modules[other] for other in dict.fromkeys(needed) if other in self.modules and other != name
        ]
        for outer in (*node.declarations, *node.of_kind(ast.Control)):
            parts = [part for inner in outer.find_all(ast.AnyType) for part in self._parts_of(inner, name)]
            for holder in declared.get(outer, ()):
                if holder.kind is SymbolKind.TYPE:
                    holder.children += parts
        return declaration

    def _declarations(self, node: Node, module: str) -> Iterator[Declaration]:
        if isinstance(node, ast.Variables | ast.LiteralConstant):
            kind = SymbolKind.CONSTANT if node.keyword.text == "const" else SymbolKind.VARIABLE
            rest = self.text(node.type, node)
            for name in node.names:
                whole = node if len(node.names) == 1 else name
                yield self.enter(name, kind, whole, f"{node.keyword.text} {name.text} : {rest}", module, node.type)
        elif isinstance(node, ast.Claim) and node.label:
            yield self.enter(node.label, SymbolKind.LABEL, node, self.text(node), module, None)
        elif isinstance(node, ast.Named):
            yield self._named(node, module)

    def _named(self, node: ast.Named, module: str) -> Declaration:
        header: Node = node
        if isinstance(node, ast.Procedure):
            header = node.signature_end
        elif isinstance(node, ast.Macro):
            header = node.name
        type_ = None
        if isinstance(node, ast.Signature | ast.Group) and not isinstance(node, ast.Grammar):
            type_ = node.type
        declaration = self.enter(node.name, _SYMBOL_KINDS[type(node)], node, self.text(node, header), module, type_)
        match node:
            case ast.Signature() | ast.Procedure():
                declaration.parameters = self._signature(node.parameters)
            case ast.Instance():
                self.meanings[declaration] = partial(str, node.module.text)
            case ast.TypeDeclaration(type=None):
                self._tie(("type", node.name.text), [declaration])
            case ast.Datatype():
                declaration.children = [self._constructor(one, declaration, module) for one in node.constructors]
        return declaration

    def _signature(self, groups: Sequence[ast.Parameter]) -> list[str]:
        return [f"{name.text} : {self.text(group.type)}" for group in groups for name in group.names]

    def _constructor(self, node: ast.Constructor, datatype: Declaration, module: str) -> Declaration:
        declaration = self.enter(node.name, SymbolKind.MEMBER, node, self.text(node), module, None)
        declaration.parameters = self._signature(node.fields)
        declaration.children = self.typed(node.fields, SymbolKind.FIELD, module)
        self.meanings[declaration] = partial(types.Datatype, datatype.name, "")
        self._tie(("datatype", datatype.name), declaration.children)
        return declaration

    def _parts_of(self, node: Node, module: str) -> list[Declaration]:
        """Declare and return the members of an enum, or the fields of a record."""
        if isinstance(node, ast.EnumType):
            parts = [
                self.enter(n, SymbolKind.MEMBER, n, f"{n.text} : {self.text(node)}", module, None) for n in node.members
            ]
        elif isinstance(node, ast.RecordType):
            parts = [
                self.enter(part.name, SymbolKind.FIELD, part, self.text(part), module, part.type)
                for part in node.fields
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
