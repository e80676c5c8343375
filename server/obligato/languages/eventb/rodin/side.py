"""Turns Event-B files into the trees that `import` and `export` compare and merge. It writes nothing.

An import or export has two sides: the text files, and the XML files of a Rodin project. Both become the same kind of
tree, in which every element has a label and every formula is in Rodin's spelling.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import count
from typing import cast

from obligato.core.codes import Code
from obligato.core.memo import Cache
from obligato.core.problems import Problem
from obligato.core.project import Project
from obligato.core.source import Location, Source
from obligato.languages.eventb.rodin import tree
from obligato.languages.eventb.rodin.comments import with_text_comments, with_xml_comments
from obligato.languages.eventb.rodin.spelling import for_rodin
from obligato.languages.eventb.rodin.tree import Kind, Node
from obligato.languages.eventb.semantics.linker import Linker, formulas_of
from obligato.languages.eventb.semantics.machines import DEFAULT_VARIANT_LABEL
from obligato.languages.eventb.semantics.typed import Clause, Machine
from obligato.languages.eventb.syntax.components import (
    INITIALISATION,
    ComponentSyntax,
    Element,
    EventSyntax,
    FileSyntax,
    Name,
)
from obligato.languages.eventb.syntax.contents import declared_in
from obligato.languages.eventb.syntax.formula.lexicon import lexicon
from obligato.languages.eventb.syntax.formula.parser import Category
from obligato.languages.eventb.syntax.formula.tree import Op, preorder
from obligato.languages.eventb.syntax.reader import read_file
from obligato.languages.eventb.syntax.typed_declarations import spelt_out
from obligato.languages.eventb.syntax.xml_tree import index_xml

_STEMS = {
    tree.AXIOM: "axm",
    tree.INVARIANT: "inv",
    tree.VARIANT: DEFAULT_VARIANT_LABEL,
    tree.GUARD: "grd",
    tree.WITNESS: "wit",
    tree.ACTION: "act",
}


class Side:
    """The files of one side, by path. They never change: `with_source` makes a new side."""

    def __init__(self, sources: Mapping[str, Source], cache: Cache) -> None:
        self.sources, self.cache = sources, cache

    def with_source(self, source: Source) -> "Side":
        return Side({**self.sources, source.path: source}, self.cache)

    def file_at(self, path: str) -> FileSyntax:
        return read_file(self.sources[path], self.cache)

    def problems_in(self, path: str) -> list[Problem]:
        """Return the errors that leave in doubt which elements the file has. A plug-in's elements are kept as is."""
        problems = self.file_at(path).problems
        return [problem for problem in problems if problem.is_error and problem.code is not Code.PLUG_IN]

    def components_in(self, path: str) -> Sequence[ComponentSyntax]:
        return self.file_at(path).components

    def in_dependency_order(self, definitions: Mapping[str, Location]) -> list[str]:
        """Return the names of the components, each after those that it sees, extends or refines, if there is no cycle.

        What a word or a missing label means in one component can depend on those.
        """
        paths = dict.fromkeys(definition.path for definition in definitions.values())
        parts = (part for path in paths for part in self.components_in(path))
        links = {part.name.text: [link.text for link in (*part.contexts, *part.refines)] for part in parts}
        try:
            return [name for name in TopologicalSorter(links).static_order() if name in definitions]
        except CycleError:
            return list(definitions)

    def node(self, path: str, name: str) -> Node | None:
        """Return the tree of the component with that name in the file, with its comments."""
        source, file = self.sources[path], self.file_at(path)
        syntax = next((other for other in file.components if other.name.text == name), None)
        if not syntax:
            return None
        bare = self._component(syntax)
        return with_xml_comments(bare, index_xml(source)) if file.is_xml else with_text_comments(bare, source, file)

    @cached_property
    def _clauses(self) -> dict[Location, Clause]:
        """Return what the static checker makes of each element. This is slow, and few models need it."""
        clauses: list[Clause] = []
        for model in (unit.model for unit in Linker(Project(self.sources, tuple(self.sources)), self.cache).checked):
            if model:
                clauses += model.facts
            if isinstance(model, Machine):
                clauses += model.variants
                clauses += (
                    part for event in model.events for part in (*event.guards, *event.witnesses, *event.actions)
                )
        return {clause.element.extent: clause for clause in clauses if clause.element}

    @cached_property
    def _declared_words(self) -> frozenset[str]:
        """Return the ASCII operator words, such as `or`, that some component declares as names."""
        components = [component for path in self.sources for component in self.components_in(path)]
        return lexicon().ascii_words & {name.text for component in components for name in declared_in(component)}

    def _operator_words_used_as_names(self, element: Element) -> frozenset[str]:
        """Return the ASCII operator words that are names in the formula, or all that may be if it has an error."""
        if self._declared_words and (clause := self._clauses.get(element.extent)):
            return self._declared_words & {part.value for part in preorder(clause.formula) if part.op is Op.IDENTIFIER}
        return self._declared_words

    def _component(self, syntax: ComponentSyntax) -> Node:
        taken = _written_labels(syntax) | {event.name.text for event in syntax.events}
        if not syntax.is_machine:
            children = [*_named(tree.EXTENDS, syntax.contexts), *_named(tree.SET, syntax.sets)]
            children += [*_named(tree.CONSTANT, syntax.identifiers), *self._elements(tree.AXIOM, syntax.facts, taken)]
            return Node(tree.CONTEXT, syntax.name.text, syntax, children=tuple(children))
        children = [*_named(tree.REFINES, syntax.refines), *_named(tree.SEES, syntax.contexts)]
        children += [*_named(tree.VARIABLE, syntax.identifiers), *self._elements(tree.INVARIANT, syntax.facts, taken)]
        children += self._elements(tree.VARIANT, syntax.variants, taken)
        children += (self._event(event, bool(syntax.refines), taken) for event in syntax.events)
        return Node(tree.MACHINE, syntax.name.text, syntax, children=tuple(children))

    def _event(self, syntax: EventSyntax, has_abstraction: bool, written: set[str]) -> Node:
        name, taken = syntax.name.text, set(written)
        # Text names the abstract INITIALISATION, and Rodin does not.
        targets = [target for target in syntax.refines if (name, target.text) != (INITIALISATION, INITIALISATION)]
        # With no abstraction there is nothing to extend, though a text may say so of its INITIALISATION.
        extended = syntax.extended and (has_abstraction or name != INITIALISATION)
        children = [*_named(tree.REFINES_EVENT, targets), *_named(tree.PARAMETER, syntax.parameters)]
        children += self._elements(tree.GUARD, syntax.guards, taken)
        children += self._elements(tree.WITNESS, syntax.witnesses, taken)
        children += self._elements(tree.ACTION, syntax.actions, taken)
        convergence = syntax.convergence
        return Node(tree.EVENT, name, syntax, convergence=convergence, extended=extended, children=tuple(children))

    def _elements(self, kind: Kind, elements: Sequence[Element], taken: set[str]) -> list[Node]:
        """Return a node for each element, with a label and in Rodin's spelling. The labels are added to `taken`."""
        labels = [self._label(kind, element, is_alone=len(elements) == 1) for element in elements]
        taken.update(labels)
        nodes = []
        for element, known_label in zip(elements, labels, strict=True):
            label = known_label
            # The static checker labels an element that has no label, unless the element has an error.
            if not label and not element.label:
                numbered = (f"{_STEMS[kind]}{number}" for number in count(1))
                label = next(name for name in numbered if name not in taken)
                taken.add(label)
            formula = for_rodin(spelt_out(element), category_of(kind), self._operator_words_used_as_names(element))
            nodes.append(Node(kind, label, element, formula, element.theorem and kind in tree.MAY_BE_THEOREMS))
        return nodes

    def _label(self, kind: Kind, element: Element, is_alone: bool) -> str:
        """Return the element's label, or the one that the checker gave it, or else an empty string."""
        if element.label:
            return element.label.text
        if kind == tree.VARIANT and is_alone:
            return DEFAULT_VARIANT_LABEL
        clause = self._clauses.get(element.extent)
        return clause.label if clause else ""


def category_of(kind: Kind) -> Category:
    """Return what the formula of such an element is. Rodin names its attribute after that, as in `predicate`."""
    return cast(Category, kind.formula_attribute)


def _named(kind: Kind, names: Sequence[Name]) -> Iterator[Node]:
    return (Node(kind, name.text, name) for name in names)


def _written_labels(syntax: ComponentSyntax) -> set[str]:
    return {element.label.text for element, _ in formulas_of(syntax) if element.label}
