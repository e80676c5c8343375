"""Work for a worker process."""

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
    """Solvers get counted effort in proportion to the seconds, so the clock is only a backstop."""

    seconds: float
    deadline: float

    @staticmethod
    def of(seconds: float) -> "Budget":
        return Budget(seconds, time.monotonic() + seconds)

    @property
    def spent(self) -> bool:
        return has_passed(self.deadline)

    def effort(self, usual: int) -> int:
        """Never less than usual: under a short limit, later attempts are lost instead."""
        return int(usual * max(1.0, self.seconds / DEFAULT_SECONDS))

    def for_one_check(self) -> "Budget":
        return self.within(self.seconds)

    def within(self, seconds: float) -> "Budget":
        """A budget with no deadline keeps none, so that the speed of the machine changes no result."""
        if self.deadline == math.inf:
            return self
        return Budget(self.seconds, min(self.deadline, time.monotonic() + seconds))

    def share(self, fraction: float) -> "Budget":
        """Of the time that is left."""
        return self.within((self.deadline - time.monotonic()) * fraction)


@dataclass(frozen=True)
class Task(Generic[Result]):
    key: str
    """Tasks with one key have one meaning."""
    run: Callable[[Budget], Result]
    """Can be pickled."""
    seconds: float = 0.0
    """A budget of its own, which counts if it is the larger."""
    checks: int = 1
    """How many checks' worth of time it may take."""
    pick: Callable[[Any], Result] | None = None
    """Takes this task's part from the result of a run that several share."""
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
    """Why there is no value."""
    is_fault: bool = False
    """The failure is a bug in Obligato."""
    timed_out: bool = False
    """The wall clock cut some of the work short, so another run could give another result."""
