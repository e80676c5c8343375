"""Validates the editor's settings. It imports pydantic, which is slow, so it is imported on demand."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, ValidationError

from obligato.core.tasks import MOST_JOBS
from obligato.core.validation import error_message
from obligato.project.settings_file import CheckSettings


class _EditorSettings(CheckSettings):  # type: ignore[misc, valid-type]
    verify: Literal["onType", "onSave", "onDemand"] = "onType"
    scope: Literal["workspace", "openFiles"] = "openFiles"
    symbols: Literal["auto", "unicode", "ascii"] = "auto"
    jobs: int = Field(default=0, ge=0, le=MOST_JOBS)
    cache: bool = True


def errors_in(values: Mapping[str, Any]) -> dict[str, str]:
    """Return a message for each invalid value, by the name of its setting."""
    try:
        _EditorSettings.model_validate(values)
    except ValidationError as failure:
        return {str(error["loc"][0]): error_message(_EditorSettings, error) for error in failure.errors()}
    return {}
