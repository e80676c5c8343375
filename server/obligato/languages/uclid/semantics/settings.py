"""Reads the models that obligato.toml names, and writes an entry for a new one."""

import json
import os
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

from obligato.core.edits import Edit
from obligato.core.settings import FORMAT_VERSION, BadSettings, read_settings
from obligato.core.source import Location, Source, Span

_KEYS: dict[str, type] = {"files": list, "main": str, "infer-modifies": bool}


class Model(NamedTuple):
    """The files that are checked together, and how."""

    files: tuple[str, ...]
    """The files are in order, and the last is the root."""
    main: str = ""
    infer_modifies: bool = False
    only: frozenset[str] | None = None
    """These are the modules to take from the files before the root. None takes all."""


def models_in(source: Source) -> list[Model]:
    """Return the models that a settings file names, or raise BadSettings."""
    section = read_settings(source).get("uclid", {})
    entries = section.get("model", []) if isinstance(section, dict) and section.keys() <= {"model"} else None
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise BadSettings(source, "expected [[uclid.model]] before each model", "uclid")
    return [_model_of(source, entry) for entry in entries]


def _model_of(source: Source, entry: dict[str, Any]) -> Model:
    for key, value in entry.items():
        if not isinstance(value, _KEYS.get(key, ())):
            usage = 'files = ["a.ucl", "b.ucl"], main = "name" or infer-modifies = true'
            raise BadSettings(source, f"'{key}' is not understood: expected {usage}", key)
    names = entry.get("files")
    if not names or not all(isinstance(name, str) for name in names):
        raise BadSettings(source, 'each model needs files = ["a.ucl", "b.ucl"]', "[[uclid.model]]")
    folder = os.path.dirname(source.path)
    files = (os.path.normpath(os.path.join(folder, name.replace("\\", "/"))) for name in names)
    return Model(tuple(dict.fromkeys(files)), entry.get("main", ""), entry.get("infer-modifies", False))


def relative(path: str, folder: str) -> str:
    return PurePath(os.path.relpath(path, folder)).as_posix()


def entry_for(source: Source, files: Sequence[str]) -> Edit:
    """Return the edit that appends a model with these files to the settings file."""
    names = json.dumps([relative(path, os.path.dirname(source.path)) for path in files], ensure_ascii=False)
    opening = ""
    if not source.text:
        opening = f"version = {FORMAT_VERSION}\n"
    elif not source.text.endswith("\n"):
        opening = "\n"
    text = f"{opening}\n[[uclid.model]]\nfiles = {names}\n".replace("\n", source.newline)
    return Edit(Location(source.path, Span(len(source.text), len(source.text))), text)
