"""Resolves the names in hint comments, so that a rename does not lose a hint."""

import re
from collections.abc import Iterator, Mapping

from obligato.core.directives import directives_on_lines
from obligato.core.names import Declaration, Reference
from obligato.core.source import Span
from obligato.languages.eventb.checks.hint_comments import PARTS
from obligato.languages.eventb.ide.declarations import ComponentNames, EventNames, Table, by_name
from obligato.languages.eventb.ide.formulas import ScopedFormula, scope_of
from obligato.languages.eventb.syntax import typed_declarations
from obligato.languages.eventb.syntax.components import Snippet

_WORD = re.compile(r"[^\s,@]+")
_STEP = re.compile(r"[^/']+")
_ASSIGNED = re.compile(r"(?:^|,)\s*([\w']+)\s*=(?![<>])")


def _labels_for(component: ComponentNames, event: EventNames | None, kind: str = "") -> Table:
    """Return the labels that a hint may name for an obligation of this kind. Of two with one name, the nearest wins.

    An obligation of refinement is named after a label of the abstract event.
    """
    events: list[EventNames] = []
    if event:
        events = event.abstract if kind in ("GRD", "SIM") else [event]
    local = [label for one in events for level in (one, *one.bases) for label in level.labels]
    facts = [label for other in component.with_dependencies for label in other.labels]
    return by_name([*facts, *local] if kind in ("INV", "VAR", "NAT") else [*local, *facts])


def uses_in_hints(component: ComponentNames, comment: Snippet) -> Iterator[Reference]:
    for directive in directives_on_lines(comment.text):
        if match := PARTS.fullmatch(comment.text, *directive.body_span):
            yield from _Hint(component, comment, match).uses()


class _Hint:
    """This is one hint in a comment. Its pattern, such as `inc/inv1/INV`, has `steps` that slashes separate."""

    def __init__(self, component: ComponentNames, comment: Snippet, match: re.Match[str]) -> None:
        self.component, self.comment, self.match = component, comment, match
        self.steps = list(_STEP.finditer(comment.text, *match.span("pattern")))
        self.event = component.event_named(self.steps[0][0]) if self.steps else None
        self.scope = scope_of(self.event, with_abstract=True) if self.event else component.symbols

    def use(self, start: int, name: str, table: Mapping[str, Declaration]) -> list[Reference]:
        """Return a reference for the name at this offset of the comment, if the table has the name."""
        if name not in table:
            # The label of a typed declaration is made from the declared name, and so changes with it.
            stem, dash, suffix = name.rpartition("-")
            is_implied = any(part.label_suffix == dash + suffix for part in typed_declarations.PARTS)
            return self.use(start, stem, self.component.symbols) if is_implied else []
        return [Reference(self.comment.locate(Span(start, start + len(name))).span, table[name])]

    def uses(self) -> Iterator[Reference]:
        verb, (start, end) = self.match["verb"], self.match.span("arguments")
        if self.match["pattern"] == "bad":
            yield from self.formula(self.match.start("verb"), end)
            return
        yield from self.pattern()
        if verb == "instantiate":
            label, _, values = self.match["arguments"].partition(" with ")
            yield from self.labels(start, start + len(label))
            yield from self.values(end - len(values), end)
        elif verb == "using":
            yield from self.labels(start, end)
        elif verb == "witness":
            yield from self.values(start, end)
        elif verb in ("cases", "lemma", "unfold"):
            yield from self.formula(start, end)

    def pattern(self) -> Iterator[Reference]:
        kind = self.steps[-1][0].removesuffix(":") if self.steps else ""
        table = self.scope if kind in ("EQL", "WWD", "WFIS") else _labels_for(self.component, self.event, kind)
        for index, step in enumerate(self.steps[:-1]):
            if self.event and index == 0:
                yield from self.use(step.start(), step[0], {step[0]: self.event.declaration})
            else:
                yield from self.use(step.start(), step[0], table)

    def labels(self, start: int, end: int) -> Iterator[Reference]:
        components = {component.name: component for component in self.component.with_dependencies}
        for word in _WORD.finditer(self.comment.text, start, end):
            owner, _, label = word[0].partition(".")
            if label and owner in components:
                yield from self.use(word.start(), owner, {owner: components[owner].declaration})
                yield from self.use(word.end() - len(label), label, by_name(components[owner].labels))
            else:
                yield from self.use(word.start(), word[0], _labels_for(self.component, self.event))

    def values(self, start: int, end: int) -> Iterator[Reference]:
        """Yield the references in E and F of `x = E, y = F`. The sequent binds x and y, so they mean nothing here."""
        cuts = [start + offset for head in _ASSIGNED.finditer(self.comment.text[start:end]) for offset in head.span()]
        for first, last in zip(cuts[1::2], [*cuts[2::2], end], strict=False):
            yield from self.formula(first, last)

    def formula(self, start: int, end: int) -> Iterator[Reference]:
        offsets = self.comment.offsets[start : end + 1]
        snippet = Snippet(self.comment.text[start:end], self.comment.locate(Span(start, end)), offsets)
        return ScopedFormula(self.component, snippet, "predicate", self.scope).uses()
