"""A component as the elements that both text and Rodin's XML can hold."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

from obligato.core.source import Location
from obligato.languages.eventb.checks.sequent import digest
from obligato.languages.eventb.rodin.spelling import words_of
from obligato.languages.eventb.syntax.components import (
    ComponentSyntax,
    Convergence,
    Element,
    EventSyntax,
    Name,
    Snippet,
)

Origin: TypeAlias = ComponentSyntax | EventSyntax | Element | Name
DIGEST_LENGTH = 16


class Kind(NamedTuple):
    tag: str
    """In XML."""
    keyword: str
    """In text."""
    noun: str
    name_attribute: str = ""
    formula_attribute: str = ""

    @property
    def is_link(self) -> bool:
        return self.name_attribute == "target"


CONTEXT = Kind("contextFile", "context", "context")
MACHINE = Kind("machineFile", "machine", "machine")
EXTENDS = Kind("extendsContext", "extends", "extends", "target")
REFINES = Kind("refinesMachine", "refines", "refines", "target")
SEES = Kind("seesContext", "sees", "sees", "target")
SET = Kind("carrierSet", "sets", "set", "identifier")
CONSTANT = Kind("constant", "constants", "constant", "identifier")
VARIABLE = Kind("variable", "variables", "variable", "identifier")
AXIOM = Kind("axiom", "axioms", "axiom", "label", "predicate")
INVARIANT = Kind("invariant", "invariants", "invariant", "label", "predicate")
VARIANT = Kind("variant", "variant", "variant", "label", "expression")
EVENT = Kind("event", "events", "event", "label")
REFINES_EVENT = Kind("refinesEvent", "refines", "refines", "target")
PARAMETER = Kind("parameter", "any", "parameter", "identifier")
GUARD = Kind("guard", "where", "guard", "label", "predicate")
WITNESS = Kind("witness", "with", "witness", "label", "predicate")
ACTION = Kind("action", "then", "action", "label", "assignment")
MAY_BE_THEOREMS = (AXIOM, INVARIANT, GUARD)
CHILD_KINDS = {
    CONTEXT: (EXTENDS, SET, CONSTANT, AXIOM),
    MACHINE: (REFINES, SEES, VARIABLE, INVARIANT, VARIANT, EVENT),
    EVENT: (REFINES_EVENT, PARAMETER, GUARD, WITNESS, ACTION),
}


@dataclass(frozen=True)
class Fingerprint:
    """Enough of an element to tell whether it has changed. Layout and hints are no part of it."""

    content: str
    comment: str
    children: tuple[tuple[str, "Fingerprint"], ...] = ()


@dataclass(frozen=True, eq=False)
class Node:
    kind: Kind
    name: str
    """Its label, identifier or target."""
    origin: Origin
    formula: str = ""
    """As Rodin spells it."""
    theorem: bool = False
    convergence: Convergence = Convergence.ORDINARY
    extended: bool = False
    comment: tuple[str, ...] = ()
    """Its lines, less the hints."""
    hints: tuple[str, ...] = ()
    children: tuple["Node", ...] = ()
    """In the order of their kinds."""
    remarks: tuple[Snippet, ...] = ()
    """Where its comment and hints are written."""

    @property
    def location(self) -> Location:
        return location_of(self.origin)

    @property
    def mark(self) -> Location:
        if isinstance(self.origin, Element):
            return self.origin.mark
        return self.origin.location if isinstance(self.origin, Name) else self.origin.name.location

    @property
    def is_unlabelled(self) -> bool:
        return isinstance(self.origin, Element) and not self.origin.label

    @cached_property
    def words(self) -> str:
        return words_of(self.formula)

    @cached_property
    def fingerprint(self) -> Fingerprint:
        content = digest([self.kind.tag, self.words, f"{self.theorem:d}{self.convergence:d}{self.extended:d}"])
        comment = digest(" ".join(line.split()) for line in self.comment)[:DIGEST_LENGTH] if self.comment else ""
        children = tuple((key, child.fingerprint) for key, child in keyed(self.children).items())
        return Fingerprint(content[:DIGEST_LENGTH], comment, children)

    def of_kind(self, kind: Kind) -> list["Node"]:
        return [child for child in self.children if child.kind == kind]

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def all_hints(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(hint for node in self.walk() for hint in node.hints))

    def says_the_same_as(self, other: "Node") -> bool:
        same_hints = set(self.all_hints) == set(other.all_hints)
        return self.name == other.name and self.fingerprint == other.fingerprint and same_hints


def location_of(origin: Origin) -> Location:
    return origin.location if isinstance(origin, Name) else origin.extent


def keyed(nodes: Sequence[Node]) -> dict[str, Node]:
    """By what identifies each among its siblings, in text and in XML. A faulty model may repeat a name."""
    seen, found = Counter[tuple[Kind, str]](), {}
    for node in nodes:
        seen[node.kind, node.name] += 1
        count = seen[node.kind, node.name]
        found[f"{node.kind.noun}{f' ({count})' * (count > 1)}: {node.name}"] = node
    return found


def first_difference(wanted: Node, found: Node | None) -> Node:
    """The innermost part of what was wanted that was not found so."""
    others = keyed(found.children) if found else {}
    for key, child in keyed(wanted.children).items():
        if found and (key not in others or others[key].fingerprint != child.fingerprint):
            return first_difference(child, others.get(key))
    return wanted
