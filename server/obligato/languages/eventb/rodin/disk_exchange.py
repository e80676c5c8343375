"""Carries out an import or an export on the disk."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import NamedTuple

from obligato.core import files
from obligato.core.messages import listing
from obligato.core.source import Source
from obligato.languages.eventb.rodin.disk_projects import BadFile, paths_below, projects_at, read_source
from obligato.languages.eventb.rodin.exchange import (
    TEXT_EXTENSIONS,
    Export,
    Import,
    Plan,
    RodinProject,
    Texts,
    place_of,
)
from obligato.languages.eventb.rodin.record import RECORD_NAME, BadRecord, read_record, record_beside
from obligato.languages.eventb.rodin.xml_writer import project_file
from obligato.languages.eventb.syntax.reader import XML_EXTENSIONS


class Outcome(NamedTuple):
    plan: Plan
    sources: Mapping[str, Source]
    """As they were before."""
    folder: str


def import_projects(path: str, output: str, force: bool) -> Iterator[Outcome]:
    """Each of several projects gets a folder of its own. Raises BadFile."""
    projects, output = projects_at(os.path.abspath(path)), os.path.abspath(output)
    root = os.path.commonpath([project.folder for project in projects])
    for project in projects:
        folder = os.path.normpath(os.path.join(output, os.path.relpath(project.folder, root)))
        present = paths_in(folder)
        if any(other.lower().endswith(XML_EXTENSIONS) for other in present):
            raise BadFile(folder, "this folder holds a Rodin project, so the text needs another")
        below = [other for home in homes_below(folder, project) for other in paths_in(home)]
        texts = read_texts(list(filter(is_text, [*present, *below])), [os.path.join(folder, RECORD_NAME)])
        plan = Import(texts, project, force).planned(folder, map(os.path.basename, present))
        yield carried_out(plan, texts, project, folder)


def export_texts(paths: Sequence[str], output: str, force: bool) -> Outcome:
    """Raises BadFile."""
    given = list(dict.fromkeys(found for path in paths for found in texts_at(os.path.abspath(path))))
    texts, folder = read_texts(given, []), os.path.abspath(output)
    if any(os.path.realpath(os.path.dirname(path)) == os.path.realpath(folder) for path in given):
        raise BadFile(folder, "this folder holds the text, so the Rodin project needs another")
    components = [path for path in paths_in(folder) if path.lower().endswith(XML_EXTENSIONS)]
    project = RodinProject(folder, {path: read_source(path) for path in components})
    plan = Export(texts, project, force).planned()
    if not plan.components and not plan.errors:
        raise BadFile(given[0], "there is no context or machine to export")
    if not components and not os.path.lexists(description := os.path.join(folder, ".project")):
        plan.models[description] = project_file(os.path.basename(folder))
    return carried_out(plan, texts, project, folder)


def is_text(path: str) -> bool:
    return path.lower().endswith(TEXT_EXTENSIONS)


def paths_in(folder: str) -> list[str]:
    if os.path.lexists(folder) and not (os.path.isdir(folder) and os.access(folder, os.R_OK)):
        raise BadFile(folder, "this is not a folder that can be read")
    return files.files_in(folder)


def texts_at(path: str) -> list[str]:
    extensions = listing(TEXT_EXTENSIONS, "or")
    if not os.path.isdir(path):
        if os.path.exists(path) and not is_text(path):
            raise BadFile(path, f"this is not a {extensions} file")
        return [path]
    if not (found := list(filter(is_text, paths_below(path)))):
        raise BadFile(path, f"this folder holds no {extensions} file")
    return found


def homes_below(folder: str, project: RodinProject) -> Iterator[str]:
    """The folders further down whose text has been exchanged with this very project."""
    for path in files.files_below(folder, []):
        if os.path.basename(path) == RECORD_NAME and (home := os.path.dirname(path)) != folder:
            with suppress(BadFile, BadRecord):
                entries = read_record(read_source(path).text).values()
                yield from [home] * any(place_of(project, home) in entry.bases for entry in entries)


def read_texts(given: Sequence[str], records: Iterable[str]) -> Texts:
    sources = {path: read_source(path) for path in given}
    for folder in dict.fromkeys(map(os.path.dirname, given)):
        for path in (path for path in files.files_in(folder) if is_text(path) and path not in sources):
            with suppress(BadFile):
                sources[path] = read_source(path)
    present = filter(os.path.lexists, dict.fromkeys([*records, *map(record_beside, given)]))
    return Texts(sources, given, {path: read_source(path) for path in present})


def carried_out(plan: Plan, texts: Texts, project: RodinProject, folder: str) -> Outcome:
    sources = {**texts.sources, **texts.records, **project.sources}
    if not plan.errors:
        # Version control may have given a record other line ends.
        records = {p: t.replace("\n", sources[p].newline) if p in sources else t for p, t in plan.records.items()}
        try:
            write_together(plan.models, records, sources)
        except OSError as error:
            raise BadFile(error.filename or folder, f"cannot write this: {error.strerror or error}") from None
    return Outcome(plan, sources, folder)


def write_together(models: Mapping[str, str], records: Mapping[str, str], old: Mapping[str, Source]) -> None:
    """All or nothing, short of a kill. Records go last: one that lags behind the models does no harm."""
    texts = {**models, **records}
    with ExitStack() as cleanup, ExitStack() as undo:
        ready = {path: files.staged(path, text, cleanup) for path, text in texts.items() if path not in old}
        for path in (path for path in models if path in ready):
            os.replace(ready.pop(path), path)
            undo.callback(os.unlink, path)
        files.replace_all((path, old[path].text, text) for path, text in texts.items() if path in old)
        undo.pop_all()
        for path, temporary in ready.items():
            os.replace(temporary, path)
