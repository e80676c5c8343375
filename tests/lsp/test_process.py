"""The server as a process: its bytes, its exit code and its workers."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

from obligato.lsp.positions import path_of
from tests.languages.eventb.engine.prover.test_hints import HARD
from tests.models import theorem


def send(server, method, params=None, **more):
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.stdin.flush()


def receive(server):
    header = server.stdout.readline()
    assert header.startswith(b"Content-Length: ")
    while server.stdout.readline().strip():
        pass
    return json.loads(server.stdout.read(int(header.split()[1])))


@pytest.fixture
def busy_server(tmp_path):
    command = [sys.executable, "-m", "obligato", "lsp", "--jobs", "1", "--timeout", "3000"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        send(server, "initialize", {"capabilities": {}}, id=1)
        receive(server)
        text = theorem("∀a, b, c·a > 0 ∧ b > 0 ∧ c > 0 ⇒ a ^ 5 + b ^ 5 ≠ c ^ 5", *HARD[1:])
        document = {"uri": (tmp_path / "c.eventb").as_uri(), "languageId": "eventb", "version": 1, "text": text}
        send(server, "textDocument/didOpen", {"textDocument": document})
        # The second time is when the easy obligation has been proved.
        receive(server), receive(server)
        yield server
        server.kill()


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def children_of(pid):
    return [child for listing in Path(f"/proc/{pid}/task").glob("*/children") for child in listing.read_text().split()]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_no_worker_outlives_a_killed_server(busy_server):
    for _ in range(600):
        if len(workers := children_of(busy_server.pid)) >= 2:
            break
        time.sleep(0.1)
    assert len(workers) >= 2
    busy_server.kill()
    for _ in range(600):
        time.sleep(0.1)
        if not any(map(is_running, workers)):
            break
    assert not any(map(is_running, workers))


def test_a_busy_server_answers_and_exits_cleanly(busy_server):
    send(busy_server, "shutdown", id=2)
    while receive(busy_server).get("id") != 2:
        pass
    send(busy_server, "exit")
    assert busy_server.wait(120) == 0


def test_drive_letters_are_read_in_every_spelling():
    assert path_of("file:///C:/m/a%20b.eventb") == path_of("file:///c%3A/m/a b.eventb")
