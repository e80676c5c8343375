"""Carries out an import or an export: reads the files, has `exchange.py` make a plan, and writes what it says."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress

from obligato.core import files
from obligato.core.exchanges import BadFile, ExchangeResult, Plan
from obligato.core.messages import listing
from obligato.core.source import Source
from obligato.languages.eventb.rodin.companions import RECORD_NAME, record_beside
from obligato.languages.eventb.rodin.disk_projects import paths_below, projects_at, read_source
from obligato.languages.eventb.rodin.exchange import (
    TEXT_EXTENSIONS,
    Export,
    Import,
    RodinProject,
    Texts,
    record_key_of,
)
from obligato.languages.eventb.rodin.record import BadRecord, read_record
from obligato.languages.eventb.rodin.xml_writer import project_file
from obligato.languages.eventb.syntax.reader import XML_EXTENSIONS


def import_projects(path: str, output: str, force: bool) -> Iterator[ExchangeResult]:
    """Import each Rodin project in a folder or a zip, or raise BadFile. Each of several gets a folder of its own."""
    projects, output = projects_at(os.path.abspath(path)), os.path.abspath(output)
    root = os.path.commonpath([project.folder for project in projects])
    for project in projects:
        folder = os.path.normpath(os.path.join(output, os.path.relpath(project.folder, root)))
        present = _paths_in(folder)
        if any(other.lower().endswith(XML_EXTENSIONS) for other in present):
            raise BadFile(folder, "this folder holds a Rodin project, so the text needs another")
        below = [other for home in _text_folders_below(folder, project) for other in _paths_in(home)]
        texts = _read_texts(list(filter(_is_text, [*present, *below])), [os.path.join(folder, RECORD_NAME)])
        plan = Import(texts, project, force).planned(folder, map(os.path.basename, present))
        yield _carry_out(plan, texts, project, folder)


def export_texts(paths: Sequence[str], output: str, force: bool) -> ExchangeResult:
    """Export the text files, and those in the folders, to one Rodin project, or raise BadFile."""
    given = list(dict.fromkeys(text_path for path in paths for text_path in _texts_at(os.path.abspath(path))))
    texts, folder = _read_texts(given, []), os.path.abspath(output)
    if any(os.path.realpath(os.path.dirname(path)) == os.path.realpath(folder) for path in given):
        raise BadFile(folder, "this folder holds the text, so the Rodin project needs another")
    components = [path for path in _paths_in(folder) if path.lower().endswith(XML_EXTENSIONS)]
    project = RodinProject(folder, {path: read_source(path) for path in components}, _paths_in(folder))
    plan = Export(texts, project, force).planned()
    if not plan.components and not plan.errors:
        raise BadFile(given[0], "there is no context or machine to export")
    description = os.path.join(folder, ".project")
    if not components and not os.path.lexists(description):
        plan.models[description] = project_file(os.path.basename(folder))
    return _carry_out(plan, texts, project, folder)


def _is_text(path: str) -> bool:
    return path.lower().endswith(TEXT_EXTENSIONS)


def _paths_in(folder: str) -> list[str]:
    if os.path.lexists(folder) and not (os.path.isdir(folder) and os.access(folder, os.R_OK)):
        raise BadFile(folder, "this is not a folder that can be read")
    return files.files_in(folder)


def _texts_at(path: str) -> list[str]:
    """Return the path if it is a text file, or the text files below it if it is a folder. Otherwise, raise BadFile."""
    extensions = listing(TEXT_EXTENSIONS, "or")
    if not os.path.isdir(path):
        if os.path.exists(path) and not _is_text(path):
            raise BadFile(path, f"this is not a {extensions} file")
        return [path]
    paths = list(filter(_is_text, paths_below(path)))
    if not paths:
        raise BadFile(path, f"this folder holds no {extensions} file")
    return paths


def _text_folders_below(folder: str, project: RodinProject) -> Iterator[str]:
    """Yield the folders further down whose text has been exchanged with this very project."""
    for path in files.files_below(folder, []):
        text_folder = os.path.dirname(path)
        if os.path.basename(path) == RECORD_NAME and text_folder != folder:
            with suppress(BadFile, BadRecord):
                entries = read_record(read_source(path).text).values()
                if any(record_key_of(project, text_folder) in entry.bases for entry in entries):
                    yield text_folder


def _read_texts(given: Sequence[str], records: Iterable[str]) -> Texts:
    """Read the given files, their records, and those of the other texts in their folders that can be read."""
    sources = {path: read_source(path) for path in given}
    for folder in dict.fromkeys(map(os.path.dirname, given)):
        for path in (path for path in files.files_in(folder) if _is_text(path) and path not in sources):
            with suppress(BadFile):
                sources[path] = read_source(path)
    present = filter(os.path.lexists, dict.fromkeys([*records, *map(record_beside, given)]))
    return Texts(sources, given, {path: read_source(path) for path in present})


def _carry_out(plan: Plan, texts: Texts, project: RodinProject, folder: str) -> ExchangeResult:
    sources = {**texts.sources, **texts.records, **project.sources}
    if not plan.errors:
        # Version control may have given a record other line ends.
        records = {p: t.replace("\n", sources[p].newline) if p in sources else t for p, t in plan.records.items()}
        try:
            _write_together(plan.models, records, sources)
        except OSError as error:
            raise BadFile(error.filename or folder, f"cannot write this: {error.strerror or error}") from None
    return ExchangeResult(plan, sources, folder)


def _write_together(models: Mapping[str, str], records: Mapping[str, str], old: Mapping[str, Source]) -> None:
    """Write all of the files or none, unless the process is killed.

    Records go last, since one that lags behind the models does no harm.
    """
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
