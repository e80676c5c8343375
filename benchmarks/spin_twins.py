"""Times Obligato and SPIN, from source to verdict, on models that exist in both CSP# and Promela. Needs spin and gcc.

spin_twins.py FOLDER MODEL[:NAME=VALUE]…    runs FOLDER/MODEL.csp and .pml, with one #define changed in both
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def timed(command, folder):
    """Its output, its seconds, and the peak bytes of its largest process."""
    start = time.monotonic()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        output, (_, _, usage) = process.stdout.read(), os.wait4(process.pid, 0)
    return output, time.monotonic() - start, usage.ru_maxrss * 1024


def spin(folder, flags):
    command = f"spin -a m.pml && gcc -w -O2 -DSAFETY {flags} -o pan pan.c && ./pan -m10000000 -w24"
    output, seconds, _ = timed(["sh", "-c", command], folder)
    return int(re.search(r"(\d+) states, stored", output)[1]), seconds


def compare(source, case):
    model, _, change = case.partition(":")
    name, _, value = change.partition("=")
    with tempfile.TemporaryDirectory() as folder:
        for suffix in (".csp", ".pml"):
            text = Path(source, model + suffix).read_text("utf-8")
            Path(folder, "m" + suffix).write_text(re.sub(rf"(#define {name}) \d+", rf"\1 {value}", text), "utf-8")
        options = ["--no-cache", "--format", "json", "--timeout", "120"]
        command = [sys.executable, "-m", "obligato", "check", *options, "m.csp"]
        output, seconds, peak = timed(command, folder)
        (states, plain), (_, reduced) = spin(folder, "-DNOREDUCE"), spin(folder, "")
    counts = {check.get("states") for check in json.loads(output)["checks"]}
    if counts != {states}:
        sys.exit(f"{case}: SPIN has {states} states, and we have {counts}")
    return f"| `{case}` | {states:,} | {seconds:.1f} | {plain:.1f} | {reduced:.1f} | {peak / states:.0f} |"


if __name__ == "__main__":
    print("| Model | States | Obligato, s | SPIN, s | SPIN with reduction, s | Our bytes a state |")
    print("|---|--:|--:|--:|--:|--:|")
    for case in sys.argv[2:]:
        print(compare(sys.argv[1], case), flush=True)
