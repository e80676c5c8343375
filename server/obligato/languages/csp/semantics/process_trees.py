"""Defines the processes of a lowered CSP# program. `engine/moves.py` gives them their meaning."""

from enum import Enum
from typing import TypeAlias

from obligato.languages.csp.semantics.trees import Site, Tree
from obligato.languages.csp.semantics.value_trees import Block, Index, Value


class Combinator(Enum):
    """A combinator joins any number of processes."""

    CHOICE = "choice"
    EXTERNAL_CHOICE = "external"
    INTERNAL_CHOICE = "internal"
    INTERLEAVE = "interleave"
    PARALLEL = "parallel"


class Stop(Tree):
    pass


class Skip(Tree):
    pass


class Call(Tree):
    name: str
    arguments: tuple[Value, ...]
    site: Site


class Prefix(Tree):
    """A prefix is `event.parts{block} -> then`. The event is None for `tau`."""

    event: str | None
    parts: tuple[Value, ...]
    block: Block | None
    then: "Process"
    site: Site


class Send(Tree):
    """A send is `channel[index]!parts{block} -> then`. The index is 0 for a channel that is no array."""

    channel: str
    index: Value
    parts: tuple[Value, ...]
    block: Block | None
    then: "Process"
    site: Site


class Binder(Tree):
    """A binder is a field of an input that takes any value, and gives it a name."""

    name: str


class Receive(Tree):
    """A receive is `channel[index]?[test]patterns{block} -> then`."""

    channel: str
    index: Value
    patterns: tuple[Value | Binder, ...]
    test: Value
    block: Block | None
    then: "Process"
    site: Site


class Guarded(Tree):
    test: Value
    process: "Process"


class Case(Tree):
    """A case runs the first arm whose test holds. All the forms of `if` are cases too."""

    arms: tuple[Guarded, ...]
    is_step: bool
    """Choosing the arm is a hidden step of its own, and not part of the arm's first step."""
    site: Site


class Assert(Tree):
    test: Value
    site: Site


class Atomic(Tree):
    process: "Process"


class Sequential(Tree):
    first: "Process"
    second: "Process"


class Interrupt(Tree):
    first: "Process"
    second: "Process"


class ListedEvent(Tree):
    """A listed event is an entry of an alphabet or a hiding. It stands for one event for each choice of its indices."""

    indices: tuple[Index, ...]
    name: str
    parts: tuple[Value, ...]
    site: Site


class Hide(Tree):
    process: "Process"
    events: tuple[ListedEvent, ...]


class Copies(Tree):
    """Copies are `||| {count} @ process`. The count is None if there is no limit."""

    count: Value | None
    process: "Process"


class Combination(Tree):
    combinator: Combinator
    operands: tuple["Process", ...]
    site: Site


class Indexed(Tree):
    """An indexed process combines one copy of its process for each choice of its indices."""

    combinator: Combinator
    indices: tuple[Index, ...]
    process: "Process"
    site: Site


Process: TypeAlias = (
    Stop
    | Skip
    | Call
    | Prefix
    | Send
    | Receive
    | Guarded
    | Case
    | Assert
    | Atomic
    | Sequential
    | Interrupt
    | Hide
    | Copies
    | Combination
    | Indexed
)

STOP = Stop()
SKIP = Skip()
