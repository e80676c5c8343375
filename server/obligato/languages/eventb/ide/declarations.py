"""Lists what each component and event declares, and which names it can see.

Only the descriptions need the typed model, so names are also found in a component that has errors.
"""

import weakref
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial

from obligato.core.messages import counted, listing
from obligato.core.names import Declaration, Inheritance, SymbolKind
from obligato.core.source import Location, Source, Span
from obligato.languages.eventb.semantics.linker import Unit
from obligato.languages.eventb.semantics.typed import Context, Machine
from obligato.languages.eventb.syntax.components import (
    INITIALISATION,
    ComponentSyntax,
    Convergence,
    Element,
    EventSyntax,
    Name,
)
from obligato.languages.eventb.syntax.formula.lexicon import displayable
from obligato.languages.eventb.syntax.formula.types import Power, Product, Type

Table = dict[str, Declaration]


def _on_one_line(element: Element) -> str:
    keyword = "theorem " if element.theorem else ""
    label = f"@{element.label.text} " if element.label else ""
    return keyword + label + displayable(" ".join(element.formula.text.split()))


def _declare_identifier(name: Name, kind: SymbolKind, role: str, owner: str, type_: Type | None) -> Declaration:
    """Return the declaration of a set, constant, variable or parameter. A relation has its domain as an argument."""
    text = f"{role} {name.text}"
    if type_ and kind is not SymbolKind.TYPE:
        text += f" ⦂ {type_}"
    pair = type_.element if isinstance(type_, Power) else None
    argument = [str(pair.left)] if isinstance(pair, Product) else []
    return Declaration(name.text, kind, name.location, name.location, partial(str, text), owner, argument)


def _component_heading(syntax: ComponentSyntax) -> str:
    links = {"refines": syntax.refines, "sees" if syntax.is_machine else "extends": syntax.contexts}
    clauses = (f"{word} {' '.join(name.text for name in names)}" for word, names in links.items() if names)
    return " ".join([syntax.kind, syntax.name.text, *clauses])


def _event_heading(syntax: EventSyntax) -> str:
    heading = f"event {syntax.name.text}"
    if syntax.convergence is not Convergence.ORDINARY:
        heading = f"{syntax.convergence.name.lower()} {heading}"
    if syntax.refines:
        heading += f" {'extends' if syntax.extended else 'refines'} {' '.join(name.text for name in syntax.refines)}"
    return heading


def _clause_lines(parameters: Sequence[str], guards: Sequence[Element], actions: Sequence[Element]) -> list[str]:
    lines = [f"any {' '.join(parameters)}"] if parameters else []
    for word, elements in (("where", guards), ("then", actions)):
        if elements:
            lines += [word, *(f"  {_on_one_line(element)}" for element in elements)]
    return lines


def by_name(declarations: Iterable[Declaration]) -> Table:
    """Return a table of the declarations. Of two with one name, the first counts."""
    return {declaration.name: declaration for declaration in reversed(list(declarations)) if declaration.name}


class ComponentNames:
    """This holds the declarations of a context or machine. Its `dependencies` are what it sees, extends or refines.

    Those of an event are made only when they are asked for, since a hover after an edit needs just one event's.
    """

    def __init__(self, unit: Unit, source: Source, dependencies: Sequence[tuple[Name, "ComponentNames"]]) -> None:
        self.unit = unit
        self.source = source
        self.syntax = unit.syntax
        self.dependencies = dependencies
        self.name = self.syntax.name.text
        self.abstract = next((component for _, component in dependencies if component.syntax.is_machine), None)
        self.own = list(self._identifiers())
        """These are its own sets, and its constants or variables."""
        self.labels = self.labels_of((*self.syntax.facts, *self.syntax.variants), self.name)
        self.symbols: Table = {
            name: declaration for _, component in dependencies for name, declaration in component.symbols.items()
        }
        for declaration in self.own:
            if self.abstract and declaration.name in self.abstract.variables:
                declaration.originals.append(self.abstract.variables[declaration.name])
        self.variables: Table = by_name(self.own) if self.syntax.is_machine else {}
        self.symbols |= by_name(self.own)
        self._events: dict[int, EventNames] = {}
        self.event_indices = {event.name.text: index for index, event in reversed(list(enumerate(self.syntax.events)))}
        """This has the index of the first event of each name."""

    def event_at(self, index: int) -> "EventNames":
        if index not in self._events:
            syntax, model = self.syntax.events[index], self.unit.model
            typed = model.events_by_name.get(syntax.name.text) if isinstance(model, Machine) else None
            self._events.setdefault(index, EventNames(self, syntax, typed.parameters if typed else {}))
        return self._events[index]

    def event_named(self, name: str) -> "EventNames | None":
        return self.event_at(self.event_indices[name]) if name in self.event_indices else None

    def events_touching(self, span: Span) -> list["EventNames"]:
        events = enumerate(self.syntax.events)
        return [self.event_at(index) for index, event in events if event.extent.span.touches(span)]

    @cached_property
    def declaration(self) -> Declaration:
        syntax = self.syntax
        heading = partial(_component_heading, syntax)
        declaration = Declaration(self.name, SymbolKind.COMPONENT, syntax.name.location, syntax.extent, heading)
        declaration.parents = [self.abstract.declaration] if self.abstract else []
        if not syntax.is_machine:
            declaration.parents += [component.declaration for _, component in self.dependencies]
        events = self.events_touching(syntax.extent.span)
        declaration.children = [*self.own, *self.labels, *(event.declaration for event in events)]
        declaration.fixed = "a Rodin component has the name of its file" if self.unit.file.is_xml else ""
        return declaration

    def _identifiers(self) -> Iterable[Declaration]:
        model = self.unit.model
        types: Mapping[str, Type | None] = {}
        if model:
            types = model.types if isinstance(model, Context) else model.variables
        kind, role = (SymbolKind.VARIABLE, "variable") if self.syntax.is_machine else (SymbolKind.CONSTANT, "constant")
        yield from (_declare_identifier(name, SymbolKind.TYPE, "set", self.name, None) for name in self.syntax.sets)
        yield from (
            _declare_identifier(name, kind, role, self.name, types.get(name.text)) for name in self.syntax.identifiers
        )

    def label_span(self, label: Name) -> Span:
        """Return the span of a label without its '@' and its colon."""
        start, end = label.location.span
        if self.unit.file.is_xml:
            return Span(start, end)
        return Span(start + 1, end - 1 if self.source.text[end - 1] == ":" else end)

    def labels_of(self, elements: Iterable[Element], owner: str) -> list[Declaration]:
        declarations = []
        for element in elements:
            label = element.label
            if label and label.text and not element.is_implied:
                place = Location(self.source.path, self.label_span(label))
                describe = partial(_on_one_line, element)
                declarations.append(Declaration(label.text, SymbolKind.LABEL, place, element.extent, describe, owner))
        return declarations

    @property
    def with_dependencies(self) -> list["ComponentNames"]:
        """Return this component, and then all that it builds on."""
        components = [self]
        for component in components:
            components += [other for _, other in component.dependencies if other not in components]
        return components


class EventNames:
    """This holds the declarations of an event. `base` is the event that it extends, if any."""

    declaration: Declaration

    def __init__(self, component: ComponentNames, syntax: EventSyntax, types: Mapping[str, Type | None]) -> None:
        # With a cycle, the model of each keystroke would wait for the garbage collector, which halts the server.
        self.component: ComponentNames = weakref.proxy(component)
        self.syntax, name = syntax, syntax.name.text
        targets = [INITIALISATION] if name == INITIALISATION else [target.text for target in syntax.refines]
        self.abstract: list[EventNames] = []
        if component.abstract:
            self.abstract += filter(None, map(component.abstract.event_named, targets))
        self.base = self.abstract[0] if syntax.extended and self.abstract else None
        self.abstract_parameters: Table = {}
        for event in reversed(self.abstract):
            self.abstract_parameters |= event.parameters
        self.own = [
            _declare_identifier(parameter, SymbolKind.PARAMETER, "parameter", name, types.get(parameter.text))
            for parameter in syntax.parameters
        ]
        for parameter in self.own:
            parameter.originals += [
                event.parameters[parameter.name] for event in self.abstract if parameter.name in event.parameters
            ]
        self.parameters: Table = (self.base.parameters if self.base else {}) | by_name(self.own)
        self.labels = component.labels_of((*syntax.guards, *syntax.actions), name)
        heading = partial(_event_heading, syntax)
        self.declaration = Declaration(
            name, SymbolKind.EVENT, syntax.name.location, syntax.extent, heading, component.name
        )
        self.declaration.parents = [event.declaration for event in self.abstract]
        self.declaration.originals = [parent for parent in self.declaration.parents if parent.name == name]
        self.declaration.children = [*self.own, *self.labels]
        self.declaration.inheritance = self._inheritance()

    @property
    def bases(self) -> list["EventNames"]:
        """Return all the events that it inherits from, the most abstract first."""
        bases: list[EventNames] = []
        base = self.base
        while base:
            bases.insert(0, base)
            base = base.base
        return bases

    def _inheritance(self) -> Inheritance | None:
        """Return what an extended event inherits, for the editor to show after its heading."""
        if not self.base:
            return None
        bases, names = self.bases, list(self.base.parameters)
        guards = [guard for event in bases for guard in event.syntax.guards]
        actions = [action for event in bases for action in event.syntax.actions]
        counts = {"parameter": len(names), "guard": len(guards), "action": len(actions)}
        summary = f"inherits {listing(counted(count, noun) for noun, count in counts.items() if count) or 'nothing'}"
        lines = partial(_clause_lines, names, guards, actions)
        last_name = self.syntax.refines[-1] if self.syntax.refines else self.syntax.name
        return Inheritance(last_name.location.span.end, summary, lines)
