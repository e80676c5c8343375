"""Decides assertions on the interpreter's graphs, by the plainest method for each."""

from collections import defaultdict
from functools import cache
from itertools import product

from tests.languages.csp.generated import tree
from tests.languages.csp.generated.interpreter import TAU

_TEMPORAL = ("X", "[]", "<>", "U", "R")
_CONNECTIVES = {
    "!": lambda a: not a,
    "&&": lambda a, b: a and b,
    "||": lambda a, b: a or b,
    "->": lambda a, b: b or not a,
    "<->": lambda a, b: a == b,
}


def deadlocks(graph):
    return {state for state in graph.states if not graph.edges[state]} - graph.terminated - graph.failing


def divergent(graph):
    """Return the states from which hidden steps can go on for ever."""
    states = set(graph.states)
    while True:
        kept = {s for s in states if any(edge.label == TAU and edge.target in states for edge in graph.edges[s])}
        if kept == states:
            return states
        states = kept


def is_deterministic(graph):
    """Return None if that depends on whether two terms that behave alike are written alike."""
    forks = {
        (one.target, other.target)
        for edges in graph.edges
        for one, other in product(edges, edges)
        if one.label == other.label and one.target < other.target
    }
    if not forks:
        return True
    classes, count = [tuple(store.values()) for store in graph.stores], 0
    while all(classes[one] == classes[other] for one, other in forks):
        if count == (count := len(set(classes))):
            return None
        numbers = {}
        futures = [frozenset((edge.label, classes[edge.target]) for edge in edges) for edges in graph.edges]
        classes = [numbers.setdefault(pair, len(numbers)) for pair in zip(classes, futures, strict=True)]
    return False


def after_hidden_steps(graph, states):
    found = set(states)
    for state in (queue := list(found)):
        new = {edge.target for edge in graph.edges[state] if edge.label == TAU} - found
        found |= new
        queue += new
    return frozenset(found)


def refines(implementation, specification, semantics):
    """Follow every trace, with all the states that each side can be in after it."""

    def after(graph, states, label):
        return after_hidden_steps(graph, {e.target for state in states for e in graph.edges[state] if e.label == label})

    def stable_offers(graph, states):
        offers = {frozenset(edge.label for edge in graph.edges[state]) for state in states}
        return {offer for offer in offers if TAU not in offer}

    ours_diverging, theirs_diverging = divergent(implementation), divergent(specification)
    seen = {tuple(after_hidden_steps(graph, graph.starts) for graph in (implementation, specification))}
    for ours, theirs in (queue := list(seen)):
        if semantics == "FD" and theirs & theirs_diverging:
            continue
        if not theirs or (semantics == "FD" and ours & ours_diverging):
            return False
        if semantics != "T":
            needed = stable_offers(specification, theirs)
            if not all(any(least <= offer for least in needed) for offer in stable_offers(implementation, ours)):
                return False
        for label in {edge.label for state in ours for edge in implementation.edges[state]} - {TAU}:
            pair = after(implementation, ours, label), after(specification, theirs, label)
            if pair not in seen:
                seen.add(pair)
                queue.append(pair)
    return True


class Tableau:
    """Each position of a run gets every possible guess at what holds at the next, and wrong guesses lead nowhere.

    A node is a state, the truths of the atoms there, and a guess for each temporal operator.
    """

    def __init__(self, graph, formula, holds_in):
        """`holds_in` tells whether a named condition holds in a store."""
        self.graph, self.formula, self.holds_in = graph, formula, holds_in
        parts = list(tree.walk(formula))
        self.atoms = [part for part in parts if not isinstance(part, tree.Formula)]
        self.temporal = [part for part in parts if isinstance(part, tree.Formula) and part.sign in _TEMPORAL]
        self.guesses = list(product((False, True), repeat=len(self.temporal)))
        self.truths, self.value, self.fitting = cache(self._truths), cache(self._value), cache(self._fitting)
        self.arcs = {}
        starts = [(state, self.truths(state, None), guess) for state in graph.starts for guess in self.guesses]
        pending = [node for node in starts if not self.value(formula, *node[1:])]
        while pending:
            if (node := pending.pop()) not in self.arcs:
                self.arcs[node] = self._arcs(node)
                pending += [target for target, _ in self.arcs[node]]

    def _truths(self, state, label):
        store = self.graph.stores[state]
        return tuple(
            atom.label == label if isinstance(atom, tree.Happens) else self.holds_in(atom.condition, store)
            for atom in self.atoms
        )

    def _value(self, formula, truths, guess):
        if not isinstance(formula, tree.Formula):
            return truths[self.atoms.index(formula)]
        now = [self.value(operand, truths, guess) for operand in formula.operands]
        if formula.sign in _CONNECTIVES:
            return _CONNECTIVES[formula.sign](*now)
        later = guess[self.temporal.index(formula)]
        return {
            "X": later,
            "[]": now[0] and later,
            "<>": now[0] or later,
            "U": now[-1] or (now[0] and later),
            "R": now[-1] and (now[0] or later),
        }[formula.sign]

    def _fitting(self, truths):
        """Return the guesses at a position, by the guess at the position before that they bear out."""
        found = defaultdict(list)
        promised = [part.operands[0] if part.sign == "X" else part for part in self.temporal]
        for guess in self.guesses:
            found[tuple(self.value(part, truths, guess) for part in promised)].append(guess)
        return found

    def _arcs(self, node):
        state, _, guess = node
        # A run that ends stays in its last state, where no event holds.
        edges = self.graph.edges[state] or [(None, state, frozenset())]
        positions = [(target, self.truths(target, label), components) for label, target, components in edges]
        return [
            ((target, truths, following), components)
            for target, truths, components in positions
            for following in self.fitting(truths)[guess]
        ]

    def holds(self, fairness):
        """Return whether no fair run breaks the formula."""
        pending = self._cycles(set(self.arcs))
        while pending:
            nodes = pending.pop()
            if not all(self._is_kept(part, nodes) for part in self.temporal if part.sign != "X"):
                continue
            movers = {path for node in nodes for target, paths in self.arcs[node] if target in nodes for path in paths}
            starved = {node: self._starved(node[0], movers) for node in nodes}
            if fairness == "none" or not any(starved.values()):
                return False
            if fairness == "weak" and not set.intersection(*starved.values()):
                return False
            if fairness == "strong":
                pending += self._cycles({node for node in nodes if not starved[node]})
        return True

    def _is_kept(self, formula, nodes):
        """Return whether a cycle through the nodes does not put off for ever what the formula is waiting for."""
        waiting = formula.sign in ("<>", "U")
        return any(
            self.value(formula, truths, guess) != waiting or self.value(formula.operands[-1], truths, guess) == waiting
            for _, truths, guess in nodes
        )

    def _starved(self, state, movers):
        """Return the components that can move in the state, and of which no part and no owner is among the movers."""
        enabled = {path for edge in self.graph.edges[state] for path in edge.components}
        return {
            path
            for path in enabled
            if not any(all(a == b for a, b in zip(path, mover, strict=False)) for mover in movers)
        }

    def _cycles(self, nodes):
        """Return the strongly connected sets of the nodes that have a cycle, by Kosaraju's method."""
        finished, before, unvisited = [], defaultdict(list), set(nodes)
        while unvisited:
            root = unvisited.pop()
            path = [(root, iter(self.arcs[root]))]
            while path:
                node, arcs = path[-1]
                target, _ = next(arcs, (None, None))
                if target is None:
                    finished.append(path.pop()[0])
                elif target in nodes:
                    before[target].append(node)
                    if target in unvisited:
                        unvisited.remove(target)
                        path.append((target, iter(self.arcs[target])))
        found, placed = [], set()
        for root in reversed(finished):
            if root not in placed:
                placed.add(root)
                for node in (members := [root]):
                    new = set(before[node]) - placed
                    placed |= new
                    members += new
                if len(members) > 1 or root in before[root]:
                    found.append(set(members))
        return found
