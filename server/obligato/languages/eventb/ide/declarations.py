"""What each component and event declares, and what it can see. Only the descriptions need the typed model."""

import weakref
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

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


def on_one_line(element: Element) -> str:
    label = f"@{element.label.text} " if element.label else ""
    return "theorem " * element.theorem + label + displayable(" ".join(element.formula.text.split()))


def typed(name: Name, sort: SymbolKind, role: str, owner: str, type_: Type | None) -> Declaration:
    text = f"{role} {name.text}" + f" ⦂ {type_}" * bool(type_ and sort is not SymbolKind.TYPE)
    pair = type_.element if isinstance(type_, Power) else None
    argument = [str(pair.left)] if isinstance(pair, Product) else []
    return Declaration(name.text, sort, name.location, name.location, partial(str, text), owner, argument)


def component_heading(syntax: ComponentSyntax) -> str:
    links = {"refines": syntax.refines, "sees" if syntax.is_machine else "extends": syntax.contexts}
    clauses = (f"{word} {' '.join(name.text for name in names)}" for word, names in links.items() if names)
    return " ".join([syntax.kind, syntax.name.text, *clauses])


def event_heading(syntax: EventSyntax) -> str:
    status = f"{syntax.convergence.name.lower()} " * (syntax.convergence is not Convergence.ORDINARY)
    link = f" {'extends' if syntax.extended else 'refines'} {' '.join(name.text for name in syntax.refines)}"
    return f"{status}event {syntax.name.text}{link * bool(syntax.refines)}"


def clause_lines(parameters: Sequence[str], guards: Sequence[Element], actions: Sequence[Element]) -> list[str]:
    lines = [f"any {' '.join(parameters)}"] * bool(parameters)
    for word, elements in (("where", guards), ("then", actions)):
        lines += [word] * bool(elements) + [f"  {on_one_line(element)}" for element in elements]
    return lines


def by_name(declarations: Iterable[Declaration]) -> Table:
    """Of two with one name, the first counts."""
    return {found.name: found for found in reversed(list(declarations)) if found.name}


class Part:
    """A context or machine."""

    declaration: Declaration

    def __init__(self, unit: Unit, source: Source, above: Sequence[tuple[Name, "Part"]]) -> None:
        self.unit, self.source, self.syntax, self.above = unit, source, unit.syntax, above
        self.name = self.syntax.name.text
        self.abstract = next((part for _, part in above if part.syntax.is_machine), None)
        self.own = list(self.identifiers())
        self.labels = self.labels_of((*self.syntax.facts, *self.syntax.variants), self.name)
        self.symbols: Table = {name: found for _, part in above for name, found in part.symbols.items()}
        for found in self.own:
            found.originals += [kept] if self.abstract and (kept := self.abstract.variables.get(found.name)) else []
        self.variables: Table = by_name(self.own) if self.syntax.is_machine else {}
        self.symbols |= by_name(self.own)
        types = {event.name: event.parameters for event in unit.model.events} if isinstance(unit.model, Machine) else {}
        self.events = [EventPart(self, syntax, types.get(syntax.name.text, {})) for syntax in self.syntax.events]
        self.events_by_name = {event.declaration.name: event for event in reversed(self.events)}
        self.declaration = Declaration(
            self.name,
            SymbolKind.COMPONENT,
            self.syntax.name.location,
            self.syntax.extent,
            partial(component_heading, self.syntax),
        )
        self.declaration.parents = [self.abstract.declaration] if self.abstract else []
        self.declaration.parents += [] if self.syntax.is_machine else [part.declaration for _, part in above]
        self.declaration.children = [*self.own, *self.labels, *(event.declaration for event in self.events)]
        self.declaration.fixed = "a Rodin component has the name of its file" * unit.file.is_xml

    def identifiers(self) -> Iterable[Declaration]:
        model = self.unit.model
        types = model.types if isinstance(model, Context) else model.variables if model else {}
        sort, role = (SymbolKind.VARIABLE, "variable") if self.syntax.is_machine else (SymbolKind.CONSTANT, "constant")
        yield from (typed(name, SymbolKind.TYPE, "set", self.name, None) for name in self.syntax.sets)
        yield from (typed(name, sort, role, self.name, types.get(name.text)) for name in self.syntax.identifiers)

    def label_span(self, label: Name) -> Span:
        """Without its '@' and its colon."""
        start, end = label.location.span
        return Span(start, end) if self.unit.file.is_xml else Span(start + 1, end - (self.source.text[end - 1] == ":"))

    def labels_of(self, elements: Iterable[Element], owner: str) -> list[Declaration]:
        found = []
        for element in elements:
            if (label := element.label) and label.text:
                place = Location(self.source.path, self.label_span(label))
                found.append(
                    Declaration(
                        label.text, SymbolKind.LABEL, place, element.extent, partial(on_one_line, element), owner
                    )
                )
        return found

    @property
    def foundation(self) -> list["Part"]:
        """Itself, and then all that it builds on."""
        parts = [self]
        for part in parts:
            parts += [other for _, other in part.above if other not in parts]
        return parts


class EventPart:
    declaration: Declaration

    def __init__(self, part: Part, syntax: EventSyntax, types: Mapping[str, Type | None]) -> None:
        # With a cycle, the model of each keystroke would wait for the garbage collector, which halts the server.
        self.part: Part = weakref.proxy(part)
        self.syntax, name = syntax, syntax.name.text
        known = part.abstract.events_by_name if part.abstract else {}
        targets = [INITIALISATION] if name == INITIALISATION else [target.text for target in syntax.refines]
        self.abstract: list[EventPart] = [known[target] for target in targets if target in known]
        self.base = self.abstract[0] if syntax.extended and self.abstract else None
        self.abstract_parameters: Table = {n: p for event in self.abstract[::-1] for n, p in event.parameters.items()}
        self.own = [typed(p, SymbolKind.PARAMETER, "parameter", name, types.get(p.text)) for p in syntax.parameters]
        for found in self.own:
            found.originals += [e.parameters[found.name] for e in self.abstract if found.name in e.parameters]
        self.parameters: Table = (self.base.parameters if self.base else {}) | by_name(self.own)
        self.labels = part.labels_of((*syntax.guards, *syntax.actions), name)
        heading = partial(event_heading, syntax)
        self.declaration = Declaration(name, SymbolKind.EVENT, syntax.name.location, syntax.extent, heading, part.name)
        self.declaration.parents = [event.declaration for event in self.abstract]
        self.declaration.originals = [parent for parent in self.declaration.parents if parent.name == name]
        self.declaration.children = [*self.own, *self.labels]
        self.declaration.inheritance = self.inheritance()

    @property
    def bases(self) -> list["EventPart"]:
        """All that it inherits from, the most abstract first."""
        found, event = list[EventPart](), self
        while event.base:
            found.insert(0, event := event.base)
        return found

    def inheritance(self) -> Inheritance | None:
        if not self.base:
            return None
        bases, names = self.bases, list(self.base.parameters)
        guards = [guard for event in bases for guard in event.syntax.guards]
        actions = [action for event in bases for action in event.syntax.actions]
        counts = {"parameter": len(names), "guard": len(guards), "action": len(actions)}
        summary = f"inherits {listing(counted(count, noun) for noun, count in counts.items() if count) or 'nothing'}"
        lines = partial(clause_lines, names, guards, actions)
        return Inheritance((self.syntax.refines or [self.syntax.name])[-1].location.span.end, summary, lines)
