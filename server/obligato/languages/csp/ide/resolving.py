"""Finds the declaration of each name in a model."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from obligato.core.names import Declaration, SymbolKind
from obligato.core.source import Source, Span
from obligato.syntax.tree_names import Resolution, Table, declared
from obligato.syntax.trees import Node

_KINDS_BY_RULE = {
    "define": SymbolKind.CONSTANT,
    "macro": SymbolKind.FUNCTION,
    "variable": SymbolKind.VARIABLE,
    "channel": SymbolKind.FIELD,
    "definition": SymbolKind.COMPONENT,
}
_NAMING_A_GLOBAL = ("reference", "reaches", "send", "receive", "call", "alphabet")


class Resolver(Resolution):
    """A resolver notes each use of a name. Its recursion is as deep as the tree, which the parser limits."""

    def __init__(self, declarations: Sequence[Node], sources: Mapping[str, Source]) -> None:
        super().__init__(sources)
        self.outline = [symbol for node in declarations for symbol in self._declarations(node)]
        self.globals = {symbol.name: symbol for symbol in reversed(self.outline) if symbol.sort is not SymbolKind.LABEL}
        self.events: dict[str, Declaration] = {}
        """An event has no declaration, so its first prefix stands for one."""
        for node in declarations:
            for event in (part[0] for part in node.walk() if part.kind == "prefix"):
                if event[0].text not in self.events:
                    self.events[event[0].text] = declared(
                        event[0], SymbolKind.EVENT, event, f"event {self.text(event)}"
                    )
                    self.globals[node[0].text].children.append(self.events[event[0].text])
        self.definitions = {node[0].text: node for node in reversed(declarations) if node.kind == "definition"}
        self.declared_parameters: dict[Node, Table] = {}

    def _declarations(self, node: Node) -> Iterator[Declaration]:
        if node.kind == "enum":
            for number, member in enumerate(node[0].children):
                yield self.declare(member, SymbolKind.MEMBER, member, f"{member.text} = {number}")
        elif node.kind == "assertion":
            whole = Node("", node.path, node.start, node.end, self.text(node[0], node))
            yield declared(whole, SymbolKind.LABEL, node, "")
        elif node.kind in _KINDS_BY_RULE:
            name = node[1] if node.kind == "variable" else node[0]
            header = (node[1] or name) if node.kind == "definition" else node
            declaration = self.declare(name, _KINDS_BY_RULE[node.kind], node, self.text(node, header))
            declaration.parameters = [
                self.text(part) for parts in node.of_kind("parameters", "names") for part in parts.children
            ]
            yield declaration

    def each(self, nodes: Iterable[Node | None], bound: Table) -> None:
        for node in filter(None, nodes):
            self._visit(node, bound)

    def _visit(self, node: Node, bound: Table, is_write: bool = False) -> None:
        children, first = node.children, node.children[0] if node.children else None
        if node.kind in ("name", "method"):
            self.note(node[0], bound.get(node[0].text) or self.globals.get(node[0].text), is_write)
        elif node.kind in _NAMING_A_GLOBAL:
            self.note(node[0], self.globals.get(node[0].text))
        elif node.kind == "event":
            self._event(node[0], node)
        elif node.kind == "proposition":
            self._proposition(node[0], len(children) == 2)
        elif node.kind == "literal" and node[0].kind == "STRING":
            self._quoted(node[0])
        elif node.kind in ("assignment", "increment"):
            self._visit(node[0], bound, is_write=True)
            children = children[1:]
        elif node.kind == "assertion" and node[1].kind == "refines":
            process, specification = (self.globals.get(part[0].text) for part in (node[0], node[1][1]))
            if process and specification and specification not in (process, *process.parents):
                process.parents.append(specification)
        if node.kind == "block":
            self._block(node, bound)
        elif node.kind == "receive":
            self._receive(node, bound)
        elif node.kind == "alphabet" and first and first.text in self.definitions:
            self.each(children, self._parameters(self.definitions[first.text]))
        else:
            self.each((child for child in children if child and child.kind != "indices"), self._binding(node, bound))

    def _event(self, name: Node, whole: Node) -> None:
        """Note the use of an event, or declare it if it is new. A set of events can name a channel too."""
        symbol = self.globals.get(name.text)
        channel = symbol if symbol and symbol.sort is SymbolKind.FIELD else None
        if not self.note(name, channel or self.events.get(name.text)):
            self.events[name.text] = self.declare(name, SymbolKind.EVENT, whole, f"event {name.text}")

    def _proposition(self, name: Node, is_plain: bool) -> None:
        symbol = self.globals.get(name.text)
        if is_plain and symbol and symbol.sort in (SymbolKind.CONSTANT, SymbolKind.MEMBER, SymbolKind.VARIABLE):
            self.note(name, symbol)
        else:
            self._event(name, name)

    def _quoted(self, string: Node) -> None:
        for index, word in enumerate(self.words(string.path, Span(string.start + 1, string.end - 1))):
            if index:
                self.note(word, self.globals.get(word.text))
            else:
                self._event(word, word)

    def _parameters(self, node: Node) -> Table:
        """Return the parameters of a process or macro. They are declared once, though an `#alphabet` sees them too."""
        if node not in self.declared_parameters:
            parts = [part for parts in node.of_kind("parameters", "names") for part in parts.children]
            names = [(part[0] if part.children else part, part) for part in parts]
            own = [
                self.declare(name, SymbolKind.PARAMETER, name, f"parameter {self.text(part)}", node[0].text)
                for name, part in names
            ]
            self.declared_parameters[node] = self.extended({}, own, node)
        return self.declared_parameters[node]

    def _binding(self, node: Node, bound: Table) -> Table:
        """Return the names that are bound inside the node."""
        if node.kind in ("definition", "macro"):
            return self._parameters(node)
        for index in (index for indices in node.of_kind("indices") for index in indices.children):
            self._visit(index[1], bound)
            bound = self.extended(bound, [self.declare(index[0], SymbolKind.PARAMETER, index, self.text(index))], node)
        return bound

    def _block(self, node: Node, bound: Table) -> None:
        for child in node.children:
            self._visit(child, bound)
            if child.kind == "local":
                local = self.declare(child[0], SymbolKind.VARIABLE, child, self.text(child))
                bound = self.extended(bound, [local], Node("", node.path, child.end, node.end))

    def _receive(self, node: Node, bound: Table) -> None:
        """Resolve an input. A name that means nothing yet is bound to what arrives, and any other must match it."""
        self.each(node.of_kind("subscripts"), bound)
        for part in node.of_kind("parts")[0].children:
            name = part[0] if part.kind == "name" and len(part.children) == 1 else None
            if name and name.text not in bound and name.text not in self.globals:
                received = self.declare(name, SymbolKind.PARAMETER, name, f"{name.text}, received on {node[0].text}")
                bound = self.extended(bound, [received], node)
            else:
                self._visit(part, bound)
        self.each((child for child in node.children if child and child.kind not in ("subscripts", "parts")), bound)
