"""Compares the verdicts and exit codes on many generated models with those of a brute-force interpreter.

    python benchmarks/generated_models.py eventb --models 10000

The tests make a short run of the same. The exit code is 1 if there is any disagreement.
"""

import argparse
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from obligato.executor.runtime import raise_limits

MOST_SHOWN = 3


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("language", choices=("eventb", "uclid", "csp"))
    parser.add_argument("--models", type=int, default=10_000, help="how many models to try")
    parser.add_argument("--first", type=int, default=0, help="the seed of the first model")
    parser.add_argument("--jobs", type=int, default=1, help="how many processes to use")
    options = parser.parse_args()
    try_seed = import_module(f"tests.languages.{options.language}.generated.comparison").try_seed
    seeds, start = range(options.first, options.first + options.models), time.monotonic()
    counts, failed = Counter(), []
    with ProcessPoolExecutor(options.jobs, initializer=raise_limits) as pool:
        for seed, trial in zip(seeds, pool.map(try_seed, seeds, chunksize=10), strict=True):
            counts += trial.counts
            if trial.disagreements:
                failed.append(seed)
                print(f"seed {seed}:\n{trial}" if len(failed) <= MOST_SHOWN else f"seed {seed} too", flush=True)
    for name, count in sorted(counts.items()):
        print(f"{count:9,}  {name}")
    print(f"{len(seeds):,} models, {len(failed)} with a disagreement, {time.monotonic() - start:.0f} s")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
