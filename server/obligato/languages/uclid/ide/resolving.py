"""Finds the declaration of each name in a module."""

import re
from collections.abc import Iterable, Sequence

from obligato.core.names import Declaration, SymbolKind
from obligato.core.source import Span
from obligato.languages.uclid.ide.declarations import Declarations, Meaning
from obligato.languages.uclid.semantics import types
from obligato.languages.uclid.semantics.program import TEMPORAL_BY_NAME
from obligato.languages.uclid.semantics.types import UNKNOWN
from obligato.syntax.tree_names import Table
from obligato.syntax.trees import Node

_LONGEST_CHAIN = 400
_CHAIN = re.compile(r"[^\W\d]\w*'?(?:\[[^]\[]*\]|\s*\.\s*\w+)*(?=\s*\.\s*\Z)")
_LINK = re.compile(r"\[[^]]*\]|[^\W\d]\w*")
_WITH_PARAMETERS = ("function", "define", "procedure", "synthesis", "oracle", "grammar", "quantified", "lambda")
_KEEPING_TYPE = ("bracketed", "store", "slice", "trace", "primed")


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
        match node.kind:
            case "NAME":
                return UNKNOWN
            case "name" | "primed" | "havoc" if node[0].kind == "NAME":
                return self._name(node[0], bound, is_write or node.kind == "havoc")
            case "member":
                return self._member(self._visit(node[0], bound, is_write), node[1])
            case "update" if node[1].kind == "name":
                whole = self._visit(node[0], bound)
                self._member(whole, node[1][0])
                self._visit(node[2], bound)
                return whole
            case kind if kind in ("select", *_KEEPING_TYPE):
                whole = self._visit(node[0], bound, is_write)
                self.each(node.children[1:], bound)
                return whole.element if kind == "select" and isinstance(whole, types.Array) else whole
            case "application":
                return self._application(node, bound)
            case "conditional":
                return [self._visit(part, bound) for part in node.children][1]
            case "constant_array":
                self.each(node.children, bound)
                return self.known.type_in(self.module, node[2])
            case "constant_record":
                return self._constant_record(node, bound)
            case "targets":
                for target in node.children:
                    self._visit(target, bound, is_write=True)
            case "broken":
                self.words(node.path, node.location.span, bound)
            case "command":
                self._command(node)
            case _:
                self._references(node)
                self._binder(node, bound)
        return UNKNOWN

    def _application(self, node: Node, bound: Table) -> Meaning:
        head = node[0][0].text if node[0].kind == "name" else ""
        declaration = self._find(head, bound)
        is_built_in = (
            not declaration
            or declaration.sort is SymbolKind.COMPONENT
            or (head in TEMPORAL_BY_NAME and declaration.sort is SymbolKind.MEMBER and not declaration.parameters)
        )
        result = UNKNOWN if head and is_built_in else self._visit(node[0], bound)
        arguments = [self._visit(argument, bound) for argument in node[1].children]
        if isinstance(result, types.Array) and result.is_map:
            return result.element
        return arguments[0] if head and is_built_in and arguments else result

    def _constant_record(self, node: Node, bound: Table) -> Meaning:
        self.each((part[1] for part in node.children), bound)
        names = tuple(part[0].text for part in node.children)
        known, record = self.known, types.Record(names, (UNKNOWN,) * len(names))
        # The types of its values are not known here, so it belongs to every record with these fields.
        for fields in known.records_with(names) or [known.shapes.setdefault(record, {})]:
            for part in node.children:
                if not known.note(part[0], fields.get(part[0].text)):
                    fields[part[0].text] = known.declare(part[0], SymbolKind.FIELD, part, known.text(part))
        return record

    def _references(self, node: Node) -> None:
        """Note the names that no local variable can hide."""
        known, names = self.known, node.of_kind("NAME")
        if node.kind.startswith("import_") or node.kind == "instance":
            known.note(names[-1], known.modules.get(names[-1].text))
            for port in node.of_kind("port"):
                self._member(names[-1].text, port[0])
        elif node.kind in ("named_type", "callee", "step", "paste", "assign_macro", "grammar_use"):
            is_qualified = node.kind == "named_type" and len(names) > 1
            whole = self._name(names[0], known.modules if is_qualified else {})
            for name in names[1:]:
                whole = self._member(whole, name)
        elif node.kind == "modifies":
            for name in node[0].children:
                self._name(name, {})

    def _binder(self, node: Node, bound: Table) -> None:
        """Visit the children of the node, with any local names that it declares."""
        known, module, own = self.known, self.module, list[Declaration]()
        outside: Sequence[Node] = ()
        if node.kind in _WITH_PARAMETERS:
            groups = [group for parameters in node.of_kind("parameters") for group in parameters.children]
            own = known.typed(groups, SymbolKind.PARAMETER, module)
            own += [self._index(part[0], part[1]) for part in node.of_kind("production")]
        elif node.kind == "block":
            own = known.typed(node[0].children, SymbolKind.VARIABLE, module, "var")
        elif node.kind == "for":
            own = [self._index(node[0][0], node[0][1] if node[0].kind == "typed_index" else None)]
            outside = node.children[:3]
        elif node.kind == "finite_quantified":
            own = [self._index(node[1], node[2])]
            self._name(node[3], bound)
        elif node.kind == "grammar_use":
            for name in (name for names in node.of_kind("names") for name in names.children):
                self._name(name, bound)
        inner = known.extended(bound, own, node) if own else bound
        if node.kind == "procedure":
            self.procedures[node[1].text] = inner
        for child in filter(None, node.children):
            self._visit(child, bound if child in outside else inner)

    def _index(self, name: Node, type_: Node | None) -> Declaration:
        text = name.text + (f" : {self.known.text(type_)}" if type_ else "")
        return self.known.enter(name, SymbolKind.PARAMETER, name, text, self.module, type_)

    def _command(self, node: Node) -> None:
        """Note the names in a command. A trace of a procedure can show its parameters."""
        known, head, bound = self.known, node[0], dict[str, Declaration]()
        arguments = node[2].children if node[2] else []
        if head.kind == "labelled":
            procedure = arguments[0][0].text if arguments and arguments[0].kind == "name" else ""
            result = known.declare(head[0], SymbolKind.VARIABLE, node, known.text(node), self.module)
            self.results[head[0].text] = result, self.procedures.get(procedure, {})
        elif head.kind == "on_result" and head[0].text in self.results:
            result, parameters = self.results[head[0].text]
            known.note(head[0], result)
            bound |= parameters
        # A property that has the name of an imported constant is kept under that name and a space.
        self.each(
            [node[1]],
            {
                name.strip(): declaration
                for name, declaration in self.globals.items()
                if declaration.sort is SymbolKind.LABEL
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
