import json
import subprocess
import sys

import pytest


def check(folder, files, *options):
    for name, text in files.items():
        (folder / name).write_text(text)
    command = [sys.executable, "-m", "obligato", "check", "--format", "json", *options, "."]
    done = subprocess.run(command, cwd=folder, capture_output=True)
    return done.returncode, json.loads(done.stdout)


def test_a_folder_checks_an_included_file_in_its_includer_and_links_each_step(tmp_path):
    files = {"main.csp": '#include "part.csp";\nvar n;\n#assert P deadlockfree;', "part.csp": "\nP = a{n++} -> Stop;"}
    code, report = check(tmp_path, files)
    (found,) = report["checks"]
    step = found["counterexample"]["trace"][-1]
    assert (code, report["diagnostics"]) == (1, [])
    assert (step["step"], step["file"], step["line"], step["column"]) == ("a", "part.csp", 2, 5)


@pytest.mark.parametrize(("other", "message"), [("a.csp", "include each other"), ("none.csp", "cannot be read")])
def test_a_cyclic_or_missing_include(tmp_path, other, message):
    code, report = check(tmp_path, {"a.csp": '#include "b.csp";', "b.csp": f'#include "{other}";'})
    assert code == 2
    assert any(message in problem["message"] for problem in report["diagnostics"])


def test_a_search_error_is_marked_at_its_expression(tmp_path):
    _, report = check(tmp_path, {"m.csp": "var a[1]; var n;\nP = up{a[n] = 1; n++} -> P;\n#assert P deadlockfree;"})
    assert [(p["code"], p["line"], p["column"]) for p in report["diagnostics"]] == [("run-time", 2, 8)]
    assert [found["status"] for found in report["checks"]] == ["unknown"]


@pytest.mark.parametrize(
    ("process", "status", "code"), [("up{n++} -> P", "bounded", 1), ("Stop", "refuted", 0), ("a -> P", "proved", 1)]
)
def test_with_a_mark_only_invalid_passes_and_the_status_stays_plain(tmp_path, process, status, code):
    model = f"var n; P = {process};\n#assert P deadlockfree; // obligato: expect invalid"
    found, report = check(tmp_path, {"m.csp": model}, "--memory", "8")
    assert (found, report["checks"][0]["status"]) == (code, status)
