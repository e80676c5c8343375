"""Finds the declaration of each name in a model."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from obligato.core.names import Declaration, SymbolKind
from obligato.core.source import Source, Span
from obligato.languages.csp.syntax import ast
from obligato.syntax.tree_names import Resolution, Table, declared
from obligato.syntax.trees import Node, Rule

_KINDS_BY_RULE: dict[type[ast.Named], SymbolKind] = {
    ast.Define: SymbolKind.CONSTANT,
    ast.Macro: SymbolKind.FUNCTION,
    ast.Variable: SymbolKind.VARIABLE,
    ast.Channel: SymbolKind.FIELD,
    ast.Definition: SymbolKind.COMPONENT,
}


class Resolver(Resolution):
    """A resolver notes each use of a name. Its recursion is as deep as the tree, which the parser limits."""

    def __init__(self, declarations: Sequence[Node], sources: Mapping[str, Source]) -> None:
        super().__init__(sources)
        self.outline = [symbol for node in declarations for symbol in self._declarations(node)]
        self.globals = {symbol.name: symbol for symbol in reversed(self.outline) if symbol.kind is not SymbolKind.LABEL}
        self.events: dict[str, Declaration] = {}
        """An event has no declaration, so its first prefix stands for one."""
        definitions = [node for node in declarations if isinstance(node, ast.Definition)]
        for node in definitions:
            for event in (prefix.event for prefix in node.find_all(ast.Prefix)):
                if event.name.text not in self.events:
                    declaration = declared(event.name, SymbolKind.EVENT, event, f"event {self.text(event)}")
                    self.events[event.name.text] = declaration
                    self.globals[node.name.text].children.append(declaration)
        self.definitions = {node.name.text: node for node in reversed(definitions)}
        self.declared_parameters: dict[Node, Table] = {}

    def _declarations(self, node: Node) -> Iterator[Declaration]:
        if isinstance(node, ast.Enum):
            for number, member in enumerate(node.members):
                yield self.declare(member, SymbolKind.MEMBER, member, f"{member.text} = {number}")
        elif isinstance(node, ast.Assertion):
            whole = Node("", node.path, node.start, node.end, self.text(node.process, node))
            yield declared(whole, SymbolKind.LABEL, node, "")
        elif isinstance(node, ast.Named):
            header = (node.parameter_list or node.name) if isinstance(node, ast.Definition) else node
            declaration = self.declare(node.name, _KINDS_BY_RULE[type(node)], node, self.text(node, header))
            if isinstance(node, ast.Definition | ast.Macro):
                declaration.parameters = [self.text(part) for part in node.parameters]
            yield declaration

    def each(self, nodes: Iterable[Node | None], bound: Table) -> None:
        for node in filter(None, nodes):
            self._visit(node, bound)

    def _visit(self, node: Node, bound: Table, is_write: bool = False) -> None:
        self._note_own_name(node, bound, is_write)
        match node:
            case ast.Update():
                self._visit(node.target, bound, is_write=True)
                self.each((part for part in node.children if part is not node.target), bound)
            case ast.Block():
                self._block(node, bound)
            case ast.Receive():
                self._receive(node, bound)
            case ast.Alphabet() if node.process.text in self.definitions:
                self._visit(node.events, self._parameters(self.definitions[node.process.text]))
            case _:
                parts = [part for part in node.of_kind(Rule) if not isinstance(part, ast.Indices)]
                self.each(parts, self._binding(node, bound))

    def _note_own_name(self, node: Node, bound: Table, is_write: bool) -> None:
        """Note the name that the node itself uses, if it uses one."""
        match node:
            case ast.Name(token=name) | ast.Method(owner=name):
                self.note(name, bound.get(name.text) or self.globals.get(name.text), is_write)
            case (
                ast.Reference(name=name)
                | ast.Reaches(name=name)
                | ast.Call(name=name)
                | ast.Communication(channel=name)
                | ast.Alphabet(process=name)
            ):
                self.note(name, self.globals.get(name.text))
            case ast.Event():
                self._event(node.name, node)
            case ast.Proposition():
                self._proposition(node.name, not node.suffixes)
            case ast.Literal() if node.token.kind == "STRING":
                self._quoted(node.token)
            case ast.Assertion(claim=ast.Refines() as claim):
                process = self.globals.get(node.process.name.text)
                specification = self.globals.get(claim.specification.name.text)
                if process and specification and specification not in (process, *process.parents):
                    process.parents.append(specification)

    def _event(self, name: Node, whole: Node) -> None:
        """Note the use of an event, or declare it if it is new. A set of events can name a channel too."""
        symbol = self.globals.get(name.text)
        channel = symbol if symbol and symbol.kind is SymbolKind.FIELD else None
        if not self.note(name, channel or self.events.get(name.text)):
            self.events[name.text] = self.declare(name, SymbolKind.EVENT, whole, f"event {name.text}")

    def _proposition(self, name: Node, is_plain: bool) -> None:
        symbol = self.globals.get(name.text)
        if is_plain and symbol and symbol.kind in (SymbolKind.CONSTANT, SymbolKind.MEMBER, SymbolKind.VARIABLE):
            self.note(name, symbol)
        else:
            self._event(name, name)

    def _quoted(self, string: Node) -> None:
        for index, word in enumerate(self.words(string.path, Span(string.start + 1, string.end - 1))):
            if index:
                self.note(word, self.globals.get(word.text))
            else:
                self._event(word, word)

    def _parameters(self, node: ast.Definition | ast.Macro) -> Table:
        """Return the parameters of a process or macro. They are declared once, though an `#alphabet` sees them too."""
        if node not in self.declared_parameters:
            names = [(part.name if isinstance(part, ast.Parameter) else part, part) for part in node.parameters]
            own = [
                self.declare(name, SymbolKind.PARAMETER, name, f"parameter {self.text(part)}", node.name.text)
                for name, part in names
            ]
            self.declared_parameters[node] = self.extended({}, own, node)
        return self.declared_parameters[node]

    def _binding(self, node: Node, bound: Table) -> Table:
        """Return the names that are bound inside the node."""
        if isinstance(node, ast.Definition | ast.Macro):
            return self._parameters(node)
        for index in (index for indices in node.of_kind(ast.Indices) for index in indices.items):
            self._visit(index.domain, bound)
            bound = self.extended(
                bound, [self.declare(index.name, SymbolKind.PARAMETER, index, self.text(index))], node
            )
        return bound

    def _block(self, node: ast.Block, bound: Table) -> None:
        for child in node.statements:
            self._visit(child, bound)
            if isinstance(child, ast.Local):
                local = self.declare(child.name, SymbolKind.VARIABLE, child, self.text(child))
                bound = self.extended(bound, [local], Node("", node.path, child.end, node.end))

    def _receive(self, node: ast.Receive, bound: Table) -> None:
        """Resolve an input. A name that means nothing yet is bound to what arrives, and any other must match it."""
        self.each(node.subscripts, bound)
        for part in node.fields:
            name = ast.plain_name_in(part)
            if name and name.text not in bound and name.text not in self.globals:
                received = self.declare(
                    name, SymbolKind.PARAMETER, name, f"{name.text}, received on {node.channel.text}"
                )
                bound = self.extended(bound, [received], node)
            else:
                self._visit(part, bound)
        self.each((node.test, node.block, node.then), bound)
