"""A language needs nothing outside its own folder but an entry in the registry."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import pytest_lsp
from lsprotocol import types

from tests.lsp.editor import Buffer, config, initialise

ROOT = Path(__file__).parents[3]
COMMAND = (sys.executable, "-m", "tests.languages.toy")
TEXT = "let n in 0..9\nclaim small: n + n < 20\nclaim tiny: n < 9\n"


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))


def obligato(folder, *arguments):
    return subprocess.run([*COMMAND, *arguments], cwd=folder, capture_output=True, encoding="utf-8")


def test_the_command_line_checks_it(tmp_path):
    (tmp_path / "m.range").write_text(TEXT + "claim odd: k = 1\n")
    result = json.loads(obligato(tmp_path, "check", "--format", "json", ".").stdout)
    assert [(check["name"], check["status"]) for check in result["checks"]] == [
        ("small", "proved"),
        ("tiny", "refuted"),
    ]
    assert [(problem["code"], problem["line"]) for problem in result["diagnostics"]] == [("unknown-identifier", 4)]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["check", "--format", "sarif", "--report", "report.html"], 1),
        (["check", "--write-baseline", "baseline.jsonl"], 0),
        (["fix", "--write"], 1),
        (["invariants"], 0),
        (["fmt"], 0),
    ],
)
def test_commands_do_without_the_capabilities_that_it_lacks(tmp_path, arguments, code):
    (path := tmp_path / "m.range").write_text(TEXT)
    done = obligato(tmp_path, *arguments, ".")
    assert (done.returncode, done.stderr, path.read_text()) == (code, "", TEXT)


@pytest_lsp.fixture(config=config(COMMAND))
async def client(lsp_client: pytest_lsp.LanguageClient):
    yield
    await lsp_client.shutdown_session()


async def test_the_server_checks_it(client, tmp_path):
    await initialise(client)
    buffer = Buffer(client, (tmp_path / "m.range").as_uri(), TEXT)
    failure = await buffer.diagnostic("tiny is refuted")
    assert failure.code_description.href.endswith("/docs/diagnostics.md#refuted")
    await buffer.lens_becomes("claim small: n + n < 20", "✓ proved")
    place = types.DefinitionParams(buffer.id, buffer.range_of("n + n").start)
    assert not await client.text_document_definition_async(place)
    assert not any(action.edit for action in await buffer.quick_fixes(failure.range))
    buffer.replace("n < 9", "k < 9")
    await buffer.diagnostic("'k' is not declared")
