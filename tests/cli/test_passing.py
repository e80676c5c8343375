"""What exit code 0 says, and what a report owns up to."""

import pytest

from tests.cli.running import check, edit, put, results
from tests.runs import Checked

TANK = "context tank constants volume axioms\n@axm1 volume ∈ ℕ\n{}\ntheorem @large volume > 9\nend\n"
PUMP = """machine pump sees tank variables level
invariants @fits level ≤ volume
events event INITIALISATION then @act1 level ≔ 5 end end
"""
FILES = {"pump.eventb": PUMP, "tank.eventb": TANK.format("")}
LIVE = "P = a -> P;\n#assert P deadlockfree;\n"
STUCK = "Q = a -> Stop;\n#assert Q deadlockfree;\n"


def test_a_proof_that_rests_on_a_false_theorem_in_another_file_does_not_pass(tmp_path):
    put(tmp_path, FILES)
    code, result = results(tmp_path, "pump.eventb")
    (own,), (further,) = result["checks"], result["further_checks"]
    assert (code, own["status"], own["outcome"], own["passes"]) == (1, "proved", "conditional", False)
    place = {"file": "tank.eventb", "line": 4, "column": 9}
    assert own["depends_on"] == [place | {"component": "tank", "name": "large/THM"}]
    assert (further["name"], further["status"], further["passes"]) == ("large/THM", "refuted", False)
    output = check(tmp_path, "pump.eventb")[1]
    assert "INITIALISATION/fits/INV of pump: proved, if large/THM of tank holds" in output
    assert output.endswith("1 check: 1 conditional; 1 further check: 1 refuted\n")
    edit(tmp_path / "tank.eventb", "∈ ℕ", "≥ 10")
    code, result = results(tmp_path, "pump.eventb")
    assert (code, result["checks"][0]["passes"], "depends_on" in result["checks"][0]) == (0, True, False)


def test_a_waiver_lets_what_rests_on_it_pass_and_is_owned_up_to():
    run = Checked(FILES | {"tank.eventb": TANK.format("// obligato: large/THM waive measured")}, ["pump.eventb"])
    (own,) = run.json["checks"]
    assert (run.exit_code, own["outcome"], own["passes"]) == (0, "conditional", True)
    assert [(one["kind"], one["name"], one["line"]) for one in run.json["assumptions"]] == [("waiver", "large/THM", 4)]
    assert run.text.endswith("1 waiver hides a refutation")


def test_a_refinement_rests_on_every_machine_above_it():
    start = "event INITIALISATION extends INITIALISATION end event up extends up end end"
    files = {
        "a.eventb": "machine a variables n invariants @low n ≤ 3 events\n"
        "event INITIALISATION then @a n ≔ 0 end event up then @a n ≔ n + 1 end end",
        "b.eventb": f"machine b refines a variables n events {start}",
        "c.eventb": f"machine c refines b variables n invariants theorem @t n < 9 events {start}",
    }
    run = Checked(files, ["c.eventb"])
    assert (run.exit_code, [other["name"] for other in run.json["checks"][0]["depends_on"]]) == (1, ["up/low/INV"])
    assert Checked(files, ["b.eventb"]).exit_code == 1


def test_a_theorem_rests_on_those_before_it_and_not_on_those_after():
    run = Checked({"c.eventb": "context c axioms theorem @a 1 < 2 theorem @b 2 < 1 theorem @c 3 < 1 end"})
    assert [one["outcome"] for one in run.json["checks"]][:2] == ["proved", "refuted"]
    assert not run.json["checks"][2]["passes"]


def test_a_search_that_was_cut_short_does_not_pass(tmp_path):
    put(tmp_path, {"m.csp": "var n; P = up{n++} -> P;\n#assert P divergencefree;\n"})
    code, result = results(tmp_path, ".", "--memory", 1)
    assert (code, *map(result["checks"][0].get, ("status", "outcome", "passes"))) == (1, "bounded", "cut short", False)


def test_a_linked_folder_is_checked_once(tmp_path):
    put(tmp_path, {"models/live.csp": LIVE, "shared/stuck.csp": STUCK})
    for name, target in {"one": "../shared", "two": "../shared", "self": ".", "up": ".."}.items():
        (tmp_path / "models" / name).symlink_to(target)
    code, result = results(tmp_path, "models")
    assert (code, [one["file"] for one in result["checks"]]) == (1, ["models/live.csp", "models/one/stuck.csp"])
    assert [one["file"] for one in result["skipped_files"]] == ["models/up"]


def test_what_looks_like_a_model_and_is_passed_over_is_named(tmp_path):
    passed_over = {"Sums.tuf": "<x/>", "dice.pcsp": STUCK, ".draft.csp": STUCK, ".old/m.csp": STUCK}
    put(tmp_path, passed_over | {"live.csp": LIVE, ".git/m.csp": STUCK, ".cache/x.txt": "", "notes.md": ""})
    code, result = results(tmp_path, ".")
    names = {one["file"] for one in result["skipped_files"] if one["reason"]}
    assert (code, names) == (0, {"Sums.tuf", "dice.pcsp", ".draft.csp", ".old"})
    assert "Sums.tuf: Rodin's Theory plug-in is not supported" in check(tmp_path, ".")[1]
    assert ".old" not in {one["file"] for one in results(tmp_path, ".", ".old")[1]["skipped_files"]}


@pytest.mark.parametrize(
    ("name", "text"),
    [("m.csp", "P = a -> P;"), ("m.ucl", "module main { var x : integer; }"), ("m.eventb", "context c sets S end")],
)
def test_a_file_with_nothing_to_check_says_so(name, text):
    run = Checked({name: text})
    assert (run.json["nothing_to_check"], f"Nothing to check: {name}" in run.text) == ([name], True)


def test_settings_count_up_to_the_root_of_the_repository_and_are_named(tmp_path):
    model = "A = a -> A; B = b -> B; S = A ||| B;\n#assert S |= []<> a;\n"
    put(tmp_path, {"obligato.toml": '[check]\nfairness = "weak"', "work/m.csp": model})
    code, result = results(tmp_path / "work", ".")
    assert (code, result["settings_files"]) == (0, [str(tmp_path / "obligato.toml")])
    assert f"Settings: {tmp_path / 'obligato.toml'}" in check(tmp_path / "work", ".")[1]
    (tmp_path / "work/.git").mkdir()
    code, result = results(tmp_path / "work", ".")
    assert (code, result["settings_files"]) == (1, [])


def test_settings_for_one_folder_hide_no_component_and_repeat_no_check(tmp_path):
    library = "module part { type t = integer; }"
    user = "module main { var x : part.t; init { x = 0; } invariant zero : x == 0; }"
    files = {"a/tank.eventb": TANK.format("@axm2 volume = 12"), "b/pump.eventb": PUMP}
    put(tmp_path, files | {"a/part.ucl": library, "b/main.ucl": user, "b/obligato.toml": "[check]\ntimeout = 30"})
    code, result = results(tmp_path, ".")
    names = [one["name"] for one in result["checks"] + result["further_checks"]]
    assert (code, result["diagnostics"], len(names)) == (0, [], len(set(names)))
    assert {"large/THM", "INITIALISATION/fits/INV"} <= set(names)
