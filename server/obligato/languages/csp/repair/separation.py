"""Finds guards that tell the steps which stay safe from those after which a violation cannot be avoided."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from obligato.algorithms.mining import separation
from obligato.languages.csp.repair.atoms import Atoms, Row
from obligato.languages.csp.repair.expressions import conjunct, negated
from obligato.languages.csp.repair.functions import StrengthenGuard
from obligato.languages.csp.repair.graph import NO_STATE, Arc, Graph
from obligato.languages.csp.repair.outline import Outline
from obligato.languages.csp.syntax import ast
from obligato.repair.functions import Plan, place_of
from obligato.syntax.trees import Node

_MOST_ROWS = 1_500
_MOST_SITES = 12
_MOST_GUARDS_AT_ONCE = 6
_VIOLATION = -2
"""This stands for the target of every bad arc."""


class _Steps(NamedTuple):
    """A guard at one event must allow the first of these, and deny the second."""

    to_keep: list[Row]
    to_cut: list[Row]


class _Cut(NamedTuple):
    states_kept: int
    steps: dict[int, _Steps]
    """The key is the number of an event that needs a guard."""


def _doomed(graph: Graph, is_controlled: Callable[[Arc], bool], avoids_deadlock: bool) -> set[int]:
    """Return the states from which guards on the controlled steps cannot keep a run safe."""
    entering = defaultdict(list)
    for arc in graph.arcs():
        entering[_VIOLATION if arc.is_bad else arc.target].append(arc)
    ways_left = [len(arcs) for arcs in graph.leaving]
    doomed = {_VIOLATION}
    if avoids_deadlock:
        doomed.update(graph.deadlocks)
    queue = list(doomed)
    for number in queue:
        for arc in entering[number]:
            ways_left[arc.source] -= 1
            if arc.source in doomed:
                continue
            if not is_controlled(arc) or (avoids_deadlock and not ways_left[arc.source]):
                doomed.add(arc.source)
                queue.append(arc.source)
    return doomed


def _sample(rows: list[Row]) -> list[Row]:
    return rows[:: 1 + len(rows) // _MOST_ROWS]


class Separation:
    """A site here is the number of a watched event."""

    def __init__(self, outline: Outline, graph: Graph, avoids_deadlock: bool, focus: Collection[str]) -> None:
        self._outline = outline
        self._graph = graph
        self._avoids_deadlock = avoids_deadlock
        self._focus = focus
        self._all_sites = {number for number, node in enumerate(outline.nodes) if isinstance(node, ast.Step)}

    def plans(self) -> Iterator[Plan]:
        """Yield sets of guards. Those that keep more states come first, and of those, the ones with fewer guards."""
        graph = self._graph
        end = next((number for number, arcs in enumerate(graph.leaving) if self._is_violated(arcs)), None)
        if end is None or graph.starts_badly:
            return
        # One guard can prevent every violation only if it lies on the way to this one.
        way = [*graph.path_to(end), *(arc for arc in graph.leaving[end] if arc.is_bad)]
        visited = dict.fromkeys(visit.number for arc in reversed(way) for visit in arc.visits)
        single_sites = [{site} for site in visited if site in self._all_sites][:_MOST_SITES]
        cuts = [cut for cut in map(self._cut_at, [*single_sites, self._all_sites]) if cut]
        for cut in sorted(cuts, key=lambda cut: (-cut.states_kept, len(cut.steps))):
            calls = [self._guard(site, cut.steps[site]) for site in sorted(cut.steps, reverse=True)]
            if len(calls) <= _MOST_GUARDS_AT_ONCE and None not in calls:
                yield tuple(filter(None, calls))

    def _is_violated(self, leaving: Sequence[Arc]) -> bool:
        return any(arc.is_bad for arc in leaving) or (self._avoids_deadlock and not leaving)

    def _cut_at(self, sites: Collection[int]) -> _Cut | None:
        """Return what guards at these sites must do to keep every run safe, or None if they cannot."""
        graph = self._graph
        doomed = _doomed(graph, lambda arc: any(visit.number in sites for visit in arc.visits), self._avoids_deadlock)
        if doomed.intersection(graph.starts):
            return None
        steps: dict[int, _Steps] = defaultdict(lambda: _Steps([], []))
        seen = set(graph.starts)
        queue = list(seen)
        for number in queue:
            if number >= len(graph.leaving):
                continue
            cells = graph.cells(number)
            for arc in graph.leaving[number]:
                visits = [visit for visit in arc.visits if visit.number in sites]
                if arc.is_bad or arc.target in doomed:
                    if visits:
                        steps[visits[0].number].to_cut.append((cells, visits[0]))
                    continue
                for visit in visits:
                    steps[visit.number].to_keep.append((cells, visit))
                if arc.target != NO_STATE and arc.target not in seen:
                    seen.add(arc.target)
                    queue.append(arc.target)
        return _Cut(len(seen), {site: own for site, own in steps.items() if own.to_cut})

    def _guard(self, site: int, steps: _Steps) -> StrengthenGuard | None:
        cut = list(dict.fromkeys(steps.to_cut))
        keep = steps.to_keep
        if len(cut) < _MOST_ROWS:
            denied = set(cut)
            keep = [row for row in dict.fromkeys(keep) if row not in denied]
        keep, cut = _sample(keep), _sample(cut)
        atoms = Atoms(self._outline, self._graph, site, [*keep, *cut], self._focus)
        literals = atoms.literals()
        texts = list(literals.values())
        keep_mask = (1 << len(keep)) - 1
        cut_mask = ((1 << len(cut)) - 1) << len(keep)
        cubes = separation(list(literals), list(map(atoms.cost, texts)), keep_mask, cut_mask)
        clauses = [" || ".join(negated(texts[index]) for index in cube) for cube in cubes or ()]
        condition = " && ".join(map(conjunct, clauses)) if len(clauses) > 1 else "".join(clauses)
        return self._guarding(atoms.event, condition) if condition else None

    def blind_plans(self, sites: Sequence[int]) -> Iterator[Iterator[Plan]]:
        """Yield for each site the guards of one test, those that allow more first.

        They are for an assertion about whole runs, where no single step is known to be bad.
        """
        graph = self._graph
        for site in sites[:_MOST_SITES]:
            rows = dict.fromkeys(
                (graph.cells(arc.source), visit) for arc in graph.arcs() for visit in arc.visits if visit.number == site
            )
            atoms = Atoms(self._outline, graph, site, _sample(list(rows)), self._focus)
            ranks = {text: (atoms.remoteness(text), -mask.bit_count()) for mask, text in atoms.literals().items()}
            yield iter([(self._guarding(atoms.event, text),) for text in sorted(ranks, key=ranks.__getitem__)])

    def _guarding(self, event: Node, condition: str) -> StrengthenGuard:
        place = place_of(event.location, self._outline.project)
        return StrengthenGuard(**place, event=self._outline.event_name(event), condition=condition)
