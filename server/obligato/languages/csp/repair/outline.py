"""The events, tests and updates in a model's text."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from obligato.core.source import Source
from obligato.languages.csp.checks.analysis import Model
from obligato.languages.csp.semantics.lowering import lower
from obligato.languages.csp.semantics.program import Assertion, Tree, constant, walk
from obligato.languages.csp.semantics.scope import Scope
from obligato.languages.csp.semantics.values import BROKEN, Values
from obligato.languages.csp.syntax.parser import parse
from obligato.repair.proposers.texts import Namer, Texts, bare
from obligato.repair.protocol import InvalidEdit
from obligato.syntax.trees import Node

TOKEN = re.compile(r"//[^\r\n]*|/\*(?s:.*?)\*/|\w+|[<>=!]=|&&|\|\||\+\+|--|\S")
EVENTS = ("prefix", "silent", "send", "receive")
UPDATES = ("assignment", "increment")
TESTED = {"guard": 0, "conditional": 1, "ifb": 0, "arm": 0, "branch": 1, "loop": 0, "condition": 0}
"""The index of the test in each kind of node that has one."""
OPENING = "var x = ("


def expression_in(text: str) -> Node:
    """Only what parses as one expression is ever written to a file."""
    file = parse(Source("argument", f"{OPENING}{text});"))
    whole = file.declarations[0][-1] if len(file.declarations) == 1 and not file.problems else None
    if not whole or whole.kind != "bracketed" or (whole[0].start, whole[0].end) != (len(OPENING), whole.end - 1):
        raise InvalidEdit(f"'{text}' is not one expression")
    return whole[0]


def is_code(declaration: Node) -> bool:
    is_block = declaration.kind in ("define", "macro") and declaration[-1].kind == "block"
    return is_block or declaration.kind == "definition"


def is_comparison(node: Node) -> bool:
    return node.kind in ("less", "greater") or (node.kind == "binary" and node[1].kind in ("EQUALITY", "ORDER"))


def conjunct(text: str) -> str:
    node = expression_in(text)
    return (
        f"({text})" if node.kind in ("assignment", "fold") or (node.kind == "binary" and node[1].text == "||") else text
    )


def negated(text: str) -> str:
    node, opposites = bare(expression_in(text)), {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}

    def spelt(part: Node) -> str:
        return (OPENING + text)[part.start : part.end]

    if node.kind == "prefix_operator" and node[0].text == "!":
        return spelt(bare(node[1]))
    sign = {"less": "<", "greater": ">"}.get(node.kind) or (node[1].text if node.kind == "binary" else "")
    if sign in opposites:
        return f"{spelt(node[0])} {opposites[sign]} {spelt(node[-1])}"
    return f"!{spelt(node)}" if node.kind in ("name", "call") else f"!({spelt(node)})"


class Outline(Texts):
    def __init__(self, model: Model) -> None:
        super().__init__(model.project)
        self.model, self.declarations = model, model.gathered.declarations
        self.definitions = [node for node in self.declarations if node.kind == "definition"]
        self.parents = {
            child: node for root in self.declarations for node in root.walk() for child in node.children if child
        }

    def around(self, node: Node) -> Iterator[Node]:
        while node in self.parents:
            yield (node := self.parents[node])

    def owner(self, node: Node) -> Node:
        return [node, *self.around(node)][-1]

    def of_kind(self, *kinds: str) -> list[Node]:
        """In processes, and in the blocks that `#define` names."""
        return [node for root in filter(is_code, self.declarations) for node in root.walk() if node.kind in kinds]

    def updates(self) -> list[Node]:
        """Assignments, and the arguments of processes."""
        lists = (given for reference in self.of_kind("reference") for given in reference.of_kind("arguments"))
        return [*self.of_kind(*UPDATES), *(argument for given in lists for argument in given.children)]

    def event_name(self, node: Node) -> str:
        return "tau" if node.kind == "silent" else (node[0][0] if node.kind == "prefix" else node[0]).text

    def block_of(self, event: Node) -> Node | None:
        return next(iter(event.of_kind("block")), None)

    @cached_property
    def watched(self) -> dict[Node, str]:
        """Each event, and each other process under a test, with a name that an edit to a test or value keeps."""
        found, name = {}, Namer()
        for root in self.definitions:
            for node in root.walk():
                if node.kind in EVENTS:
                    found[node] = name(f"{self.event_name(node)} in {root[0].text}")
                elif self.is_under_test(node) and node.kind not in ("guard", "stop", "conditional"):
                    found[node] = name(f"{node[0].text if node.kind == 'reference' else 'a branch'} in {root[0].text}")
        return found

    def is_under_test(self, node: Node) -> bool:
        parent = self.parents.get(node, node)
        is_process = parent.kind in ("guard", "conditional", "ifb", "arm")
        return is_process and node in parent.children[TESTED[parent.kind] + 1 :]

    @cached_property
    def nodes(self) -> list[Node]:
        """The watched ones, by their numbers."""
        return list(self.watched)

    @cached_property
    def instrumented(self) -> tuple[Scope, dict[Node, Assertion]]:
        scope = Scope(frozenset(), watched={node: number for number, node in enumerate(self.nodes)})
        return scope, dict(lower(self.declarations, scope))

    def lowered(self, text: str, bound: Mapping[str, Tree]) -> Tree | None:
        """None if it has no meaning there."""
        scope = self.instrumented[0]
        known = len(scope.problems)
        try:
            tree = Values(scope, bound).scalar(expression_in(text))
        except InvalidEdit:
            return None
        faulty = len(scope.problems) > known or any(
            part == BROKEN or part[0] in ("foreign", "library") for part in walk(tree)
        )
        del scope.problems[known:]
        return None if faulty else tree

    @cached_property
    def values_of(self) -> dict[str, dict[int, str]]:
        """For each variable, the constants that the text gives it or compares it with, as they are written."""
        found: dict[str, dict[int, str]] = defaultdict(dict)
        for name, node in self.pairings():
            value = constant(self.lowered(self.plain(node), {}) or BROKEN)
            # A name is a better spelling than a number.
            if isinstance(value, int) and found[name].get(value, "0").lstrip("-").isdecimal():
                found[name][value] = self.plain(node)
        return found

    def pairings(self) -> Iterator[tuple[str, Node]]:
        for node in (node for root in self.declarations for node in root.walk()):
            if node.kind == "variable" and (start := node.children[-1]):
                yield from ((node[1].text, item) for item in (start.children if start.kind == "list" else [start]))
            elif node.kind == "assignment" or is_comparison(node):
                sides = ((node[0], node[-1]), (node[-1], node[0]))
                yield from ((one[0].text, other) for one, other in sides if one.kind == "name")

    def is_boolean(self, name: str) -> bool:
        return bool({"true", "false"} & set(self.values_of[name].values()))

    def is_named(self, name: str) -> bool:
        """Its values are names, so their order and their numbers mean nothing."""
        spellings = self.values_of[name].values()
        return len(spellings) > 1 and all(map(str.isidentifier, spellings))

    def spelt(self, name: str, value: int) -> str:
        return ("false", "true")[bool(value)] if self.is_boolean(name) else self.values_of[name].get(value, str(value))

    def names_in(self, node: Node) -> set[str]:
        """Through the constants and macros that it uses."""
        found, pending = set[str](), [node]
        while pending:
            for name in {part.text for part in pending.pop().walk() if part.kind == "NAME"} - found:
                found.add(name)
                symbol = self.model.scope.symbols.get(name)
                pending += [symbol.declaration] if symbol and symbol.declaration.kind in ("define", "macro") else []
        return found
