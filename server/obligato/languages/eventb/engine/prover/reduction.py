"""Reasons backwards from a membership, through declarations and definitions, to a goal that entails it.

The prover proves the new goal in place of the old one, so an unsound step here makes a false proof.
"""

from collections.abc import Sequence

from obligato.languages.eventb.semantics.shapes import declared_functions, equations
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import FUNCTION_ARROWS, TOTAL_ARROWS, Formula, Op

_MOST_STEPS = 6


class Reducer:
    def __init__(self, facts: Sequence[Formula]) -> None:
        self.arrows = declared_functions(facts)
        self.definitions = {name: value for name, value in equations(facts) if value.op is Op.SET_OF}

    def _arrow_of(self, function: Formula) -> tuple[Formula, list[Formula]] | None:
        """Return a set of functions, such as A → B, that has the function as a member, and the conditions for that."""
        if function.op is Op.IDENTIFIER and function.value in self.arrows:
            return self.arrows[function.value], []
        if function.op is not Op.APPLY:
            return None
        outer = self._arrow_of(function.args[0])
        if not outer:
            return None
        arrow, conditions = outer
        target = arrow.args[1]
        inside = make.predicate(Op.IN, function.args[1], make.domain(function.args[0]))
        return (target, [*conditions, inside]) if target.op in FUNCTION_ARROWS else None

    def reduced(self, goal: Formula, steps: int = _MOST_STEPS) -> Formula:
        """Return a goal that entails the given one. It is the same goal if no step applies."""
        if goal.op is Op.AND:
            return make.conjunction(self.reduced(part, steps) for part in goal.args)
        if goal.op is Op.IN and steps and (simpler := self.step(*goal.args)):
            return self.reduced(simpler, steps - 1)
        return goal

    def step(self, x: Formula, members: Formula) -> Formula | None:
        """Return a predicate that entails x ∈ members, or None if no rule applies."""
        args = members.args
        if members in self.definitions:
            return make.predicate(Op.IN, x, self.definitions[members])
        if members.op is Op.DOMAIN and (known := self._arrow_of(args[0])):
            arrow, conditions = known
            if arrow.op in TOTAL_ARROWS:
                return make.conjunction([*conditions, make.predicate(Op.IN, x, arrow.args[0])])
        if members.op is Op.PRODUCT and x.op is Op.MAPLET:
            return make.conjunction(make.predicate(Op.IN, *sides) for sides in zip(x.args, args, strict=True))
        # This is x ∈ {y·P ∣ y}, which is P with x in place of y.
        if members.op is Op.SET_OF and members.bound == (args[1],):
            return make.substitute(args[0], {args[1].value: x})
        return None
