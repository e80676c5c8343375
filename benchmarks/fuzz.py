"""Damages the models in a folder, and looks for tracebacks and hangs. It changes no file there. Not for Windows.

python -m benchmarks.fuzz parsers|server FOLDER [--files N] [--rounds N] [--seed S] [--keep FOLDER]
"""

import argparse
import signal
import sys
import traceback
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from random import Random

from obligato.core import files
from obligato.executor.runtime import raise_limits
from obligato.languages.registry import language_of
from tests.fuzzing.analysing import analyse
from tests.fuzzing.mutations import mutated
from tests.fuzzing.session import Session, Silence

HANG_SECONDS = 30
"""Of processor time."""
Model = tuple[Path, str, Random]
Find = tuple[Path, str, str]


def models_in(folder: Path, most: int, seed: int) -> Iterator[Model]:
    """As many of each language. A file's damage depends only on the seed and on its place in the folder."""
    by_language = defaultdict(list)
    for path in filter(language_of, files.files_below(str(folder), [])):
        by_language[language_of(path)].append(Path(path))
    for paths in by_language.values():
        for path in sorted(Random(seed).sample(paths, min(most, len(paths)))):
            with suppress(files.Unreadable):
                yield path, files.read(str(path)).text, Random(f"{seed} {path.relative_to(folder)}")


def give_up(*_: object) -> None:
    raise TimeoutError("it hangs")


def fuzz_parsers(models: Iterator[Model], options: argparse.Namespace, counts: Counter[str]) -> Iterator[Find]:
    signal.signal(signal.SIGVTALRM, give_up)
    for path, original, random in models:
        counts["files"] += 1
        for text in (mutated(original, random) for _ in range(options.rounds)):
            counts[f"{language_of(path.name).name} texts"] += 1
            signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)
            try:
                counts["with no error"] += not analyse(str(path), text)
            except Exception:
                yield path, text, traceback.format_exc(-6)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def fuzz_server(models: Iterator[Model], options: argparse.Namespace, counts: Counter[str]) -> Iterator[Find]:
    with closing(Session()) as session:
        for path, original, random in models:
            counts["files"] += 1
            try:
                for text in session.edit(path, original, options.rounds, random, options.proving):
                    counts[f"{language_of(path.name).name} texts"] += 1
                    counts["requests"] = session.requests
                    yield from ((path, text, fault) for fault in session.new_faults())
            except Silence:
                yield path, original, "the server hangs or has gone"
                return


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=("parsers", "server"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=int, default=1_000, help="at most this many of each language")
    parser.add_argument("--rounds", type=int, default=10, help="damaged texts for each file")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--proving", type=float, default=0.05, help="the share of texts that the server must verify")
    parser.add_argument("--keep", type=Path, help="a folder for the texts that show a fault")
    options, counts = parser.parse_args(), Counter(faults=0)
    raise_limits()
    fuzz = fuzz_parsers if options.target == "parsers" else fuzz_server
    for path, text, fault in fuzz(models_in(options.folder.absolute(), options.files, options.seed), options, counts):
        counts["faults"] += 1
        print(f"fault {counts['faults']}, from {path}:\n{fault[-2000:]}", flush=True)
        if options.keep:
            options.keep.mkdir(parents=True, exist_ok=True)
            (options.keep / f"{counts['faults']}-{path.name}").write_bytes(text.encode())
    print(", ".join(f"{count:,} {name}" for name, count in counts.items()))
    return bool(counts["faults"])


if __name__ == "__main__":
    sys.exit(main())
