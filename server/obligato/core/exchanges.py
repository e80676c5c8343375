"""Defines what an import from another tool's project, or an export to one, reports to the front end."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from obligato.core.problems import Problem
from obligato.core.source import Source


class BadFile(Exception):
    def __init__(self, path: str, message: str, readable: str = "") -> None:
        """Describe a file that cannot be used. `readable` is its text before the fault."""
        super().__init__(message)
        self.source = Source(path, readable)


@dataclass
class Plan:
    """Says what an exchange writes, and what stands in its way."""

    models: dict[str, str] = field(default_factory=dict)
    """This maps the path of each model file that changes to its new text."""
    records: dict[str, str] = field(default_factory=dict)
    """This maps the path of each record that changes to its new text."""
    errors: list[Problem] = field(default_factory=list)
    """If there is any error, nothing is to be written."""
    conflicts: list[Problem] = field(default_factory=list)
    """These are located in the new texts. A component with a conflict is left as it was."""
    warnings: list[Problem] = field(default_factory=list)
    """These are the errors that the other tool will report in what is exported."""
    remarks: list[str] = field(default_factory=list)
    components: int = 0


class ExchangeResult(NamedTuple):
    plan: Plan
    sources: Mapping[str, Source]
    """These are the files as they were before the exchange."""
    folder: str
