"""Finds, among candidate invariants, a set whose members preserve each other."""

from collections.abc import Callable, Collection, Sequence
from typing import TypeVar

Claim = TypeVar("Claim")
Step = TypeVar("Step")
# Given a step, what is assumed before it and what is claimed after it: some claims that it may break.
# Empty only when all are proved to survive it.
Breaks = Callable[[Step, Sequence[Claim], Sequence[Claim]], Collection[Claim]]


def inductive_subset(candidates: Sequence[Claim], steps: Sequence[Step], breaks: Breaks[Step, Claim]) -> list[Claim]:
    """Drop the candidates that some step may break, until every step in turn has broken none."""
    kept, quiet, index = list(candidates), 0, 0
    while kept and quiet < len(steps):
        if broken := breaks(steps[index], kept, kept):
            kept, quiet = [claim for claim in kept if claim not in broken], 0
        else:
            quiet, index = quiet + 1, (index + 1) % len(steps)
    return kept
