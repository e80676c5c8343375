"""Finds the declared names that an unknown one may be meant as, in a bounded time."""

from collections.abc import Iterable
from difflib import get_close_matches

MOST_COMPARISONS = 20_000


class Suggestions:
    """Makes the suggestions for one model, or one part of it.

    Each unknown name is compared with all the known ones, so thousands of both would take minutes. After
    `MOST_COMPARISONS`, the remaining names get no suggestion.
    """

    def __init__(self) -> None:
        self._comparisons = 0

    def similar(self, name: str, known: Iterable[str], count: int, cutoff: float) -> tuple[str, ...]:
        """Return at most `count` of the known names, likeliest first. `known` may be left unread, so make it lazy."""
        if self._comparisons >= MOST_COMPARISONS:
            return ()
        candidates = list(known)
        self._comparisons += len(candidates)
        return tuple(get_close_matches(name, candidates, count, cutoff))
