import os
import signal
import tempfile
from pathlib import Path

import pytest

from obligato.core.user_folders import CACHE_VARIABLE
from obligato.executor.runtime import raise_limits
from tests.llm.scripted import ScriptedServer

raise_limits()
# A shell starts a background job with Ctrl-C ignored, which the processes under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)
# No test may reach the LLM of whoever runs it.
for name in [name for name in os.environ if name.startswith(("OPENAI_", "OBLIGATO_"))]:
    del os.environ[name]
NO_SETTINGS = tempfile.TemporaryDirectory()
os.environ.update(XDG_CONFIG_HOME=NO_SETTINGS.name, APPDATA=NO_SETTINGS.name, no_proxy="127.0.0.1")


@pytest.fixture(autouse=True)
def own_verdicts(monkeypatch, tmp_path_factory):
    """No test sees another's verdicts. They share the parsers' tables, which are slow to make."""
    (folder := tmp_path_factory.mktemp("cache") / "obligato").mkdir()
    for name in ("eventb-outline", "eventb-formula", "uclid", "pat"):
        (folder / f"{name}.tables").symlink_to(Path(NO_SETTINGS.name, f"{name}.tables"))
    monkeypatch.setenv(CACHE_VARIABLE, str(folder.parent))
    return folder


@pytest.fixture
def llm(monkeypatch, tmp_path_factory):
    with ScriptedServer(tmp_path_factory.mktemp("settings")) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server
