"""Reads the marks of assertions: comments such as `// obligato: expect invalid` and `// obligato: fairness weak`."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from obligato.core.codes import Code
from obligato.core.directives import bad_state_directives, directive_of_comment
from obligato.core.edits import Edit
from obligato.core.problems import Problem, QuickFix, Severity
from obligato.core.source import Location, Source, Span
from obligato.languages.csp.syntax import ast
from obligato.syntax.trees import Node

_NEAR_MISS = re.compile(r"obligato(/\d+)?\s*:?\s*(expect|fairness)\b", re.IGNORECASE)
_START = attrgetter("start")
_SEMICOLON = re.compile(r"\s*;")
_WORDS = re.compile(r"expect (invalid|valid)|fairness (none|weak|strong)")


class Marks(NamedTuple):
    expected: str = ""
    """This is `valid` or `invalid`, if a mark says so."""
    fairness: str = ""


class _Unusable(Exception):
    """Its argument says why a mark is not used."""


def read_marks(
    source: Source, comments: Sequence[Node], assertions: Sequence[ast.Assertion]
) -> tuple[dict[Node, Marks], list[Problem]]:
    """Return the marks of each assertion that has any, and a warning for each mark that is not used."""
    marks: dict[Node, Marks] = {}
    problems = []
    for comment in comments:
        if bad_state_directives(comment.text) or not (directive_of_comment(comment.text) or _is_near_miss(comment)):
            continue
        try:
            words = _words_in(comment)
            owner = _owner_of(comment, source, comments, assertions)
            marks[owner] = _with_words(marks.get(owner, Marks()), words)
            if not isinstance(owner.claim, ast.Satisfies) and any(word.fairness for word in words):
                message = "fairness is not used here: it counts only for LTL"
                problems.append(Problem(Code.HINT, comment.location, message, Severity.WARNING))
        except _Unusable as reason:
            problems.append(Problem(Code.HINT, comment.location, f"this mark is not used: {reason}", Severity.WARNING))
    return marks, problems


def _is_near_miss(comment: Node) -> bool:
    """Return whether the comment looks like a mark. One that is commented out with its assertion does not count."""
    return bool(_NEAR_MISS.search(comment.text)) and "#assert" not in comment.text


def _words_in(comment: Node) -> list[Marks]:
    mark = directive_of_comment(comment.text)
    if not mark:
        raise _Unusable("a mark is a comment of its own that starts with 'obligato:'")
    if mark.version_complaint:
        raise _Unusable(mark.version_complaint)
    words = [_WORDS.fullmatch(" ".join(part.split())) for part in mark.body.split(",")]
    if not all(words):
        raise _Unusable("expected 'expect valid', 'expect invalid', 'fairness weak' or 'fairness strong'")
    return [Marks(word[1] or "", word[2] or "") for word in filter(None, words)]


def _owner_of(
    comment: Node, source: Source, comments: Sequence[Node], assertions: Sequence[ast.Assertion]
) -> ast.Assertion:
    """Return the assertion on the mark's line, or else the one that starts on the next line."""
    first_line, last_line = source.position(comment.start)[0], source.position(comment.end)[0]
    earlier = bisect_left(assertions, comment.start, key=_START)
    if earlier and first_line <= source.position(_end_of(assertions[earlier - 1], source, comments))[0]:
        return assertions[earlier - 1]
    if earlier < len(assertions):
        following = assertions[earlier]
        line = source.position(following.start)[0]
        before = source.text[source.line_around(comment.start).start : comment.start]
        # A mark beside an assertion that is broken or commented out is not meant for the next one.
        if line == last_line or (line == last_line + 1 and "#assert" not in before):
            return following
    raise _Unusable("it must be on the line of an assertion, or on the line before one")


def _end_of(assertion: Node, source: Source, comments: Sequence[Node]) -> int:
    """Return where the assertion's semicolon is, if it has one."""
    end = assertion.end
    index = bisect_left(comments, end, key=_START)
    while index < len(comments) and not source.text[end : comments[index].start].strip():
        end = comments[index].end
        index += 1
    semicolon = _SEMICOLON.match(source.text, end)
    return semicolon.end() if semicolon else assertion.end


def _with_words(marks: Marks, words: Sequence[Marks]) -> Marks:
    for word in words:
        if any(old and new and old != new for old, new in zip(marks, word, strict=True)):
            raise _Unusable("it contradicts another mark of the same assertion")
        marks = Marks(word.expected or marks.expected, word.fairness or marks.fairness)
    return marks


def expecting_invalid(source: Source, assertion: Node) -> QuickFix:
    end = source.text.index(";", assertion.end) + 1
    alone = not source.text[end : source.line_around(end).end].strip()
    text = " // obligato: expect invalid" if alone else " /* obligato: expect invalid */"
    return QuickFix("Mark this assertion as meant to be invalid", (Edit(Location(source.path, Span(end, end)), text),))
