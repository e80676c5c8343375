"""Says which files and folders the results of an analysis rest on."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from obligato.core.project import Project
from obligato.languages.registry import language_of


def names_of(path: str) -> set[str]:
    """Return the path, and the one that its links lead to."""
    return {path, os.path.realpath(path)}


class Entries:
    """Holds some files or folders that have come, gone or changed. A switch of branch may bring thousands."""

    def __init__(self, paths: Iterable[str] = ()) -> None:
        self.names = {name for path in paths for name in names_of(path)}
        self.folders_of_models = {os.path.dirname(name) for name in self.names if language_of(name)}

    def add(self, other: "Entries") -> None:
        self.names |= other.names
        self.folders_of_models |= other.folders_of_models


@dataclass(frozen=True)
class Inputs:
    """Holds each path under both of its `names_of`."""

    files_read: frozenset[str]
    files_missed: frozenset[str]
    """These were looked for, and could not be read."""
    folders: frozenset[str]
    """These were searched for models."""

    @staticmethod
    def of(project: Project) -> "Inputs":
        kinds = ([*project.sources, *project.settings_files], project.missing_files, project.searched_folders)
        return Inputs(*(frozenset(name for path in paths for name in names_of(path)) for paths in kinds))

    def has_file(self, names: set[str]) -> bool:
        """Return whether the text of the file with these names matters."""
        return not names.isdisjoint(self.files_read) or not names.isdisjoint(self.files_missed)

    def has_entry(self, entries: Entries) -> bool:
        """Return whether it matters that one of the entries has come, gone or changed."""
        return (
            self.has_file(entries.names)
            or not entries.names.isdisjoint(self._enclosing_folders)
            or not entries.folders_of_models.isdisjoint(self.folders)
        )

    @cached_property
    def _enclosing_folders(self) -> set[str]:
        """Return the folders with any input in or below them. When a folder moves, editors report only the folder."""
        enclosing = set[str]()
        for folder in {*self.folders, *map(os.path.dirname, self.files_read | self.files_missed)}:
            while folder not in enclosing:
                enclosing.add(folder)
                folder = os.path.dirname(folder)
        return enclosing
