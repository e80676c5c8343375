"""The texts that one analysis may read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from obligato.core.edits import Edit, apply_edits
from obligato.core.source import Source


@dataclass(frozen=True)
class Project:
    sources: Mapping[str, Source]
    """By path: the given files, and their neighbours in the same language."""
    given: tuple[str, ...]
    """The files to report on."""
    companions: tuple[str, ...] = ()
    """The paths of the other files in their folders, which are not read."""

    def edited(self, edits: Iterable[Edit]) -> "Project":
        edits = list(edits)
        return replace(self, sources={path: apply_edits(source, edits) for path, source in self.sources.items()})
