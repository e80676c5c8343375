"""Shrinks a set of assumptions to those that are needed."""

from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def minimal_subset(items: Sequence[Item], suffices: Callable[[list[Item]], bool]) -> list[Item]:
    """Return a subset that suffices, and from which no one item can go. Earlier items are kept in preference.

    All the items together are taken to suffice. Every other answer has been tested, so `suffices` may be incomplete.
    """
    kept, width = list(items), len(items)
    while width:
        end = len(kept)
        while end > 0:
            start = max(0, end - width)
            if suffices(kept[:start] + kept[end:]):
                del kept[start:end]
            end = start
        width = min(width, len(kept) + 1) // 2
    return kept
