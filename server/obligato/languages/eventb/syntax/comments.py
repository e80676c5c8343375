"""Separates comments from the rest of a text, and keeps every offset as it is."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from obligato.core.codes import Code
from obligato.core.decoding import UNDECODED_BYTE, undecoded_byte_message
from obligato.core.problems import Note, Problem, Severity
from obligato.core.source import Location, Source, Span
from obligato.languages.eventb.syntax.components import Snippet

COMMENT = re.compile(
    r"""(?P<label>@?`(?:[^`\r\n]|``)*`|@(?:(?!//|/\*)\S)*)
      | //(?P<line>[^\r\n]*)
      | /\*(?P<block>.*?)\*/
      | (?<!\S)"(?P<quoted>(?:\\.|[^"\\])*)"
      | (?P<unclosed>/\*.*)""",
    re.DOTALL | re.VERBOSE,
)
_OPENING = re.compile('[@`/"]')
_REST_OF_LINE = re.compile(r"[^\r\n]+")
_ZERO_WIDTH = re.compile("[\ufeff\u200b]")

_MODEL_TEXT = re.compile(r"(?<!\S)@\S|[=≔≠<≤>≥∈∉⊆⊂]|^\s*(?:event|end|then|where|when)\b", re.MULTILINE | re.IGNORECASE)
_LINE_OF_MODEL = re.compile(r"[\r\n]\s*(?:theorem\s+)?@\S", re.IGNORECASE)


class Separated(NamedTuple):
    code: str
    """This is the text with a space for each character of a comment, apart from line breaks."""
    comments: list[Snippet]
    comment_spans: list[Span]
    problems: list[Problem]
    gaps: list[Span]
    """These are the parts of the model that an unclosed comment, or a byte that is not UTF-8, may have hidden."""


def separate_comments(source: Source) -> Separated:
    comments, spans, problems, gaps = [], [], [], []
    text, pieces, position = _ZERO_WIDTH.sub(" ", source.text), [], 0
    for match in _comments_in(text):
        group = str(match.lastgroup)
        spans.append(Span(*match.span()))
        if group != "unclosed":
            comments.append(Snippet(match.group(group), Location(source.path, Span(*match.span(group)))))
        if problem := _missing_close(match, source.path):
            problems.append(problem)
            if problem.is_error:
                gaps.append(Span(match.start() - 1, match.end()))
        pieces += [text[position : match.start()], _REST_OF_LINE.sub(lambda line: " " * len(line[0]), match.group())]
        position = match.end()
    code = "".join([*pieces, text[position:]])
    # A label in backticks may hold any character, so the lexer alone would not find every such byte.
    undecoded = [Span(*byte.span()) for byte in UNDECODED_BYTE.finditer(code)]
    if undecoded:
        first = undecoded[0]
        problems.append(Problem(Code.SYNTAX, Location(source.path, first), undecoded_byte_message(source[first])))
    return Separated(code, comments, spans, problems, gaps + undecoded)


def _comments_in(text: str) -> Iterator[re.Match[str]]:
    """Yield the matches of `COMMENT` that are comments. To search for its first character alone is much quicker."""
    position = 0
    while opening := _OPENING.search(text, position):
        match = COMMENT.match(text, opening.start())
        if match and match.lastgroup != "label":
            yield match
        position = (match or opening).end()


def with_delimiters(comment: Snippet, source: Source) -> Span:
    """Return the span of a comment in a text, with the characters that open and close it."""
    start, end = comment.location.span
    if source.text[start - 1] == '"':
        return Span(start - 1, end + 1)
    if source.text[start - 1] == "*":
        return Span(start - 2, end + 2)
    return Span(start - 2, end)


def _missing_close(comment: re.Match[str], path: str) -> Problem | None:
    """Return a problem if the comment seems not to be closed.

    Such a comment runs on to the end of the next one, and takes everything between them with it.
    """
    start = comment.start()
    if comment["unclosed"]:
        return Problem(Code.SYNTAX, Location(path, Span(start, start + 2)), "expected '*/' to close this comment")
    if _LINE_OF_MODEL.search(comment["quoted"] or ""):
        message = "expected '\"' to close this comment before the next label: to put labels in a comment, use /* */"
        return Problem(Code.SYNTAX, Location(path, Span(start, start + 1)), message)
    taken, inner_opening, _ = (comment["block"] or "").rpartition("/*")
    if not inner_opening:
        return None
    opening, inner = (Location(path, Span(at, at + 2)) for at in (start, start + 2 + len(taken)))
    message = "this comment seems not to be closed: it runs on past another '/*', and comments do not nest"
    severity = Severity.ERROR if _MODEL_TEXT.search(taken) else Severity.WARNING
    return Problem(Code.SYNTAX, opening, message, severity, (Note(inner, "this is still inside it"),))
