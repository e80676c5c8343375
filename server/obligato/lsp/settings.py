"""Reads and validates the settings that the editor gives in the section `obligato`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from obligato.core.project import Options
from obligato.core.settings import Rules, check_rules, fault_in
from obligato.core.tasks import DEFAULT_SECONDS, MOST_JOBS
from obligato.executor.pool import usual_jobs

SECTION = "obligato"
ON_TYPE = "onType"
ON_SAVE = "onSave"
ON_DEMAND = "onDemand"
_EDITOR_RULES: Rules = {
    "verify": {"enum": [ON_TYPE, ON_SAVE, ON_DEMAND]},
    "symbols": {"enum": ["auto", "unicode", "ascii"]},
    "jobs": {"type": "integer", "exclusiveMinimum": -1, "maximum": MOST_JOBS},
    "cache": {"type": "boolean"},
}


@dataclass(frozen=True)
class Settings:
    verify: str = ON_TYPE
    symbols: str = "auto"
    jobs: int = 0
    cache: bool = True
    timeout: float = DEFAULT_SECONDS
    memory: int = Options.memory
    fairness: str = Options.fairness
    hex: bool = False

    @property
    def processes(self) -> int:
        """Return the number of worker processes. By default, one core is left for the editor."""
        return self.jobs or max(usual_jobs() - 1, 1)

    @property
    def options(self) -> Options:
        return Options(hex=self.hex, smoke=True, fairness=self.fairness, memory=self.memory, timeout=self.timeout)

    def updated(self, section: Any) -> tuple["Settings", list[str]]:
        """Return these settings with the section's valid values, and a message for each invalid value.

        An unknown name is ignored, since it may be one of the client's own settings.
        """
        rules = {**check_rules(), **_EDITOR_RULES}
        if not isinstance(section, Mapping):
            return self, []
        valid = {}
        errors = []
        for name, value in section.items():
            if name not in rules or value is None:
                continue
            if error := fault_in(name, value, rules):
                errors.append(error)
            else:
                valid[name] = value
        return replace(self, **valid), errors
