"""Finds runs from INITIALISATION by bounded model checking. The evaluator replays each before it is believed."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from obligato.algorithms.bmc import Exploration, NoRun, shortest_run
from obligato.core.tasks import Budget
from obligato.core.verdicts import Step
from obligato.languages.eventb.engine.encode.scope import Scope
from obligato.languages.eventb.engine.explore.system import System, Transition
from obligato.languages.eventb.engine.prover.decide import is_valid
from obligato.languages.eventb.engine.prover.models import Miss, Model, Search
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, Op
from obligato.languages.eventb.syntax.formula.types import INT

LONGEST_RUN = 12
SCOPE = Scope(3)
_EFFORT = 400
_NO_RUN = {Miss.IMPOSSIBLE: NoRun.AT_ALL, Miss.NONE_THIS_SMALL: NoRun.IN_SMALL_INSTANCES}


@dataclass(frozen=True)
class Run:
    model: Model
    """In this model the variables have their values in the last state."""
    steps: tuple[Step, ...]
    states: tuple[dict[str, Any], ...] = ()
    """These are the values of the machine's own variables after each step."""


class Unrolling:
    """The runs with so many steps after INITIALISATION. Every state but the last satisfies the invariants."""

    def __init__(self, system: System, length: int) -> None:
        self.system, self.length = system, length

    def _in_state(self, variable: Formula, state: int) -> Formula:
        return variable if state == self.length else make.identifier(f"{variable.value}@{state}", variable.type)

    def argument(self, parameter: Formula, transition: Transition, step: int) -> Formula:
        return make.identifier(f"{parameter.value}@{step}.{transition.name}", parameter.type)

    def choice(self, step: int) -> Formula:
        return make.identifier(f"@{step}", INT)

    def is_chosen(self, step: int, index: int) -> Formula:
        return make.predicate(Op.EQUAL, self.choice(step), make.number(index))

    def taken(self, transition: Transition, step: int) -> Formula:
        """Return the formula that says that this step of the run is the transition."""
        names = {p.value: self.argument(p, transition, step) for p in (*transition.parameters, *transition.hidden)}
        updates = []
        for variable in self.system.variables:
            new = make.primed(variable)
            names |= {variable.value: self._in_state(variable, step - 1), new.value: self._in_state(variable, step)}
            if value := transition.values.get(new.value):
                updates.append(make.predicate(Op.EQUAL, new, value))
        return make.substitute(make.conjunction([*transition.guards, *transition.constraints, *updates]), names)

    def facts(self) -> list[Formula]:
        system = self.system
        facts = [*(axiom.formula for axiom in system.axioms), self.taken(system.initialisation, 0)]
        for step in range(1, self.length + 1):
            before = {variable.value: self._in_state(variable, step - 1) for variable in system.variables}
            facts += [make.substitute(invariant.formula, before) for invariant in system.invariants]
            facts.append(make.disjunction(self.is_chosen(step, index) for index in range(len(system.events))))
            for index, event in enumerate(system.events):
                facts.append(make.implication(self.is_chosen(step, index), self.taken(event, step)))
        return facts

    def run_to(self, target: Sequence[Formula], budget: Budget, shrink: bool = True) -> Run | NoRun:
        outcome = Search([*self.facts(), *target], is_valid).within(SCOPE, _EFFORT, budget.deadline, shrink)
        if isinstance(outcome, Miss):
            return _NO_RUN.get(outcome, NoRun.UNDECIDED)
        steps = range(self.length + 1)
        return Run(outcome, tuple(self.step(outcome, n) for n in steps), tuple(self.state(outcome, n) for n in steps))

    def state(self, model: Model, step: int) -> dict[str, Any]:
        names = {variable.value: self._in_state(variable, step).value for variable in self.system.concrete}
        return {name: model.values[there] for name, there in names.items() if there in model.values}

    def step(self, model: Model, step: int) -> Step:
        transition = self.system.events[model.values[self.choice(step).value]] if step else self.system.initialisation

        def shown(names: Sequence[Formula], place: Callable[[Formula], Formula]) -> dict[str, str]:
            return {name.value: model.shown(place(name)) for name in names if place(name).value in model.values}

        state = shown(self.system.concrete, lambda variable: self._in_state(variable, step))
        return Step(transition.name, state, shown(transition.parameters, lambda p: self.argument(p, transition, step)))


def shortest_run_to(system: System, target: Sequence[Formula], budget: Budget) -> Exploration[Run]:
    return shortest_run(lambda length: Unrolling(system, length).run_to(target, budget), LONGEST_RUN)


def reached_events(system: System, wanted: Collection[str], budget: Budget, longest: int = LONGEST_RUN) -> set[str]:
    """Return the wanted events that some run is found to take with no invariant broken."""
    missing, length = set(wanted).intersection(event.name for event in system.events), 1
    sought = set(missing)

    def run_of_length(length: int) -> Run | NoRun:
        unrolling = Unrolling(system, length)
        last = [unrolling.is_chosen(length, i) for i, event in enumerate(system.events) if event.name in missing]
        target = [*(invariant.formula for invariant in system.invariants), make.disjunction(last)]
        return unrolling.run_to(target, budget, shrink=False)

    while missing:
        run = shortest_run(run_of_length, longest, length).run
        if not run:
            break
        missing -= {step.name for step in run.steps}
        length = len(run.steps) - 1
    return sought - missing
