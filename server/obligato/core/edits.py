"""Changes to text."""

from collections.abc import Iterable
from typing import NamedTuple

from obligato.core.source import Location, Source


class Edit(NamedTuple):
    location: Location
    text: str


def apply_edits(source: Source, edits: Iterable[Edit]) -> Source:
    """Apply the edits that concern this source. Insertions at one place keep their order, as in LSP."""
    pieces, position = [], 0
    for edit in sorted((edit for edit in edits if edit.location.path == source.path), key=lambda e: e.location.span):
        start, end = edit.location.span
        if start < position:
            raise ValueError(f"edits overlap at offset {start} of {source.path}")
        pieces += [source.text[position:start], edit.text]
        position = end
    return Source(source.path, "".join([*pieces, source.text[position:]])) if pieces else source
