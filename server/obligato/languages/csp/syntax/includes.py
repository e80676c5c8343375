"""Follows `#include`, in both directions."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from obligato.algorithms.graphs import strong_components
from obligato.core.codes import Code
from obligato.core.comments import COMMENT, UNCLOSED_COMMENT
from obligato.core.problems import Problem
from obligato.core.project import Project
from obligato.languages.api import Disk
from obligato.languages.csp.syntax import ast
from obligato.languages.csp.syntax.parser import parse
from obligato.syntax.trees import Node

DEEPEST_INCLUDE = 100
_INCLUDE = re.compile(rf'{COMMENT}|{UNCLOSED_COMMENT}|#\s*include\s*"([^"\r\n]*)"')


def _path_of(name: str, includer: str) -> str:
    return os.path.normpath(os.path.join(os.path.dirname(includer), name.replace("\\", "/")))


def dependency_files(given: Sequence[str], disk: Disk, extensions: tuple[str, ...]) -> Iterator[str]:
    """Yield the given files, those that may include them, and all that any of these include.

    Includers are looked for beside a file and in the folder above.
    """
    folders = dict.fromkeys(os.path.dirname(path) for path in given)
    folders |= dict.fromkeys(map(os.path.dirname, folders))
    near = [path for folder in folders for path in disk.files_in(folder) if path.lower().endswith(extensions)]
    paths = list(dict.fromkeys([*given, *near]))
    seen = set(paths)
    # The list grows while it is read.
    for path in paths:
        names = filter(None, _INCLUDE.findall(disk.text(path) or ""))
        new = [other for other in dict.fromkeys(_path_of(name, path) for name in names) if other not in seen]
        seen.update(new)
        paths += new
        yield path


def _included(name: str, includer: str, project: Project) -> str | None:
    """Return the path of the included file, if it exists. Case is ignored, as on Windows, where PAT runs."""
    path = _path_of(name, includer)
    if path in project.sources:
        return path
    return next((other for other in project.sources if other.lower() == path.lower()), None)


def roots_of(project: Project) -> list[str]:
    """Return the files that are checked as models, so that each given file is in one."""
    includes = {
        path: [other for name in _INCLUDE.findall(source.text) if name and (other := _included(name, path, project))]
        for path, source in project.sources.items()
    }
    inner = _inner_files(includes)
    given_inner = inner.intersection(project.given)
    users: dict[str, list[str]] = defaultdict(list)
    for root in includes:
        # What looks like an #include may be in text that does not parse, so the files are gathered to make sure.
        if given_inner and root not in inner and _leads_to(root, given_inner, includes):
            for path in given_inner.intersection(gather(root, project).files):
                users[path].append(root)
    return list(dict.fromkeys(root for path in project.given for root in users[path] or [path]))


def _inner_files(includes: Mapping[str, Sequence[str]]) -> set[str]:
    """Return the files that are included, directly or not, by one that they do not include."""
    inner, included = set[str](), set[str]()
    for component in strong_components(includes):
        if not included.isdisjoint(component):
            inner.update(component)
        included.update(other for path in component for other in includes[path])
    return inner


def _leads_to(root: str, targets: set[str], includes: Mapping[str, Sequence[str]]) -> bool:
    pending, seen = [root], {root}
    while pending:
        new = set(includes[pending.pop()]) - seen
        seen |= new
        pending += new
    return not seen.isdisjoint(targets)


@dataclass
class Gathered:
    files: list[str] = field(default_factory=list)
    declarations: list[Node] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    entries: dict[str, Node] = field(default_factory=dict)
    """This maps each included file to the `#include` of the root that leads to it."""
    complete: bool = True
    """Every included file was read."""


def gather(root: str, project: Project) -> Gathered:
    """Collect the declarations of a file and of all that it includes, in the order of the text."""
    gathered = Gathered()

    def visit(path: str, trail: tuple[str, ...]) -> None:
        gathered.files.append(path)
        gathered.problems += parse(project.sources[path]).problems
        for node in parse(project.sources[path]).declarations:
            gathered.declarations.append(node)
            if not isinstance(node, ast.Include):
                continue
            name = node.file.text.strip('"')
            other = _included(name, path, project)
            if not other:
                gathered.problems.append(
                    Problem(Code.UNKNOWN_COMPONENT, node.file.location, f"the file {name} cannot be read")
                )
                gathered.complete = False
            elif other in trail:
                circle = " → ".join(map(os.path.basename, (*trail[trail.index(other) :], other)))
                gathered.problems.append(Problem(Code.CYCLE, node.file.location, f"these include each other: {circle}"))
            elif len(trail) > DEEPEST_INCLUDE:
                message = f"this #include nests more than {DEEPEST_INCLUDE} deep"
                gathered.problems.append(Problem(Code.LIMIT, node.file.location, message))
                gathered.complete = False
            elif other not in gathered.entries:
                gathered.entries[other] = gathered.entries.get(path, node.file)
                visit(other, (*trail, other))

    visit(root, (root,))
    return gathered
