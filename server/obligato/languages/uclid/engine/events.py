"""Logs what a symbolic run assumes, checks and reaches, in order.

`EventLog.assume` is the only way to give a solver a hypothesis about a run, and it asks for a ground. The sites of the
grounds end up in `Verdict.assumed`, and a verdict counts only when each of them is proved or was accepted by the user.
"""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple, TypeAlias, assert_never

from obligato.languages.uclid.engine.terms import Term


@dataclass(frozen=True)
class Accepted:
    """The user asks for it to be assumed: an axiom, an `assume`, or the `requires` of the procedure being verified."""

    site: int


@dataclass(frozen=True)
class Claimed:
    """It follows from the claim at the site, and from those at the others, which checks must all establish."""

    site: int
    other_sites: tuple[int, ...] = ()


@dataclass(frozen=True)
class LoopGuard:
    """It is what `while` means: a round starts only if the guard holds, and the loop ends only if it does not."""


Ground: TypeAlias = Accepted | Claimed | LoopGuard


class EventKind(Enum):
    ASSUME = auto()
    """The term holds from here on."""
    CHECK = auto()
    """The term is true where the claim fails."""
    REACH = auto()
    """The term is true where the branch is taken."""


class Event(NamedTuple):
    kind: EventKind
    site: int
    term: Term


class EventLog:
    def __init__(self) -> None:
        self._events: list[Event] = []
        self.assumed: frozenset[int] = frozenset()
        """These are the sites of all the grounds so far."""
        self.assumed_before: dict[int, frozenset[int]] = {}
        """For each site that has been checked, these are the sites of the grounds before its latest check."""

    def assume(self, term: Term, ground: Ground) -> None:
        match ground:
            case Accepted(site):
                sites = {site}
            case Claimed(site, other_sites):
                sites = {site, *other_sites}
            case LoopGuard():
                site, sites = -1, set()
            case _:
                assert_never(ground)
        if not sites <= self.assumed:
            self.assumed |= sites
        self._events.append(Event(EventKind.ASSUME, site, term))

    def check(self, site: int, failure: Term) -> None:
        self.assumed_before[site] = self.assumed
        self._events.append(Event(EventKind.CHECK, site, failure))

    def reach(self, site: int, condition: Term) -> None:
        self._events.append(Event(EventKind.REACH, site, condition))

    def take(self) -> list[Event]:
        """Return the events since the last call."""
        events, self._events = self._events, []
        return events
