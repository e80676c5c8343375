"""Finds the elements of a model that state a requirement, by their own name or by a tag in a comment.

Any other use of an id is a mention. It may be a note that the requirement is still to be modelled, so it ties nothing.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from obligato.core.checks import Contents, Element
from obligato.core.comments import COMMENT
from obligato.core.messages import legible
from obligato.core.project import Project
from obligato.core.source import LINE_BREAK, Location, Source, Span
from obligato.requirements.document import Requirement
from obligato.requirements.ids import ID, words_of

_LETTER = r"[^\W\d_]"
_COMMENT_MARKS = re.compile(r"\A(?://+|/\*+)|\*/\Z")
_LEAD_IN = r"(?:(?:requirements?|reqs?|implements|satisfies|covers|states)\b[.:]?\s*)?"
_SEPARATOR = r"\s*(?:[,/&]|\s|\band\b)\s*"
_PUT_OFF = re.compile(
    r"\b(?:TODO|FIXME|TBD|XXX|out of scope|deferred|postponed|to be (?:done|added|modell?ed|implemented)"
    r"|(?:not|n't) (?:yet|modell?ed|implemented|covered|checked|handled|done|stated))\b",
    re.IGNORECASE,
)
_GAP = re.compile(rf"(?:\s+|{COMMENT})*")
_CODE = re.compile(r"\s*(?:(?:theorem\s+)?@\w|#\w|event\s+\w+\s*(?:$|any|wh|then|refines|extends)|.*;\s*(?://.*)?$)")


@dataclass
class RequirementTrace:
    """Holds the elements that state one requirement, and the places that only mention it."""

    elements: list[Element] = field(default_factory=list)
    mentions: list[Location] = field(default_factory=list)


def pattern_for(name: str) -> re.Pattern[str]:
    """Return a pattern that finds FUN-1 in inv_FUN_1 and FUN1_a, and not in FUN-10."""
    words = words_of(name)
    pattern = re.escape(words[0])
    for before, word in pairwise(words):
        pattern += "[-_.]" if before.isdecimal() == word.isdecimal() else "[-_.]?"
        pattern += re.escape(word)
    ending = r"(?![0-9]|\.[0-9])" if words[-1].isdecimal() else r"(?![^\W_])"
    return re.compile(f"(?<!{_LETTER}){pattern}{ending}", re.IGNORECASE)


def named_in(text: str, patterns: dict[str, re.Pattern[str]]) -> list[str]:
    """Return the ids in the text. Where one begins another, as FUN-1 does FUN-1a, the longer one is meant."""
    matches = [(Span(*match.span()), name) for name, pattern in patterns.items() for match in pattern.finditer(text)]

    def is_inside_another(span: Span) -> bool:
        return any(other != span and other.start <= span.start and span.end <= other.end for other, _ in matches)

    return [name for span, name in matches if not is_inside_another(span)]


def tagged_in(comment: str, patterns: dict[str, re.Pattern[str]]) -> list[str]:
    """Return the ids with which a line of the comment starts, set off from the rest, or ends, in brackets."""
    if _PUT_OFF.search(comment):
        return []
    one = "|".join([*(patterns[name].pattern for name in named_in(comment, patterns)), ID])
    several = rf"(?:{one})(?:{_SEPARATOR}(?:{one})){{0,50}}"
    at_start = re.compile(rf"{_LEAD_IN}(?:[\[(]({several})[\])]|({several})\s*(?:$|[:,.–—]|-\s))", re.IGNORECASE)
    at_end = re.compile(rf"[\[(]({several})[\])]\.?$", re.IGNORECASE)
    tags = []
    for line in _lines_of(comment):
        if not _CODE.match(line) and (tag := at_end.search(line)):
            tags.append(tag[1])
        if tag := at_start.match(line):
            tags.append(tag[1] or tag[2])
    return named_in(" ".join(tags), patterns)


def _lines_of(comment: str) -> list[str]:
    # Rodin's files spell a line break as an entity.
    text = _COMMENT_MARKS.sub("", comment).replace("&#13;", "").replace("&#10;", "\n")
    return [line.strip().lstrip("*").strip() for line in LINE_BREAK.split(text)]


def owner_of(comment: Span, elements: Sequence[Element], source: Source) -> Element | None:
    """Return the element before it on its line, or else the next one inside the element around it, or else that."""
    line = source.line_around(comment.start).start
    spans = [(element.extent.span, element) for element in elements]
    beside = [p for p in spans if line <= p[0].start < comment.start or line < p[0].end <= comment.start]
    if beside:
        return max(beside, key=lambda p: (p[0].start, -p[0].end))[1]
    around = max((p for p in spans if p[0].start <= comment.start < p[0].end), key=lambda p: p[0].start, default=None)
    later = [p for p in spans if comment.start <= p[0].start and (not around or p[0].start < around[0].end)]
    chosen = min(later, key=lambda p: (p[0].start, -p[0].end), default=around)
    # A comment above a machine or a variable is as likely to be a copy of the requirements, for the reader.
    if not chosen or chosen[1].is_declaration:
        return None
    return None if _is_left_behind(comment, chosen[0], source) else chosen[1]


def _is_left_behind(comment: Span, element: Span, source: Source) -> bool:
    """Return whether what the comment stood above seems to have been deleted or commented out."""
    gap = _GAP.match(source.text, comment.end, element.start) if comment.end <= element.start else None
    # The formatter removes empty lines before a brace, and that must not change what a tag means.
    if not gap or source.text.startswith(("{", "}"), gap.end()):
        return False
    lines_between = LINE_BREAK.split(gap[0])[1:-1]
    return any(not line.strip() or _CODE.match(_lines_of(line.strip())[0]) for line in lines_between)


def trace_requirements(
    contents: Contents, project: Project, requirements: Sequence[Requirement]
) -> dict[str, RequirementTrace]:
    patterns = {requirement.id: pattern_for(requirement.id) for requirement in requirements}
    by_id = {name: RequirementTrace() for name in patterns}
    in_file: dict[str, list[Element]] = defaultdict(list)
    for element in contents.elements:
        in_file[element.extent.path].append(element)
        for name in dict.fromkeys(named_in(element.name.rpartition("/")[2], patterns)):
            # A register may be called r1 with no thought of the requirement R1.
            if element.is_declaration:
                by_id[name].mentions.append(element.extent)
            else:
                by_id[name].elements.append(element)
    for comment in contents.comments:
        source = project.sources[comment.path]
        text = legible(source[comment.span])
        if not (names := named_in(text, patterns)):
            continue
        owner = owner_of(comment.span, in_file[comment.path], source)
        tagged = tagged_in(text, patterns)
        for name in dict.fromkeys(names):
            if not owner or name not in tagged:
                by_id[name].mentions.append(comment)
            elif owner not in by_id[name].elements:
                by_id[name].elements.append(owner)
    return by_id
