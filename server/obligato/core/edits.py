"""Applies edits to a text, and works out the edits between two texts."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from obligato.core.source import Location, Source, Span

_WORD = re.compile(r"\w+|\r\n|.", re.DOTALL)
LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


class Edit(NamedTuple):
    location: Location
    text: str


def insertion(path: str, offset: int, text: str) -> Edit:
    return Edit(Location(path, Span(offset, offset)), text)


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


def _shared_length(one: list[str], other: list[str]) -> int:
    return next((i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def edits_between(old: Source, new: Source) -> list[Edit]:
    """Return small edits that turn one text into the other. None of them splits a line break."""
    before, after = (_WORD.findall(source.text) for source in (old, new))
    head = _shared_length(before, after)
    tail = _shared_length(before[head:][::-1], after[head:][::-1])
    start = sum(map(len, before[:head]))
    before, after = (LINE.findall("".join(words[head : len(words) - tail])) for words in (before, after))
    offsets = list(accumulate(map(len, before), initial=start))
    return [
        Edit(Location(old.path, Span(offsets[i], offsets[j])), "".join(after[k:m]))
        for kind, i, j, k, m in SequenceMatcher(None, before, after).get_opcodes()
        if kind != "equal"
    ]
