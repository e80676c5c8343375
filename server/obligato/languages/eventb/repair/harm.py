"""Compares the runs of a machine before and after an edit, for the harm that no obligation shows.

The question is always whether something that could happen before still can. The seeded walks answer it where they
can, and then a search for a short run does. What neither of them finds counts as lost.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from obligato.core.tasks import Budget
from obligato.languages.eventb.engine.explore.animation import Animation, State, animate
from obligato.languages.eventb.engine.explore.runs import shortest_run_to
from obligato.languages.eventb.engine.explore.system import System, Transition
from obligato.languages.eventb.engine.prover.decide import proves
from obligato.languages.eventb.repair.behaviour import can_happen, states_kept
from obligato.languages.eventb.semantics.typed import Clause
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.printer import show
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, conjuncts
from obligato.languages.eventb.syntax.formula.types import BOOL, INT, Power
from obligato.repair.costs import Cost, CostKind

_ARGUMENTS_FOR_A_STATE = 3
_MOST_WORK = 400_000


class Version:
    """One version of a machine, with a sample of the states that its runs reach."""

    def __init__(self, system: System, states: Sequence[State], budget: Budget) -> None:
        self.system, self.states, self._budget = system, states, budget
        self.events = {event.name: event for event in system.events}
        self._occurrences: dict[str, list[State]] = {}

    def occurrences(self, event: Transition) -> list[State]:
        """Return the states that enable the event, each with its arguments. What the event then breaks is ignored."""
        if event.name not in self._occurrences:
            chooser, enabling = Animation(self.system), list[State]()
            for state in self.states:
                choices = chooser.choices(state, event.parameters, event.guards)
                enabling += map(state.having, islice(choices, _ARGUMENTS_FOR_A_STATE))
                if chooser.work > _MOST_WORK and enabling:
                    break
            self._occurrences[event.name] = enabling
        return self._occurrences[event.name]

    def is_seen(self, event: Transition, condition: Formula) -> bool:
        return any(state.value(condition) for state in self.occurrences(event))

    def can_occur(self, event: Transition, condition: Formula = make.TRUTH) -> bool:
        """Return whether a run was found in which the event happens under the condition."""
        if self.is_seen(event, condition):
            return True
        target = [*(fact.formula for fact in self.system.step_hypotheses(event)), condition]
        return bool(shortest_run_to(self.system, target, self._budget.share(0.3)).run)


class Comparison:
    """Two versions of a machine, and the costs of going from the old to the new."""

    def __init__(self, before: System, after: System, budget: Budget) -> None:
        self._budget = budget
        self._old_walks, self._new_walks = (animate(system, budget.share(0.3)) for system in (before, after))
        self.old = Version(before, self._old_walks.states, budget)
        self.new = Version(after, [*self._new_walks.states, *states_kept(before, after, self._old_walks)], budget)

    @cached_property
    def edited(self) -> list[tuple[Transition, Transition]]:
        """Return each event that differs, as it was and as it is."""
        pairs = ((old, self.new.events[name]) for name, old in self.old.events.items() if name in self.new.events)
        return [(old, new) for old, new in pairs if old.guards != new.guards or not has_same_effect(old, new)]

    def costs(self) -> Iterator[Cost]:
        for old, new in self.edited:
            if not self.new.can_occur(new):
                yield Cost(CostKind.DISABLES, f"no run was found in which {new.name} happens")
                return
            yield from self._frozen_variables(old, new)
            yield from self._pinned_values(old, new)
            yield from self._discarded_state(old, new)
        yield from self._idle_variables()
        yield from self._vacuous_invariants()

    def _frozen_variables(self, old: Transition, new: Transition) -> Iterator[Cost]:
        """Yield a cost for each variable that the event assigns but is never seen to change."""
        for variable in self.new.system.concrete:
            was, now = _new_value(old, variable), _new_value(new, variable)
            if now is None or now == variable:
                continue
            if was != now:
                could_change = True
            elif self.old.occurrences(old):
                could_change = self.old.is_seen(old, _differs(now, variable))
            else:
                could_change = can_happen(self.old.system, old, variable.value, self._budget)
            if could_change and not self.new.can_occur(new, _differs(now, variable)):
                yield Cost(CostKind.FREEZES_STATE, f"no run was found in which {new.name} changes {variable.value}")

    def _pinned_values(self, old: Transition, new: Transition) -> Iterator[Cost]:
        """Yield a cost if the event happens with only one value of a parameter or constant, and had others before."""
        constants = [use for use in self.new.system.constants if not make.is_type_expression(use)]
        for name in (*new.parameters, *constants):
            for value in self._plain_values(new, name, constants):
                is_other = _differs(name, value)
                if self.new.is_seen(new, is_other) or not self.old.is_seen(old, is_other):
                    continue
                if not self.new.can_occur(new, is_other):
                    yield Cost(CostKind.PINS_VALUE, f"{new.name} happens only with {name.value} = {show(value)}")
                    return

    def _plain_values(self, event: Transition, name: Formula, constants: Sequence[Formula]) -> list[Formula]:
        values = [other for other in constants if other.type == name.type and other != name]
        if name.type == INT:
            seen = [state.value(name) for state in self.new.occurrences(event)[:1]]
            return [*(make.number(number) for number in dict.fromkeys([0, *seen]) if number is not None), *values]
        if name.type == BOOL:
            return [make.boolean(False), make.boolean(True)]
        return [make.empty(name.type), *values] if isinstance(name.type, Power) else values

    def _discarded_state(self, old: Transition, new: Transition) -> Iterator[Cost]:
        """Yield a cost for each new assignment that resets a variable, removes a choice or reads less than before."""
        changing = {use.value for use in (*self.new.system.concrete, *new.parameters)}
        for variable in self.new.system.concrete:
            was, now = _new_value(old, variable), _new_value(new, variable)
            if now is None or was == now:
                continue
            is_collection, reads = isinstance(variable.type, Power), changing & now.free.keys()
            assignment = f"{variable.value} ≔ {show(now)} in {new.name}"
            if was == variable:
                is_constant = not reads or self._count_values(new, now) == 1 < self._count_values(new, variable)
                if is_constant and (is_collection or variable.type == INT):
                    yield Cost(CostKind.RESETS_STATE, assignment)
            elif was is None:
                yield Cost(CostKind.DISCARDS_STATE, f"{assignment} leaves no choice")
            elif (
                reads < changing & was.free.keys()
                or (is_collection and variable.value in was.free and variable.value not in reads)
                or self._count_values(new, now) == 1 < self._count_values(new, was)
            ):
                yield Cost(CostKind.DISCARDS_STATE, f"{assignment} ignores some of what {show(was)} reads")

    def _count_values(self, event: Transition, expression: Formula) -> int:
        return len({state.value(expression) for state in self.new.occurrences(event)})

    def _idle_variables(self) -> Iterator[Cost]:
        """Yield a cost for a variable that some event stops changing, which an edit to another event can also cause."""
        for variable in self.new.system.concrete:
            states = self._old_walks.states
            changers = {
                move.event
                for move in self._old_walks.moves
                if states[move.source].values[variable.value] != states[move.target].values[variable.value]
            }
            for event in (self.new.events[name] for name in sorted(changers & self.new.events.keys())):
                value = _new_value(event, variable)
                if value is not None and not self.new.can_occur(event, _differs(value, variable)):
                    yield Cost(
                        CostKind.FREEZES_STATE, f"no run was found in which {event.name} changes {variable.value}"
                    )
                    return

    def _vacuous_invariants(self) -> Iterator[Cost]:
        for invariant in self.old.system.invariants:
            for premise in _premises_of(invariant.formula):
                if any(state.value(premise) for state in self.old.states) and not self._can_meet(premise):
                    yield Cost(CostKind.DISABLES, f"no run was found that meets the premise of {invariant.label}")

    def avoided_premises(self, invariant: Clause) -> Iterator[Cost]:
        """Yield a cost if the edit repairs an implication by keeping every run away from its left side."""
        premises = _premises_of(invariant.formula)
        if self.edited and premises and not all(map(self._can_meet, premises)):
            yield Cost(CostKind.DISABLES, f"no run was found that meets the premise of {invariant.label}")

    def _can_meet(self, condition: Formula) -> bool:
        if any(state.value(condition) for state in self.new.states):
            return True
        return bool(shortest_run_to(self.new.system, [condition], self._budget.share(0.3)).run)


def harm_of_invariants(before: System, after: System, event: str, budget: Budget) -> Iterator[Cost]:
    """Yield a cost if new invariants prove that the event never happens.

    Such an invariant is true only because of some mistake, which it would hide.
    """
    for old, new in zip(before.events, after.events, strict=False):
        is_dead = new.name == event and proves(after.step_hypotheses(new), make.FALSITY, budget)
        if is_dead and not proves(before.step_hypotheses(old), make.FALSITY, budget):
            yield Cost(CostKind.CAUSE_ELSEWHERE, f"it holds only because {event} never happens")


def has_same_effect(one: Transition, other: Transition) -> bool:
    """Return whether the events give the variables the same values, or choose them in the same way."""
    return one.values == other.values and one.constraints == other.constraints


def _premises_of(claim: Formula) -> list[Formula]:
    return [part.args[0] for part in conjuncts(claim) if part.op is Op.IMPLIES]


def _new_value(event: Transition, variable: Formula) -> Formula | None:
    """Return the variable's value after the event, or None if the event chooses it freely."""
    return event.values.get(f"{variable.value}'")


def _differs(one: Formula, other: Formula) -> Formula:
    return make.predicate(Op.NOT_EQUAL, one, other)
