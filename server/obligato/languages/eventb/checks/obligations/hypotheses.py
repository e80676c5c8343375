"""Builds the hypotheses of obligations, each group with the obligations that establish it.

An obligation takes hypotheses only as `Assumed`, and only this module makes those, so `premises` misses none.
"""

from collections.abc import Iterable, Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from obligato.languages.eventb.checks.obligations.effect import Effect, choices
from obligato.languages.eventb.semantics.sequent import Hypothesis
from obligato.languages.eventb.semantics.typed import Clause, Component, Event, Machine, with_dependencies
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, assigned


class Basis(IntEnum):
    """A group of obligations that shows something to be true and well defined wherever a proof assumes it."""

    CONTEXTS = auto()
    """These are the obligations of the contexts that the component sees or extends."""
    EARLIER_FACTS = auto()
    """These are the obligations of all that the component builds on, and of its own facts up to this obligation."""
    INVARIANTS = auto()
    """These are all obligations of the machine and of all that it builds on, except those about termination."""
    DEFINED_INVARIANTS = auto()
    """These are the WD obligations of the machine's invariants."""
    DEFINED_VARIANTS = auto()
    """These are the VWD obligations of the machine."""
    EVENT = auto()
    """These are the obligations of the event and of the events that it refines, except those about termination.

    They assume each other, but not in a circle. The order is: the guards, the actions whose results the witnesses of
    parameters mention, those witnesses, GRD or MRG, the other actions, the other witnesses, SIM and EQL, and last INV.
    """


class Assumed(NamedTuple):
    hypotheses: tuple[Hypothesis, ...]
    basis: Basis


def axioms_of(component: Component) -> tuple[Hypothesis, ...]:
    return tuple(axiom for context in component.contexts for axiom in context.hypotheses)


def facts_of(component: Component) -> tuple[Hypothesis, ...]:
    """Return all the axioms, invariants and theorems that hold in the component."""
    return tuple(fact for part in with_dependencies(component) for fact in part.hypotheses)


def axioms(machine: Machine) -> Assumed:
    return Assumed(axioms_of(machine), Basis.CONTEXTS)


def invariants(machine: Machine) -> Assumed:
    return Assumed(facts_of(machine), Basis.INVARIANTS)


def earlier_facts(component: Component) -> dict[Clause, Assumed]:
    """Return, for each of the component's own facts, all the facts before it."""
    facts = facts_of(component)
    inherited = len(facts) - len(component.facts)
    return {fact: Assumed(facts[:end], Basis.EARLIER_FACTS) for end, fact in enumerate(component.facts, inherited)}


def reachable_state() -> Assumed:
    """Return no hypotheses, but a dependency on the invariants.

    A theorem of a machine speaks of its reachable states, so the invariants before it must hold in those.
    """
    return Assumed((), Basis.INVARIANTS)


def facts_and_guards(component: Component, event: Event | None) -> tuple[Assumed, ...]:
    """Return all that is known of a state in which the event is enabled."""
    if not isinstance(component, Machine):
        return (Assumed(facts_of(component), Basis.EARLIER_FACTS),)
    if not event:
        return (invariants(component),)
    return invariants(component), EventHypotheses(event, Effect(component, event)).guards()


def unchanged_variants(equations: Iterable[Formula]) -> Assumed:
    """Return the hypotheses that the earlier variants keep their values.

    These pick the case in which a later variant has to decrease, so they need only be well defined.
    """
    return Assumed(tuple(Hypothesis("earlier variant", formula) for formula in equations), Basis.DEFINED_VARIANTS)


class EventHypotheses:
    def __init__(self, event: Event, effect: Effect) -> None:
        self._event, self._effect = event, effect
        self._guards = tuple(Hypothesis(guard.label, guard.formula) for guard in event.guards)

    def guards(self, count: int | None = None) -> Assumed:
        """Return the first so many guards, or all of them."""
        return Assumed(self._guards[:count], Basis.EVENT)

    def choices_in(self, goal: Formula) -> Assumed:
        """Return what constrains the names that `Effect.resolve` has left in the goal."""
        loose = [(witness.label, self._effect.resolve(witness.formula)) for witness in self._effect.loose_witnesses]
        return self._constraints(goal, loose)

    def choices_before(self, witness: Clause, goal: Formula) -> Assumed:
        """Return what constrains the names in a goal about one witness. Each comes after those that it mentions."""
        earlier = self._event.witnesses[: self._event.witnesses.index(witness)]
        concrete = self._effect.concrete
        return self._constraints(goal, [(other.label, make.substitute(other.formula, concrete)) for other in earlier])

    def _constraints(self, goal: Formula, witnesses: Sequence[tuple[str, Formula]]) -> Assumed:
        wanted, constraints = set(goal.free), list[Hypothesis]()
        for label, formula in reversed(witnesses):
            if label in wanted and formula.op is not Op.TRUTH:
                constraints.insert(0, Hypothesis(label, formula))
                wanted.update(formula.free)
        for action in choices(self._event.actions):
            if action.element and any(variable.value + "'" in wanted for variable in assigned(action.formula)):
                constraints.append(Hypothesis(action.label, make.before_after(action.formula)))
        return Assumed(tuple(constraints), Basis.EVENT)

    def abstract_choices(self) -> Assumed:
        """Return what the abstract event's feasibility lends to the proofs about concrete actions.

        It is feasible only where its guards hold. If those speak of a concrete action's result, nothing can be lent.
        """
        effect = self._effect
        if effect.results_in_parameters:
            return Assumed((), Basis.EVENT)
        values = {name: value for name, value in effect.witnessed.items() if not name.endswith("'")}
        facts = [
            (witness.label, witness.formula) for witness in effect.loose_witnesses if not witness.label.endswith("'")
        ]
        facts += [(action.label, make.before_after(action.formula)) for action in choices(effect.abstract_actions)]
        lent = (Hypothesis(label, make.substitute(fact, values)) for label, fact in facts if fact.op is not Op.TRUTH)
        return Assumed(tuple(lent), Basis.EVENT)
