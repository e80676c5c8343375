"""Guesses a guard for each branch or statement that can affect a failing claim."""

from collections.abc import Iterator
from itertools import islice

from obligato.languages.uclid.repair.fault_localisation import FaultLocalisation, comparisons
from obligato.languages.uclid.repair.functions import GuardBranch
from obligato.languages.uclid.repair.outline import Spot, substituted, words_of
from obligato.languages.uclid.repair.screening import Candidate
from obligato.languages.uclid.semantics.types import BOOLEAN, Enum
from obligato.repair.proposers.mutations import in_turn
from obligato.repair.proposers.texts import bare, operands

MOST_AT_ONE_PLACE = 46
MOST_OF_ONE_KIND = 450
MOST_SUBJECTS = 4


def guard_candidates(suspects: FaultLocalisation) -> list[Candidate]:
    branches = [spot for spot in suspects.nearest("if", "arm") if spot.node[0].kind not in ("free_choice", "default")]
    statements = [spot for spot in suspects.nearest("assignment", "call") if needs_its_own_guard(spot)]
    found: list[Candidate] = []
    for tier, spots in enumerate((branches, statements)):
        guesses = ((spot, text) for spot in spots for text in dict.fromkeys(guards_for(suspects, spot)))
        for spot, text in islice(guesses, MOST_OF_ONE_KIND):
            call = GuardBranch(**suspects.place(spot), condition=text)
            found.append(Candidate(spot.node if tier else bare(spot.node[0]), text, call, True, tier))
    return found


def needs_its_own_guard(statement: Spot) -> bool:
    """One that is alone under a test is guarded with that test."""
    *_, outer, block = statement.around
    is_alone = outer.kind in ("if", "arm") and outer[1] is block and len(block.children) == 2
    return statement.owner.kind == "next" and not is_alone


def guards_for(suspects: FaultLocalisation, spot: Spot) -> Iterator[str]:
    outline, names = suspects.outline, suspects.outline.names_at(spot)
    members = {member for type_ in names.values() if isinstance(type_, Enum) for member in type_.members}
    own = words_of(outline.text(spot.node))
    subjects = [name for name in names if name in suspects.distances and name not in members]
    subjects.sort(key=lambda name: (name not in own, suspects.distances[name]))
    compared = (comparisons(name, names[name], suspects.alike(names[name], names)) for name in subjects[:MOST_SUBJECTS])
    flags = (text for name in names if names[name] == BOOLEAN for text in (name, f"!{name}"))
    guesses = islice(in_turn([in_turn(compared), written_tests(suspects, spot.module), flags]), MOST_AT_ONE_PLACE)
    known = {outline.plain(part) for test in spot.tests for part in operands(test, "&&")}
    return (text for text in (*guesses, *weakest_preconditions(suspects, spot)) if text not in known)


def written_tests(suspects: FaultLocalisation, module: str) -> Iterator[str]:
    """The atoms of the claim and of the module's conditions, and their negations."""
    outline = suspects.outline
    tests = [spot.node[0] for spot in outline.of_kind("if", "arm", "while") if spot.module == module]
    for atom in (atom for test in (suspects.claim, *tests) for atom in operands(test, "&&", "||", "==>")):
        if atom.children and "'" not in outline.text(atom):
            yield from (outline.plain(atom), outline.negated(atom))


def weakest_preconditions(suspects: FaultLocalisation, spot: Spot) -> Iterator[str]:
    outline, values = suspects.outline, dict[str, str]()
    for node in spot.node[1].children if spot.node.kind in ("if", "arm") else [spot.node]:
        values |= {target.rstrip("'"): value for target, value in outline.equations(node)}
    for claim in map(outline.plain, operands(suspects.claim, "&&")):
        if not values.keys().isdisjoint(words_of(claim)):
            yield substituted(claim, values)
