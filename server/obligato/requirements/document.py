"""Reads requirements from JSON, Markdown or plain text."""

import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from obligato.core import files
from obligato.core.codes import Code
from obligato.core.look_alikes import DASHES
from obligato.core.messages import legible, shortened
from obligato.core.problems import Problem, Severity
from obligato.core.source import Location, Source, Span
from obligato.requirements.ids import words_of
from obligato.requirements.plain_text import SplitText, split_text

_UNSEEN = "\u00ad\u200b\u2060\ufeff"
_JSON_KEY = re.compile(r'"(?:\\.|[^"\\])*"')


class Requirement(NamedTuple):
    id: str
    text: str

    def __str__(self) -> str:
        return f"{self.id}: {self.text}"


@dataclass(frozen=True)
class Document:
    requirements: tuple[Requirement, ...]
    background: str = ""
    """This is the text that belongs to no requirement."""
    source: Source | None = None
    unread: tuple[Span, ...] = ()
    """These are the lines of the background that a user should be told of."""
    warnings: tuple[Problem, ...] = ()


class BadDocument(Exception):
    def __init__(self, source: Source, offset: int, message: str, code: Code = Code.REQUIREMENTS) -> None:
        super().__init__(message)
        self.source, self.problem = source, Problem(code, Location(source.path, Span(offset, offset)), message)


def _plain(text: str) -> str:
    """Return the text without what a PDF, a word processor or a terminal has added, which could hide an id."""
    text = re.sub(rf"[{_UNSEEN}]|\x1b\[[0-9;]*m", "", unicodedata.normalize("NFC", legible(text)))
    return re.sub(rf"(?<=[A-Z])[{DASHES}−](?=[0-9])", "-", text)


def read_requirements(path: str) -> Document:
    """Read a requirements document. Raises BadDocument."""
    try:
        source = Source(path, _plain(files.read(path).text))
    except files.Unreadable as error:
        raise BadDocument(Source(path, error.readable), len(error.readable), str(error), Code.UNREADABLE) from None
    is_json = path.lower().endswith(".json") or bool(re.match(r"\s*(\[\s*)?\{", source.text))
    parts = SplitText() if is_json else split_text(source)
    if parts.errors:
        first = min(parts.errors)
        raise BadDocument(source, first.span.start, first.message)
    placed = [(passage.offset, Requirement(passage.id, passage.text)) for passage in parts.passages]
    if is_json:
        placed = list(_from_json(source))
    seen = set()
    for offset, (name, text) in placed:
        if not re.fullmatch(r"\w[\w.-]*", name) or not words_of(name):
            raise BadDocument(source, offset, f"'{shortened(name)}' is no id: use letters, digits, '-', '_' and '.'")
        if words_of(name) in seen or not text:
            raise BadDocument(source, offset, f"{name} {'is defined twice' if text else 'has no text'}")
        seen.add(words_of(name))
    if not placed:
        raise BadDocument(source, 0, "this file holds no requirement")
    background = "\n".join(line.text for line in parts.background)
    warnings = (
        Problem(Code.REQUIREMENTS, Location(path, span), text, Severity.WARNING) for span, text in parts.warnings
    )
    requirements = tuple(requirement for _, requirement in placed)
    return Document(requirements, background, source, tuple(line.span for line in parts.unread), tuple(warnings))


def _from_json(source: Source) -> Iterator[tuple[int, Requirement]]:
    """Yield each requirement of a JSON document, with its offset. Raises BadDocument."""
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
    places, offset = _JSON_KEY.finditer(source.text), 0
    pairs = top if isinstance(top, tuple) else map(_fields_of, top)
    for name, text in pairs:
        offset = next((place.start() for place in places if json.loads(place[0]) == name), offset)
        if not isinstance(name, str) or not isinstance(text, str):
            raise BadDocument(source, offset, expected)
        # A bare number would be found in every label such as inv1.
        name = f"REQ-{name.strip()}" if name.strip()[:1].isdecimal() else name.strip()
        yield offset, Requirement(name, " ".join(legible(text).split()))


def _fields_of(item: Any) -> tuple[Any, Any]:
    fields = dict(item) if isinstance(item, tuple) else {}
    # Requirements that are nested in another would be lost, and so would the first of two texts.
    if not fields or len(fields) < len(item) or any(map(_holds_requirement, fields.values())):
        return fields.get("id"), None
    return fields.get("id"), fields.get("text")


def _holds_requirement(value: Any) -> bool:
    """Return whether a JSON value has a requirement in it. Objects have been read as tuples of pairs."""
    pending = [value]
    for part in pending:
        if isinstance(part, tuple):
            if {"id", "text"} <= dict(part).keys():
                return True
            pending += [inner for _, inner in part]
        elif isinstance(part, list):
            pending += part
    return False
