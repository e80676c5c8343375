"""The command line as a user runs it, and a small faulty model in each language."""

import json
import os
import subprocess
import sys

from tests.models import BROKEN_BRIDGE

COUNTER = """module main {
  var n : integer;
  define small(x : integer) : boolean = x < 2;
  init { n = 0; }
  next { n' = n + 1; assert n >= 0; assert n != 1; }
  invariant low : small(n);
  control { run = bmc(3); check; }
}
"""
CLOCK = """var n = 0;
#define small n < 2;
Clock = [n < 3] tick{n++} -> Clock [] [n == 3] reset{n = 0} -> Clock;
#assert Clock deadlockfree;
#assert Clock |= [] small;
"""
FAULTY = {"bridge.eventb": BROKEN_BRIDGE, "counter.ucl": COUNTER, "clock.csp": CLOCK}


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_bytes(text.replace(old, new, 1).encode())


def command(*arguments):
    return [sys.executable, "-m", "obligato", *map(str, arguments)]


def check(folder, *arguments, **environment):
    done = subprocess.run(command("check", *arguments), cwd=folder, capture_output=True, env=os.environ | environment)
    assert b"Traceback" not in done.stderr, done.stderr.decode()
    return done.returncode, done.stdout.decode()


def results(folder, *arguments, **environment):
    code, output = check(folder, *arguments, "--format", "json", **environment)
    return code, json.loads(output)
