"""Writes elements, names and hints into a file, in the file's own style."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

from obligato.core.comments import COMMENTS_TO_LINE_END
from obligato.core.edits import Edit
from obligato.core.source import Location, Source, Span
from obligato.languages.eventb.syntax.components import (
    CAMILLEX_EXTENSIONS,
    ClauseSyntax,
    ComponentSyntax,
    Element,
    EventSyntax,
    FileSyntax,
)
from obligato.languages.eventb.syntax.formula.printer import Printer
from obligato.languages.eventb.syntax.formula.tree import Formula, Op
from obligato.languages.eventb.syntax.rodin_format import CORE
from obligato.languages.eventb.syntax.typed_declarations import expression_of
from obligato.languages.eventb.syntax.xml_tree import in_encoding_of
from obligato.repair.functions import InvalidEdit

_PRIVATE_USE = re.compile("[\ue100-\ue103]")
_START_TAG = re.compile(r"""<[^\s/>]+(?:\s+[^\s=]+\s*=\s*(?:"[^"]*"|'[^']*'))*""")
_COMMENT_ATTRIBUTE = re.compile(rf"""\s{re.escape(CORE)}comment\s*=\s*("[^"]*"|'[^']*')""")
_QUOTES = {'"': "&quot;", "'": "&apos;"}
_IN_EVENTS = ("any", "where", "with", "then", "end")
_IN_COMPONENTS = ("constants", "variables", "axioms", "invariants", "theorems", "variant", "events", "end")
Parent = EventSyntax | ComponentSyntax


class Kind(NamedTuple):
    keyword: str
    field: str
    """This names the attribute of the parent's syntax that lists such elements."""
    attribute: str
    """This names the XML attribute that holds the text."""


_KINDS = {
    "parameter": Kind("any", "parameters", "identifier"),
    "guard": Kind("where", "guards", "predicate"),
    "witness": Kind("with", "witnesses", "predicate"),
    "action": Kind("then", "actions", "assignment"),
    "constant": Kind("constants", "identifiers", "identifier"),
    "variable": Kind("variables", "identifiers", "identifier"),
    "axiom": Kind("axioms", "facts", "predicate"),
    "invariant": Kind("invariants", "facts", "predicate"),
    "variant": Kind("variant", "variants", "expression"),
}


def next_label(elements: Sequence[Element], stem: str, taken: Collection[str], theorem: bool = False) -> str:
    """Return a free label that continues the numbering of the last element."""
    labels = [element.label.text for element in elements if element.label and element.theorem == theorem]
    numbered = re.fullmatch(r"(.*?)([0-9]{1,9})", labels[-1]) if labels else None
    stem, digits = numbered.groups() if numbered else (stem, "0")
    candidates = (f"{stem}{number:0{len(digits)}}" for number in count(int(digits) + 1))
    return next(label for label in candidates if label not in taken)


def _single_clause_of(parent: Parent, item: Span) -> ClauseSyntax | None:
    """Return the clause that holds a name or an element, if it can hold no other."""
    clause = parent.clause_at(item.start) if isinstance(parent, ComponentSyntax) else None
    return clause if clause and clause.is_single else None


@dataclass(frozen=True)
class Layout:
    source: Source
    file: FileSyntax
    new_ids: set[str] = field(default_factory=set, compare=False)
    """These are the ids of the XML elements made so far, which the source does not show yet."""

    def _all_elements(self) -> list[Element]:
        events = [event for component in self.file.components for event in component.events]
        facts = [fact for component in self.file.components for fact in component.facts]
        return facts + [element for event in events for element in (*event.guards, *event.actions)]

    @property
    def printer(self) -> Printer:
        written = "".join(element.formula.text for element in self._all_elements())
        private_use = self.file.is_xml or bool(_PRIVATE_USE.search(written))
        return Printer(ascii_only=self.file.is_ascii, private_use=private_use)

    @property
    def has_colons(self) -> bool:
        labels = [
            self.source[element.label.location.span]
            for element in self._all_elements()
            if element.label and not element.is_implied
        ]
        return any(written.endswith(":") for written in labels[:1]) or self.source.path.lower().endswith(
            CAMILLEX_EXTENSIONS
        )

    def spelt(self, formula: Formula) -> str:
        return self.printer.write(formula)

    def insertion(self, offset: int, text: str, length: int = 0) -> Edit:
        return Edit(Location(self.source.path, Span(offset, offset + length)), in_encoding_of(self.source, text))

    def add(
        self, kind: str, label: str, formula: Formula, parent: Parent, before: Element | None, theorem: bool = False
    ) -> Edit:
        """Return the edit that adds an element: in front of `before`, or else after the parent's others of its kind."""
        siblings: Sequence[Element] = getattr(parent, _KINDS[kind].field)
        if isinstance(parent, EventSyntax):
            if parent.is_implied:
                raise InvalidEdit(f"{parent.name.text} is not written out")
            siblings = [sibling for sibling in siblings if not sibling.is_implied]
        if self.file.is_xml:
            attributes = {"label": label, _KINDS[kind].attribute: self.spelt(formula)}
            if theorem:
                attributes["theorem"] = "true"
            text = self._xml_element(kind, attributes)
        else:
            keyword = "theorem " if theorem else ""
            colon = ":" if self.has_colons else ""
            prefix = f"@{label}{colon} " if label else ""
            text = keyword + prefix + self.spelt(formula)
        # What follows THEOREMS would be a theorem.
        section = parent.keywords.get("theorems")
        usable = [e for e in siblings if not section or e.extent.span.start < section.start]
        neighbour = before if before in usable else next(reversed(usable), None)
        if neighbour and (clause := _single_clause_of(parent, neighbour.extent.span)):
            # What follows `invariant` or `variable` is all of its clause, so the new element needs a keyword too.
            line = text if theorem else f"{self._in_own_case(kind, parent)} {text}"
            if neighbour is before:
                return self._put_before(self._start_with_remarks(clause.extent.start), line)
            return self._put_after(clause.extent, line)
        if before and before in usable:
            start = before.extent.span.start
            return self._put_before(start if self.file.is_xml else self._start_with_remarks(start), text)
        if usable:
            return self._put_after(usable[-1].extent.span, text)
        return self._first_in_xml(parent, text) if self.file.is_xml else self._first_in_text(kind, parent, text)

    def _in_own_case(self, keyword: str, parent: Parent) -> str:
        return keyword.upper() if self.source[parent.keywords["opening"]].isupper() else keyword

    def _start_with_remarks(self, offset: int) -> int:
        """Return where the element at the offset starts, counting the comment lines just above it."""
        while not self.source.lead(offset).strip() and (line := self.source.position(offset)[0]):
            above = self.source.line_span(line - 1)
            if not (remark := re.match(r"\s*(?=//)", self.source[above])):
                break
            offset = above.start + remark.end()
        return offset

    def declare(self, kind: str, name: str, parent: Parent) -> Edit:
        if self.file.is_xml:
            return self._first_in_xml(parent, self._xml_element(kind, {"identifier": name}))
        if not (spans := [other.location.span for other in getattr(parent, _KINDS[kind].field)]):
            return self._first_in_text(kind, parent, name)
        if clause := _single_clause_of(parent, spans[-1]):
            return self._put_after(clause.extent, f"{self._in_own_case(kind, parent)} {name}")
        if not self.source.lead(spans[-1].start).strip():
            return self._put_after(spans[-1], name)
        has_commas = len(spans) > 1 and "," in self.source.text[spans[-2].end : spans[-1].start]
        return self.insertion(spans[-1].end, f", {name}" if has_commas else f" {name}")

    def rewrite(self, element: Element, formula: Formula) -> Edit:
        text, old = self.spelt(formula), element.formula.text
        span = Span(len(old) - len(old.lstrip()), len(old.rstrip()))
        if element.is_implied:
            span, name = expression_of(element), self.source[element.location.span]
            operator = Op(old[: span.start].strip()[-1])
            if formula.op is not operator or len(formula.args) != 2 or formula.args[0].value != name:
                raise InvalidEdit(f"this cannot be written in the declaration of {name}")
            text = self.spelt(formula.args[1])
        location = element.formula.locate(span)
        # A comment inside the formula would be lost.
        remarks = [c for c in self.file.comments if location.span.start < c.location.span.start < location.span.end]
        kept = "".join(f" /* {remark.text.strip().replace('*/', '* /')} */" for remark in remarks)
        return Edit(location, in_encoding_of(self.source, escape(text, _QUOTES)) if self.file.is_xml else text + kept)

    def comment(self, extent: Location, text: str) -> Edit:
        """Return the edit that puts a comment on the element or event with this extent."""
        start = extent.span.start
        if not self.file.is_xml:
            return self._put_before(start, f"/* {text} */" if self.source.lead(start).strip() else f"// {text}")
        tag = _START_TAG.match(self.source.text, start)
        assert tag
        if old := _COMMENT_ATTRIBUTE.search(self.source.text, start, tag.end()):
            line_break = "&#10;" if len(old[1]) > len('""') else ""
            return self.insertion(old.end() - 1, line_break + escape(text, _QUOTES))
        return self.insertion(tag.end(), f" {CORE}comment={quoteattr(text)}")

    def _put_before(self, offset: int, text: str) -> Edit:
        lead = self.source.lead(offset)
        return self.insertion(offset, text + (" " if lead.strip() else self.source.newline + lead))

    def _put_after(self, sibling: Span, text: str) -> Edit:
        line_end = self.source.line_around(sibling.end).end
        rest = self.source.text[sibling.end : line_end]
        if not re.fullmatch(rf"\s*{COMMENTS_TO_LINE_END}", rest):
            return self.insertion(sibling.end, f" {text}")
        return self.insertion(line_end, self.source.newline + self.source.indent(sibling.start) + text)

    def _first_in_text(self, kind: str, parent: Parent, text: str) -> Edit:
        """Return the edit that adds the first element of its kind, with its keyword if that is missing."""
        keyword, order = _KINDS[kind].keyword, _IN_EVENTS if isinstance(parent, EventSyntax) else _IN_COMPONENTS
        if place := parent.keywords.get(keyword):
            skip = re.compile(r"\s+skip\b", re.IGNORECASE).match(self.source.text, place.end)
            return self.insertion(skip.end() - 4, text, 4) if skip else self.insertion(place.end, f" {text}")
        events = [event.extent.span for event in parent.events] if isinstance(parent, ComponentSyntax) else []
        later = order[order.index(keyword) + 1 :]
        following = min([*events, *(span for word, span in parent.keywords.items() if word in later)])
        keyword = self._in_own_case(keyword, parent)
        lead, line_end = self.source.lead(following.start), self.source.line_around(following.start).end
        if lead.strip() or self.source.text[following.end : line_end].strip() or not text.startswith(("@", "theorem")):
            return self._put_before(following.start, f"{keyword} {text}")
        step = "\t" if "\t" in lead else "  "
        return self._put_before(following.start, f"{keyword}{self.source.newline}{lead}{step}{text}")

    def _xml_element(self, kind: str, attributes: dict[str, str]) -> str:
        taken = self.new_ids | set(re.findall(r"""\sname\s*=\s*["']([^"']*)""", self.source.text))
        candidates = (f"{kind}{number}" for number in count(1))
        name = next(name for name in candidates if name not in taken)
        self.new_ids.add(name)
        written = "".join(f" {CORE}{key}={quoteattr(value)}" for key, value in attributes.items() if value)
        return f'<{CORE}{kind} name="{name}"{written}/>'

    def _first_in_xml(self, parent: Parent, text: str) -> Edit:
        (start, end), newline = parent.extent.span, self.source.newline
        if self.source.text.endswith("/>", start, end):
            tag = re.split(r"[\s/]", self.source.text[start + 1 : end], maxsplit=1)[0]
            return self.insertion(end - 2, f">{newline}{text}{newline}</{tag}>", 2)
        return self._put_before(self.source.text.rindex("</", start, end), text)
