"""Converts between offsets and the client's positions, and between paths and URIs."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path

from obligato.core.edits import Edit
from obligato.core.messages import STAND_IN, legible
from obligato.core.source import Source, Span

CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def path_of(uri: str) -> str:
    """A document that is no file gets a name with no folder."""
    path = to_fs_path(uri)
    return os.path.normpath(path) if path else uri.replace("/", "%2F")


def uri_of(path: str) -> str:
    return Path(path).as_uri() if os.path.isabs(path) else path


@dataclass(frozen=True)
class Positions:
    encoding: str

    def units(self, text: str) -> int:
        if text.isascii():
            return len(text)
        codec, size = CODECS[self.encoding]
        # An editor has decoded the bytes of a file on the disk that are not UTF-8.
        text = legible(text) if size == 1 and STAND_IN.search(text) else text
        return len(text.encode(codec, "surrogatepass")) // size

    def point(self, source: Source, offset: int) -> dict[str, int]:
        """As plain data, which is many times faster to make and send than the protocol's own classes."""
        line, column = source.position(offset)
        return {"line": line, "character": self.units(source.text[offset - column : offset])}

    def position(self, source: Source, offset: int) -> types.Position:
        return types.Position(**self.point(source, offset))

    def range(self, source: Source, span: Span) -> types.Range:
        return types.Range(self.position(source, span.start), self.position(source, span.end))

    def edits(self, source: Source, edits: Iterable[Edit]) -> list[types.TextEdit]:
        return [types.TextEdit(self.range(source, place.span), text) for place, text in edits]

    def offset(self, source: Source, position: types.Position) -> int:
        """A position beyond the end of its line, or of the text, stands for that end."""
        if position.line >= len(source.line_starts):
            return len(source.text)
        (offset, end), units = source.line_span(position.line), 0
        while offset < end and units < position.character:
            offset, units = offset + 1, units + self.units(source.text[offset])
        return offset

    def span(self, source: Source, extent: types.Range) -> Span:
        return Span(*sorted((self.offset(source, extent.start), self.offset(source, extent.end))))

    def changed(self, source: Source, changes: Iterable[types.TextDocumentContentChangeEvent]) -> Source:
        for change in changes:
            start, end = 0, len(source.text)
            if isinstance(change, types.TextDocumentContentChangePartial):
                start, end = self.span(source, change.range)
            source = Source(source.path, source.text[:start] + change.text + source.text[end:])
        return source
