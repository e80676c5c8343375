"""Tells the models from the files beside them that hold Rodin's proofs. It reads neither."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from obligato.core.project import Project
from obligato.languages.api import Disk
from obligato.languages.eventb.rodin.generated import with_one_of_each_pair
from obligato.languages.eventb.syntax.components import CAMILLEX_EXTENSIONS, PROOF_EXTENSIONS
from obligato.languages.eventb.syntax.reader import XML_EXTENSIONS

RECORD_NAME = "obligato-rodin.json"


def record_beside(path: str) -> str:
    return os.path.join(os.path.dirname(path), RECORD_NAME)


def dependency_files(given: Sequence[str], disk: Disk) -> Iterator[str]:
    """Yield the files that may hold proofs. A fix can affect any component of a folder, so those of all count."""
    in_rodin = (path for path in given if path.lower().endswith(XML_EXTENSIONS + CAMILLEX_EXTENSIONS))
    for folder in dict.fromkeys(map(os.path.dirname, in_rodin)):
        paths = [path for path in disk.files_in(folder) if path.lower().endswith(PROOF_EXTENSIONS)]
        stems = Counter(os.path.splitext(path)[0] for path in paths)
        yield from (path for path in paths if stems[os.path.splitext(path)[0]] > 1)
    yield from dict.fromkeys(record_beside(path) for path in given if not path.lower().endswith(XML_EXTENSIONS))


def models_of(project: Project) -> Project:
    """Return the project without the files that are read only for their proofs, or for a comparison with another."""
    given = set(project.given)
    sources = {
        path: source
        for path, source in project.sources.items()
        if path in given or not path.lower().endswith((RECORD_NAME, *PROOF_EXTENSIONS))
    }
    return with_one_of_each_pair(replace(project, sources=sources))
