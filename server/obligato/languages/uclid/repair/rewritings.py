"""Guesses small changes to conditions, values and initial values."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from obligato.languages.uclid.repair.fault_localisation import FaultLocalisation, is_whole_number, literals_for
from obligato.languages.uclid.repair.functions import (
    CorrectAssignment,
    CorrectCondition,
    CorrectInitialValue,
    unbracketed,
)
from obligato.languages.uclid.repair.outline import TOKEN, Spot, bracketed
from obligato.languages.uclid.repair.screening import Candidate
from obligato.languages.uclid.semantics.types import BOOLEAN, INTEGER, Bits, Type
from obligato.languages.uclid.syntax import ast
from obligato.repair.functions import AtomicFunction
from obligato.repair.proposers.mutations import C_OPERATORS, Mutator, in_turn
from obligato.syntax.trees import Node

_MOST_NEAR_AT_ONE_PLACE, _MOST_FAR_AT_ONE_PLACE = 100, 30
_MOST_CANDIDATES = 900
_MOST_MISSING_VALUES = 12
OPERATORS = C_OPERATORS | {f"{sign}_u": tuple(f"{o}_u" for o in C_OPERATORS[sign]) for sign in ("<", "<=", ">", ">=")}
OPERATORS |= {"^": ("|", "&"), "~": ("",)}


def _mutations(
    localisation: FaultLocalisation, node: Node, spot: Spot[Node], type_: Type | None
) -> Iterator[tuple[int, str]]:
    """Yield small changes to the expression, each after its tier."""
    outline, names = localisation.outline, localisation.outline.names_at(spot)

    def siblings(word: str) -> list[str]:
        number = re.fullmatch(r"[0-9]+(?:bv([0-9]{1,4}))?", word)
        if number:
            return localisation.alike(Bits(int(number[1])) if number[1] else INTEGER, names)
        return localisation.alike(names[word], names) if word in names else []

    text, mutator = outline.text(node), Mutator(TOKEN, OPERATORS, siblings)
    near = [*mutator.near(text), *outline.without_operands(node, "&&", "||", "+", "-")]
    if type_ == BOOLEAN:
        near.append(outline.negated(node))
    far = [mutator.far(text), iter(localisation.alike(type_, names) if type_ else ())]
    if type_ and is_whole_number(type_):
        far.append(f"{bracketed(text, '+')} {sign} {literals_for(type_, ())[-1]}" for sign in "+-")
    tiers = dict.fromkeys(near[:_MOST_NEAR_AT_ONE_PLACE], 0)
    tiers |= dict.fromkeys(islice((guess for guess in in_turn(far) if guess not in near), _MOST_FAR_AT_ONE_PLACE), 1)
    return ((tier, guess) for guess, tier in tiers.items() if guess != text)


def likeliest(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: candidate.tier)[:_MOST_CANDIDATES]


def condition_candidates(localisation: FaultLocalisation) -> Iterator[Candidate]:
    for spot in localisation.nearest(ast.Branching):
        if not spot.node.has_test:
            continue
        test = unbracketed(spot.node.condition)
        for tier, text in _mutations(localisation, test, spot, BOOLEAN):
            yield Candidate(test, text, CorrectCondition(**localisation.place(spot), condition=text), tier=tier)


def value_candidates(localisation: FaultLocalisation, initial: bool) -> Iterator[Candidate]:
    """Yield new values, either for the plain assignments of `init`, or for all the others."""
    for spot in localisation.nearest(ast.Assignment):
        for target, value in spot.node.pairs:
            if initial != (isinstance(spot.owner, ast.Init) and len(spot.around) == 2 and isinstance(target, ast.Name)):
                continue
            name = localisation.outline.plain(target)
            for tier, text in _mutations(
                localisation, value, spot, localisation.outline.names_at(spot).get(name.rstrip("'"))
            ):
                call: AtomicFunction = CorrectAssignment(**localisation.place(spot), target=name, value=text)
                if initial:
                    call = CorrectInitialValue(module=spot.module, variable=name, value=text)
                if text != name.rstrip("'"):
                    yield Candidate(value, text, call, tier=tier)


def missing_values(localisation: FaultLocalisation) -> Iterator[CorrectInitialValue]:
    """Yield initial values for the variables that `init` leaves free."""
    outline = localisation.outline
    for module, scope in reversed(outline.lowered.scopes.items()):
        taken = {
            name for own, node in outline.declarations(ast.Init) if own == module for name in outline.assigned(node)
        }
        types = {name: type_ for name, (kind, type_) in scope.module.variables.items() if kind in ("var", "output")}
        free = [name for name in localisation.distances if name in types and name not in taken]
        guesses = in_turn([(name, value) for value in literals_for(types[name], localisation.words)] for name in free)
        for name, value in islice(guesses, _MOST_MISSING_VALUES):
            yield CorrectInitialValue(module=module, variable=name, value=value)
