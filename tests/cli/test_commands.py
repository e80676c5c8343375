import codecs
import json
import os
import subprocess
import sys

import pytest
import z3

from tests.models import BROKEN_BRIDGE, EXAMPLES, machine, theorem


def obligato(*arguments, cwd=None, **environment):
    command = [sys.executable, "-m", "obligato", *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, capture_output=True, env=os.environ | environment)
    assert b"Traceback" not in done.stderr, done.stderr.decode()
    return done.returncode, done.stdout.decode("utf-8").replace(os.linesep, "\n")


def as_json(*arguments, cwd=None):
    code, output = obligato(*arguments, "--format", "json", cwd=cwd)
    return code, json.loads(output)


@pytest.fixture
def bridge(tmp_path):
    (path := tmp_path / "bridge.eventb").write_bytes(BROKEN_BRIDGE.encode())
    return path


def test_the_correct_examples_are_proved():
    code, result = as_json("check", EXAMPLES / "bridge", EXAMPLES / "minimum")
    assert (code, {check["status"] for check in result["checks"]}) == (0, {"proved"})
    assert {diagnostic["code"] for diagnostic in result["diagnostics"]} == {"deadlock"}


def test_json_follows_the_contract(bridge):
    code, result = as_json("check", "bridge.eventb", cwd=bridge.parent)
    (failing,) = [check for check in result["checks"] if check["status"] != "proved"]
    expected = {"file": "bridge.eventb", "line": 23, "component": "island", "name": "ML_out/inv2/INV", "kind": "INV"}
    expected |= {"status": "refuted", "goal": "n + 1 ≤ d", "reachability": "reachable"}
    assert (code, result["schema"], {key: failing[key] for key in expected}) == (1, 1, expected)
    assert failing["counterexample"]["values"] == {"d": "1", "n": "1"}
    assert [step["step"] for step in failing["counterexample"]["trace"]] == ["INITIALISATION", "ML_out", "ML_out"]


def test_text_is_plain_utf8_in_a_pipe_whatever_the_locale(bridge):
    _, output = obligato("check", bridge, LC_ALL="C", PYTHONIOENCODING="ascii", PYTHONUTF8="0")
    assert "   16 |   @inv2 n ≤ d\n      |         ^^^^^\n  n + 1 ≤ d is false when d = 1, n = 1\n" in output
    assert output.endswith("6 checks: 2 proved, 3 conditional, 1 refuted\n")
    assert "\x1b" not in output


def test_private_use_operators_are_shown_in_ascii(tmp_path):
    (tmp_path / "c.eventb").write_text(theorem("r \ue103 r ∈ S \ue100 S", "r", ["r ∈ S ↔ S"]), "utf-8")
    _, output = obligato("check", tmp_path)
    assert "theorem @thm r <+ r ∈ S <<-> S\n      |              ^^^^^^^^^^^^^^^^^\n" in output


def test_fix_prints_a_diff_and_writes_only_when_asked(bridge):
    code, output = obligato("fix", bridge)
    assert (code, bridge.read_bytes()) == (1, BROKEN_BRIDGE.encode())
    assert "+  where\n+    @grd1 n < d\n" in output
    assert obligato("fix", "--write", bridge)[0] == 0
    assert bridge.read_text("utf-8") == BROKEN_BRIDGE.replace(
        "mainland.\n  then", "mainland.\n  where\n    @grd1 n < d\n  then"
    )


@pytest.mark.parametrize(("mark", "encoding"), [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_BE, "utf-16-be")])
def test_fix_repeats_and_keeps_encoding_and_line_ends(tmp_path, mark, encoding):
    events = "event up\nthen\n@a n ≔ n + 1 end\nevent down\nthen\n@a n ≔ n − 1 end"
    text = machine("n", ["n ∈ 0‥3"], "n ≔ 0", events).replace("\n", "\r\n")
    (path := tmp_path / "m.eventb").write_bytes(mark + text.encode(encoding))
    code, result = as_json("fix", "--write", path)
    assert (code, [fix["title"] for fix in result["fixes"]]) == (
        0,
        ["Add guard n < 3 to up", "Add guard n > 0 to down"],
    )
    text = text.replace("up\r\n", "up\r\nwhere\r\n  @grd1 n < 3\r\n").replace(
        "down\r\n", "down\r\nwhere\r\n  @grd1 n > 0\r\n"
    )
    assert path.read_bytes() == mark + text.encode(encoding)


def test_only_the_given_file_is_reported_and_static_runs_nothing():
    code, result = as_json("check", "--static", EXAMPLES / "minimum/scan.eventb")
    assert (code, {(check["component"], check["status"]) for check in result["checks"]}) == (0, {("scan", "skipped")})


@pytest.mark.parametrize(
    ("name", "content", "code", "line"),
    [
        ("m.eventb", None, "unreadable", 1),
        ("m.eventb", b"context c\n// \0\nend", "unreadable", 2),
        ("m.txt", b"context c end", "unknown-language", 1),
        ("m.eventb", b"context c\naxioms @a 1 <\nend", "syntax", 2),
    ],
)
def test_bad_input_is_located_and_the_other_files_are_still_checked(bridge, name, content, code, line):
    if content is not None:
        (bridge.parent / name).write_bytes(content)
    exit_code, result = as_json("check", "--static", name, bridge, cwd=bridge.parent)
    assert [(d["file"], d["line"], d["code"]) for d in result["diagnostics"]] == [(name, line, code)]
    assert (exit_code, len(result["checks"])) == (2, 6)


def test_nothing_to_check_is_bad_input(tmp_path):
    assert obligato("check", tmp_path)[0] == 2
    (tmp_path / "m.eventb").write_text("// soon")
    code, result = as_json("check", tmp_path)
    assert (code, result["diagnostics"][0]["code"]) == (2, "nothing-to-check")


@pytest.mark.parametrize("arguments", [["--timeout", "0"], ["--timeout", "nan"], ["--jobs", "0"], ["--smt"]])
def test_wrong_usage(bridge, arguments):
    assert obligato("check", *arguments, bridge) == (2, "")


def test_a_waiver_excuses_and_vacuity_fails(bridge):
    bridge.write_text(BROKEN_BRIDGE.replace("events", "// obligato: ML_out/inv2/INV waive known\nevents"), "utf-8")
    code, result = as_json("check", bridge)
    assert (code, [(c["status"], c["excused"]) for c in result["checks"] if "excused" in c]) == (
        0,
        [("refuted", "waived")],
    )
    bridge.write_text(BROKEN_BRIDGE.replace("d > 0", "d < 0"), "utf-8")
    code, result = as_json("check", bridge)
    assert (code, {(check["status"], check["vacuous"]) for check in result["checks"]}) == (1, {("proved", True)})


def test_sarif(bridge):
    (result,) = json.loads(obligato("check", "--format", "sarif", bridge)[1])["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (result["level"], place["artifactLocation"]["uri"], place["region"]["startLine"]) == (
        "error",
        bridge.as_uri(),
        23,
    )


def test_explain(bridge):
    code, output = obligato("check", "--explain", "ML_in/inv1/INV", "--smt", bridge)
    assert (code, "  ⊢            n − 1 ∈ ℕ\n" in output, "Needs: grd1\n" in output) == (1, True, True)
    assert "ML_in/inv1/INV of island: proved, if ML_out/inv2/INV holds" in output
    solver = z3.Solver()
    solver.from_string(output[output.index("(set-logic") : output.index("(check-sat)")])
    assert solver.check() == z3.unsat
    assert "needed by inv1\n" in obligato("check", "--explain", "island/ML_in/grd1", bridge)[1]
    assert "is false when d = 1, n = 1" in obligato("check", "--explain", "ML_out/inv2/INV", bridge)[1]
    code, output = obligato("check", "--explain", "ML_in/inv1/IVN", bridge)
    assert (code, "did you mean ML_in/inv1/INV?" in output) == (2, True)
