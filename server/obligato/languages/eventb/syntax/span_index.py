"""Finds the things that touch a span of a text, without looking at all the others."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import Generic, TypeVar

from obligato.core.source import Span

Item = TypeVar("Item")


class SpanIndex(Generic[Item]):
    def __init__(self, items: Iterable[tuple[Span, Item]]) -> None:
        self._items = sorted(items, key=lambda item: item[0].start)
        self._starts = [span.start for span, _ in self._items]
        self._reaches = list(accumulate((span.end for span, _ in self._items), max))
        """For each item, this is the farthest end of it and of those before it."""

    def touching(self, wanted: Span) -> list[Item]:
        """Return the items whose span touches the wanted one, in the order of the text."""
        first, last = bisect_left(self._reaches, wanted.start), bisect_right(self._starts, wanted.end)
        return [item for span, item in self._items[first:last] if span.end >= wanted.start]
