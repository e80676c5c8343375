import json
import shutil

import pytest

from tests.languages.eventb.rodin.projects import (
    RECORD,
    TANK,
    Pair,
    analysed,
    contents,
    edit,
    element,
    run,
    saved,
    sequents,
    text_of,
)


@pytest.fixture
def pair(tmp_path):
    return Pair(tmp_path)


def test_with_no_edit_no_byte_changes(pair, tmp_path):
    before = contents(tmp_path)
    pair.send_out()
    pair.bring_in()
    assert contents(tmp_path) == before


def test_layout_and_spelling_are_no_edits(pair):
    edit(pair.model, "level ≤ top", "level<=\n    top")
    before = contents(pair.rodin), text_of(pair.model)
    pair.send_out()
    pair.bring_in()
    assert (contents(pair.rodin), text_of(pair.model)) == before


@pytest.mark.parametrize(
    ("in_text", "in_xml"),
    [
        (("level < top", "level + 1 <= top"), ("level &lt; top", "level + 1 ≤ top")),
        (("@grd1", "@room"), ('"grd1"', '"room"')),
        (("event fill", "event pour"), ('"fill"', '"pour"')),
        (("One litre", "A <drop>"), ("One litre", "A &lt;drop&gt;")),
        (("@inv1", "theorem @inv1"), ('"level ∈ ℕ"', '"level ∈ ℕ" org.eventb.core.theorem="true"')),
        (("  @inv1 level ∈ ℕ\n", ""), (element("invariant", "i1", label="inv1", predicate="level ∈ ℕ") + "\n", "")),
    ],
)
def test_an_edit_changes_just_that_element_in_either_direction(tmp_path, in_text, in_xml):
    outward, inward = Pair(tmp_path / "out"), Pair(tmp_path / "in")
    edit(outward.model, *in_text)
    outward.send_out()
    edit(inward.xml, *in_xml)
    inward.bring_in()
    assert contents(outward.rodin) == contents(inward.rodin)
    assert text_of(inward.model) == text_of(outward.model).replace("<= top", "≤ top")


def test_changes_to_different_elements_are_merged(pair):
    edit(pair.model, "level < top", "level + 1 ≤ top")
    edit(pair.xml, "level + 1", "1 + level")
    assert "import to get them" in pair.send_out()
    assert text_of(pair.xml) == TANK["tank.bum"].replace("level + 1", "1 + level").replace(" &lt; top", " + 1 ≤ top")
    pair.bring_in()
    assert sequents(pair.text) == sequents(pair.rodin)


@pytest.mark.parametrize("direction", ["bring_in", "send_out"])
def test_a_conflict_writes_nothing_for_its_component_unless_forced(pair, direction):
    edit(pair.model, "level < top", "level < 5")
    edit(pair.xml, "level &lt; top", "level &lt; 7")
    edit(pair.model, "One litre", "A litre")
    edit(pair.xml, "level ∈ ℕ", "level ≥ 0")
    edit(*((pair.rodin / "limits.buc") if direction == "bring_in" else pair.text / "limits.eventb", "ℕ1", "ℕ"))
    before = text_of(pair.model), text_of(pair.xml)
    for _ in range(2):
        assert "conflict: both sides have changed guard grd1 of event fill" in getattr(pair, direction)(code=1)
    assert (text_of(pair.model), text_of(pair.xml)) == before
    assert "ℕ1" not in text_of(pair.rodin / "limits.buc") + text_of(pair.text / "limits.eventb")
    getattr(pair, direction)("--force")
    pair.bring_in()
    assert all(part in text_of(pair.model) for part in ("< 7" if direction == "bring_in" else "< 5", "A litre", "≥ 0"))


def test_a_change_inside_a_deleted_event_is_a_conflict(pair):
    edit(pair.model, "  event drain\n  then\n    @act1 level ≔ 0\n  end\n", "")
    edit(pair.xml, '"drain">', '"drain">' + element("guard", "g", label="grd1", predicate="level > 0"))
    assert "deleted or renamed" in pair.send_out(code=1)
    assert "deleted or renamed" in pair.bring_in(code=1)


def test_two_choices_of_abstraction_are_not_joined(pair):
    edit(pair.model, "event drain", "event drain refines a")
    edit(pair.xml, '"drain">', '"drain">' + element("refinesEvent", "r", target="b"))
    assert "what event drain of machine tank refines" in pair.bring_in(code=1)


def test_importing_again_keeps_hints_waivers_and_layout(pair):
    edit(
        pair.model,
        "  @inv1 level ∈ ℕ\n",
        "  // obligato: fill/inv2/INV waive not yet\n  @inv1   level:NAT /* mine */\n",
    )
    edit(pair.model, "  event drain\n", "  // obligato: */inv2/INV budget 30\n  event drain\n")
    edit(pair.xml, "level &lt; top", "level ≠ top")
    expected = text_of(pair.model).replace("level < top", "level ≠ top")
    pair.bring_in()
    assert text_of(pair.model) == expected
    pair.send_out()
    # In Rodin, both of the elements that carry them are deleted.
    lines = text_of(pair.xml).split("\n")
    pair.xml.write_bytes("\n".join(line for line in lines[:-5] + lines[-2:] if 'name="i1"' not in line).encode())
    pair.bring_in()
    assert "drain" not in text_of(pair.model)
    (check,) = [check for check in analysed(pair.text).checks if check.name == "fill/inv2/INV"]
    assert (check.waiver, check.hint_set.seconds) == ("not yet", 30)


def test_a_hint_that_the_text_drops_is_dropped_in_rodin(pair):
    edit(pair.model, "  event fill", "  // obligato: fill/* waive later\n  event fill")
    pair.send_out()
    assert {check.waiver for check in analysed(pair.rodin).checks} == {"", "later"}
    edit(pair.model, "  // obligato: fill/* waive later\n", "")
    pair.bring_in()
    pair.send_out()
    assert text_of(pair.xml) == TANK["tank.bum"]


def test_an_export_elsewhere_does_not_confuse_the_project(pair, tmp_path):
    edit(pair.model, "level < top", "level < 5")
    run("export", pair.text, "-o", tmp_path / "elsewhere")
    pair.bring_in()
    pair.send_out()
    assert ("level < 5" in text_of(pair.model), "level &lt; 5" in text_of(pair.xml)) == (True, True)


def test_an_older_copy_of_the_project_undoes_nothing(pair, tmp_path):
    copy = shutil.copytree(pair.rodin, tmp_path / "colleague")
    edit(pair.model, "level < top", "level < 5")
    pair.send_out()
    edit(copy / "tank.bum", "One litre", "A litre")
    run("import", shutil.make_archive(str(tmp_path / "sent"), "zip", copy), "-o", pair.text)
    assert all(part in text_of(pair.model) for part in ("level < 5", "A litre"))


def test_an_edit_that_rodin_takes_back_is_taken_back(pair):
    before = text_of(pair.model)
    edit(pair.model, "level < top", "level < 5")
    pair.send_out()
    saved(pair.rodin, TANK)
    pair.send_out()
    pair.bring_in()
    assert (text_of(pair.model), text_of(pair.xml)) == (before, TANK["tank.bum"])


def test_without_a_record_every_difference_is_a_conflict(pair):
    (pair.text / RECORD).unlink()
    edit(pair.model, "  @inv1 level ∈ ℕ\n", "")
    assert "invariant inv1 of machine tank differs" in pair.send_out(code=1)
    assert "invariant inv1 of machine tank differs" in pair.bring_in(code=1)
    pair.bring_in("--force")
    assert sequents(pair.text) == sequents(pair.rodin)


def test_a_deleted_component_is_neither_restored_nor_deleted_unasked(pair):
    pair.xml.unlink()
    assert "tank was deleted in Rodin" in pair.send_out()
    assert "tank is no longer in the Rodin project" in pair.bring_in()
    edit(pair.model, "level < top", "level < 5")
    assert "changed here, and deleted in Rodin" in pair.send_out(code=1)
    assert not pair.xml.exists()
    pair.send_out("--force")
    pair.model.unlink()
    assert "tank is no longer in the text" in pair.send_out()
    assert "tank was deleted from the text" in pair.bring_in()
    assert (pair.xml.exists(), pair.model.exists()) == (True, False)


def test_components_are_found_wherever_the_user_has_put_them(pair):
    together = text_of(pair.text / "limits.eventb") + "\n" + text_of(pair.model)
    shutil.rmtree(pair.text)
    saved(pair.text / "deep", {"all.eventb": together})
    pair.send_out()
    edit(pair.xml, "level &lt; top", "level ≠ top")
    edit(pair.rodin / "limits.buc", "ℕ1", "ℕ")
    pair.bring_in()
    assert [path.name for path in pair.text.rglob("*.eventb")] == ["all.eventb"]
    assert text_of(pair.text / "deep/all.eventb") == together.replace("ℕ1", "ℕ").replace("< top", "≠ top")


def test_ascii_text_stays_ascii(tmp_path):
    text = saved(tmp_path / "text", {"c.eventb": "CONTEXT c CONSTANTS k AXIOMS @a k : NAT END"})
    run("export", text, "-o", project := tmp_path / "rodin")
    edit(project / "c.buc", "k ∈ ℕ", "k∈ℕ∨¬k≥−1")
    run("import", project, "-o", text)
    assert text_of(text / "c.eventb") == "CONTEXT c CONSTANTS k AXIOMS @a k:NAT or not k>=-1 END"


def test_a_record_survives_a_json_formatter_and_other_line_ends(pair):
    sorted_record = json.dumps(json.loads(text_of(pair.text / RECORD)), sort_keys=True, indent=4)
    before = contents(saved(pair.text, {RECORD: sorted_record.replace("\n", "\r\n")}))
    pair.bring_in()
    assert contents(pair.text) == before


def test_the_record_is_the_same_wherever_it_is_made(tmp_path):
    one, other = (text_of(Pair(tmp_path / name).text / RECORD) for name in ("one", "other"))
    assert (one, json.loads(one)["version"], tmp_path.name in one) == (other, 1, False)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text.replace('"version": 1', '"version": 2'), "format version 2"),
        (lambda text: text[:200], "is not JSON"),
        (lambda text: "<<<<<<< ours\n" + text, "is not JSON"),
        (lambda text: text.replace("guard: grd1", "guard: grd2"), "does not match its checksum"),
        (lambda text: "[]", "lacks the fields"),
        (lambda text: "[" * 100_000, "damaged"),
    ],
)
def test_a_damaged_or_newer_record_stops_both_commands(pair, tmp_path, damage, message):
    saved(pair.text, {RECORD: damage(text_of(pair.text / RECORD))})
    edit(pair.model, "level < top", "level < 5")
    before = contents(tmp_path)
    assert message in pair.send_out("--force", code=2)
    assert message in pair.bring_in(code=2)
    assert contents(tmp_path) == before


def test_a_conflict_is_located_in_the_text_as_it_is_left(pair):
    limits = pair.text / "limits.eventb"
    saved(pair.text, {"tank.eventb": text_of(pair.model).replace("level < top", "level < 5") + text_of(limits)})
    limits.unlink()
    edit(pair.model, "ℕ1", "1‥9")
    edit(pair.rodin / "limits.buc", "ℕ1", "ℕ")
    edit(pair.xml, "One litre", "One&#10;whole&#10;litre")
    output = pair.bring_in(code=1)
    assert f"tank.eventb:{text_of(pair.model).splitlines().index('  @axm1 top ∈ 1‥9') + 1}:3: conflict" in output
    assert "// whole" in text_of(pair.model)


def test_a_hint_outside_its_component_is_left_where_it_is(pair):
    saved(pair.text, {"tank.eventb": "// obligato: fill/* waive unused\n" + text_of(pair.model)})
    edit(pair.xml, 'version="5"', 'version="5" org.eventb.core.comment="A tank."')
    pair.bring_in()
    assert text_of(pair.model).startswith("// obligato: fill/* waive unused\n// A tank.\nmachine tank\nsees")


def test_a_name_that_the_dialect_cannot_hold_has_the_component_laid_out_afresh(pair):
    edit(pair.model, "@grd1 level < top", "// obligato: fill/* waive later\n    @grd1 level < top /* mine */")
    saved(
        pair.rodin,
        {
            "tank.bum": text_of(pair.xml).replace(
                '"level"', '"level"/><org.eventb.core.variable name="w" org.eventb.core.identifier="end"'
            )
        },
    )
    assert "laid out afresh" in pair.bring_in()
    assert all(part in text_of(pair.model) for part in ("VARIABLES level end", "// mine", "waive later", "// SAF-1"))
