"""Edits the elements of a text that differ from those wanted, and leaves the rest as the user laid it out.

It works on a text in memory, and is not trusted. After an edit, a comment may be read as belonging to another element.
So the caller parses the result, and patches it again until it reads back as the wanted tree.

A hint is a `// obligato:` comment. A node's `origin` is the syntax that it was read from, its `words` are the tokens
of its formula, and its `fingerprint` is what has to be equal for two nodes to say the same.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from obligato.core.comments import COMMENTS_TO_LINE_END
from obligato.core.edits import Edit, apply_edits
from obligato.core.source import Location, Source, Span
from obligato.languages.eventb.repair.layout import Layout
from obligato.languages.eventb.rodin.alignment import align, is_regrouped
from obligato.languages.eventb.rodin.text_writer import CASES, STEP, TextWriter, comment_lines
from obligato.languages.eventb.rodin.tree import CHILD_KINDS, EVENT, REFINES_EVENT, VARIANT, Kind, Node
from obligato.languages.eventb.syntax.comments import with_delimiters
from obligato.languages.eventb.syntax.components import ComponentSyntax, Element, EventSyntax, FileSyntax

_GONE = "\0"
"""This stands for what was removed, until the space around it is tidied. No text that is read holds it."""
# These match removals that fill a line, that start a line, and that stand anywhere else.
_EMPTIED_LINE = re.compile(r"(?:\A|(?<=[\r\n]))[ \t]*(?:\0[ \t,]*)+(?:\r\n|\r|\n|\Z)")
_EMPTIED_START = re.compile(r"(\A|[\r\n])([ \t]*)(?:\0[ \t,]*)+")
_EMPTIED_PLACE = re.compile(r"[ \t,]*\0")
_ONLY_COMMENTS = re.compile(rf"[ \t,]*{COMMENTS_TO_LINE_END}")
# This matches a clause such as `status convergent`.
_STATUS_CLAUSE = re.compile(r"\w+\s+\w+")


def patched_text(source: Source, file: FileSyntax, old: Node, new: Node) -> Source:
    """Return the text after one pass of edits that turn the old component into the new one."""
    patcher = _TextPatcher(source, file, old)
    edits = patcher.edits(old, _without_hints(new, set(old.all_hints)), needs_label=False)
    return _tidied(apply_edits(source, edits))


def rewritten_text(source: Source, old: Node, new: Node, writer: TextWriter) -> Source:
    """Return the text with the whole component laid out afresh, for when no smaller edit reads back as it should."""
    extent = old.location
    spans = (with_delimiters(comment, source) for node in old.walk() for comment in node.source_comments)
    comments = [Location(source.path, span) for span in spans]
    # The new text has the component's comments, so those that stood outside it have to go.
    removals = [Edit(comment, _GONE) for comment in comments if not extent.encloses(comment)]
    line_break = source.newline if source.lead(extent.span.start).strip() else ""
    text = line_break + source.newline.join(writer.component(new))
    return _tidied(apply_edits(source, [*removals, Edit(extent, text)]))


def _tidied(source: Source) -> Source:
    """Remove each `_GONE`, with the spaces, commas and empty lines that it leaves."""
    text = _EMPTIED_LINE.sub("", source.text)
    text = _EMPTIED_START.sub(r"\1\2", text)
    return Source(source.path, _EMPTIED_PLACE.sub("", text))


def _without_hints(node: Node, present: set[str]) -> Node:
    """Return the tree without the hints that are already present in the text."""
    children = tuple(_without_hints(child, present) for child in node.children)
    return replace(node, hints=tuple(hint for hint in node.hints if hint not in present), children=children)


def _keywords_of(parent: Node) -> dict[str, Span]:
    """Return where the node's keywords stand. Only a component or an event has any."""
    return dict(parent.origin.keywords) if isinstance(parent.origin, ComponentSyntax | EventSyntax) else {}


class _TextPatcher:
    """A patcher makes the edits for one component, in the case and spelling that its text has."""

    def __init__(self, source: Source, file: FileSyntax, component: Node) -> None:
        self.source, self.component = source, component
        layout, opening = Layout(source, file), source[_keywords_of(component)["opening"]]
        # Keywords are written in the case of the one that opens the component.
        case = next((case for case in CASES if case(opening) == opening), str.title)
        self.writer = TextWriter(case, layout.printer, layout.has_colons)

    def edit(self, start: int, end: int, text: str) -> Edit:
        return Edit(Location(self.source.path, Span(start, end)), text)

    def margin(self, offset: int) -> str:
        lead = self.source.lead(offset)
        return lead[: len(lead) - len(lead.lstrip())]

    def margin_for_new_line(self, offset: int) -> str:
        """Return the margin for a new line beside the offset, which is one step deeper if that is within a line."""
        return self.margin(offset) if self.starts_line(offset) else self.margin(offset) + STEP

    def starts_line(self, offset: int) -> bool:
        return not self.source.lead(offset).strip()

    def joined(self, lines: Sequence[str], margin: str) -> str:
        """Return the lines, each after a line break. Empty ones get no margin."""
        return "".join(self.source.newline + (margin + line if line else "") for line in lines)

    def before(self, offset: int, lines: Sequence[str], margin: str | None = None) -> Edit:
        """Return an edit that inserts the lines before the offset."""
        own = self.margin_for_new_line(offset)
        text = self.joined(lines, own if margin is None else margin) + self.source.newline
        if self.starts_line(offset):
            start = self.source.line_around(offset).start
            return self.edit(start, start, text.removeprefix(self.source.newline))
        return self.edit(offset, offset, text + own)

    def after(self, span: Span, lines: Sequence[str], margin: str) -> Edit:
        """Return an edit that inserts the lines after the span, and after any comment that ends its line."""
        end = self.source.line_around(span.end).end
        if _ONLY_COMMENTS.fullmatch(self.source.text, span.end, end):
            return self.edit(end, end, self.joined(lines, margin))
        return self.edit(span.end, span.end, self.joined(lines, margin) + self.source.newline + margin)

    def top_of(self, node: Node) -> int:
        """Return where the element starts, or its comment if that comes first."""
        return min(
            [
                node.location.span.start,
                *(with_delimiters(comment, self.source).start for comment in node.source_comments),
            ]
        )

    def edits(self, old: Node, new: Node, needs_label: bool) -> Iterator[Edit]:
        """Yield the edits for an element and its children. With `needs_label`, an unlabelled one gets its label."""
        if isinstance(old.origin, Element | EventSyntax) and old.origin.is_implied:
            # It has no text of its own. If it differs, the caller notices, and lays the component out afresh.
            return
        yield from self.comment_edits(old, new)
        if isinstance(old.origin, Element):
            yield from self.formula_edits(old, old.origin, new, needs_label)
        elif isinstance(old.origin, EventSyntax):
            yield from self.header_edits(old, old.origin, new)
        elif old.name != new.name:
            yield Edit(old.name_location, self.writer.name(new))
        for kind in CHILD_KINDS.get(old.kind, ()):
            if kind != REFINES_EVENT or not _has_new_header(old, new):
                yield from self.group_edits(kind, old, new)

    def comment_edits(self, old: Node, new: Node) -> Iterator[Edit]:
        spans = [with_delimiters(comment, self.source) for comment in old.source_comments]
        lines: list[str] = []
        hints = new.hints
        if old.fingerprint.comment != new.fingerprint.comment:
            is_one_line = len(spans) == 1 and self.source[spans[0]].startswith("//") and not old.hints
            if is_one_line and len(new.comment) == 1 and not self.is_overwritten(spans[0], old, new):
                (line,) = comment_lines(new.comment)
                yield self.edit(spans[0].start, spans[0].end, line)
            else:
                yield from (self.edit(*span, _GONE) for span in spans if not self.is_overwritten(span, old, new))
                lines, hints = list(new.comment), (*old.hints, *hints)
        if old is self.component and hints:
            yield self.after(old.name_location.span, comment_lines(hints), self.margin(old.name_location.span.start))
        elif hints:
            lines += hints
        if lines:
            yield self.before(old.location.span.start, comment_lines(lines))

    def is_overwritten(self, comment: Span, old: Node, new: Node) -> bool:
        """Return whether the comment stands inside a formula that is replaced."""
        if not isinstance(old.origin, Element):
            return False
        formula = old.origin.formula.location.span
        return old.words != new.words and formula.start < comment.start < formula.end

    def formula_edits(self, old: Node, element: Element, new: Node, needs_label: bool) -> Iterator[Edit]:
        start, formula = element.extent.span.start, element.formula.location.span
        if (old.name, old.theorem) != (new.name, new.theorem) or (needs_label and old.is_unlabelled):
            yield self.edit(start, formula.start, self.writer.label(new))
        if old.words != new.words:
            first, *others = self.writer.formula(new, "")
            space = "" if old.words else " "
            text = space + first + self.joined(others, self.source.indent(formula.start))
            yield self.edit(*formula, text)

    def header_edits(self, old: Node, event: EventSyntax, new: Node) -> Iterator[Edit]:
        if not _has_new_header(old, new):
            if old.name != new.name:
                yield Edit(old.name_location, self.writer.name(new))
            return
        keywords = event.keywords
        spans = [keywords[word] for word in ("refines", "extends") if word in keywords]
        spans += (target.location.span for target in event.refines)
        if "status" in keywords and (status := _STATUS_CLAUSE.match(self.source.text, keywords["status"].start)):
            spans.append(Span(*status.span()))
        yield self.edit(old.location.span.start, old.name_location.span.end, self.writer.header(new))
        yield from (self.edit(*span, _GONE) for span in spans)

    def removal(self, node: Node) -> Iterator[Edit]:
        """Yield the edits that remove an element with its comments, and the blank line above an event."""
        start, end = node.location.span
        spans = [with_delimiters(comment, self.source) for part in node.walk() for comment in part.source_comments]
        yield from (self.edit(*span, _GONE) for span in spans if not start <= span.start < end)
        yield self.edit(start, end, _GONE)
        top = self.top_of(node)
        line, _ = self.source.position(top)
        if node.kind == EVENT and line > 0 and self.starts_line(top):
            above = self.source.line_span(line - 1)
            if not self.source[above].strip():
                yield self.edit(*above, _GONE)

    def group_edits(self, kind: Kind, parent: Node, wanted: Node) -> Iterator[Edit]:
        """Yield the edits for the children of one kind."""
        old, new = parent.of_kind(kind), wanted.of_kind(kind)
        steps, regrouped = align(old, new), is_regrouped(old, new)
        staying = [step.old for step in steps if step.stays and step.old]
        yield from (edit for node in old if node not in staying for edit in self.removal(node))
        if not staying:
            if old or new:
                yield from self.clause_edits(kind, parent, wanted)
            return
        previous = None
        for new_node, old_node, stays in steps:
            if old_node and stays:
                previous = old_node
                # An element with no label is numbered by its place, which regrouping would change.
                yield from self.edits(old_node, new_node, needs_label=regrouped)
            else:
                yield self.addition(new_node, previous or staying[0], follows=bool(previous))

    def addition(self, node: Node, sibling: Node, follows: bool) -> Edit:
        """Return an edit that inserts the element after a sibling that it follows, or else before it."""
        lines, (start, end) = self.writer.element(node), sibling.location.span
        # A name with no comment, such as a variable's, may share its line with others.
        is_bare_name = node.kind.name_attribute != "label" and not (
            node.comment or node.hints or sibling.source_comments
        )
        if is_bare_name and not self.starts_line(start):
            return self.edit(end, end, f" {lines[0]}") if follows else self.edit(start, start, f"{lines[0]} ")
        gap = [""] if node.kind == EVENT else []
        if not follows:
            return self.before(self.top_of(sibling), [*lines, *gap])
        margin = self.margin_for_new_line(start)
        return self.after(Span(start, end), [*gap, *lines], margin)

    def clause_edits(self, kind: Kind, parent: Node, wanted: Node) -> Iterator[Edit]:
        """Yield the edits that add, replace or remove a whole clause, of which no element stays."""
        keywords, lines = _keywords_of(parent), list(self.writer.clause(kind, wanted))
        if place := keywords.get(kind.keyword):
            margin = self.margin(place.start)
            if not lines or (kind == VARIANT and lines[0].startswith("//")):
                yield self.edit(*place, _GONE)
                if lines:
                    yield self.before(place.start, lines)
            else:
                would_comment_out_code = "//" in lines[-1] and not self.ends_line(place)
                line_break = self.source.newline + margin if would_comment_out_code else ""
                yield self.edit(*place, lines[0] + self.joined(lines[1:], margin) + line_break)
        elif lines:
            later = CHILD_KINDS[parent.kind][CHILD_KINDS[parent.kind].index(kind) + 1 :]
            starts = [keywords[other.keyword].start for other in later if other.keyword in keywords]
            starts += (self.top_of(child) for child in parent.children if child.kind in later)
            yield self.before(min([*starts, keywords["end"].start]), lines)

    def ends_line(self, keyword: Span) -> bool:
        return not self.source.text[keyword.end : self.source.line_around(keyword.end).end].strip()


def _has_new_header(old: Node, new: Node) -> bool:
    """Return whether an event's status, or what it refines or extends, has changed."""
    retargeted = is_regrouped(old.of_kind(REFINES_EVENT), new.of_kind(REFINES_EVENT))
    return retargeted or old.fingerprint.content != new.fingerprint.content
