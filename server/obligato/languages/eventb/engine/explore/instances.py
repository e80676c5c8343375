"""Finds values for the constants and for an initial state.

A solver's first answer is too plain to learn from, so soft constraints ask it for larger and more varied values.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from random import Random

from obligato.core.tasks import Budget
from obligato.languages.eventb.engine.encode.scope import Scope, shapes_of
from obligato.languages.eventb.engine.explore.runs import Unrolling
from obligato.languages.eventb.engine.explore.system import System, Transition
from obligato.languages.eventb.engine.prover.decide import SEARCH_EFFORT, find_model, is_valid
from obligato.languages.eventb.engine.prover.models import Model, Search
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, Op
from obligato.languages.eventb.syntax.formula.types import INT, Basic, Power, Product

_FEWEST_INSTANCES, _MOST_INSTANCES = 3, 8
_MOST_ATTEMPTS = 7
_SCOPE = Scope(4)


def _has_members(members: Formula, count: int) -> Formula:
    return make.predicate(Op.AT_LEAST, Formula(Op.CARD, (members,), INT), make.number(count))


def _soft_constraints_for(system: System, random: Random, number: int) -> list[Formula]:
    """Return the constraints that make the instance with this number differ from the others."""
    shapes = shapes_of([axiom.formula for axiom in system.axioms] + list(system.variables))
    open_carriers = [Basic(name) for name in shapes.carriers if name not in shapes.enumerations]
    carrier_size = 2 if number % 3 == 1 else 3
    soft_constraints = [_has_members(make.type_expression(carrier), carrier_size) for carrier in open_carriers]
    constants = [use for use in system.constants if use.value not in shapes.definitions]
    for use in constants:
        if use.type == INT:
            soft_constraints.append(make.predicate(Op.EQUAL, use, make.number(random.randint(2, 4 + number))))
        elif isinstance(use.type, Power):
            members = make.range_of(use) if isinstance(use.type.element, Product) else use
            soft_constraints.append(
                _has_members(members, random.choice([2, 3] if members.type == Power(INT) else [1, 2, 2]))
            )
    named = [use for use in constants if use.type in open_carriers]
    apart = [make.predicate(Op.NOT_EQUAL, *pair) for pair in combinations(named[:4], 2) if pair[0].type == pair[1].type]
    return soft_constraints if number == 1 else soft_constraints + apart


def _initial_facts(system: System) -> list[Formula]:
    typed = (make.predicate(Op.EQUAL, variable, variable) for variable in system.variables)
    return [*Unrolling(system, 0).facts(), *typed]


def plain_instance(system: System, budget: Budget) -> Model | None:
    """Return the first values found for the constants and for an initial state."""
    return find_model(_initial_facts(system), budget)


def varied_instances(system: System, budget: Budget) -> Iterator[Model]:
    """Yield several different instances, each with an initial state. The plain one comes last."""
    shapes = shapes_of([axiom.formula for axiom in system.axioms])
    facts, random = _initial_facts(system), Random(0)
    numbers = sum(use.type == INT and use.value not in shapes.definitions for use in system.constants)
    if not (plain := plain_instance(system, budget)):
        return
    seen = []
    # A law with products of constants needs more instances than there are constants.
    for number in range(min(_MOST_INSTANCES, _FEWEST_INSTANCES + 2 * numbers)):
        soft_constraints = _soft_constraints_for(system, random, number)
        if soft_constraints not in seen:
            seen.append(soft_constraints)
            if model := model_with_preferences(facts, soft_constraints, budget):
                yield model
    yield plain


def model_with_preferences(
    facts: Sequence[Formula], soft_constraints: Sequence[Formula], budget: Budget
) -> Model | None:
    """Return a model of the facts that meets as many of the soft constraints as a few attempts can."""
    granted: list[Formula] = []
    pending = [soft_constraints] if soft_constraints else []
    best = None
    for _ in range(_MOST_ATTEMPTS):
        if not pending:
            break
        some = pending.pop(0)
        outcome = Search([*facts, *granted, *some], is_valid).within(_SCOPE, SEARCH_EFFORT, budget.deadline, False)
        if isinstance(outcome, Model):
            granted, best = [*granted, *some], outcome
        elif len(some) > 1:
            pending += [some[: len(some) // 2], some[len(some) // 2 :]]
    return best


def instance_enabling(system: System, event: Transition, budget: Budget) -> Model | None:
    return find_model([*(fact.formula for fact in system.facts), *event.guards], budget)
