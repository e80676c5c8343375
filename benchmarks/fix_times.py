"""Times `fix --write` beside a plain `check`, on the models that another program has Obligato repair.

fix_times.py record LOG ARGUMENTS…   stands in for `obligato`, and adds a line to LOG for each model that it fixes
fix_times.py medians LOG
"""

import statistics
import subprocess
import sys
import time
from pathlib import Path


def timed(arguments, **streams):
    start = time.monotonic()
    code = subprocess.run([sys.executable, "-m", "obligato", *arguments], **streams).returncode
    return code, time.monotonic() - start


def record(log, arguments):
    if arguments[0] != "fix":
        return timed(arguments)[0]
    _, checking = timed(["check", *(word for word in arguments[1:] if word != "--write")], capture_output=True)
    code, fixing = timed(arguments)
    if code == 0:
        with log.open("a") as file:
            print(fixing, checking, file=file)
    return code


def medians(log):
    rows = [tuple(map(float, line.split())) for line in log.read_text().splitlines()]
    fixing, checking = map(statistics.median, zip(*rows, strict=True))
    ratio = statistics.median(fix / check for fix, check in rows)
    print(f"medians over {len(rows)} repaired: fix --write {fixing:.2f} s, check {checking:.2f} s, ratio {ratio:.1f}")


if __name__ == "__main__":
    verb, log, *arguments = sys.argv[1:]
    sys.exit(record(Path(log), arguments) if verb == "record" else medians(Path(log)))
