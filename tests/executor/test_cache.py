"""Whatever befalls the cache on disk, the verdicts stay right."""

import json
import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from lark import Transformer

from obligato.core.user_folders import CACHE_VARIABLE
from obligato.executor import store
from obligato.executor.store import FILE, Store
from obligato.syntax.tables import lalr_parser

EXAMPLES = Path(__file__).parents[2] / "examples"
VERDICTS = ["proved"] * 5 + ["refuted"]


@pytest.fixture
def model(tmp_path):
    return Path(shutil.copytree(EXAMPLES / "bridge-broken", tmp_path / "project"))


def start(*arguments, **more):
    command = [sys.executable, "-m", "obligato", "check", "--format", "json", "--jobs", "1", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **more)


def checks_of(process):
    out, errors = process.communicate()
    assert (process.returncode, errors) == (1, "")
    checks = json.loads(out)["checks"]
    assert sorted(check["status"] for check in checks) == VERDICTS
    return checks


def entries(folder):
    with closing(sqlite3.connect(folder / FILE)) as connection:
        return connection.execute("SELECT count(*) FROM results").fetchone()[0]


def test_a_second_run_gives_the_same_from_the_cache(model, own_verdicts):
    # The seconds of a check would differ if it ran again.
    assert checks_of(start(model)) == checks_of(start(model))
    assert entries(own_verdicts) >= len(VERDICTS)
    assert [path.name for path in model.iterdir()] == ["bridge.eventb"]


def test_no_cache_writes_no_verdict(model, own_verdicts):
    checks_of(start(model, "--no-cache"))
    assert not (own_verdicts / FILE).exists()


def test_a_file_that_is_no_database_is_replaced(model, own_verdicts):
    (own_verdicts / FILE).write_bytes(random.Random(1).randbytes(20_000))
    checks_of(start(model))
    assert entries(own_verdicts) >= len(VERDICTS)


def test_an_entry_under_another_key_is_not_believed(model, own_verdicts):
    checks_of(start(model))
    with closing(sqlite3.connect(own_verdicts / FILE)) as connection, connection:
        connection.execute(
            "UPDATE results SET value = (SELECT value FROM results WHERE instr(value, CAST('proved' AS BLOB)))"
        )
    checks_of(start(model))


@pytest.mark.parametrize("seed", range(30))
def test_damage_anywhere_gives_the_right_value_or_none(tmp_path, seed):
    dice, values, first = (
        random.Random(seed),
        {str(n): f"value {n}" * 20 for n in range(200)},
        Store(str(tmp_path / FILE)),
    )
    for name, value in values.items():
        first.put(name, value)
    first.save()
    first.connection.close()
    data = bytearray((tmp_path / FILE).read_bytes())
    for _ in range(dice.choice([1, 20, 400])):
        data[dice.randrange(len(data))] = dice.randrange(256)
    (tmp_path / FILE).write_bytes(data[: dice.choice([len(data), dice.randrange(len(data))])])
    second = Store(str(tmp_path / FILE))
    assert all(second.get(name) in (value, None) for name, value in values.items())
    second.put("new", "kept")
    second.save()
    assert second.get("new") in ("kept", None)


def test_the_tables_of_a_parser_are_kept_until_a_byte_or_the_grammar_changes(own_verdicts):
    def parser_of(word):
        parser = lalr_parser("test", f'start: "{word}"', Transformer())
        assert parser.parse(word).data == "start"
        return "loaded" if parser.source_path == "<deserialized>" else "made"

    assert [parser_of("alpha"), parser_of("alpha")] == ["made", "loaded"]
    path = own_verdicts / "test.tables"
    path.write_bytes(path.read_bytes().replace(b"alpha", b"omega"))
    assert [parser_of("alpha"), parser_of("alpha"), parser_of("omega")] == ["made", "loaded", "made"]


def test_a_cache_that_cannot_be_written_costs_nothing(model, own_verdicts, monkeypatch):
    # Permissions would not stop root.
    (own_verdicts / FILE).mkdir()
    checks_of(start(model))
    monkeypatch.setenv(CACHE_VARIABLE, os.devnull)
    checks_of(start(model))


def test_a_read_only_cache_is_still_read(tmp_path):
    (first := Store(str(tmp_path / FILE))).put("old", 1)
    first.save()
    (second := Store(str(tmp_path / FILE))).open().execute("PRAGMA query_only = ON")
    second.put("new", 2)
    second.save()
    assert second.get("old") == 1


def test_a_full_disk_costs_nothing(model, monkeypatch, tmp_path):
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path / "full"))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    checks_of(start(model, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5_000, 5_000))))
    checks_of(start(model))


def test_the_oldest_entries_go_when_it_is_too_large(tmp_path):
    small = Store(str(tmp_path / FILE), largest=100_000)
    for number in range(300):
        small.put(str(number), bytes(2_000))
        small.save()
    small.connection.close()
    assert (tmp_path / FILE).stat().st_size < 120_000
    assert [Store(str(tmp_path / FILE)).get(name) for name in ("0", "299")] == [None, bytes(2_000)]


def test_two_processes_share_it(model, own_verdicts):
    for process in [start(model), start(model)]:
        checks_of(process)
    assert checks_of(start(model)) == checks_of(start(model))


def test_a_cache_that_stays_locked_is_given_up(model, own_verdicts):
    with closing(sqlite3.connect(own_verdicts / FILE)) as connection:
        connection.execute("BEGIN EXCLUSIVE")
        checks_of(start(model))


def test_another_build_sees_none_of_it(tmp_path, monkeypatch):
    (kept := Store(str(tmp_path / FILE))).put("check", "proved")
    kept.save()
    assert kept.get("check") == "proved"
    monkeypatch.setattr(store, "build_id", lambda: "another")
    assert kept.get("check") is None


def test_a_cache_in_the_workspace_is_not_used(model, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv(CACHE_VARIABLE, str(model / ".cache"))
    checks_of(start(model))
    assert not (model / ".cache").exists()
    assert entries(tmp_path / "home/.cache/obligato")


def test_ctrl_c_ends_the_workers_and_keeps_what_was_decided(model, own_verdicts):
    endless = "var x = 0; var y = 0; P() = a{x = (x + 1) % 100000} -> P() [] b{y = (y + 1) % 100000} -> P();"
    (model / "endless.csp").write_text(f"{endless}\n#assert P() deadlockfree;\n")
    process = start(model, "--timeout", "600", start_new_session=True)
    while not ((own_verdicts / FILE).exists() and "llvmlite" in libraries_of_group(process.pid)):
        assert process.poll() is None
        time.sleep(0.05)
    os.killpg(process.pid, signal.SIGINT)
    assert (*process.communicate(), process.returncode) == ("", "", 130)
    assert "llvmlite" not in libraries_of_group(process.pid)
    assert entries(own_verdicts) >= len(VERDICTS)
    checks_of(start(model / "bridge.eventb"))


def libraries_of_group(group):
    found = ""
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            found += (folder / "maps").read_text() if os.getpgid(int(folder.name)) == group else ""
        except OSError:
            continue
    return found
