"""Chooses between a CamilleX source and the Rodin file that is generated from it, since both define one component."""

from collections.abc import Sequence
from dataclasses import replace
from os.path import dirname, splitext
from typing import NamedTuple

from obligato.core.project import Project
from obligato.languages.eventb.syntax.components import CAMILLEX_EXTENSIONS
from obligato.languages.eventb.syntax.reader import XML_EXTENSIONS


class Pair(NamedTuple):
    source: str
    generated: str
    reads_source: bool

    @property
    def used(self) -> str:
        return self.source if self.reads_source else self.generated

    @property
    def unused(self) -> str:
        return self.generated if self.reads_source else self.source


def pairs_in(project: Project) -> list[Pair]:
    """Return each source that has its generated file beside it.

    The source is read, unless the run asks for Rodin's view: it names the generated file and not the source, or it
    names nothing but XML in that folder.
    """
    sources = [path for path in project.sources if path.lower().endswith(CAMILLEX_EXTENSIONS)]
    if not sources:
        return []
    xml = {_stem_and_kind(path): path for path in project.sources if path.lower().endswith(XML_EXTENSIONS)}
    named = set(project.named_in_run)
    folders_with_named_text = {dirname(path) for path in named if not path.lower().endswith(XML_EXTENSIONS)}
    pairs = []
    for source in sources:
        # CamilleX generates m.bum from m.bumx, and c.buc from c.bucx.
        if generated := xml.get(_stem_and_kind(source[:-1])):
            asks_for_xml = generated in named or dirname(source) not in folders_with_named_text
            pairs.append(Pair(source, generated, reads_source=source in named or not asks_for_xml))
    return pairs


def _stem_and_kind(path: str) -> tuple[str, str]:
    """Split off the extension, whose case does not matter."""
    stem, extension = splitext(path)
    return stem, extension.lower()


def with_one_of_each_pair(project: Project) -> Project:
    """Return the project without the file of each pair that is not to be read."""
    unused = {pair.unused for pair in pairs_in(project)}
    if not unused:
        return project
    return replace(
        project,
        sources={path: source for path, source in project.sources.items() if path not in unused},
        given=tuple(path for path in project.given if path not in unused),
        given_elsewhere=tuple(path for path in project.given_elsewhere if path not in unused),
    )


def without_generated(paths: Sequence[str]) -> list[str]:
    """Return the paths, less each XML file whose CamilleX source is among them."""
    in_lower_case = {path.lower() for path in paths}
    return [
        path for path in paths if not (path.lower().endswith(XML_EXTENSIONS) and f"{path.lower()}x" in in_lower_case)
    ]
