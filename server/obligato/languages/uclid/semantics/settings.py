"""Reads the models that obligato.toml names, and writes an entry for a new one."""

import json
import os
from collections.abc import Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING, NamedTuple

from obligato.core.edits import Edit
from obligato.core.lazy import lazy_module
from obligato.core.settings import FORMAT_VERSION
from obligato.core.source import Location, Source, Span

if TYPE_CHECKING:
    from obligato.languages.uclid.semantics import settings_section
else:
    settings_section = lazy_module("obligato.languages.uclid.semantics.settings_section")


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
    folder = os.path.dirname(source.path)
    models = []
    for entry in settings_section.read_section(source).model:
        files = (os.path.normpath(os.path.join(folder, name.replace("\\", "/"))) for name in entry.files)
        models.append(Model(tuple(dict.fromkeys(files)), entry.main, entry.infer_modifies))
    return models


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
