"""Guesses invariants from the variables and the numbers of a module. None of them is taken on trust."""

from collections.abc import Iterator
from itertools import islice

from obligato.languages.uclid.engine.state import Frame
from obligato.languages.uclid.semantics.effects import executed, expressions_of, initialised
from obligato.languages.uclid.semantics.operators import operator_for
from obligato.languages.uclid.semantics.ops import Op
from obligato.languages.uclid.semantics.program import Claim, Expression, Module, Property
from obligato.languages.uclid.semantics.types import BOOLEAN, INTEGER, Bits, Enum

_MOST_GUESSES = 400
_MOST_NUMBERS = 6
Guess = tuple[str, Expression]
"""A guess is an expression with its text."""


def first_guesses(main: Module) -> list[Property]:
    return list(islice(_guesses(main), _MOST_GUESSES))


def _guesses(main: Module) -> Iterator[Property]:
    """Yield the guesses, the simple ones first.

    Those compare a variable with the model's numbers and with other variables. The rest say each of those in each mode.
    """
    places = Frame(main).places("var", "output", "sharedvar")
    variables = [(".".join(place), Expression(Op.STATE, type_, (), place)) for place, type_ in places.items()]
    statements = [*initialised(main, main.macros), *executed(main.next, main, main.macros)]
    written = [e for statement, _ in statements for e in expressions_of(statement)]
    written += [stated.claim.condition for stated in main.properties]
    numbers = dict.fromkeys(part for expression in written for part in expression.walk() if part.op is Op.LITERAL)
    modes: list[Guess] = []
    facts: list[Guess] = []
    for index, (name, variable) in enumerate(variables):
        type_ = variable.type
        if type_ == BOOLEAN:
            modes += [(name, variable), (f"!{name}", Expression(Op.NOT, BOOLEAN, (variable,)))]
        elif isinstance(type_, Enum):
            members = [(member, Expression(Op.LITERAL, type_, (), member)) for member in type_.members]
            modes += [_compared((name, variable), "==", member) for member in members]
            facts += [_compared((name, variable), "!=", member) for member in members]
        others = [other for other in variables[:index] if other[1].type == type_]
        facts += [_compared(other, "==", (name, variable)) for other in others]
        if type_ == INTEGER or isinstance(type_, Bits):
            values = dict.fromkeys([0, *(number.number for number in numbers if number.type == type_)])
            suffix, unsigned = (str(type_), "_u") if isinstance(type_, Bits) else ("", "")
            others += [(f"{v}{suffix}", Expression(Op.LITERAL, type_, (), v)) for v in islice(values, _MOST_NUMBERS)]
            facts += [
                _compared((name, variable), sign + unsigned, other)
                for other in others
                for sign in (">=", "<=", ">", "<")
            ]
    conditional = (_compared(mode, "==>", fact) for fact in (*modes, *facts) for mode in modes if mode is not fact)
    for some in (modes, facts, conditional):
        yield from (Property(text, Claim(-1, expression)) for text, expression in some)


def _compared(left: Guess, sign: str, right: Guess) -> Guess:
    operator = operator_for(sign, left[1].type) or Op.INVALID
    return f"{left[0]} {sign} {right[0]}", Expression(operator, BOOLEAN, (left[1], right[1]))
