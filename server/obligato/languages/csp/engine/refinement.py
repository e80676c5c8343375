"""Trace, failures and failures-divergence refinement, against a specification that is made deterministic on demand."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache, cached_property

from obligato.core.messages import listing
from obligato.languages.csp.engine.endings import as_stuck
from obligato.languages.csp.engine.moves import TAU
from obligato.languages.csp.engine.safety import Found, diverging
from obligato.languages.csp.engine.system import Edge, State, System

Group = frozenset[State]
Pair = tuple[State, Group]


class Refinement:
    def __init__(self, implementation: System, specification: System, model: str) -> None:
        self.implementation, self.specification, self.model = implementation, specification, model
        self.parents: dict[Pair, tuple[Pair, Edge] | None] = {}
        self.offers = cache(specification.edges)
        self.after, self.acceptances = cache(self.successors), cache(self.stable_offers)
        self.allows_all = cache(lambda group: bool(diverging(self.silent_part(specification, group))))
        self.calm: set[State] = set()
        self.has_compared_an_event = self.has_compared_offers = False

    @property
    def states(self) -> int:
        return len(self.parents)

    @cached_property
    def start(self) -> Group:
        return frozenset(self.silent_part(self.specification, self.specification.starts))

    def silent_part(self, system: System, states: Iterable[State]) -> dict[State, list[Edge]]:
        """The hidden steps from the states, and from all that those lead to."""
        edges, found = self.offers if system is self.specification else system.edges, dict[State, list[Edge]]()
        for state in (pending := list(states)):
            if state not in found and (system is self.specification or state not in self.calm):
                self.implementation.spend(self.states + len(pending) + self.offers.cache_info().currsize)
                found[state] = [edge for edge in edges(state) if edge[0].kind == TAU]
                pending += [after for _, after in found[state]]
        return found

    def successors(self, group: Group, label: str) -> Group:
        direct = [after for state in group for move, after in self.offers(state) if move.observed == label]
        return frozenset(self.silent_part(self.specification, direct))

    def stable_offers(self, group: Group) -> set[frozenset[str]]:
        stable = (edges for edges in map(self.offers, group) if all(move.kind != TAU for move, _ in edges))
        return {frozenset(move.observed for move, _ in edges) for edges in stable}

    def violation(self) -> Found | None:
        """Raises Exhausted or Failed."""
        system = self.implementation
        self.parents = dict.fromkeys((state, self.start) for state in system.starts)
        for pair in (queue := list(self.parents)):
            state, group = pair
            system.spend(self.states)
            if self.model == "FD" and self.allows_all(group):
                continue
            if self.model == "FD":
                if state in diverging(silent := self.silent_part(system, [state])):
                    return self.found(pair, [], "it can then take hidden steps for ever, and the specification cannot")
                self.calm.update(silent)
            edges = system.edges(state)
            for edge in edges:
                after = group if edge[0].kind == TAU else self.after(group, edge[0].observed)
                self.has_compared_an_event |= edge[0].kind != TAU
                if not after:
                    return self.found(pair, [edge], f"the specification cannot do {edge[0].label} here")
                if (edge[1], after) not in self.parents:
                    self.parents[edge[1], after] = pair, edge
                    queue.append((edge[1], after))
            if self.model != "T" and all(move.kind != TAU for move, _ in edges):
                offered, self.has_compared_offers = {move.observed for move, _ in edges}, True
                if not any(needed <= offered for needed in self.acceptances(group)):
                    only = f"only {listing(sorted({move.label for move, _ in edges}))}" if offered else "nothing"
                    found = self.found(pair, [], f"it then offers {only}, and the specification cannot refuse all else")
                    return replace(found, trace=as_stuck(found.trace, [state[0]], system.terms))
        return None

    def found(self, pair: Pair, edges: list[Edge], what: str) -> Found:
        while link := self.parents[pair]:
            pair, edges = link[0], [link[1], *edges]
        return Found(self.implementation.trace(pair[0][1], edges), what, self.states)
