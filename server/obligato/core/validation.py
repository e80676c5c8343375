"""Validates tables of settings with pydantic, and words its errors for users.

pydantic is slow to import, so this module and those that build on it are imported only when there are settings to read.
"""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from obligato.core.messages import listing
from obligato.core.settings import BadSettings, locate
from obligato.core.source import Source

_REQUIREMENTS = {
    "bool_type": "must be true or false",
    "finite_number": "must be a finite number",
    "float_type": "must be a number",
    "greater_than": "must be a number above {gt:.0f}",
    "greater_than_equal": "must be at least {ge:.0f}",
    "int_type": "must be a whole number",
    "less_than_equal": "must be at most {le:.0f}",
    "list_type": "must be a list",
    "literal_error": "must be {expected}",
    "missing": "is missing",
    "string_type": "must be text in quotes",
    "too_short": "must not be empty",
}


class Table(BaseModel):
    """A table of settings refuses unknown names, and converts no value to another type."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)


SomeTable = TypeVar("SomeTable", bound=Table)


def validate(table: type[SomeTable], values: Mapping[str, Any], source: Source) -> SomeTable:
    """Validate the values that were parsed from the source. Raises BadSettings, at the place of the first error."""
    try:
        return table.model_validate(values)
    except ValidationError as failure:
        # A misspelt name also makes the right one missing, and is the better thing to report.
        error = min(failure.errors(), key=lambda error: error["type"] == "missing")
        raise BadSettings(source, error_message(table, error), locate(source, error["loc"])) from None


def error_message(table: type[Table], error: ErrorDetails) -> str:
    """Say what is wrong with a setting. The message never quotes the value, which may be a secret."""
    keys = [key for key in error["loc"] if isinstance(key, str)]
    is_item = isinstance(error["loc"][-1], int)
    if error["type"] == "extra_forbidden":
        return _unknown_name_message(table, keys)
    if error["type"] in ("model_type", "list_type") and _table_at(table, keys):
        header = f"[[{'.'.join(keys)}]]" if is_item or error["type"] == "list_type" else f"[{'.'.join(keys)}]"
        return f"expected {header} on a line of its own, before its settings"
    subject = f"each item of '{keys[-1]}'" if is_item else f"'{keys[-1]}'"
    if requirement := _REQUIREMENTS.get(error["type"]):
        return f"{subject} {requirement.format_map(error.get('ctx', {}))}"
    return f"{subject} is not valid: {error['msg']}"


def _unknown_name_message(table: type[Table], keys: Sequence[str]) -> str:
    *parents, name = keys
    known = _names_in(_table_at(table, parents))
    for section in known:
        if name in _names_in(_table_at(table, [*parents, section])):
            return f"'{name}' belongs under [{'.'.join([*parents, section])}]"
    similar = get_close_matches(name, known, 1)
    advice = f"did you mean '{similar[0]}'?" if similar else f"expected {listing(map(repr, known), 'or')}"
    return f"there is no setting '{name}': {advice}"


def _names_in(table: type[Table] | None) -> dict[str, Any]:
    """Return the type of each setting of the table, by the name that users write."""
    return {field.alias or name: field.annotation for name, field in table.model_fields.items()} if table else {}


def _table_at(table: type[Table] | None, keys: Sequence[str]) -> type[Table] | None:
    """Return the table that the keys lead to, also if they lead to a list of such tables."""
    for key in keys:
        annotation = _names_in(table).get(key)
        types = get_args(annotation) or [annotation]
        table = next((each for each in types if isinstance(each, type) and issubclass(each, Table)), None)
    return table
