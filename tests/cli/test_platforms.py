"""Obligato installs wherever Z3 has a wheel, and runs there without cvc5 and llvmlite."""

import json
import os
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.llm.scripted import run, saved

ROOT = Path(__file__).parents[2]
BOTH = {"cvc5", "llvmlite"}


@pytest.mark.parametrize(
    ("system", "machine", "python", "with_wheels"),
    [
        ("linux", "x86_64", "3.11", BOTH),
        ("linux", "x86_64", "3.15", BOTH),
        ("linux", "x86_64", "3.16", set()),
        ("linux", "aarch64", "3.13", BOTH),
        ("linux", "riscv64", "3.13", set()),
        ("darwin", "arm64", "3.13", BOTH),
        ("darwin", "x86_64", "3.13", {"cvc5"}),
        ("win32", "AMD64", "3.13", BOTH),
        ("win32", "x86", "3.13", set()),
        ("win32", "ARM64", "3.11", {"cvc5"}),
        ("win32", "ARM64", "3.14", BOTH),
        ("win32", "ARM64", "3.15", {"cvc5"}),
    ],
)
def test_a_package_is_asked_for_only_where_it_has_a_wheel(system, machine, python, with_wheels):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    platform = {"sys_platform": system, "platform_machine": machine, "python_version": python}
    requirements = map(Requirement, project["dependencies"])
    assert {one.name for one in requirements if one.marker and one.marker.evaluate(platform)} == with_wheels


@pytest.fixture
def uninstall(tmp_path, monkeypatch):
    """Return a function after which a new process cannot import cvc5 or llvmlite."""

    def hide():
        (folder := tmp_path / "absent").mkdir()
        for name in BOTH:
            saved(folder / f"{name}.py", f"raise ModuleNotFoundError(name={name!r})")
        monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)

    return hide


def results(path):
    done = run("check", "--format", "json", "--no-cache", "--jobs", "1", "--timeout", "120", path)
    report = json.loads(done.output)
    checks = [(check["name"], check["status"], check["reason"]) for check in report["checks"]]
    return done.code, checks, [(problem["code"], problem["line"]) for problem in report["diagnostics"]]


GRID = """var x = 0; var y = 0;
P = [x < 40] right{x++} -> P [] [y < 40] up{y++} -> P [] [x + y > 70] reset{x = 0; y = 0} -> P;
Q = [x < 40] right{x++} -> Q [] [y < 40] up{y++} -> Q;
#define corner x == 40 && y == 39; #define outside x > 40;
#assert P deadlockfree; #assert P reaches corner with max(x + y); #assert P reaches outside; #assert Q deadlockfree;
"""
# The assertion is decided at once. The error lies beyond the states that Python searches if llvmlite is there.
LATE_ERROR = """var x = 0; var y = 0;
P = [x < 25000] up{x++} -> P [] [x == 25000] fail{x = 1 / y} -> P;
#define moved x == 1;
#assert P reaches moved; // obligato: expect valid
"""


@pytest.mark.parametrize(
    ("text", "statuses", "codes"),
    [(GRID, ["proved", "proved", "refuted", "refuted"], []), (LATE_ERROR, ["proved"], [("run-time", 2)])],
    ids=["grid", "late error"],
)
def test_a_search_gives_the_same_results_without_llvmlite(tmp_path, uninstall, text, statuses, codes):
    path = saved(tmp_path / "m.csp", text)
    usual = results(path)
    uninstall()
    _, checks, problems = without = results(path)
    assert without == usual
    assert [status for _, status, _ in checks] == statuses
    assert [problem for problem in problems if problem[0] == "run-time"] == codes


def test_event_b_is_proved_and_refuted_without_cvc5(tmp_path, uninstall):
    uninstall()
    # The last theorem is too hard for Z3, so the prover comes to its attempts with cvc5.
    text = """context c constants a b axioms @a a ∈ ℕ1 ∧ b ∈ ℕ1
    theorem @true a + b > 1
    theorem @hard a ∗ a ≠ 2 ∗ b ∗ b
    theorem @false a > b end"""
    done = run("check", "--format", "json", "--no-cache", "--timeout", "5", saved(tmp_path / "c.eventb", text))
    assert [check["status"] for check in json.loads(done.output)["checks"]] == ["proved", "unknown", "refuted"]
    assert "fault" not in done.output


def test_doctor_says_what_is_absent_and_what_that_costs(uninstall):
    uninstall()
    done = run("doctor")
    cvc5, llvmlite = (line for line in done.output.splitlines() if line.startswith("absent"))
    assert (done.code, "Z3 alone" in cvc5, "Python alone" in llvmlite) == (0, True, True)
