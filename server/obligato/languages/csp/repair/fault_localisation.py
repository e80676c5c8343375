"""Ranks a model's tests and updates by how likely they are to be why an assertion fails.

A test is the condition of a guard, a branch or a loop. The ranking only chooses which fixes are tried, and in what
order: each is checked before it is offered.
"""

from collections.abc import Collection, Iterable
from itertools import islice

from obligato.core.verdicts import Verdict
from obligato.languages.csp.checks.assertion_check import AssertionCheck
from obligato.languages.csp.engine.invariants import forbidden_in
from obligato.languages.csp.repair.outline import TOKEN, Outline
from obligato.languages.csp.semantics.program import Reaches, Satisfies
from obligato.languages.csp.syntax import ast
from obligato.syntax.trees import Node

_MOST_EVENTS_UNDER_A_TEST = 4


class FaultLocalisation:
    def __init__(self, outline: Outline, check: AssertionCheck, verdict: Verdict, dead: Collection[Node]) -> None:
        """Prepare the ranking for a failed check. `dead` has the events that are known never to happen."""
        self.outline = outline
        self.focus = outline.names_in(check.node.claim)
        """These are the names that the assertion's claim uses."""
        self._assertion = check.assertion
        self._dead = dead
        self._trace = verdict.counterexample.trace if verdict.counterexample else ()
        self._used_definitions = outline.model.scope.program.definitions_for(check.assertion.process)
        places = (check.locate(step.site) for step in self._trace)
        self._last_steps = {(place.path, place.span.start): number for number, place in enumerate(places, 1) if place}
        self._words_in_trace = {word for step in self._trace for word in TOKEN.findall(step.name)}

    def among(self, nodes: Iterable[Node]) -> list[Node]:
        """Return the nodes that may be at fault, the likeliest first."""
        return sorted((node for node in nodes if self._is_used(node) and self._may_matter(node)), key=self._rank)

    def last_step(self, event: Node) -> int:
        """Return the number of the last step of the trace that is this event, counted from 1, or 0 if none is."""
        return self._last_steps.get((event.path, event.start), 0)

    def _is_used(self, node: Node) -> bool:
        owner = self.outline.owner(node)
        return not isinstance(owner, ast.Definition) or owner.name.text in self._used_definitions

    def _events_of(self, node: Node) -> list[Node]:
        """Return the event whose block has the node, or the first events that the node may be the test of."""
        ancestors = list(self.outline.ancestors(node))
        if block := next((outer for outer in reversed(ancestors) if isinstance(outer, ast.Block)), None):
            event = self.outline.parents[block]
            return [event] if isinstance(event, ast.Step) else []
        parent = ancestors[0]
        events = (part for part in parent.walk() if isinstance(part, ast.Step))
        return list(islice(events, 1 if isinstance(parent, ast.Guard) else _MOST_EVENTS_UNDER_A_TEST))

    def _may_matter(self, node: Node) -> bool:
        """Return whether a change to the node may change the failing run.

        An update matters only if its event is in the run. So does a guard, if the run fails by reaching a state.
        Any other failure, such as a deadlock, may be due to the guard of an event that did not happen.
        """
        events, parent = self._events_of(node), self.outline.parents[node]
        if not self._trace or len(events) != 1 or not isinstance(events[0], ast.Prefix):
            return True
        assertion = self._assertion
        fails_by_reaching = isinstance(assertion, Reaches) or (
            isinstance(assertion, Satisfies) and forbidden_in(assertion.formula) is not None
        )
        needs_its_event = isinstance(node, ast.Update) or (
            fails_by_reaching and isinstance(parent, ast.Guard) and parent.then is events[0]
        )
        return not needs_its_event or self.outline.event_name(events[0]) in self._words_in_trace

    def _rank(self, node: Node) -> tuple[int, int]:
        """Put first what the trace passes through or never happens, and what changes a variable of the assertion."""
        events = self._events_of(node)
        blocks = [block for event in events if (block := self.outline.block_of(event))]
        parts = [node.target] if isinstance(node, ast.Update) else [node, *blocks]
        step = max(map(self.last_step, events), default=0)
        suspicion = 0
        if step:
            suspicion += 2
        if any(event in self._dead for event in events):
            suspicion += 2
        if any(not self.focus.isdisjoint(self.outline.names_in(part)) for part in parts):
            suspicion += 1
        return -suspicion, -step
