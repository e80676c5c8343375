"""Real VS Code on loopback, with the packaged extension in a profile of its own."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

ROOT = Path(__file__).parents[3]
VSIX = ROOT / "build/obligato.vsix"
PATIENCE_SECONDS = 120
# What the launcher of code-server needs. With no more than these on PATH, there is no Python and no Obligato.
UTILITIES = ("sh", "bash", "dirname", "uname", "readlink")
CLOSING_KEY = "F7"
QUIET = {
    "workbench.startupEditor": "none",
    "workbench.tips.enabled": False,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.reduceMotion": "on",
    "chat.disableAIFeatures": True,
    "telemetry.telemetryLevel": "off",
    "extensions.autoCheckUpdates": False,
    "extensions.ignoreRecommendations": True,
    "git.enabled": False,
    "files.autoSave": "off",
    "editor.cursorBlinking": "solid",
    "editor.minimap.enabled": False,
    "editor.stickyScroll.enabled": False,
    "breadcrumbs.enabled": False,
    "window.autoDetectColorScheme": True,
    "security.workspace.trust.startupPrompt": "never",
}


def eventually(condition, what="a condition", pause=time.sleep):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        pause(0.1)
    return result


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value), "utf-8")


class Profile:
    def __init__(self, folder):
        program = shutil.which("code-server")
        assert program and VSIX.exists(), "run these tests with `make test-editors`"
        self.folder, self.program = folder, Path(program)
        self.programs, self.workspace = folder / "programs", folder / "models"
        self.programs.mkdir()
        self.workspace.mkdir()
        for name in UTILITIES:
            self.put_on_path(name, shutil.which(name))
        # The launcher runs whichever `node` it finds, and needs the one that it came with.
        self.put_on_path("node", shutil.which("node", path=self.program.parent) or shutil.which("node"))
        self.configure()
        closing = {"key": CLOSING_KEY, "command": "workbench.action.revertAndCloseActiveEditor"}
        write_json(folder / "data/User/keybindings.json", [closing])

    def put_on_path(self, name, program):
        (self.programs / name).symlink_to(program)

    def script(self, path, command):
        """A program that notes the id of each of its processes."""
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'#!/bin/sh\necho $$ >> "{self.folder / path.name}.runs"\n{command}\n', "utf-8")
        path.chmod(0o755)
        return path

    def put_server_on_path(self):
        self.script(self.programs / "obligato", f'exec "{sys.executable}" -m obligato "$@"')

    def runs(self, name):
        notes = self.folder / f"{name}.runs"
        return list(map(int, notes.read_text("utf-8").split())) if notes.exists() else []

    def configure(self, **settings):
        """Obligato's settings go in the machine's file, the only one that may name a program."""
        write_json(self.folder / "data/User/settings.json", QUIET)
        named = {f"obligato.{name.replace('_', '.')}": value for name, value in settings.items()}
        write_json(self.folder / "data/Machine/settings.json", named)

    def command(self, *options):
        places = {"config": "config.yaml", "user-data-dir": "data", "extensions-dir": "extensions"}
        paths = [part for flag, name in places.items() for part in (f"--{flag}", self.folder / name)]
        return [self.program, *paths, "--disable-telemetry", "--disable-update-check", *options]

    @property
    def environment(self):
        inherited = {name: value for name, value in os.environ.items() if name not in ("VIRTUAL_ENV", "CONDA_PREFIX")}
        # VSCODE_CLI keeps it from taking the PATH of a login shell.
        own = {"PATH": self.programs, "XDG_DATA_HOME": self.folder, "XDG_CACHE_HOME": self.folder / "cache"}
        return (
            inherited
            | {name: str(path) for name, path in own.items()}
            | {"VSCODE_CLI": "1", "EXTENSIONS_GALLERY": "{}"}
        )

    @contextmanager
    def serving(self, *extensions, asks_for_trust=False):
        """Gives the address of the workspace."""
        installs = [part for vsix in (VSIX, *extensions) for part in ("--install-extension", vsix)]
        subprocess.run(self.command(*installs), env=self.environment, check=True, capture_output=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        options = ["--bind-addr", f"127.0.0.1:{port}", "--auth", "none", "--disable-proxy"]
        options += ["--session-socket", self.folder / "ipc"] + ["--disable-workspace-trust"] * (not asks_for_trust)

        def is_listening():
            assert process.poll() is None, (self.folder / "log").read_text("utf-8")
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        with (self.folder / "log").open("w") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            process = subprocess.Popen(self.command(*options), env=self.environment, start_new_session=True, **streams)
        try:
            eventually(is_listening, "code-server")
            yield f"http://127.0.0.1:{port}/?folder={self.workspace}"
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def log(self):
        """The extension's own."""
        return "".join(path.read_text("utf-8") for path in sorted(self.folder.glob("data/logs/**/Obligato.log")))
