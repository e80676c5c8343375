"""Inserts lines into a file, indented like their neighbours."""

import re
from collections.abc import Iterable, Sequence

from obligato.core.comments import LINE_COMMENT
from obligato.core.edits import Edit, insertion
from obligato.core.source import Source
from obligato.syntax.trees import Node

_REST_OF_LINE = re.compile(rf"[ \t]*({LINE_COMMENT})?(?=[\r\n]|\Z)")


def after(source: Source, offset: int, lines: Iterable[str], indent: str) -> Edit:
    """Insert the lines at the offset: on lines of their own, if nothing but a comment follows it on its line."""
    if rest := _REST_OF_LINE.match(source.text, offset):
        return insertion(source.path, rest.end(), "".join(source.newline + indent + line for line in lines))
    return insertion(source.path, offset, "".join(f" {line}" for line in lines))


def indent_of(source: Source, node: Node, deeper: bool = False) -> str:
    lead: str = re.findall(r"^[ \t]*", source.lead(node.start))[0]
    if not deeper:
        return lead
    return lead + ("\t" if "\t" in lead else "  ")


def into(source: Source, body: Node, siblings: Sequence[Node], lines: Iterable[str]) -> Edit:
    """Insert the lines after the last of the siblings, or else first in the braces of the body."""
    if siblings:
        return after(source, siblings[-1].end, lines, indent_of(source, siblings[-1]))
    return after(source, source.text.index("{", body.start) + 1, lines, indent_of(source, body, deeper=True))
