"""Defines sanity checks. They look for faults that leave every check provable, such as contradictory axioms."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypeAlias

from obligato.core.assumptions import Assumption
from obligato.core.checks import Check
from obligato.core.problems import Problem
from obligato.core.source import Location
from obligato.core.tasks import Task


class SanityCheckKind(StrEnum):
    AXIOMS = "axioms"
    """It asks whether the axioms are satisfiable."""
    CONSISTENCY = "consistency"
    """It asks whether the other things that proofs assume are satisfiable."""
    VACUITY = "vacuity"
    """It asks whether a property holds only because what it speaks of never happens."""
    DEAD_CODE = "dead-code"
    DEADLOCK = "deadlock"
    RUN_TIME_ERROR = "run-time-error"


@dataclass(frozen=True)
class Clear:
    """The sanity check has shown that the fault is not there."""

    reason: str = ""


@dataclass(frozen=True)
class Finding:
    """The sanity check has found the fault."""

    message: str
    blamed: tuple[str, ...] = ()
    details: Mapping[str, str] = field(default_factory=dict)
    problems: Sequence[Problem] = ()
    """These are its problems, if it was made where their places are known, and not in a worker."""


@dataclass(frozen=True)
class Undecided:
    """The sanity check has neither found the fault nor shown that it is not there."""

    reason: str


SanityResult: TypeAlias = Clear | Finding | Undecided


@dataclass(frozen=True, eq=False)
class SanityCheck:
    kind: SanityCheckKind
    component: str
    location: Location
    question: str
    """This is a phrase such as "whether bridge can deadlock"."""
    task: Task[SanityResult]
    report: Callable[[Finding], Iterable[Problem]]
    makes_vacuous: Callable[[Finding, Check], bool] | None = None
    """For a search for a contradiction, this tells whether the one found makes the proof of a check vacuous."""
    assumed_if_undecided: Sequence[Assumption] = ()
    """These are taken on trust unless the sanity check comes to an answer."""
    checks: Sequence[Check] = ()
    """It shares its search with these. While one fails, a report does not list the sanity check as undecided."""
    follow_up: Callable[[Check], Task[SanityResult] | None] | None = None
    """For a check with a goal-free proof, this returns the task that looks for the contradiction behind that proof."""
