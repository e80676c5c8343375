"""What tasks came to, in memory and on disk."""

from collections import OrderedDict
from typing import Any, NamedTuple

from obligato.core.tasks import Outcome
from obligato.core.verdicts import Status, Verdict
from obligato.workspace.store import Store

MOST_IN_MEMORY = 20_000
# They hold whole edits and traces, and the next keystroke outdates them.
MOST_FLEETING = 200


class Slot(NamedTuple):
    key: str
    seconds: float = 0.0
    megabytes: int = 0

    def __str__(self) -> str:
        return f"{self.key} {self.seconds:g} {self.megabytes}"


def is_final(outcome: Outcome[Any]) -> bool:
    """No other budget could change it."""
    return isinstance(outcome.value, Verdict) and outcome.value.status in (Status.PROVED, Status.REFUTED)


class Results:
    def __init__(self, store: Store | None = None) -> None:
        self.store = store
        self.lasting: OrderedDict[Slot, Outcome[Any]] = OrderedDict()
        self.fleeting: OrderedDict[Slot, Outcome[Any]] = OrderedDict()

    def get(self, slot: Slot, lasts: bool) -> Outcome[Any] | None:
        known, places = self.lasting if lasts else self.fleeting, (Slot(slot.key), slot)
        for place in places:
            if place in known:
                known.move_to_end(place)
                return known[place]
        for place in places if lasts else ():
            if self.store and isinstance(outcome := self.store.get(str(place)), Outcome):
                self.remember(place, outcome, lasts)
                return outcome
        return None

    def put(self, slot: Slot, outcome: Outcome[Any], lasts: bool) -> None:
        self.remember(place := Slot(slot.key) if is_final(outcome) else slot, outcome, lasts)
        if self.store and lasts:
            self.store.put(str(place), outcome)

    def remember(self, slot: Slot, outcome: Outcome[Any], lasts: bool) -> None:
        known, most = (self.lasting, MOST_IN_MEMORY) if lasts else (self.fleeting, MOST_FLEETING)
        known[slot] = outcome
        if len(known) > most:
            known.popitem(last=False)

    def save(self) -> None:
        if self.store:
            self.store.save()
