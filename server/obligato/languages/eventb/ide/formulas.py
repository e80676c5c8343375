"""Resolves the names in the formulas of a component."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from obligato.core.names import Declaration, Reference, SymbolKind
from obligato.core.source import Span
from obligato.languages.eventb.ide.binding import Binding, Scanned, scan
from obligato.languages.eventb.ide.declarations import EventPart, Part
from obligato.languages.eventb.semantics.typed import Machine
from obligato.languages.eventb.syntax.components import Element, Snippet
from obligato.languages.eventb.syntax.formula.lexicon import lexicon
from obligato.languages.eventb.syntax.formula.parser import Category
from obligato.languages.eventb.syntax.formula.tree import preorder


@dataclass(frozen=True)
class Written:
    """A formula, with the names that it can see."""

    part: Part
    snippet: Snippet
    category: Category
    scope: Mapping[str, Declaration]

    @property
    def plain_words(self) -> frozenset[str]:
        words = lexicon().ascii_words
        return words if self.part.unit.file.is_xml else frozenset(filter(self.scope.__contains__, words))

    @property
    def scanned(self) -> Scanned:
        return scan(self.snippet.text, self.category, self.plain_words)

    def bound(self, binding: Binding) -> Declaration:
        place = self.snippet.locate(binding.declared)
        return Declaration(binding.name, SymbolKind.PARAMETER, place, place, partial(self.describe, binding))

    def describe(self, binding: Binding) -> str:
        model = self.part.unit.model
        clauses = list(model.facts) if model else []
        if isinstance(model, Machine):
            clauses += [*model.variants, *(c for e in model.events for c in (*e.guards, *e.witnesses, *e.actions))]
        own = (c.formula for c in clauses if c.element and c.element.formula.location == self.snippet.location)
        variables = (variable for formula in own for binder in preorder(formula) for variable in binder.bound)
        types = [v.type for v in variables if v.value == binding.name and v.span.holds(binding.declared.start)]
        return f"bound variable {binding.name}" + "".join(f" ⦂ {type_}" for type_ in types[:1])

    def uses(self) -> Iterator[Reference]:
        scanned = self.scanned
        bound = {binding: self.bound(binding) for binding in scanned.bindings}
        for name, span, binding, is_write in scanned.identifiers:
            if found := bound[binding] if binding else self.scope.get(name):
                yield Reference(self.snippet.locate(span).span, found, is_write)

    def visible_at(self, offset: int) -> dict[str, Declaration]:
        """A binder that reaches to the end of the formula reaches what is typed after it."""
        place = min(offset - self.snippet.location.span.start, len(self.snippet.text))
        around = (b for b in self.scanned.bindings if b.reach.holds(place) and not b.declared.holds(place))
        return {**self.scope, **{binding.name: self.bound(binding) for binding in around}}


def scope_of(event: EventPart, with_abstract: bool = False) -> Mapping[str, Declaration]:
    return ChainMap(event.parameters, event.abstract_parameters if with_abstract else {}, event.part.symbols)


def written_in(part: Part, within: Span) -> Iterator[tuple[Element, Written]]:
    groups: list[tuple[tuple[Element, ...], Category, Mapping[str, Declaration]]] = [
        (part.syntax.facts, "predicate", part.symbols),
        (part.syntax.variants, "expression", part.symbols),
    ]
    for event in (event for event in part.events if event.syntax.extent.span.touches(within)):
        groups.append((event.syntax.guards, "predicate", scope_of(event)))
        groups.append((event.syntax.witnesses, "predicate", scope_of(event, with_abstract=True)))
        groups.append((event.syntax.actions, "assignment", scope_of(event)))
    for elements, category, scope in groups:
        for element in elements:
            if element.extent.span.touches(within):
                yield element, Written(part, element.formula, category, scope)
