"""Holds the settings that the editor gives in the section `obligato`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from obligato.core.lazy import lazy_module
from obligato.core.project import Options
from obligato.core.tasks import DEFAULT_SECONDS
from obligato.executor.pool import default_jobs
from obligato.languages.registry import LANGUAGE_SETTINGS, updated_options

if TYPE_CHECKING:
    from obligato.lsp import settings_section
else:
    settings_section = lazy_module("obligato.lsp.settings_section")

SECTION = "obligato"
ON_TYPE = "onType"
ON_SAVE = "onSave"
WORKSPACE = "workspace"
_EDITOR_ONLY = ("verify", "scope", "symbols", "jobs", "cache")
_DEFAULT_OPTIONS = Options(smoke=True, timeout=DEFAULT_SECONDS)


@dataclass(frozen=True)
class Settings:
    verify: str = ON_TYPE
    scope: str = "openFiles"
    symbols: str = "auto"
    jobs: int = 0
    cache: bool = True
    options: Options = _DEFAULT_OPTIONS

    @property
    def processes(self) -> int:
        """Return the number of worker processes. By default, one core is left for the editor."""
        return self.jobs or max(default_jobs() - 1, 1)

    @property
    def timeout(self) -> float:
        return self.options.timeout

    def with_values(self, values: Mapping[str, Any]) -> "Settings":
        """Return these settings with other values, which must be valid."""
        own = {name: value for name, value in values.items() if name in _EDITOR_ONLY}
        options = {name: value for name, value in values.items() if name not in _EDITOR_ONLY}
        return replace(self, **own, options=updated_options(self.options, options))

    def updated(self, section: Any) -> tuple["Settings", list[str]]:
        """Return these settings with the section's valid values, and a message for each invalid value.

        An unknown name is ignored, since it may be one of the client's own settings.
        """
        if not isinstance(section, Mapping):
            return self, []
        changed = {name: section[name] for name, old in self._values().items() if section.get(name) not in (None, old)}
        if not changed:
            # Most editors send the defaults, and their server can start without pydantic.
            return self, []
        errors = settings_section.errors_in(changed)
        valid = {name: value for name, value in changed.items() if name not in errors}
        return self.with_values(valid), list(errors.values())

    def _values(self) -> dict[str, Any]:
        return {
            **{name: getattr(self, name) for name in _EDITOR_ONLY},
            "timeout": self.options.timeout,
            "memory": self.options.memory,
            **{option.name: self.options.value_of(option) for option in LANGUAGE_SETTINGS},
        }
