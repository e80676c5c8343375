"""Separates comments from the rest of a text, keeping every offset."""

import re
from typing import NamedTuple

from obligato.core.problems import Problem
from obligato.core.source import Location, Source, Span
from obligato.eventb.syntax import Snippet

COMMENT = re.compile(
    r"""(?P<label>@?`(?:[^`\r\n]|``)*`|@(?:(?!//|/\*)\S)*)
      | //(?P<line>[^\r\n]*)
      | /\*(?P<block>.*?)\*/
      | (?<!\S)"(?P<quoted>(?:\\.|[^"\\])*)"
      | (?P<unclosed>/\*.*)""",
    re.DOTALL | re.VERBOSE,
)
NOT_A_LINE_BREAK = re.compile(r"[^\r\n]")
ZERO_WIDTH = re.compile("[\ufeff\u200b]")


class Separated(NamedTuple):
    code: str
    comments: list[Snippet]
    problems: list[Problem]


def separate_comments(source: Source) -> Separated:
    comments, problems = [], []

    def blank(match: re.Match[str]) -> str:
        group = str(match.lastgroup)
        if group == "label":
            return match.group()
        if group == "unclosed":
            opening = Location(source.path, Span(match.start(), match.start() + 2))
            problems.append(Problem("syntax", opening, "expected '*/' to close this comment"))
        else:
            comments.append(Snippet(match.group(group), Location(source.path, Span(*match.span(group)))))
        return NOT_A_LINE_BREAK.sub(" ", match.group())

    return Separated(COMMENT.sub(blank, ZERO_WIDTH.sub(" ", source.text)), comments, problems)
