"""Defines the values of a run that the user steers, step by step."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from obligato.core.source import Location
from obligato.core.tasks import Budget
from obligato.core.verdicts import Counterexample, Step

MOST_OPTIONS = 60
LOST = "A step that was chosen is not possible in this model, so the run ends before it."


class Option(NamedTuple):
    label: str
    choice: str
    """It takes the same step whenever it is chosen in the same state."""


class SimulationState(NamedTuple):
    steps: tuple[Step, ...] = ()
    enabled: tuple[Option, ...] = ()
    note: str = ""


class Animator(NamedTuple):
    title: str
    key: str
    play: Callable[[Counterexample | None, int, Sequence[str], Budget], SimulationState]
    """This keeps so many steps of a trace, and then takes the choices. It can be pickled."""
    locate: Callable[[Step], Location | None]
    choice_for: Callable[[Step], str] | None = None
    """This gives a choice that takes a step of a trace. It is for a language that offers only a few of the steps."""
    constants_key: str = ""
    """While this stays the same, the constants of a trace fit the model. It is empty if traces choose no constants."""


def numbered(labels: Sequence[str]) -> tuple[Option, ...]:
    """Return an option for each label. Steps that look alike are told apart by their order."""
    return tuple(Option(label, f"{labels[:index].count(label)} {label}") for index, label in enumerate(labels))
