"""Bounded model checking, over any way of asking for a run of an exact length."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Generic, TypeVar

Run = TypeVar("Run")


class NoRun(Enum):
    """Why no run of some length was found."""

    AT_ALL = auto()
    IN_SMALL_INSTANCES = auto()
    UNDECIDED = auto()


@dataclass(frozen=True)
class Exploration(Generic[Run]):
    run: Run | None
    excluded: int
    """There is no run with fewer steps than this."""
    only_small: bool
    """If this is set, that is known only of small instances."""


def shortest_run(run_of_length: Callable[[int], Run | NoRun], longest: int, first: int = 0) -> Exploration[Run]:
    """Ask for runs of growing length, until one is found or the solver cannot tell."""
    only_small = False
    for length in range(first, longest + 1):
        outcome = run_of_length(length)
        if not isinstance(outcome, NoRun):
            return Exploration(outcome, length, only_small)
        if outcome is NoRun.UNDECIDED:
            return Exploration(None, length, only_small)
        only_small |= outcome is NoRun.IN_SMALL_INSTANCES
    return Exploration(None, longest + 1, only_small)
