"""Fills the templates in `prompts/`."""

from collections.abc import Iterable
from string import Template

from obligato.core.resources import read_resource


def prompt(template: str, /, **values: object) -> str:
    return Template(read_resource("prompts", f"{template}.md")).substitute(values).strip()


def bullets(items: Iterable[object]) -> str:
    return "\n".join("- " + str(item).replace("\n", "\n  ") for item in items) or "(none)"
