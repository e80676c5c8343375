"""Checks a formula of LTL on a graph, on the fly: a tableau for its negation, and a search for a fair accepting cycle.

A formula is ("atom", index), or (operator, formula…) with ! && || -> <-> xor X [] <> U R.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

Formula = tuple[Any, ...]
Duties = frozenset[Formula]
Node = tuple[Hashable, Duties]
Actor = tuple[int, ...]
"""A component, as its path from the whole through the components that it is part of."""
DUALS = {"&&": "||", "||": "&&", "U": "R", "R": "U", "X": "X"}


def normal(formula: Formula, truth: bool = True) -> Formula:
    """With negation on atoms only, as ("is", index, truth), and ("always", truth) for a constant."""
    op, *args = formula
    match op:
        case "atom":
            return ("is", args[0], truth)
        case "!":
            return normal(args[0], not truth)
        case "->":
            return normal(("||", ("!", args[0]), args[1]), truth)
        case "<->" | "xor":
            return normal(("&&", ("->", *args), ("->", *args[::-1])), truth == (op == "<->"))
        case "[]" | "<>":
            eventual = (op == "<>") == truth
            return ("U" if eventual else "R", ("always", eventual), normal(args[0], truth))
    return (op if truth else DUALS[op], *(normal(arg, truth) for arg in args))


def expansions(
    todo: Sequence[Formula], truths: Sequence[bool], later: Duties, put_off: Duties
) -> Iterator[tuple[Duties, Duties]]:
    """Each way to meet the duties now: what is left for the next position, and which untils were put off."""
    if not todo:
        yield later, put_off
        return
    (op, *args), duty, rest = todo[0], todo[0], todo[1:]
    if op in ("is", "always"):
        yield from (
            expansions(rest, truths, later, put_off) if (truths[args[0]] == args[1] if op == "is" else args[0]) else ()
        )
    elif op == "X":
        yield from expansions(rest, truths, later | {args[0]}, put_off)
    elif op in ("&&", "||"):
        for now in [args] if op == "&&" else ([arg] for arg in args):
            yield from expansions([*now, *rest], truths, later, put_off)
    else:
        yield from expansions([*(args[1:] if op == "U" else args), *rest], truths, later, put_off)
        yield from expansions(
            [args[op == "R"], *rest], truths, later | {duty}, put_off | {duty} if op == "U" else put_off
        )


@cache
def steps(duties: Duties, truths: tuple[bool, ...]) -> list[tuple[Duties, Duties]]:
    ways = dict.fromkeys(expansions(sorted(duties, key=repr), truths, frozenset(), frozenset()))
    return [
        one for one in ways if not any(other != one and other[0] <= one[0] and other[1] <= one[1] for other in ways)
    ]


class Transition(NamedTuple):
    label: Any
    target: Hashable
    truths: tuple[bool, ...]
    """Of the atoms, at the position that it leads to."""
    actors: Collection[Actor]


class Arc(NamedTuple):
    label: Any
    target: Node
    put_off: Duties
    actors: Collection[Actor]


class Lasso(NamedTuple):
    start: Hashable
    stem: list[Any]
    cycle: list[Any]


class Checker:
    def __init__(self, transitions: Callable[[Any], Sequence[Transition]], fairness: str = "none") -> None:
        """Every state must have a transition. Fairness is none, weak or strong, towards each actor.

        No fairness can rule out every run: one that ends up taking each transition of a bottom component is fair.
        """
        self.transitions, self.fairness = transitions, fairness
        self.arcs: dict[Node, list[Arc]] = {}
        self.enabled: dict[Node, frozenset[Actor]] = {}

    def expand(self, node: Node) -> Iterator[Arc]:
        moves = self.transitions(node[0])
        self.arcs[node] = [
            Arc(m.label, (m.target, later), off, m.actors) for m in moves for later, off in steps(node[1], m.truths)
        ]
        if self.fairness != "none":
            self.enabled[node] = frozenset(actor for move in moves for actor in move.actors)
        return iter(self.arcs[node])

    def counterexample(self, formula: Formula, starts: Iterable[tuple[Hashable, tuple[bool, ...]]]) -> Lasso | None:
        negation = frozenset({normal(formula, False)})
        roots: list[Node] = [(state, later) for state, truths in starts for later, _ in steps(negation, truths)]
        for component in self.components(roots, self.expand, eager=self.fairness == "none"):
            if fair := self.fair_part(component):
                return self.lasso(roots, fair)
        return None

    def components(
        self, roots: Iterable[Node], arcs: Callable[[Node], Iterator[Arc]], eager: bool
    ) -> Iterator[set[Node]]:
        """Those with a cycle on which no until is put off for ever. `eager` yields one before it is complete."""
        numbers: dict[Node, int] = {}
        for root in (root for root in roots if root not in numbers):
            numbers[root], alive, path = 0, [root], [(root, arcs(root))]
            # For each open component: its first place in `alive`, what all its arcs put off, and the arc into it.
            heads: list[tuple[int, Duties | None, Duties]] = [(0, None, frozenset())]
            while path:
                node, pending = path[-1]
                if not (arc := next(pending, None)):
                    path.pop()
                    if heads[-1][0] == numbers[node]:
                        first, neglected, _ = heads.pop()
                        yield from [set(alive[first:])] if neglected == frozenset() else ()
                        numbers |= dict.fromkeys(alive[first:], -1)
                        del alive[first:]
                elif arc.target not in numbers:
                    numbers[arc.target] = len(alive)
                    heads.append((len(alive), None, arc.put_off))
                    alive.append(arc.target)
                    path.append((arc.target, arcs(arc.target)))
                elif numbers[arc.target] >= 0:
                    common = arc.put_off
                    while True:
                        first, neglected, entry = heads.pop()
                        common = common if neglected is None else common & neglected
                        if first <= numbers[arc.target]:
                            break
                        common &= entry
                    heads.append((first, common, entry))
                    yield from [set(alive[first:])] if eager and not common else ()

    def inside(self, nodes: Collection[Node]) -> list[Arc]:
        return [arc for node in nodes for arc in self.arcs[node] if arc.target in nodes]

    def moving_in(self, nodes: Collection[Node]) -> set[Actor]:
        """Return the actors that are enabled at some of the nodes, and that get their turn on an arc between them."""
        movers = {actor for arc in self.inside(nodes) for actor in arc.actors}
        return {actor for actor in set().union(*map(self.enabled.__getitem__, nodes)) if _has_turn(actor, movers)}

    def fair_part(self, component: set[Node]) -> set[Node] | None:
        if self.fairness == "none":
            return component
        moving = self.moving_in(component)
        if self.fairness == "weak":
            return component if frozenset.intersection(*map(self.enabled.__getitem__, component)) <= moving else None
        if (kept := {node for node in component if self.enabled[node] <= moving}) == component:
            return component
        parts = self.components(
            [node for node in self.arcs if node in kept],
            lambda node: (a for a in self.arcs[node] if a.target in kept),
            False,
        )
        return next(filter(None, map(self.fair_part, parts)), None)

    def route(
        self, sources: Iterable[Node], wanted: Callable[[Arc], bool], within: Collection[Node]
    ) -> tuple[Node, list[Arc]]:
        """The shortest that ends with a wanted arc, and where it starts."""
        parents: dict[Node, tuple[Node, Arc] | None] = dict.fromkeys(sources)
        for node in (queue := list(parents)):
            for arc in (arc for arc in self.arcs.get(node, ()) if arc.target in within):
                if wanted(arc):
                    arcs = [arc]
                    while link := parents[node]:
                        node, arcs = link[0], [link[1], *arcs]
                    return node, arcs
                if arc.target not in parents:
                    parents[arc.target] = node, arc
                    queue.append(arc.target)
        raise AssertionError("a component is not connected")

    def disables(self, actor: Actor, arc: Arc) -> bool:
        return actor not in self.enabled[arc.target]

    def lasso(self, roots: Sequence[Node], component: set[Node]) -> Lasso:
        inner = next((root for root in roots if root in component), None)
        start, stem = (inner, []) if inner else self.route(roots, lambda arc: arc.target in component, self.arcs)
        entry, arcs = stem[-1].target if stem else start, self.inside(component)
        needs: list[Callable[[Arc], bool]] = []
        needs += [not_putting_off(duty) for duty in sorted({duty for arc in arcs for duty in arc.put_off}, key=repr)]
        if self.fairness != "none":
            moving = self.moving_in(component)
            for actor in sorted(frozenset.union(*map(self.enabled.__getitem__, component)), key=repr):
                needs.append(partial(_gives_turn if actor in moving else self.disables, actor))
        cycle: list[Arc] = []
        for need in needs:
            if not any(map(need, cycle)):
                cycle += self.route([cycle[-1].target if cycle else entry], need, component)[1]
        if not cycle or cycle[-1].target != entry:
            cycle += self.route([cycle[-1].target if cycle else entry], lambda arc: arc.target == entry, component)[1]
        return Lasso(start[0], [arc.label for arc in stem], [arc.label for arc in cycle])


def _has_turn(actor: Actor, movers: Collection[Actor]) -> bool:
    """Return whether the actor moves, or a part of it does, or what it is part of does.

    A component that has forked moves when a branch does. A move of the component itself ends its branches, and
    nothing is owed to those any more.
    """
    return any(actor[: len(mover)] == mover[: len(actor)] for mover in movers)


def _gives_turn(actor: Actor, arc: Arc) -> bool:
    return _has_turn(actor, arc.actors)


def not_putting_off(duty: Formula) -> Callable[[Arc], bool]:
    return lambda arc: duty not in arc.put_off
