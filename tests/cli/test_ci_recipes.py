"""Runs what docs/ci.md tells a team to copy."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
import yaml

from obligato.languages.registry import LANGUAGES
from tests.cli.running import CLOCK, command, edit, put
from tests.models import BROKEN_BRIDGE, theorem

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/ci.md").read_text("utf-8")
WORKFLOW, HOOKS = map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL))
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the recipes are for a POSIX shell")


@pytest.fixture
def project(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    put(folder := tmp_path / "project", {"models/bridge.eventb": BROKEN_BRIDGE})
    recording = re.search(r"obligato check models --write-baseline \S+", MANUAL)[0]
    assert shell(folder, f"git init -q && obligato fmt models && {recording}").returncode == 0
    return folder


def shell(folder, line):
    return subprocess.run(line, shell=True, cwd=folder, capture_output=True, encoding="utf-8")


def commit(folder):
    return shell(folder, "git add -A && git -c user.name=T -c user.email=t@example.invalid commit -qm Change")


def test_the_github_job_fails_only_on_what_is_new(project):
    steps = WORKFLOW["jobs"]["verify"]["steps"]
    lines = [step["run"] for step in steps if step.get("run", "").startswith("obligato")]
    assert [shell(project, line).returncode for line in lines] == [0, 0]
    put(project, {"models/clock.csp": CLOCK.replace("var n", "var   n")})
    assert [shell(project, line).returncode for line in lines] == [1, 1]
    upload, keep = (step["with"] for step in steps[-2:])
    assert "clock.csp" in (project / keep["path"]).read_text("utf-8")
    if not shutil.which("jq"):
        pytest.skip("the rest needs jq")
    assert shell(project, steps[-3]["run"]).returncode == 0
    results = json.loads((project / upload["sarif_file"]).read_text("utf-8"))["runs"][0]["results"]
    assert [result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for result in results] == [
        "models/clock.csp"
    ]


def test_the_hooks_stop_a_bad_commit(project, tmp_path):
    put(hooks := tmp_path / "hooks", {".pre-commit-hooks.yaml": (ROOT / ".pre-commit-hooks.yaml").read_text("utf-8")})
    assert shell(hooks, "git init -q").returncode == commit(hooks).returncode == 0
    # The Obligato under test is used, where pre-commit would spend a minute on installing another.
    chosen = [hook | {"language": "system"} for hook in HOOKS["repos"][0]["hooks"]]
    source = {"repo": str(hooks), "rev": shell(hooks, "git rev-parse HEAD").stdout.strip(), "hooks": chosen}
    put(project, {".pre-commit-config.yaml": yaml.safe_dump({"repos": [source]})})
    put(project, {"models/c.eventb": theorem("a > 0", "a", ["a > 1"])})
    put(project, {"models/d.eventb": "context d\nextends c\naxioms\n  theorem @more a > 1\nend\n"})
    assert shell(project, "pre-commit install").returncode == 0
    done = commit(project)
    assert (done.returncode, re.findall(r"obligato (\w+)\.+(\w+)", done.stderr)) == (
        1,
        [("fmt", "Failed"), ("check", "Passed")],
    )
    assert commit(project).returncode == 0
    edit(project / "models/c.eventb", "a > 1", "a > 0")
    done = commit(project)
    assert (done.returncode, "refuted: more/THM of d" in done.stderr) == (1, True)


def test_the_hooks_know_every_extension():
    check, fmt = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text("utf-8"))
    names = {f"m{extension.upper()}" for language in LANGUAGES.values() for extension in language.extensions}
    assert all(re.search(check["files"], name) for name in names)
    assert {name for name in names if not re.search(fmt["files"], name)} == {"m.BUM", "m.BUC"}


def test_a_plain_check_loads_nothing_that_it_was_not_asked_for(tmp_path):
    put(tmp_path, {"bridge.eventb": BROKEN_BRIDGE})
    done = subprocess.run(command("check", tmp_path), capture_output=True, env=os.environ | {"PYTHONVERBOSE": "1"})
    loaded = set(re.findall(r"import '([\w.]+)'", done.stderr.decode()))
    assert {"obligato.cli.commands.check", "obligato.cli.output.text_output"} <= loaded
    unwanted = (
        "dask",
        "distributed",
        "obligato.cli.output.html",
        "obligato.cli.output.json_output",
        "obligato.cli.output.sarif_output",
        "obligato.executor.cluster",
        "obligato.llm",
        "obligato.lsp",
        "obligato.requirements",
    )
    assert [name for name in loaded if name.startswith(unwanted)] == []
    assert {name for name in loaded if name.startswith("obligato.cli.commands.")} == {"obligato.cli.commands.check"}
