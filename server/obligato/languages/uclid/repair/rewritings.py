"""Guesses small changes to conditions, values and initial values."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from obligato.languages.uclid.repair.fault_localisation import FaultLocalisation, is_whole_number, literals_for
from obligato.languages.uclid.repair.functions import CorrectAssignment, CorrectCondition, CorrectInitialValue
from obligato.languages.uclid.repair.outline import TOKEN, Spot, bracketed
from obligato.languages.uclid.repair.screening import Candidate
from obligato.languages.uclid.semantics.types import BOOLEAN, INTEGER, Bits, Type
from obligato.repair.functions import AtomicFunction
from obligato.repair.proposers.mutations import C_OPERATORS, Mutator, in_turn
from obligato.syntax.trees import Node

MOST_NEAR_AT_ONE_PLACE, MOST_FAR_AT_ONE_PLACE = 100, 30
MOST_CANDIDATES = 900
MOST_MISSING_VALUES = 12
OPERATORS = C_OPERATORS | {f"{sign}_u": tuple(f"{o}_u" for o in C_OPERATORS[sign]) for sign in ("<", "<=", ">", ">=")}
OPERATORS |= {"^": ("|", "&"), "~": ("",)}


def mutations(suspects: FaultLocalisation, node: Node, spot: Spot, type_: Type | None) -> Iterator[tuple[int, str]]:
    """With the tier of each."""
    outline, names = suspects.outline, suspects.outline.names_at(spot)

    def siblings(word: str) -> list[str]:
        number = re.fullmatch(r"[0-9]+(?:bv([0-9]{1,4}))?", word)
        own = names.get(word) if not number else Bits(int(number[1])) if number[1] else INTEGER
        return suspects.alike(own, names) if own else []

    text, mutator = outline.text(node), Mutator(TOKEN, OPERATORS, siblings)
    near = [*mutator.near(text), *outline.without_operands(node, "&&", "||", "+", "-")]
    near += [outline.negated(node)] if type_ == BOOLEAN else []
    far = [mutator.far(text), iter(suspects.alike(type_, names) if type_ else ())]
    if type_ and is_whole_number(type_):
        far.append(f"{bracketed(text, '+')} {sign} {literals_for(type_, ())[-1]}" for sign in "+-")
    tiers = dict.fromkeys(near[:MOST_NEAR_AT_ONE_PLACE], 0)
    tiers |= dict.fromkeys(islice((guess for guess in in_turn(far) if guess not in near), MOST_FAR_AT_ONE_PLACE), 1)
    return ((tier, guess) for guess, tier in tiers.items() if guess != text)


def likeliest(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: candidate.tier)[:MOST_CANDIDATES]


def condition_candidates(suspects: FaultLocalisation) -> Iterator[Candidate]:
    for spot in suspects.nearest("if", "arm", "while"):
        test = spot.node[0][0] if spot.node[0].kind == "bracketed" else spot.node[0]
        for tier, text in (
            mutations(suspects, test, spot, BOOLEAN) if test.kind not in ("free_choice", "default") else ()
        ):
            yield Candidate(test, text, CorrectCondition(**suspects.place(spot), condition=text), tier=tier)


def value_candidates(suspects: FaultLocalisation, initial: bool) -> Iterator[Candidate]:
    """Either for the plain assignments of `init`, or for all the others."""
    for spot in suspects.nearest("assignment"):
        for target, value in zip(spot.node[0].children, spot.node[1].children, strict=False):
            if initial != (spot.owner.kind == "init" and len(spot.around) == 2 and target.kind == "name"):
                continue
            name = suspects.outline.plain(target)
            for tier, text in mutations(suspects, value, spot, suspects.outline.names_at(spot).get(name.rstrip("'"))):
                call: AtomicFunction = CorrectAssignment(**suspects.place(spot), target=name, value=text)
                if initial:
                    call = CorrectInitialValue(module=spot.module, variable=name, value=text)
                if text != name.rstrip("'"):
                    yield Candidate(value, text, call, tier=tier)


def missing_values(suspects: FaultLocalisation) -> Iterator[CorrectInitialValue]:
    """For the variables that `init` leaves free."""
    outline = suspects.outline
    for module, scope in reversed(outline.lowered.scopes.items()):
        taken = {name for own, node in outline.declarations("init") if own == module for name in outline.assigned(node)}
        types = {name: type_ for name, (kind, type_) in scope.module.variables.items() if kind in ("var", "output")}
        free = [name for name in suspects.distances if name in types and name not in taken]
        guesses = in_turn([(name, value) for value in literals_for(types[name], suspects.words)] for name in free)
        for name, value in islice(guesses, MOST_MISSING_VALUES):
            yield CorrectInitialValue(module=module, variable=name, value=value)
