"""Turns a process into one list of guarded commands, which `native.py` compiles and searches.

The concurrency and hiding at the top of the process are taken as fixed. Each component under them is a leaf, and gets a
cell that numbers its current term. A move that is lost here can make a false proof.
"""

from collections.abc import Iterator, Sequence

from obligato.languages.csp.engine.moves import TICK, Command, Move, Split, guarded, hidden, map_moves, together
from obligato.languages.csp.engine.system import Cells, CompiledCommand, System
from obligato.languages.csp.engine.term_kinds import ConcurrentTerm, HideTerm, Term
from obligato.languages.csp.semantics.trees import NOWHERE
from obligato.languages.csp.semantics.value_trees import Assignment, Cell, Number, Operation, Operator

MOST_COMMANDS = 6_000
_MOST_TERMS = 2_000


class Unsuitable(Exception):
    """The native search cannot take this model, so it has to be searched in Python."""


def with_known_cases(commands: Sequence[Command]) -> Iterator[Command]:
    """Yield the commands, and those in the cases of their splits that are known so far."""
    for command in commands:
        yield command
        if isinstance(command, Split):
            for case in list(command.known.values()):
                yield from with_known_cases(case)


class Network:
    def __init__(self, system: System) -> None:
        self._system = system
        self.first_control_cell = len(system.program.initial)
        """The cells from this one on hold the number of each component's term."""
        self.leaves: list[dict[Term, int]] = [{leaf: 0} for leaf in _leaves_in(system.root, system.root)]
        """For each component, this numbers the terms that it is known to become."""
        self.covered: list[int] = []
        """For each component, this counts the terms that have their commands. Those are the first in `leaves`."""
        self.commands: list[Command] = []
        self.rows: list[CompiledCommand] = []
        """These are the commands, compiled to run in Python."""
        self._samples: list[Cells] = []

    def cells_of(self, term: Term, cells: Cells) -> Cells:
        """Return a state that the search in Python has met, as cells of the network."""
        leaves = list(_leaves_in(self._system.root, term))
        if len(leaves) != len(self.leaves):
            raise Unsuitable
        return (*cells, *(known.setdefault(leaf, len(known)) for known, leaf in zip(self.leaves, leaves, strict=True)))

    @property
    def has_new_terms(self) -> bool:
        """Return whether some term has no commands yet. What follows an input is known only once it meets an output."""
        return self.covered != [len(known) for known in self.leaves]

    def learn(self, states: Sequence[Cells]) -> None:
        """Remake the commands, until they cover what happens in these states and in all those given before."""
        self._samples += states
        while True:
            self.covered = []
            self.commands = self._commands_of(self._system.root, iter(range(len(self.leaves))))
            self.rows = self._system.compiled(self.commands)
            # Only the side effect matters: splits learn their cases in these states, which may reveal new terms.
            for cells in self._samples:
                self._system.collect_enabled(self.rows, cells, [])
            if not self.has_new_terms:
                break
        if sum(1 for _ in with_known_cases(self.commands)) > MOST_COMMANDS:
            raise Unsuitable

    def _commands_of(self, term: Term, leaf_numbers: Iterator[int]) -> list[Command]:
        match term:
            case HideTerm():
                return hidden(self._commands_of(term.inner, leaf_numbers), term.labels)
            case ConcurrentTerm():
                components = [self._commands_of(component, leaf_numbers) for component in term.components]
                return together(components, term.sharing, lambda _: None)
        return self._commands_of_leaf(next(leaf_numbers))

    def _commands_of_leaf(self, index: int) -> list[Command]:
        """Return the moves of all the terms that a component can become. Each tests and sets the component's cell."""
        known = self.leaves[index]
        cell = Cell(self.first_control_cell + index)

        def storing_target(move: Move) -> Move:
            if move.kind == TICK:
                return move
            target = Number(known.setdefault(move.target, len(known)))
            return move._replace(blocks=(*move.blocks, Assignment(cell, target, NOWHERE)), target=None)

        commands: list[Command] = []
        number = 0
        while number < len(known):
            if len(known) > _MOST_TERMS:
                raise Unsuitable
            for term in list(known)[number:]:
                is_here = Operation(Operator.EQUAL, cell, Number(number), NOWHERE)
                commands += guarded((is_here,), map_moves(self._system.rules.moves(term), storing_target))
                # Guards are ignored here, so a component can have far more terms and moves than any run comes to.
                if len(commands) > MOST_COMMANDS:
                    raise Unsuitable
                number += 1
        self.covered.append(number)
        return commands


def _components(term: Term) -> Sequence[Term]:
    match term:
        case HideTerm():
            return (term.inner,)
        case ConcurrentTerm():
            return term.components
    return ()


def _leaves_in(shape: Term, term: Term) -> Iterator[Term]:
    """Yield the parts of the term that stand where the shape has its innermost components."""
    if not _components(shape):
        yield term
    for inner_shape, inner in zip(_components(shape), _components(term), strict=False):
        yield from _leaves_in(inner_shape, inner)
