"""Formats every text model of a corpus, respells the Event-B ones, and shows that nothing but their look changes."""

import argparse
import re
import sys
import time
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from obligato.core.project import Options
from obligato.core.tasks import Task
from obligato.executor.runtime import raise_limits
from obligato.languages.api import Respeller
from obligato.languages.registry import LANGUAGES, language_of
from obligato.project.loading import load
from obligato.requirements.traceability import owner_of
from obligato.syntax.formatting import Unformattable

EVENT_B_TEXT = re.compile(r"^\s*(machine|context)\s+\w", re.MULTILINE | re.IGNORECASE)


def is_text_model(path):
    if path.suffix == ".txt":
        return "text" in path.parts and bool(EVENT_B_TEXT.search(path.read_text("utf-8-sig", "replace")))
    return bool(language_of(path.name)) and path.suffix not in (".bum", ".buc")


def meaning(language, project):
    """What `check` would find and attempt, and what each comment says and is tied to. None of it has a position."""
    analysis = language.analyse(project)
    elements, comments = analysis.contents
    in_file = defaultdict(list)
    for element in elements:
        in_file[element.extent.path].append(element)
    numbers = {id(element): number for number, element in enumerate(elements)}
    return {
        "problems": Counter((problem.location.path, problem.code) for problem in analysis.problems),
        "checks": [
            (check.location.path, check.kind, check.waiver, check.expected_invalid, key_of(check.task))
            for check in analysis.checks
        ],
        "comments": [project.sources[path][span].split() for path, span in comments],
        "ties": [numbers.get(id(owner_of(span, in_file[path], project.sources[path]))) for path, span in comments],
    }


def key_of(task):
    return task.key if isinstance(task, Task) else task.status


class Trial:
    def __init__(self, language):
        self.language, self.counts, self.failures, self.slowest = language, Counter(), [], (0.0, 0)

    def rewritten(self, project, name, rewrite):
        """The project with each given file rewritten, which a second time must change nothing."""
        sources = dict(project.sources)
        for path in project.given:
            start = time.process_time()
            try:
                sources[path] = rewrite(sources[path])
                self.slowest = max(self.slowest, (time.process_time() - start, len(sources[path].line_starts)))
                if rewrite(sources[path]) != sources[path]:
                    self.failures.append(f"{path}: {name} is not idempotent")
                self.counts[name, "changed" if sources[path] != project.sources[path] else "unchanged"] += 1
            except Unformattable as error:
                self.counts[name, f"refused ({error.problem.code})"] += 1
                if error.problem.code == "unformattable":
                    self.failures.append(f"{path}, offset {error.problem.location.span.start}: {error}")
        return replace(project, sources=sources)

    def respeller(self, project, unicode):
        def respell(text):
            return self.language.respelt(
                replace(project, sources={**project.sources, text.path: text}), text.path, unicode
            )

        return respell

    def run(self, folder, project):
        before = meaning(self.language, project)
        self.counts["read", "files"] += len(project.given)
        self.counts["read", "checks"] += len(before["checks"])
        self.counts["read", "comments"] += len(before["comments"])
        results = {"format": self.rewritten(project, "format", self.language.formatted)}
        if isinstance(self.language, Respeller):
            results["ascii"] = self.rewritten(project, "ascii", self.respeller(project, False))
            results["back"] = self.rewritten(results["ascii"], "back", self.respeller(project, True))
        for name, result in results.items():
            after = meaning(self.language, result)
            self.failures += [f"{folder}: {name} changes the {key}" for key in before if before[key] != after[key]]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="+", type=Path)
    folders = defaultdict(list)
    for path in sorted(path for root in parser.parse_args().corpus for path in root.rglob("*")):
        if path.is_file() and is_text_model(path):
            folders[path.parent].append(str(path))
    raise_limits()
    runner = {language: Trial(language) for language in LANGUAGES.values()}
    for folder, paths in folders.items():
        for language, project in load(paths, Options(), LANGUAGES["eventb"]).projects:
            runner[language].run(folder, project)
    for language, trial in runner.items():
        print(f"{language.name}: {len(trial.failures)} failures", *trial.failures, sep="\n  ")
        for name in dict.fromkeys(name for name, _ in trial.counts):
            print(f"  {name}:", ", ".join(f"{n} {what}" for (key, what), n in trial.counts.items() if key == name))
        print("  slowest: {:.2f} s of processor time, for {} lines".format(*trial.slowest))
    return int(not folders or any(trial.failures for trial in runner.values()))


if __name__ == "__main__":
    sys.exit(main())
