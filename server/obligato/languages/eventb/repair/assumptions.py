"""Finds the axiom that an author has forgotten: that constants differ, or that a number is positive."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, permutations

from obligato.core.tasks import Budget
from obligato.languages.eventb.checks.obligations.obligation import Obligation
from obligato.languages.eventb.engine.explore.system import identifiers
from obligato.languages.eventb.engine.prover.decide import find_model, proves
from obligato.languages.eventb.semantics.sequent import Hypothesis
from obligato.languages.eventb.semantics.simplify import simplify
from obligato.languages.eventb.semantics.typed import Context, with_dependencies
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, Op
from obligato.languages.eventb.syntax.formula.types import INT, Power, Type, is_carrier

_MOST_COMPARED, _MOST_DISTINGUISHED = 4, 12


def missing_axiom(obligation: Obligation, budget: Budget) -> Formula | None:
    """Return a usual axiom under which the obligation holds, and not for want of any state that it is about."""
    hypotheses, goal = obligation.sequent.hypotheses, obligation.sequent.goal
    for axiom in _usual_axioms(obligation):
        is_enough = proves([*hypotheses, Hypothesis("axiom", axiom)], goal, budget)
        if is_enough and find_model([*(hypothesis.formula for hypothesis in hypotheses), axiom], budget):
            return axiom
    return None


def _usual_axioms(obligation: Obligation) -> Iterator[Formula]:
    contexts = [part for part in with_dependencies(obligation.component) if isinstance(part, Context)]
    constants = [use for context in contexts for use in identifiers(context.types) if not make.is_type_expression(use)]
    members: dict[Type, list[Formula]] = defaultdict(list)
    for use in constants:
        if use.type and is_carrier(use.type):
            members[use.type].append(use)
    for same_type in members.values():
        if 1 < len(same_type) <= _MOST_DISTINGUISHED:
            yield make.conjunction(make.predicate(Op.NOT_EQUAL, *pair) for pair in combinations(same_type, 2))
    sequent = obligation.sequent
    local = [sequent.goal, *(hypothesis.formula for hypothesis in sequent.hypotheses if not hypothesis.owner)]
    mentioned = [use for use in constants if any(use.value in formula.free for formula in local)]
    numbers = [use for use in mentioned if use.type == INT][:_MOST_COMPARED]
    for op in (Op.AT_LEAST, Op.GREATER):
        yield from (make.predicate(op, use, make.number(0)) for use in numbers)
    for op in (Op.AT_MOST, Op.LESS):
        yield from (make.predicate(op, *pair) for pair in permutations(numbers, 2))
    for use in mentioned:
        if isinstance(use.type, Power):
            yield make.predicate(Op.NOT_EQUAL, use, make.empty(use.type))
    goal = simplify(sequent.goal)
    if goal.op is not Op.EQUAL and goal.free and goal.free.keys() <= {use.value for use in numbers}:
        yield goal
