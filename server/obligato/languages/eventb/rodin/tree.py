"""Defines a component as a tree of the elements that both text and Rodin's XML can hold."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

from obligato.core.digests import digest_of_parts
from obligato.core.source import Location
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
_DIGEST_LENGTH = 16


class Kind(NamedTuple):
    """A kind of element is known by its tag in XML, its clause's keyword in text, and its noun in messages."""

    tag: str
    keyword: str
    noun: str
    name_attribute: str = ""
    """This is the XML attribute that holds its name, if it has one."""
    formula_attribute: str = ""
    """This is the XML attribute that holds its formula, if it has one."""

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
    """A fingerprint is enough of an element to tell whether it has changed. It leaves out layout and hints.

    Records store fingerprints, so the way in which they are computed must not change.
    """

    content: str
    comment: str
    children: tuple[tuple[str, "Fingerprint"], ...] = ()


@dataclass(frozen=True, eq=False)
class Node:
    kind: Kind
    name: str
    """This is its label, identifier or target."""
    origin: Origin
    formula: str = ""
    """This is its formula as Rodin spells it."""
    theorem: bool = False
    convergence: Convergence = Convergence.ORDINARY
    extended: bool = False
    comment: tuple[str, ...] = ()
    """These are the lines of its comment, without the hints."""
    hints: tuple[str, ...] = ()
    children: tuple["Node", ...] = ()
    """These are in the order of their kinds in `CHILD_KINDS`."""
    source_comments: tuple[Snippet, ...] = ()
    """These are the comments in the file that its comment and hints come from."""

    @property
    def location(self) -> Location:
        return _location_of(self.origin)

    @property
    def name_location(self) -> Location:
        """Return where to report something about this element."""
        if isinstance(self.origin, Element):
            return self.origin.location
        return self.origin.location if isinstance(self.origin, Name) else self.origin.name.location

    @property
    def is_unlabelled(self) -> bool:
        return isinstance(self.origin, Element) and not self.origin.label

    @cached_property
    def words(self) -> str:
        return words_of(self.formula)

    @cached_property
    def fingerprint(self) -> Fingerprint:
        content = digest_of_parts([self.kind.tag, self.words, f"{self.theorem:d}{self.convergence:d}{self.extended:d}"])
        comment = (
            digest_of_parts(" ".join(line.split()) for line in self.comment)[:_DIGEST_LENGTH] if self.comment else ""
        )
        children = tuple((key, child.fingerprint) for key, child in keyed(self.children).items())
        return Fingerprint(content[:_DIGEST_LENGTH], comment, children)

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


def _location_of(origin: Origin) -> Location:
    return origin.location if isinstance(origin, Name) else origin.extent


def keyed(nodes: Sequence[Node]) -> dict[str, Node]:
    """Return the nodes by a key that identifies each among its siblings, both in text and in XML.

    A faulty model may repeat a name, so the key of each repeat has a number.
    """
    seen = Counter[tuple[Kind, str]]()
    by_key = {}
    for node in nodes:
        seen[node.kind, node.name] += 1
        count = seen[node.kind, node.name]
        number = f" ({count})" if count > 1 else ""
        by_key[f"{node.kind.noun}{number}: {node.name}"] = node
    return by_key


def first_difference(wanted: Node, actual: Node | None) -> Node:
    """Return the innermost part of the wanted tree that is missing or different in the actual one."""
    others = keyed(actual.children) if actual else {}
    for key, child in keyed(wanted.children).items():
        if actual and (key not in others or others[key].fingerprint != child.fingerprint):
            return first_difference(child, others.get(key))
    return wanted
