"""Defines the process terms: processes with their parameters filled in, as they occur in the states of a search.

A term has terms for the processes that may move next. Make one only with `Terms.make`, which keeps one object for
equal terms. So terms are hashed and compared by identity.
"""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from obligato.languages.csp.semantics.process_trees import Indexed, Process, Receive
from obligato.languages.csp.semantics.trees import Site
from obligato.languages.csp.semantics.value_trees import Block, Value


@dataclass(frozen=True, slots=True, eq=False)
class StopTerm:
    pass


@dataclass(frozen=True, slots=True, eq=False)
class SkipTerm:
    pass


@dataclass(frozen=True, slots=True, eq=False)
class DoneTerm:
    """This is what is left of a process that has terminated."""


@dataclass(frozen=True, slots=True, eq=False)
class CallTerm:
    name: str
    arguments: tuple[Value, ...]
    site: Site


@dataclass(frozen=True, slots=True, eq=False)
class PrefixTerm:
    event: str | None
    parts: tuple[Value, ...]
    block: Block | None
    then: "Term"
    site: Site


@dataclass(frozen=True, slots=True, eq=False)
class SendTerm:
    channel: str
    index: Value
    parts: tuple[Value, ...]
    block: Block | None
    then: "Term"
    site: Site


@dataclass(frozen=True, slots=True, eq=False)
class ReceiveTerm:
    """What follows an input becomes a term only once the message is known."""

    receive: Receive


@dataclass(frozen=True, slots=True, eq=False)
class GuardedTerm:
    test: Value
    inner: "Term"


class Arm(NamedTuple):
    test: Value
    inner: "Term"


@dataclass(frozen=True, slots=True, eq=False)
class CaseTerm:
    arms: tuple[Arm, ...]
    is_step: bool
    site: Site


@dataclass(frozen=True, slots=True, eq=False)
class AssertTerm:
    test: Value
    site: Site


@dataclass(frozen=True, slots=True, eq=False)
class AtomicTerm:
    inner: "Term"


@dataclass(frozen=True, slots=True, eq=False)
class SequentialTerm:
    first: "Term"
    second: "Term"


@dataclass(frozen=True, slots=True, eq=False)
class InterruptTerm:
    first: "Term"
    second: "Term"


@dataclass(frozen=True, slots=True, eq=False)
class HideTerm:
    inner: "Term"
    labels: frozenset[str]


@dataclass(frozen=True, slots=True, eq=False)
class ChoiceTerm:
    """The first step of an option chooses it, even a hidden step."""

    options: tuple["Term", ...]
    site: Site


@dataclass(frozen=True, slots=True, eq=False)
class ExternalChoiceTerm:
    options: tuple["Term", ...]
    site: Site


@dataclass(frozen=True, slots=True, eq=False)
class InternalChoiceTerm:
    options: tuple["Term", ...]
    site: Site


@dataclass(frozen=True, slots=True, eq=False)
class ParallelTerm:
    """This is a `||` that has not started, so the alphabets of its components are not fixed yet."""

    components: tuple["Term", ...]
    site: Site


class Sharing(dict[str, tuple[int, ...]]):
    """A sharing maps each event to the components that have it in their alphabets.

    There is one object for each content, so that it is cheap to compare.
    """

    __hash__ = object.__hash__  # type: ignore[assignment]
    __eq__ = object.__eq__


NOTHING_SHARED = Sharing()
"""This is the sharing of `|||`."""


@dataclass(frozen=True, slots=True, eq=False)
class ConcurrentTerm:
    """This is a `|||`, or a `||` that has started."""

    components: tuple["Term", ...]
    sharing: Sharing


@dataclass(frozen=True, slots=True, eq=False)
class SpawnTerm:
    """This interleaves any number of copies of a term."""

    inner: "Term"


@dataclass(frozen=True, slots=True, eq=False)
class CopiesTerm:
    """This interleaves copies of a process, and their count is not constant."""

    count: Value
    process: Process


@dataclass(frozen=True, slots=True, eq=False)
class IndexedTerm:
    """This is an indexed process, and the domain of one of its indices is not constant."""

    indexed: Indexed


Term: TypeAlias = (
    StopTerm
    | SkipTerm
    | DoneTerm
    | CallTerm
    | PrefixTerm
    | SendTerm
    | ReceiveTerm
    | GuardedTerm
    | CaseTerm
    | AssertTerm
    | AtomicTerm
    | SequentialTerm
    | InterruptTerm
    | HideTerm
    | ChoiceTerm
    | ExternalChoiceTerm
    | InternalChoiceTerm
    | ParallelTerm
    | ConcurrentTerm
    | SpawnTerm
    | CopiesTerm
    | IndexedTerm
)
