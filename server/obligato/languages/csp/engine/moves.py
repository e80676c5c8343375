"""Defines the moves of a term as guarded commands over the cells, and the ways to transform and combine them."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from obligato.languages.csp.engine.term_kinds import Sharing
from obligato.languages.csp.engine.terms import label_of
from obligato.languages.csp.semantics.folding import constant
from obligato.languages.csp.semantics.trees import NOWHERE
from obligato.languages.csp.semantics.value_trees import Number, Statement, Value, may_fail
from obligato.search.ltl import Actor

# The kinds of move are plain numbers, because searches compare them for every step.
EVENT, OPERATION, TAU, TICK, SEND, RECEIVE, TEST = range(7)
"""Only an EVENT is shared by `||`. An OPERATION is any other visible step, and a TICK is termination.

SEND and RECEIVE are halves of a synchronous communication. A TEST has guards that may have an error, and that no
other move is sure to evaluate.
"""
NEVER_TAKEN = (SEND, RECEIVE, TEST)
TERMINATE = "terminate"
_WHOLE: frozenset[Actor] = frozenset({()})
"""These are the actors of a move that a term makes itself, and not through components inside it."""

Guards: TypeAlias = tuple[Value, ...]
Constants: TypeAlias = tuple[Any, ...]
"""Each is a number, or a tuple that stands for an array."""


class Move(NamedTuple):
    kind: int
    label: str
    target: Any
    """This is the term after the move. It is None in a network, and in a move that is never taken."""
    site: int = NOWHERE
    guards: Guards = ()
    blocks: tuple[Statement, ...] = ()
    atomic: bool = False
    actors: frozenset[Actor] = _WHOLE
    """These components take part. Each is given as its path through the parallel operators."""
    message: Any = None
    """A SEND has its values here. A RECEIVE has a function from values to the moves that take them."""
    is_hidden_event: bool = False

    @property
    def observed(self) -> str:
        """Return what an observer sees. Termination differs from an event that is named `terminate`."""
        if self.kind == TAU:
            return "τ"
        return "✓" if self.kind == TICK else self.label


class Split:
    """A split stands for moves that depend on the present values of some expressions. It makes them on demand."""

    def __init__(
        self, guards: Guards, values: tuple[Value, ...], cases: Callable[[Constants], list["Command"]]
    ) -> None:
        self.guards = guards
        self.values = values
        self._cases = cases
        self.known: dict[Constants, list[Command]] = {}

    def commands_for(self, values: Constants) -> list["Command"]:
        if values not in self.known:
            self.known[values] = self._cases(values)
        return self.known[values]


Command: TypeAlias = Move | Split


def replace_moves(commands: Iterable[Command], change: Callable[[Move], list[Command]]) -> list[Command]:
    """Replace each move by any number of commands, also inside the splits."""
    changed: list[Command] = []
    for command in commands:
        if isinstance(command, Move):
            changed += change(command)
        else:
            changed.append(Split(command.guards, command.values, partial(_replace_in_case, command, change)))
    return changed


def _replace_in_case(split: Split, change: Callable[[Move], list[Command]], values: Constants) -> list[Command]:
    return replace_moves(split.commands_for(values), change)


def map_moves(commands: Iterable[Command], change: Callable[[Move], Move]) -> list[Command]:
    """Change each move but a TEST. For a RECEIVE, change the moves that come of it."""

    def apply(move: Move) -> list[Command]:
        if move.kind == TEST:
            return [move]
        if move.kind != RECEIVE:
            return [change(move)]
        return [move._replace(message=lambda values: map_moves(move.message(values), change))]

    return replace_moves(commands, apply)


def is_false(guards: Guards) -> bool:
    """Return whether one of the guards is the constant false."""
    return any(isinstance(guard, Number) and not guard.value for guard in guards)


def guarded(guards: Guards, commands: Iterable[Command]) -> list[Command]:
    """Put the guards in front of those of each command."""
    if is_false(guards):
        return []
    guards = tuple(guard for guard in guards if not isinstance(guard, Number))
    return [
        command._replace(guards=guards + command.guards)
        if isinstance(command, Move)
        else Split(guards + command.guards, command.values, command.commands_for)
        for command in commands
    ]


def evaluated(guards: Guards) -> list[Command]:
    """Return what evaluates the guards for their errors alone."""
    return guarded(guards, [Move(TEST, "", None)]) if may_fail(*guards) else []


def as_whole(commands: list[Command]) -> list[Command]:
    """Make the moves those of the term itself: a fork that has yet to be chosen has no components to be fair to."""
    if all(isinstance(command, Move) and command.kind != RECEIVE and command.actors == _WHOLE for command in commands):
        return commands
    return map_moves(commands, lambda move: move._replace(actors=_WHOLE))


def depending_on(
    values: tuple[Value, ...], cases: Callable[[Constants], list[Command]], guards: Guards = ()
) -> list[Command]:
    """Return the commands that `cases` gives for the values. They are in a split unless the values are constant."""
    known = tuple(map(constant, values))
    if None in known:
        return [Split(guards, values, cases)]
    return guarded(guards, cases(known))


def together(
    components: Sequence[Sequence[Command]], sharing: Sharing, whole: Callable[[dict[int, Any]], Any]
) -> list[Command]:
    """Return the commands of components that run side by side.

    While a joint move is put together, its target maps the index of each component that has moved to that component's
    own target. `whole` makes the final target from that.
    """

    def actors_in(index: int, move: Move) -> frozenset[Actor]:
        return frozenset((index, *actor) for actor in move.actors)

    def joined(first: Move, index: int, other: Move) -> Move:
        """Add a component's move to a joint move, whose own guards the caller puts in front."""
        return first._replace(
            target={**first.target, index: other.target},
            guards=other.guards,
            blocks=first.blocks + other.blocks,
            atomic=first.atomic or other.atomic,
            actors=first.actors | actors_in(index, other),
        )

    def synchronised(move: Move, partners: Sequence[int]) -> list[Command]:
        """Return each way in which all the partners can join in the move."""
        if not partners:
            # Termination ends every component, so it is a move of the whole.
            return [move._replace(target=whole(move.target), actors=_WHOLE if move.kind == TICK else move.actors)]

        def meet(other: Move) -> list[Command]:
            if other.kind != move.kind or other.label != move.label:
                return []
            return synchronised(joined(move, partners[0], other), partners[1:])

        return guarded(move.guards, replace_moves(components[partners[0]], meet))

    def handed_over(send: Move, receiver: int) -> list[Command]:
        """Return each way in which the receiver can take the message."""

        def meet(other: Move) -> list[Command]:
            if other.kind != RECEIVE or other.label != send.label:
                return []
            step = send._replace(kind=OPERATION, label=label_of(send.label, send.message), message=None)
            ends = other.message(send.message)
            return guarded(other.guards, replace_moves(ends, lambda end: synchronised(joined(step, receiver, end), ())))

        return guarded(send.guards, replace_moves(components[receiver], meet))

    def lifted(index: int, move: Move) -> list[Command]:
        """Return what one component's move comes to in the whole."""
        if move.kind == TEST:
            return [move]
        if move.kind == RECEIVE:
            return map_moves(
                [move], lambda end: end._replace(target=whole({index: end.target}), actors=actors_in(index, end))
            )
        own = move._replace(target={index: move.target}, actors=actors_in(index, move))
        group: Sequence[int] = ()
        if move.kind == TICK:
            group = range(len(components))
        elif move.kind == EVENT:
            group = sharing.get(move.label, ())
        if index in group:
            joint = synchronised(own, group[1:]) if index == group[0] else []
            # An error in a guard counts whether or not the partners are ready.
            return joint + evaluated(move.guards) if len(group) > 1 else joint
        commands = synchronised(own, ())
        if move.kind == SEND:
            for receiver in range(len(components)):
                if receiver != index:
                    commands += handed_over(own, receiver)
        return commands

    return [command for index, own in enumerate(components) for command in replace_moves(own, partial(lifted, index))]


def hidden(commands: Iterable[Command], labels: frozenset[str]) -> list[Command]:
    """Turn the moves that have these labels into hidden steps."""

    def hide(move: Move) -> list[Command]:
        if move.kind in (EVENT, OPERATION) and move.label in labels:
            return [move._replace(kind=TAU, label=f"[{move.label}]", is_hidden_event=True)]
        return [move]

    return replace_moves(commands, hide)
