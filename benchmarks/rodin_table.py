"""Records the verdicts of a scoring run, tabulates them by project, and compares two runs.

rodin_table.py record FOLDER check ARGUMENT… PROJECT    stands in for `obligato`, and keeps what it prints
rodin_table.py table FOLDER
rodin_table.py compare FOLDER FOLDER
"""

import json
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path


def record(folder, *arguments):
    start, project = time.monotonic(), Path(arguments[-1])
    done = subprocess.run([sys.executable, "-m", "obligato", *arguments], stdout=subprocess.PIPE)
    rows = [line.split("\t") for line in (project / "rodin.tsv").read_text("utf-8").split("\n")[1:] if line]
    ours = {(check["component"], check["name"]): check["status"] for check in json.loads(done.stdout)["checks"]}
    verdicts = [[component, name, rodin, ours.get((component, name), "missing")] for component, name, rodin, *_ in rows]
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, project.name).write_text(json.dumps({"seconds": time.monotonic() - start, "verdicts": verdicts}))
    sys.stdout.buffer.write(done.stdout)
    return done.returncode


def runs_in(folder):
    return {path.name: json.loads(path.read_text()) for path in sorted(Path(folder).iterdir())}


def row(name, verdicts, seconds):
    rodin, ours = Counter(verdict[2] for verdict in verdicts), Counter(verdict[3] for verdict in verdicts)
    shares = [f"{count} ({count / len(verdicts):.0%})" for count in (rodin["auto"], ours["proved"])]
    cells = [
        name,
        len(verdicts),
        shares[0],
        rodin["manual"],
        shares[1],
        ours["refuted"],
        ours["unknown"],
        round(seconds),
    ]
    print(f"| {' | '.join(map(str, cells))} |")


def table(folder):
    runs = runs_in(folder)
    print("| Project | Obligations | Rodin, automatic | Rodin, by hand | Proved | Refuted | Unknown | Seconds |")
    print("|---|" + "--:|" * 7)
    for name, run in runs.items():
        row(name, run["verdicts"], run["seconds"])
    row("**All**", [v for run in runs.values() for v in run["verdicts"]], sum(run["seconds"] for run in runs.values()))


def compare(*folders):
    one, other = ([(name, *v) for name, run in runs_in(folder).items() for v in run["verdicts"]] for folder in folders)
    changed = [(*first, second[-1]) for first, second in zip(one, other, strict=True) if first != second]
    for change in changed:
        print(*change)
    print(f"{len(changed)} of {len(one)} verdicts differ")


if __name__ == "__main__":
    sys.exit({"record": record, "table": table, "compare": compare}[sys.argv[1]](*sys.argv[2:]))
