"""Follows names through all the files of a workspace, and renames them."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice

from obligato.core import files
from obligato.core.codes import Code
from obligato.core.edits import Edit
from obligato.core.names import Declaration, Reference, descendants
from obligato.core.project import Options, Project
from obligato.core.source import Location, Source
from obligato.languages.api import Language, names_in
from obligato.languages.registry import language_of
from obligato.project.loading import Disk, project_for

_MOST_FILES_SEEN = 100_000
Group = dict[Location, Reference]
"""A group holds all the references to one thing."""


class Refused(Exception):
    """A rename is not made. The message says why."""


def models_below(folders: Iterable[str]) -> list[str]:
    paths = (path for folder in folders for path in islice(files.files_below(folder, []), _MOST_FILES_SEEN))
    return list(dict.fromkeys(filter(language_of, paths)))


def projects_among(
    language: Language, paths: Iterable[str], texts: Mapping[str, str], options: Options
) -> Iterator[Project]:
    """Yield a project for each folder, since names are resolved differently among files given together."""
    by_folder = defaultdict(list)
    for path in paths:
        by_folder[os.path.dirname(path)].append(path)
    return (project_for(language, given, texts, options) for given in by_folder.values())


def _mentioning(words: Collection[str], paths: Iterable[str], disk: Disk) -> dict[str, str]:
    """Return the texts of the files that may mention one of the words.

    An accent can be written in two ways, or escaped, so any file may have a word with one.
    """
    texts = {path: text for path in paths if (text := disk.text(path)) is not None}
    return {p: text for p, text in texts.items() if any(w in text or w in p or not w.isascii() for w in words)}


def build_reference_index(
    language: Language, home: Project, words: Collection[str], models: Sequence[str], buffers: Mapping[str, str]
) -> "ReferenceIndex":
    """Return an index of the models that mention one of the words, and that could share a file with `home`."""
    own = [path for path in (*home.sources, *models, *buffers) if language_of(path) is language or path in home.given]
    texts = _mentioning(words, dict.fromkeys(own), Disk(buffers))
    projects = projects_among(language, texts, {**buffers, **texts}, home.options)
    return ReferenceIndex(
        language, [home, *(one for one in projects if not one.sources.keys().isdisjoint(home.sources))]
    )


class ReferenceIndex:
    def __init__(self, language: Language, projects: Sequence[Project]) -> None:
        self.language, self.projects = language, projects
        self.analyses = [language.analyse(project) for project in projects]
        self.names = [names_in(language, analysis) for analysis in self.analyses]
        self.sources: dict[str, Source] = {p: s for project in projects[::-1] for p, s in project.sources.items()}

    def _uses_of(self, words: Collection[str]) -> Iterator[tuple[Location, Reference]]:
        for names in self.names:
            for path in names.paths:
                own = (use for use in names.uses(path, self.sources[path].whole) if use.declaration.name in words)
                yield from ((Location(path, use.span), use) for use in own)

    def groups(self, words: Collection[str]) -> list[Group]:
        """Return a group for each thing that has one of the names. All are in the order of the text."""
        uses, leaders = dict[Location, Reference](), dict[Location, Location]()

        def leader(place: Location) -> Location:
            while (above := leaders.setdefault(place, place)) != place:
                leaders[place], place = leaders[above], above
            return place

        for place, use in self._uses_of(words):
            uses.setdefault(place, use)
            for other in (use.declaration, *use.declaration.originals):
                leaders[leader(other.location)] = leader(place)
        groups: dict[Location, Group] = defaultdict(dict)
        for place in sorted(uses):
            groups[leader(place)][place] = uses[place]
        return list(groups.values())

    def group_at(self, place: Location, word: str) -> Group:
        return next((group for group in self.groups([word]) if place in group), {})

    def declarations(self) -> Iterator[Declaration]:
        declared = (one for names in self.names for path in names.paths for one in descendants(names.outline(path)))
        return iter({one.location: one for one in declared}.values())

    def shape(self, words: Collection[str]) -> list[int]:
        """Return, for each reference in turn, the number of its group."""
        numbered = ((place, number) for number, group in enumerate(self.groups(words)) for place in group)
        return [number for _, number in sorted(numbered)]

    def renaming(self, place: Location, old: str, new: str) -> list[Edit]:
        """Return the edits of a rename, if each name still means what it did after them. Raises Refused."""
        group, new = self.group_at(place, old), unicodedata.normalize("NFC", new)
        if reason := next(filter(None, (use.declaration.fixed for use in group.values())), ""):
            raise Refused(f"'{old}' cannot be renamed here: {reason}")
        if special := {old, new}.intersection(self.names[0].reserved):
            raise Refused(f"the name '{min(special)}' has a meaning of its own")
        if not re.fullmatch(r"\w[\w\u0300-\u036f.-]*", new):
            raise Refused(f"'{new}' is not a name")
        edits = [Edit(location, new) for location in group]
        after = ReferenceIndex(self.language, [project.edited(edits) for project in self.projects])
        known = Counter(problem.code for analysis in self.analyses for problem in analysis.problems)
        # A file that is generated from a renamed one is out of date until its own tool writes it again.
        problems = [p for analysis in after.analyses for p in analysis.problems if p.code is not Code.OUT_OF_DATE]
        if added := Counter(problem.code for problem in problems) - known:
            first = min((p for p in problems if p.code in added), key=lambda p: not p.is_error)
            raise Refused(f"'{old}' cannot be called '{new}': {first.message}")
        if after.shape({old, new}) != self.shape({old, new}):
            raise Refused(f"'{new}' is already in use, and the two would be confused")
        return edits
