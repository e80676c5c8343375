"""Splits a sequent into smaller ones that hold exactly when it does."""

from collections.abc import Iterator
from dataclasses import dataclass

from obligato.eventb.formula import make
from obligato.eventb.formula.tree import Formula, Op, conjuncts

MOST_PARTS = 40


@dataclass(frozen=True)
class Part:
    goal: Formula
    premises: tuple[Formula, ...] = ()
    """The left sides of the implications around it."""
    earlier: tuple[Formula, ...] = ()
    """The conjuncts before it, which are parts too."""
    introduced: tuple[Formula, ...] = ()
    """The constants that stand for the variables of the ∀s around it."""


def split(goal: Formula, taken: frozenset[str]) -> list[Part]:
    """`taken` are the identifiers of the hypotheses."""
    parts = list(parts_of(Part(goal), taken | goal.free.keys()))
    return parts if len(parts) <= MOST_PARTS else [Part(goal)]


def parts_of(part: Part, taken: frozenset[str]) -> Iterator[Part]:
    goal = part.goal
    if goal.op is Op.AND:
        for index, conjunct in enumerate(goal.args):
            yield from parts_of(Part(conjunct, part.premises, part.earlier + goal.args[:index], part.introduced), taken)
    elif goal.op is Op.IMPLIES:
        premises, introduced = list(part.premises), list(part.introduced)
        pending = conjuncts(goal.args[0])
        while pending:
            if (premise := pending.pop(0)).op is Op.EXISTS:
                body, constants, taken = opened(premise, taken)
                pending[:0], introduced = conjuncts(body), introduced + constants
            else:
                premises.append(premise)
        yield from parts_of(Part(goal.args[1], tuple(premises), part.earlier, tuple(introduced)), taken)
    elif goal.op is Op.FORALL:
        body, constants, taken = opened(goal, taken)
        yield from parts_of(Part(body, part.premises, part.earlier, (*part.introduced, *constants)), taken)
    else:
        yield part


def opened(quantifier: Formula, taken: frozenset[str]) -> tuple[Formula, list[Formula], frozenset[str]]:
    """The body, with a new constant for each variable."""
    constants = {}
    for variable in quantifier.bound:
        constants[variable.value] = make.fresh_variable(variable, taken)
        taken |= {constants[variable.value].value}
    return make.substitute(quantifier.args[0], constants), list(constants.values()), taken
