"""Whatever the white space and comments, formatting settles at once and keeps the checks and the ties."""

import random
import re
from dataclasses import replace

import pytest

from obligato.core.project import Options
from obligato.core.source import Source
from obligato.core.tasks import Task
from obligato.project.loading import load
from obligato.requirements.traceability import owner_of
from obligato.syntax.formatting import Unformattable
from tests.formatting.layouts import fmt
from tests.models import EXAMPLES

PROJECTS = [
    pytest.param(language, project, id=folder.name)
    for folder in sorted(EXAMPLES.iterdir())
    for language, project in load([str(folder)], Options()).projects
]
COMMENT_OR_GAP = re.compile(r"//[^\n]*\n|/\*.*?\*/|\s+", re.DOTALL)
GAPS = [" "] * 12 + ["\n ", "\n\t", "\t", "   ", " \n\n\n  ", " /* a */ ", " // b\n ", "\n// c\n ", " /* d\n\te */\n "]


def scrambled(source, generator):
    def gap(match):
        # A mark in CSP# says something only on the line of its assertion.
        is_kept = not match.group().isspace() or "obligato:" in source[source.line_around(match.start())]
        return match.group() if is_kept else generator.choice(GAPS)

    return Source(source.path, COMMENT_OR_GAP.sub(gap, source.text))


def meaning(language, project):
    analysis = language.analyse(project)
    elements, comments = analysis.contents
    trace_requirements = []
    for path, span in comments:
        own = [element for element in elements if element.extent.path == path]
        owner = owner_of(span, own, project.sources[path])
        trace_requirements.append((project.sources[path][span].split(), owner and own.index(owner)))
    checks = [(c.kind, c.expected_invalid, isinstance(c.task, Task) and c.task.key) for c in analysis.checks]
    return checks, trace_requirements, [problem.code for problem in analysis.problems]


@pytest.mark.parametrize(("language", "project"), PROJECTS)
def test_the_examples_are_formatted(language, project):
    assert [path for path, source in project.sources.items() if language.formatted(source) != source] == []


@pytest.mark.parametrize(("language", "project"), PROJECTS)
def test_scrambled_examples(language, project):
    generator = random.Random(8)
    for _ in range(8):
        messy = replace(project, sources={path: scrambled(text, generator) for path, text in project.sources.items()})
        tidy = replace(project, sources={path: language.formatted(text) for path, text in messy.sources.items()})
        assert meaning(language, tidy) == meaning(language, messy)
        for source in tidy.sources.values():
            assert language.formatted(source) == source
            assert not re.search(r"[ \t]\n|\n\n\n|\A\n|\n\n\Z|[^\n]\Z", source.text)


@pytest.mark.parametrize(("language", "project"), PROJECTS)
def test_indentation_and_the_width_of_gaps_leave_no_trace(language, project):
    for source in project.sources.values():
        messy = re.sub(r"//.*|^ +|( )", lambda m: " \t " if m[1] else m[0].lstrip(), source.text, flags=re.MULTILINE)
        assert language.formatted(Source(source.path, messy)) == source


@pytest.mark.parametrize(("language", "project"), PROJECTS)
def test_damaged_examples_are_formatted_or_refused(language, project):
    generator, formatted = random.Random(8), 0
    for source in list(project.sources.values()) * 20:
        start = generator.randrange(len(source.text))
        damaged = source.text[:start] + generator.choice(["", "(", "}", ";", "@", '"', "/*"]) + source.text[start + 3 :]
        try:
            result = language.formatted(Source(source.path, damaged))
        except Unformattable:
            continue
        formatted += 1
        assert "".join(result.text.split()) == "".join(damaged.split())
        assert language.formatted(result) == result
    assert formatted


@pytest.mark.parametrize("name", ["m.eventb", "m.ucl", "m.csp"])
def test_files_with_no_model(name):
    assert (fmt(name, ""), fmt(name, " \n\n"), fmt(name, "\n  // Soon.  ")) == ("", "", "// Soon.\n")


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_line_ends_and_the_byte_order_mark_are_kept(newline):
    text, expected = "\ufeff/* a \n b */\nvar x;var y;", "\ufeff/* a\n b */\nvar x;\nvar y;\n"
    assert fmt("m.csp", text.replace("\n", newline)) == expected.replace("\n", newline)
