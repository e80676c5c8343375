"""The files of one side of an exchange, text or XML, read as trees of elements."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import count
from typing import cast

from obligato.core.codes import Code
from obligato.core.problems import Problem
from obligato.core.project import Project
from obligato.core.source import Location, Source
from obligato.languages.eventb.rodin import tree
from obligato.languages.eventb.rodin.remarks import with_text_comments, with_xml_comments
from obligato.languages.eventb.rodin.spelling import for_rodin
from obligato.languages.eventb.rodin.tree import Kind, Node
from obligato.languages.eventb.semantics.linker import Linker, formulas_of
from obligato.languages.eventb.semantics.machines import DEFAULT_VARIANT_LABEL
from obligato.languages.eventb.semantics.typed import Clause, Machine
from obligato.languages.eventb.syntax.components import INITIALISATION, ComponentSyntax, Element, EventSyntax, Name
from obligato.languages.eventb.syntax.formula.lexicon import lexicon
from obligato.languages.eventb.syntax.formula.parser import Category
from obligato.languages.eventb.syntax.formula.tree import Op, preorder
from obligato.languages.eventb.syntax.reader import read_file
from obligato.languages.eventb.syntax.xml_tree import index_xml

STEMS = {
    tree.AXIOM: "axm",
    tree.INVARIANT: "inv",
    tree.VARIANT: DEFAULT_VARIANT_LABEL,
    tree.GUARD: "grd",
    tree.WITNESS: "wit",
    tree.ACTION: "act",
}


class Side:
    def __init__(self, sources: Mapping[str, Source]) -> None:
        self.sources = sources

    def with_source(self, source: Source) -> "Side":
        return Side({**self.sources, source.path: source})

    def problems_in(self, path: str) -> list[Problem]:
        """Those that leave in doubt which elements there are."""
        problems = read_file(self.sources[path]).problems
        return [problem for problem in problems if problem.is_error and problem.code is not Code.PLUG_IN]

    def components_in(self, path: str) -> Sequence[ComponentSyntax]:
        return read_file(self.sources[path]).components

    def in_dependency_order(self, homes: Mapping[str, Location]) -> list[str]:
        """What a word or a missing label means in one component can depend on those that it names."""
        parts = (
            part for path in dict.fromkeys(home.path for home in homes.values()) for part in self.components_in(path)
        )
        links = {part.name.text: [link.text for link in (*part.contexts, *part.refines)] for part in parts}
        try:
            return [name for name in TopologicalSorter(links).static_order() if name in homes]
        except CycleError:
            return list(homes)

    def node(self, path: str, name: str) -> Node | None:
        source, file = self.sources[path], read_file(self.sources[path])
        if not (syntax := next((other for other in file.components if other.name.text == name), None)):
            return None
        bare = self.component(syntax)
        return with_xml_comments(bare, index_xml(source)) if file.is_xml else with_text_comments(bare, source, file)

    @cached_property
    def clauses(self) -> dict[Location, Clause]:
        """What the checker makes of each element. It is slow, and few models need it."""
        found: list[Clause] = []
        for model in (unit.model for unit in Linker(Project(self.sources, tuple(self.sources))).checked):
            found += model.facts if model else ()
            if isinstance(model, Machine):
                found += model.variants
                found += (part for event in model.events for part in (*event.guards, *event.witnesses, *event.actions))
        return {clause.element.extent: clause for clause in found if clause.element}

    @cached_property
    def declared_words(self) -> frozenset[str]:
        """ASCII operators, such as `or`, that some component declares as names."""
        components = [component for path in self.sources for component in self.components_in(path)]
        names = [name for part in components for name in (*part.sets, *part.identifiers)]
        names += (name for part in components for event in part.events for name in event.parameters)
        return lexicon().ascii_words & {name.text for name in names}

    def names_in(self, element: Element) -> frozenset[str]:
        if self.declared_words and (clause := self.clauses.get(element.extent)):
            return self.declared_words & {part.value for part in preorder(clause.formula) if part.op is Op.IDENTIFIER}
        return self.declared_words

    def component(self, syntax: ComponentSyntax) -> Node:
        taken = written_labels(syntax) | {event.name.text for event in syntax.events}
        if not syntax.is_machine:
            children = [*named(tree.EXTENDS, syntax.contexts), *named(tree.SET, syntax.sets)]
            children += [*named(tree.CONSTANT, syntax.identifiers), *self.elements(tree.AXIOM, syntax.facts, taken)]
            return Node(tree.CONTEXT, syntax.name.text, syntax, children=tuple(children))
        children = [*named(tree.REFINES, syntax.refines), *named(tree.SEES, syntax.contexts)]
        children += [*named(tree.VARIABLE, syntax.identifiers), *self.elements(tree.INVARIANT, syntax.facts, taken)]
        children += self.elements(tree.VARIANT, syntax.variants, taken)
        children += (self.event(event, bool(syntax.refines), taken) for event in syntax.events)
        return Node(tree.MACHINE, syntax.name.text, syntax, children=tuple(children))

    def event(self, syntax: EventSyntax, has_abstraction: bool, written: set[str]) -> Node:
        name, taken = syntax.name.text, set(written)
        # Text names the abstract INITIALISATION, and Rodin does not.
        targets = [target for target in syntax.refines if (name, target.text) != (INITIALISATION, INITIALISATION)]
        extended = syntax.extended and (has_abstraction or name != INITIALISATION)
        children = [*named(tree.REFINES_EVENT, targets), *named(tree.PARAMETER, syntax.parameters)]
        children += self.elements(tree.GUARD, syntax.guards, taken)
        children += self.elements(tree.WITNESS, syntax.witnesses, taken)
        children += self.elements(tree.ACTION, syntax.actions, taken)
        convergence = syntax.convergence
        return Node(tree.EVENT, name, syntax, convergence=convergence, extended=extended, children=tuple(children))

    def elements(self, kind: Kind, elements: Sequence[Element], taken: set[str]) -> Iterator[Node]:
        labels = [self.label(kind, element, len(elements)) for element in elements]
        taken.update(labels)
        for element, label in zip(elements, labels, strict=True):
            if not label and not element.label:  # The checker has left it out, for an error.
                taken.add(label := next(name for n in count(1) if (name := f"{STEMS[kind]}{n}") not in taken))
            formula = for_rodin(element.formula.text, category_of(kind), self.names_in(element))
            yield Node(kind, label, element, formula, element.theorem and kind in tree.MAY_BE_THEOREMS)

    def label(self, kind: Kind, element: Element, siblings: int) -> str:
        if element.label:
            return element.label.text
        if kind == tree.VARIANT and siblings == 1:
            return DEFAULT_VARIANT_LABEL
        return clause.label if (clause := self.clauses.get(element.extent)) else ""


def category_of(kind: Kind) -> Category:
    return cast(Category, kind.formula_attribute)


def named(kind: Kind, names: Sequence[Name]) -> Iterator[Node]:
    return (Node(kind, name.text, name) for name in names)


def written_labels(syntax: ComponentSyntax) -> set[str]:
    return {element.label.text for element, _ in formulas_of(syntax) if element.label}
