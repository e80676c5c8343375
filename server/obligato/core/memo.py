"""Remembers work on a file or component, so that an edit elsewhere does not repeat it."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")
_MOST_PLACES = 2_000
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
        if len(self.known) > _MOST_PLACES:
            self.known.popitem(last=False)
        return current[1]

    def latest(self, place: Hashable) -> Value | None:
        return next((value for _, value in self.known.get(place, ())), None)


class Cache:
    """Holds all that has been worked out about a user's files. It saves time, and never changes a result.

    Each part of an analysis finds its own data by the class of that data, so a cache depends on none of them.
    """

    def __init__(self) -> None:
        self._memos: dict[type, Memo[Any]] = {}
        self._tables: dict[type, Any] = {}

    def memo(self, kind: type[Value]) -> Memo[Value]:
        """Return the memo for the values of a class."""
        return self._memos.setdefault(kind, Memo())

    def table(self, kind: type[Value]) -> Value:
        """Return this cache's only instance of a class, which is made with no arguments."""
        table: Value = self._tables.get(kind) or self._tables.setdefault(kind, kind())
        return table
