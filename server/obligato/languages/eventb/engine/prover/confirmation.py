"""Confirms by proof those facts of a model that the evaluator cannot compute, such as f ∈ ℕ → ℕ."""

from collections.abc import Iterator
from itertools import combinations

from obligato.core.tasks import Budget
from obligato.languages.eventb.engine.encode.templates import member_name
from obligato.languages.eventb.engine.evaluate.values import Member, Rule
from obligato.languages.eventb.engine.prover.decide import proves
from obligato.languages.eventb.engine.prover.models import Model
from obligato.languages.eventb.semantics.sequent import Hypothesis
from obligato.languages.eventb.semantics.welldefined import well_definedness
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, Op
from obligato.languages.eventb.syntax.formula.types import Basic


def is_confirmed(model: Model, budget: Budget) -> bool:
    """Return whether each fact is shown to be well defined and true of the model, with no trust in the search."""
    carriers = [Hypothesis("carrier", fact) for fact in _carriers_of(model)]
    values: dict[str, Formula] = {}
    for name, reading in model.readings.items():
        values[name] = make.substitute(reading, values)
    claims = (make.substitute(fact, values) for fact in model.uncomputed)
    return all(
        proves(carriers, well_definedness(claim), budget) and proves(carriers, claim, budget, hard=True)
        for claim in claims
    )


def _carriers_of(model: Model) -> Iterator[Formula]:
    """Yield what the carrier sets are in the model."""
    for name, members in model.evaluator.carriers.items():
        type_ = Basic(name)
        if isinstance(members, Rule):
            named = {value for value in model.values.values() if isinstance(value, Member) and value.carrier == name}
            uses = [make.identifier(member_name(name, member.index), type_) for member in sorted(named)]
            yield make.negation(make.predicate(Op.FINITE, make.type_expression(type_)))
            yield from (make.predicate(Op.NOT_EQUAL, *pair) for pair in combinations(uses, 2))
        else:
            uses = [make.identifier(member_name(name, index), type_) for index in range(len(members))]
            yield make.predicate(Op.PARTITION, make.type_expression(type_), *(make.extension([u], type_) for u in uses))
