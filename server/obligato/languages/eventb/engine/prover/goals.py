"""Splits a goal into subgoals that all hold exactly when it does."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from obligato.languages.eventb.semantics.sequent import Sequent
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, conjuncts
from obligato.languages.eventb.syntax.formula.types import Product, Type, element_of, pair_of


@dataclass(frozen=True)
class Subgoal:
    goal: Formula
    premises: tuple[Formula, ...] = ()
    """These are the left sides of the implications around the goal."""
    introduced: tuple[Formula, ...] = ()
    """These constants stand for the variables of the ∀s around the goal."""
    given: tuple[Formula, ...] = ()
    """These are the premises and the earlier conjuncts, in an order in which each is well defined.

    The earlier conjuncts may be assumed because they are subgoals too.
    """

    @property
    def claim(self) -> Formula:
        """Return the subgoal as one formula, with its ∀s and premises around it."""
        return make.quantified(Op.FORALL, self.introduced, make.implication(make.conjunction(self.premises), self.goal))

    def assuming(self, premise: Formula) -> "Subgoal":
        return replace(self, premises=(*self.premises, premise), given=(*self.given, premise))


def split(sequent: Sequent) -> list[Subgoal]:
    return list(Splitter([sequent.goal, *(h.formula for h in sequent.hypotheses)]).parts(Subgoal(sequent.goal)))


class Splitter:
    def __init__(self, formulas: Iterable[Formula], pointwise: bool = False) -> None:
        """Reserve the formulas' names, which new constants must avoid.

        With `pointwise`, claims about sets are also turned into claims about their members.
        """
        self.taken = {name for formula in formulas for name in formula.free}
        self.pointwise = pointwise

    def parts(self, subgoal: Subgoal) -> Iterator[Subgoal]:
        goal, args = subgoal.goal, subgoal.goal.args
        if goal.op is Op.AND:
            for index, conjunct in enumerate(args):
                yield from self.parts(replace(subgoal, goal=conjunct, given=subgoal.given + args[:index]))
        elif goal.op is Op.IMPLIES:
            yield from self.parts(self.supposing(replace(subgoal, goal=args[1]), args[0]))
        elif goal.op is Op.FORALL:
            subgoal, body = self._skolemised(subgoal, goal)
            yield from self.parts(replace(subgoal, goal=body))
        elif self.pointwise and goal.op is Op.EQUAL and make.is_set(args[0]):
            for sides in (args, args[::-1]):
                yield from self.parts(replace(subgoal, goal=make.predicate(Op.SUBSET, *sides)))
        elif self.pointwise and goal.op is Op.SUBSET:
            subgoal, x = self.any_value(subgoal, element_of(args[0].type))
            subgoal = replace(subgoal, goal=make.predicate(Op.IN, x, args[1]))
            yield self.supposing(subgoal, make.predicate(Op.IN, x, args[0]))
        else:
            yield subgoal

    def supposing(self, subgoal: Subgoal, premises: Formula) -> Subgoal:
        """Return the subgoal with more premises. A new constant names each value that one of them says exists."""
        for premise in conjuncts(premises):
            x, members = premise.args if self.pointwise and premise.op is Op.IN else (premise, premise)
            if premise.op is Op.EXISTS:
                subgoal = self.supposing(*self._skolemised(subgoal, premise))
            elif members.op is Op.IMAGE:
                subgoal, source = self.any_value(subgoal, element_of(members.args[1].type))
                subgoal = self.supposing(subgoal, make.predicate(Op.IN, source, members.args[1]))
                subgoal = self.supposing(subgoal, make.predicate(Op.IN, make.maplet(source, x), members.args[0]))
            elif members.op is Op.COMPOSE and x.op is Op.MAPLET and len(members.args) == 2:
                subgoal, middle = self.any_value(subgoal, pair_of(members.args[0].type).right)
                for pair, relation in zip(((x.args[0], middle), (middle, x.args[1])), members.args, strict=True):
                    subgoal = self.supposing(subgoal, make.predicate(Op.IN, make.maplet(*pair), relation))
            else:
                subgoal = subgoal.assuming(premise)
        return subgoal

    def constant(self, subgoal: Subgoal, variable: Formula) -> tuple[Subgoal, Formula]:
        constant = make.fresh_variable(variable, self.taken)
        self.taken.add(constant.value)
        return replace(subgoal, introduced=(*subgoal.introduced, constant)), constant

    def any_value(self, subgoal: Subgoal, type_: Type) -> tuple[Subgoal, Formula]:
        """Introduce an arbitrary value of the type: a new constant, or a pair of such values."""
        if not isinstance(type_, Product):
            return self.constant(subgoal, make.identifier("x", type_))
        subgoal, left = self.any_value(subgoal, type_.left)
        subgoal, right = self.any_value(subgoal, type_.right)
        return subgoal, make.maplet(left, right)

    def _skolemised(self, subgoal: Subgoal, quantifier: Formula) -> tuple[Subgoal, Formula]:
        """Introduce a new constant for each variable of the quantifier, and return its body over those."""
        constants = {}
        for variable in quantifier.bound:
            subgoal, constants[variable.value] = self.constant(subgoal, variable)
        return subgoal, make.substitute(quantifier.args[0], constants)
