"""The obligations of a context or machine."""

from collections.abc import Iterator
from itertools import chain
from weakref import WeakKeyDictionary

from obligato.eventb.formula import make
from obligato.eventb.formula.tree import Op
from obligato.eventb.formula.types import BOOL, INT, basic_types
from obligato.eventb.formula.welldefined import well_definedness
from obligato.eventb.model.typed import Component, Event, Machine, foundation
from obligato.eventb.obligations.events import EventObligations, variant_prefix
from obligato.eventb.obligations.obligation import Obligation, is_trivial
from obligato.eventb.sequent import Hypothesis, Sequent

STATED: WeakKeyDictionary[Component, tuple[Hypothesis, ...]] = WeakKeyDictionary()


def stated_by(component: Component) -> tuple[Hypothesis, ...]:
    """Shared, so that each hypothesis is hashed and packed once."""
    if component not in STATED:
        STATED[component] = tuple(Hypothesis(fact.label, fact.formula, component.name) for fact in component.facts)
    return STATED[component]


def axioms_of(component: Component) -> tuple[Hypothesis, ...]:
    return tuple(axiom for context in component.contexts for axiom in stated_by(context))


def facts_of(component: Component) -> tuple[Hypothesis, ...]:
    """All axioms and invariants that hold in it."""
    return tuple(fact for part in foundation(component) for fact in stated_by(part))


def obligations_in(component: Component, event: Event | None) -> list[Obligation]:
    """With no event, those that are about none."""
    if not isinstance(component, Machine):
        found = fact_obligations(component)
    elif event:
        facts = axioms_of(component) if event.is_initialisation else facts_of(component)
        found = EventObligations(component, event, facts).generate()
    else:
        found = chain(fact_obligations(component), variant_obligations(component))
    return [obligation for obligation in found if not is_trivial(obligation.sequent.goal)]


def fact_obligations(component: Component) -> Iterator[Obligation]:
    facts = facts_of(component)
    for index, fact in enumerate(component.facts, len(facts) - len(component.facts)):
        goals = {"WD": well_definedness(fact.formula), "THM": fact.formula if fact.theorem else make.TRUTH}
        for kind, goal in goals.items():
            yield Obligation(f"{fact.label}/{kind}", Sequent(facts[:index], goal), component, None, fact, fact.mark)


def variant_obligations(machine: Machine) -> Iterator[Obligation]:
    for variant in machine.variants:
        goals, type_ = {"VWD": well_definedness(variant.formula)}, make.type_of(variant.formula)
        if type_ != INT and set(basic_types(type_)) != {BOOL}:
            goals["FIN"] = make.predicate(Op.FINITE, variant.formula).at(variant.formula.span)
        for kind, goal in goals.items():
            name = variant_prefix(machine, variant) + kind
            yield Obligation(name, Sequent(facts_of(machine), goal), machine, None, variant, variant.mark)
