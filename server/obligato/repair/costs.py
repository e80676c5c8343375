"""What may be wrong with a fix although every check accepts it. A fix that has a cost is never applied unasked."""

from dataclasses import dataclass
from enum import Enum, unique
from typing import NamedTuple


@dataclass(frozen=True)
class _Description:
    code: str
    """The name that JSON gives it."""
    sentence: str
    may_be_meant: bool
    """A fix with this cost may well be what the author means, so it competes with the fixes that have none."""


@unique
class CostKind(_Description, Enum):
    """The members are in order from the lightest to the gravest."""

    OUTSIDE_PATHS = "outside-paths", "it edits a file outside the paths given", True
    GUESS = "guess", "it guesses at what you mean", True
    NOT_COMPARED = "not-compared", "its effect on behaviour is not known", True
    EDITS_COMPARED_SIDE = "edits-compared-side", "it edits a side of a comparison that may be the reference", True
    STALLS = "stalls", "it lets a part of the model stop for good", True
    DEADLOCK = "deadlock", "it adds a deadlock", True
    JOINS_PARTS = "joins-parts", "it joins parts of the model that only a property relates", True
    RESETS_STATE = "resets-state", "it overwrites a variable with a constant", True
    CHANGES_REQUIREMENTS = "changes-requirements", "it changes the requirements", False
    CAUSE_ELSEWHERE = "cause-elsewhere", "the cause of the failure may lie elsewhere", False
    LEAVES_FAILURE = "leaves-failure", "it mends only a part of what is wrong there", False
    NO_REAL_RUN = "no-real-run", "it changes behaviour, though no run is known to break the claim", False
    SECOND_EDIT = "second-edit", "it needs one edit to cover for another", False
    DISCARDS_STATE = "discards-state", "it throws away state", False
    PINS_VALUE = "pins-value", "it allows only one value where there were several", False
    FREEZES_STATE = "freezes-state", "it keeps a variable from changing", False
    DISABLES = "disables", "it keeps something from ever happening", False

    def __hash__(self) -> int:
        return id(self)

    @property
    def gravity(self) -> int:
        return list(CostKind).index(self)


class Cost(NamedTuple):
    kind: CostKind
    detail: str

    def __str__(self) -> str:
        return f"{self.kind.sentence}: {self.detail}"
