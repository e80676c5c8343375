"""Runs `obligato synthesize` on each document of a folder, with the LLM that the environment names.

Options that it does not know, such as --llm-calls, are passed on. A second run goes on where the first stopped, and
counts only its own calls.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import mean

RATES = {"PDR": "pdr", "Refinement PDR": "refinement_pdr", "RC": "rc", "RF": "rf"}
COSTS = ("Calls", "Tokens", "Seconds")


def measure(document, options, others):
    folder = options.output / options.language / document.stem
    command = [sys.executable, "-m", "obligato", "synthesize", document, "--language", options.language, "-o", folder]
    start = time.monotonic()
    done = subprocess.run([*command, "--assume", "--no-cache", "--format", "json", *others], stdout=subprocess.PIPE)
    if done.returncode not in (0, 1):
        sys.exit(f"{document.name}: obligato ended with code {done.returncode}")
    report = json.loads(done.stdout)
    (folder / "report.json").write_bytes(done.stdout)
    rates = {title: report["coverage"][name] for title, name in RATES.items()}
    row = {title: rate["part"] / rate["whole"] if rate["whole"] else None for title, rate in rates.items()}
    # A run that leaves nothing to prove has discharged nothing.
    row["PDR"] = row["PDR"] or 0.0
    costs = report["llm"]["calls"], report["llm"]["tokens"], time.monotonic() - start
    return row | dict(zip(COSTS, costs, strict=True)) | {"Verified": int(done.returncode == 0)}


def show(name, row):
    cells = (
        "–" if value is None else f"{value:.1%}" if key in RATES else f"{value:,.0f}" for key, value in row.items()
    )
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=Path)
    parser.add_argument("--language", default="eventb")
    parser.add_argument("--output", type=Path, default=Path("build/synthesis"))
    options, others = parser.parse_known_args()
    documents = sorted(path for path in options.documents.glob("*") if path.suffix in (".json", ".md", ".txt"))
    if not documents:
        parser.error(f"{options.documents} holds no .json, .md or .txt file")
    print(f"| Document | {' | '.join([*RATES, *COSTS])} | Verified |\n|---|{'--:|' * (len(RATES) + len(COSTS) + 1)}")
    rows = []
    for document in documents:
        rows.append(measure(document, options, others))
        show(document.stem, rows[-1])
    columns = {key: [row[key] for row in rows if row[key] is not None] for key in rows[0]}
    totals = {key: (mean if key in RATES else sum)(values) if values else None for key, values in columns.items()}
    show("Mean rates, total costs", totals)


if __name__ == "__main__":
    main()
