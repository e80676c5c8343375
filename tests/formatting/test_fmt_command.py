import codecs
import os

from tests.cli.test_commands import obligato

MESSY, TIDY = "context c axioms @a 1∈ℕ end", "context c\naxioms\n  @a 1 ∈ ℕ\nend\n"


def folder_with(tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return tmp_path


def test_check_names_the_files_and_changes_none(tmp_path):
    folder_with(tmp_path, {"a.eventb": MESSY, "b.csp": "var x;\n", "c.ucl": "module m{}"})
    code, output = obligato("fmt", "--check", ".", cwd=tmp_path)
    assert (code, output) == (1, "a.eventb: would change\nc.ucl: would change\n2 files would change, 1 unchanged\n")
    assert (tmp_path / "a.eventb").read_bytes() == MESSY.encode()
    assert obligato("fmt", tmp_path)[0] == 0
    assert (tmp_path / "a.eventb").read_bytes() == TIDY.encode()
    assert obligato("fmt", "--check", tmp_path) == (0, "0 files would change, 3 unchanged\n")


def test_the_encoding_and_line_ends_are_kept(tmp_path):
    def stored(text):
        return codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le")

    assert obligato("fmt", folder_with(tmp_path, {"a.eventb": stored(MESSY + "\n")}))[0] == 0
    assert (tmp_path / "a.eventb").read_bytes() == stored(TIDY)


def test_symbols_respell_event_b_alone(tmp_path):
    folder_with(tmp_path, {"a.txt": MESSY, "b.csp": "var x=1;"})
    assert obligato("fmt", "--symbols", "ascii", "--language", "eventb", "a.txt", "b.csp", cwd=tmp_path)[0] == 0
    assert [(tmp_path / name).read_text() for name in ("a.txt", "b.csp")] == [
        "context c\naxioms\n  @a 1 : NAT\nend\n",
        "var x = 1;\n",
    ]


def test_bad_input_is_located_and_spoils_no_other_file(tmp_path):
    files = {
        "a.eventb": MESSY,
        "b.eventb": "machine m\nvariables 3x end",
        "c.csp": "var x;var y;\nP = ->;",
        "d.ucl": b"\xff",
    }
    code, output = obligato("fmt", ".", "missing.ucl", cwd=folder_with(tmp_path, files))
    places = [line.split(": error")[0] for line in output.splitlines() if ": error" in line]
    assert (code, places) == (2, ["b.eventb:2:11", "c.csp:3:5", "d.ucl:1:1", "missing.ucl:1:1"])
    assert (tmp_path / "a.eventb").read_bytes() == TIDY.encode()
    assert (tmp_path / "c.csp").read_text() == "var x;\nvar y;\nP = ->;\n"


def test_type_errors_do_not_matter_and_a_tidy_file_is_not_written(tmp_path):
    path = folder_with(tmp_path, {"a.csp": "P = Nowhere;\n"}) / "a.csp"
    os.utime(path, (0, 0))
    assert (obligato("fmt", path)[0], path.stat().st_mtime) == (0, 0)
