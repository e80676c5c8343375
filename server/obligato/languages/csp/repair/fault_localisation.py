"""Which tests and updates are likeliest to be why an assertion fails."""

from collections.abc import Collection, Iterable
from itertools import islice

from obligato.core.verdicts import Verdict
from obligato.languages.csp.checks.assertion_check import AssertionCheck
from obligato.languages.csp.engine.invariants import forbidden_in
from obligato.languages.csp.repair.outline import EVENTS, TOKEN, UPDATES, Outline
from obligato.languages.csp.semantics.lowering import reachable_definitions
from obligato.syntax.trees import Node

MOST_EVENTS_UNDER_A_TEST = 4


class FaultLocalisation:
    def __init__(self, outline: Outline, check: AssertionCheck, verdict: Verdict, dead: Collection[Node]) -> None:
        """`dead` are the events that are known never to happen."""
        self.outline, self.check, self.dead = outline, check, dead
        self.trace = verdict.counterexample.trace if verdict.counterexample else ()
        self.used = reachable_definitions(outline.model.scope, check.assertion.process)
        self.focus = outline.names_in(check.node[1])
        places = (check.locate(step.site) for step in self.trace)
        self.steps = {(place.path, place.span.start): number for number, place in enumerate(places, 1) if place}
        self.words = {word for step in self.trace for word in TOKEN.findall(step.name)}

    def among(self, nodes: Iterable[Node]) -> list[Node]:
        return sorted((node for node in nodes if self.is_used(node) and self.may_matter(node)), key=self.rank)

    def last_step(self, event: Node) -> int:
        """Of the trace, from 1. It is 0 for an event that is not in it."""
        return self.steps.get((event.path, event.start), 0)

    def is_used(self, node: Node) -> bool:
        owner = self.outline.owner(node)
        return owner.kind != "definition" or owner[0].text in self.used

    def events_of(self, node: Node) -> list[Node]:
        """The event whose block has it, or the first ones that it may be the test of."""
        around = list(self.outline.around(node))
        if block := next((outer for outer in reversed(around) if outer.kind == "block"), None):
            event = self.outline.parents[block]
            return [event] if event.kind in EVENTS else []
        events = (part for part in around[0].walk() if part.kind in EVENTS)
        return list(islice(events, 1 if around[0].kind == "guard" else MOST_EVENTS_UNDER_A_TEST))

    def may_matter(self, node: Node) -> bool:
        """A run is changed only by the guards and updates of its own events, unless it ends for want of another."""
        events, parent = self.events_of(node), self.outline.parents[node]
        if not self.trace or [event.kind for event in events] != ["prefix"]:
            return True
        is_finite = self.check.kind == "reaches" or forbidden_in(self.check.assertion.condition)
        is_own = node.kind in UPDATES or (is_finite and parent.kind == "guard" and parent[1] is events[0])
        return not is_own or self.outline.event_name(events[0]) in self.words

    def rank(self, node: Node) -> tuple[int, int]:
        """First what the trace passes through or never happens, and what changes a variable of the assertion."""
        events = self.events_of(node)
        blocks = [block for event in events if (block := self.outline.block_of(event))]
        parts = [node[0]] if node.kind in UPDATES else [node, *blocks]
        is_named = any(not self.focus.isdisjoint(self.outline.names_in(part)) for part in parts)
        step, is_dead = max(map(self.last_step, events), default=0), any(event in self.dead for event in events)
        return -2 * bool(step) - 2 * is_dead - is_named, -step
