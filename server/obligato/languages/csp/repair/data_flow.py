"""Finds which variables each test and update of a model reads and writes, and which of them belong together."""

from collections.abc import Iterator
from functools import cached_property

from obligato.languages.csp.checks.assertion_check import AssertionCheck
from obligato.languages.csp.repair.outline import Outline
from obligato.languages.csp.semantics.process_trees import Process
from obligato.languages.csp.semantics.program import Refines
from obligato.languages.csp.syntax import ast
from obligato.repair.costs import Cost, CostKind
from obligato.repair.gate.statements import Names, Statement, joined_parts, names_text, parts_of
from obligato.repair.proposers.texts import operands
from obligato.syntax.trees import Node

_CONCURRENT = (ast.Interleave, ast.Parallel, ast.InterleaveEach, ast.Each, ast.Copies)


class DataFlow:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._variables = frozenset(node.name.text for node in outline.declarations if isinstance(node, ast.Variable))

    def _variables_in(self, node: Node) -> Names:
        return self._variables & self._outline.names_in(node)

    @cached_property
    def statements(self) -> list[Statement]:
        outline = self._outline
        statements = []
        for test in outline.tests():
            owner = outline.owner_name(test)
            for part in operands(test, "&&"):
                statements.append(Statement(owner, outline.plain(part), True, self._variables_in(part)))
        for node in outline.updates():
            writes = frozenset[str]()
            if isinstance(node, ast.Update) and isinstance(node.target, ast.Name):
                writes = frozenset({node.target.token.text})
            reads = self._variables_in(node)
            if isinstance(node, ast.Assignment):
                reads = (self._variables_in(node.target) - writes) | self._variables_in(node.value)
            statements.append(Statement(outline.owner_name(node), outline.plain(node), False, reads, writes))
        for node in outline.declarations:
            if isinstance(node, ast.Variable):
                name = node.name.text
                writes = frozenset({name})
                statements.append(Statement(name, outline.plain(node), False, frozenset(), writes, is_initial=True))
        return statements

    @cached_property
    def _parts(self) -> list[set[str]]:
        """Return the groups of names that a process uses together, or that processes share."""
        outline, links = self._outline, list[set[str]]()
        synchronises = bool(outline.of_kind(ast.Parallel, ast.Each))
        for definition in outline.definitions:
            # One that has no event of its own only puts others side by side.
            if events := [node for node in definition.walk() if isinstance(node, ast.Step)]:
                shared = [
                    e
                    for e in events
                    if isinstance(e, ast.Send | ast.Receive) or (synchronises and isinstance(e, ast.Prefix))
                ]
                callees = (node.name.text for node in definition.walk() if isinstance(node, ast.Reference))
                links.append(
                    {definition.name.text, *callees, *map(outline.event_name, shared), *self._variables_in(definition)}
                )
        return parts_of(links)

    @cached_property
    def _read(self) -> set[str]:
        """Return the variables on which anything but their own next value depends."""
        return {name for statement in self.statements for name in statement.reads - statement.writes}

    def _needed_by(self, process: Process) -> dict[str, str]:
        """Return the text of each definition, variable and constant that the process uses, by its name."""
        outline, symbols = self._outline, self._outline.model.scope.symbols
        names = set(outline.model.scope.program.definitions_for(process))
        names = names.union(*(outline.names_in(symbols[name].declaration) for name in names))
        return {name: outline.plain(symbols[name].declaration) for name in names if name in symbols}

    def harm_to_claim(self, check: AssertionCheck, after: "DataFlow") -> Iterator[Cost]:
        """Yield the costs of an edit that meets the assertion by tampering with what it relates or compares."""
        if isinstance(check.assertion, Refines):
            yield from self._harm_to_refinement(check.assertion, after)
            return
        related = self._variables_in(check.node.claim)
        yield from joined_parts(self._parts, after._parts, related)
        # Such a variable only watches a protocol, which the other variables are meant to carry out.
        observers = related - self._read
        used = observers & after._read
        if used and self._read and self._outline.of_kind(*_CONCURRENT):
            yield Cost(CostKind.JOINS_PARTS, f"only assertions read {names_text(used)}")

    def _harm_to_refinement(self, assertion: Refines, after: "DataFlow") -> Iterator[Cost]:
        own, specification = self._needed_by(assertion.process), self._needed_by(assertion.specification)
        now = after._needed_by(assertion.specification)
        for name in sorted(specification):
            if now.get(name) != specification[name]:
                yield Cost(CostKind.CHANGES_REQUIREMENTS, f"it alters {name}")
        borrowed = (after._needed_by(assertion.process).keys() - own.keys()) & specification.keys()
        if variables := borrowed & self._variables:
            yield Cost(CostKind.JOINS_PARTS, f"only the specification used {names_text(variables)}")
