"""Resolves the names in the formulas of a component, for the editor's features. No check depends on it."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from obligato.core.names import Declaration, Reference, SymbolKind
from obligato.core.source import Span
from obligato.languages.eventb.ide.binding import Binding, Scanned, scan
from obligato.languages.eventb.ide.declarations import ComponentNames, EventNames
from obligato.languages.eventb.semantics.typed import Machine
from obligato.languages.eventb.syntax.components import Element, Snippet
from obligato.languages.eventb.syntax.formula.lexicon import lexicon
from obligato.languages.eventb.syntax.formula.parser import Category
from obligato.languages.eventb.syntax.formula.tree import preorder


@dataclass(frozen=True)
class ScopedFormula:
    """This is the text of a formula, with the names that it can see."""

    component: ComponentNames
    snippet: Snippet
    category: Category
    scope: Mapping[str, Declaration]

    @property
    def plain_words(self) -> frozenset[str]:
        """Return the ASCII operator words, such as `or`, that are names in this formula. In XML, all of them are."""
        words = lexicon().ascii_words
        return words if self.component.unit.file.is_xml else frozenset(filter(self.scope.__contains__, words))

    @property
    def scanned(self) -> Scanned:
        return scan(self.snippet.text, self.category, self.plain_words)

    def _declaration_of(self, binding: Binding) -> Declaration:
        """Return the declaration of a bound variable."""
        place = self.snippet.locate(binding.declared)
        return Declaration(binding.name, SymbolKind.PARAMETER, place, place, partial(self._describe, binding))

    def _describe(self, binding: Binding) -> str:
        model = self.component.unit.model
        clauses = list(model.facts) if model else []
        if isinstance(model, Machine):
            clauses += model.variants
            for event in model.events:
                clauses += (*event.guards, *event.witnesses, *event.actions)
        place = self.snippet.location
        formulas = (clause.formula for clause in clauses if clause.element and clause.element.formula.location == place)
        variables = (variable for formula in formulas for binder in preorder(formula) for variable in binder.bound)
        types = [
            variable.type
            for variable in variables
            if variable.value == binding.name and variable.span.holds(binding.declared.start)
        ]
        description = f"bound variable {binding.name}"
        return f"{description} ⦂ {types[0]}" if types else description

    def uses(self) -> Iterator[Reference]:
        scanned = self.scanned
        bound = {binding: self._declaration_of(binding) for binding in scanned.bindings}
        for name, span, binding, is_write in scanned.identifiers:
            declaration = bound[binding] if binding else self.scope.get(name)
            if declaration:
                yield Reference(self.snippet.locate(span).span, declaration, is_write)

    def visible_at(self, offset: int) -> dict[str, Declaration]:
        """Return the names that are visible at an offset in the file.

        A binder that reaches to the end of the formula also reaches what is typed after it.
        """
        place = min(offset - self.snippet.location.span.start, len(self.snippet.text))
        around = (b for b in self.scanned.bindings if b.reach.holds(place) and not b.declared.holds(place))
        return {**self.scope, **{binding.name: self._declaration_of(binding) for binding in around}}


def scope_of(event: EventNames, with_abstract: bool = False) -> Mapping[str, Declaration]:
    """Return the names that an event's formulas can see. A witness also sees the abstract parameters."""
    return ChainMap(event.parameters, event.abstract_parameters if with_abstract else {}, event.component.symbols)


def formulas_touching(component: ComponentNames, within: Span) -> Iterator[tuple[Element, ScopedFormula]]:
    """Yield each element of the component that touches the span, with its formula."""
    groups: list[tuple[tuple[Element, ...], Category, Mapping[str, Declaration]]] = [
        (component.syntax.facts, "predicate", component.symbols),
        (component.syntax.variants, "expression", component.symbols),
        (component.syntax.initial_values, "assignment", component.symbols),
    ]
    for event in component.events_touching(within):
        groups.append((event.syntax.guards, "predicate", scope_of(event)))
        groups.append((event.syntax.witnesses, "predicate", scope_of(event, with_abstract=True)))
        written_actions = tuple(action for action in event.syntax.actions if not action.is_implied)
        groups.append((written_actions, "assignment", scope_of(event)))
    for elements, category, scope in groups:
        for element in elements:
            if element.extent.span.touches(within):
                yield element, ScopedFormula(component, element.formula, category, scope)
