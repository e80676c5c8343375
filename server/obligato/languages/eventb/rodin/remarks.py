"""Finds the element that each comment belongs to, and what the comment says."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from textwrap import dedent

from obligato.core.messages import legible
from obligato.core.source import LINE_BREAK, Source, Span
from obligato.languages.eventb.checks.hint_comments import MARK
from obligato.languages.eventb.rodin.tree import EVENT, Node
from obligato.languages.eventb.syntax.components import FileSyntax, Snippet
from obligato.languages.eventb.syntax.rodin_format import CORE
from obligato.languages.eventb.syntax.xml_tree import XmlIndex

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufeff\u200b\ufffe\uffff]")


def whole(remark: Snippet, source: Source) -> Span:
    """With its delimiters."""
    start, end = remark.location.span
    if source.text[start - 1] == '"':
        return Span(start - 1, end + 1)
    return Span(start - 2, end + 2 * (source.text[start - 1] == "*"))


def lines_of(remark: Snippet) -> list[str]:
    first, *others = (line.rstrip() for line in LINE_BREAK.split(NOT_IN_XML.sub(" ", legible(remark.text))))
    if not others:
        return [first[first[:1].isspace() :]]
    return f"{first.strip()}\n{dedent(chr(10).join(others))}".strip("\n").split("\n")


def remarked(node: Node, remarks: Sequence[Snippet], children: Iterable[Node]) -> Node:
    lines = [line for remark in remarks for line in lines_of(remark)]
    hints = [mark["all"] for line in lines if (mark := MARK.match(line))]
    comment = "\n".join(line for line in lines if not MARK.match(line)).strip("\n")
    said = tuple(comment.split("\n")) if comment else ()
    return replace(node, comment=said, hints=tuple(hints), children=tuple(children), remarks=tuple(remarks))


def with_xml_comments(component: Node, index: XmlIndex) -> Node:
    def visit(node: Node) -> Node:
        comment = index.at(node.location.span.start).attributes(CORE).get("comment")
        return remarked(node, [comment] if comment else [], map(visit, node.children))

    return visit(component)


def with_text_comments(component: Node, source: Source, file: FileSyntax) -> Node:
    owned, extents = defaultdict(list), [other.extent.span for other in file.components]
    for remark in file.comments:
        offset = whole(remark, source).start
        is_near = extents[neighbour(offset, extents, source, len(extents) - 1)] == component.location.span
        # A hint outside the component has no effect, and must not gain any.
        if is_near and (component.location.encloses(remark.location) or not MARK.search(remark.text)):
            owned[owner_of(offset, component, source)].append(remark)

    def visit(node: Node) -> Node:
        return remarked(node, owned[node], map(visit, node.children))

    return visit(component)


def neighbour(offset: int, spans: Sequence[Span], source: Source, otherwise: int) -> int:
    """The span around the offset or before it on its line, or else the next."""
    following = bisect_right(spans, offset, key=lambda span: span.start)
    if following and spans[following - 1].end > source.line_around(offset).start:
        return following - 1
    return following if following < len(spans) else otherwise


def owner_of(offset: int, parent: Node, source: Source) -> Node:
    header = source.line_around(parent.mark.span.start)
    # In `event e refines a // …` the comment is about the event.
    children = [c for c in parent.children if not c.kind.is_link or c.location.span.start > header.end]
    children.sort(key=lambda child: child.location.span)
    index = neighbour(offset, [child.location.span for child in children], source, -1)
    if index < 0 or offset < min(children[index].location.span.start, header.end):
        return parent
    start, end = (child := children[index]).location.span
    return owner_of(offset, child, source) if child.kind == EVENT and start < offset < end else child
