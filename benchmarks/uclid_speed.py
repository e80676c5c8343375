"""Times the whole process of `obligato check` on each verified model of a corpus, and UCLID5 too if it is given."""

import argparse
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

LONG_SECONDS = 2


def timed(command):
    start = time.monotonic()
    done = subprocess.run(command, capture_output=True)
    return time.monotonic() - start, done


def measure(case, corpus, uclid):
    files, flags = [corpus / name for name in case["files"]], case.get("flags", [])
    # With one job, the time in the solver is part of the wall-clock time and overlaps nothing.
    command = [sys.executable, "-m", "obligato", "check", "--no-cache", "--jobs", "1", "--format", "json", "--together"]
    seconds, done = timed([*command, "--main", case["main"], *["--infer-modifies"] * ("-M" in flags), *files])
    solving = sum(check.get("solver_seconds", 0) for check in json.loads(done.stdout)["checks"])
    row = {"name": case["files"][-1], "seconds": seconds, "outside": seconds - solving}
    if uclid:
        theirs, done = timed([uclid, "-m", case["main"], *flags, *files])
        if done.returncode:
            print(f"uclid failed on {row['name']}, which is left out of the comparison", file=sys.stderr)
        else:
            row["ratio"] = theirs / seconds
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder that holds expected.jsonl")
    parser.add_argument("--uclid", help="the path of UCLID5's program")
    parser.add_argument("--only", default="", help="keep the models whose last file's name contains this")
    options = parser.parse_args()
    cases = map(json.loads, (options.corpus / "expected.jsonl").read_text("utf-8").splitlines())
    wanted = [case for case in cases if case["outcome"] == "verified" and options.only in case["files"][-1]]
    rows = [measure(case, options.corpus, options.uclid) for case in wanted]
    times = [row["seconds"] for row in rows]
    print(f"{len(rows)} models: median {statistics.median(times):.2f} s, total {sum(times):.0f} s")
    for row in sorted((row for row in rows if row["seconds"] > LONG_SECONDS), key=lambda row: -row["seconds"]):
        print(f"{row['seconds']:6.1f} s, {row['outside'] / row['seconds']:4.0%} outside the solver: {row['name']}")
    if ratios := [row["ratio"] for row in rows if "ratio" in row]:
        print(f"UCLID5 takes {statistics.median(ratios):.1f} times as long, at the median of {len(ratios)} models")


if __name__ == "__main__":
    main()
