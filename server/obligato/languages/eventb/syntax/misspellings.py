"""Decides whether a word is a misspelt keyword, so that it causes one error and not a cascade of them.

Real models have names such as `seen` and `contents`, so a word counts only where it makes no sense as a name.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from obligato.languages.eventb.syntax import keywords
from obligato.languages.eventb.syntax.extent import may_be_operand, operator_follows
from obligato.languages.eventb.syntax.similar_keywords import Similar, similar_keywords

_ORDER = (
    ("context", "machine", "event", *keywords.STATUS_WORDS),
    ("status", "extends", "refines"),
    ("sees",),
    ("sets", "set"),
    ("constants", "constant", "variables", "variable", "any"),
    ("axioms", "axiom", "invariants", "invariant", "theorems", "theorem", "where", "when"),
    ("variant", "with", "witness", "then", "begin"),
    ("events", "end"),
)
_RANKS = {keyword: rank for rank, group in enumerate(_ORDER) for keyword in group}
_BEFORE_LABELS = (*_ORDER[5], *_ORDER[6])
_BEFORE_FORMULA = ("LABEL", "K_VARIANT", "TYPE_SIGN", "VALUE_SIGN")
_SHORT_KEYWORD = 5
_NEXT_ON_LINE = re.compile(r"[ \t]+(\w+)")
_MORE_ON_LINE = re.compile(r"[ \t]+\S")
_ACTION_FOLLOWS = re.compile(r"\s*(@\S+\s+)?[^@\r\n]*(≔|:[=:|∈∣])")
_LABEL_FOLLOWS = re.compile(r"\s*@")
_END = re.compile(r"\bend\b", re.IGNORECASE)
_OPERATOR_BEFORE = re.compile(r"[^\w\s,:/)\]}][ \t]?\Z")


class Place(NamedTuple):
    """This is what the reader knows when it meets a word."""

    code: str
    header: str
    """This is the component's first word as it is written."""
    clause: str
    """This is the last keyword, in lower case."""
    clause_start: int
    previous: str
    """This is the terminal of the last token."""
    previous_start: int
    is_in_event: bool
    accepts: Callable[[str], bool]


def may_be_misspelt(word: str) -> bool:
    return bool(similar_keywords(word)) or word.lower() in ("event", "events")


def intended_keyword(word: re.Match[str], place: Place) -> str | None:
    """Return the keyword that the word is meant as, in lower case, or None if it should be read as it is."""
    if word.group().lower() in ("event", "events"):
        return _event_or_events(word, place)
    candidates = [
        candidate
        for candidate in similar_keywords(word.group())
        if place.accepts(keywords.terminal_of(candidate.keyword) or "")
    ]
    if place.accepts("NAME"):
        candidates = [candidate for candidate in candidates if _is_keyword_among_names(word, candidate, place)]
    elif place.accepts("FORMULA") and (place.previous in _BEFORE_FORMULA or may_be_operand(place.code, word)):
        return None
    elif place.is_in_event:
        candidates = [candidate for candidate in candidates if _may_follow(candidate.keyword, place.clause)]

    def unlikeliness(candidate: Similar) -> tuple[int, bool, bool]:
        return candidate.slips, not _fits(candidate.keyword, word, place.code), candidate.keyword in keywords.SYNONYMS

    return min(candidates, key=unlikeliness).keyword if candidates else None


def _may_follow(keyword: str, clause: str) -> bool:
    """Return whether the keyword is in its place after that clause of an event."""
    if keyword in ("theorem", "end") or clause == "status":
        return True
    is_repeated = keywords.SYNONYMS.get(keyword, keyword) == keywords.SYNONYMS.get(clause, clause)
    return _RANKS[keyword] >= _RANKS[clause] and not is_repeated


def _event_or_events(word: re.Match[str], place: Place) -> str | None:
    """Return the other of these two keywords, if what follows fits only that."""
    if not place.accepts("K_EVENTS") or not keywords.same_case(word.group(), place.header):
        return None
    if place.accepts("FORMULA") and operator_follows(place.code, word):
        return None
    if word.group().lower() == "events":
        return "event" if _name_follows(word, place.code) else None
    has_name = _NEXT_ON_LINE.match(place.code, word.end())
    return "events" if not has_name and _fits("events", word, place.code) and place.clause != "end" else None


def _name_follows(word: re.Match[str], code: str) -> bool:
    following = _NEXT_ON_LINE.match(code, word.end())
    return bool(following and not keywords.terminal_of(following[1]) and not similar_keywords(following[1]))


def _fits(keyword: str, word: re.Match[str], code: str) -> bool:
    """Return whether what follows the word is what usually follows the keyword."""
    if keyword == "event":
        return bool(_NEXT_ON_LINE.match(code, word.end())) and not _fits("events", word, code)
    if keyword == "events" or keyword in keywords.STATUS_WORDS:
        return bool(keywords.EVENT_FOLLOWS.match(code, word.end()))
    if keyword in keywords.SINGLE:
        return keyword == "theorem" and bool(_MORE_ON_LINE.match(code, word.end()))
    if keyword in ("where", "when", "then"):
        return bool(_ACTION_FOLLOWS.match(code, word.end())) == (keyword == "then")
    return True


def _is_keyword_among_names(word: re.Match[str], candidate: Similar, place: Place) -> bool:
    """Return whether the word is meant as the keyword, in a list of names to which it could also belong."""
    code, keyword = place.code, candidate.keyword
    if place.previous != "NAME" or not keywords.same_case(word.group(), place.header):
        return False
    if _LABEL_FOLLOWS.match(code, word.end()):
        # No label can follow a list of names.
        return keyword in _BEFORE_LABELS and not _is_used_as_name(word, place)
    if keyword == "events":
        return _fits(keyword, word, code) and _is_laid_out_as_keyword(word, place)
    is_later = keyword == "event" or _RANKS[keyword] > _RANKS[place.clause]
    if not is_later or candidate.slips > 1 or keyword == "end":
        return False
    if (len(keyword) <= _SHORT_KEYWORD or keyword == "variant") and not _MORE_ON_LINE.match(code, word.end()):
        return False
    # A machine refines only one other.
    cannot_be_name = place.clause == "refines" and not place.is_in_event
    return cannot_be_name or _is_laid_out_as_keyword(word, place)


def _is_laid_out_as_keyword(word: re.Match[str], place: Place) -> bool:
    """Return whether the word starts a line, is not indented below the keyword before it, and is not used."""
    code = place.code
    if not keywords.starts_line(code, word.start()):
        return False
    column = _column(code, word.start())
    if column == _column(code, place.previous_start):  # The names of this list are not indented either.
        return False
    return column <= _column(code, place.clause_start) and not _is_used_as_name(word, place)


def _column(code: str, offset: int) -> int:
    return offset - max(code.rfind("\n", 0, offset), code.rfind("\r", 0, offset))


def _is_used_as_name(word: re.Match[str], place: Place) -> bool:
    """Return whether the word is an operand later on. The reading of an event depends on no text after its end."""
    code = place.code
    end = _END.search(code, word.end()) if place.is_in_event else None
    uses = re.compile(rf"\b{word.group()}\b").finditer(code, word.end(), end.start() if end else len(code))
    return any(
        operator_follows(code, use) or _OPERATOR_BEFORE.search(code, max(use.start() - 2, 0), use.start())
        for use in uses
    )
