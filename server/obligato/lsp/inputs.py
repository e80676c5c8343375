"""Says which files and folders the results of an analysis rest on."""

import os
from dataclasses import dataclass
from functools import cached_property

from obligato.core.project import Project
from obligato.languages.registry import language_of


def names_of(path: str) -> set[str]:
    """Return the path, and the one that its links lead to."""
    return {path, os.path.realpath(path)}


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

    def has_entry(self, names: set[str]) -> bool:
        """Return whether it matters that a file or folder with these names has come, gone or changed on disk."""
        if self.has_file(names) or not names.isdisjoint(self._enclosing_folders):
            return True
        return any(language_of(name) and os.path.dirname(name) in self.folders for name in names)

    @cached_property
    def _enclosing_folders(self) -> set[str]:
        """Return the folders with any input in or below them. When a folder moves, editors report only the folder."""
        enclosing = set[str]()
        for folder in {*self.folders, *map(os.path.dirname, self.files_read | self.files_missed)}:
            while folder not in enclosing:
                enclosing.add(folder)
                folder = os.path.dirname(folder)
        return enclosing
