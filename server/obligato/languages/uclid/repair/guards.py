"""Guesses a guard for each branch or statement that can affect a failing claim."""

from collections.abc import Iterator, Sequence
from itertools import islice

from obligato.languages.uclid.repair.fault_localisation import FaultLocalisation, comparisons
from obligato.languages.uclid.repair.functions import GuardBranch
from obligato.languages.uclid.repair.outline import Spot, substituted, words_of
from obligato.languages.uclid.repair.screening import Candidate
from obligato.languages.uclid.semantics.types import BOOLEAN, Enum
from obligato.languages.uclid.syntax import ast
from obligato.repair.proposers.mutations import in_turn
from obligato.repair.proposers.texts import bare, operands
from obligato.syntax.trees import Node

_MOST_AT_ONE_PLACE = 46
_MOST_OF_ONE_KIND = 450
_MOST_SUBJECTS = 4


def guard_candidates(localisation: FaultLocalisation) -> list[Candidate]:
    branches = [spot for spot in localisation.nearest(ast.If, ast.Arm) if spot.node.has_test]
    statements = [spot for spot in localisation.nearest(ast.Assignment, ast.Call) if _needs_its_own_guard(spot)]
    candidates: list[Candidate] = []
    tiers: Sequence[Sequence[Spot[Node]]] = (branches, statements)
    for tier, spots in enumerate(tiers):
        guesses = ((spot, text) for spot in spots for text in dict.fromkeys(_guards_for(localisation, spot)))
        for spot, text in islice(guesses, _MOST_OF_ONE_KIND):
            call = GuardBranch(**localisation.place(spot), condition=text)
            candidates.append(
                Candidate(
                    bare(spot.node.condition) if isinstance(spot.node, ast.Branching) else spot.node,
                    text,
                    call,
                    True,
                    tier,
                )
            )
    return candidates


def _needs_its_own_guard(statement: Spot[Node]) -> bool:
    """Return whether the statement may be put under a new `if`.

    One that is alone under a test is guarded with that test.
    """
    *_, outer, block = statement.around
    is_alone = isinstance(outer, ast.If | ast.Arm) and outer.body is block and len(outer.body.statements) == 1
    return isinstance(statement.owner, ast.Next) and not is_alone


def _guards_for(localisation: FaultLocalisation, spot: Spot[Node]) -> Iterator[str]:
    """Yield the guesses at a guard that the statement does not have yet."""
    outline, names = localisation.outline, localisation.outline.names_at(spot)
    members = {member for type_ in names.values() if isinstance(type_, Enum) for member in type_.members}
    own = words_of(outline.text(spot.node))
    check_groups = [name for name in names if name in localisation.distances and name not in members]
    check_groups.sort(key=lambda name: (name not in own, localisation.distances[name]))
    compared = (
        comparisons(name, names[name], localisation.alike(names[name], names)) for name in check_groups[:_MOST_SUBJECTS]
    )
    flags = (text for name in names if names[name] == BOOLEAN for text in (name, f"!{name}"))
    guesses = islice(in_turn([in_turn(compared), _written_tests(localisation, spot.module), flags]), _MOST_AT_ONE_PLACE)
    known = {outline.plain(part) for test in spot.tests for part in operands(test, "&&")}
    return (text for text in (*guesses, *_weakest_preconditions(localisation, spot)) if text not in known)


def _written_tests(localisation: FaultLocalisation, module: str) -> Iterator[str]:
    """Yield the atoms of the claim and of the module's conditions, and their negations."""
    outline = localisation.outline
    tests = [spot.node.condition for spot in outline.of_kind(ast.Branching) if spot.module == module]
    for atom in (atom for test in (localisation.claim, *tests) for atom in operands(test, "&&", "||", "==>")):
        if atom.children and "'" not in outline.text(atom):
            yield from (outline.plain(atom), outline.negated(atom))


def _weakest_preconditions(localisation: FaultLocalisation, spot: Spot[Node]) -> Iterator[str]:
    """Yield each conjunct of the claim with the statement's assignments substituted into it."""
    outline, values = localisation.outline, dict[str, str]()
    statements = spot.node.body.statements if isinstance(spot.node, ast.If | ast.Arm) else [spot.node]
    for node in statements:
        values |= {target.rstrip("'"): value for target, value in outline.equations(node)}
    for claim in map(outline.plain, operands(localisation.claim, "&&")):
        if not values.keys().isdisjoint(words_of(claim)):
            yield substituted(claim, values)
