"""Reads the sequents that Rodin has proved, and decides whether one of them covers a sequent of ours.

The status `imported` relies on this, so whatever is not fully understood counts as no proof.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from obligato.core.source import Source
from obligato.languages.eventb.semantics.inference import infer
from obligato.languages.eventb.semantics.sequent import Sequent
from obligato.languages.eventb.syntax.formula.builder import FormulaError, denoted_type
from obligato.languages.eventb.syntax.formula.lexicon import lexicon
from obligato.languages.eventb.syntax.formula.parser import parse
from obligato.languages.eventb.syntax.formula.tree import Formula, Op
from obligato.languages.eventb.syntax.rodin_format import CORE
from obligato.languages.eventb.syntax.xml_tree import XmlElement, XmlError, parse_xml

_DISCHARGED = range(501, 1001)
"""These confidences mean that a sequent is proved. Rodin gives 500 at most to one that was only reviewed."""
_HANDLE_PART = r"(?:\\.|[^\\|])*"
_SET_HANDLE = re.compile(
    rf"{_HANDLE_PART}\|{re.escape(CORE)}poFile#{_HANDLE_PART}\|{re.escape(CORE)}poPredicateSet#({_HANDLE_PART})"
)


class Hypotheses(NamedTuple):
    parent: str
    """This names the shared set of hypotheses that this one adds to, if any."""
    types: Mapping[str, str]
    predicates: tuple[str, ...]


class Proof(NamedTuple):
    hypotheses: Hypotheses
    goal: str


@dataclass(frozen=True)
class Proofs:
    """These are the proved sequents of one component, with their formulas as Rodin wrote them."""

    shared: Mapping[str, Hypotheses] = field(default_factory=dict)
    sequents: Mapping[str, Proof] = field(default_factory=dict)

    def ancestors(self, hypotheses: Hypotheses) -> list[str] | None:
        """Return the shared sets that the hypotheses add to, nearest first, or None if one is missing or they loop."""
        names: list[str] = []
        while hypotheses.parent:
            if hypotheses.parent not in self.shared or len(names) > len(self.shared):
                return None
            names.append(hypotheses.parent)
            hypotheses = self.shared[hypotheses.parent]
        return names

    def cover(self, name: str, sequent: Sequent) -> bool:
        """Return whether the proof of that name has this goal, and assumes nothing that this sequent does not."""
        proof = self.sequents.get(name)
        if not proof:
            return False
        ancestors = self.ancestors(proof.hypotheses)
        if ancestors is None:
            return False
        sets = [*(self.shared[ancestor] for ancestor in reversed(ancestors)), proof.hypotheses]
        types = {identifier: type_ for part in sets for identifier, type_ in part.types.items()}
        if _typed_predicate(proof.goal, types) != sequent.goal:
            return False
        ours = {hypothesis.formula for hypothesis in sequent.hypotheses}
        theirs = (_typed_predicate(predicate, types) for part in sets for predicate in part.predicates)
        return all(formula and (formula in ours or formula.op is Op.TRUTH) for formula in theirs)


def _typed_predicate(predicate: str, types: Mapping[str, str]) -> Formula | None:
    """Return the typed predicate. One that cannot be read gives None, which then matches nothing."""
    try:
        names = parse(predicate, "predicate", lexicon().ascii_words).free
        return (
            _infer_cached(predicate, tuple((name, types[name]) for name in names))
            if names.keys() <= set(types)
            else None
        )
    except FormulaError:
        return None


@lru_cache(maxsize=20_000)
def _infer_cached(predicate: str, types: tuple[tuple[str, str], ...]) -> Formula:
    words = lexicon().ascii_words
    known = {name: denoted_type(parse(type_, "expression", words)) for name, type_ in types}
    return infer(parse(predicate, "predicate", words), known)


@lru_cache(maxsize=64)
def read_proofs(obligations: Source, statuses: Source) -> Proofs:
    """Read the proofs in a .bpo file and its .bps, or raise XmlError."""
    root, stamps = _root_of(obligations, "poFile"), dict(_discharged(_root_of(statuses, "psFile")))
    shared = {}
    for name, element in _uniquely_named(root, "poPredicateSet"):
        if hypotheses := _hypotheses_in(element):
            shared[name] = hypotheses
    sequents = {}
    for name, element in _uniquely_named(root, "poSequent"):
        # Rodin gives a sequent a new stamp when it changes, and copies that to its status once it has looked again.
        is_up_to_date = name in stamps and stamps[name] == _attribute_values(element).get("poStamp")
        proof = _proof_in(element) if is_up_to_date else None
        if proof:
            sequents[name] = proof
    chains = {name: Proofs(shared).ancestors(proof.hypotheses) for name, proof in sequents.items()}
    used = {ancestor for chain in chains.values() for ancestor in chain or ()}
    whole = {name: proof for name, proof in sequents.items() if chains[name] is not None}
    return Proofs({name: part for name, part in shared.items() if name in used}, whole)


def _root_of(source: Source, tag: str) -> XmlElement:
    root = parse_xml(source)
    if root.tag != CORE + tag:
        raise XmlError(root.start_tag.start, f"expected a {tag}, but found a '{root.tag}'")
    return root


def _attribute_values(element: XmlElement) -> dict[str, str]:
    return {name.removeprefix(CORE): value.text for name, value in element.attributes("").items()}


def _children(parent: XmlElement, tag: str) -> Iterable[XmlElement]:
    return (child for child in parent.children if child.tag == CORE + tag)


def _uniquely_named(parent: XmlElement, tag: str) -> list[tuple[str, XmlElement]]:
    """Return the children with the tag, and their names. Any that has no name, or shares one, is left out."""
    named = [(_attribute_values(child).get("name", ""), child) for child in _children(parent, tag)]
    counts = Counter(name for name, _ in named)
    return [(name, child) for name, child in named if name and counts[name] == 1]


def _discharged(statuses: XmlElement) -> Iterator[tuple[str, str]]:
    """Yield the name of each proved sequent, with the stamp that it had when it was proved."""
    for name, element in _uniquely_named(statuses, "psStatus"):
        status = _attribute_values(element)
        is_sound = all(status.get(flag, "false") == "false" for flag in ("psBroken", "contextDependent"))
        confidence = re.fullmatch("[0-9]{1,4}", status.get("confidence", ""))
        if is_sound and confidence and int(confidence.group()) in _DISCHARGED and status.get("poStamp"):
            yield name, status["poStamp"]


def _hypotheses_in(element: XmlElement) -> Hypotheses | None:
    """Return a set of hypotheses, or None unless all of it is understood.

    To overlook a hypothesis would be to claim more than was proved.
    """
    handle = _attribute_values(element).get("parentSet")
    parent = _SET_HANDLE.fullmatch(handle or "")
    identifiers = [_attribute_values(child) for child in _children(element, "poIdentifier")]
    predicates = tuple(_attribute_values(child).get("predicate", "") for child in _children(element, "poPredicate"))
    has_unknown_parent = handle is not None and not (parent and parent[1])
    has_unknown_child = len(identifiers) + len(predicates) < len(element.children)
    if has_unknown_parent or has_unknown_child:
        return None
    types = {identifier.get("name", ""): identifier.get("type", "") for identifier in identifiers}
    return Hypotheses(re.sub(r"\\(.)", r"\1", parent[1]) if parent else "", dict(sorted(types.items())), predicates)


def _proof_in(sequent: XmlElement) -> Proof | None:
    sets, goals = list(_children(sequent, "poPredicateSet")), list(_children(sequent, "poPredicate"))
    hypotheses = _hypotheses_in(sets[0]) if len(sets) == len(goals) == 1 else None
    return Proof(hypotheses, _attribute_values(goals[0]).get("predicate", "")) if hypotheses else None
