"""Gathers the texts that an analysis may need."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from obligato.core.problems import Problem
from obligato.core.project import Project
from obligato.core.prose import listing
from obligato.core.source import Location, Source, Span
from obligato.language import Language
from obligato.registry import LANGUAGES, language_of
from obligato.workspace import files


@dataclass
class Loaded:
    projects: dict[Language, Project] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    sources: dict[str, Source] = field(default_factory=dict)
    """Of every path that a problem or project mentions."""

    def refuse(self, path: str, code: str, message: str, readable: str = "") -> None:
        self.sources[path] = Source(path, readable)
        self.problems.append(Problem(code, Location(path, Span(len(readable), len(readable))), message))


def project_for(language: Language, given: Sequence[str], texts: Mapping[str, str]) -> Project:
    """`texts` has the given files, and any others whose text on disk is out of date."""
    folders = dict.fromkeys(os.path.dirname(path) for path in given)
    nearby = [path for folder in folders for path in files.files_in(folder)]
    nearby += [path for path in texts if os.path.dirname(path) in folders]
    foreign_suffixes = {os.path.splitext(path)[1] for path in given if not language_of(path)}
    sources, companions = {path: Source(path, texts[path]) for path in given}, []
    for path in (path for path in dict.fromkeys(nearby) if path not in sources):
        if language_of(path) is language or os.path.splitext(path)[1] in foreign_suffixes:
            with suppress(files.Unreadable):
                sources[path] = Source(path, texts[path] if path in texts else files.read(path).text)
        else:
            companions.append(path)
    return Project(sources, tuple(given), tuple(companions))


def load(paths: Iterable[str], fallback: Language | None = None) -> Loaded:
    """A folder stands for the models in and below it. `fallback` is for files whose extension does not say."""
    loaded, texts = Loaded(), {}
    given: dict[Language, list[str]] = defaultdict(list)
    extensions = listing([extension for language in LANGUAGES.values() for extension in language.extensions], "or")
    for argument in map(os.path.abspath, paths):
        errors: list[OSError] = []
        found = (
            list(filter(language_of, files.files_below(argument, errors))) if os.path.isdir(argument) else [argument]
        )
        for error in errors:
            loaded.refuse(error.filename, "unreadable", f"cannot read this folder: {error.strerror}")
        if not found and not errors:
            loaded.refuse(argument, "nothing-to-check", f"this folder holds no {extensions} file")
        for path in (path for path in found if path not in texts and path not in loaded.sources):
            try:
                text = files.read(path).text
            except files.Unreadable as error:
                loaded.refuse(path, "unreadable", str(error), error.readable)
                continue
            if language := language_of(path) or fallback:
                texts[path] = text
                given[language].append(path)
            else:
                loaded.refuse(path, "unknown-language", f"this is not a {extensions} file: name its --language")
    for language, members in given.items():
        loaded.projects[language] = project_for(language, members, texts)
        loaded.sources |= loaded.projects[language].sources
    return loaded
