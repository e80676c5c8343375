"""From an empty profile to a running server."""

import json
import re
import sys
from zipfile import ZipFile

from playwright.sync_api import expect

from tests.editors.vscode.code_server import write_json
from tests.editors.vscode.window import opened
from tests.models import BROKEN_BRIDGE

PYTHON_MANIFEST = {
    "publisher": "ms-python",
    "name": "python",
    "version": "1.0.0",
    "engines": {"vscode": "^1.91.0"},
    "main": "main.js",
    "activationEvents": [],
    "capabilities": {"untrustedWorkspaces": {"supported": True}},
}
PYTHON_MAIN = """const vscode = require("vscode");
const uri = vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, ".venv/bin/python");
exports.activate = () => ({ environments: {
    getActiveEnvironmentPath: () => ({ path: uri.fsPath }),
    resolveEnvironment: async () => ({ executable: { uri } }),
    onDidChangeActiveEnvironmentPath: new vscode.EventEmitter().event,
} });
"""
# Each of the words should have a colour of its own.
SAMPLES = {
    "m.EVENTB": ("event `a // b` where @`c /* d` n // note", ["`a // b`", "where", "@`c /* d`", "n", "// note"]),
    "m.UCL": ("var n : integer; // note", ["var", "n", "integer", "// note"]),
    "m.CSP": ("#define n 3; // note", ["#define", "n", "3", "// note"]),
}


def python_extension(folder):
    """Stands in for the real one, and like it picks the workspace's own .venv."""
    with ZipFile(folder / "python.vsix", "w") as archive:
        archive.writestr("extension/package.json", json.dumps(PYTHON_MANIFEST))
        archive.writestr("extension/main.js", PYTHON_MAIN)
    return folder / "python.vsix"


def colours(window, words):
    pieces = window.editor.locator(".view-line span span").evaluate_all(
        "spans => spans.map(span => [span.textContent.replaceAll('\\u00a0', ' '), getComputedStyle(span).color])"
    )
    return {next((colour for text, colour in pieces if f" {word} " in f" {text} "), None) for word in words}


def test_a_workspace_starts_nothing_until_trusted_and_never_names_the_server_or_the_llm(browser, profile):
    told = profile.folder / "environment"
    profile.script(profile.workspace / ".venv/bin/python", f'export -p > "{told}"; exec "{sys.executable}" "$@"')
    profile.script(profile.programs / "obligato", "exit 1")
    chosen = profile.script(profile.workspace / "chosen", "exit 1")
    llm = {"obligato.llm.baseUrl": "http://127.0.0.1/from-the-workspace", "obligato.llm.model": "from-the-workspace"}
    write_json(profile.workspace / ".vscode/settings.json", {"obligato.server.command": [str(chosen)], **llm})
    with opened(browser, profile, python_extension(profile.folder), asks_for_trust=True) as window:
        for name, (text, words) in SAMPLES.items():
            window.open(name, text)
            window.until(lambda words=words: len(colours(window, words) - {None}) == len(words), f"colours in {name}")
            window.run("Toggle Line Comment")
            window.saved(f"// {text}")
        window.open("bridge.eventb", BROKEN_BRIDGE)
        expect(window.counts).to_contain_text("workspace not trusted")
        assert [profile.runs(name) for name in ("python", "obligato", "chosen")] == [[], [], []]

        window.counts.click()
        window.page.get_by_role("button", name=re.compile(r"^Trust\b")).first.click()
        window.keyboard.press("Escape")
        window.open("bridge.eventb")
        expect(window.counts).to_contain_text("1 failed")
        assert "from the active Python environment" in profile.log()
        assert profile.runs("obligato") == profile.runs("chosen") == []
        assert "from-the-workspace" not in told.read_text("utf-8")


def test_one_click_installs_the_server_once_there_is_a_python(browser, profile):
    with opened(browser, profile) as window:
        window.open("bridge.eventb", BROKEN_BRIDGE)
        window.notification("server is not installed").get_by_role("button", name="Install").click()
        expect(window.notification("needs Python 3.11 or later")).to_contain_text("python3-venv")

        profile.put_on_path("python3", sys._base_executable)
        expect(window.counts).to_contain_text("install the server")
        window.counts.click()
        expect(window.counts).to_contain_text("1 failed", timeout=900_000)
        assert "from the extension's own environment" in profile.log()
