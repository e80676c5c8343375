"""Remembers the results of tasks, in memory and on disk."""

from collections import OrderedDict
from typing import Any, NamedTuple

from obligato.core.sanity_checks import Clear
from obligato.core.tasks import TaskResult
from obligato.core.verdicts import Status, Verdict
from obligato.executor.store import Store

_MOST_IN_MEMORY = 20_000
# Results that are not persistent hold whole edits and traces, and the next keystroke outdates them.
_MOST_TRANSIENT = 200


class CacheKey(NamedTuple):
    """Holds the key of a task, with the limits under which it ran."""

    key: str
    seconds: float = 0.0
    megabytes: int = 0

    def __str__(self) -> str:
        return f"{self.key} {self.seconds:g} {self.megabytes}"


def _is_final(result: TaskResult[Any]) -> bool:
    """Return whether no other budget could change the result."""
    if isinstance(result.value, Clear):
        return True
    return isinstance(result.value, Verdict) and result.value.status in (Status.PROVED, Status.REFUTED)


def _is_time_out(result: TaskResult[Any]) -> bool:
    return result.timed_out and not _is_final(result)


class ResultCache:
    def __init__(self, store: Store | None = None) -> None:
        self.store = store
        self.persistent: OrderedDict[CacheKey, TaskResult[Any]] = OrderedDict()
        self.transient: OrderedDict[CacheKey, TaskResult[Any]] = OrderedDict()

    def get(self, cache_key: CacheKey, lasts: bool) -> TaskResult[Any] | None:
        known = self.persistent if lasts else self.transient
        keys = (CacheKey(cache_key.key), cache_key)
        for key in keys:
            if key in known:
                known.move_to_end(key)
                return known[key]
        if not lasts or not self.store:
            return None
        for key in keys:
            result = self.store.get(str(key))
            if isinstance(result, TaskResult):
                self._remember(key, result, lasts)
                return result
        return None

    def put(self, cache_key: CacheKey, result: TaskResult[Any], lasts: bool) -> None:
        key = CacheKey(cache_key.key) if _is_final(result) else cache_key
        self._remember(key, result, lasts)
        if self.store and lasts and not _is_time_out(result):
            self.store.put(str(key), result)

    def forget_time_outs(self) -> None:
        """Let what ran out of time be tried again. It is kept in memory only so that a keystroke does not do that."""
        for known in (self.persistent, self.transient):
            for cache_key in [cache_key for cache_key, result in known.items() if _is_time_out(result)]:
                del known[cache_key]

    def _remember(self, cache_key: CacheKey, result: TaskResult[Any], lasts: bool) -> None:
        known, most = (self.persistent, _MOST_IN_MEMORY) if lasts else (self.transient, _MOST_TRANSIENT)
        known[cache_key] = result
        if len(known) > most:
            known.popitem(last=False)

    def save(self) -> None:
        if self.store:
            self.store.save()
