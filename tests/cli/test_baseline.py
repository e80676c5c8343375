import json

import pytest

from tests.cli.running import FAULTY, check, edit, put, results
from tests.models import BROKEN_BRIDGE, machine, theorem

FILE = "baseline.jsonl"
HEADER = '{"obligato-baseline": 2}\n'


def record(folder, files):
    put(folder, files)
    assert check(folder, ".", "--write-baseline", FILE, "--jobs", 1)[0] == 0


def entries(folder):
    return [json.loads(line) for line in (folder / FILE).read_text("utf-8").splitlines()[1:]]


def new_failures(folder, *arguments):
    code, result = results(folder, ".", "--baseline", FILE, "--jobs", 1, *arguments)
    failing = [c for c in result["checks"] if c["status"] not in ("proved", "bounded") and "excused" not in c]
    assert code == bool(failing)
    return [check["name"] for check in failing], result


def test_an_entry_does_not_excuse_another_failure_of_the_same_check(tmp_path):
    put(tmp_path, {"door.csp": "Door = open -> (shut -> Door [] jam -> Stop);\n#assert Door deadlockfree;\n"})
    assert check(tmp_path, ".", "--write-baseline", FILE)[0] == 0
    edit(tmp_path / "door.csp", "shut ->", "slam ->")
    assert check(tmp_path, ".", "--baseline", FILE)[0] == 0
    edit(tmp_path / "door.csp", "jam -> Stop", "jam -> Door [] burn -> Stop")
    code, output = check(tmp_path, ".", "--baseline", FILE)
    assert (code, "it now fails in another way" in output) == (1, True)


def test_a_file_of_version_1_is_read_and_pruning_upgrades_it(tmp_path):
    record(tmp_path, FAULTY)
    new = (tmp_path / FILE).read_text("utf-8")
    old = [{name: value for name, value in entry.items() if name != "failure"} for entry in entries(tmp_path)]
    put(tmp_path, {FILE: "".join(json.dumps(line) + "\n" for line in [{"obligato-baseline": 1}, *old])})
    assert check(tmp_path, ".", "--baseline", FILE)[0] == 0
    assert check(tmp_path, ".", "--prune-baseline", FILE)[0] == 0
    assert (tmp_path / FILE).read_text("utf-8") == new


def test_an_entry_excuses_its_check_when_another_file_rests_on_it(tmp_path):
    below = "machine below refines island sees limits variables n invariants theorem @t n ≤ d + 1\n"
    record(tmp_path, {"bridge.eventb": FAULTY["bridge.eventb"]})
    put(tmp_path, {"below.eventb": below + "events event INITIALISATION extends INITIALISATION end end"})
    assert check(tmp_path, "below.eventb")[0] == 1
    assert check(tmp_path, "below.eventb", "--baseline", FILE)[0] == 0
    assert check(tmp_path, "below.eventb", "--write-baseline", FILE)[0] == 0
    assert [entry["name"] for entry in entries(tmp_path)] == ["ML_out/inv2/INV"]


def test_old_failures_pass_and_keep_their_status_from_any_folder(tmp_path):
    record(first := tmp_path / "first", {f"my models/{name}": text for name, text in FAULTY.items()})
    lines = (first / FILE).read_text("utf-8").splitlines(keepends=True)
    assert (lines[0], lines[1:]) == (HEADER, sorted(lines[1:]))
    assert {entry["file"] for entry in entries(first)} == {f"my models/{name}" for name in FAULTY}
    inside = first.rename(tmp_path / "second") / "my models"
    code, result = results(inside, *FAULTY, "--baseline", f"../{FILE}")
    excused = [(check["status"], check["excused"]) for check in result["checks"] if "excused" in check]
    assert (code, excused) == (0, [("refuted", "baseline")] * (len(lines) - 1))
    output = check(inside, "bridge.eventb", "--baseline", f"../{FILE}")[1]
    assert "baseline: ML_out/inv2/INV of island is refuted" in output
    assert output.endswith("6 checks: 2 proved, 3 conditional, 1 refuted; 1 excused by the baseline\n")
    assert "no longer needed" not in output
    assert check(inside, ".")[0] == 1


def test_it_survives_edits_elsewhere(tmp_path):
    record(tmp_path, FAULTY)
    edit(tmp_path / "bridge.eventb", "  @inv2 n ≤ d", "\n  @inv3 n + d > 0 // New.\n  @inv2 n<=d")
    # This renumbers the assertion that fails.
    edit(tmp_path / "counter.ucl", "assert n >= 0;", "assert n > -5;\n assert n >= 0;")
    edit(tmp_path / "counter.ucl", "n != 1", "n!=1")
    edit(tmp_path / "clock.csp", "#define small n < 2;", "#define other 1;\n\n#define small n /* ticks */ <2;")
    names, result = new_failures(tmp_path)
    assert (names, "remarks" in result) == ([], False)


@pytest.mark.parametrize(
    ("file", "old", "new", "name"),
    [
        ("bridge.eventb", "@inv2 n ≤ d", "@inv2 n ≤ d + 1", "ML_out/inv2/INV"),
        ("bridge.eventb", "event ML_out", "event ML_out where @new n ≠ 7", "ML_out/inv2/INV"),
        ("counter.ucl", "x < 2", "x <= 1", "run/step 2/property low"),
        ("clock.csp", "small n < 2", "small n < 1", "Clock |= [] small"),
    ],
)
def test_a_changed_claim_of_the_same_name_is_new(tmp_path, file, old, new, name):
    record(tmp_path, {file: FAULTY[file]})
    edit(tmp_path / file, old, new)
    names, result = new_failures(tmp_path)
    assert name in names
    assert any(name in remark and "what it claims has changed" in remark for remark in result["remarks"])


def test_an_unknown_check_that_becomes_refuted_is_new(tmp_path):
    put(tmp_path, {"c.eventb": theorem("a ≠ 3", "a", ["a ∈ ℕ", "∃x,y,z·x ∈ ℕ1 ∧ y ∈ ℕ1 ∧ x∗x∗x + y∗y∗y = z∗z∗z"])})
    assert check(tmp_path, ".", "--write-baseline", FILE, "--timeout", 0.5, "--jobs", 1)[0] == 0
    assert [entry["status"] for entry in entries(tmp_path)] == ["unknown"]
    put(tmp_path, {"c.eventb": theorem("a ≠ 3", "a", ["a ∈ ℕ"])})
    names, result = new_failures(tmp_path)
    assert (names, "it was unknown, and is now refuted" in result["remarks"][0]) == (["thm/THM"], True)


def test_a_counterexample_that_a_run_now_reaches_is_new(tmp_path):
    record(tmp_path, {"m.eventb": machine("n", ["n ∈ ℕ", "n ≠ 5"], "n ≔ 0", "event up then @a n ≔ n + 2 end")})
    edit(tmp_path / "m.eventb", "n ≔ 0", "n ≔ 1")
    names, result = new_failures(tmp_path)
    assert (names, "is now refuted by a run" in result["remarks"][0]) == (["up/inv2/INV"], True)


def test_a_new_step_is_shown_though_an_earlier_one_is_excused(tmp_path):
    record(tmp_path, {"counter.ucl": FAULTY["counter.ucl"]})
    edit(tmp_path / "counter.ucl", "bmc(3)", "bmc(4)")
    code, output = check(tmp_path, ".", "--baseline", FILE)
    assert (code, "refuted: run/step 4/property low" in output) == (1, True)


def test_errors_and_vacuity_are_never_excused(tmp_path):
    put(tmp_path, {"c.eventb": theorem("a = 3", "a", ["a > 1", "a < 1"])})
    assert (check(tmp_path, ".", "--write-baseline", FILE)[0], entries(tmp_path)) == (1, [])
    (tmp_path / "c.eventb").unlink()
    record(tmp_path, {"bridge.eventb": BROKEN_BRIDGE})
    before = entries(tmp_path)
    edit(tmp_path / "bridge.eventb", "@inv2 n ≤ d", "@inv2 n ≤ nothing")
    for flag in ("--baseline", "--write-baseline", "--prune-baseline"):
        code, output = check(tmp_path, ".", flag, FILE)
        assert (code, "no longer needed" in output, entries(tmp_path)) == (2, False, before)


def test_unneeded_entries_are_named_and_pruning_adds_none(tmp_path):
    record(tmp_path, FAULTY)
    edit(tmp_path / "bridge.eventb", "event ML_out", "event ML_out where @grd1 n < d")
    (tmp_path / "counter.ucl").unlink()
    (note,) = [
        problem for problem in new_failures(tmp_path)[1]["diagnostics"] if problem["code"] == "baseline-unneeded"
    ]
    lines = [line for line, entry in enumerate(entries(tmp_path), 2) if entry["file"] != "clock.csp"]
    assert (note["file"], [related["line"] for related in note["related"]]) == (FILE, lines)
    edit(tmp_path / "bridge.eventb", "@grd1 n > 0", "@grd1 n ≥ 0")
    assert check(tmp_path, "bridge.eventb", "--prune-baseline", FILE)[0] == 1
    assert [entry["file"] for entry in entries(tmp_path)] == ["clock.csp"]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ('{"obligato-baseline": 3}\n', 1, "format version 3"),
        (HEADER + "\n<<<<<<< HEAD\n", 3, "damaged"),
        (
            HEADER + '{"file": "a", "component": "b", "name": "c", "status": "vacuous", "claim": "d", "failure": ""}',
            2,
            "excused",
        ),
        ("machine m end\n", 1, "not a baseline"),
    ],
)
def test_a_bad_file_is_a_located_error_and_is_not_overwritten(tmp_path, text, line, words):
    put(tmp_path, {"bridge.eventb": BROKEN_BRIDGE, FILE: text})
    code, result = results(tmp_path, ".", "--write-baseline", FILE, "--jobs", 1)
    (error,) = result["diagnostics"]
    assert (code, error["file"], error["line"], words in error["message"]) == (2, FILE, line, True)
    assert (tmp_path / FILE).read_text("utf-8") == text


def test_a_missing_or_unwritable_file_is_bad_input(tmp_path):
    put(tmp_path, {"bridge.eventb": BROKEN_BRIDGE})
    code, output = check(tmp_path, ".", "--baseline", FILE)
    assert (code, f"{FILE}:1:1: error: cannot read this file" in output) == (2, True)
    code, output = check(tmp_path, ".", "--write-baseline", f"bridge.eventb/{FILE}")
    assert (code, "cannot write this file" in output, "excused" in output) == (2, True, False)
    assert check(tmp_path, ".", "--static", "--write-baseline", FILE) == (2, "")
