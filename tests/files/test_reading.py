"""However a file was saved, it gives the result of a clean one."""

import codecs
import io
import json
import os
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from random import Random
from unicodedata import normalize

import pytest

from obligato.core import files
from obligato.core.decoding import decoded
from obligato.core.messages import legible
from obligato.core.source import Source
from obligato.lsp.output import LegibleOutput
from obligato.lsp.positions import Positions
from obligato.requirements.document import read_requirements
from tests.files.samples import MACHINE, REMARK, SAMPLES, SAVINGS, as_json, run, saved_as, western, western_remarks
from tests.fuzzing.session import Session
from tests.languages.eventb.rodin.projects import context_file, element
from tests.models import theorem


@pytest.mark.parametrize("sample", SAMPLES)
def test_every_saving_gives_the_clean_result_on_the_command_line(tmp_path, sample):
    code, result = as_json("check", *(saved_as(tmp_path, sample, saving) for saving in SAVINGS))
    found = defaultdict(list)
    for entry in result["checks"] + result["diagnostics"]:
        fields = ("line", "name", "status", "goal", "code", "message")
        found[Path(entry["file"]).parent.name].append([normalize("NFC", str(entry.get(field))) for field in fields])
    assert (code, "refuted" in {entry["status"] for entry in result["checks"]}) == (1, True)
    assert found == dict.fromkeys(SAVINGS, found["clean"])


@pytest.fixture(scope="module")
def session():
    with closing(Session(seconds=10)) as session:
        yield session


def as_an_editor_reads(path):
    """Some pass the byte order mark on, and some cannot decode a byte."""
    data = path.read_bytes()
    if path.parent.name.startswith("utf-"):
        return data.decode(path.parent.name.removesuffix("-crlf").replace("unmarked", "le"))
    return data.decode(errors="replace")


@pytest.mark.parametrize("sample", SAMPLES)
def test_every_saving_gives_the_clean_result_in_the_server(tmp_path, session, sample):
    """The neighbour is read from the disk."""
    paths, found = {saving: saved_as(tmp_path, sample, saving) for saving in SAVINGS}, {}
    for path in paths.values():
        session.open(path.as_uri(), as_an_editor_reads(path))
    for saving, path in paths.items():
        status = session.verified(path.as_uri())
        found[saving] = (
            status["errors"],
            [(c["name"], c["standing"], c["range"]["start"]["line"]) for c in status["checks"]],
        )
    for path in paths.values():
        session.send(method="textDocument/didClose", params={"textDocument": {"uri": path.as_uri()}})
    assert found["clean"][0] == 0
    assert "refuted" in [standing for _, standing, _ in found["clean"][1]]
    assert found == dict.fromkeys(SAVINGS, found["clean"])
    assert session.new_faults() == []


@pytest.mark.parametrize(
    ("name", "text", "byte"),
    [
        ("c.eventb", theorem("2 × 3 = 6"), "0xD7"),
        ("c.eventb", theorem("¬ 1 = 2"), "0xAC"),
        ("c.eventb", theorem("2 – 1 = 1"), "0x96"),
        ("c.buc", context_file(element("axiom", "a", label="a", predicate="6 ÷ 3 = 2")), "0xF7"),
        ("m.ucl", "module main { invariant i : 2 × 3 == 6; }", "0xD7"),
        ("m.csp", "#define six 2 × 3;", "0xD7"),
        ("m.csp", "var débit = 0;", "0xE9"),
        ("m.ucl", "module main { var débit : integer; }", "0xE9"),
        ("c.eventb", "context c axioms theorem @t\u00a0not (1 = 1) end", "0xA0"),
        ("c.eventb", "context c axioms theorem @défi 1 = 1 end", "0xE9"),
        ("c.eventb", "context c axioms @`défi` 1 = 1 end", "0xE9"),
        ("c.buc", context_file(element("axiom", "a", label="défi", predicate="1 = 1")), "0xE9"),
        (
            "c.buc",
            context_file(element("axiom", "a", label="a", predicate="¬ 1 = 2")).replace("UTF-8", "latin1"),
            "0xAC",
        ),
    ],
)
def test_a_byte_is_never_taken_for_a_name_or_an_operator(tmp_path, name, text, byte):
    (path := tmp_path / name).write_bytes(western(text))
    code, result = as_json("fix", "--write", path)
    message = f"the byte {byte} is not UTF-8, so it can only be in a comment: save the file as UTF-8"
    assert (code, [d["message"] for d in result["diagnostics"]], result["checks"]) == (2, [message], [])
    assert path.read_bytes() == western(text)
    assert json.loads(run("check", "--format", "sarif", path)[1])["runs"][0]["results"][0]["message"]["text"] == message


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 10), ("utf-16", 8), ("utf-32", 8)])
def test_a_column_in_a_latin_1_neighbour_is_the_one_that_an_editor_sees(encoding, column):
    source = Source("", decoded(western("/* é× */x")).text)
    assert Positions(encoding).position(source, source.text.index("x")).character == column


def test_any_bytes_are_written_back_as_they_were():
    random, pieces = Random(0), [bytes([byte]) for byte in range(1, 256)]
    pieces += [character.encode() for character in "é×–∈\uf780\uf7d7"] * 10
    for _ in range(500):
        data = random.choice((b"", codecs.BOM_UTF8)) + b"//" + b"".join(random.choices(pieces, k=random.randint(1, 9)))
        stored = decoded(data)
        assert stored.encoded(stored.text) == data
        assert len(legible(stored.text).encode().decode()) == len(stored.text)


@pytest.mark.parametrize("text", ["", "a", "é", "∈", "P=a", "// 模型", "ÿþ", "+ADw-"])
def test_short_utf_8_is_never_taken_for_anything_else(text):
    assert decoded(text.encode()).text == text


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
def test_a_damaged_wide_file_is_refused_at_the_damage(tmp_path, encoding):
    (path := tmp_path / "m.csp").write_bytes("// one\n// two".encode(encoding)[:-1])
    with pytest.raises(files.Unreadable, match="save the file as UTF-8") as error:
        files.read(str(path))
    assert error.value.readable == "// one\n// tw"


def test_a_mark_with_a_latin_1_no_break_space_counts(tmp_path):
    model = "P = a -> P;\n#assert P deadlockfree; //\u00a0obligato:\u00a0expect\u00a0invalid\n"
    (path := tmp_path / "m.csp").write_bytes(western(model))
    assert as_json("check", path)[0] == 1


def test_bytes_inside_a_claim_reach_every_output_as_unicode(tmp_path):
    model = """module main { var x : integer; init { x = 0; } invariant i : x /* déjà */ > 0;
        control { v = unroll(1); check; print("déjà"); print_results; } }"""
    outputs = {}
    for name, data in {"clean": model.encode(), "bytes": western(model)}.items():
        (folder := tmp_path / name).mkdir()
        (path := folder / "m.ucl").write_bytes(data)
        text = run("check", path, "--report", folder / "page.html", "--write-baseline", folder / "baseline.json")[1]
        sarif = json.loads(run("check", path, "--format", "sarif")[1])["runs"][0]["results"]
        goals = [check["goal"] for check in as_json("check", path)[1]["checks"]]
        assert "déjà" in (folder / "page.html").read_text("utf-8")
        outputs[name] = (text.count("déjà"), len(sarif), goals, (folder / "baseline.json").read_text("utf-8"))
    assert outputs["bytes"] == outputs["clean"]


def test_a_latin_1_comment_in_a_neighbour_is_legible_in_a_hover(tmp_path, session):
    path = saved_as(tmp_path, "pat", "clean")
    path.with_name("limits.csp").write_bytes(western(f"#define top 3; // {REMARK}\n"))
    text = path.read_text("utf-8")
    session.open(path.as_uri(), text)
    position = Positions("utf-16").point(Source("", text), text.index("top"))
    hover = session.ask("textDocument/hover", {"textDocument": {"uri": path.as_uri()}, "position": position})
    assert REMARK in hover["contents"]["value"]


def test_the_editor_is_sent_no_lone_surrogate():
    stream = io.BytesIO()
    message = json.dumps(["caf\udce9", "\ud800", "😀", "\\udce9"]).encode()
    LegibleOutput(stream).write(message)
    assert json.loads(stream.getvalue()) == ["café", "\ufffd", "😀", "\\udce9"]
    assert len(stream.getvalue()) == len(message)


def test_prose_in_latin_1_is_legible_wherever_it_goes(tmp_path):
    (requirements := tmp_path / "needs.md").write_bytes(western(f"FUN-1: {REMARK}"))
    assert read_requirements(str(requirements)).requirements[0].text == REMARK
    path = saved_as(tmp_path, "eventb", "western")
    assert REMARK in as_json("fix", path.parent)[1]["fixes"][0]["diff"] + run("check", path)[1]
    assert run("export", path.parent, "-o", tmp_path / "rodin")[0] == 0
    assert REMARK in (tmp_path / "rodin/tank.bum").read_text("utf-8")
    path.write_bytes(western_remarks(MACHINE.replace(f"// {REMARK}", f"// obligato: fill/défi/INV: waive {REMARK}")))
    assert [check["waiver"] for check in as_json("check", path)[1]["checks"] if "waiver" in check] == [REMARK]


@pytest.mark.parametrize("saving", ["bom", "utf-16-be-crlf", "western", "tabs"])
def test_settings_are_read_however_they_were_saved(tmp_path, saving):
    (tmp_path / "obligato.toml").write_bytes(SAVINGS[saving](f"# {REMARK}\n[check]\nhex = true\n"))
    (tmp_path / "m.ucl").write_text("module main { var b : bv8; init { b = 171bv8; } invariant i : b == 0bv8; }")
    assert "0xAB" in run("check", tmp_path)[1]


def test_settings_that_cannot_be_read_are_not_ignored(tmp_path):
    (tmp_path / "obligato.toml").write_bytes(b"[check]\0")
    code, output = run("check", "--static", saved_as(tmp_path, "pat", "clean"))
    assert (code, "obligato.toml has an error: it cannot be read as text" in output) == (2, True)


NEEDS = "# Needs\n\n- FUN-1: The débit is low,\n  déjà vu.\n- FUN-2: It rises.\n"


@pytest.mark.parametrize(
    "data",
    [save(NEEDS) for save in SAVINGS.values() if b"\x81" not in save(NEEDS)]
    + [western(NEEDS), western(NEEDS.replace(" ", "\u00a0").replace("FUN-1", "FUN–1"))]
    + [NEEDS.replace("FUN-1", pasted).encode() for pasted in ("FUN–1", "\u200bFUN-1", "\x1b[32mFUN-1\x1b[0m")],
    ids=lambda _: "",
)
def test_requirements_are_read_however_they_were_saved(tmp_path, data):
    (path := tmp_path / "needs.md").write_bytes(data)
    found = read_requirements(str(path)).requirements
    assert found == (("FUN-1", "The débit is low, déjà vu."), ("FUN-2", "It rises."))


@pytest.mark.skipif(os.name != "posix", reason="needs names that are bytes")
def test_a_path_that_is_not_utf_8_is_checked(tmp_path):
    path = saved_as(tmp_path / os.fsdecode(b"caf\xe9"), "pat", "clean")
    output = run("check", "--format", "sarif", path)[1]
    assert "caf%E9/clean/tank.csp" in output
