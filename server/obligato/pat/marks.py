"""The comments that say more about an assertion: `// obligato: expect invalid` and `// obligato: fairness weak`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from obligato.core.edits import Edit
from obligato.core.problems import Problem, QuickFix, Severity
from obligato.core.source import Location, Source, Span
from obligato.core.trees import Node
from obligato.repair.bad_states import BAD_STATE

MARK = re.compile(r"(?://|/\*)\s*obligato(?:/(\d+))?:\s*(.*?)\s*(?:\*/)?", re.DOTALL)
FORMAT_VERSION = "1"
WORDS = re.compile(r"expect (invalid|valid)|fairness (none|weak|strong)")


class Marks(NamedTuple):
    expected: str = ""
    """valid or invalid, if the mark says so."""
    fairness: str = ""


def read_marks(
    source: Source, comments: Sequence[Node], assertions: Sequence[Node]
) -> tuple[dict[Node, Marks], list[Problem]]:
    """A mark belongs to the assertion that ends on its line, or else to one that starts on the next."""
    found: dict[Node, Marks] = {}
    problems = []
    for comment in comments:
        if not (mark := MARK.fullmatch(comment.text)) or BAD_STATE.search(comment.text):
            continue
        line = source.position(comment.end)[0]
        before = [node for node in assertions if source.position(node.end)[0] == line and node.end <= comment.start]
        after = [
            node for node in assertions if node.start >= comment.end and source.position(node.start)[0] <= line + 1
        ]
        words = [WORDS.fullmatch(" ".join(part.split())) for part in mark[2].split(",")]
        if (mark[1] or FORMAT_VERSION) != FORMAT_VERSION:
            reason = f"it has format version {mark[1]}, and this Obligato reads {FORMAT_VERSION}"
        elif not all(words) or not (before or after):
            reason = (
                "expected 'expect valid', 'expect invalid', 'fairness weak' or 'fairness strong', beside an assertion"
            )
        else:
            owner = before[-1] if before else after[0]
            for word in filter(None, words):
                known = found.get(owner, Marks())
                found[owner] = Marks(word[1] or known.expected, word[2] or known.fairness)
            continue
        problems.append(Problem("hint", comment.location, f"this mark is not used: {reason}", Severity.WARNING))
    return found, problems


def expecting_invalid(source: Source, assertion: Node) -> QuickFix:
    end = source.text.index(";", assertion.end) + 1
    alone = not source.text[end : source.line_around(end).end].strip()
    text = " // obligato: expect invalid" if alone else " /* obligato: expect invalid */"
    return QuickFix("Mark this assertion as meant to be invalid", (Edit(Location(source.path, Span(end, end)), text),))
