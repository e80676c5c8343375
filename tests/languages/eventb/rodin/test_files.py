import codecs
import os
import stat
import zipfile
from xml.etree import ElementTree

import pytest

from obligato.core import files
from obligato.languages.eventb.repair import functions
from obligato.languages.eventb.rodin import disk_projects as rodin_projects
from tests.cli.test_commands import obligato
from tests.languages.eventb.rodin.projects import (
    CORE,
    TANK,
    Pair,
    contents,
    context_file,
    edit,
    event,
    run,
    saved,
    sequents,
    text_of,
    values,
)
from tests.repairs import eventb


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


def inside(folder, members=TANK):
    return {f"{folder}/{name}": text for name, text in members.items()}


def refused(tmp_path, project):
    before = contents(tmp_path)
    output = run("import", project, "-o", tmp_path / "out", code=2)
    assert contents(tmp_path) == before
    return output


def test_a_zip_of_one_project_fills_the_folder_and_several_get_one_each(tmp_path):
    expected = sequents(saved(tmp_path / "tank", TANK))
    junk = {"__MACOSX/tank/._tank.bum": "\0"}
    run("import", zipped(tmp_path / "one.zip", inside("tank") | junk), "-o", tmp_path / "one")
    run("import", zipped(tmp_path / "two.ZIP", inside("all/réservoir 1") | inside("all/b")), "-o", tmp_path / "two")
    assert [sequents(tmp_path / name / "tank.eventb") for name in ("one", "two/réservoir 1", "two/b")] == [expected] * 3


def test_one_bad_project_does_not_stop_the_others(tmp_path):
    archive = zipped(tmp_path / "p.zip", inside("a", {"c.buc": "<a>\n<b></a>"}) | inside("b"))
    assert "c.buc:2:" in run("import", archive, "-o", tmp_path / "out", code=2)
    assert os.listdir(tmp_path / "out") == ["b"]


@pytest.mark.parametrize("folder", ["..", "p/../..", "..\\up", "C:/p", "{absolute}"])
def test_a_zip_cannot_write_outside_its_folder(tmp_path, folder):
    archive = zipped(tmp_path / "p.zip", inside("fine") | inside(folder.format(absolute=tmp_path / "escape")))
    assert "could lead out of the zip" in refused(tmp_path, archive)


def test_a_link_in_a_zip_is_refused(tmp_path):
    (link := zipfile.ZipInfo("p/other.buc")).external_attr = (stat.S_IFLNK | 0o777) << 16
    assert "is a link" in refused(tmp_path, zipped(tmp_path / "p.zip", inside("p") | {link: "limits.buc"}))


@pytest.mark.parametrize(
    ("module", "limit", "value", "message"),
    [
        (rodin_projects, "LARGEST_ZIP", 100, "this zip is larger than"),
        (rodin_projects, "LARGEST_UNPACKED", 1000, "unpacks to more than"),
        (rodin_projects, "MOST_MEMBERS", 2, "more than 2 members"),
        (files, "LARGEST_FILE", 1000, "tank.bum:1:1: error: this file is larger than"),
    ],
)
def test_a_zip_has_limits(tmp_path, monkeypatch, module, limit, value, message):
    monkeypatch.setattr(module, limit, value)
    assert message in refused(tmp_path, zipped(tmp_path / "p.zip", inside("p")))


def test_what_is_no_project_is_named(tmp_path):
    whole = zipped(tmp_path / "p.zip", inside("p")).read_bytes()
    saved(tmp_path, {"cut.zip": whole[:-30], "spoilt.zip": whole[:60] + bytes(40) + whole[100:], "words.zip": "no"})
    for name in ("cut.zip", "spoilt.zip", "words.zip", "missing.zip"):
        assert f"{name}:1:1: error: cannot read this as a folder or a zip" in refused(tmp_path, tmp_path / name)
    assert "holds no Rodin project" in refused(tmp_path, saved(tmp_path / "empty", {}))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (context_file("<a>" * 100 + "</a>" * 100), "nests more than 100 levels"),
        (context_file().replace("?>", '?><!DOCTYPE a [<!ENTITY e "text">]>'), "entities are not expanded"),
        (context_file().replace('"3"', '"1"'), "let Rodin 3 upgrade"),
        (context_file().replace('"3"', '"4"'), "the newest known is 3"),
    ],
)
def test_xml_has_limits(tmp_path, text, message):
    assert message in refused(tmp_path, saved(tmp_path / "p", {"c.buc": text}))


def test_xml_just_within_the_limit_is_read(tmp_path):
    assert "the element a" in Pair(tmp_path, {"c.buc": context_file("<a>" * 99 + "</a>" * 99)}).report


@pytest.mark.parametrize("name", ["../up", "a/b", "a\\b", "..", ".hidden", "NUL"])
def test_a_component_cannot_name_a_path(tmp_path, name):
    before = contents(saved(tmp_path / "text", {"c.eventb": f"context `{name}` end"}).parent)
    assert "cannot be the name of a file" in run("export", tmp_path / "text", "-o", tmp_path / "in/p", code=2)
    assert contents(tmp_path) == before


def test_an_import_takes_no_name_that_another_file_has(tmp_path):
    saved(tmp_path / "text", {"TANK.eventb": "context mine end"})
    text = Pair(tmp_path).text
    assert (text_of(text / "TANK.eventb"), text_of(text / "tank_2.eventb")[:12]) == ("context mine end", "machine tank")


def test_the_two_sides_cannot_share_a_folder(tmp_path):
    pair = Pair(tmp_path)
    assert "needs another" in run("import", pair.rodin, "-o", pair.rodin, code=2)
    assert "needs another" in run("export", pair.text, "-o", pair.text, code=2)
    assert "not a folder" in run("export", pair.text, "-o", pair.model, code=2)


@pytest.mark.parametrize(("mark", "encoding"), [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")])
def test_encoding_line_ends_and_permissions_are_kept(tmp_path, mark, encoding):
    def stored(text):
        return mark + text.replace("\n", "\r\n").encode(encoding)

    pair = Pair(tmp_path / "mon modèle", {name.replace(".bum", ".BUM"): stored(text) for name, text in TANK.items()})
    xml, text = pair.rodin / "tank.BUM", text_of(pair.model).replace("level < top", "level < top\n    @grd2 top > 1")
    pair.model.write_bytes(stored(text))
    for path in (xml, pair.model):
        path.chmod(0o640)
    modes = xml.stat().st_mode, pair.model.stat().st_mode
    pair.send_out()
    guard = f'<{CORE}guard name="guard4" {CORE}label="grd2" {CORE}predicate="top &gt; 1"/>\n'
    expected = TANK["tank.bum"].replace("<org.eventb.emf.d", guard + "<org.eventb.emf.d")
    assert xml.read_bytes() == stored(expected)
    xml.write_bytes(stored(expected.replace("One litre", "One&#10;litre")))
    pair.bring_in()
    assert pair.model.read_bytes() == stored(
        text.replace("event fill  // One litre", "// One\n  // litre\n  event fill")
    )
    assert (xml.stat().st_mode, pair.model.stat().st_mode) == modes


def test_a_failed_write_leaves_every_file_as_it_was(tmp_path, monkeypatch):
    pair = Pair(tmp_path)
    edit(pair.model, "level < top", "level < 5")
    edit(pair.text / "limits.eventb", "ℕ1", "ℕ")
    saved(pair.text, {"new.eventb": "context new end"})
    before, access = contents(tmp_path), os.access
    monkeypatch.setattr(os, "access", lambda path, mode: access(path, mode) and not str(path).endswith("tank.bum"))
    assert "tank.bum:1:1: error: cannot write this: it is read-only" in pair.send_out(code=2)
    assert contents(tmp_path) == before


def test_fix_writes_one_element_into_a_rodin_file(tmp_path):
    guard = f'{CORE}label="grd1" {CORE}predicate="level &lt; top"'
    broken = TANK["tank.bum"].replace('"g"', '"guard1"').replace("level &lt; top", "top &gt; 0").replace("\n", "\r\n")
    project = saved(tmp_path, TANK | {"tank.bum": broken})
    assert obligato("fix", "--write", "--jobs", "1", project)[0] == 0
    added = f'<{CORE}guard name="guard2" {guard.replace("grd1", "grd2")}/>\r\n'
    wanted = TANK | {"tank.bum": broken.replace("<org.eventb.emf.d", added + "<org.eventb.emf.d")}
    assert contents(project) == {name: text.encode() for name, text in wanted.items()}


def test_elements_that_one_fix_adds_get_ids_of_their_own():
    model = eventb({"tank.bum": TANK["tank.bum"].replace('"i1"', '"invariant1_1"'), "limits.buc": TANK["limits.buc"]})
    after = model.calling(
        functions.AddInvariant(machine="tank", predicates=("level ≥ 0", "level < top + 1", "top > 0"))
    )
    ids = [child.get("name") for child in ElementTree.fromstring(after.text)]
    assert (len(ids), len(set(ids))) == (10, 10)


def test_a_file_that_declares_a_narrow_encoding_gets_character_references(tmp_path):
    narrow = TANK["tank.bum"].replace("UTF-8", "ISO-8859-1").encode("ascii", "xmlcharrefreplace")
    pair = Pair(tmp_path, TANK | {"tank.bum": narrow})
    edit(pair.model, "level < top", "level ≠ top")
    pair.send_out()
    assert values(pair.xml, "predicate")[-1] == "level ≠ top"
    model = eventb({"tank.bum": text_of(pair.xml), "limits.buc": TANK["limits.buc"]})
    assert model.calling(functions.AddInvariant(machine="tank", predicates=("level ≥ 0",))).text.isascii()


@pytest.mark.parametrize(
    "call",
    [
        functions.StrengthenGuard(machine="tank", event="idle", predicate="level < top"),
        functions.AddAction(machine="tank", event="idle", assignment="level := 0"),
        functions.UpdateAction(machine="tank", event="fill", label="act1", assignment="level := top"),
        functions.AddInvariant(machine="tank", predicates=("level >= 0",), before="inv2"),
        functions.SetVariant(machine="tank", expression="top - level"),
        functions.Declare(component="tank", event="idle", name="amount"),
    ],
)
def test_each_kind_of_fix_touches_one_element_of_a_rodin_file(call):
    def elements(text):
        root = ElementTree.fromstring(text)
        return {(parent.get("name"), child.get("name")): child.attrib for parent in root.iter() for child in parent}

    # The line above inv2 starts like a comment of the text dialects.
    text = TANK["tank.bum"].replace('"level ∈ ℕ"', f'"level ∈ ℕ" {CORE}comment="a\n// b"')
    text = text.replace(f"</{CORE}machineFile>", f"{event('e4', 'idle')}\n</{CORE}machineFile>")
    before, after = (
        elements(text),
        elements(eventb({"tank.bum": text, "limits.buc": TANK["limits.buc"]}).calling(call).text),
    )
    assert before.keys() <= after.keys()
    assert len([key for key in after if after[key] != before.get(key)]) == 1


def test_formatting_keeps_quoted_names(tmp_path):
    pair = Pair(
        tmp_path, TANK | {"tank.bum": TANK["tank.bum"].replace('"fill"', '"fill // it"').replace("grd1", "a  b")}
    )
    edit(pair.model, "level < top", "level<top")
    run("fmt", pair.text)
    assert "@`a  b` level < top" in text_of(pair.model)
    assert sequents(pair.text) == sequents(pair.rodin)


def test_an_element_that_check_refuses_for_its_plug_in_is_left_behind_by_import(tmp_path):
    machine = TANK["tank.bum"].replace("org.eventb.emf.diagram", "org.example.timer")
    project = saved(tmp_path / "rodin", TANK | {"tank.bum": machine})
    assert "obligato import" in run("check", "--static", project, code=2)
    assert "left behind: the element org.example.timer" in run("import", project, "-o", tmp_path / "text")
