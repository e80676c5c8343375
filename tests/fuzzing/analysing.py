"""Puts a damaged model through all that happens before a solver runs."""

from contextlib import suppress
from dataclasses import replace

from obligato.core.project import Options
from obligato.core.source import Source
from obligato.core.tasks import Task
from obligato.languages.registry import language_of
from obligato.project.loading import project_for
from obligato.syntax.formatting import Unformattable


def analyse(path: str, text: str) -> bool:
    """Whether it has errors. The files beside it are read from the disk. Raises whatever Obligato does."""
    language = language_of(path)
    project = project_for(language, [path], {path: text}, Options())
    analysis = language.analyse(replace(project, options=replace(project.options, smoke=True)))
    places = [problem.location for problem in analysis.problems] + [
        subject.location for subject in analysis.check_groups
    ]
    for check in analysis.checks:
        assert check.name and isinstance(check.goal, str)
        assert not isinstance(check.task, Task) or check.task.key
        places.append(check.location)
    places += [element.extent for element in analysis.contents.elements]
    assert all(sanity_check.task.key for sanity_check in analysis.sanity_checks)
    for owner, (start, end) in places:
        assert 0 <= start <= end <= len(project.sources[owner].text), "a place is outside its file"
    with suppress(Unformattable):
        language.formatted(Source(path, text))
    return any(problem.is_error for problem in analysis.problems)
