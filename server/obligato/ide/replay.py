"""Takes the steps of an earlier run again, as far as a model that has been edited since allows them."""

import json
from collections.abc import Callable, Sequence
from typing import NamedTuple

from obligato.core.simulation import SimulationState
from obligato.core.tasks import Budget
from obligato.core.verdicts import Step


class PastStep(NamedTuple):
    step: Step
    choice: str | None
    """This took the step then. It may take another one now, or none."""

    def encoded(self) -> str:
        return json.dumps([self.step.name, dict(self.step.values), dict(self.step.arguments), self.choice])

    @staticmethod
    def decoded(text: object) -> "PastStep":
        """Read what `encoded` wrote, or raise ValueError."""
        match json.loads(str(text)):
            case [str(name), dict(values), dict(arguments), str() | None as choice]:
                return PastStep(Step(name, values, arguments), choice)
        raise ValueError("this is not a step")

    def is_like(self, other: Step) -> bool:
        return (self.step.name, self.step.arguments) == (other.name, other.arguments)

    def is_same_as(self, other: Step) -> bool:
        return self.is_like(other) and self.step.values == other.values


def replayed_choices(
    play: Callable[[Sequence[str], Budget], SimulationState], past: Sequence[PastStep], budget: Budget
) -> list[str]:
    """Return a choice for each of the past steps, up to the first that is no longer possible.

    Where an event can now end in several states, the one with the most values in common with the past one is chosen.
    """
    choices: list[str] = []
    state = play(choices, budget)
    for wanted in past:
        successors = {}
        for choice in _candidates(wanted, state):
            after = play([*choices, choice], budget)
            if len(after.steps) == len(state.steps) + 1 and wanted.is_like(after.steps[-1]):
                successors[choice] = after
                if wanted.is_same_as(after.steps[-1]):
                    break
        if not successors:
            break
        shared = {choice: _shared_values(wanted.step, after.steps[-1]) for choice, after in successors.items()}
        choices.append(max(shared, key=shared.__getitem__))
        state = successors[choices[-1]]
    return choices


def _candidates(wanted: PastStep, state: SimulationState) -> list[str]:
    """Return the choices that may take the step. Trying one means playing the whole run, so the likely come first."""
    named = [option for option in state.enabled if option.label.startswith(wanted.step.name)]
    choices = [option.choice for option in named or state.enabled]
    return list(dict.fromkeys([wanted.choice, *choices] if wanted.choice else choices))


def _shared_values(one: Step, other: Step) -> int:
    return len(one.values.items() & other.values.items())
