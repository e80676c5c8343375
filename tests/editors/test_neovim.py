"""Runs each scenario in neovim/ in a real, headless Neovim with the real server."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent / "neovim"
PLUG_IN = Path(__file__).parents[2] / "clients/nvim"
SCENARIOS = sorted(path.stem for path in (HERE / "scenarios").glob("*.lua"))


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_in_neovim(scenario, tmp_path):
    nvim = shutil.which("nvim")
    assert nvim, "these tests need Neovim 0.11 or later on PATH"
    (work := tmp_path / "wörk 𝔹").mkdir()
    environment = {f"XDG_{kind}_HOME": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "STATE")}
    environment |= {
        "PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"],
        "NEOVIM_TESTS": str(HERE),
        "NEOVIM_PLUG_IN": str(PLUG_IN),
        "NEOVIM_SCENARIO": scenario,
    }
    done = subprocess.run(
        [nvim, "--clean", "--headless", "-n", "-u", HERE / "init.lua"],
        cwd=work,
        env=os.environ | environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=600,
    )
    assert (done.returncode, done.stdout.strip()) == (0, "passed"), done.stdout + done.stderr
