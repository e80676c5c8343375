"""Turns a machine into a transition system that holds no source positions.

The abstract variables are part of the state, and follow along by their witnesses.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from obligato.core.digests import digest_of_parts
from obligato.languages.eventb.checks.obligations.effect import choices, new_values
from obligato.languages.eventb.checks.obligations.obligation import Obligation
from obligato.languages.eventb.semantics.sequent import Hypothesis
from obligato.languages.eventb.semantics.shapes import is_name
from obligato.languages.eventb.semantics.typed import Component, Event, Machine, with_dependencies
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, Op
from obligato.languages.eventb.syntax.formula.types import Type

_DEMAND_KINDS = ("GRD", "MRG", "SIM", "EQL", "THM", "VAR", "NAT", "WFIS")


@dataclass(frozen=True)
class Transition:
    name: str
    parameters: tuple[Formula, ...]
    hidden: tuple[Formula, ...]
    """These are the parameters of abstract events that were dropped."""
    guards: tuple[Formula, ...]
    values: Mapping[str, Formula]
    """This gives the new value of each variable, by its primed name, where the event determines it."""
    constraints: tuple[Formula, ...]
    """These constrain the other new values and the hidden parameters."""
    demands: tuple[Formula, ...] = ()
    """These are the goals of its obligations, except those that only keep an invariant or make a formula defined."""

    @property
    def enabled(self) -> Formula:
        return make.quantified(Op.EXISTS, self.parameters, make.conjunction(self.guards))

    @cached_property
    def key(self) -> str:
        groups = (self.parameters, self.guards, self.values.values(), self.constraints)
        return digest_of_parts(
            [self.name, *self.values, *(" ".join(formula.wording for formula in group) for group in groups)]
        )


@dataclass(frozen=True)
class System:
    axioms: tuple[Hypothesis, ...]
    invariants: tuple[Hypothesis, ...]
    variables: tuple[Formula, ...]
    concrete: tuple[Formula, ...]
    """These are the variables of the machine itself, without those of its abstractions."""
    initialisation: Transition
    events: tuple[Transition, ...]

    @property
    def facts(self) -> tuple[Hypothesis, ...]:
        return self.axioms + self.invariants

    @cached_property
    def key(self) -> str:
        keys = [fact.key for fact in self.facts] + [variable.key for variable in self.concrete]
        return digest_of_parts(keys + [transition.key for transition in (self.initialisation, *self.events)])

    @cached_property
    def constants(self) -> tuple[Formula, ...]:
        uses = {name: use for axiom in self.axioms for name, use in axiom.formula.free.items() if is_name(use)}
        return tuple(uses.values())

    @cached_property
    def written(self) -> list[Formula]:
        """Return the formulas in the machine's text.

        An assignment of a value that does not depend on the old one is given as an equation.
        """
        formulas = []
        for step in (*self.events, self.initialisation):
            formulas += [*step.guards, *step.demands]
            for variable in self.variables:
                value = step.values.get(variable.value + "'", variable)
                formulas.append(value if variable.value in value.free else make.predicate(Op.EQUAL, variable, value))
                if value.op is Op.OVERRIDE and value.args[-1].op is Op.EXTENSION:
                    pairs = (pair.args for pair in value.args[-1].args if pair.op is Op.MAPLET)
                    formulas += [
                        make.predicate(Op.EQUAL, Formula(Op.APPLY, (variable, x), y.type), y) for x, y in pairs
                    ]
        return list(dict.fromkeys([*formulas, *(invariant.formula for invariant in self.invariants)]))

    def after(self, transition: Transition, formula: Formula) -> Formula:
        """Return the formula as it reads in the state after the transition."""
        primed = (make.primed(variable) for variable in self.variables)
        return make.substitute(formula, {use.value[:-1]: transition.values.get(use.value, use) for use in primed})

    def step_hypotheses(self, transition: Transition) -> list[Hypothesis]:
        """Return what may be assumed in a proof that the transition keeps an invariant."""
        local = [*transition.guards, *(make.substitute(part, transition.values) for part in transition.constraints)]
        known = self.axioms if transition is self.initialisation else self.facts
        return [*known, *(Hypothesis(transition.name, formula) for formula in local)]


def identifiers(types: Mapping[str, Type | None]) -> tuple[Formula, ...]:
    return tuple(make.identifier(name, type_) for name, type_ in types.items())


def assumed_by(component: Component) -> tuple[Hypothesis, ...]:
    """Return its own axioms or invariants. A theorem adds nothing to them if it is true, and misleads if it is not."""
    pairs = zip(component.facts, component.hypotheses, strict=True)
    return tuple(hypothesis for fact, hypothesis in pairs if not fact.theorem)


def assumed_in(component: Component) -> tuple[Hypothesis, ...]:
    """Return the axioms and invariants of the component and of all that it builds on."""
    return tuple(hypothesis for part in with_dependencies(component) for hypothesis in assumed_by(part))


def is_error_free(machine: Machine) -> bool:
    """Return whether no error hides any of what the machine does."""
    chain = machine.chain()
    sound = all(event.intact and event.complete for level in chain for event in level.events)
    return sound and machine.complete and all(type_ for level in chain for type_ in level.variables.values())


def system_of(machine: Machine, transitions: Mapping[Event, Transition]) -> System:
    chain = machine.chain()
    types = {name: type_ for level in chain for name, type_ in level.variables.items()}
    return System(
        tuple(axiom for context in machine.contexts for axiom in assumed_by(context)),
        tuple(invariant for level in chain for invariant in assumed_by(level)),
        identifiers(types),
        machine.variable_formulas,
        next(transition for event, transition in transitions.items() if event.is_initialisation),
        tuple(transition for event, transition in transitions.items() if not event.is_initialisation),
    )


def transition_of(machine: Machine, event: Event, obligations: Sequence[Obligation]) -> Transition:
    change = _Change(event.is_initialisation)
    change.follow(machine, event, {}, frozenset(), "^")
    guards = tuple(guard.formula for guard in event.guards if not guard.theorem)
    own_choices = [make.before_after(action.formula) for action in choices(event.actions)]
    demands = tuple(obligation.sequent.goal for obligation in obligations if obligation.kind in _DEMAND_KINDS)
    constraints = (*own_choices, *change.constraints)
    return Transition(
        event.name, identifiers(event.parameters), tuple(change.hidden), guards, change.values, constraints, demands
    )


class _Change:
    """What an event does to the variables of its machine and of the machines above."""

    def __init__(self, is_initialisation: bool) -> None:
        self._is_initialisation = is_initialisation
        self.values: dict[str, Formula] = {}
        self.constraints: list[Formula] = []
        self.hidden: list[Formula] = []

    def follow(
        self, machine: Machine, event: Event | None, renaming: Mapping[str, Formula], seen: frozenset[str], suffix: str
    ) -> None:
        """Add what the event does to the variables that no refinement has `seen`. With no event, they stay."""
        determined = new_values(event.actions) if event else {}
        for variable in machine.variable_formulas:
            if variable.value in seen:
                continue
            new = variable.value + "'"
            if new in determined:
                self.values[new] = make.substitute(determined[new], renaming)
            elif not (event and variable.value in event.assigned) and not self._is_initialisation:
                self.values[new] = variable
        if not machine.abstract:
            return
        seen = seen.union(machine.variables)
        if not event or not event.abstract:
            self.follow(machine.abstract, None, {}, seen, suffix)
            return
        above = {name: type_ for other in event.abstract for name, type_ in other.parameters.items()}
        dropped = {n: make.identifier(n + suffix, type_) for n, type_ in above.items() if n not in event.parameters}
        self.hidden += dropped.values()
        renaming = {name: use for name, use in renaming.items() if name in event.parameters} | dropped
        self.constraints += [make.substitute(witness.formula, renaming) for witness in event.witnesses]
        if len(event.abstract) == 1 or not machine.abstract.abstract:
            self.follow(machine.abstract, event.abstract[0], renaming, seen, suffix + "^")
        else:
            self._follow_merged(machine.abstract, event.abstract, renaming, seen, suffix)

    def _follow_merged(
        self,
        machine: Machine,
        events: Sequence[Event],
        renaming: Mapping[str, Formula],
        seen: frozenset[str],
        suffix: str,
    ) -> None:
        """Follow whichever of some merged events is enabled.

        Merged events have the same actions, but those that they refine need not.
        """
        branches = {event: _Change(self._is_initialisation) for event in events}
        for number, (event, branch) in enumerate(branches.items()):
            branch.follow(machine, event, renaming, seen, f"{suffix}{number}^")
            self.hidden += branch.hidden
        for new, value in branches[events[0]].values.items():
            if all(branch.values.get(new) == value for branch in branches.values()):
                self.values[new] = value
        cases = []
        for event, branch in branches.items():
            guards = [make.substitute(guard.formula, renaming) for guard in event.guards if not guard.theorem]
            own = {new: value for new, value in branch.values.items() if new not in self.values}
            updates = [make.predicate(Op.EQUAL, make.identifier(new, value.type), value) for new, value in own.items()]
            cases.append(make.conjunction([*guards, *branch.constraints, *updates]))
        self.constraints.append(make.disjunction(cases))
