"""Defines the diagnostics about a model's text."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from obligato.core.codes import Code
from obligato.core.edits import Edit
from obligato.core.source import Location


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    INFORMATION = "information"


class Note(NamedTuple):
    location: Location
    message: str


class QuickFix(NamedTuple):
    title: str
    edits: tuple[Edit, ...]


@dataclass(frozen=True)
class UnknownName:
    """Gives the details of a name that is not declared."""

    similar: tuple[str, ...]
    """These are the declared names that may be meant, likeliest first."""
    may_be_variable: bool = False


@dataclass(frozen=True)
class MissingWitness:
    """Gives the details of a dropped parameter or variable whose value a refinement does not give."""

    name: str


@dataclass(frozen=True)
class Problem:
    """A problem is a diagnostic. Its message is only for people: code reads its `code` and `details`."""

    code: Code
    location: Location
    message: str
    severity: Severity = Severity.ERROR
    related: tuple[Note, ...] = ()
    fixes: tuple[QuickFix, ...] = ()
    unnecessary: bool = False
    """It marks text that has no effect, which editors grey out."""
    details: UnknownName | MissingWitness | None = None

    @property
    def similar_names(self) -> tuple[str, ...]:
        return self.details.similar if isinstance(self.details, UnknownName) else ()

    @property
    def is_error(self) -> bool:
        return self.severity is Severity.ERROR
