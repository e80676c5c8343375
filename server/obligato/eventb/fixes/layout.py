"""Inserts a labelled predicate in a file, in the file's own style."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count
from xml.sax.saxutils import quoteattr

from obligato.core.edits import Edit
from obligato.core.source import Location, Source, Span
from obligato.eventb.formula.printer import Printer
from obligato.eventb.formula.tree import Formula
from obligato.eventb.syntax import ComponentSyntax, Element, EventSyntax, FileSyntax
from obligato.eventb.text.rodin import CORE

UNICODE_OPERATOR = re.compile("[\u2190-\u22ff\u2900-\u2aff\ue100-\ue103ℕℤℙ¬×÷·‥]")
PRIVATE_USE = re.compile("[\ue100-\ue103]")
# For each kind of element: its keyword, and the keywords that may come after it.
CLAUSES = {
    "guard": ("where", ("with", "then", "end")),
    "invariant": ("invariants", ("theorems", "variant", "events", "end")),
}


def next_label(elements: Sequence[Element], stem: str, taken: Collection[str]) -> str:
    """Continues the numbering of the last element."""
    labels = [element.label.text for element in elements if element.label and not element.theorem]
    numbered = re.fullmatch(r"(.*?)([0-9]{1,9})", labels[-1]) if labels else None
    stem, digits = numbered.groups() if numbered else (stem, "0")
    return next(label for n in count(int(digits) + 1) if (label := f"{stem}{n:0{len(digits)}}") not in taken)


@dataclass(frozen=True)
class Layout:
    source: Source
    file: FileSyntax

    def all_elements(self) -> list[Element]:
        events = [event for component in self.file.components for event in component.events]
        facts = [fact for component in self.file.components for fact in component.facts]
        return facts + [element for event in events for element in (*event.guards, *event.actions)]

    def spelt(self, formula: Formula) -> str:
        written = "".join(element.formula.text for element in self.all_elements())
        ascii_only = not self.file.is_xml and not UNICODE_OPERATOR.search(written)
        private_use = self.file.is_xml or bool(PRIVATE_USE.search(written))
        return Printer(ascii_only=ascii_only, private_use=private_use).write(formula)

    def insertion(self, offset: int, text: str, length: int = 0) -> Edit:
        return Edit(Location(self.source.path, Span(offset, offset + length)), text)

    def lead(self, offset: int) -> str:
        return self.source.text[self.source.line_around(offset).start : offset]

    def indent(self, offset: int) -> str:
        """White space that reaches the column of the offset."""
        return re.sub(r"[^\t]", " ", self.lead(offset))

    def add(
        self, kind: str, label: str, formula: Formula, parent: EventSyntax | ComponentSyntax, before: Element | None
    ) -> Edit:
        siblings = parent.guards if isinstance(parent, EventSyntax) else parent.facts
        if self.file.is_xml:
            text = self.xml_element(kind, label, formula)
        else:
            labels = [self.source[element.label.location.span] for element in self.all_elements() if element.label]
            colon = any(written.endswith(":") for written in labels[:1]) or self.source.path.lower().endswith(".bumx")
            text = f"@{label}{':' * colon} {self.spelt(formula)}"
        # What follows THEOREMS would be a theorem.
        section = parent.keywords.get("theorems")
        usable = [e for e in siblings if not section or e.extent.span.start < section.start]
        if before and before in usable:
            return self.put_before(before.extent.span.start, text)
        if usable:
            return self.put_after(usable[-1].extent.span, text)
        return self.first_in_xml(parent, text) if self.file.is_xml else self.first_in_text(kind, parent, text)

    def put_before(self, offset: int, text: str) -> Edit:
        return self.insertion(
            offset, text + (" " if self.lead(offset).strip() else self.source.newline + self.lead(offset))
        )

    def put_after(self, sibling: Span, text: str) -> Edit:
        line_end = self.source.line_around(sibling.end).end
        rest = self.source.text[sibling.end : line_end]
        if not re.fullmatch(r"\s*(/\*(?:(?!\*/).)*\*/\s*)*(//.*)?", rest):
            return self.insertion(sibling.end, f" {text}")
        return self.insertion(line_end, self.source.newline + self.indent(sibling.start) + text)

    def first_in_text(self, kind: str, parent: EventSyntax | ComponentSyntax, text: str) -> Edit:
        keyword, later = CLAUSES[kind]
        if place := parent.keywords.get(keyword):
            return self.insertion(place.end, f" {text}")
        events = [event.extent.span for event in parent.events] if isinstance(parent, ComponentSyntax) else []
        following = min([*events, *(span for word, span in parent.keywords.items() if word in later)])
        keyword = keyword.upper() if self.source[parent.keywords["opening"]].isupper() else keyword
        lead, line_end = self.lead(following.start), self.source.line_around(following.start).end
        if lead.strip() or self.source.text[following.end : line_end].strip():
            return self.put_before(following.start, f"{keyword} {text}")
        step = "\t" if "\t" in lead else "  "
        return self.put_before(following.start, f"{keyword}{self.source.newline}{lead}{step}{text}")

    def xml_element(self, kind: str, label: str, formula: Formula) -> str:
        taken = set(re.findall(r"""\sname\s*=\s*["']([^"']*)""", self.source.text))
        name = next(name for number in count(1) if (name := f"{kind}{number}") not in taken)
        attributes = f'name="{name}" {CORE}label={quoteattr(label)} {CORE}predicate={quoteattr(self.spelt(formula))}'
        return f"<{CORE}{kind} {attributes}/>"

    def first_in_xml(self, parent: EventSyntax | ComponentSyntax, text: str) -> Edit:
        (start, end), newline = parent.extent.span, self.source.newline
        if self.source.text.endswith("/>", start, end):
            tag = re.split(r"[\s/]", self.source.text[start + 1 : end], maxsplit=1)[0]
            return self.insertion(end - 2, f">{newline}{text}{newline}</{tag}>", 2)
        return self.put_before(self.source.text.rindex("</", start, end), text)
