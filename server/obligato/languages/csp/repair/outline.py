"""Finds the events, tests and updates in a model's text, and what values its variables are given there."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import TypeVar

from obligato.core.comments import COMMENT
from obligato.languages.csp.checks.model import Model
from obligato.languages.csp.repair.expressions import expression_in, is_comparison
from obligato.languages.csp.semantics.folding import Bindings
from obligato.languages.csp.semantics.lowering import lower
from obligato.languages.csp.semantics.program import Assertion
from obligato.languages.csp.semantics.scope import Scope
from obligato.languages.csp.semantics.trees import walk
from obligato.languages.csp.semantics.value_trees import UNKNOWN, Foreign, LibraryCall, Number, Value
from obligato.languages.csp.semantics.values import ValueLowering
from obligato.languages.csp.syntax import ast
from obligato.repair.functions import InvalidEdit
from obligato.repair.proposers.texts import Namer, Texts
from obligato.syntax.trees import Node

TOKEN = re.compile(rf"{COMMENT}|\w+|[<>=!]=|&&|\|\||\+\+|--|\S")
_Kind = TypeVar("_Kind", bound=Node)


def is_code(declaration: Node) -> bool:
    """Return whether the declaration defines a process or a block."""
    is_block = isinstance(declaration, ast.Abbreviation) and isinstance(declaration.body, ast.Block)
    return is_block or isinstance(declaration, ast.Definition)


class Outline(Texts):
    def __init__(self, model: Model) -> None:
        super().__init__(model.project)
        self.model = model
        self.declarations = model.gathered.declarations
        self.definitions = [node for node in self.declarations if isinstance(node, ast.Definition)]
        self.parents = {
            child: node for root in self.declarations for node in root.walk() for child in node.children if child
        }

    def ancestors(self, node: Node) -> Iterator[Node]:
        """Yield the nodes around this one, from the inside out."""
        while node in self.parents:
            node = self.parents[node]
            yield node

    def owner(self, node: Node) -> Node:
        """Return the declaration that has the node."""
        return [node, *self.ancestors(node)][-1]

    def of_kind(self, *kinds: type[_Kind]) -> list[_Kind]:
        """Return the nodes of these kinds in processes, and in the blocks that `#define` names."""
        return [node for root in filter(is_code, self.declarations) for node in root.find_all(*kinds)]

    def tests(self) -> list[Node]:
        """Return the conditions of the guards, branches, loops and inputs."""
        return [node.test for node in self.of_kind(ast.Tested)]

    def owner_name(self, node: Node) -> str:
        """Return the name of the process or the block that has the node."""
        owner = self.owner(node)
        return owner.name.text if isinstance(owner, ast.Named) else ""

    def updates(self) -> list[Node]:
        """Return the assignments, and the arguments of processes."""
        arguments = (argument for reference in self.of_kind(ast.Reference) for argument in reference.arguments)
        return [*self.of_kind(ast.Update), *arguments]

    def event_name(self, node: Node) -> str:
        if isinstance(node, ast.Communication):
            return node.channel.text
        return node.event.name.text if isinstance(node, ast.Prefix) else "tau"

    def block_of(self, event: Node) -> Node | None:
        return next(iter(event.of_kind(ast.Block)), None)

    @cached_property
    def watched(self) -> dict[Node, str]:
        """Return each event and each other process under a test, with a name that edits to tests and values keep."""
        names: dict[Node, str] = {}
        unique = Namer()
        for root in self.definitions:
            for node in root.walk():
                if isinstance(node, ast.Step):
                    names[node] = unique(f"{self.event_name(node)} in {root.name.text}")
                elif self._is_under_test(node) and not isinstance(node, ast.Guard | ast.Stop | ast.Conditional):
                    branch = node.name.text if isinstance(node, ast.Reference) else "a branch"
                    names[node] = unique(f"{branch} in {root.name.text}")
        return names

    def _is_under_test(self, node: Node) -> bool:
        parent = self.parents.get(node, node)
        is_else = isinstance(parent, ast.Conditional) and node is parent.otherwise
        return is_else or (isinstance(parent, ast.TestedProcess) and node is parent.then)

    @cached_property
    def nodes(self) -> list[Node]:
        """Return the watched nodes. The index of each is its number."""
        return list(self.watched)

    @cached_property
    def instrumented(self) -> tuple[Scope, dict[ast.Assertion, Assertion]]:
        """Return the model lowered so that each move shows which watched nodes it passes through."""
        scope = Scope(frozenset(), watched={node: number for number, node in enumerate(self.nodes)})
        return scope, dict(lower(self.declarations, scope))

    def lowered(self, text: str, bound: Bindings) -> Value | None:
        """Return the expression lowered where these names are bound, or None if it has no meaning there."""
        scope, _ = self.instrumented
        earlier_problems = len(scope.problems)
        try:
            value = ValueLowering(scope, bound).scalar(expression_in(text))
        except InvalidEdit:
            return None
        has_problems = len(scope.problems) > earlier_problems
        del scope.problems[earlier_problems:]
        if has_problems or any(part == UNKNOWN or isinstance(part, Foreign | LibraryCall) for part in walk(value)):
            return None
        return value

    @cached_property
    def values_of(self) -> dict[str, dict[int, str]]:
        """Return for each variable the constants that the text gives it or compares it with, as they are written."""
        spellings: dict[str, dict[int, str]] = defaultdict(dict)
        for name, node in self._pairings():
            number = self.lowered(self.plain(node), {})
            # A name is a better spelling than a number.
            if isinstance(number, Number) and spellings[name].get(number.value, "0").lstrip("-").isdecimal():
                spellings[name][number.value] = self.plain(node)
        return spellings

    def _pairings(self) -> Iterator[tuple[str, Node]]:
        """Yield each name with each expression that it starts as, is assigned or is compared with."""
        for node in (node for root in self.declarations for node in root.walk()):
            if isinstance(node, ast.Variable) and (start := node.initial):
                items = start.items if isinstance(start, ast.List) else [start]
                yield from ((node.name.text, item) for item in items)
            elif isinstance(node, ast.Assignment):
                yield from _names_beside(node.target, node.value)
            elif isinstance(node, ast.Operation) and is_comparison(node):
                yield from _names_beside(node.left, node.right)

    def is_boolean(self, name: str) -> bool:
        return bool({"true", "false"} & set(self.values_of[name].values()))

    def is_enumerated(self, name: str) -> bool:
        """Return whether the variable's values are names, so that their order and their numbers mean nothing."""
        spellings = self.values_of[name].values()
        return len(spellings) > 1 and all(map(str.isidentifier, spellings))

    def spelt(self, name: str, value: int) -> str:
        """Return a value of the variable, as the text would write it."""
        if self.is_boolean(name):
            return "true" if value else "false"
        return self.values_of[name].get(value, str(value))

    def names_in(self, node: Node) -> set[str]:
        """Return the names in the node, and in the constants and macros that it uses."""
        names = set[str]()
        pending = [node]
        while pending:
            for name in {part.text for part in pending.pop().walk() if part.kind == "NAME"} - names:
                names.add(name)
                symbol = self.model.scope.symbols.get(name)
                if symbol and isinstance(symbol.declaration, ast.Define | ast.Macro):
                    pending.append(symbol.declaration)
        return names


def _names_beside(left: Node, right: Node) -> Iterator[tuple[str, Node]]:
    """Yield the name of each side that is a variable or one of its cells, with the other side."""
    for one, other in ((left, right), (right, left)):
        if isinstance(one, ast.Name):
            yield one.token.text, other
