"""Finds the files that must be checked again when a fix or an LLM's draft edits some files.

It follows the names of the components that each file refines, sees or extends, in the texts that the project holds.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from os.path import basename, dirname

from obligato.core.memo import Cache
from obligato.core.project import Project
from obligato.core.source import Source
from obligato.languages.eventb.syntax.reader import read_file

_WORD = re.compile("[A-Za-z0-9_]+")


def with_dependents(project: Project, paths: Sequence[str], models: Mapping[str, Source], cache: Cache) -> Project:
    """Return the project in which the given files are `paths` and all of the `models` that depend on them.

    `models` has the project's sources, without those that are read only for their proofs. A file in another folder
    that one of the given files needs is given too.
    """
    index = _Index(project, models, cache)
    given = dict.fromkeys(paths)
    pending = deque(given)
    while pending:
        for other in index.users_of(pending.popleft()):
            if other not in given:
                given[other] = None
                pending.append(other)

    # A component in another folder is found only if its file is given.
    needed, pending = set(given), deque(given)
    while pending:
        path = pending.popleft()
        for defining in index.needed_by(path):
            if defining not in needed:
                needed.add(defining)
                pending.append(defining)
            if dirname(defining) != dirname(path):
                given[defining] = None
    return replace(project, given=tuple(given))


class _Index:
    """Lists the files by the words in them, so that only those which mention a name are parsed for it."""

    def __init__(self, project: Project, models: Mapping[str, Source], cache: Cache) -> None:
        self._sources, self._cache, self._named_in_run = project.sources, cache, set(project.named_in_run)
        self._mentioning: dict[str, list[str]] = defaultdict(list)
        self._homes: dict[str, list[str]] = {}
        self._order = {path: number for number, path in enumerate(models)}
        for path, source in models.items():
            for word in _words_in(source):
                self._mentioning[word].append(path)

    def _candidates(self, name: str) -> Iterable[str]:
        """Return the files that may have the name. One with other characters may be spelt differently in a text."""
        words = _WORD.findall(name)
        if not name.isascii() or not words:
            return self._order
        return min((self._mentioning.get(word, []) for word in words), key=len)

    def _defined(self, path: str) -> set[str]:
        return {component.name.text for component in read_file(self._sources[path], self._cache).components}

    def _linked(self, path: str) -> list[str]:
        """Return the names that the file refines, sees or extends, and does not define."""
        components, defined = read_file(self._sources[path], self._cache).components, self._defined(path)
        links = (link.text for component in components for link in (*component.refines, *component.contexts))
        return [name for name in dict.fromkeys(links) if name not in defined]

    def users_of(self, path: str) -> list[str]:
        names = self._defined(path)
        candidates = {other for name in names for other in self._candidates(name)}
        return sorted(
            (other for other in candidates if not names.isdisjoint(self._linked(other))), key=self._order.__getitem__
        )

    def needed_by(self, path: str) -> Iterator[str]:
        for name in self._linked(path):
            if name not in self._homes:
                self._homes[name] = [other for other in self._candidates(name) if name in self._defined(other)]
            beside = [other for other in self._homes[name] if dirname(other) == dirname(path)]
            yield from (beside or [other for other in self._homes[name] if other in self._named_in_run])[:1]


def _words_in(source: Source) -> frozenset[str]:
    """Return the words of the text and of the file's name, which is that of a component in XML."""
    return frozenset(_WORD.findall(f"{basename(source.path)} {source.text}"))
