"""A file that is written keeps its encoding, its line ends and its permissions, and is never half written."""

import os
import stat
import subprocess
import sys

import pytest

from obligato.core import files
from tests.files.samples import MACHINE, SAMPLES, SAVINGS, as_json, run, saved_as, western_remarks

KEPT = ("western", "utf-16-be-crlf", "bom", "utf-16-unmarked", "stray-bytes", "cr")
COMMANDS = [("fix --write", sample) for sample in SAMPLES]
COMMANDS += [("fmt", sample) for sample in ("eventb", "ascii", "uclid", "pat")]
COMMANDS += [("invariants --write", sample) for sample in ("eventb", "uclid", "pat")] + [("refine --write", "ascii")]
TOGGLING = {
    "débit + 1": "1 - débit",
    "level++": "level = 1 - level",
    "débit ≤ top": "top > 0",
    "débit <= top;": "top > 0;",
}


def prepared(command, text):
    """So that the command has something to write."""
    if command == "fmt":
        return text.replace(" top", "   top")
    for old, new in TOGGLING.items() if command.startswith(("invariants", "refine")) else ():
        text = text.replace(old, new)
    return text


@pytest.mark.parametrize(("command", "sample"), COMMANDS)
def test_a_written_file_is_the_clean_result_saved_in_the_same_way(tmp_path, command, sample):
    text = prepared(command, next(iter(SAMPLES[sample].values())))
    one_by_one = command.startswith(("invariants", "refine"))
    paths = {saving: saved_as(tmp_path, sample, saving) for saving in ("clean", *KEPT[: 2 if one_by_one else None])}
    for saving, path in paths.items():
        path.write_bytes(SAVINGS[saving](text))
        path.chmod(0o764)
    mode = stat.S_IMODE(paths["clean"].stat().st_mode)
    for group in [[path] for path in paths.values()] if one_by_one else [paths.values()]:
        run(*command.split(), *group, *["--jobs", "1"] * (command != "fmt"))
    result = paths["clean"].read_text("utf-8")
    assert result != text
    for saving, path in paths.items():
        assert (saving, path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (saving, SAVINGS[saving](result), mode)
        assert len(list(path.parent.iterdir())) == 2


def test_a_character_that_the_encoding_lacks_is_refused_and_nothing_is_lost(tmp_path):
    path = saved_as(tmp_path, "ascii", "western")
    path.write_bytes(before := path.read_bytes().replace("é".encode(), b"e"))
    code, output = run("fmt", "--symbols", "unicode", path)
    assert (code, path.read_bytes(), len(list(path.parent.iterdir()))) == (2, before, 2)
    assert "it is not UTF-8, and so cannot take '∈': save it as UTF-8" in output


@pytest.mark.parametrize("new", ["≤", "×", "\ud800", "\udcc3\udca9"])
def test_what_could_not_be_read_back_is_not_written(tmp_path, new):
    (path := tmp_path / "m").write_bytes(b"caf\xe9")
    old = files.read(str(path)).text
    with pytest.raises(OSError, match="save it as UTF-8"):
        files.write(str(path), old, f"{old} {new}")
    assert path.read_bytes() == b"caf\xe9"


def test_an_operator_is_added_in_utf_8_beside_its_namesake_in_latin_1(tmp_path):
    (path := tmp_path / "m").write_bytes(before := "∈ // ".encode() + b"\xd7")
    old = files.read(str(path)).text
    files.write(str(path), old, f"× {old}")
    assert path.read_bytes() == "× ".encode() + before


@pytest.mark.skipif(os.name != "posix", reason="needs links and groups")
def test_a_link_stays_a_link_and_the_group_and_a_newer_time_are_set(tmp_path):
    (target := tmp_path / "target").write_text("old")
    (link := tmp_path / "link").symlink_to(target)
    group = 4321 if os.geteuid() == 0 else max(os.getgroups(), default=os.getgid())
    os.chown(target, -1, group)
    os.utime(target, (1, 1))
    files.write(str(link), "old", "new")
    assert (link.is_symlink(), target.read_text(), target.stat().st_gid) == (True, "new", group)
    assert target.stat().st_mtime > 1


KILLER = """
import os, signal, sys
from obligato.cli.main import main

def dying(*arguments, step=getattr(os, sys.argv[1])):
    if sys.argv[2] == "after":
        step(*arguments)
    os.kill(os.getpid(), signal.SIGKILL)

setattr(os, sys.argv[1], dying)
main(sys.argv[3:])
"""


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
@pytest.mark.parametrize(("step", "when"), [("fsync", "before"), ("replace", "before"), ("replace", "after")])
def test_a_kill_during_fix_write_leaves_the_old_file_or_the_new(tmp_path, step, when):
    (path := saved_as(tmp_path, "eventb", "western")).chmod(0o640)
    command = [sys.executable, "-c", KILLER, step, when, "fix", "--write", "--jobs", "1", path]
    assert subprocess.run(command).returncode == -9
    fixed = MACHINE.replace("fill\n", "fill\n  where\n    @grd1 débit < top\n")
    assert path.read_bytes() == western_remarks(fixed if when == "after" else MACHINE)
    assert stat.S_IMODE(path.stat().st_mode) == 0o640
    # What the kill left behind is not taken for a model.
    assert as_json("fix", "--write", path.parent)[0] == 0
    assert path.read_bytes() == western_remarks(fixed)


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_kill_while_a_new_file_is_written_leaves_none(tmp_path):
    path = saved_as(tmp_path, "rodin", "clean")
    command = [sys.executable, "-c", KILLER, "fsync", "before", "refine", "--write", "--jobs", "1", path]
    assert subprocess.run(command).returncode == -9
    assert sorted(map(os.path.basename, files.files_in(str(path.parent)))) == ["limits.buc", "tank.bum"]
