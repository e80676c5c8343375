"""Finds the declaration of each name in a model."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from obligato.core.names import Declaration, SymbolKind
from obligato.core.source import Source, Span
from obligato.syntax.tree_names import Resolution, Table, declared
from obligato.syntax.trees import Node

SORTS = {
    "define": SymbolKind.CONSTANT,
    "macro": SymbolKind.FUNCTION,
    "variable": SymbolKind.VARIABLE,
    "channel": SymbolKind.FIELD,
    "definition": SymbolKind.COMPONENT,
}
NAMING_A_GLOBAL = ("reference", "reaches", "send", "receive", "call", "alphabet")


class Resolver(Resolution):
    """Its recursion is as deep as the tree, which the parser limits."""

    def __init__(self, declarations: Sequence[Node], sources: Mapping[str, Source]) -> None:
        super().__init__(sources)
        self.outline = [found for node in declarations for found in self.declarations(node)]
        self.globals = {found.name: found for found in reversed(self.outline) if found.sort is not SymbolKind.LABEL}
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

    def declarations(self, node: Node) -> Iterator[Declaration]:
        if node.kind == "enum":
            yield from (
                self.declare(n, SymbolKind.MEMBER, n, f"{n.text} = {i}") for i, n in enumerate(node[0].children)
            )
        elif node.kind == "assertion":
            whole = Node("", node.path, node.start, node.end, self.text(node[0], node))
            yield declared(whole, SymbolKind.LABEL, node, "")
        elif node.kind in SORTS:
            name, header = node[node.kind == "variable"], (node[1] or node[0]) if node.kind == "definition" else node
            yield (found := self.declare(name, SORTS[node.kind], node, self.text(node, header)))
            found.parameters = [
                self.text(part) for parts in node.of_kind("parameters", "names") for part in parts.children
            ]

    def each(self, nodes: Iterable[Node | None], bound: Table) -> None:
        for node in filter(None, nodes):
            self.visit(node, bound)

    def visit(self, node: Node, bound: Table, is_write: bool = False) -> None:
        children, first = node.children, node.children[0] if node.children else None
        if node.kind in ("name", "method"):
            self.note(node[0], bound.get(node[0].text) or self.globals.get(node[0].text), is_write)
        elif node.kind in NAMING_A_GLOBAL:
            self.note(node[0], self.globals.get(node[0].text))
        elif node.kind == "event":
            self.event(node[0], node)
        elif node.kind == "proposition":
            self.proposition(node[0], len(children) == 2)
        elif node.kind == "literal" and node[0].kind == "STRING":
            self.quoted(node[0])
        elif node.kind in ("assignment", "increment"):
            self.visit(node[0], bound, is_write=True)
            children = children[1:]
        elif node.kind == "assertion" and node[1].kind == "refines":
            process, specification = (self.globals.get(part[0].text) for part in (node[0], node[1][1]))
            if process and specification and specification not in (process, *process.parents):
                process.parents.append(specification)
        if node.kind == "block":
            self.block(node, bound)
        elif node.kind == "receive":
            self.receive(node, bound)
        elif node.kind == "alphabet" and first and first.text in self.definitions:
            self.each(children, self.parameters(self.definitions[first.text]))
        else:
            self.each((child for child in children if child and child.kind != "indices"), self.binding(node, bound))

    def event(self, name: Node, whole: Node) -> None:
        """A set of events can name a channel too."""
        channel = found if (found := self.globals.get(name.text)) and found.sort is SymbolKind.FIELD else None
        if not self.note(name, channel or self.events.get(name.text)):
            self.events[name.text] = self.declare(name, SymbolKind.EVENT, whole, f"event {name.text}")

    def proposition(self, name: Node, is_plain: bool) -> None:
        found = self.globals.get(name.text)
        if is_plain and found and found.sort in (SymbolKind.CONSTANT, SymbolKind.MEMBER, SymbolKind.VARIABLE):
            self.note(name, found)
        else:
            self.event(name, name)

    def quoted(self, string: Node) -> None:
        for index, word in enumerate(self.words(string.path, Span(string.start + 1, string.end - 1))):
            if index:
                self.note(word, self.globals.get(word.text))
            else:
                self.event(word, word)

    def parameters(self, node: Node) -> Table:
        """Declared once, though an `#alphabet` sees them too."""
        if node not in self.declared_parameters:
            parts = [part for parts in node.of_kind("parameters", "names") for part in parts.children]
            names = [(part[0] if part.children else part, part) for part in parts]
            own = [
                self.declare(n, SymbolKind.PARAMETER, n, f"parameter {self.text(part)}", node[0].text)
                for n, part in names
            ]
            self.declared_parameters[node] = self.extended({}, own, node)
        return self.declared_parameters[node]

    def binding(self, node: Node, bound: Table) -> Table:
        if node.kind in ("definition", "macro"):
            return self.parameters(node)
        for index in (index for indices in node.of_kind("indices") for index in indices.children):
            self.visit(index[1], bound)
            bound = self.extended(bound, [self.declare(index[0], SymbolKind.PARAMETER, index, self.text(index))], node)
        return bound

    def block(self, node: Node, bound: Table) -> None:
        for child in node.children:
            self.visit(child, bound)
            if child.kind == "local":
                local = self.declare(child[0], SymbolKind.VARIABLE, child, self.text(child))
                bound = self.extended(bound, [local], Node("", node.path, child.end, node.end))

    def receive(self, node: Node, bound: Table) -> None:
        """A name that means nothing yet is bound to what arrives. Any other must match it."""
        self.each(node.of_kind("subscripts"), bound)
        for part in node.of_kind("parts")[0].children:
            name = part[0] if part.kind == "name" and len(part.children) == 1 else None
            if name and name.text not in bound and name.text not in self.globals:
                received = self.declare(name, SymbolKind.PARAMETER, name, f"{name.text}, received on {node[0].text}")
                bound = self.extended(bound, [received], node)
            else:
                self.visit(part, bound)
        self.each((child for child in node.children if child and child.kind not in ("subscripts", "parts")), bound)
