"""Runs each scenario in neovim/ in a real, headless Neovim with the real server."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.editors.typed_models import AWKWARD, CAR_PARK, CAR_PARK_KEYS, busy_core, random_axioms

HERE = Path(__file__).parent / "neovim"
PLUG_IN = Path(__file__).parents[2] / "clients/nvim"
SCENARIOS = sorted(path.stem for path in (HERE / "scenarios").glob("*.lua"))


@pytest.mark.parametrize("scenario", [scenario for scenario in SCENARIOS if scenario != "typing"])
def test_in_neovim(scenario, tmp_path):
    run(scenario, tmp_path)


def test_a_model_typed_straight_through_on_a_busy_machine_is_laid_out_and_proved(tmp_path):
    model = {"name": "park.eventb", "keys": CAR_PARK_KEYS, "text": CAR_PARK, "milliseconds": 30, "status": "^✓ %d+$"}
    with busy_core():
        run("typing", tmp_path, NEOVIM_TYPED_MODELS=json.dumps([model]))


@pytest.mark.parametrize("milliseconds", [0, 1])
def test_symbols_convert_however_fast_the_keys_come(tmp_path, milliseconds):
    typed = [
        *AWKWARD,
        ("p.eventb", CAR_PARK_KEYS, CAR_PARK),
        *(("c.eventb", *random_axioms(seed)) for seed in range(2)),
    ]
    models = [
        {"name": f"{number}/{name}", "keys": keys, "text": text, "milliseconds": milliseconds}
        for number, (name, keys, text) in enumerate(typed)
    ]
    run("typing", tmp_path, NEOVIM_TYPED_MODELS=json.dumps(models))


def run(scenario, tmp_path, **variables):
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
        env=os.environ | environment | variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=600,
    )
    assert (done.returncode, done.stdout.strip()) == (0, "passed"), done.stdout + done.stderr
