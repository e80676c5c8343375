"""Formats and respells the files of a project."""

from collections.abc import Iterable
from dataclasses import replace

from obligato.core.codes import Code
from obligato.core.problems import Problem
from obligato.core.project import Project
from obligato.core.source import Source
from obligato.languages.api import Formatter, Language, Respeller


def formatted(language: Language, project: Project, path: str, unicode: bool | None = None) -> Source:
    """Return the file in the standard layout. With `unicode`, respell its operators too. Raises Unformattable."""
    source = project.sources[path]
    if unicode is not None and isinstance(language, Respeller):
        source = language.respelt(project, path, unicode)
    return language.formatted(source) if isinstance(language, Formatter) else source


def syntax_errors(language: Language, project: Project, results: Iterable[Source]) -> list[Problem]:
    """Return the syntax errors of the formatted texts. They mark what formatting has left as it was."""
    sources = {source.path: source for source in results}
    if not sources:
        return []
    analysis = language.analyse(replace(project, sources={**project.sources, **sources}, given=tuple(sources)))
    return [
        problem for problem in analysis.problems if problem.code is Code.SYNTAX and problem.location.path in sources
    ]
