"""Renames names in every model of a corpus, and compares the checks before and after.

python benchmarks/renames.py CORPUS [--names N] [--seed S]
"""

import argparse
import os
import pickle
import re
import sys
from collections import Counter
from enum import Enum
from random import Random

from obligato.core.project import Options
from obligato.core.tasks import Task
from obligato.executor.runtime import raise_limits
from obligato.ide.references import ReferenceIndex, Refused, models_below, projects_among
from obligato.project.loading import load

FRESH = "zq9fresh"


def contents(value, seen):
    """All that a program holds, as nested lists."""
    if isinstance(value, str | int | float | range | Enum | None):
        return value
    if isinstance(value, dict):
        return [contents(item, seen) for item in value.items()]
    if isinstance(value, tuple | list):
        return [contents(item, seen) for item in value]
    if id(value) in seen or not hasattr(value, "__dict__"):
        return seen.get(id(value), repr(value))
    seen[id(value)] = len(seen)
    return contents(vars(value), seen)


def checks_of(survey, old):
    """With the old name in the place of the fresh one."""
    (analysis,), programs, lines = survey.analyses, {}, []
    for check in analysis.checks:
        lines.append(" ".join([check.component, check.name, check.kind, check.waiver, *check.statement()]))
        if survey.language.name != "eventb" and isinstance(check.task, Task):
            programs.setdefault(check.task.run.args[0])
    lines += [repr(contents(pickle.loads(packed), {})) for packed in programs]
    # A bound name of CSP# gets more primes for each namesake around it.
    return [re.sub(r"'+\"", "'\"", " ".join(line.replace(FRESH, old).split())) for line in lines]


def unnumbered(lines, name):
    """In an Event-B goal, a bound name gets a number while a free one has its spelling."""
    return [re.sub(rf"\b{re.escape(name)}\d+\b", name, line) for line in lines]


def errors_in(survey):
    return sum(problem.is_error for problem in survey.analyses[0].problems)


def sampled(survey, random, count):
    """One of each kind of name first."""
    (names,), by_kind = survey.names, {}
    for path in survey.projects[0].given:
        for use in names.uses(path, survey.sources[path].whole):
            if use.declaration.name not in names.reserved and not use.declaration.fixed:
                by_kind.setdefault(use.declaration.kind, {})[use.declaration.location] = use.declaration
    piles = [random.sample(list(pile.values()), len(pile)) for pile in by_kind.values()]
    return [pile[index] for index in range(count) for pile in piles if index < len(pile)][:count]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus")
    parser.add_argument("--names", type=int, default=8, help="for each model")
    parser.add_argument("--seed", type=int, default=1)
    options, counts = parser.parse_args(), Counter()
    raise_limits()
    for path in models_below([os.path.abspath(options.corpus)]):
        for language, project in load([path], Options()).projects:
            # An Event-B folder is one project, with refinements across its files.
            own = [
                p
                for p in project.sources
                if os.path.dirname(p) == os.path.dirname(path) and p.endswith(language.extensions)
            ]
            if language.name == "eventb" and path != min(own):
                continue
            texts = {p: source.text for p, source in project.sources.items()}
            (project,) = projects_among(language, own if language.name == "eventb" else [path], texts, Options())
            measure(
                ReferenceIndex(language, [project]),
                Random(f"{options.seed} {os.path.basename(path)}"),
                options.names,
                counts,
            )
    for key, count in sorted(counts.items()):
        print(*key, count)
    return any(outcome == "different" for _, outcome in counts)


def measure(survey, random, most, counts):
    name, before = survey.language.name, checks_of(survey, FRESH)
    counts[name, "models"] += 1
    for found in sampled(survey, random, most):
        try:
            edits = survey.renaming(found.location, found.name, FRESH)
            after = ReferenceIndex(survey.language, [survey.projects[0].edited(edits)])
            checks, reason = checks_of(after, found.name), ""
            if checks == before:
                outcome = "same"
            elif name == "eventb" and unnumbered(checks, found.name) == unnumbered(before, found.name):
                outcome = "same up to a bound name"
            else:
                outcome = "mended a clash" if errors_in(after) < errors_in(survey) else "different"
        except Refused as refusal:
            outcome, reason = "refused", refusal
        counts[name, outcome] += 1
        if outcome != "same":
            print(outcome, found.location.path, found.name, found.kind.name, reason, file=sys.stderr)


if __name__ == "__main__":
    sys.exit(main())
