"""Finds the files that must be checked again when a fix or an LLM's draft edits some files.

It follows the names of the components that each file refines, sees or extends, in the texts that the project holds.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os.path import dirname

from obligato.core.memo import Cache
from obligato.core.project import Project
from obligato.core.source import Source
from obligato.languages.eventb.syntax.reader import read_file


def with_dependents(project: Project, paths: Sequence[str], models: Mapping[str, Source], cache: Cache) -> Project:
    """Return the project in which the given files are `paths` and all of the `models` that depend on them.

    `models` has the project's sources, without those that are read only for their proofs. A file in another folder
    that one of the given files needs is given too.
    """
    given = list(paths)
    for path in given:  # The list grows, so that indirect dependents are found too.
        names = _defined_names(project, path, cache)
        for other, source in models.items():
            # A file that does not contain any of the names need not be parsed. Names are normalised, so one that is
            # not ASCII may be spelled differently in the text.
            if other in given or not any(not name.isascii() or name in source.text for name in names):
                continue
            if names & (_linked_names(project, other, cache) - _defined_names(project, other, cache)):
                given.append(other)

    # A component in another folder is found only if its file is given.
    needed = list(given)
    for path in needed:
        in_folder = [other for other in models if dirname(other) == dirname(path)]
        for name in _linked_names(project, path, cache):
            searched = (*in_folder, *project.named_in_run)
            candidates = [other for other in searched if name in project.sources[other].text or name in other]
            defining = next((other for other in candidates if name in _defined_names(project, other, cache)), path)
            if defining not in needed:
                needed.append(defining)
            if defining not in given and defining not in in_folder:
                given.append(defining)
    return replace(project, given=tuple(given))


def _defined_names(project: Project, path: str, cache: Cache) -> set[str]:
    return {component.name.text for component in read_file(project.sources[path], cache).components}


def _linked_names(project: Project, path: str, cache: Cache) -> set[str]:
    """Return the names of the components that those in the file refine, see or extend."""
    components = read_file(project.sources[path], cache).components
    return {link.text for component in components for link in (*component.refines, *component.contexts)}
