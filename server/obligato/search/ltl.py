"""Checks a formula of LTL on a graph, on the fly.

It explores the product of the graph with the tableau of the formula's negation, and looks for a fair accepting cycle.
A cycle is accepting if it postpones no until for ever.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from enum import StrEnum
from functools import partial
from typing import Any, NamedTuple

from obligato.search.formulas import Formula
from obligato.search.tableau import NormalForm, Obligations, minimal_expansions, normal_form, sort_key

Actor = tuple[int, ...]
"""An actor is a component of the system, given as its path from the whole through the components around it."""
_Node = tuple[Hashable, Obligations]
"""A node of the product is a state of the graph, and what must hold from the next position on."""
_CLOSED = -1
"""This is the number of a node whose strongly connected component is complete."""


class Fairness(StrEnum):
    NONE = "none"
    WEAK = "weak"
    STRONG = "strong"


class Transition(NamedTuple):
    label: Any
    target: Hashable
    truths: tuple[bool, ...]
    """These are the truths of the atoms at the position that the transition leads to."""
    actors: Collection[Actor]


class _Arc(NamedTuple):
    label: Any
    target: _Node
    postponed: Obligations
    actors: Collection[Actor]


class Lasso(NamedTuple):
    """A lasso is a run that follows the labels of its stem, and then those of its cycle for ever."""

    start: Hashable
    stem: list[Any]
    cycle: list[Any]


class Checker:
    def __init__(self, transitions: Callable[[Any], Sequence[Transition]], fairness: Fairness = Fairness.NONE) -> None:
        """Prepare to search a graph in which every state has a transition. The fairness is towards each actor.

        No fairness can rule out every run: one that ends up taking each transition of a bottom component is fair.
        """
        self._transitions = transitions
        self._fairness = fairness
        self._assumes_fairness = fairness is not Fairness.NONE
        self._arcs: dict[_Node, list[_Arc]] = {}
        self._enabled: dict[_Node, frozenset[Actor]] = {}

    @property
    def nodes_visited(self) -> int:
        return len(self._arcs)

    def counterexample(self, formula: Formula, starts: Iterable[tuple[Hashable, tuple[bool, ...]]]) -> Lasso | None:
        """Return a fair run that breaks the formula, if any does. Each start comes with the truths of the atoms."""
        negation = frozenset({normal_form(formula, False)})
        roots: list[_Node] = [
            (state, expansion.later) for state, truths in starts for expansion in minimal_expansions(negation, truths)
        ]
        for component in _accepting_components(roots, self._expand, eager=not self._assumes_fairness):
            if fair_part := self._fair_part(component):
                return self._lasso(roots, fair_part)
        return None

    def _expand(self, node: _Node) -> Iterator[_Arc]:
        state, obligations = node
        moves = self._transitions(state)
        arcs = self._arcs[node] = [
            _Arc(move.label, (move.target, later), postponed, move.actors)
            for move in moves
            for later, postponed in minimal_expansions(obligations, move.truths)
        ]
        if self._assumes_fairness:
            self._enabled[node] = frozenset(actor for move in moves for actor in move.actors)
        return iter(arcs)

    def _arcs_within(self, nodes: Collection[_Node]) -> list[_Arc]:
        return [arc for node in nodes for arc in self._arcs[node] if arc.target in nodes]

    def _enabled_somewhere(self, nodes: Collection[_Node]) -> set[Actor]:
        return set[Actor]().union(*(self._enabled[node] for node in nodes))

    def _moving_in(self, nodes: Collection[_Node]) -> set[Actor]:
        """Return the actors that are enabled at some of the nodes, and that get their turn on an arc between them."""
        movers = {actor for arc in self._arcs_within(nodes) for actor in arc.actors}
        return {actor for actor in self._enabled_somewhere(nodes) if _has_turn(actor, movers)}

    def _fair_part(self, component: set[_Node]) -> set[_Node] | None:
        """Return an accepting part of the component in which a fair run can stay for ever, if it has one."""
        if not self._assumes_fairness:
            return component
        moving = self._moving_in(component)
        if self._fairness is Fairness.WEAK:
            always_enabled = frozenset.intersection(*(self._enabled[node] for node in component))
            return component if always_enabled <= moving else None
        kept = {node for node in component if self._enabled[node] <= moving}
        if kept == component:
            return component

        def kept_arcs(node: _Node) -> Iterator[_Arc]:
            return (arc for arc in self._arcs[node] if arc.target in kept)

        roots = [node for node in self._arcs if node in kept]
        for part in _accepting_components(roots, kept_arcs, eager=False):
            if fair_part := self._fair_part(part):
                return fair_part
        return None

    def _route(
        self, sources: Iterable[_Node], is_wanted: Callable[[_Arc], bool], within: Collection[_Node]
    ) -> tuple[_Node, list[_Arc]]:
        """Return the start and the arcs of a shortest route from one of the sources that ends with a wanted arc."""
        parents: dict[_Node, tuple[_Node, _Arc] | None] = dict.fromkeys(sources)
        queue = list(parents)
        for node in queue:
            for arc in self._arcs.get(node, ()):
                if arc.target not in within:
                    continue
                if is_wanted(arc):
                    backwards = [arc]
                    while link := parents[node]:
                        node, earlier = link
                        backwards.append(earlier)
                    return node, backwards[::-1]
                if arc.target not in parents:
                    parents[arc.target] = node, arc
                    queue.append(arc.target)
        raise AssertionError("a component is not connected")

    def _disables(self, actor: Actor, arc: _Arc) -> bool:
        return actor not in self._enabled[arc.target]

    def _needs_of_cycle(self, component: set[_Node]) -> list[Callable[[_Arc], bool]]:
        """Return the tests that some arc of a cycle must each pass, for the cycle to be accepting and fair."""
        untils = {until for arc in self._arcs_within(component) for until in arc.postponed}
        needs: list[Callable[[_Arc], bool]] = [partial(_fulfils, until) for until in sorted(untils, key=sort_key)]
        if self._assumes_fairness:
            moving = self._moving_in(component)
            for actor in sorted(self._enabled_somewhere(component), key=repr):
                needs.append(partial(_gives_turn if actor in moving else self._disables, actor))
        return needs

    def _lasso(self, roots: Sequence[_Node], component: set[_Node]) -> Lasso:
        stem: list[_Arc] = []
        start = next((root for root in roots if root in component), None)
        if start is None:
            start, stem = self._route(roots, lambda arc: arc.target in component, self._arcs)
        entry = stem[-1].target if stem else start
        cycle: list[_Arc] = []

        def extend_cycle(is_wanted: Callable[[_Arc], bool]) -> None:
            end = cycle[-1].target if cycle else entry
            _, arcs = self._route([end], is_wanted, component)
            cycle.extend(arcs)

        for need in self._needs_of_cycle(component):
            if not any(map(need, cycle)):
                extend_cycle(need)
        if not cycle or cycle[-1].target != entry:
            extend_cycle(lambda arc: arc.target == entry)
        state, _ = start
        return Lasso(state, [arc.label for arc in stem], [arc.label for arc in cycle])


def _accepting_components(
    roots: Iterable[_Node], arcs_from: Callable[[_Node], Iterator[_Arc]], eager: bool
) -> Iterator[set[_Node]]:
    """Yield the strongly connected components that have a cycle on which no until is postponed for ever.

    With `eager`, a component is yielded as soon as it has such a cycle, before it is complete.
    """
    numbers: dict[_Node, int] = {}
    for root in roots:
        if root in numbers:
            continue
        numbers[root] = 0
        alive = [root]
        path = [(root, arcs_from(root))]
        # Each open component has its first place in `alive`, what all its arcs postpone (None while it has no arc),
        # and what the arc into it postpones.
        heads: list[tuple[int, Obligations | None, Obligations]] = [(0, None, frozenset())]
        while path:
            node, pending = path[-1]
            arc = next(pending, None)
            if arc is None:
                path.pop()
                if heads[-1][0] == numbers[node]:
                    first, neglected, _ = heads.pop()
                    if neglected == frozenset():
                        yield set(alive[first:])
                    numbers |= dict.fromkeys(alive[first:], _CLOSED)
                    del alive[first:]
            elif arc.target not in numbers:
                numbers[arc.target] = len(alive)
                heads.append((len(alive), None, arc.postponed))
                alive.append(arc.target)
                path.append((arc.target, arcs_from(arc.target)))
            elif numbers[arc.target] != _CLOSED:
                # The arc closes a cycle, so the open components on that cycle merge.
                common = arc.postponed
                while True:
                    first, neglected, entry = heads.pop()
                    if neglected is not None:
                        common &= neglected
                    if first <= numbers[arc.target]:
                        break
                    common &= entry
                heads.append((first, common, entry))
                if eager and not common:
                    yield set(alive[first:])


def _has_turn(actor: Actor, movers: Collection[Actor]) -> bool:
    """Return whether the actor moves, or a part of it does, or what it is part of does.

    A component that has forked moves when a branch does. A move of the component itself ends its branches, and
    nothing is owed to those any more.
    """
    return any(actor[: len(mover)] == mover[: len(actor)] for mover in movers)


def _gives_turn(actor: Actor, arc: _Arc) -> bool:
    return _has_turn(actor, arc.actors)


def _fulfils(until: NormalForm, arc: _Arc) -> bool:
    return until not in arc.postponed
