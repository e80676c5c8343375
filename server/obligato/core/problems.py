"""Findings about a model's text."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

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
class Problem:
    code: str
    location: Location
    message: str
    severity: Severity = Severity.ERROR
    related: tuple[Note, ...] = ()
    fixes: tuple[QuickFix, ...] = ()
    unnecessary: bool = False
    """It marks text that has no effect, which editors grey out."""
    similar: tuple[str, ...] = ()
    """For an unknown name: those that may be meant."""

    @property
    def is_error(self) -> bool:
        return self.severity is Severity.ERROR
