"""Counts how often the wall clock has cut work short in this process.

Solvers are limited by counted effort, which gives the same result on every run. A result that the clock has shaped
depends on the load of the machine instead, so it must not be stored. Whoever stops for the clock says so here.
"""

import time

_time_outs = 0


def has_passed(deadline: float) -> bool:
    """Return whether a time on the monotonic clock has come, and count a time-out if it has."""
    global _time_outs
    if time.monotonic() < deadline:
        return False
    _time_outs += 1
    return True


def note_if_passed(deadline: float) -> None:
    """Count a time-out if work that has given up was running into that deadline."""
    has_passed(deadline)


def count_time_outs() -> int:
    """Return how many time-outs this process has had so far."""
    return _time_outs
