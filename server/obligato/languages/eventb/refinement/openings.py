"""Recognises where the user has begun to type a refinement, so that completion can offer the rest."""

import re

from obligato.core.refinements import Opening
from obligato.core.source import Source, Span
from obligato.languages.eventb.syntax.comments import separate_comments
from obligato.languages.eventb.syntax.reader import is_xml

_HEADER = re.compile(r"\bmachine\s+(?P<name>\w[\w.'-]*)\s+refines[ \t]+(?P<abstract>[\w.'-]*)\s*\Z", re.IGNORECASE)
_NOTHING_MORE = re.compile(r"(?P<end>\s*end\b)?\s*(\Z|(machine|context)\s)", re.IGNORECASE)
_LONGEST_HEADER = 400


def opening_at(source: Source, offset: int) -> Opening | None:
    if is_xml(source):
        return None
    code = separate_comments(source).code
    rest = _NOTHING_MORE.match(code, offset)
    # A comment is blank in the code, and no place to complete in.
    if not rest or source.lead(offset) != code[source.line_around(offset).start : offset]:
        return None
    if header := _HEADER.search(code, max(0, offset - _LONGEST_HEADER), offset):
        end = rest.end("end") if rest["end"] else offset
        return Opening(Span(header.start(), end), header["name"], Span(*header.span("abstract")))
    word = source.lead(offset).lstrip()
    if rest["end"] or not any(keyword.startswith(word.lower()) for keyword in ("refine", "machine")):
        return None
    return Opening(Span(offset - len(word), offset), "", None)
