"""Finds the element that each comment belongs to, and what the comment says."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from textwrap import dedent

from obligato.core.directives import directive_on_line, directives_on_lines
from obligato.core.messages import legible
from obligato.core.source import LINE_BREAK, Source, Span
from obligato.languages.eventb.rodin.tree import EVENT, Node
from obligato.languages.eventb.syntax.comments import with_delimiters
from obligato.languages.eventb.syntax.components import FileSyntax, Snippet
from obligato.languages.eventb.syntax.rodin_format import CORE
from obligato.languages.eventb.syntax.xml_tree import XmlIndex

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufeff\u200b\ufffe\uffff]")


def _lines_of(comment: Snippet) -> list[str]:
    """Return the lines of a comment without their indentation, and without characters that XML cannot hold."""
    first, *others = (line.rstrip() for line in LINE_BREAK.split(_NOT_IN_XML.sub(" ", legible(comment.text))))
    if not others:
        return [first[1:] if first[:1].isspace() else first]
    rest = dedent("\n".join(others))
    return f"{first.strip()}\n{rest}".strip("\n").split("\n")


def _with_comments(node: Node, source_comments: Sequence[Snippet], children: Iterable[Node]) -> Node:
    """Return the node with these children, and with the comments divided into hints and other lines."""
    lines = [line for snippet in source_comments for line in _lines_of(snippet)]
    hints = [directive.text for directive in map(directive_on_line, lines) if directive]
    comment = "\n".join(line for line in lines if not directive_on_line(line)).strip("\n")
    said = tuple(comment.split("\n")) if comment else ()
    return replace(
        node, comment=said, hints=tuple(hints), children=tuple(children), source_comments=tuple(source_comments)
    )


def with_xml_comments(component: Node, index: XmlIndex) -> Node:
    def visit(node: Node) -> Node:
        comment = index.at(node.location.span.start).attributes(CORE).get("comment")
        return _with_comments(node, [comment] if comment else [], map(visit, node.children))

    return visit(component)


def with_text_comments(component: Node, source: Source, file: FileSyntax) -> Node:
    owned, extents = defaultdict(list), [other.extent.span for other in file.components]
    for comment in file.comments:
        offset = with_delimiters(comment, source).start
        is_near = extents[_nearest_span(offset, extents, source, len(extents) - 1)] == component.location.span
        # A hint outside the component has no effect, and must not gain any.
        if is_near and (component.location.encloses(comment.location) or not any(directives_on_lines(comment.text))):
            owned[_owner_of(offset, component, source)].append(comment)

    def visit(node: Node) -> Node:
        return _with_comments(node, owned[node], map(visit, node.children))

    return visit(component)


def _nearest_span(offset: int, spans: Sequence[Span], source: Source, otherwise: int) -> int:
    """Return the index of the span around the offset or before it on its line, or else of the next, or `otherwise`."""
    following = bisect_right(spans, offset, key=lambda span: span.start)
    if following and spans[following - 1].end > source.line_around(offset).start:
        return following - 1
    return following if following < len(spans) else otherwise


def _owner_of(offset: int, parent: Node, source: Source) -> Node:
    """Return the element that a comment at the offset is about: the parent, or one below it."""
    header = source.line_around(parent.name_location.span.start)
    # In `event e refines a // …` the comment is about the event.
    children = [c for c in parent.children if not c.kind.is_link or c.location.span.start > header.end]
    children.sort(key=lambda child: child.location.span)
    index = _nearest_span(offset, [child.location.span for child in children], source, -1)
    if index < 0 or offset < min(children[index].location.span.start, header.end):
        return parent
    child = children[index]
    start, end = child.location.span
    return _owner_of(offset, child, source) if child.kind == EVENT and start < offset < end else child
