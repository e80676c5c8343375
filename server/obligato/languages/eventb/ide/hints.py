"""Resolves the names in hint comments, so that a rename does not lose a hint."""

import re
from collections.abc import Iterator, Mapping

from obligato.core.names import Declaration, Reference
from obligato.core.source import Span
from obligato.languages.eventb.checks.hint_comments import MARK, PARTS
from obligato.languages.eventb.ide.declarations import EventPart, Part, Table, by_name
from obligato.languages.eventb.ide.formulas import Written, scope_of
from obligato.languages.eventb.syntax.components import Snippet

WORD = re.compile(r"[^\s,@]+")
STEP = re.compile(r"[^/']+")
ASSIGNED = re.compile(r"(?:^|,)\s*([\w']+)\s*=(?![<>])")


def labels_for(part: Part, event: EventPart | None, kind: str = "") -> Table:
    """The nearest wins. An obligation of refinement is named after a label of the abstract event."""
    events = [] if not event else event.abstract if kind in ("GRD", "SIM") else [event]
    local = [label for one in events for level in (one, *one.bases) for label in level.labels]
    facts = [label for other in part.foundation for label in other.labels]
    return by_name([*facts, *local] if kind in ("INV", "VAR", "NAT") else [*local, *facts])


def uses_in_hints(part: Part, comment: Snippet) -> Iterator[Reference]:
    for mark in MARK.finditer(comment.text):
        if parts := PARTS.fullmatch(comment.text, *mark.span("rest")):
            yield from Hint(part, comment, parts).uses()


class Hint:
    def __init__(self, part: Part, comment: Snippet, parts: re.Match[str]) -> None:
        self.part, self.comment, self.parts = part, comment, parts
        self.steps = list(STEP.finditer(comment.text, *parts.span("pattern")))
        self.event = part.events_by_name.get(self.steps[0][0]) if self.steps else None
        self.scope = scope_of(self.event, with_abstract=True) if self.event else part.symbols

    def use(self, start: int, name: str, table: Mapping[str, Declaration]) -> list[Reference]:
        return (
            [Reference(self.comment.locate(Span(start, start + len(name))).span, table[name])] if name in table else []
        )

    def uses(self) -> Iterator[Reference]:
        verb, (start, end) = self.parts["verb"], self.parts.span("arguments")
        if self.parts["pattern"] == "bad":
            yield from self.formula(self.parts.start("verb"), end)
            return
        yield from self.pattern()
        if verb == "instantiate":
            label, _, values = self.parts["arguments"].partition(" with ")
            yield from self.labels(start, start + len(label))
            yield from self.values(end - len(values), end)
        elif verb in ("using", "witness"):
            yield from (self.labels if verb == "using" else self.values)(start, end)
        elif verb in ("cases", "lemma", "unfold"):
            yield from self.formula(start, end)

    def pattern(self) -> Iterator[Reference]:
        kind = self.steps[-1][0].removesuffix(":") if self.steps else ""
        table = self.scope if kind in ("EQL", "WWD", "WFIS") else labels_for(self.part, self.event, kind)
        for index, step in enumerate(self.steps[:-1]):
            is_event = self.event and not index
            yield from self.use(
                step.start(), step[0], {step[0]: self.event.declaration} if self.event and is_event else table
            )

    def labels(self, start: int, end: int) -> Iterator[Reference]:
        parts = {part.name: part for part in self.part.foundation}
        for word in WORD.finditer(self.comment.text, start, end):
            owner, _, label = word[0].partition(".")
            if label and owner in parts:
                yield from self.use(word.start(), owner, {owner: parts[owner].declaration})
                yield from self.use(word.end() - len(label), label, by_name(parts[owner].labels))
            else:
                yield from self.use(word.start(), word[0], labels_for(self.part, self.event))

    def values(self, start: int, end: int) -> Iterator[Reference]:
        """In `x = E, y = F`, x and y are bound somewhere in the sequent, and mean nothing here."""
        cuts = [start + offset for head in ASSIGNED.finditer(self.comment.text[start:end]) for offset in head.span()]
        for first, last in zip(cuts[1::2], [*cuts[2::2], end], strict=False):
            yield from self.formula(first, last)

    def formula(self, start: int, end: int) -> Iterator[Reference]:
        offsets = self.comment.offsets[start : end + 1]
        snippet = Snippet(self.comment.text[start:end], self.comment.locate(Span(start, end)), offsets)
        return Written(self.part, snippet, "predicate", self.scope).uses()
