"""Describes what a trace does not show of how a run ends. That tells apart two failures that have the same steps."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import assert_never

from obligato.core.verdicts import Counterexample
from obligato.languages.csp.engine.term_kinds import (
    AssertTerm,
    AtomicTerm,
    CallTerm,
    CaseTerm,
    ChoiceTerm,
    ConcurrentTerm,
    CopiesTerm,
    DoneTerm,
    ExternalChoiceTerm,
    GuardedTerm,
    HideTerm,
    IndexedTerm,
    InternalChoiceTerm,
    InterruptTerm,
    ParallelTerm,
    PrefixTerm,
    ReceiveTerm,
    SendTerm,
    SequentialTerm,
    SkipTerm,
    SpawnTerm,
    StopTerm,
    Term,
)
from obligato.languages.csp.engine.terms import Terms, is_settled, label_of
from obligato.languages.csp.semantics.folding import constant
from obligato.languages.csp.semantics.value_trees import FALSE

_WORDS: dict[type[Term], str] = {
    StopTerm: "stop",
    SkipTerm: "skip",
    DoneTerm: "done",
    CaseTerm: "case",
    AssertTerm: "assert",
    InternalChoiceTerm: "internal",
    SpawnTerm: "spawn",
    IndexedTerm: "each",
    CopiesTerm: "copies",
}
"""These terms are not looked into. Baselines hold hashes of these words, so they must stay as they are."""


@dataclass(frozen=True)
class Stuck:
    """The run ends, or refuses too much."""

    waiting_for: tuple[str, ...]


@dataclass(frozen=True)
class RunTimeError:
    message: str
    site: int
    trace: Counterexample | None = None

    @property
    def counterexample(self) -> Counterexample | None:
        """Return the trace, with this error as its ending."""
        if not self.trace:
            return None
        return replace(self.trace, replay=replace(self, trace=None))


def as_stuck(trace: Counterexample, components: Iterable[Term], terms: Terms) -> Counterexample:
    """Add what the components wait for at the end of the trace. Their moves must have been worked out."""
    awaited = set[str]()
    seen = set[Term]()
    pending = list(components)
    while pending:
        term = pending.pop()
        if term in seen:
            continue
        seen.add(term)
        match term:
            case CallTerm():
                if is_settled(term) and term in terms.bodies:
                    pending.append(terms.body(term))
                else:
                    awaited.add(f"call {term.name}")
            case PrefixTerm():
                values = [value for value in map(constant, term.parts) if value is not None]
                awaited.add(label_of(term.event or "τ", values))
            case SendTerm():
                awaited.add(f"send {term.channel}")
            case ReceiveTerm():
                awaited.add(f"receive {term.receive.channel}")
            case GuardedTerm():
                if term.test != FALSE:
                    pending.append(term.inner)
            case AtomicTerm() | HideTerm():
                pending.append(term.inner)
            case SequentialTerm():
                pending.append(term.first)
            case InterruptTerm():
                pending += [term.first, term.second]
            case ChoiceTerm() | ExternalChoiceTerm():
                pending += term.options
            case ParallelTerm() | ConcurrentTerm():
                pending += term.components
            case (
                StopTerm()
                | SkipTerm()
                | DoneTerm()
                | CaseTerm()
                | AssertTerm()
                | InternalChoiceTerm()
                | SpawnTerm()
                | IndexedTerm()
                | CopiesTerm()
            ):
                awaited.add(_WORDS[type(term)])
            case _:
                assert_never(term)
    return replace(trace, replay=Stuck(tuple(sorted(awaited))))
