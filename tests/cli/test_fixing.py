import os

import pytest

from obligato.core import files
from tests.cli.test_commands import as_json, obligato
from tests.languages.csp.test_fixes import TANK
from tests.languages.uclid.test_fixes import COUNTER, PAIR, main
from tests.models import BROKEN_BRIDGE, machine


def saved(path, text):
    path.write_text(text, "utf-8")
    return path


def test_fix_mends_a_folder_of_all_three_languages(tmp_path):
    saved(tmp_path / "a.eventb", BROKEN_BRIDGE)
    saved(tmp_path / "b.ucl", main(COUNTER.replace("n' = n - 1", "n = n - 1"), "bmc(6);"))
    saved(tmp_path / "c.csp", TANK.replace("[level > 0] ", ""))
    code, result = as_json("fix", "--write", tmp_path)
    assert [(fix.get("diagnostic") or fix["functions"][0]["function"], fix["applied"]) for fix in result["fixes"]] == [
        ("strengthenGuard", True),
        ("prime", True),
        ("guardBranch", True),
        ("strengthenGuard", True),
    ]
    assert (result["fixes"][0]["mends"], result["fixes"][0]["replayed"]) == (["ML_out/inv2/INV"], 6)
    assert (code, obligato("check", tmp_path)[0]) == (0, 0)


def test_a_change_to_the_requirements_is_shown_and_not_written(tmp_path):
    path = saved(tmp_path / "c.eventb", text := "context c constants d axioms @a d ∈ ℤ theorem @t d > 0 end")
    code, output = obligato("fix", "--write", path)
    assert "Fix for t/THM: Add axiom d > 0 to c (changes the requirements)" in output
    assert (code, path.read_text("utf-8")) == (1, text)


def test_with_no_fix_there_is_advice(tmp_path):
    code, output = obligato("fix", saved(tmp_path / "c.eventb", "context c axioms theorem @t 1 = 2 end"))
    assert code == 1
    assert "No fix was found for t/THM of c.\n  advice: " in output


def test_a_warning_is_not_mended_unasked(tmp_path):
    path = saved(tmp_path / "m.eventb", text := machine("a b", ["a ∈ ℤ ∧ b ∈ ℤ"], "a ≔ 0", ""))
    assert "Fix for uninitialised: Add action b ≔ 0 to INITIALISATION" in obligato("fix", path)[1]
    assert (obligato("fix", "--write", path)[0], path.read_text("utf-8")) == (0, text)


def test_invariants_are_printed_and_can_be_written(tmp_path):
    path = saved(tmp_path / "m.ucl", text := main(PAIR + "a >= 0;", "induction;"))
    code, output = obligato("invariants", path)
    assert (code, path.read_text("utf-8")) == (0, text)
    assert "  proved      2 * a == b  (inductive)\n" in output
    code, result = as_json("invariants", "--write", "--bad", "b > 8", path)
    assert [(invariant["predicate"], invariant["status"]) for invariant in result["invariants"]][:2] == [
        ("2 * a == b", "proved"),
        ("!(b > 8)", "conjecture"),
    ]
    assert "invariant inv1 : 2 * a == b;" in path.read_text("utf-8")
    assert obligato("invariants", saved(tmp_path / "bad.ucl", "module"))[0] == 2


def test_no_file_is_replaced_unless_all_can_be(tmp_path):
    first, second = saved(tmp_path / "a", "old"), saved(tmp_path / "b", "edited meanwhile")
    with pytest.raises(OSError, match="changed by another program"):
        files.replace_all([(str(first), "old", "new"), (str(second), "old", "new")])
    assert (first.read_text(), sorted(os.listdir(tmp_path))) == ("old", ["a", "b"])


def test_a_fix_outside_the_given_paths_is_shown_and_not_written(tmp_path):
    (project := tmp_path / "project").mkdir()
    process, assertions = TANK.replace("[level > 0] ", "").split("#define sane")
    library = saved(tmp_path / "tank.csp", process)
    saved(project / "main.csp", f'#include "../tank.csp";\n#define sane{assertions}')
    code, result = as_json("fix", "--write", project)
    first = result["fixes"][0]
    assert (code, library.read_text("utf-8"), first["applied"]) == (1, process, False)
    assert [cost["kind"] for cost in first["costs"]] == ["outside-paths"]
    assert obligato("fix", "--write", tmp_path)[0] == 0
