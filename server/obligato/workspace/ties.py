"""Finds the elements of a model that name a requirement, in their own name or in a comment."""

import re
from collections import defaultdict
from collections.abc import Sequence

from obligato.core.checks import Contents, Element
from obligato.core.project import Project
from obligato.core.source import Source, Span
from obligato.workspace.requirements import Requirement, words_of

LETTER = r"[^\W\d_]"


def pattern_for(name: str) -> re.Pattern[str]:
    """FUN-1 is in inv_FUN_1 and FUN1_a, and is not in FUN-10."""
    words, pattern = words_of(name), ""
    for before, word in zip(("", *words), words, strict=False):
        pattern += ("[-_.]" + "?" * (before.isdecimal() != word.isdecimal())) * bool(before) + re.escape(word)
    opening = f"(?<!{LETTER})"
    return re.compile(
        opening + pattern + (r"(?![0-9]|\.[0-9])" if words[-1].isdecimal() else r"(?![^\W_])"), re.IGNORECASE
    )


def named_in(text: str, patterns: dict[str, re.Pattern[str]]) -> list[str]:
    """Where one id begins another, as FUN-1 does FUN-1a, the longer is meant."""
    found = [(match.span(), name) for name, pattern in patterns.items() for match in pattern.finditer(text)]
    return [n for span, n in found if not any(s != span and s[0] <= span[0] and span[1] <= s[1] for s, _ in found)]


def owner_of(comment: Span, elements: Sequence[Element], source: Source) -> Element | None:
    """The element before it on its line, or else the next one inside the element around it, or else that."""
    line = source.line_around(comment.start).start
    spans = [(element.extent.span, element) for element in elements]
    beside = [p for p in spans if line <= p[0].start < comment.start or line < p[0].end <= comment.start]
    if beside:
        return max(beside, key=lambda p: (p[0].start, -p[0].end))[1]
    around = max((p for p in spans if p[0].start <= comment.start < p[0].end), key=lambda p: p[0].start, default=None)
    later = [p for p in spans if comment.start <= p[0].start and (not around or p[0].start < around[0].end)]
    chosen = min(later, key=lambda p: (p[0].start, -p[0].end), default=around)
    return chosen[1] if chosen else None


def ties(contents: Contents, project: Project, requirements: Sequence[Requirement]) -> dict[str, list[Element]]:
    patterns = {requirement.id: pattern_for(requirement.id) for requirement in requirements}
    found: dict[str, list[Element]] = {name: [] for name in patterns}
    in_file: dict[str, list[Element]] = defaultdict(list)
    for element in contents.elements:
        in_file[element.extent.path].append(element)
        for name in named_in(element.name.rpartition("/")[2], patterns):
            found[name].append(element)
    for path, span in contents.comments:
        names, source = named_in(project.sources[path][span], patterns), project.sources[path]
        for name in names if names and (owner := owner_of(span, in_file[path], source)) else ():
            found[name] += [owner] if owner else []
    return {name: list(dict.fromkeys(elements)) for name, elements in found.items()}
