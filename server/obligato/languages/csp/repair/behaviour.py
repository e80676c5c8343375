"""The branches of a model, and which of them runs reach."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from obligato.core.tasks import Budget
from obligato.languages.csp.checks.assertion_check import AssertionCheck
from obligato.languages.csp.repair.graph import MOST_STATES, Graph, forbidden_by
from obligato.languages.csp.repair.outline import EVENTS, TESTED, UPDATES, Outline, is_code
from obligato.languages.csp.semantics.program import ModelError, Tree, size_of
from obligato.repair.protocol import Branch
from obligato.syntax.trees import Node

Cells = tuple[int, ...]


class Reached(NamedTuple):
    branches: set[Branch]
    """Without a violation."""
    enabled: set[Branch]
    failing: set[Branch]
    """Those that some run takes into a violation."""
    steps: set[tuple[str, Cells, str, Cells]]
    """Each is a process, the values before a step that broke nothing, its label, and the values after it."""
    is_complete: bool


class Branches:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.graphs: dict[tuple[object, ...], Graph | None] = {}
        self.known: dict[int, Reached] = {}

    def branch(self, node: Node) -> Branch:
        return Branch(node.path, "", self.outline.watched[node])

    def assignments(self, node: Node) -> dict[str, str]:
        block = self.outline.block_of(node) if node.kind in EVENTS else None
        found: dict[str, str] = {}
        for part in (part for part in (block.walk() if block else ()) if part.kind in UPDATES):
            if part[0].kind == "name" and (name := part[0][0].text) in self.outline.model.scope.program.variables:
                found[name] = f"{found.get(name, '')} {self.outline.plain(part)}"
        return found

    @cached_property
    def spellings(self) -> dict[Branch, str]:
        outline, found = self.outline, {}
        for node in outline.watched:
            parent = outline.parents[node]
            # An `else` may have been dead all along, so it does not count as edited with its `if`.
            is_tested = parent.kind in TESTED and parent.children[TESTED[parent.kind] + 1] is node
            found[self.branch(node)] = outline.plain(parent[TESTED[parent.kind]]) if is_tested else ""
            found |= {self.branch(node)._replace(effect=name): text for name, text in self.assignments(node).items()}
        behaviour = [node for node in outline.declarations if is_code(node) or node.kind == "variable"]
        return found | {Branch(outline.model.root, "", ""): " ".join(map(outline.plain, behaviour))}

    def namesakes(self, check: AssertionCheck) -> list[AssertionCheck]:
        """The checks on the same process."""
        return [
            c for c in self.outline.model.checks if c.assertion.process == check.assertion.process and not c.foreign
        ]

    def avoids_deadlock(self, check: AssertionCheck) -> bool:
        return any(
            c.kind in ("deadlockfree", "nonterminating") and not c.expected_invalid for c in self.namesakes(check)
        )

    def graph(
        self, checks: Sequence[AssertionCheck], budget: Budget, most: int = MOST_STATES, more: Sequence[Tree] = ()
    ) -> Graph | None:
        """Of the process of the checks, up to a violation of any of them."""
        scope, assertions = self.outline.instrumented
        forbidden = [*filter(None, (forbidden_by(assertions[c.node], c.expected_invalid) for c in checks)), *more]
        if (key := (process := assertions[checks[0].node].process, most, *forbidden)) not in self.graphs:
            self.graphs[key] = None
            with suppress(ModelError):
                self.graphs[key] = Graph(scope.program, process, forbidden, budget, most)
        return self.graphs[key]

    def processes(self) -> list[AssertionCheck]:
        """One check for each."""
        return list({c.assertion.process: c for c in reversed(self.outline.model.checks) if not c.foreign}.values())[
            ::-1
        ]

    def reached(self, budget: Budget, most: int = MOST_STATES) -> Reached:
        if most not in self.known:
            found = Reached(set(), set(), set(), set(), True)
            for check in self.processes():
                graph, name = (
                    self.graph(self.namesakes(check), budget.share(0.3), most),
                    self.outline.plain(check.node[0]),
                )
                found = found._replace(is_complete=found.is_complete and bool(graph and graph.is_complete))
                if graph:
                    self.note(graph, name, self.avoids_deadlock(check), found)
            self.known[most] = found
        return self.known[most]

    def note(self, graph: Graph, name: str, avoids_deadlock: bool, found: Reached) -> None:
        nodes, stuck = self.outline.nodes, set(graph.deadlocks if avoids_deadlock else ())
        unchanged = [dict(self.extents(node)) for node in nodes]
        safe, taken = set[int](), set[int]()
        for arc in (arc for arcs in graph.leaving for arc in arcs):
            is_safe = not arc.is_bad and arc.target not in stuck
            if is_safe:
                after = graph.states[arc.target][1] if arc.target >= 0 else ()
                found.steps.add((name, graph.states[arc.source][1], arc.label, after))
            for number, *_ in arc.marks:
                (safe if is_safe else taken).add(number)
                if unchanged[number] and arc.target >= 0:
                    old, new = graph.states[arc.source][1], graph.states[arc.target][1]
                    for variable in [n for n, extent in unchanged[number].items() if old[extent] != new[extent]]:
                        del unchanged[number][variable]
                        found.enabled.add(self.branch(nodes[number])._replace(effect=variable))
        found.branches.update(self.branch(nodes[number]) for number in safe)
        found.enabled.update(self.branch(nodes[number]) for number in safe | taken)
        found.failing.update(self.branch(nodes[number]) for number in taken)

    def extents(self, node: Node) -> Iterator[tuple[str, slice]]:
        for name in self.assignments(node):
            place = self.outline.instrumented[0].program.variables[name]
            yield name, slice(place[1], place[1] + (size_of(place) if place[0] == "row" else 1))
