"""Defines the process terms: processes with their parameters filled in, as they occur in the states of a search.

A term has terms for the processes that may move next. Make one only with `Terms.make`, which keeps one object for
equal terms. So terms are hashed and compared by identity.
"""

from typing import NamedTuple, TypeAlias

from obligato.core.frozen import Frozen
from obligato.languages.csp.semantics.process_trees import Indexed, Process, Receive
from obligato.languages.csp.semantics.trees import Site
from obligato.languages.csp.semantics.value_trees import Block, Value


class StopTerm(Frozen):
    pass


class SkipTerm(Frozen):
    pass


class DoneTerm(Frozen):
    """This is what is left of a process that has terminated."""


class CallTerm(Frozen):
    name: str
    arguments: tuple[Value, ...]
    site: Site


class PrefixTerm(Frozen):
    event: str | None
    parts: tuple[Value, ...]
    block: Block | None
    then: "Term"
    site: Site


class SendTerm(Frozen):
    channel: str
    index: Value
    parts: tuple[Value, ...]
    block: Block | None
    then: "Term"
    site: Site


class ReceiveTerm(Frozen):
    """What follows an input becomes a term only once the message is known."""

    receive: Receive


class GuardedTerm(Frozen):
    test: Value
    inner: "Term"


class Arm(NamedTuple):
    test: Value
    inner: "Term"


class CaseTerm(Frozen):
    arms: tuple[Arm, ...]
    is_step: bool
    site: Site


class AssertTerm(Frozen):
    test: Value
    site: Site


class AtomicTerm(Frozen):
    inner: "Term"


class SequentialTerm(Frozen):
    first: "Term"
    second: "Term"


class InterruptTerm(Frozen):
    first: "Term"
    second: "Term"


class HideTerm(Frozen):
    inner: "Term"
    labels: frozenset[str]


class ChoiceTerm(Frozen):
    """The first step of an option chooses it, even a hidden step."""

    options: tuple["Term", ...]
    site: Site


class ExternalChoiceTerm(Frozen):
    options: tuple["Term", ...]
    site: Site


class InternalChoiceTerm(Frozen):
    options: tuple["Term", ...]
    site: Site


class ParallelTerm(Frozen):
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


class ConcurrentTerm(Frozen):
    """This is a `|||`, or a `||` that has started."""

    components: tuple["Term", ...]
    sharing: Sharing


class SpawnTerm(Frozen):
    """This interleaves any number of copies of a term."""

    inner: "Term"


class CopiesTerm(Frozen):
    """This interleaves copies of a process, and their count is not constant."""

    count: Value
    process: Process


class IndexedTerm(Frozen):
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
