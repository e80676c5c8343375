"""Models over several files, through the command line."""

import shutil

import pytest

from tests.cli.test_commands import as_json, obligato
from tests.models import EXAMPLES

LIBRARY = (
    "module library { var n : integer; init { n = %d; assert n == 1; } }\nmodule main { invariant other : false; }"
)
USER = "module main { instance i : library(); control { bmc(0); } }"


def write(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.ucl").write_text(text, "utf-8")


def test_the_examples():
    code, result = as_json("check", EXAMPLES / "processor")
    assert (code, [check["status"] for check in result["checks"]], result["diagnostics"]) == (0, ["proved"] * 2, [])
    code, output = obligato("check", EXAMPLES / "traffic-light")
    assert (code, output.count("refuted:"), "fails at step 5" in output) == (1, 1, True)
    assert "step 5  true" in output


def test_a_damaged_or_impossible_cache_changes_nothing(tmp_path):
    (tmp_path / "obligato").mkdir()
    (tmp_path / "obligato/uclid.tables").write_bytes(b"half a file")
    for cache in (tmp_path, tmp_path, tmp_path / "obligato/uclid.tables"):
        places = {"XDG_CACHE_HOME": str(cache), "LOCALAPPDATA": str(cache)}
        assert obligato("check", "--static", EXAMPLES / "processor", **places)[1].endswith("2 checks: 2 skipped\n")


def test_a_broken_pipeline_is_caught(tmp_path):
    folder = shutil.copytree(EXAMPLES / "processor", tmp_path / "processor")
    cores = (folder / "cores.ucl").read_text("utf-8")
    (folder / "cores.ucl").write_text(cores.replace("forwarded(source(instruction))", "registers[source(instruction)]"))
    code, result = as_json("check", folder / "refinement.ucl")
    assert (code, [check.get("reachability") for check in result["checks"]]) == (1, [None, "reachable"])


def test_a_failure_in_a_file_that_was_not_given_is_shown_at_the_command(tmp_path):
    write(tmp_path, library=LIBRARY % 2, user="\n" + USER)
    code, result = as_json("check", "user.ucl", cwd=tmp_path)
    assert (code, [(c["file"], c["line"], c["status"]) for c in result["checks"]]) == (1, [("user.ucl", 2, "refuted")])


def test_a_library_shows_the_results_of_its_users(tmp_path):
    write(tmp_path, library=(LIBRARY % 2).split("\n")[0], user=USER)
    _, result = as_json("check", "library.ucl", cwd=tmp_path)
    assert [(c["file"], c["name"], c["status"]) for c in result["checks"]] == [
        ("library.ucl", "bmc/step 0/assertion", "refuted")
    ]


def test_two_siblings_with_one_module_are_not_guessed_between(tmp_path):
    write(tmp_path, good=(LIBRARY % 1).split("\n")[0], bad=LIBRARY % 2, user=USER)
    code, result = as_json("check", "user.ucl", cwd=tmp_path)
    assert (code, result["checks"]) == (2, [])
    assert "defined in bad.ucl and good.ucl" in result["diagnostics"][0]["message"]
    (tmp_path / "obligato.toml").write_text('[[uclid.model]]\nfiles = ["good.ucl", "user.ucl"]\nmain = "main"\n')
    assert as_json("check", "user.ucl", cwd=tmp_path)[0] == 0
    assert as_json("check", "--together", "user.ucl", cwd=tmp_path)[0] == 2


@pytest.mark.parametrize(
    ("settings", "line", "cause"),
    [
        ("version = 1\nfiles = [", 2, "not TOML"),
        ("version = 2", 1, "format version 2"),
        ('[[uclid.model]]\nfiles = ["user.ucl"]\nmian = "x"', 3, "'mian'"),
        ('[[uclid.model]]\nfiles = ["gone.ucl", "user.ucl"]', 2, "gone.ucl cannot be read"),
    ],
)
def test_bad_settings(tmp_path, settings, line, cause):
    write(tmp_path, user="module main { }")
    (tmp_path / "obligato.toml").write_text(settings)
    code, result = as_json("check", "--static", tmp_path)
    (diagnostic,) = result["diagnostics"]
    assert (code, diagnostic["related"][0]["line"], cause in diagnostic["message"]) == (2, line, True)
