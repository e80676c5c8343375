"""Generates the obligations of a context or machine. Those of each event come from `events`."""

from collections.abc import Iterator
from itertools import chain

from obligato.languages.eventb.checks.obligations import hypotheses
from obligato.languages.eventb.checks.obligations.events import EventObligations, variant_prefix
from obligato.languages.eventb.checks.obligations.hypotheses import Basis
from obligato.languages.eventb.checks.obligations.obligation import Goal, Obligation, Statement, is_trivial
from obligato.languages.eventb.semantics.typed import Component, Event, Machine
from obligato.languages.eventb.semantics.welldefined import well_definedness
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Op
from obligato.languages.eventb.syntax.formula.types import BOOL, INT, basic_types


def obligations_in(component: Component, event: Event | None) -> list[Obligation]:
    """Return the obligations about the event. With no event, return those that are about none."""
    if not isinstance(component, Machine):
        obligations = _fact_obligations(component)
    elif event:
        obligations = EventObligations(component, event).generate()
    else:
        obligations = chain(_fact_obligations(component), _variant_obligations(component))
    return [obligation for obligation in obligations if not is_trivial(obligation.goal.formula)]


def _fact_obligations(component: Component) -> Iterator[Obligation]:
    for fact, earlier in hypotheses.earlier_facts(component).items():
        goal = Goal(well_definedness(fact.formula), defined_by=None)
        yield Obligation(f"{fact.label}/WD", Statement((earlier,), goal), component, None, fact, fact.location)
        if fact.theorem:
            assumed = (earlier, hypotheses.reachable_state()) if isinstance(component, Machine) else (earlier,)
            goal = Goal(fact.formula, Basis.EARLIER_FACTS)
            yield Obligation(f"{fact.label}/THM", Statement(assumed, goal), component, None, fact, fact.location)


def _variant_obligations(machine: Machine) -> Iterator[Obligation]:
    for variant in machine.variants:
        goals = {"VWD": Goal(well_definedness(variant.formula), defined_by=None)}
        type_ = make.type_of(variant.formula)
        if type_ != INT and set(basic_types(type_)) != {BOOL}:
            is_finite = make.predicate(Op.FINITE, variant.formula).at(variant.formula.span)
            goals["FIN"] = Goal(is_finite, Basis.DEFINED_VARIANTS)
        for kind, goal in goals.items():
            name = variant_prefix(machine, variant) + kind
            yield Obligation(
                name, Statement((hypotheses.invariants(machine),), goal), machine, None, variant, variant.location
            )
