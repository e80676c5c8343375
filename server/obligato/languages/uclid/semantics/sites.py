"""Describes the places in the text that a program refers to by number."""

from enum import Enum, auto
from typing import NamedTuple

from obligato.core.source import Location


class SiteKind(Enum):
    PROPERTY = auto()
    ASSERTION = auto()
    PRECONDITION = auto()
    POSTCONDITION = auto()
    LOOP_INVARIANT = auto()
    ASSUMPTION = auto()
    """This is an `assume`, in a block or in a module."""
    AXIOM = auto()
    SYNTHESIS_GOAL = auto()
    DROPPED_BLOCK = auto()
    """This is a second `init` or `next` that has statements. It is never run."""
    PROCEDURE = auto()
    CODE = auto()
    """This is an assignment, a branch, or the round or the exit of a `while` loop."""
    COMMAND = auto()
    """This is a command of a control block, or a module's name, which is where its default command is shown."""


class Site(NamedTuple):
    kind: SiteKind
    """This is more than a label: it helps decide what a check rests on, and what is reported as unchecked."""
    name: str
    location: Location
    owner: str = ""
    """This is the procedure whose contract it is part of."""
    shadow: Location | None = None
    """For an assumption, this is the place of the statements after it in its block.

    They are reported as unreachable if no run gets past it. In `next` the place is empty, as they may run before it.
    """
