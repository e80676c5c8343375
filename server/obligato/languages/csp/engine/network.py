"""A process with a fixed structure as one list of guarded commands: each component's term becomes a cell."""

from collections.abc import Iterator, Sequence
from typing import Any

from obligato.languages.csp.engine.moves import TICK, Item, Move, Split, guarded, hidden, together, wrapped
from obligato.languages.csp.engine.system import System
from obligato.languages.csp.engine.terms import Term
from obligato.languages.csp.semantics.program import NOWHERE, Tree

MOST_TERMS = 2_000
MOST_COMMANDS = 6_000


class Unsuitable(Exception):
    """The model has to be searched in Python."""


def expanded(items: Sequence[Item]) -> Iterator[Item]:
    """With the cases that are known so far."""
    for item in items:
        yield item
        if isinstance(item, Split):
            yield from (inner for case in list(item.known.values()) for inner in expanded(case))


class Network:
    def __init__(self, system: System) -> None:
        self.system, self.first = system, len(system.program.initial)
        self.leaves: list[dict[Term, int]] = []
        """For each component, the number of each term that it is known to become."""
        self.add_leaves(system.root)
        self.covered: list[int] = []
        """For each component, how many of its terms have their commands."""
        self.commands: list[Item] = []
        self.rows: list[tuple[Any, ...]] = []
        self.samples: list[tuple[int, ...]] = []

    def add_leaves(self, term: Term) -> None:
        self.leaves += [] if components(term) else [{term: 0}]
        for inner in components(term):
            self.add_leaves(inner)

    def cells_of(self, term: Term, cells: tuple[int, ...]) -> tuple[int, ...]:
        """A state that the search in Python has met, in this form."""
        leaves = list(self.leaves_in(self.system.root, term))
        if len(leaves) != len(self.leaves):
            raise Unsuitable
        return (*cells, *(known.setdefault(leaf, len(known)) for known, leaf in zip(self.leaves, leaves, strict=True)))

    def leaves_in(self, shape: Term, term: Term) -> Iterator[Term]:
        if not components(shape):
            yield term
        for pair in zip(components(shape), components(term), strict=False):
            yield from self.leaves_in(*pair)

    @property
    def has_new_terms(self) -> bool:
        """Return whether some term has no commands yet. What follows an input is known only once it meets an output."""
        return self.covered != [len(known) for known in self.leaves]

    def learn(self, states: Sequence[tuple[int, ...]]) -> None:
        """Remakes the commands, until they cover what happens in these states and all those given before."""
        self.samples += states
        while True:
            self.covered = []
            self.commands = self.commands_of(self.system.root, iter(range(len(self.leaves))))
            self.rows = self.system.compiled(self.commands)
            for cells in self.samples:
                self.system.enabled(self.rows, cells, [])
            if not self.has_new_terms:
                break
        if sum(1 for _ in expanded(self.commands)) > MOST_COMMANDS:
            raise Unsuitable

    def commands_of(self, term: Term, numbers: Iterator[int]) -> list[Item]:
        lists = [self.commands_of(inner, numbers) for inner in components(term)]
        if not lists:
            return self.leaf(next(numbers))
        if term.parts[0] == "hide":
            return hidden(lists[0], term.parts[2])
        return together(lists, term.parts[2] if term.parts[0] == "synchronised" else {}, lambda _: None)

    def leaf(self, index: int) -> list[Item]:
        known, cell, found = self.leaves[index], ("cell", self.first + index, None), list[Item]()

        def stored(move: Move) -> Move:
            if move.kind == TICK:
                return move
            number = known.setdefault(move.target, len(known))
            return move._replace(blocks=(*move.blocks, ("set", cell, ("n", number), NOWHERE)), target=None)

        number = size = 0
        while number < len(known):
            if len(known) > MOST_TERMS:
                raise Unsuitable
            for term in list(known)[number:]:
                here: Tree = ("op", "==", cell, ("n", number), NOWHERE)
                commands = guarded((here,), wrapped(self.system.rules.moves(term), stored))
                # Guards are ignored here, so a component can have far more terms and moves than any run comes to.
                if (size := size + len(commands)) > MOST_COMMANDS:
                    raise Unsuitable
                found += commands
                number += 1
        self.covered.append(number)
        return found


def components(term: Term) -> Sequence[Term]:
    kind = term.parts[0]
    return term.parts[1:2] if kind == "hide" else term.parts[1] if kind in ("interleave", "synchronised") else ()
