"""Times `obligato check`.

command_line.py workers FOLDER    one worker, two workers, and a second run from the cache, on Event-B text
command_line.py start MODEL…      beside `python -c "import z3, lark"`
"""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import obligato

CHECK = [Path(sys.executable).with_name("obligato"), "check"]
STARTS, PAIRS = 60, 3


def timed(*command):
    start = time.monotonic()
    if (code := subprocess.run(command, stdout=subprocess.DEVNULL).returncode) > 1:
        sys.exit(f"{command} ended with {code}")
    return time.monotonic() - start


def workers(folder):
    check = [*CHECK, "--language", "eventb", *sorted(Path(folder).iterdir())]
    timed(*check, "--static")
    pairs = [[timed(*check, "--jobs", jobs, "--no-cache") for jobs in "12"] for _ in range(PAIRS)]
    one, two = map(statistics.median, zip(*pairs, strict=True))
    each = ", ".join(f"{alone / together:.2f}" for alone, together in pairs)
    print(f"one worker {one:.1f} s, two {two:.1f} s: {one / two:.2f} times as fast (each pair: {each})")
    first, again = timed(*check), statistics.median(timed(*check) for _ in range(3))
    print(f"first {first:.1f} s; again, from the cache, {again:.2f} s: {again / first:.1%}")


def start(*models):
    for model in models:
        commands = [[sys.executable, "-c", "import z3, lark"], [*CHECK, "--no-cache", model], [*CHECK, model]]
        rounds = [[timed(*command) for command in commands] for _ in range(1 + STARTS)]
        imports, solving, cached = map(statistics.median, zip(*rounds[1:], strict=True))
        print(
            f"{model}: imports {imports:.3f} s, with no cached verdict {solving:.3f} s ({solving / imports:.2f} times),"
            f" from the cache {cached:.3f} s ({cached / imports:.2f} times)"
        )


if __name__ == "__main__":
    # As pip does when it installs a wheel.
    compileall.compile_dir(Path(obligato.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        {"workers": workers, "start": start}[sys.argv[1]](*sys.argv[2:])
