"""Declares the section `[uclid]` of obligato.toml. It imports pydantic, which is slow, so it is imported on demand."""

from functools import lru_cache

from pydantic import Field

from obligato.core.settings import parse_settings
from obligato.core.source import Source
from obligato.core.validation import Table, validate


class UclidModel(Table):
    """Files that form one model."""

    files: list[str] = Field(min_length=1, description="The files in order, relative to this file.")
    main: str = Field(default="", description="The main module.")
    infer_modifies: bool = Field(default=False, alias="infer-modifies", description="Infer 'modifies' clauses.")


class UclidSettings(Table):
    """The settings of UCLID5."""

    model: list[UclidModel] = Field(default_factory=list)


class _SettingsFile(Table, extra="ignore"):
    uclid: UclidSettings = Field(default_factory=UclidSettings)


@lru_cache(maxsize=256)
def read_section(source: Source) -> UclidSettings:
    """Return the section of a settings file. Raises BadSettings."""
    return validate(_SettingsFile, parse_settings(source), source).uclid
