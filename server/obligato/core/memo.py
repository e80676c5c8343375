"""Remembers work on a file or component, so that an edit elsewhere does not repeat it."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Generic, TypeVar

from obligato.core.source import Source

Value = TypeVar("Value")
MOST_PLACES = 2_000
# The text on screen, and one that is tried beside it. Older ones would pile up with every keystroke.
VERSIONS = 2


class Memo(Generic[Value]):
    """Keeps the latest values for each place. Two threads may share it: at worst, both do the work."""

    def __init__(self) -> None:
        self.known: OrderedDict[Hashable, list[tuple[object, Value]]] = OrderedDict()

    def get(self, place: Hashable, inputs: object, compute: Callable[[], Value]) -> Value:
        """Return the value for the place, computed only if the inputs are new. They must be all that it depends on."""
        versions = self.known.get(place, [])
        current = next((version for version in versions if version[0] == inputs), None) or (inputs, compute())
        self.known.pop(place, None)
        self.known[place] = [current, *(version for version in versions if version is not current)][:VERSIONS]
        if len(self.known) > MOST_PLACES:
            self.known.popitem(last=False)
        return current[1]

    def latest(self, place: Hashable) -> Value | None:
        return next((value for _, value in self.known.get(place, ())), None)


def by_file(compute: Callable[[Source], Value]) -> Callable[[Source], Value]:
    memo = Memo[Value]()

    @wraps(compute)
    def remembered(source: Source) -> Value:
        return memo.get(source.path, source.text, lambda: compute(source))

    return remembered
