"""Finds and parses obligato.toml, and locates its errors. `project/settings_file.py` says what it may hold."""

import os
import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from obligato.core.codes import Code
from obligato.core.lazy import lazy_module
from obligato.core.messages import legible
from obligato.core.problems import Note, Problem
from obligato.core.project import SETTINGS
from obligato.core.source import Location, Source, Span

if TYPE_CHECKING:
    import tomllib
else:
    tomllib = lazy_module("tomllib")

FORMAT_VERSION = 1
_TOKEN = re.compile(r"""#.*|"(?P<basic>(?:[^"\\\n]|\\.)*)"|'(?P<literal>[^'\n]*)'|(?P<bare>[\w-]+)""")


class BadSettings(Exception):
    def __init__(self, source: Source, message: str, span: Span | None = None) -> None:
        self.note = Note(Location(source.path, span or Span(0, 0)), message)

    def shown_in(self, path: str) -> Problem:
        """Return the error as a problem in a model, since no editor asks this server about the settings file."""
        message = f"{SETTINGS} has an error: {self.note.message}"
        return Problem(Code.SETTINGS, Location(path, Span(0, 0)), message, related=(self.note,))


def settings_near(path: str) -> list[str]:
    """Return where the settings for a file may be, nearest first. Those outside its repository do not count."""
    places = []
    for folder in (folder for folder in PurePath(path).parents if folder.is_absolute()):
        places.append(str(folder / SETTINGS))
        if os.path.lexists(folder / ".git"):
            break
    return places


def parse_settings(source: Source) -> dict[str, Any]:
    """Return the file's tables, which are not validated yet. Raises BadSettings."""
    try:
        tables = tomllib.loads(legible(source.text))
    except (ValueError, RecursionError) as error:
        # Before Python 3.14, the error gives its line only in its message.
        line = re.search(r"line (\d+)", str(error))
        offset = source.line_starts[min(int(line[1]), len(source.line_starts)) - 1] if line else len(source.text)
        raise BadSettings(source, f"this is not TOML: {error}", Span(offset, offset)) from None
    if (version := tables.pop("version", FORMAT_VERSION)) != FORMAT_VERSION:
        message = f"this has format version {version!r}, and this Obligato reads {FORMAT_VERSION}"
        raise BadSettings(source, message, locate(source, ["version"]))
    return tables


def locate(source: Source, keys: Sequence[str | int]) -> Span:
    """Return the place of the last key of a path such as `["uclid", "model", 1, "main"]`, or of the last one found.

    tomllib keeps no positions, so each key is looked for in the text after the one before it. A string value can be
    looked for like a key.
    """
    words = [
        (token[kind], Span(*token.span(kind))) for token in _TOKEN.finditer(source.text) if (kind := token.lastgroup)
    ]
    place, matches = Span(0, 0), list[Span]()
    for key in keys:
        if isinstance(key, str):
            matches = [span for word, span in words if word == key and span.start >= place.end]
            place = matches[0] if matches else place
            continue
        # Each table of an array repeats the array's name in its header.
        headers = [span for span in matches if source.lead(span.start).lstrip().startswith("[[")]
        if key < len(headers):
            place = headers[key]
    return place
