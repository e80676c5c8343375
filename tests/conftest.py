import os
import tempfile

import pytest

from obligato.workspace.workers import raise_limits
from tests.assist.scripted import ScriptedServer

raise_limits()
# No test may reach the LLM of whoever runs it.
for name in [name for name in os.environ if name.startswith(("OPENAI_", "OBLIGATO_"))]:
    del os.environ[name]
NO_SETTINGS = tempfile.TemporaryDirectory()
os.environ.update(XDG_CONFIG_HOME=NO_SETTINGS.name, APPDATA=NO_SETTINGS.name, no_proxy="127.0.0.1")


@pytest.fixture
def llm(monkeypatch, tmp_path_factory):
    with ScriptedServer(tmp_path_factory.mktemp("settings")) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server
