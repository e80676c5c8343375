"""Reasons backwards from a membership, through declarations and definitions, to a goal that entails it."""

from collections.abc import Sequence

from obligato.languages.eventb.semantics.shapes import declared_functions, equations
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import FUNCTION_ARROWS, TOTAL_ARROWS, Formula, Op

MOST_STEPS = 6


class Reducer:
    def __init__(self, facts: Sequence[Formula]) -> None:
        self.arrows = declared_functions(facts)
        self.definitions = {name: value for name, value in equations(facts) if value.op is Op.SET_OF}

    def arrow_of(self, function: Formula) -> tuple[Formula, list[Formula]] | None:
        """An arrow set that the function is in, and the conditions for that."""
        if function.op is Op.IDENTIFIER and function.value in self.arrows:
            return self.arrows[function.value], []
        if function.op is Op.APPLY and (outer := self.arrow_of(function.args[0])):
            inside = make.predicate(Op.IN, function.args[1], make.domain(function.args[0]))
            return (outer[0].args[1], [*outer[1], inside]) if outer[0].args[1].op in FUNCTION_ARROWS else None
        return None

    def reduced(self, goal: Formula, steps: int = MOST_STEPS) -> Formula:
        if goal.op is Op.AND:
            return make.conjunction(self.reduced(part, steps) for part in goal.args)
        if goal.op is Op.IN and steps and (simpler := self.step(*goal.args)):
            return self.reduced(simpler, steps - 1)
        return goal

    def step(self, x: Formula, members: Formula) -> Formula | None:
        args = members.args
        if members in self.definitions:
            return make.predicate(Op.IN, x, self.definitions[members])
        if members.op is Op.DOMAIN and (known := self.arrow_of(args[0])) and known[0].op in TOTAL_ARROWS:
            return make.conjunction([*known[1], make.predicate(Op.IN, x, known[0].args[0])])
        if members.op is Op.PRODUCT and x.op is Op.MAPLET:
            return make.conjunction(make.predicate(Op.IN, *sides) for sides in zip(x.args, args, strict=True))
        if members.op is Op.SET_OF and members.bound == (args[1],):
            return make.substitute(args[0], {args[1].value: x})
        return None
