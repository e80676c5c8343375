"""Lists the keywords that a word may be a misspelling of."""

from functools import lru_cache
from typing import NamedTuple

from obligato.languages.eventb.syntax.formula.lexicon import lexicon
from obligato.languages.eventb.syntax.keywords import HARD, SINGLE, STATUS_WORDS, terminal_of

_KEYWORDS = sorted({*HARD, *SINGLE, *SINGLE.values(), *STATUS_WORDS, "status", "witness"})
_LONG_KEYWORD = 7
_FROM_ELSEWHERE = {
    **dict.fromkeys(("guard", "guards", "pre", "select"), "where"),
    **dict.fromkeys(("action", "actions", "do"), "then"),
    **dict.fromkeys(("parameter", "parameters", "params"), "any"),
    **dict.fromkeys(("model", "refinement", "system"), "machine"),
    **dict.fromkeys(("evt", "operation"), "event"),
    "operations": "events",
    "properties": "axioms",
    "assertions": "theorems",
}


class Similar(NamedTuple):
    slips: int
    """So many letters are missing, added, wrong or swapped. A word from another notation counts as two."""
    keyword: str


@lru_cache(maxsize=4_096)
def similar_keywords(word: str) -> tuple[Similar, ...]:
    """Return the keywords that the word is like, nearest first. There are none for a keyword or an operator."""
    lower = word.lower()
    if not word.isalpha() or terminal_of(word) or word in lexicon().terminals:
        return ()
    if lower in _FROM_ELSEWHERE:
        return (Similar(2, _FROM_ELSEWHERE[lower]),)
    similar = []
    for keyword in _KEYWORDS:
        most = 2 if len(keyword) >= _LONG_KEYWORD else 1
        similar += [Similar(slips, keyword) for slips in range(1, most + 1) if _is_within(lower, keyword, slips)][:1]
    return tuple(sorted(similar))


def _is_within(one: str, other: str, slips: int) -> bool:
    """Return whether so many slips, or fewer, turn one word into the other."""
    if abs(len(one) - len(other)) > slips:
        return False
    while one and other and one[0] == other[0]:
        one, other = one[1:], other[1:]
    if not slips or one == other:
        return one == other
    rests = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    if one[:2] == other[1::-1]:
        rests.append((one[2:], other[2:]))
    return any(_is_within(*rest, slips - 1) for rest in rests)
