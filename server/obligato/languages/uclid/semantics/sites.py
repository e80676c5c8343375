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
    """This is a second `init` or `next` that has statements."""
    PROCEDURE = auto()
    CODE = auto()
    COMMAND = auto()


class Site(NamedTuple):
    kind: SiteKind
    name: str
    location: Location
    owner: str = ""
    """This is the procedure whose contract it is part of."""
    shadow: Location | None = None
    """For an assumption, this is the place of the statements after it in its block."""
