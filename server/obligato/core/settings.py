"""Reads obligato.toml, by its schema. A language reads its own section."""

import json
import os
import re
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from pathlib import PurePath
from typing import Any

from obligato.core.codes import Code
from obligato.core.messages import listing
from obligato.core.problems import Note, Problem
from obligato.core.project import SETTINGS
from obligato.core.resources import read_resource
from obligato.core.source import Location, Source, Span

FORMAT_VERSION = 1
Rules = Mapping[str, Mapping[str, Any]]


class BadSettings(Exception):
    def __init__(self, source: Source, message: str, near: str = "", offset: int = 0) -> None:
        uses = re.finditer(rf"#.*|({re.escape(near)})", source.text)
        start = next((use.start() for use in uses if use[1]), 0) if near else offset
        self.note = Note(Location(source.path, Span(start, start + len(near))), message)

    def shown_in(self, path: str) -> Problem:
        """Return the error as a problem in a model, since no editor asks this server about the settings file."""
        message = f"{SETTINGS} has an error: {self.note.message}"
        return Problem(Code.SETTINGS, Location(path, Span(0, 0)), message, related=(self.note,))


def settings_near(path: str) -> list[str]:
    """Return where the settings for a file may be, nearest first. Those outside its repository do not count."""
    places = []
    for folder in (folder for folder in PurePath(path).parents if folder.is_absolute()):
        places.append(str(folder / SETTINGS))
        if os.path.lexists(folder / ".git"):
            break
    return places


@cache
def sections() -> Rules:
    rules: Rules = json.loads(read_resource("schemas", "obligato.schema.json"))["properties"]
    return rules


def check_rules() -> Rules:
    rules: Rules = sections()["check"]["properties"]
    return rules


def unknown(name: str, known: Rules) -> str:
    similar = get_close_matches(name, known, 1)
    advice = f"did you mean '{similar[0]}'?" if similar else f"expected {listing(map(repr, known), 'or')}"
    return f"there is no setting '{name}': {advice}"


def fault_in(name: str, value: object, rules: Rules) -> str:
    """Return what is wrong with the value of a setting, or nothing if it is sound."""
    if not (rule := rules.get(name)):
        return unknown(name, rules)
    if "enum" in rule:
        return "" if value in rule["enum"] else f"'{name}' must be {listing(map(json.dumps, rule['enum']), 'or')}"
    if rule["type"] == "boolean":
        return "" if isinstance(value, bool) else f"'{name}' must be true or false"
    is_whole, floor = rule["type"] == "integer", rule["exclusiveMinimum"]
    is_number = isinstance(value, int if is_whole else int | float) and not isinstance(value, bool)
    if is_number and floor < value <= rule["maximum"]:
        return ""
    noun = "a whole number" if is_whole else "a number"
    return f"'{name}' must be {noun} above {floor}, and up to {rule['maximum']}"


def read_settings(source: Source) -> dict[str, Any]:
    """Parse the file, and check its `[check]` section. Raises BadSettings."""
    import tomllib

    try:
        settings = tomllib.loads(source.text)
    except (ValueError, RecursionError) as error:
        line = re.search(r"line (\d+)", str(error))
        offset = source.line_starts[min(int(line[1]), len(source.line_starts)) - 1] if line else len(source.text)
        raise BadSettings(source, f"this is not TOML: {error}", offset=offset) from None
    if (version := settings.get("version", FORMAT_VERSION)) != FORMAT_VERSION:
        message = f"this has format version {version!r}, and this Obligato reads {FORMAT_VERSION}"
        raise BadSettings(source, message, "version")
    for name in sorted(settings.keys() - sections().keys()):
        message = f"'{name}' belongs under [check]" if name in check_rules() else unknown(name, sections())
        raise BadSettings(source, message, name)
    if not isinstance(chosen := settings.get("check", {}), dict):
        raise BadSettings(source, "expected [check] on a line of its own, before its settings", "check")
    for name, value in chosen.items():
        if message := fault_in(name, value, check_rules()):
            raise BadSettings(source, message, name)
    return settings
