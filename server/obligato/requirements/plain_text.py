"""Splits Markdown or plain text into requirements, and accounts for every line that is in none."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from obligato.core.edits import LINE
from obligato.core.source import Source, Span
from obligato.requirements.ids import ID, family_of, words_of

_BULLET = r"(?:[-*+•]|[0-9]+[.)])\s+"
_LIST_ITEM = re.compile(rf"(?P<indent>[\s>]*){_BULLET}")
_TABLE_RULE = re.compile(r"\s*\|?\s*:?-+:?\s*(?:\|\s*:?-+:?\s*)+\|?\s*|\s*\|\s*:?-+:?\s*\|\s*")
_LABELLED = re.compile(
    rf"""[\s>]*
    (?P<lead>{_BULLET}(?:\[[ xX]\]\s+)?|\#+\s+(?:[0-9][0-9.]*\s+)?|\|\s*(?:[0-9]+\s*\|\s*)?)?
    (?:<a\s[^>]*>(?:</a>)?\s*)?
    (?:<(?:b|strong)>|[*_`\[(])*
    (?P<id>{ID})
    (?P<mark>(?:\]\([^)\s]*\)|</(?:a|b|strong)>|[*_`\]):.|])*)
    (?:\s+|$|(?<=[:|]))""",
    re.VERBOSE,
)
_ANY_ID = re.compile(rf"(?<![\w#-])({ID})(?!\w)")
_DEMAND = re.compile(r"\b(?:shall|must)\b", re.IGNORECASE)


class Line(NamedTuple):
    start: int
    text: str

    @property
    def span(self) -> Span:
        return Span(self.start + len(self.text) - len(self.text.lstrip()), self.start + len(self.text))

    @property
    def is_heading(self) -> bool:
        return self.text.lstrip().startswith("#")

    @property
    def is_table_row(self) -> bool:
        return self.text.lstrip().startswith("|")


@dataclass
class Passage:
    """Holds the text of one requirement."""

    offset: int
    id: str
    lines: list[str]

    @property
    def text(self) -> str:
        return " ".join(" ".join(self.lines).split()).strip("| ").lstrip(":–—- ").replace(" | ", "; ")


class Remark(NamedTuple):
    span: Span
    message: str


@dataclass
class SplitText:
    passages: list[Passage] = field(default_factory=list)
    background: list[Line] = field(default_factory=list)
    unread: list[Line] = field(default_factory=list)
    """This is the background, without the headings and table headers that demand nothing."""
    errors: list[Remark] = field(default_factory=list)
    """These mark what is most likely a requirement, and cannot be read as one."""
    warnings: list[Remark] = field(default_factory=list)


def split_text(source: Source) -> SplitText:
    """Split a text into requirements. With no id anywhere, each paragraph, list item or table row is one."""
    lines = [Line(line.start(), line[0].rstrip()) for line in LINE.finditer(source.text)]
    labels = {line: label for line in lines if (label := _label_of(line))}
    headers = _table_headers(lines)
    result = _split_by_ids(lines, labels, headers) if labels else _split_by_layout(lines, headers)
    for line in result.background:
        if _DEMAND.search(line.text) and line not in headers:
            result.unread.append(line)
            result.warnings.append(
                Remark(line.span, "this reads like a requirement, but has no id, so it is not counted")
            )
        elif not line.is_heading and line not in headers and re.search(r"\w", line.text):
            result.unread.append(line)
    if labels:
        result.errors += _neighbours_without_id(lines, labels, headers)
        _find_undefined_ids(source, result)
    return result


def _label_of(line: Line) -> re.Match[str] | None:
    """Return the id that starts the line. A word such as 'Step1' is one only if it is set off, or in capitals."""
    if not (label := _LABELLED.match(line.text)):
        return None
    rest = line.text[label.end() :]
    is_set_off = label["mark"].strip(".") or (label["lead"] and not rest) or re.match(r"[|:–—]|- ", rest)
    in_capitals = re.fullmatch(r"[A-Z_-]+[-_.][0-9].*", label["id"])
    starts_item = (label["lead"] or label["mark"]) and re.fullmatch(r"[A-Z]+[0-9].*", label["id"])
    return label if is_set_off or in_capitals or starts_item else None


def _table_headers(lines: Sequence[Line]) -> set[Line]:
    """Return the first row of each table that has a rule under it, and that rule."""
    pairs = pairwise(lines)
    return {line for row, rule in pairs if _TABLE_RULE.fullmatch(rule.text) for line in (row, rule)}


def _split_by_ids(lines: Sequence[Line], labels: dict[Line, re.Match[str]], headers: set[Line]) -> SplitText:
    result, current, under_heading, after_gap = SplitText(), None, False, True
    for line in lines:
        if label := labels.get(line):
            current = Passage(line.start + label.start("id"), label["id"], [line.text[label.end() :]])
            result.passages.append(current)
            under_heading = line.is_heading
        elif line.text:
            goes_on = under_heading or not after_gap or line.text[0].isspace() or (current and not current.text)
            if current and goes_on and not line.is_heading and (under_heading or line not in headers):
                current.lines.append(line.text)
            else:
                current = None
                result.background.append(line)
        after_gap = not line.text
    return result


def _split_by_layout(lines: Sequence[Line], headers: set[Line]) -> SplitText:
    result, current, after_gap = SplitText(), None, True
    for line in lines:
        bullet = re.match(_BULLET, line.text)
        if line.is_heading or line in headers:
            current = None
            result.background.append(line)
        elif line.text:
            if not current or bullet or line.is_table_row or (after_gap and not line.text[0].isspace()):
                current = Passage(line.start, f"REQ-{len(result.passages) + 1}", [])
                result.passages.append(current)
            current.lines.append(line.text[bullet.end() :] if bullet else line.text)
        after_gap = not line.text
    return result


def _lists_in(lines: Iterable[Line]) -> Iterator[list[Line]]:
    """Yield the rows of each table, and the items of each list that have the same indentation and parent."""
    table: list[Line] = []
    open_lists: dict[int, list[Line]] = {}
    after_gap = False
    for line in (*lines, Line(0, "#")):
        if line.is_table_row:
            table.append(line)
        elif table:
            yield table
            table = []
        if item := _LIST_ITEM.match(line.text):
            depth = len(item["indent"].expandtabs(4))
            yield from (open_lists.pop(other) for other in list(open_lists) if other > depth)
            open_lists.setdefault(depth, []).append(line)
        elif line.is_heading or (line.text and after_gap and not line.text[0].isspace()):
            yield from open_lists.values()
            open_lists = {}
        after_gap = not line.text


def _neighbours_without_id(
    lines: Sequence[Line], labels: dict[Line, re.Match[str]], headers: set[Line]
) -> Iterator[Remark]:
    for members in _lists_in(line for line in lines if line not in headers):
        if any(member in labels for member in members):
            for member in members:
                if member not in labels and re.search(r"\w", member.text):
                    kind = "row" if member.is_table_row else "item"
                    message = f"this {kind} does not start with an id, as those beside it do: give it one, or move it"
                    yield Remark(member.span, message)


def _find_undefined_ids(source: Source, result: SplitText) -> None:
    """Remark on each id that is like those of the requirements, and that starts none."""
    seen = {words_of(passage.id) for passage in result.passages}
    families = {family_of(passage.id) for passage in result.passages}
    for match in _ANY_ID.finditer(source.text):
        if family_of(match[1]) in families and words_of(match[1]) not in seen:
            seen.add(words_of(match[1]))
            before, after = source.text[match.start() - 1 : match.start()], source.text[match.end() : match.end() + 20]
            if re.match(r"[*_`]|\s*[:|]", after) or before + after[:1] in ("()", "[]"):
                message = f"{match[1]} is not at the start of a line, list item or table row, so it cannot be read"
                result.errors.append(Remark(Span(*match.span()), message))
            else:
                message = f"no requirement starts with {match[1]}, so it is not counted"
                result.warnings.append(Remark(Span(*match.span()), message))
