"""A machine as a transition system, free of positions. Abstract variables follow along, by their witnesses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

from obligato.eventb.formula import make
from obligato.eventb.formula.shapes import is_name
from obligato.eventb.formula.tree import Formula, Op
from obligato.eventb.formula.types import Type
from obligato.eventb.model.typed import Component, Event, Machine, foundation
from obligato.eventb.obligations.components import stated_by
from obligato.eventb.obligations.effect import choices, new_values
from obligato.eventb.obligations.obligation import Obligation
from obligato.eventb.sequent import Hypothesis, digest

DEMANDING = ("GRD", "MRG", "SIM", "EQL", "THM", "VAR", "NAT", "WFIS")
VARIABLES: WeakKeyDictionary[Machine, tuple[Formula, ...]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Transition:
    name: str
    parameters: tuple[Formula, ...]
    hidden: tuple[Formula, ...]
    """The parameters of abstract events that were dropped."""
    guards: tuple[Formula, ...]
    values: Mapping[str, Formula]
    """The new value of each variable, by its primed name, where the event determines it."""
    constraints: tuple[Formula, ...]
    """On the other new values, and on the hidden parameters."""
    demands: tuple[Formula, ...] = ()
    """The goals of its obligations, but for those that only keep an invariant or make a formula defined."""

    @property
    def enabled(self) -> Formula:
        return make.quantified(Op.EXISTS, self.parameters, make.conjunction(self.guards))

    @cached_property
    def key(self) -> str:
        formulas = (*self.parameters, *self.guards, *self.values.values(), *self.constraints)
        return digest([self.name, *self.values, *(formula.key for formula in formulas)])


@dataclass(frozen=True)
class System:
    axioms: tuple[Hypothesis, ...]
    invariants: tuple[Hypothesis, ...]
    variables: tuple[Formula, ...]
    concrete: tuple[Formula, ...]
    """The variables of the machine itself."""
    initialisation: Transition
    events: tuple[Transition, ...]

    @property
    def facts(self) -> tuple[Hypothesis, ...]:
        return self.axioms + self.invariants

    @cached_property
    def key(self) -> str:
        keys = [fact.key for fact in self.facts] + [variable.key for variable in self.concrete]
        return digest(keys + [transition.key for transition in (self.initialisation, *self.events)])

    @cached_property
    def constants(self) -> tuple[Formula, ...]:
        return tuple(
            {n: use for axiom in self.axioms for n, use in axiom.formula.free.items() if is_name(use)}.values()
        )

    @cached_property
    def written(self) -> list[Formula]:
        """What the machine says, with each assignment of a value that does not depend on the old one as an equation."""
        found = []
        for step in (*self.events, self.initialisation):
            found += [*step.guards, *step.demands]
            for variable in self.variables:
                value = step.values.get(variable.value + "'", variable)
                found.append(value if variable.value in value.free else make.predicate(Op.EQUAL, variable, value))
                if value.op is Op.OVERRIDE and value.args[-1].op is Op.EXTENSION:
                    pairs = (pair.args for pair in value.args[-1].args if pair.op is Op.MAPLET)
                    found += [make.predicate(Op.EQUAL, Formula(Op.APPLY, (variable, x), y.type), y) for x, y in pairs]
        return list(dict.fromkeys([*found, *(invariant.formula for invariant in self.invariants)]))

    def after(self, transition: Transition, formula: Formula) -> Formula:
        primed = (make.primed(variable) for variable in self.variables)
        return make.substitute(formula, {use.value[:-1]: transition.values.get(use.value, use) for use in primed})

    def step_hypotheses(self, transition: Transition) -> list[Hypothesis]:
        local = [*transition.guards, *(make.substitute(part, transition.values) for part in transition.constraints)]
        known = self.axioms if transition is self.initialisation else self.facts
        return [*known, *(Hypothesis(transition.name, formula) for formula in local)]


def identifiers(types: Mapping[str, Type | None]) -> tuple[Formula, ...]:
    return tuple(make.identifier(name, type_) for name, type_ in types.items())


def assumed_in(component: Component) -> tuple[Hypothesis, ...]:
    """The axioms and invariants. A theorem adds nothing to them if it is true, and misleads if it is not."""
    pairs = (pair for part in foundation(component) for pair in zip(part.facts, stated_by(part), strict=True))
    return tuple(hypothesis for fact, hypothesis in pairs if not fact.theorem)


def variables_of(machine: Machine) -> tuple[Formula, ...]:
    """Shared, so that each is spelt for a key once."""
    if machine not in VARIABLES:
        VARIABLES[machine] = identifiers(machine.variables)
    return VARIABLES[machine]


def is_whole(machine: Machine) -> bool:
    """No error hides any of what it does."""
    chain = machine.chain()
    sound = all(event.intact and event.complete for level in chain for event in level.events)
    return sound and machine.complete and all(type_ for level in chain for type_ in level.variables.values())


def system_of(machine: Machine, transitions: Mapping[Event, Transition]) -> System:
    chain = machine.chain()
    types = {name: type_ for level in chain for name, type_ in level.variables.items()}
    facts, machines = assumed_in(machine), {level.name for level in chain}
    return System(
        tuple(fact for fact in facts if fact.owner not in machines),
        tuple(fact for fact in facts if fact.owner in machines),
        identifiers(types),
        variables_of(machine),
        next(transition for event, transition in transitions.items() if event.is_initialisation),
        tuple(transition for event, transition in transitions.items() if not event.is_initialisation),
    )


def transition_of(machine: Machine, event: Event, obligations: Sequence[Obligation]) -> Transition:
    values: dict[str, Formula] = {}
    constraints = [make.before_after(action.formula) for action in choices(event.actions)]
    hidden: list[Formula] = []
    seen: set[str] = set()
    level: Event | None = event
    renaming: dict[str, Formula] = {}
    for depth, owner in enumerate(reversed(machine.chain())):
        determined = new_values(level.actions) if level else {}
        for variable in variables_of(owner):
            if variable.value in seen:
                continue
            if (new := variable.value + "'") in determined:
                values[new] = make.substitute(determined[new], renaming)
            elif not (level and variable.value in level.assigned) and not event.is_initialisation:
                values[new] = variable
        seen.update(owner.variables)
        above = level.abstract[0] if level and level.abstract else None
        if level and above:
            dropped = {name: type_ for other in level.abstract for name, type_ in other.parameters.items()}
            fresh = {n: make.identifier(f"{n}^{depth}", t) for n, t in dropped.items() if n not in level.parameters}
            hidden += fresh.values()
            renaming = {name: use for name, use in renaming.items() if name in level.parameters} | fresh
            constraints += [make.substitute(witness.formula, renaming) for witness in level.witnesses]
        level = above
    guards = tuple(guard.formula for guard in event.guards if not guard.theorem)
    demands = tuple(obligation.sequent.goal for obligation in obligations if obligation.kind in DEMANDING)
    return Transition(
        event.name, identifiers(event.parameters), tuple(hidden), guards, values, tuple(constraints), demands
    )
