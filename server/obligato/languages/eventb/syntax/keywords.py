"""Tells keywords from names. Real models call things `status`, `EVENTS` and `END`, so the context decides."""

import re

WORD = re.compile(r"[^\W\d][\w\u0300-\u036f]*+(?![-'])")
STATUS_WORDS = ("ordinary", "convergent", "anticipated")
NAME_LISTS = ("extends", "refines", "sees", "sets", "constants", "variables", "any")
_SECTIONS = ("axioms", "invariants", "where", "when", "with", "then", "begin")
HARD = frozenset({*NAME_LISTS, *_SECTIONS, "context", "machine", "variant", "events", "event", "end", "theorem"})
"""These are keywords wherever the grammar allows them, if they are in the same case as the component's first word."""
_ONE_NAME = ("set", "constant", "variable")
_SOFT = frozenset({*_ONE_NAME, *STATUS_WORDS, "status", "axiom", "invariant", "theorems", "witness"})
"""Where a name could stand too, these are keywords only if what follows them fits."""
WITHIN_EVENT = frozenset({"where", "when", "with", "then", "begin", "end"})
SINGLE = {
    "set": "sets",
    "constant": "constants",
    "variable": "variables",
    "axiom": "axioms",
    "invariant": "invariants",
    "theorem": "theorems",
}
"""Each of these takes one name or element, and its plural takes any number."""
SYNONYMS = {"when": "where", "begin": "then", "witness": "with", **SINGLE}
SHORT = {
    "ext": "extends",
    "extend": "extends",
    "cst": "constant",
    "axm": "axiom",
    "thm": "theorem",
    "var": "variable",
    "vars": "variables",
    "inv": "invariant",
    "invs": "invariants",
}
"""These are CamilleX's short keywords. In other dialects they are ordinary names."""

FACT_FOLLOWS = re.compile(r"\s*(@|theorem\b|thm\s*@)", re.IGNORECASE)
EVENT_FOLLOWS = re.compile(rf"\s+(({'|'.join(STATUS_WORDS)})\s+)?event\s", re.IGNORECASE)
_STATUS_FOLLOWS = re.compile(rf"\s+({'|'.join(STATUS_WORDS)})\b", re.IGNORECASE)
_COMPONENT_FOLLOWS = re.compile(r"\s*(\Z|(machine|context|event)\s)", re.IGNORECASE)
NAME_FOLLOWS = re.compile(r"[ \t]+\w")
_TYPED_NAME_FOLLOWS = re.compile(r"[ \t]+\w+[ \t]*[:=∈]")
_ONLY_NAME_FOLLOWS = re.compile(r"[ \t]+\w+[ \t]*([\r\n]|\Z)")


def terminal_of(word: str) -> str | None:
    """Return the grammar's terminal for the word, or None if it can never be a keyword."""
    lower = word.lower()
    if lower in STATUS_WORDS:
        return "STATUS_WORD"
    return f"K_{word.upper()}" if lower in HARD or lower in _SOFT else None


def same_case(word: str, header: str) -> bool:
    return (word.islower(), word.isupper()) == (header.islower(), header.isupper())


def starts_line(code: str, offset: int) -> bool:
    """Return whether only white space stands before the offset on its line."""
    while offset and code[offset - 1].isspace() and code[offset - 1] not in "\r\n":
        offset -= 1
    return not offset or code[offset - 1] in "\r\n"


def is_keyword_among_names(code: str, word: re.Match[str], header: str) -> bool:
    """Return whether the word is a keyword, where the grammar allows both that and a declared name."""
    lower, end = word.group().lower(), word.end()
    if lower in HARD and same_case(word.group(), header):
        return True
    if lower == "status":
        return bool(_STATUS_FOLLOWS.match(code, end))
    if lower == "events" or lower in STATUS_WORDS:
        return bool(EVENT_FOLLOWS.match(code, end))
    if lower == "end":
        return bool(_COMPONENT_FOLLOWS.match(code, end)) and starts_line(code, word.start())
    if lower in _ONE_NAME and _TYPED_NAME_FOLLOWS.match(code, end):
        return True
    if lower in _ONE_NAME:
        return starts_line(code, word.start()) and bool(_ONLY_NAME_FOLLOWS.match(code, end))
    if lower in NAME_LISTS or lower in ("event", "variant", "machine", "context"):
        return starts_line(code, word.start()) and not word.group().istitle()
    return bool(FACT_FOLLOWS.match(code, end))


def is_short_keyword_among_names(code: str, word: re.Match[str], is_camillex: bool) -> bool:
    """Return whether a word of `SHORT` is a keyword, where the grammar allows both that and a declared name."""
    if SHORT[word.group()] in ("axiom", "theorem", "invariant", "invariants"):
        return bool(FACT_FOLLOWS.match(code, word.end()))
    return is_camillex or bool(_TYPED_NAME_FOLLOWS.match(code, word.end()))
