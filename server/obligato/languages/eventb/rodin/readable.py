"""Writes one of Rodin's XML files as text to be read. Unlike an import, it keeps no record and writes no file."""

from obligato.core.memo import Cache
from obligato.core.project import Project
from obligato.languages.eventb.rodin.companions import models_of
from obligato.languages.eventb.rodin.side import Side
from obligato.languages.eventb.rodin.text_writer import TextWriter, comment_lines


def readable_text(project: Project, path: str, cache: Cache) -> str:
    """Return the file's component as text. If parts of the file cannot be read, a comment at the top says why."""
    side = Side(models_of(project).sources, cache)
    lines = []
    for problem in side.problems_in(path):
        line, _ = project.sources[path].position(problem.location.span.start)
        lines += comment_lines(f"Line {line + 1} of the XML is not shown: {problem.message}".splitlines())
    for component in side.components_in(path):
        if node := side.node(path, component.name.text):
            lines += TextWriter().component(node)
    return "\n".join([*lines, ""])
