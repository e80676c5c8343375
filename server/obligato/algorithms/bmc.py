"""Bounded model checking, over any way of asking for a run of an exact length."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Generic, TypeVar

Run = TypeVar("Run")


class NoRun(Enum):
    AT_ALL = auto()
    IN_SMALL_INSTANCES = auto()
    UNDECIDED = auto()


@dataclass(frozen=True)
class Exploration(Generic[Run]):
    run: Run | None
    excluded: int
    """There is no run with fewer steps than this."""
    only_small: bool
    """That is known of small instances alone."""


def shortest_run(run_of_length: Callable[[int], Run | NoRun], longest: int, first: int = 0) -> Exploration[Run]:
    only_small = False
    for length in range(first, longest + 1):
        outcome = run_of_length(length)
        if outcome is NoRun.UNDECIDED or not isinstance(outcome, NoRun):
            return Exploration(None if isinstance(outcome, NoRun) else outcome, length, only_small)
        only_small |= outcome is NoRun.IN_SMALL_INSTANCES
    return Exploration(None, longest + 1, only_small)
