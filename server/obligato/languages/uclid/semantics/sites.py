"""The places in the text that a program refers to by number."""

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
    """An `assume`, in a block or in a module."""
    AXIOM = auto()
    SYNTHESIS_GOAL = auto()
    DROPPED_BLOCK = auto()
    """A second `init` or `next` that has statements."""
    PROCEDURE = auto()
    CODE = auto()
    COMMAND = auto()


class Site(NamedTuple):
    kind: SiteKind
    name: str
    location: Location
    owner: str = ""
    """The procedure whose contract it is part of."""
    shadow: Location | None = None
    """For an assumption, the statements after it in its block."""
