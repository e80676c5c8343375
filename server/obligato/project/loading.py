"""Gathers the texts that an analysis may need."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from obligato.core import files
from obligato.core.codes import Code
from obligato.core.lazy import lazy_module
from obligato.core.messages import listing
from obligato.core.problems import Problem
from obligato.core.project import Options, Project
from obligato.core.settings import BadSettings, settings_near
from obligato.core.source import Location, Source, Span
from obligato.languages.api import Includer, Language
from obligato.languages.registry import LANGUAGES, language_of, updated_options
from obligato.project.folders import FolderContents, SkippedFile, search_folder

if TYPE_CHECKING:
    from obligato.project import settings_file
else:
    # A run with no settings file does not pay for importing pydantic.
    settings_file = lazy_module("obligato.project.settings_file")


@dataclass
class Loaded:
    projects: list[tuple[Language, Project]] = field(default_factory=list)
    """There is one for each language, and more if the settings of its files differ."""
    problems: list[Problem] = field(default_factory=list)
    sources: dict[str, Source] = field(default_factory=dict)
    """This has the text of every path that a problem or a project mentions."""

    skipped: list[SkippedFile] = field(default_factory=list)

    def refuse(self, path: str, code: Code, message: str, readable: str = "") -> None:
        self.sources[path] = Source(path, readable)
        self.problems.append(Problem(code, Location(path, Span(len(readable), len(readable))), message))


@dataclass(frozen=True)
class Disk:
    texts: Mapping[str, str]
    """These are the given files, and any others whose stored text is out of date."""
    missing_files: set[str] = field(default_factory=set, compare=False)
    searched_folders: set[str] = field(default_factory=set, compare=False)
    """These two note what has been asked for, since a file that appears there later may change the answer."""

    @cached_property
    def _texts_by_real_path(self) -> dict[str, str]:
        return {os.path.realpath(path): text for path, text in self.texts.items()}

    def text(self, path: str) -> str | None:
        if path in self.texts:
            return self.texts[path]
        # An open buffer wins under whichever name its file is reached.
        with suppress(files.Unreadable, ValueError):
            buffered = self._texts_by_real_path.get(os.path.realpath(path)) if os.path.exists(path) else None
            return files.read(path).text if buffered is None else buffered
        self.missing_files.add(path)
        return None

    def files_in(self, folder: str) -> list[str]:
        self.searched_folders.add(folder)
        return list(dict.fromkeys([*files.files_in(folder), *(p for p in self.texts if os.path.dirname(p) == folder)]))


def _with_settings(options: Options, path: str, disk: Disk) -> Options:
    """Return the options with those of each obligato.toml above the file. The nearest wins. Raises BadSettings."""
    if options.together:
        return options
    for name in reversed(settings_near(path)):
        if (text := disk.text(name)) is not None:
            source = Source(name, text)
            chosen, rules = settings_file.check_settings_in(source), settings_file.repair_rules_in(source)
            options = replace(options, repair_rules=(*rules, *options.repair_rules))
            options = updated_options(options, {key: chosen[key] for key in chosen.keys() - options.set_by_flags})
        elif os.path.isfile(name):
            raise BadSettings(Source(name, ""), "it cannot be read as text")
    return options


def project_for(
    language: Language,
    given: Sequence[str],
    texts: Mapping[str, str],
    options: Options,
    given_elsewhere: Sequence[str] = (),
) -> Project:
    """Return a project of the given files, with their neighbours, what they include, and their settings."""
    disk, sources = Disk(texts), {path: Source(path, texts[path]) for path in given}
    if options.together:
        return Project(sources, tuple(given), options=options)
    nearby = [path for folder in dict.fromkeys(map(os.path.dirname, given)) for path in disk.files_in(folder)]
    foreign_suffixes = {os.path.splitext(path)[1] for path in given if not language_of(path)}
    models = [path for path in nearby if language_of(path) is language or os.path.splitext(path)[1] in foreign_suffixes]
    included = language.dependency_files([*given, *given_elsewhere], disk) if isinstance(language, Includer) else ()
    for path in dict.fromkeys([*models, *given_elsewhere, *included]):
        if path not in sources and (text := disk.text(path)) is not None:
            sources[path] = Source(path, text)
    chosen, problems, settings_made = [], [], dict[str, frozenset[str]]()
    for path in {os.path.dirname(path): path for path in reversed(given)}.values():
        try:
            chosen.append(_with_settings(options, path, disk))
            for name in settings_near(path):
                if (text := disk.text(name)) is not None:
                    settings_made[name] = frozenset(settings_file.check_settings_in(Source(name, text)))
        except BadSettings as error:
            problems.append(error.shown_in(path))
            name = error.note.location.path
            sources[name] = Source(name, disk.text(name) or "")
    companions = tuple(path for path in nearby if path not in sources)
    return Project(
        sources,
        tuple(given),
        companions,
        chosen[0] if chosen else options,
        tuple(problems),
        tuple(given_elsewhere),
        tuple(settings_made),
        settings_made,
        frozenset(disk.missing_files),
        frozenset(disk.searched_folders),
    )


def _is_named(path: str, given: Iterable[str]) -> bool:
    """Return whether another argument has named a file or folder that the walk passed over."""
    return any(other == path or other.startswith(path + os.sep) for other in given)


def load(
    paths: Iterable[str], options: Options, fallback: Language | None = None, follows_links: bool = True
) -> Loaded:
    """Load the models at the paths, and those in and below a folder. `fallback` is for unknown extensions."""
    loaded, texts = Loaded(), {}
    given: dict[tuple[Language, Options], list[str]] = defaultdict(list)
    extensions = listing([extension for language in LANGUAGES.values() for extension in language.extensions], "or")
    for argument in map(os.path.abspath, paths):
        contents = search_folder(argument, follows_links) if os.path.isdir(argument) else FolderContents([argument])
        models, errors = contents.models, contents.errors
        loaded.skipped += contents.skipped
        for error in errors:
            loaded.refuse(error.filename, Code.UNREADABLE, f"cannot read this folder: {error.strerror}")
        if not models and not errors:
            loaded.refuse(argument, Code.NOTHING_TO_CHECK, f"this folder holds no {extensions} file")
        for path in (path for path in models if path not in texts and path not in loaded.sources):
            try:
                text = files.read(path).text
            except files.Unreadable as error:
                loaded.refuse(path, Code.UNREADABLE, str(error), error.readable)
                continue
            if language := language_of(path) or fallback:
                texts[path] = text
                own = options
                with suppress(BadSettings):
                    own = _with_settings(options, path, Disk({}))
                given[language, own].append(path)
            else:
                loaded.refuse(path, Code.UNKNOWN_LANGUAGE, f"this is not a {extensions} file: name its --language")
    for (language, _), members in given.items():
        others = [p for (other, _), paths in given.items() if other is language and paths is not members for p in paths]
        loaded.projects.append((language, project := project_for(language, members, texts, options, others)))
        loaded.sources |= project.sources
    loaded.skipped = [skipped for skipped in dict.fromkeys(loaded.skipped) if not _is_named(skipped.path, texts)]
    return loaded
