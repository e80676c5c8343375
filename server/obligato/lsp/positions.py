"""Converts between offsets and the client's positions, and between paths and URIs."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path

from obligato.core.edits import Edit
from obligato.core.messages import legible
from obligato.core.source import Source, Span

# Each position encoding of LSP has a Python codec, and a number of bytes in one code unit.
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def path_of(uri: str) -> str:
    """Return the path of a URI. A document that is not a file gets a name with no folder."""
    path = to_fs_path(uri)
    return os.path.normpath(path) if path else uri.replace("/", "%2F")


def uri_of(path: str) -> str:
    return Path(path).as_uri() if os.path.isabs(path) else path


@dataclass(frozen=True)
class Positions:
    """Converts offsets, which count code points, to and from positions in the client's encoding."""

    encoding: str

    def units(self, text: str) -> int:
        """Return the length of a text in the client's code units."""
        if text.isascii():
            return len(text)
        codec, size = _CODECS[self.encoding]
        # An editor has decoded each byte that is not UTF-8 to some character.
        return len(legible(text).encode(codec)) // size

    def point(self, source: Source, offset: int) -> dict[str, int]:
        """Return a position as plain data, which is many times faster to make and send than `types.Position`."""
        line, column = source.position(offset)
        return {"line": line, "character": self.units(source.text[offset - column : offset])}

    def position(self, source: Source, offset: int) -> types.Position:
        return types.Position(**self.point(source, offset))

    def range(self, source: Source, span: Span) -> types.Range:
        return types.Range(self.position(source, span.start), self.position(source, span.end))

    def edits(self, source: Source, edits: Iterable[Edit]) -> list[types.TextEdit]:
        return [types.TextEdit(self.range(source, location.span), text) for location, text in edits]

    def offset(self, source: Source, position: types.Position) -> int:
        """Return the offset of a position. One beyond the end of its line, or of the text, stands for that end."""
        if position.line >= len(source.line_starts):
            return len(source.text)
        offset, end = source.line_span(position.line)
        units = 0
        while offset < end and units < position.character:
            units += self.units(source.text[offset])
            offset += 1
        return offset

    def span(self, source: Source, extent: types.Range) -> Span:
        return Span(*sorted((self.offset(source, extent.start), self.offset(source, extent.end))))

    def apply_changes(self, source: Source, changes: Iterable[types.TextDocumentContentChangeEvent]) -> Source:
        for change in changes:
            start, end = 0, len(source.text)
            if isinstance(change, types.TextDocumentContentChangePartial):
                start, end = self.span(source, change.range)
            source = Source(source.path, source.text[:start] + change.text + source.text[end:])
        return source
