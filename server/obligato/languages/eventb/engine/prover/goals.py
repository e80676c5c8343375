"""Splits a goal into smaller ones that hold exactly when it does."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from obligato.languages.eventb.checks.sequent import Sequent
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, conjuncts
from obligato.languages.eventb.syntax.formula.types import Product, Type, element_of, pair_of


@dataclass(frozen=True)
class Part:
    goal: Formula
    premises: tuple[Formula, ...] = ()
    """The left sides of the implications around it."""
    introduced: tuple[Formula, ...] = ()
    """The constants that stand for the variables of the ∀s around it."""
    given: tuple[Formula, ...] = ()
    """The premises and the conjuncts before it, which are parts too, in an order in which each is well defined."""

    @property
    def claim(self) -> Formula:
        return make.quantified(Op.FORALL, self.introduced, make.implication(make.conjunction(self.premises), self.goal))

    def assuming(self, premise: Formula) -> "Part":
        return replace(self, premises=(*self.premises, premise), given=(*self.given, premise))


def split(sequent: Sequent) -> list[Part]:
    return list(Splitter([sequent.goal, *(h.formula for h in sequent.hypotheses)]).parts(Part(sequent.goal)))


class Splitter:
    def __init__(self, formulas: Iterable[Formula], pointwise: bool = False) -> None:
        """New constants avoid the formulas' names. `pointwise` also turns claims about sets into ones about members."""
        self.taken = {name for formula in formulas for name in formula.free}
        self.pointwise = pointwise

    def parts(self, part: Part) -> Iterator[Part]:
        goal, args = part.goal, part.goal.args
        if goal.op is Op.AND:
            for index, conjunct in enumerate(args):
                yield from self.parts(replace(part, goal=conjunct, given=part.given + args[:index]))
        elif goal.op is Op.IMPLIES:
            yield from self.parts(self.supposing(replace(part, goal=args[1]), args[0]))
        elif goal.op is Op.FORALL:
            part, body = self.opened(part, goal)
            yield from self.parts(replace(part, goal=body))
        elif self.pointwise and goal.op is Op.EQUAL and make.is_set(args[0]):
            for sides in (args, args[::-1]):
                yield from self.parts(replace(part, goal=make.predicate(Op.SUBSET, *sides)))
        elif self.pointwise and goal.op is Op.SUBSET:
            part, x = self.any_value(part, element_of(args[0].type))
            part = replace(part, goal=make.predicate(Op.IN, x, args[1]))
            yield self.supposing(part, make.predicate(Op.IN, x, args[0]))
        else:
            yield part

    def supposing(self, part: Part, premises: Formula) -> Part:
        for premise in conjuncts(premises):
            x, members = premise.args if self.pointwise and premise.op is Op.IN else (premise, premise)
            if premise.op is Op.EXISTS:
                part = self.supposing(*self.opened(part, premise))
            elif members.op is Op.IMAGE:
                part, source = self.any_value(part, element_of(members.args[1].type))
                part = self.supposing(part, make.predicate(Op.IN, source, members.args[1]))
                part = self.supposing(part, make.predicate(Op.IN, make.maplet(source, x), members.args[0]))
            elif members.op is Op.COMPOSE and x.op is Op.MAPLET and len(members.args) == 2:
                part, middle = self.any_value(part, pair_of(members.args[0].type).right)
                for pair, relation in zip(((x.args[0], middle), (middle, x.args[1])), members.args, strict=True):
                    part = self.supposing(part, make.predicate(Op.IN, make.maplet(*pair), relation))
            else:
                part = part.assuming(premise)
        return part

    def constant(self, part: Part, variable: Formula) -> tuple[Part, Formula]:
        constant = make.fresh_variable(variable, self.taken)
        self.taken.add(constant.value)
        return replace(part, introduced=(*part.introduced, constant)), constant

    def any_value(self, part: Part, type_: Type) -> tuple[Part, Formula]:
        if not isinstance(type_, Product):
            return self.constant(part, make.identifier("x", type_))
        part, left = self.any_value(part, type_.left)
        part, right = self.any_value(part, type_.right)
        return part, make.maplet(left, right)

    def opened(self, part: Part, quantifier: Formula) -> tuple[Part, Formula]:
        constants = {}
        for variable in quantifier.bound:
            part, constants[variable.value] = self.constant(part, variable)
        return part, make.substitute(quantifier.args[0], constants)
