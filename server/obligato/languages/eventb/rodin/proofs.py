"""The sequents that Rodin has proved, and whether one of ours is among them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from obligato.core.source import Source
from obligato.languages.eventb.checks.sequent import Sequent
from obligato.languages.eventb.semantics.inference import infer
from obligato.languages.eventb.syntax.formula.builder import FormulaError, denoted_type
from obligato.languages.eventb.syntax.formula.lexicon import lexicon
from obligato.languages.eventb.syntax.formula.parser import parse
from obligato.languages.eventb.syntax.formula.tree import Formula, Op
from obligato.languages.eventb.syntax.rodin_format import CORE
from obligato.languages.eventb.syntax.xml_tree import XmlElement, XmlError, parse_xml

DISCHARGED = range(501, 1001)
"""Confidences. Rodin gives 500 at most to what was only reviewed."""
HANDLE_PART = r"(?:\\.|[^\\|])*"
SET_HANDLE = re.compile(
    rf"{HANDLE_PART}\|{re.escape(CORE)}poFile#{HANDLE_PART}\|{re.escape(CORE)}poPredicateSet#({HANDLE_PART})"
)


class Hypotheses(NamedTuple):
    parent: str
    """The name of the shared set that it adds to, if any."""
    types: Mapping[str, str]
    predicates: tuple[str, ...]


class Proof(NamedTuple):
    hypotheses: Hypotheses
    goal: str


@dataclass(frozen=True)
class Proofs:
    """Of one component, in Rodin's own words."""

    shared: Mapping[str, Hypotheses] = field(default_factory=dict)
    sequents: Mapping[str, Proof] = field(default_factory=dict)

    def ancestors(self, hypotheses: Hypotheses) -> list[str] | None:
        """None if one is missing, or they form a cycle."""
        names: list[str] = []
        while hypotheses.parent:
            if hypotheses.parent not in self.shared or len(names) > len(self.shared):
                return None
            names.append(hypotheses.parent)
            hypotheses = self.shared[hypotheses.parent]
        return names

    def cover(self, name: str, sequent: Sequent) -> bool:
        """Whether the proof of that name has this goal, and assumes nothing that this sequent does not."""
        if not (proof := self.sequents.get(name)) or (ancestors := self.ancestors(proof.hypotheses)) is None:
            return False
        sets = [*(self.shared[ancestor] for ancestor in reversed(ancestors)), proof.hypotheses]
        types = {identifier: type_ for part in sets for identifier, type_ in part.types.items()}
        if typed(proof.goal, types) != sequent.goal:
            return False
        ours = {hypothesis.formula for hypothesis in sequent.hypotheses}
        theirs = (typed(predicate, types) for part in sets for predicate in part.predicates)
        return all(formula and (formula in ours or formula.op is Op.TRUTH) for formula in theirs)


def typed(predicate: str, types: Mapping[str, str]) -> Formula | None:
    """None for what cannot be read, which then matches nothing."""
    try:
        names = parse(predicate, "predicate", lexicon().ascii_words).free
        return inferred(predicate, tuple((name, types[name]) for name in names)) if names.keys() <= set(types) else None
    except FormulaError:
        return None


@lru_cache(maxsize=20_000)
def inferred(predicate: str, types: tuple[tuple[str, str], ...]) -> Formula:
    words = lexicon().ascii_words
    known = {name: denoted_type(parse(type_, "expression", words)) for name, type_ in types}
    return infer(parse(predicate, "predicate", words), known)


@lru_cache(maxsize=64)
def read_proofs(obligations: Source, statuses: Source) -> Proofs:
    """From a .bpo file and its .bps. Raises XmlError."""
    root, stamps = root_of(obligations, "poFile"), dict(discharged(root_of(statuses, "psFile")))
    shared = {name: found for name, part in uniquely_named(root, "poPredicateSet") if (found := hypotheses_in(part))}
    sequents = {}
    for name, element in uniquely_named(root, "poSequent"):
        # Rodin gives a sequent a new stamp when it changes, and copies that to its status once it has looked again.
        if name in stamps and stamps[name] == values(element).get("poStamp") and (proof := proof_in(element)):
            sequents[name] = proof
    chains = {name: Proofs(shared).ancestors(proof.hypotheses) for name, proof in sequents.items()}
    used = {ancestor for chain in chains.values() for ancestor in chain or ()}
    whole = {name: proof for name, proof in sequents.items() if chains[name] is not None}
    return Proofs({name: part for name, part in shared.items() if name in used}, whole)


def root_of(source: Source, tag: str) -> XmlElement:
    if (root := parse_xml(source)).tag != CORE + tag:
        raise XmlError(root.start_tag.start, f"expected a {tag}, but found a '{root.tag}'")
    return root


def values(element: XmlElement) -> dict[str, str]:
    return {name.removeprefix(CORE): value.text for name, value in element.attributes("").items()}


def children(parent: XmlElement, tag: str) -> Iterable[XmlElement]:
    return (child for child in parent.children if child.tag == CORE + tag)


def uniquely_named(parent: XmlElement, tag: str) -> list[tuple[str, XmlElement]]:
    found = [(values(child).get("name", ""), child) for child in children(parent, tag)]
    counts = Counter(name for name, _ in found)
    return [(name, child) for name, child in found if name and counts[name] == 1]


def discharged(statuses: XmlElement) -> Iterator[tuple[str, str]]:
    """Names, with the stamp of the sequent that was proved."""
    for name, element in uniquely_named(statuses, "psStatus"):
        status = values(element)
        is_sound = all(status.get(flag, "false") == "false" for flag in ("psBroken", "contextDependent"))
        confidence = re.fullmatch("[0-9]{1,4}", status.get("confidence", ""))
        if is_sound and confidence and int(confidence.group()) in DISCHARGED and status.get("poStamp"):
            yield name, status["poStamp"]


def hypotheses_in(element: XmlElement) -> Hypotheses | None:
    """None unless all of it is understood: to overlook a hypothesis would be to claim more than was proved."""
    handle = values(element).get("parentSet")
    parent = SET_HANDLE.fullmatch(handle or "")
    identifiers = [values(child) for child in children(element, "poIdentifier")]
    predicates = tuple(values(child).get("predicate", "") for child in children(element, "poPredicate"))
    if (handle is not None and not (parent and parent[1])) or len(identifiers) + len(predicates) < len(
        element.children
    ):
        return None
    types = {identifier.get("name", ""): identifier.get("type", "") for identifier in identifiers}
    return Hypotheses(re.sub(r"\\(.)", r"\1", parent[1]) if parent else "", dict(sorted(types.items())), predicates)


def proof_in(sequent: XmlElement) -> Proof | None:
    sets, goals = list(children(sequent, "poPredicateSet")), list(children(sequent, "poPredicate"))
    hypotheses = hypotheses_in(sets[0]) if len(sets) == len(goals) == 1 else None
    return Proof(hypotheses, values(goals[0]).get("predicate", "")) if hypotheses else None
