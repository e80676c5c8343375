"""Decides trace, failures and failures-divergence refinement. The specification is made deterministic on demand."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property

from obligato.core.messages import listing
from obligato.languages.csp.engine.endings import as_stuck
from obligato.languages.csp.engine.moves import TAU
from obligato.languages.csp.engine.safety import Witness, diverging, hidden_among
from obligato.languages.csp.engine.system import Edge, State, System
from obligato.languages.csp.semantics.program import RefinementModel

_Group = frozenset[State]
"""The specification may be in any of these states after some trace."""
_Pair = tuple[State, _Group]


class RefinementSearch:
    def __init__(self, implementation: System, specification: System, model: RefinementModel) -> None:
        self.implementation = implementation
        self._specification = specification
        self._compares_offers = model is not RefinementModel.TRACES
        self.compares_divergence = model is RefinementModel.FAILURES_DIVERGENCES
        self._parents: dict[_Pair, tuple[_Pair, Edge] | None] = {}
        self.specified_edges = cache(specification.edges)
        self._group_after = cache(self._successors)
        self._acceptances = cache(self._stable_offers)
        self.allows_all = cache(self._diverges)
        self._convergent: set[State] = set()
        """These states of the implementation are known not to diverge."""
        self.has_compared_an_event = False
        self.has_compared_offers = False

    @property
    def states(self) -> int:
        return len(self._parents)

    @cached_property
    def start(self) -> _Group:
        return frozenset(self._hidden_closure(self._specification, self._specification.starts))

    def _hidden_closure(self, system: System, states: Iterable[State]) -> dict[State, list[Edge]]:
        """Return the hidden steps from the states, and from all that those lead to."""
        is_specification = system is self._specification
        edges = self.specified_edges if is_specification else system.edges
        closure: dict[State, list[Edge]] = {}
        pending = list(states)
        for state in pending:
            if state not in closure and (is_specification or state not in self._convergent):
                self.implementation.spend(self.states + len(pending) + self.specified_edges.cache_info().currsize)
                closure[state] = hidden_among(edges(state))
                pending += [after for _, after in closure[state]]
        return closure

    def _diverges(self, group: _Group) -> bool:
        return bool(diverging(self._hidden_closure(self._specification, group)))

    def _successors(self, group: _Group, label: str) -> _Group:
        direct = [after for state in group for move, after in self.specified_edges(state) if move.observed == label]
        return frozenset(self._hidden_closure(self._specification, direct))

    def _stable_offers(self, group: _Group) -> set[frozenset[str]]:
        stable = filter(_is_stable, map(self.specified_edges, group))
        return {frozenset(move.observed for move, _ in edges) for edges in stable}

    def violation(self) -> Witness | None:
        """Return a run that the specification does not allow, if there is one. Raise Exhausted or Failed."""
        system = self.implementation
        self._parents = dict.fromkeys((state, self.start) for state in system.starts)
        queue = list(self._parents)
        for pair in queue:
            state, group = pair
            system.spend(self.states)
            if self.compares_divergence:
                if self.allows_all(group):
                    continue
                closure = self._hidden_closure(system, [state])
                if state in diverging(closure):
                    reason = "it can then take hidden steps for ever, and the specification cannot"
                    return self._witness(pair, [], reason)
                self._convergent.update(closure)
            edges = system.edges(state)
            for edge in edges:
                move, target = edge
                group_after = group
                if move.kind != TAU:
                    group_after = self._group_after(group, move.observed)
                    self.has_compared_an_event = True
                if not group_after:
                    return self._witness(pair, [edge], f"the specification cannot do {move.label} here")
                successor = (target, group_after)
                if successor not in self._parents:
                    self._parents[successor] = pair, edge
                    queue.append(successor)
            if self._compares_offers and _is_stable(edges):
                self.has_compared_offers = True
                offered = {move.observed for move, _ in edges}
                if not any(needed <= offered for needed in self._acceptances(group)):
                    return self._refusal(pair, edges)
        return None

    def _refusal(self, pair: _Pair, edges: Sequence[Edge]) -> Witness:
        offers = f"only {listing(sorted({move.label for move, _ in edges}))}" if edges else "nothing"
        witness = self._witness(pair, [], f"it then offers {offers}, and the specification cannot refuse all else")
        (term, _), _ = pair
        return replace(witness, trace=as_stuck(witness.trace, [term], self.implementation.terms))

    def _witness(self, pair: _Pair, last_edges: list[Edge], reason: str) -> Witness:
        backwards = last_edges[::-1]
        while link := self._parents[pair]:
            pair, edge = link
            backwards.append(edge)
        (_, initial_cells), _ = pair
        return Witness(self.implementation.trace(initial_cells, backwards[::-1]), reason, self.states)


def _is_stable(edges: Iterable[Edge]) -> bool:
    return all(move.kind != TAU for move, _ in edges)
