"""A whole `check` in this process: the real verification, report and exit code, with no worker to start."""

import asyncio
import json
from collections import Counter
from dataclasses import dataclass, field

from obligato.cli.output.json_output import report_as_json
from obligato.cli.output.text_output import TextReport
from obligato.cli.report import Report
from obligato.core.project import Options, Project
from obligato.core.source import Source
from obligato.core.tasks import Budget, TaskResult
from obligato.executor.scheduler import Scheduler
from obligato.languages.registry import language_of, updated_options
from obligato.project.loading import Loaded
from obligato.verify.verification import Verification


class InProcess:
    """A pool with no clock, so that a slow machine changes no result."""

    jobs = 1

    async def perform(self, run, limits):
        return TaskResult(run(Budget(limits.seconds, float("inf"))), 0.0)


class Checked:
    """The result of checking `given`, or else all the files, which are texts by name."""

    def __init__(self, files, given=None, seconds=10, pool=None, **options):
        sources = {path: Source(path, text) for path, text in files.items()}
        project = Project(sources, tuple(given or files), options=updated_options(Options(), options))
        language = language_of(project.given[0])

        async def verified():
            verification = Verification(language, project, Scheduler(pool or InProcess(), seconds))
            await verification.verify()
            return verification

        self.verification = asyncio.run(verified())
        self.report = Report(Loaded(sources=sources), [self.verification], [])
        self.exit_code = int(self.report.exit_code)
        self.json = json.loads(json.dumps(report_as_json(self.report)))
        self.all_checks = [*self.json["checks"], *self.json["further_checks"]]

    @property
    def text(self):
        return "\n".join(TextReport(self.report, colour=False).lines())


@dataclass
class Trial:
    """One generated model, compared with a brute-force interpreter."""

    files: dict
    disagreements: list = field(default_factory=list)
    counts: Counter = field(default_factory=Counter)
    """What the model had and what became of it, to show that a run of many has tried each feature."""

    def __str__(self):
        texts = (f"--- {name}\n{text}" for name, text in self.files.items())
        return "\n".join([*texts, *self.disagreements])
