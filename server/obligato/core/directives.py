"""Reads directives, which are the comments that start with `obligato:` or, with a format version, `obligato/1:`.

What follows the colon is a proof hint in Event-B, the mark of an assertion in CSP#, or `bad PREDICATE` in any language.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from obligato.core.messages import legible
from obligato.core.source import Span

_FORMAT_VERSION = 1
_HEAD = r"obligato(?:/(?P<version>\d{1,9}))?:"
_ON_A_LINE = re.compile(rf"^[ \t*]*(?P<all>{_HEAD}(?P<body>[^\r\n]*?))[ \t]*(?=[\r\n]|\Z)", re.MULTILINE)
_WHOLE_COMMENT = re.compile(rf"(?://|/\*)\s*(?P<all>{_HEAD}\s*(?P<body>.*?))\s*(?:\*/)?", re.DOTALL)
_BAD_STATES = re.compile(rf"(?P<all>{_HEAD}[ \t]*bad[ \t]+(?P<body>.*?))[ \t]*(?:\*/|(?=[\r\n])|\Z)")


class Directive(NamedTuple):
    """Holds one directive. Its spans are offsets in the text that it was read from."""

    text: str
    span: Span
    version: int
    body: str
    """This is what follows the colon. For bad states, it is only the predicate."""
    body_span: Span

    @property
    def marks_bad_states(self) -> bool:
        return self.version == _FORMAT_VERSION and bool(_BAD_STATES.match(self.text))

    @property
    def version_complaint(self) -> str:
        """Return why the directive cannot be read in its format version, or an empty string if it can."""
        if self.version == _FORMAT_VERSION:
            return ""
        return f"it has format version {self.version}, and this Obligato reads {_FORMAT_VERSION}"


def directives_on_lines(comment: str) -> Iterator[Directive]:
    """Yield the directive of each line that starts with one. The comment is given without its delimiters."""
    return map(_directive, _ON_A_LINE.finditer(legible(comment)))


def directive_on_line(line: str) -> Directive | None:
    """Return the directive with which one line of a comment starts, if there is one."""
    match = _ON_A_LINE.match(legible(line))
    return _directive(match) if match else None


def directive_of_comment(comment: str) -> Directive | None:
    """Return the directive that fills a comment, on however many lines. The comment is given with its delimiters."""
    match = _WHOLE_COMMENT.fullmatch(legible(comment))
    return _directive(match) if match else None


def bad_state_directives(text: str) -> list[Directive]:
    """Return the directives anywhere in the text that mark states as bad, such as `obligato: bad stock < 0`."""
    directives = map(_directive, _BAD_STATES.finditer(legible(text)))
    return [directive for directive in directives if directive.version == _FORMAT_VERSION]


def _directive(match: re.Match[str]) -> Directive:
    version = int(match["version"] or _FORMAT_VERSION)
    return Directive(match["all"], Span(*match.span("all")), version, match["body"], Span(*match.span("body")))
