"""Declares what obligato.toml may hold. `make docs` generates schemas/obligato.schema.json from this.

It imports pydantic, which is slow, so it is imported only when there are settings to read.
"""

from difflib import get_close_matches
from functools import lru_cache
from typing import Any, Literal

from pydantic import Field, create_model

from obligato.core.messages import listing, shortened
from obligato.core.project import MOST_MEGABYTES, MOST_SECONDS, LanguageOption, Options
from obligato.core.repair_rules import RepairRule
from obligato.core.settings import BadSettings, locate, parse_settings
from obligato.core.source import Source
from obligato.core.tasks import DEFAULT_SECONDS
from obligato.core.validation import Table, validate
from obligato.languages.api import SectionOwner
from obligato.languages.registry import LANGUAGE_SETTINGS, LANGUAGES
from obligato.repair.repairer import Repairer
from obligato.repair.rule_format import WrittenRule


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


class ProjectRule(WrittenRule):
    """A project's own rule says how to search for a fix. It is followed before the built-in rules."""

    language: str = Field(description="The language of the models that it is for, as --language spells it.")


class _CommonSettings(Table):
    version: Literal[1] = Field(default=1, description="The version of this file's format.")
    check: CheckSettings = Field(default_factory=CheckSettings)  # type: ignore[valid-type]
    rule: list[ProjectRule] = Field(default=[], description="The project's own repair rules.")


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
def _read_settings(source: Source) -> _CommonSettings:
    """Parse and validate a whole settings file. Raises BadSettings."""
    settings = validate(SettingsFile, parse_settings(source), source)
    for index, rule in enumerate(settings.rule):
        _refuse_unknown_names(rule, index, source)
    return settings


def _refuse_unknown_names(rule: ProjectRule, index: int, source: Source) -> None:
    repairers = {name: language for name, language in LANGUAGES.items() if isinstance(language, Repairer)}
    if rule.language not in repairers:
        message = f"'language' must be {listing(map(repr, repairers), 'or')}"
        raise BadSettings(source, message, locate(source, ["rule", index, "language"]))
    known = [function.name_in_rules() for function in repairers[rule.language].functions()]
    for name in (*rule.functions, *rule.when.tried, *rule.when.applied, *rule.unless.tried, *rule.unless.applied):
        if name not in known:
            similar = get_close_matches(name, known, 1)
            advice = f": did you mean '{similar[0]}'?" if similar else ""
            message = f"{rule.language} has no function '{shortened(name)}'{advice}"
            raise BadSettings(source, message, locate(source, ["rule", index, name]))


def repair_rules_in(source: Source) -> tuple[RepairRule, ...]:
    """Return the file's own rules, in the order written. Raises BadSettings."""
    return tuple(rule.for_language(rule.language) for rule in _read_settings(source).rule)


def check_settings_in(source: Source) -> dict[str, Any]:
    """Return the settings that the file gives under `[check]`, by name. Raises BadSettings."""
    check: Table = _read_settings(source).check
    return check.model_dump(exclude_unset=True)
