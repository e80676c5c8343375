"""Finds the events, tests and updates in a model's text, and what values its variables are given there."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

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
from obligato.repair.functions import InvalidEdit
from obligato.repair.proposers.texts import Namer, Texts
from obligato.syntax.trees import Node

TOKEN = re.compile(rf"{COMMENT}|\w+|[<>=!]=|&&|\|\||\+\+|--|\S")
EVENTS = ("prefix", "silent", "send", "receive")
UPDATES = ("assignment", "increment")
TESTED = {"guard": 0, "conditional": 1, "ifb": 0, "arm": 0, "branch": 1, "loop": 0, "condition": 0}
"""This maps each kind of node that has a test to the index of that test among its children."""


def test_of(node: Node) -> Node:
    return node[TESTED[node.kind]]


def is_code(declaration: Node) -> bool:
    """Return whether the declaration defines a process or a block."""
    is_block = declaration.kind in ("define", "macro") and declaration[-1].kind == "block"
    return is_block or declaration.kind == "definition"


class Outline(Texts):
    def __init__(self, model: Model) -> None:
        super().__init__(model.project)
        self.model = model
        self.declarations = model.gathered.declarations
        self.definitions = [node for node in self.declarations if node.kind == "definition"]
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

    def of_kind(self, *kinds: str) -> list[Node]:
        """Return the nodes of these kinds in processes, and in the blocks that `#define` names."""
        return [node for root in filter(is_code, self.declarations) for node in root.walk() if node.kind in kinds]

    def updates(self) -> list[Node]:
        """Return the assignments, and the arguments of processes."""
        lists = (given for reference in self.of_kind("reference") for given in reference.of_kind("arguments"))
        return [*self.of_kind(*UPDATES), *(argument for given in lists for argument in given.children)]

    def event_name(self, node: Node) -> str:
        if node.kind == "silent":
            return "tau"
        return node[0][0].text if node.kind == "prefix" else node[0].text

    def block_of(self, event: Node) -> Node | None:
        return next(iter(event.of_kind("block")), None)

    @cached_property
    def watched(self) -> dict[Node, str]:
        """Return each event and each other process under a test, with a name that edits to tests and values keep."""
        names = {}
        unique = Namer()
        for root in self.definitions:
            for node in root.walk():
                if node.kind in EVENTS:
                    names[node] = unique(f"{self.event_name(node)} in {root[0].text}")
                elif self._is_under_test(node) and node.kind not in ("guard", "stop", "conditional"):
                    branch = node[0].text if node.kind == "reference" else "a branch"
                    names[node] = unique(f"{branch} in {root[0].text}")
        return names

    def _is_under_test(self, node: Node) -> bool:
        parent = self.parents.get(node, node)
        is_process = parent.kind in ("guard", "conditional", "ifb", "arm")
        return is_process and node in parent.children[TESTED[parent.kind] + 1 :]

    @cached_property
    def nodes(self) -> list[Node]:
        """Return the watched nodes. The index of each is its number."""
        return list(self.watched)

    @cached_property
    def instrumented(self) -> tuple[Scope, dict[Node, Assertion]]:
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
            if node.kind == "variable" and (start := node.children[-1]):
                items = start.children if start.kind == "list" else [start]
                yield from ((node[1].text, item) for item in items)
            elif node.kind == "assignment" or is_comparison(node):
                sides = ((node[0], node[-1]), (node[-1], node[0]))
                yield from ((one[0].text, other) for one, other in sides if one.kind == "name")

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
                if symbol and symbol.declaration.kind in ("define", "macro"):
                    pending.append(symbol.declaration)
        return names
