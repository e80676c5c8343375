"""Reads requirements from JSON, Markdown or plain text."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from obligato.core.edits import LINE
from obligato.core.look_alikes import DASHES
from obligato.core.problems import Problem
from obligato.core.prose import legible, shortened
from obligato.core.source import Location, Source, Span
from obligato.workspace import files

BULLET = r"(?:[-*+•]|[0-9]+[.)])\s+"
ID = r"[^\W\d_]{1,20}(?:[-_][^\W\d_]{1,20}){0,4}[-_.]?[0-9]{1,9}(?:[-_.][0-9]{1,9}){0,6}[a-z]?"
LABELLED = re.compile(rf"\s*(?P<lead>{BULLET}|#+\s+|\|\s*)?[*_`\[(]*(?P<id>{ID})(?P<mark>[*_`\]):.|]*)(?:\s+|$)")
UNSEEN = "\u00ad\u200b\u2060\ufeff"
JSON_KEY = re.compile(r'"(?:\\.|[^"\\])*"')


class Requirement(NamedTuple):
    id: str
    text: str

    def __str__(self) -> str:
        return f"{self.id}: {self.text}"


@dataclass(frozen=True)
class Document:
    requirements: tuple[Requirement, ...]
    background: str = ""
    """The text that belongs to no requirement."""


class BadDocument(Exception):
    def __init__(self, source: Source, offset: int, message: str, code: str = "requirements") -> None:
        super().__init__(message)
        self.source, self.problem = source, Problem(code, Location(source.path, Span(offset, offset)), message)


def words_of(name: str) -> tuple[str, ...]:
    """What stays of an id when it is spelt as a label: FUN-1, fun_1 and FUN1 are one."""
    return tuple(re.findall(r"[0-9]+|[^\W\d_]+", name.casefold()))


def plain(text: str) -> str:
    """Without what a PDF, a word processor or a terminal has added, which could hide an id."""
    text = re.sub(rf"[{UNSEEN}]|\x1b\[[0-9;]*m", "", unicodedata.normalize("NFC", legible(text)))
    return re.sub(rf"(?<=[A-Z])[{DASHES}−](?=[0-9])", "-", text)


def read_requirements(path: str) -> Document:
    """Raises BadDocument."""
    try:
        source = Source(path, plain(files.read(path).text))
    except files.Unreadable as error:
        raise BadDocument(Source(path, error.readable), len(error.readable), str(error), "unreadable") from None
    is_json = path.lower().endswith(".json") or source.text.lstrip().startswith("{")
    found, background = (list(from_json(source)), "") if is_json else from_text(source)
    seen = set()
    for offset, (name, text) in found:
        if not re.fullmatch(r"\w[\w.-]*", name) or not words_of(name):
            raise BadDocument(source, offset, f"'{shortened(name)}' is no id: use letters, digits, '-', '_' and '.'")
        if words_of(name) in seen or not text:
            raise BadDocument(source, offset, f"{name} {'is defined twice' if text else 'has no text'}")
        seen.add(words_of(name))
    if not found:
        raise BadDocument(source, 0, "this file holds no requirement")
    return Document(tuple(requirement for _, requirement in found), background)


def from_json(source: Source) -> Iterator[tuple[int, Requirement]]:
    try:
        # As pairs, since a dictionary would lose one of two requirements with the same id.
        top = json.loads(source.text, object_pairs_hook=tuple, parse_int=str)
    except json.JSONDecodeError as error:
        raise BadDocument(source, error.pos, f"this is not JSON: {error.msg.lower()}") from None
    except RecursionError:
        raise BadDocument(source, 0, "this JSON nests too deep") from None
    expected = 'expected {"ID": "text", …}, or [{"id": "ID", "text": "text"}, …]'
    if not isinstance(top, list | tuple):
        raise BadDocument(source, 0, expected)
    places, offset = JSON_KEY.finditer(source.text), 0
    for name, text in top if isinstance(top, tuple) else map(fields_of, top):
        offset = next((place.start() for place in places if json.loads(place[0]) == name), offset)
        if not isinstance(name, str) or not isinstance(text, str):
            raise BadDocument(source, offset, expected)
        # A bare number would be found in every label such as inv1.
        name = f"REQ-{name.strip()}" if name.strip()[:1].isdecimal() else name.strip()
        yield offset, Requirement(name, " ".join(text.encode(errors="replace").decode().split()))


def fields_of(item: Any) -> tuple[Any, Any]:
    fields = dict(item) if isinstance(item, tuple) else {}
    return fields.get("id"), fields.get("text")


def label_of(line: str) -> re.Match[str] | None:
    """A word such as 'Step1' at the start of a sentence is an id only in capitals, or if it is set off."""
    found = LABELLED.match(line)
    return found if found and (found["mark"].strip(".") or re.fullmatch(r"[A-Z_-]+[-_.][0-9].*", found["id"])) else None


def joined(lines: Iterable[str]) -> str:
    return " ".join(" ".join(lines).split()).strip("| ").lstrip(":–—- ").replace(" | ", "; ")


def from_text(source: Source) -> tuple[list[tuple[int, Requirement]], str]:
    """With no id anywhere, each paragraph or item of a list is a requirement, and they are numbered."""
    lines = [(line.start(), line[0].rstrip()) for line in LINE.finditer(source.text)]
    has_ids = any(label_of(line) for _, line in lines)
    found: list[tuple[int, str, list[str]]] = []
    background: list[str] = []
    current, under_heading, after_gap = background, False, True
    for offset, line in lines:
        is_heading, bullet = line.lstrip().startswith("#"), re.match(BULLET, line)
        if label := label_of(line):
            found.append((offset + label.start("id"), label["id"], current := [line[label.end() :]]))
            under_heading = is_heading
        elif (
            not has_ids
            and line
            and not is_heading
            and (bullet or (after_gap and not line[0].isspace()) or current is background)
        ):
            found.append((offset, f"REQ-{len(found) + 1}", current := [line[bullet.end() if bullet else 0 :]]))
        elif line:
            follows = under_heading or not after_gap or line[0].isspace() or not joined(current)
            current = current if follows and not is_heading else background
            current.append(line)
        after_gap = not line
    return [(offset, Requirement(name, joined(text))) for offset, name, text in found], "\n".join(background)
