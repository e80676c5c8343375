"""Type-checks and proves every refinement that is offered, with no LLM, for each machine below a folder."""

import argparse
import asyncio
import time
from collections import Counter, defaultdict
from pathlib import Path

from obligato.core.project import Options
from obligato.executor.pool import default_jobs
from obligato.executor.runtime import raise_limits
from obligato.executor.scheduler import Scheduler
from obligato.languages.registry import LANGUAGES
from obligato.project.loading import load
from obligato.verify.additions import Addition

EVENT_B = LANGUAGES["eventb"]
COLUMNS = ("withheld", "offered", "type-check", "obligations", "proved", "refuted")


async def measure(folder, scheduler, counts, machines, times):
    paths = [str(path) for path in sorted(folder.iterdir()) if path.suffix in EVENT_B.extensions]
    project = dict(load(paths, Options()).projects).get(EVENT_B)
    for machine in EVENT_B.abstractions(EVENT_B.analyse(project)) if project else ():
        machines["with errors" if machine.obstacle else "without errors"] += 1
        for key in machine.ideas:
            start, row = time.monotonic(), counts[key.partition(":")[0]]
            found = machine.refinement(key)
            times.append(time.monotonic() - start)
            row["offered" if found else "withheld"] += 1
            if not found:
                print(f"{folder.name} {machine.name} {key}: withheld", flush=True)
                continue
            addition = Addition(EVENT_B, project, scheduler, machine.home(found.name))
            verification = await addition.verified(found.text)
            statuses = Counter({status.label: n for status, n in addition.statuses(verification).items()})
            row["type-check"] += not any(problem.is_error for problem in addition.problems_in(verification))
            row.update(obligations=statuses.total(), proved=statuses["proved"], refuted=statuses["refuted"])
            if statuses["proved"] < statuses.total():
                names = [c.name for c in addition.checks_in(verification) if not verification.verdicts[c].holds]
                print(f"{folder.name} {machine.name} {key}: {dict(statuses)} {names[:3]}", flush=True)


async def run(options, scheduler):
    counts, machines, times = defaultdict(Counter), Counter(), []
    for folder in sorted({path.parent for root in options.folders for path in root.rglob("*") if path.is_file()}):
        await measure(folder, scheduler, counts, machines, times)
    print(f"machines: {dict(machines)}\n| Kind | {' | '.join(COLUMNS)} |")
    for kind, row in [*counts.items(), ("all", sum(counts.values(), Counter()))]:
        print(f"| {kind} | {' | '.join(str(row[column]) for column in COLUMNS)} |")
    times.sort()
    print(f"to write and type-check one: median {times[len(times) // 2]:.3f} s, longest {times[-1]:.3f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--timeout", type=float, default=10)
    options = parser.parse_args()
    raise_limits()
    scheduler = Scheduler(default_jobs(), options.timeout)
    try:
        asyncio.run(run(options, scheduler))
    finally:
        scheduler.close()


if __name__ == "__main__":
    main()
