import json
import os
import subprocess
import sys
import tomllib

import jsonschema
import pytest

from obligato.cli.main import main
from obligato.executor.pool import default_jobs
from obligato.lsp.settings import Settings
from tests.docs.settings_schema import SCHEMA_FILE, schema_text

FAIR = "P = a -> P;\nQ = b -> Q;\nS = P ||| Q;\n#assert S |= []<> a;\n"
SCHEMA = json.loads(SCHEMA_FILE.read_text("utf-8"))


def check(capsys, *arguments):
    code = main(["check", "--format", "json", *map(str, arguments)])
    return code, json.loads(capsys.readouterr().out)


def test_the_nearest_settings_win_and_a_flag_wins_over_all(tmp_path, capsys):
    for folder, fairness in (("", "weak"), ("inner", "none")):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "m.csp").write_text(FAIR)
        (tmp_path / folder / "obligato.toml").write_text(f'version = 1\n[check]\nfairness = "{fairness}"\n')

    def statuses(*flags):
        return {os.path.relpath(c["file"], tmp_path): c["status"] for c in check(capsys, tmp_path, *flags)[1]["checks"]}

    assert statuses() == {"m.csp": "proved", "inner/m.csp": "refuted"}
    assert set(statuses("--fairness", "none").values()) == {"refuted"}


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ('[check]\ntimeout = 0.5\nmemory = 100\nhex = true\n[[uclid.model]]\nfiles = ["a.ucl"]', 0, ""),
        ("timeout = 3", 1, "'timeout' belongs under [check]"),
        ("[chek]", 1, "did you mean 'check'?"),
        ("check = 3", 1, "expected [check]"),
        ("[check]\ntimeout = 0", 2, "'timeout' must be a number above 0"),
        ("[check]\ntimeout = true", 2, "'timeout' must be a number"),
        ("[check]\n\nmemory = 1.5", 3, "'memory' must be a whole number"),
        ("[check]\nhex = 1", 2, "true or false"),
        ('[check]\nfairness = "fair"', 2, "'none', 'weak' or 'strong'"),
        ('[check]\nscheduler = "tcp://127.0.0.1:1"', 2, "there is no setting 'scheduler'"),
        ("[check]\ntimeout = 2e6", 2, "'timeout' must be at most 1000000"),
        ("# memory\n[check]\n'memory' = -1", 3, "'memory' must be a number above 0"),
        ("[uclid.model]", 1, "expected [[uclid.model]]"),
        ("[[uclid.model]]\nfiles = []", 2, "'files' must not be empty"),
        ("[[uclid.model]]\nfiles = ['a', 1]", 2, "each item of 'files' must be text"),
        ("[[uclid.model]]\nfile = ['a']", 2, "did you mean 'files'?"),
        ("[[uclid.model]]\nfiles = ['a']\ninfer_modifies = true", 3, "did you mean 'infer-modifies'?"),
        ("[[uclid.model]]\nfiles = ['model']\nmain = 'a'\n[[uclid.model]]\nfiles = ['b']\nmain = 1", 6, "'main' must"),
        ("[[uclid.model]]\nfiles = ['a']\n[[uclid.model]]\nmain = 'a'", 3, "'files' is missing"),
        ("version = 2", 1, "format version 2"),
        ('version = "1"', 1, "format version '1'"),
    ],
)
def test_errors_are_located_and_agree_with_the_schema(tmp_path, capsys, text, line, message):
    (tmp_path / "m.csp").write_text(FAIR)
    (tmp_path / "obligato.toml").write_text(text)
    code, result = check(capsys, tmp_path, "--static")
    assert jsonschema.Draft7Validator(SCHEMA).is_valid(tomllib.loads(text)) == (not message) == (code == 0)
    notes = [note for problem in result["diagnostics"] for note in problem["related"]]
    expected = [(line, True)] if message else []
    assert [(note["line"], message in note["message"]) for note in notes] == expected


def test_the_editor_leaves_a_core_free():
    assert Settings().processes == max(default_jobs() - 1, 1)


def test_the_editors_valid_settings_count_and_the_others_are_reported():
    section = {"hex": True, "timeout": 3, "jobs": -1, "verify": "never", "memory": None, "trace": {}}
    settings, errors = Settings().updated(section)
    assert settings == Settings().with_values({"hex": True, "timeout": 3}) != Settings()
    assert errors == ["'verify' must be 'onType', 'onSave' or 'onDemand'", "'jobs' must be at least 0"]


def test_the_schema_is_up_to_date():
    assert SCHEMA_FILE.read_text("utf-8") == schema_text(), "run `make docs`"


def test_pydantic_is_loaded_only_for_settings(tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / "m.csp").write_text(FAIR)
    (tmp_path / "m.ucl").write_text("module main { }")
    (tmp_path / "m.eventb").write_text("context c end")
    program = """
import sys
from obligato.cli.main import main
from obligato.lsp.settings import Settings
main(["check", "--static", "."])
Settings().updated({"timeout": 10, "verify": "onType", "hex": False})
print("pydantic" in sys.modules, file=sys.stderr)
open("obligato.toml", "w").close()
main(["check", "--static", "."])
print("pydantic" in sys.modules, file=sys.stderr)
"""
    run = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert run.stderr.split() == ["False", "True"]
