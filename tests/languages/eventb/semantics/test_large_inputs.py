"""Long chains are refused at a stated limit, and the work for many unknown names or files grows linearly."""

from difflib import SequenceMatcher

import pytest

from obligato.core import suggestions
from obligato.core.codes import Code
from obligato.core.project import Project
from obligato.core.source import Source
from obligato.languages.eventb.ide.names import EventBNames
from obligato.languages.eventb.semantics import linker
from obligato.languages.registry import language_of
from tests.models import PATH, analyse, errors

CONTEXT = "context c{0} extends c{1} end\n"
MACHINE = "machine c{0} refines c{1} event INITIALISATION end event e extends e end end\n"
FIRST = {CONTEXT: "context c0 end\n", MACHINE: "machine c0 event INITIALISATION end event e end end\n"}


def chain(link, length):
    return [FIRST[link], *(link.format(number, number - 1) for number in range(1, length))]


@pytest.mark.parametrize("link", [CONTEXT, MACHINE])
def test_a_chain_is_read_up_to_the_limit_and_refused_past_it(link):
    longest = linker.MOST_DEPENDENCIES + 1
    analysis = analyse("".join(reversed(chain(link, longest + 1))))
    (problem,) = analysis.problems
    assert (problem.code, analysis.project.sources[PATH][problem.location.span]) == (Code.LIMIT, f"c{longest}")
    assert len(analysis.given) == longest == len(EventBNames(analysis.linker).outline(PATH)) - 1


def test_a_long_cycle_is_shown_in_part():
    text = "".join(CONTEXT.format(number, (number + 1) % 50) for number in range(50))
    assert errors(text)[0][2].endswith("c8 → c9 → … → c0")


def test_components_are_still_found_once_a_whole_folder_is_read(monkeypatch):
    monkeypatch.setattr(linker, "_MOST_SEARCHES", 3)
    sources = {f"f{number}.eventb": Source(f"f{number}.eventb", text) for number, text in enumerate(chain(CONTEXT, 9))}
    analysis = language_of("f8.eventb").analyse(Project(sources, ("f8.eventb",)))
    assert (analysis.problems, len(analysis.given[0].contexts)) == ([], 8)


@pytest.mark.parametrize(
    ("path", "whole", "part"),
    [
        ("m.eventb", "context c PARTS end", "constants stage{0} axioms @a{0} stage{0} = 1 @b{0} stags{0} = 1\n"),
        ("m.eventb", "PARTS", "context stage{0} extends stags{0} end\n"),
        ("m.csp", "PARTS", "Stage{0} = step -> Stags{0};\n"),
        ("m.ucl", "module main {{ PARTS }}", "var stage{0} : integer; invariant i{0} : stags{0} == 1;\n"),
    ],
)
def test_suggestions_stop_but_every_unknown_name_is_reported(monkeypatch, path, whole, part):
    comparisons, compare = [], SequenceMatcher.set_seq1
    monkeypatch.setattr(SequenceMatcher, "set_seq1", lambda self, text: comparisons.append(compare(self, text)))
    monkeypatch.setattr(suggestions, "MOST_COMPARISONS", 500)
    text = whole.format().replace("PARTS", "".join(part.format(number) for number in range(200)))
    problems = language_of(path).analyse(Project({path: Source(path, text)}, (path,))).problems
    unknown = [problem for problem in problems if problem.details]
    assert len(unknown) == 200
    assert unknown[0].similar_names or unknown[1].similar_names
    assert not unknown[-1].similar_names
    assert len(comparisons) < 1_000
