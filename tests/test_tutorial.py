"""Runs the tutorial's commands in one shell, and compares what they print with the page."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.models import EXAMPLES

TUTORIAL = (Path(__file__).parents[1] / "docs/tutorial.md").read_text("utf-8")
SEPARATOR = "<next command>"


def transcript(page):
    """Each command, with the lines that it is said to print."""
    blocks = re.findall(r"^```console\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    entries = re.split(r"^\$ ", "".join(blocks), flags=re.MULTILINE)[1:]
    return [(command, lines) for command, *lines in map(str.splitlines, entries)]


def agrees(lines, output):
    pattern = "".join(r"(?:.*\n)+" if line == "…" else re.escape(line) + r"\n" for line in lines)
    return bool(re.fullmatch(pattern, output))


def test_only_an_ellipsis_lets_output_differ():
    assert agrees(["a", "…", "d"], "a\nb\nc\nd\n")
    assert not agrees(["a", "d"], "a\nb\nd\n")
    assert not agrees(["a", "…", "d"], "a\nb\nd\ne\n")


@pytest.mark.skipif(not shutil.which("bash"), reason="the tutorial's commands are for a POSIX shell")
def test_the_commands_print_what_the_page_says(tmp_path):
    shutil.copytree(EXAMPLES / "tutorial", tmp_path / "examples/tutorial")
    steps = transcript(TUTORIAL)
    assert len(steps) == TUTORIAL.count("\n$ ") > 0
    # The separator must not hide the exit code from the next command.
    script = "".join(f"{command}\ncode=$?; echo '{SEPARATOR}'; (exit $code)\n" for command, _ in steps)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    done = subprocess.run(["bash", "-c", script], cwd=tmp_path, env=os.environ | {"PATH": path}, **streams)
    for (command, lines), output in zip(steps, done.stdout.split(f"{SEPARATOR}\n")[:-1], strict=True):
        assert agrees(lines, output), f"$ {command}\n{output}"
