"""Declares what obligato.toml may hold. `make docs` generates schemas/obligato.schema.json from this.

It imports pydantic, which is slow, so it is imported only when there are settings to read.
"""

from functools import lru_cache
from typing import Any, Literal

from pydantic import Field, create_model

from obligato.core.project import MOST_MEGABYTES, MOST_SECONDS, LanguageOption, Options
from obligato.core.settings import parse_settings
from obligato.core.source import Source
from obligato.core.tasks import DEFAULT_SECONDS
from obligato.core.validation import Table, validate
from obligato.languages.api import SectionOwner
from obligato.languages.registry import LANGUAGE_SETTINGS, LANGUAGES


class _CommonCheckSettings(Table):
    timeout: float = Field(default=DEFAULT_SECONDS, gt=0, le=MOST_SECONDS, description="Seconds for one check.")
    memory: int = Field(
        default=Options.memory,
        gt=0,
        le=MOST_MEGABYTES,
        description="Megabytes for the states of one search. A worker is capped at twice this, and at least 1024.",
    )


def _field_for(option: LanguageOption[Any]) -> Any:
    annotation = Literal[option.choices] if option.choices else type(option.default)
    return annotation, Field(default=option.default, description=f"{option.description}.")


CheckSettings = create_model(
    "CheckSettings",
    __base__=_CommonCheckSettings,
    __doc__="How models are verified. Command-line flags win over these, and these over the editor's settings.",
    **{option.name: _field_for(option) for option in LANGUAGE_SETTINGS},
)


class _CommonSettings(Table):
    version: Literal[1] = Field(default=1, description="The version of this file's format.")
    check: CheckSettings = Field(default_factory=CheckSettings)  # type: ignore[valid-type]


def _language_sections() -> dict[str, Any]:
    owners = {name: language for name, language in LANGUAGES.items() if isinstance(language, SectionOwner)}
    sections = {name: language.settings_section() for name, language in owners.items()}
    return {name: (section, Field(default_factory=section)) for name, section in sections.items()}


SettingsFile = create_model(
    "SettingsFile",
    __base__=_CommonSettings,
    __doc__="The settings of the models in this folder and below it.",
    **_language_sections(),
)


@lru_cache(maxsize=256)
def read_settings(source: Source) -> _CommonSettings:
    """Parse and validate a whole settings file. Raises BadSettings."""
    return validate(SettingsFile, parse_settings(source), source)


def check_settings_in(source: Source) -> dict[str, Any]:
    """Return the settings that the file gives under `[check]`, by name. Raises BadSettings."""
    check: Table = read_settings(source).check
    return check.model_dump(exclude_unset=True)
