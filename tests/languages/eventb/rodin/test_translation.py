import shutil
from xml.etree import ElementTree

import pytest

from tests.languages.eventb.rodin.projects import (
    CORE,
    Pair,
    analysed,
    context_file,
    edit,
    element,
    event,
    machine_file,
    run,
    saved,
    sequents,
    text_of,
    values,
)
from tests.models import EXAMPLES


def exported(tmp_path, text, name="m.eventb"):
    run("export", saved(tmp_path / "text", {name: text}), "-o", project := tmp_path / "rodin")
    assert sequents(project) == sequents(tmp_path / "text")
    return project


def test_import_writes_readable_text(tmp_path):
    assert text_of(Pair(tmp_path).model) == (
        """machine tank
sees limits
variables level
invariants
  @inv1 level ∈ ℕ
  // SAF-1
  // It never overflows.
  @inv2 level ≤ top
events
  event INITIALISATION
  then
    @act1 level ≔ 0
  end

  event fill  // One litre
  where
    @grd1 level < top
  then
    @act1 level ≔ level + 1
  end

  event drain
  then
    @act1 level ≔ 0
  end
end
"""
    )


def test_import_names_what_it_leaves_behind(tmp_path):
    saved(tmp_path / "rodin", {"maths.tuf": "<theory/>"})
    assert [line for line in Pair(tmp_path).report.splitlines() if line.startswith("left behind")] == [
        "left behind: the attribute ch.ethz.note, in tank.bum",
        "left behind: the attribute de.prob.units.unitPragmaAttribute, in tank.bum",
        "left behind: the configuration de.prob.units.mchBase, in tank.bum",
        "left behind: the element org.eventb.emf.diagram, in tank.bum",
        "left behind: the file maths.tuf",
    ]


@pytest.mark.parametrize("example", ["bridge", "minimum"])
def test_the_examples_survive_the_way_to_rodin_and_back(tmp_path, example):
    text = shutil.copytree(EXAMPLES / example, tmp_path / "text")
    run("export", text, "-o", tmp_path / "rodin")
    run("import", tmp_path / "rodin", "-o", tmp_path / "back")
    assert sequents(text) == sequents(tmp_path / "rodin") == sequents(tmp_path / "back") != {}


def test_a_new_project_has_what_rodin_needs(tmp_path):
    project = exported(tmp_path, text_of(EXAMPLES / "bridge/bridge.eventb"))
    description = ElementTree.parse(project / ".project")
    fields = [description.findtext(path) for path in ("name", "natures/nature", "buildSpec/buildCommand/name")]
    assert fields == ["rodin", "org.rodinp.core.rodinnature", "org.rodinp.core.rodinbuilder"]
    for name, version in {"limits.buc": "3", "one_lane.bum": "5"}.items():
        root = ElementTree.parse(project / name).getroot()
        assert (root.get("version"), root.get(CORE + "configuration")) == (version, "org.eventb.core.fwd")
        assert all(len({child.attrib["name"] for child in parent}) == len(parent) for parent in root.iter())
    assert values(project / "one_lane.bum", "convergence") == ["0", "0", "1", "1", "0"]


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        ("f <+ {1 |-> 2} : INT <<-> INT", "f \ue103 {1 ↦ 2} ∈ ℤ \ue100 ℤ"),
        ("f /= {} or not(-1 * 2 : NAT1)", "f ≠ ∅ ∨ ¬(−1 ∗ 2 ∈ ℕ1)"),
        ("1 = 1 & !x.x : NAT => #y.y > x", "1 = 1 ∧ (∀x·x ∈ ℕ ⇒ (∃y·y > x))"),
        ("f = %x.x : NAT | x", "f = (λx·x ∈ ℕ ∣ x)"),
        ("f = {x, y | x < y}", "f = {x ↦ y ∣ x < y}"),
        ("1 = 1 & // why\n      2 = 2", "1 = 1 ∧\n2 = 2"),
    ],
)
def test_formulas_are_spelt_as_rodin_wants_them(tmp_path, written, wanted):
    project = exported(tmp_path, f"context c constants f axioms @a f : INT <-> INT theorem @t {written} end")
    assert values(project / "c.buc", "predicate")[1] == wanted


def test_an_ascii_operator_stays_a_name_only_where_it_is_one(tmp_path):
    text = """context c constants NAT axioms @a NAT : INT end
    context d extends c axioms theorem @t NAT > 0 end
    context e axioms theorem @t 1 : NAT end"""
    project = exported(tmp_path, text)
    assert [values(project / f"{name}.buc", "predicate") for name in "de"] == [["NAT > 0"], ["1 ∈ ℕ"]]
    run("import", project, "-o", tmp_path / "back")
    assert sequents(tmp_path / "back") == sequents(project)


def test_missing_labels_are_those_that_the_checker_gives(tmp_path):
    text = """MACHINE a VARIABLES x INVARIANTS x : NAT EVENTS EVENT INITIALISATION THEN x := 0 END
    EVENT go ANY p WHERE p : NAT THEN x := p END END
    MACHINE b REFINES a VARIABLES x y INVARIANTS y : NAT EVENTS
    EVENT INITIALISATION EXTENDS INITIALISATION THEN y := 0 END
    EVENT go REFINES go WITH p = 1 THEN x := 1 END END"""
    machine = exported(tmp_path, text) / "b.bum"
    assert values(machine, "label") == ["inv1", "INITIALISATION", "act2", "go", "p", "act1"]
    assert (values(machine, "extended"), values(machine, "target")) == (["true", "false"], ["a", "go"])


def test_each_comment_goes_to_its_element(tmp_path):
    text = """// about m
machine m
variables x // about x
invariants
  /* about
     i */
  @i x ∈ /* inside i */ ℕ
events
  event INITIALISATION // about the start
  then
    // obligato: */i/INV budget 20
    @a x ≔ 0 // "<a>" & \f more
  end
end"""
    assert values(exported(tmp_path, text) / "m.bum", "comment") == [
        "about m",
        "about x",
        "about\ni\ninside i",
        "about the start",
        '"<a>" &   more\nobligato: */i/INV budget 20',
    ]


def test_a_waiver_that_has_no_effect_gains_none(tmp_path):
    project = exported(tmp_path, "// obligato: t/THM waive later\ncontext c axioms theorem @t 1 = 2 end")
    assert [check.waiver for check in analysed(project).checks] == [""]


@pytest.mark.parametrize("label", ["two words", "ends ", "a:", 'say "so"', "a//b", "a/*b", "`", "@x", "é−1", "end"])
@pytest.mark.parametrize("variable", ["x", "end", "when", "EVENTS", "status"])
def test_any_label_and_any_name_can_be_imported(tmp_path, label, variable):
    machine = machine_file(
        element("variable", "1", identifier=variable, comment="*/ // /*"),
        element("invariant", "2", label=label + label, predicate=f"0 < {variable}"),
        event("3", "INITIALISATION", element("action", "1", label=label, assignment=f"{variable} ≔ 1")),
        event("4", label, element("action", "1", label="a", assignment=f"{variable} ≔ {variable}")),
    )
    pair = Pair(tmp_path, {"my machine.bum": machine})
    run("export", pair.text, "-o", fresh := tmp_path / "fresh")
    assert sequents(pair.rodin) == sequents(pair.text) == sequents(fresh) != {}
    for attribute in ("label", "comment"):
        assert values(fresh / "my machine.bum", attribute) == values(pair.rodin / "my machine.bum", attribute)


def test_a_faulty_formula_is_imported_as_it_is(tmp_path):
    pair = Pair(tmp_path, {"c.buc": context_file(element("axiom", "1", label="a", predicate="1 + ∈ ghost"))})
    assert "@a 1 + ∈ ghost" in text_of(pair.text / "c.eventb")
    assert "0 files written" in pair.send_out()


def test_what_text_would_misread_is_refused(tmp_path):
    project = saved(
        tmp_path / "p", {"c.buc": context_file(element("axiom", "1", label="a", predicate="1 = 1 @b 2 = 2"))}
    )
    output = run("import", project, "-o", tmp_path / "text", code=2)
    assert "c.buc:3:" in output
    assert "axiom 'a' cannot be written as text" in output
    assert not (tmp_path / "text").exists()


@pytest.mark.parametrize(("old", "new", "line"), [("level < top", "level < < top", 17), ("sees", "seez", 2)])
def test_export_refuses_a_syntax_error(tmp_path, old, new, line):
    before = text_of((pair := Pair(tmp_path)).xml)
    edit(pair.model, old, new)
    assert f"tank.eventb:{line}:" in pair.send_out(code=2)
    assert text_of(pair.xml) == before
