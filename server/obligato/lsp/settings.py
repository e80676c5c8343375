"""The editor's settings, in the section `obligato`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from obligato.core.project import Options
from obligato.core.settings import Rules, check_rules, fault_in
from obligato.core.tasks import DEFAULT_SECONDS, MOST_JOBS
from obligato.executor.pool import usual_jobs

SECTION = "obligato"
ON_TYPE, ON_SAVE, ON_DEMAND = "onType", "onSave", "onDemand"
EDITOR_RULES: Rules = {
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
        return self.jobs or max(usual_jobs() - 1, 1)

    @property
    def options(self) -> Options:
        return Options(hex=self.hex, smoke=True, fairness=self.fairness, memory=self.memory, timeout=self.timeout)

    def changed(self, section: Any) -> tuple["Settings", list[str]]:
        """And what is wrong with the section. A name that is not known may be the client's own, and is passed over."""
        rules = {**check_rules(), **EDITOR_RULES}
        given = (
            {n: v for n, v in section.items() if n in rules and v is not None} if isinstance(section, Mapping) else {}
        )
        faults = {name: fault for name, value in given.items() if (fault := fault_in(name, value, rules))}
        return replace(self, **{name: given[name] for name in given.keys() - faults.keys()}), list(faults.values())
