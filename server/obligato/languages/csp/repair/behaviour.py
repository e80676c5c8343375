"""Explores a model's states, so that the gate can compare what it does before and after an edit.

A branch is an event, or an arm of a choice or an `if`; `Outline.watched` names them. One with an `effect` stands for
the change of one variable by that event. Results are kept, also where the budget cut them short: see `is_complete`.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from obligato.core.tasks import Budget
from obligato.languages.csp.checks.assertion_check import AssertionCheck
from obligato.languages.csp.engine.system import Cells
from obligato.languages.csp.repair.graph import MOST_STATES, NO_STATE, Graph, forbidden_by
from obligato.languages.csp.repair.outline import Outline, is_code
from obligato.languages.csp.semantics.program import FORBIDDING_DEADLOCK
from obligato.languages.csp.semantics.trees import ModelError
from obligato.languages.csp.syntax import ast
from obligato.repair.protocol import Branch
from obligato.syntax.trees import Node

# One endless process must leave time for the others.
_SHARE_FOR_ONE_PROCESS = 0.3


class SafeStep(NamedTuple):
    """A safe step breaks no assertion, and does not lead into a deadlock that one forbids."""

    process: str
    before: Cells
    label: str
    after: Cells


@dataclass
class Reached:
    branches: set[Branch] = field(default_factory=set)
    """Some run takes these without a violation."""
    enabled: set[Branch] = field(default_factory=set)
    """Some run takes these, safely or not. A branch with an effect is here only if its variable did change."""
    failing: set[Branch] = field(default_factory=set)
    """Some run takes these into a violation."""
    steps: set[SafeStep] = field(default_factory=set)
    is_complete: bool = True


class Branches:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.graphs: dict[tuple[object, ...], Graph | None] = {}
        self._reached: dict[int, Reached] = {}

    def branch(self, node: Node) -> Branch:
        return Branch(node.path, "", self.outline.watched[node])

    def _assignments(self, node: Node) -> dict[str, str]:
        """Return the text of the event's assignments to each variable."""
        block = self.outline.block_of(node) if isinstance(node, ast.Step) else None
        if not block:
            return {}
        texts: dict[str, str] = {}
        for part in block.walk():
            if isinstance(part, ast.Update) and isinstance(part.target, ast.Name):
                name = part.target.token.text
                if name in self.outline.model.scope.program.variables:
                    texts[name] = f"{texts.get(name, '')} {self.outline.plain(part)}"
        return texts

    @cached_property
    def spellings(self) -> dict[Branch, str]:
        """Return for each branch the text whose change counts as an edit of that branch."""
        outline = self.outline
        spellings = {}
        for node in outline.watched:
            branch, parent = self.branch(node), outline.parents[node]
            spellings[branch] = ""
            # Only the `then` counts as edited with its test. An `else` may have been dead all along.
            if isinstance(parent, ast.TestedProcess) and parent.then is node:
                spellings[branch] = outline.plain(parent.test)
            for name, text in self._assignments(node).items():
                spellings[branch._replace(effect=name)] = text
        # The branch with no name stands for the whole model, so that any other edit has its runs compared too.
        behaviour = [node for node in outline.declarations if is_code(node) or isinstance(node, ast.Variable)]
        spellings[Branch(outline.model.root, "", "")] = " ".join(map(outline.plain, behaviour))
        return spellings

    def _runnable_checks(self) -> list[AssertionCheck]:
        """Return the checks that need no unsupported library."""
        return [check for check in self.outline.model.checks if not check.foreign]

    def on_same_process(self, check: AssertionCheck) -> list[AssertionCheck]:
        return [other for other in self._runnable_checks() if other.assertion.process == check.assertion.process]

    def avoids_deadlock(self, check: AssertionCheck) -> bool:
        """Return whether some assertion forbids the check's process to deadlock."""
        checks = self.on_same_process(check)
        return any(other.assertion.kind in FORBIDDING_DEADLOCK and not other.expected_invalid for other in checks)

    def graph(self, checks: Sequence[AssertionCheck], budget: Budget, most: int = MOST_STATES) -> Graph | None:
        """Return at most `most` states of the checks' process, with none past a violation. None if it has an error."""
        scope, assertions = self.outline.instrumented
        process = assertions[checks[0].node].process
        formulas = (forbidden_by(assertions[check.node], check.expected_invalid) for check in checks)
        forbidden = [formula for formula in formulas if formula]
        key = (process, most, *forbidden)
        if key not in self.graphs:
            self.graphs[key] = None
            with suppress(ModelError):
                self.graphs[key] = Graph(scope.program, process, forbidden, budget, most)
        return self.graphs[key]

    def one_check_per_process(self) -> list[AssertionCheck]:
        """Return the first check on each process, in the order of each process's last check."""
        backwards = {check.assertion.process: check for check in reversed(self._runnable_checks())}
        return list(reversed(backwards.values()))

    def reached(self, budget: Budget, most: int = MOST_STATES) -> Reached:
        if most not in self._reached:
            reached = Reached()
            for check in self.one_check_per_process():
                graph = self.graph(self.on_same_process(check), budget.share(_SHARE_FOR_ONE_PROCESS), most)
                if not graph or not graph.is_complete:
                    reached.is_complete = False
                if graph:
                    self._add_graph(graph, self.outline.plain(check.node.process), self.avoids_deadlock(check), reached)
            self._reached[most] = reached
        return self._reached[most]

    def _add_graph(self, graph: Graph, process: str, avoids_deadlock: bool, reached: Reached) -> None:
        nodes = self.outline.nodes
        stuck = set(graph.deadlocks if avoids_deadlock else ())
        # For each watched node, these are the variables that it assigns and has not yet been seen to change.
        unchanged = [dict(self._assigned_cells(node)) for node in nodes]
        safe, failing = set[int](), set[int]()
        for arc in graph.arcs():
            before = graph.cells(arc.source)
            after = () if arc.target == NO_STATE else graph.cells(arc.target)
            is_safe = not arc.is_bad and arc.target not in stuck
            if is_safe:
                reached.steps.add(SafeStep(process, before, arc.label, after))
            for number in (visit.number for visit in arc.visits):
                (safe if is_safe else failing).add(number)
                if unchanged[number] and arc.target != NO_STATE:
                    changed = [name for name, part in unchanged[number].items() if before[part] != after[part]]
                    for name in changed:
                        del unchanged[number][name]
                        reached.enabled.add(self.branch(nodes[number])._replace(effect=name))
        reached.branches.update(self.branch(nodes[number]) for number in safe)
        reached.enabled.update(self.branch(nodes[number]) for number in safe | failing)
        reached.failing.update(self.branch(nodes[number]) for number in failing)

    def _assigned_cells(self, node: Node) -> Iterator[tuple[str, slice]]:
        scope, _ = self.outline.instrumented
        for name in self._assignments(node):
            cells = scope.program.variables[name].cells
            yield name, slice(cells.start, cells.stop)
