"""Finds guards that tell the steps which stay safe from those after which a violation cannot be avoided."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence

from obligato.algorithms.mining import separation
from obligato.languages.csp.repair.atoms import Atoms, Row
from obligato.languages.csp.repair.functions import StrengthenGuard
from obligato.languages.csp.repair.graph import Arc, Graph
from obligato.languages.csp.repair.outline import EVENTS, Outline, conjunct, negated
from obligato.repair.functions import place_of
from obligato.repair.protocol import Plan
from obligato.syntax.trees import Node

MOST_ROWS = 1_500
MOST_SITES, MOST_GUARDS_AT_ONCE = 12, 6


def doomed(graph: Graph, is_controlled: Callable[[Arc], bool], avoids_deadlock: bool) -> set[int]:
    """The states from which guards on the controlled steps cannot keep a run safe."""
    entering, left = defaultdict(list), [len(arcs) for arcs in graph.leaving]
    for arc in (arc for arcs in graph.leaving for arc in arcs):
        entering[-2 if arc.is_bad else arc.target].append(arc)
    lost = {-2, *(graph.deadlocks if avoids_deadlock else ())}
    for number in (queue := list(lost)):
        for arc in entering[number]:
            left[arc.source] -= 1
            if arc.source not in lost and (not is_controlled(arc) or (avoids_deadlock and not left[arc.source])):
                lost.add(arc.source)
                queue.append(arc.source)
    return lost


class Separation:
    def __init__(self, outline: Outline, graph: Graph, avoids_deadlock: bool, focus: Collection[str]) -> None:
        self.outline, self.graph, self.avoids_deadlock, self.focus = outline, graph, avoids_deadlock, focus
        self.events = {number for number, node in enumerate(outline.nodes) if node.kind in EVENTS}

    def plans(self) -> Iterator[Plan]:
        """Those that keep more states come first, and of those, the ones with fewer guards."""
        graph = self.graph
        ends = (
            n
            for n, arcs in enumerate(graph.leaving)
            if any(arc.is_bad for arc in arcs) or (self.avoids_deadlock and not arcs)
        )
        if (end := next(ends, None)) is None or graph.starts_badly:
            return
        # One guard can prevent every violation only if it lies on the way to this one.
        way = [*graph.path_to(end), *(arc for arc in graph.leaving[end] if arc.is_bad)]
        sites = dict.fromkeys(mark[0] for arc in reversed(way) for mark in arc.marks if mark[0] in self.events)
        options = [
            found
            for some in (*({site} for site in list(sites)[:MOST_SITES]), self.events)
            if (found := self.cutting(some))
        ]
        for _, steps in sorted(options, key=lambda option: (-option[0], len(option[1]))):
            calls = [self.guard(site, *steps[site]) for site in sorted(steps, reverse=True)]
            if len(calls) <= MOST_GUARDS_AT_ONCE and None not in calls:
                yield tuple(filter(None, calls))

    def cutting(self, sites: Collection[int]) -> tuple[int, dict[int, tuple[list[Row], list[Row]]]] | None:
        """How many states are kept, and for each event that needs a guard, the steps to keep and to cut."""
        graph = self.graph
        lost = doomed(graph, lambda arc: any(mark[0] in sites for mark in arc.marks), self.avoids_deadlock)
        if lost.intersection(graph.starts):
            return None
        steps: dict[int, tuple[list[Row], list[Row]]] = defaultdict(lambda: ([], []))
        seen = set(graph.starts)
        for number in (queue := list(seen)):
            for arc in graph.leaving[number] if number < len(graph.leaving) else ():
                is_cut, marks = arc.is_bad or arc.target in lost, [mark for mark in arc.marks if mark[0] in sites]
                for mark in marks[:1] if is_cut else marks:
                    steps[mark[0]][is_cut].append((graph.states[number][1], mark))
                if not is_cut and arc.target >= 0 and arc.target not in seen:
                    seen.add(arc.target)
                    queue.append(arc.target)
        return len(seen), {site: rows for site, rows in steps.items() if rows[1]}

    def guard(self, site: int, keep: list[Row], cut: list[Row]) -> StrengthenGuard | None:
        cut = list(dict.fromkeys(cut))
        keep = [row for row in dict.fromkeys(keep) if row not in set(cut)] if len(cut) < MOST_ROWS else keep
        keep, cut = keep[:: 1 + len(keep) // MOST_ROWS], cut[:: 1 + len(cut) // MOST_ROWS]
        atoms = Atoms(self.outline, self.graph, site, [*keep, *cut], self.focus)
        masks, texts = list(literals := atoms.literals()), list(literals.values())
        cubes = separation(
            masks, list(map(atoms.cost, texts)), (1 << len(keep)) - 1, ((1 << len(cut)) - 1) << len(keep)
        )
        clauses = [" || ".join(negated(texts[index]) for index in cube) for cube in cubes or ()]
        condition = " && ".join(map(conjunct, clauses)) if len(clauses) > 1 else "".join(clauses)
        return guarding(self.outline, atoms.node, condition) if condition else None

    def blind_plans(self, sites: Sequence[int]) -> Iterator[Iterator[Plan]]:
        """For an assertion about whole runs: at each event, one test at a time, those that allow more first."""
        for site in sites[:MOST_SITES]:
            steps = (
                (self.graph.states[a.source][1], m)
                for arcs in self.graph.leaving
                for a in arcs
                for m in a.marks
                if m[0] == site
            )
            rows = list(dict.fromkeys(steps))
            atoms = Atoms(self.outline, self.graph, site, rows[:: 1 + len(rows) // MOST_ROWS], self.focus)
            ranked = sorted(
                atoms.literals().items(), key=lambda pair: (atoms.remoteness(pair[1]), -pair[0].bit_count())
            )
            yield iter([(guarding(self.outline, atoms.node, text),) for _, text in ranked])


def guarding(outline: Outline, event: Node, condition: str) -> StrengthenGuard:
    return StrengthenGuard(
        **place_of(event.location, outline.project), event=outline.event_name(event), condition=condition
    )
