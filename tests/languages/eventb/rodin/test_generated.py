"""Of a CamilleX source and the Rodin file that is generated from it, one is checked, and any difference is shown."""

import json

import pytest

from obligato.core.codes import Code
from obligato.core.source import Location, Span
from obligato.ide.references import ReferenceIndex
from obligato.languages.eventb.language import EventB
from tests.languages.eventb.rodin.projects import TANK, analysed, edit, run, saved

SOURCES = {
    "limits.bucx": "context limits\nconstants top\naxioms @axm1: top : NAT1\nend\n",
    "tank.bumx": """machine tank sees limits
variables level
invariants @inv1: level ∈ ℕ @inv2: level≤top
event drain begin @act1: level := 0 end
event INITIALISATION begin @act1: level ≔ 0 end
event fill when @grd1: level < top then @act1: level ≔ level + 1 end
end
""",
}


@pytest.fixture
def folder(tmp_path):
    return saved(tmp_path, TANK | SOURCES)


def files_checked(analysis):
    return {check.location.path.rpartition(".")[2] for check in analysis.checks}


def warnings(analysis):
    return [problem.message for problem in analysis.problems if problem.code is Code.OUT_OF_DATE]


def test_a_folder_is_checked_by_its_sources(folder):
    analysis = analysed(folder)
    assert files_checked(analysis) == {"bumx"}
    assert [problem for problem in analysis.problems if problem.code is not Code.PLUG_IN] == []
    assert json.loads(run("check", "--static", "--format", "json", folder))["nothing_to_check"] == []


@pytest.mark.parametrize(
    ("name", "old", "new", "difference"),
    [
        ("tank.bumx", "level < top", "level ≤ top", "they differ in the guard 'grd1'"),
        ("tank.bum", "level &lt; top", "level ≤ top", "they differ in the guard 'grd1'"),
        ("tank.bumx", " @inv2: level≤top", "", "only the generated file has the invariant 'inv2'"),
        ("tank.bumx", "@inv2:", "theorem @inv2:", "they differ in the invariant 'inv2'"),
        ("tank.bumx", "event drain", "event idle end event drain", "only the source has the event 'idle'"),
        ("tank.bumx", "@inv1: level ∈ ℕ @inv2: level≤top", "@inv2: level≤top @inv1: level ∈ ℕ", "order the elements"),
        ("tank.bumx", "machine tank", "machine vat", "does not define tank"),
        ("tank.bum", "</org.eventb.core.machineFile>", "", "the generated file cannot be read"),
    ],
)
def test_a_generated_file_that_is_out_of_date_gets_a_warning(folder, name, old, new, difference):
    edit(folder / name, old, new)
    (message,) = warnings(analysed(folder))
    assert difference in message
    assert "Only tank.bumx is checked" in message


def test_a_generated_file_that_is_named_alone_is_checked_as_rodin_sees_it(folder):
    edit(folder / "limits.bucx", "NAT1", "NAT")
    analysis = analysed(folder / "tank.bum")
    assert files_checked(analysis) == {"bum"}
    assert analysis.checks[0].hypotheses()[0] == ("limits.axm1", "top ∈ ℕ1")
    (message,) = warnings(analysis)
    assert "Only limits.buc is checked" in message
    assert analysed(folder / "tank.bumx").checks[0].hypotheses()[0] == ("limits.axm1", "top ∈ ℕ")


def test_a_source_that_cannot_be_read_does_not_vouch_for_its_generated_file(folder):
    edit(folder / "tank.bumx", "sees limits", "sees limits\nincludes pump")
    assert any(problem.is_error for problem in analysed(folder).problems)
    assert "the source cannot be read" in warnings(analysed(folder / "tank.bum"))[0]


def test_a_rename_and_a_fix_touch_only_the_sources(folder):
    project, path = analysed(folder).project, str(folder / "limits.bucx")
    start = SOURCES["limits.bucx"].index("top")
    edits = ReferenceIndex(EventB(), [project]).renaming(Location(path, Span(start, start + 3)), "top", "brim")
    affected = {path, str(folder / "tank.bumx")}
    assert {edit.location.path for edit in edits} == affected
    assert set(EventB().with_dependents(project, [path]).given) == affected
