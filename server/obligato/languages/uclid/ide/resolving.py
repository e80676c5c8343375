"""Finds the declaration of each name in a module."""

import re
from collections.abc import Iterable, Sequence

from obligato.core.names import Declaration, SymbolKind
from obligato.core.source import Span
from obligato.languages.uclid.ide.declarations import Declarations, Meaning
from obligato.languages.uclid.semantics import types
from obligato.languages.uclid.semantics.program import TEMPORAL_BY_NAME
from obligato.languages.uclid.semantics.types import UNKNOWN
from obligato.languages.uclid.syntax import ast
from obligato.syntax.tree_names import Table
from obligato.syntax.trees import Node, Rule

_LONGEST_CHAIN = 400
_CHAIN = re.compile(r"[^\W\d]\w*'?(?:\[[^]\[]*\]|\s*\.\s*\w+)*(?=\s*\.\s*\Z)")
_LINK = re.compile(r"\[[^]]*\]|[^\W\d]\w*")


class Resolver:
    """Notes each use of a name in one module. Its recursion is as deep as the tree, which the parser limits."""

    def __init__(self, known: Declarations, module: str) -> None:
        self.known, self.module, self.globals = known, module, known.globals_of(module)
        self.results: dict[str, tuple[Declaration, Table]] = {}
        self.procedures: dict[str, Table] = {}

    def _find(self, name: str, bound: Table) -> Declaration | None:
        return bound.get(name) or self.globals.get(name) or self.known.modules.get(name)

    def _name(self, token: Node, bound: Table, is_write: bool = False) -> Meaning:
        return self.known.meaning(self.known.note(token, self._find(token.text, bound), is_write))

    def _member(self, whole: Meaning, token: Node) -> Meaning:
        return self.known.meaning(self.known.note(token, self.known.members_of(whole).get(token.text)))

    def each(self, nodes: Iterable[Node | None], bound: Table) -> None:
        for node in filter(None, nodes):
            self._visit(node, bound)

    def _visit(self, node: Node, bound: Table, is_write: bool = False) -> Meaning:
        """Note the names in the node, and return its type.

        The type is known only as far as is needed to tell which record a field belongs to.
        """
        if not isinstance(node, Rule):
            return UNKNOWN
        match node:
            case ast.Name():
                return self._name(node.token, bound, is_write)
            case ast.Primed() if node.variable.kind == "NAME":
                return self._name(node.variable, bound, is_write)
            case ast.Havoc():
                return self._name(node.name, bound, is_write=True)
            case ast.Member():
                return self._member(self._visit(node.whole, bound, is_write), node.name)
            case ast.Update(field=ast.Name() as field):
                whole = self._visit(node.whole, bound)
                self._member(whole, field.token)
                self._visit(node.value, bound)
                return whole
            case ast.Bracketed():
                return self._visit(node.inner, bound, is_write)
            case ast.Select() | ast.Store() | ast.Slice() | ast.Trace() | ast.Primed():
                whole = self._visit(node.whole, bound, is_write)
                self.each((part for part in node.children if part is not node.whole), bound)
                return whole.element if isinstance(node, ast.Select) and isinstance(whole, types.Array) else whole
            case ast.Application():
                return self._application(node, bound)
            case ast.Conditional():
                self._visit(node.condition, bound)
                meaning = self._visit(node.then, bound)
                self._visit(node.otherwise, bound)
                return meaning
            case ast.ConstantArray():
                self.each(node.children, bound)
                return self.known.type_in(self.module, node.type)
            case ast.ConstantRecord():
                return self._constant_record(node, bound)
            case ast.Targets():
                for target in node.items:
                    self._visit(target, bound, is_write=True)
            case ast.Broken():
                self.words(node.path, node.location.span, bound)
            case ast.Command():
                self._command(node)
            case _:
                self._references(node)
                self._binder(node, bound)
        return UNKNOWN

    def _application(self, node: ast.Application, bound: Table) -> Meaning:
        head = ast.name_in(node.function)
        declaration = self._find(head, bound)
        is_built_in = (
            not declaration
            or declaration.kind is SymbolKind.COMPONENT
            or (head in TEMPORAL_BY_NAME and declaration.kind is SymbolKind.MEMBER and not declaration.parameters)
        )
        result = UNKNOWN if head and is_built_in else self._visit(node.function, bound)
        arguments = [self._visit(argument, bound) for argument in node.arguments]
        if isinstance(result, types.Array) and result.is_map:
            return result.element
        return arguments[0] if head and is_built_in and arguments else result

    def _constant_record(self, node: ast.ConstantRecord, bound: Table) -> Meaning:
        self.each((part.value for part in node.fields), bound)
        names = tuple(part.name.text for part in node.fields)
        known, record = self.known, types.Record(names, (UNKNOWN,) * len(names))
        # The types of its values are not known here, so it belongs to every record with these fields.
        for fields in known.records_with(names) or [known.shapes.setdefault(record, {})]:
            for part in node.fields:
                if not known.note(part.name, fields.get(part.name.text)):
                    fields[part.name.text] = known.declare(part.name, SymbolKind.FIELD, part, known.text(part))
        return record

    def _references(self, node: Node) -> None:
        """Note the names that no local variable can hide."""
        known = self.known
        match node:
            case ast.AnyImport() | ast.Instance():
                known.note(node.module, known.modules.get(node.module.text))
                for port in node.of_kind(ast.Port):
                    self._member(node.module.text, port.name)
            case ast.NamedType() if node.module:
                self._member(self._name(node.module, known.modules), node.name)
            case ast.NamedType() | ast.Step() | ast.Paste() | ast.AssignMacro() | ast.GrammarUse():
                self._name(node.name, {})
            case ast.Callee():
                first, *others = (*node.instances, node.name)
                whole = self._name(first, {})
                for name in others:
                    whole = self._member(whole, name)
            case ast.Modifies():
                for name in node.names:
                    self._name(name, {})

    def _binder(self, node: Node, bound: Table) -> None:
        """Visit the children of the node, with any local names that it declares."""
        known, module, own = self.known, self.module, list[Declaration]()
        outside: Sequence[Node] = ()
        if isinstance(node, ast.Signature | ast.Procedure | ast.Quantified | ast.Lambda):
            groups = [group for parameters in node.of_kind(ast.Parameters) for group in parameters.groups]
            own = known.typed(groups, SymbolKind.PARAMETER, module)
            own += [self._index(part.name, part.type) for part in node.of_kind(ast.Production)]
        elif isinstance(node, ast.Block):
            own = known.typed(node.locals, SymbolKind.VARIABLE, module, "var")
        elif isinstance(node, ast.For):
            own = [self._index(node.index.name, node.index.type if isinstance(node.index, ast.TypedIndex) else None)]
            outside = (node.index, node.low, node.high)
        elif isinstance(node, ast.FiniteQuantified):
            own = [self._index(node.name, node.type)]
            self._name(node.group, bound)
        elif isinstance(node, ast.GrammarUse):
            for name in node.arguments:
                self._name(name, bound)
        inner = known.extended(bound, own, node) if own else bound
        if isinstance(node, ast.Procedure):
            self.procedures[node.name.text] = inner
        for child in filter(None, node.children):
            self._visit(child, bound if child in outside else inner)

    def _index(self, name: Node, type_: Node | None) -> Declaration:
        text = name.text + (f" : {self.known.text(type_)}" if type_ else "")
        return self.known.enter(name, SymbolKind.PARAMETER, name, text, self.module, type_)

    def _command(self, node: ast.Command) -> None:
        """Note the names in a command. A trace of a procedure can show its parameters."""
        known, head, bound = self.known, node.head, dict[str, Declaration]()
        arguments = node.arguments
        if isinstance(head, ast.Labelled):
            procedure = ast.name_in(arguments[0]) if arguments else ""
            result = known.declare(head.label, SymbolKind.VARIABLE, node, known.text(node), self.module)
            self.results[head.label.text] = result, self.procedures.get(procedure, {})
        elif isinstance(head, ast.OnResult) and head.result.text in self.results:
            result, parameters = self.results[head.result.text]
            known.note(head.result, result)
            bound |= parameters
        # A property that has the name of an imported constant is kept under that name and a space.
        self.each(
            [node.option_list],
            {
                name.strip(): declaration
                for name, declaration in self.globals.items()
                if declaration.kind is SymbolKind.LABEL
            },
        )
        self.each(arguments, bound)

    def words(self, path: str, span: Span, bound: Table) -> None:
        """Note the names in text that has no parse tree."""
        for word in self.known.words(path, span):
            table = self.after_dot(path, word.start, bound)
            self.known.note(word, self._find(word.text, bound) if table is None else table.get(word.text))

    def after_dot(self, path: str, offset: int, bound: Table) -> Table | None:
        """Return what a word at the offset can be a member of, or None if no dot comes before it."""
        before = self.known.sources[path].text[max(offset - _LONGEST_CHAIN, 0) : offset]
        if not before.rstrip().endswith("."):
            return None
        chain = _CHAIN.search(before)
        first, *links = _LINK.findall(chain[0]) if chain else [""]
        whole = self.known.meaning(self._find(first, bound))
        for link in links:
            if link.startswith("["):
                whole = whole.element if isinstance(whole, types.Array) else UNKNOWN
            else:
                whole = self.known.meaning(self.known.members_of(whole).get(link))
        return self.known.members_of(whole)
