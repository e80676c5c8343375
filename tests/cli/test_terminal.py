"""A terminal gets colour and a progress bar, and a pipe gets neither."""

import os
import re
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.cli.running import CLOCK

MARKUP = "[bold red]x[/] [/oops] :smile: \x1b[31m"
# With no delay, even a small run has a bar.
PROGRAM = """
import sys
from obligato.cli.main import main
from obligato.cli.output import progress
progress._SECONDS_BEFORE_BAR = 0
main(["check", "--no-cache", "m.csp"])
print("rich is loaded" if "rich" in sys.modules else "")
"""
COLOUR = re.compile(r"\x1b\[[0-9;]*m")
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")


def shown(folder, on_terminal, **variables):
    (folder / "m.csp").write_text(CLOCK.replace("[] small;", f"[] small; // {MARKUP}"))
    environment = {name: os.environ[name] for name in ("PATH", "XDG_CACHE_HOME")} | {"TERM": "xterm"} | variables
    screen, stream = os.openpty() if on_terminal else os.pipe()
    output = b""
    with subprocess.Popen([sys.executable, "-c", PROGRAM], cwd=folder, stdout=stream, stderr=stream, env=environment):
        os.close(stream)
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                output += chunk
    os.close(screen)
    return output.decode().replace("\r\n", "\n")


def test_a_pipe_gets_plain_text_without_rich(tmp_path):
    output = shown(tmp_path, on_terminal=False, FORCE_COLOR="1")
    assert "1 refuted" in output
    assert not re.search("\x1b|\r|rich is loaded", output)


@pytest.mark.parametrize(
    ("variables", "has_colour", "has_bar"),
    [({"NO_COLOR": ""}, True, True), ({"NO_COLOR": "1"}, False, True), ({"TERM": "dumb"}, False, False)],
)
def test_a_terminal_gets_the_text_of_a_pipe_with_what_it_can_show(tmp_path, variables, has_colour, has_bar):
    output = shown(tmp_path, on_terminal=True, COLUMNS="40", **variables)
    bar, _, report = output.rpartition("\x1b[2K")
    assert (bool(COLOUR.search(output)), "0/2" in bar, "\x1b" in output) == (has_colour, has_bar, has_bar)
    assert COLOUR.sub("", report).replace("rich is loaded", "") == shown(tmp_path, on_terminal=False)
    assert MARKUP.replace("\x1b", "<U+001B>") in report
