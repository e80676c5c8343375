"""What is remembered from before an edit never shows in the result."""

import gc
import random
import re
import weakref
from pathlib import Path

import pytest

from obligato.core.memo import VERSIONS, Cache, Memo
from obligato.core.project import Project
from obligato.core.source import Source
from obligato.core.verdicts import Verdict
from obligato.languages.eventb.checks.analysis import EventBAnalysis
from obligato.languages.eventb.ide.names import EventBNames
from obligato.languages.eventb.syntax.outline import read_text

EXAMPLES = Path(__file__).parents[4] / "examples"
BRIDGE = (EXAMPLES / "bridge/bridge.eventb").read_text("utf-8")
MINIMUM = {path.name: path.read_text("utf-8") for path in sorted((EXAMPLES / "minimum").glob("*.eventb"))}
PIECES = [*'x1 \n@:(=+`"', "//", "/*", "*/", " end ", "\nevent e\n", " status ", " or ", " any or ", " END ", " ∧ "]
PIECES += ["convergent ", " theorem ", " any status ", "\n// obligato: */INV waive later\n", "@a: ", "machine m "]


def edited(text, dice):
    start = dice.choice([match.start() for match in re.finditer(r"\b|\n|$", text)])
    return text[:start] + dice.choice(["", *PIECES]) + text[start + dice.choice([0, 0, 1, 4, 30]) :]


@pytest.mark.parametrize("seed", range(8))
def test_reading_after_an_edit_gives_what_a_first_reading_gives(seed):
    dice = random.Random(seed)
    original = dice.choice([BRIDGE, " ".join(re.sub("//.*", "", BRIDGE).split()), MINIMUM["scan.eventb"]])
    text, earlier = original, None
    for _ in range(80):
        source = Source("m.eventb", text := edited(dice.choice([text, original, original]), dice))
        assert (earlier := read_text(source, earlier)) == read_text(source), text


def test_an_event_that_has_not_changed_is_not_read_again():
    before = read_text(Source("m.eventb", BRIDGE))
    after = read_text(Source("m.eventb", BRIDGE + "\n// more\n"), before)
    assert after.components[1].events[1] is before.components[1].events[1]


def summary(texts, cache):
    sources = {name: Source(name, text) for name, text in texts.items()}
    analysis = EventBAnalysis(Project(sources, tuple(sources)), cache)
    checks = [
        (c.name, c.location, c.related, c.waiver, c.task if isinstance(c.task, Verdict) else c.task.key)
        for c in analysis.checks
    ]
    return repr([analysis.problems, checks, [check.task.key for check in analysis.sanity_checks]])


@pytest.mark.parametrize("seed", range(4))
def test_analysis_after_an_edit_gives_what_a_first_analysis_gives(seed):
    dice, original = random.Random(seed), [MINIMUM, {"bridge.eventb": BRIDGE}][seed % 2]
    texts, cache = original, Cache()
    for _ in range(40):
        name, texts = dice.choice(list(original)), dice.choice([texts, original])
        texts = texts | {name: edited(texts[name], dice)}
        assert summary(texts, cache) == summary(texts, Cache())


def test_an_edit_keeps_the_checks_of_what_it_builds_on():
    cache = Cache()

    def supporting(ending):
        sources = {name: Source(name, text + ending * (name == "scan.eventb")) for name, text in MINIMUM.items()}
        return EventBAnalysis(Project(sources, ("scan.eventb",)), cache).further_checks

    assert supporting("") == supporting("\n") != []


def test_old_versions_do_not_pile_up():
    memo = Memo()
    assert [memo.get("file", text, lambda text=text: text.upper()) for text in "abcb"] == list("ABCB")
    assert memo.get("file", "c", str) == "C"
    assert len(memo.known["file"]) == VERSIONS


def test_what_an_edit_replaces_is_freed_without_the_garbage_collector():
    cache = Cache()

    def guard_after(number):
        source = Source("/freed.eventb", BRIDGE.replace("n < d", f"n < d + {number}"))
        analysis = EventBAnalysis(Project({source.path: source}, (source.path,)), cache)
        assert list(analysis.steps()) and EventBNames(analysis.linker).outline(source.path)
        return weakref.ref(analysis.machines[0].events[1].guards[0].formula)

    gc.disable()
    try:
        guards = [guard_after(number) for number in range(5)]
        assert [guard() is not None for guard in guards] == [False] * (5 - VERSIONS) + [True] * VERSIONS
    finally:
        gc.enable()
