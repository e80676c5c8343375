"""Describes work for a worker process, with its budget and its result."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, NamedTuple, TypeVar, cast

from obligato.core.clock import has_passed

DEFAULT_SECONDS = 10.0
# Windows can wait for no more processes at once.
MOST_JOBS = 61
Result = TypeVar("Result", covariant=True)
Part = TypeVar("Part")


@dataclass(frozen=True)
class Budget:
    """Limits the time for some work. Solvers get counted effort in proportion, so the clock is only a backstop."""

    seconds: float
    deadline: float

    @staticmethod
    def of(seconds: float) -> "Budget":
        return Budget(seconds, time.monotonic() + seconds)

    @property
    def spent(self) -> bool:
        return has_passed(self.deadline)

    def effort(self, usual: int) -> int:
        """Scale the usual effort to the budget. It never shrinks: a short limit loses later attempts instead."""
        return int(usual * max(1.0, self.seconds / DEFAULT_SECONDS))

    def for_one_check(self) -> "Budget":
        return self.within(self.seconds)

    def within(self, seconds: float) -> "Budget":
        """Return a budget of at most so many seconds from now. One with no deadline keeps none, as tests need."""
        if self.deadline == math.inf:
            return self
        return Budget(self.seconds, min(self.deadline, time.monotonic() + seconds))

    def share(self, fraction: float) -> "Budget":
        """Return a budget for that share of the time that is left."""
        return self.within((self.deadline - time.monotonic()) * fraction)


@dataclass(frozen=True)
class Task(Generic[Result]):
    key: str
    """Tasks with one key have one meaning."""
    run: Callable[[Budget], Result]
    """The function can be pickled."""
    seconds: float = 0.0
    """This is a budget of the task's own, which counts if it is the larger."""
    checks: int = 1
    """This is how many checks' worth of time the task may take."""
    pick: Callable[[Any], Result] | None = None
    """This takes the task's own part from the result of a run that several tasks share."""
    lasts: bool = True
    """Its result holds no position, so it outlives edits and may be kept on disk."""

    def picking(self, pick: Callable[[Result], Part]) -> "Task[Part]":
        assert not self.pick
        return replace(cast("Task[Part]", self), pick=pick)


class Limits(NamedTuple):
    seconds: float
    checks: int
    megabytes: int


@dataclass(frozen=True)
class TaskResult(Generic[Result]):
    value: Result | None
    seconds: float
    failure: str = ""
    """This says why there is no value."""
    is_fault: bool = False
    """The failure is a bug in Obligato."""
    timed_out: bool = False
    """The wall clock cut some of the work short, so another run could give another result."""
