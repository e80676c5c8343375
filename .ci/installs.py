"""Installs Obligato outside the checkout, from a wheel and from git, and runs `check` and `lsp` there."""

import json
import shutil
import subprocess
import sys
import tempfile
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MARK = "ML_out/inv2/INV"


def send(server, **message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.stdin.flush()


def receive(server):
    length = int(server.stdout.readline().split()[1])
    while server.stdout.readline().strip():
        pass
    return server.stdout.read(length).decode()


def try_out(requirement, folder):
    venv.create(folder, with_pip=True)
    scripts = folder / ("Scripts" if sys.platform == "win32" else "bin")
    options = ["--quiet", "--disable-pip-version-check", "--no-compile"]
    subprocess.run([scripts / "pip", "install", *options, requirement], check=True)
    model = Path(shutil.copy(ROOT / "examples/bridge-broken/bridge.eventb", folder))
    checked = subprocess.run([scripts / "obligato", "check", model], cwd=folder, capture_output=True, timeout=300)
    assert checked.returncode == 1 and MARK in checked.stdout.decode(), checked
    # The rules and the prompts are read only when a fix is sought.
    reading = "from obligato.llm.prompts import prompt; from obligato.repair.proposers.rules import built_in_rules; "
    reading += "import openai; "
    subprocess.run(
        [scripts / "python", "-c", f"{reading}assert prompt('rethink') and built_in_rules('pat')"],
        cwd=folder,
        check=True,
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([scripts / "obligato", "lsp"], cwd=folder, **pipes) as server:
        send(server, id=1, method="initialize", params={"capabilities": {}})
        document = {"uri": model.as_uri(), "languageId": "eventb", "version": 1, "text": model.read_text("utf-8")}
        send(server, method="textDocument/didOpen", params={"textDocument": document})
        while MARK not in (message := receive(server)):
            assert "fault" not in message, message
        assert "is refuted" in message, message
        send(server, id=2, method="shutdown")
        send(server, method="exit")
        assert server.wait(60) == 0
    print(f"check and lsp work when installed from {folder.name}")


with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor() as pool:
    scratch = Path(name)
    from_git = pool.submit(try_out, f"git+{ROOT.as_uri()}", scratch / "git")
    subprocess.run([sys.executable, "-m", "build", "--outdir", scratch, ROOT], check=True, stdout=subprocess.DEVNULL)
    try_out(str(next(scratch.glob("*.whl"))), scratch / "wheel")
    from_git.result()
