"""Remembers the results of tasks, in memory and on disk."""

from collections import OrderedDict
from typing import Any, NamedTuple

from obligato.core.sanity_checks import Clear
from obligato.core.tasks import TaskResult
from obligato.core.verdicts import Status, Verdict
from obligato.executor.store import Store

MOST_IN_MEMORY = 20_000
# They hold whole edits and traces, and the next keystroke outdates them.
MOST_FLEETING = 200


class Slot(NamedTuple):
    """The key of a task, with the limits under which it ran."""

    key: str
    seconds: float = 0.0
    megabytes: int = 0

    def __str__(self) -> str:
        return f"{self.key} {self.seconds:g} {self.megabytes}"


def is_final(outcome: TaskResult[Any]) -> bool:
    """Return whether no other budget could change the result."""
    if isinstance(outcome.value, Clear):
        return True
    return isinstance(outcome.value, Verdict) and outcome.value.status in (Status.PROVED, Status.REFUTED)


def is_time_out(outcome: TaskResult[Any]) -> bool:
    return outcome.timed_out and not is_final(outcome)


class ResultCache:
    def __init__(self, store: Store | None = None) -> None:
        self.store = store
        self.lasting: OrderedDict[Slot, TaskResult[Any]] = OrderedDict()
        self.fleeting: OrderedDict[Slot, TaskResult[Any]] = OrderedDict()

    def get(self, slot: Slot, lasts: bool) -> TaskResult[Any] | None:
        known = self.lasting if lasts else self.fleeting
        places = (Slot(slot.key), slot)
        for place in places:
            if place in known:
                known.move_to_end(place)
                return known[place]
        if not lasts or not self.store:
            return None
        for place in places:
            outcome = self.store.get(str(place))
            if isinstance(outcome, TaskResult):
                self.remember(place, outcome, lasts)
                return outcome
        return None

    def put(self, slot: Slot, outcome: TaskResult[Any], lasts: bool) -> None:
        place = Slot(slot.key) if is_final(outcome) else slot
        self.remember(place, outcome, lasts)
        if self.store and lasts and not is_time_out(outcome):
            self.store.put(str(place), outcome)

    def forget_time_outs(self) -> None:
        """Let what ran out of time be tried again. It is kept in memory only so that a keystroke does not do that."""
        for known in (self.lasting, self.fleeting):
            for slot in [slot for slot, outcome in known.items() if is_time_out(outcome)]:
                del known[slot]

    def remember(self, slot: Slot, outcome: TaskResult[Any], lasts: bool) -> None:
        known, most = (self.lasting, MOST_IN_MEMORY) if lasts else (self.fleeting, MOST_FLEETING)
        known[slot] = outcome
        if len(known) > most:
            known.popitem(last=False)

    def save(self) -> None:
        if self.store:
            self.store.save()
