"""The search for fixes, run in this process with the clock far off."""

import asyncio
from dataclasses import replace

from obligato.core.checks import Check
from obligato.core.project import Options, Project
from obligato.core.source import Source
from obligato.core.tasks import Budget
from obligato.core.verdicts import Status
from obligato.executor.scheduler import Scheduler
from obligato.languages.registry import language_of
from obligato.repair.gate.admission import Gate
from obligato.repair.gate.check_runner import CheckRunner
from obligato.repair.proposers.search import find_fixes, find_invariants, find_static_fixes
from obligato.verify.fix_all import FixAll
from obligato.verify.verification import Verification
from tests.runs import InProcess

BUDGET = Budget(10, float("inf"))
# It ends the search of a model that has no end.
OPTIONS = Options(memory=2)


class Model:
    def __init__(self, files):
        self.files, self.path = files, next(iter(files))
        self.project = Project(
            {path: Source(path, text) for path, text in files.items()}, tuple(files), options=OPTIONS
        )
        self.language, self.runner = language_of(self.path), CheckRunner({}, BUDGET)
        self.analysis = self.language.repairable(self.project)

    @property
    def text(self):
        return self.files[self.path]

    @property
    def errors(self):
        return [problem.message for problem in self.analysis.problems if problem.is_error]

    @property
    def failing(self):
        assert self.errors == []
        return [check.name for check in self.analysis.checks if not self.runner.holds(check)]

    def check(self, name=None):
        """The first that fails, unless one is named."""
        name = name or self.failing[0]
        return next(check for check in self.analysis.checks if check.name == name)

    def repairs(self, name=None, alternatives=False):
        verdict = self.runner.verdict(check := self.check(name))
        if verdict.status is Status.REFUTED and (triage := check.triage()):
            verdict = replace(verdict, triage=self.runner.run(triage))
        known = {(c.task.key, c.identity): self.runner.verdict(c) for c in self.analysis.checks}
        return find_fixes(self.language, self.project, known, None, check.id, verdict, alternatives, BUDGET)

    def fix(self, name=None):
        found = self.repairs(name)
        assert found.fixes, found.rejections
        return found.fixes[0]

    def written(self):
        """The model that `fix --write` leaves."""

        async def mended():
            work = FixAll(Verification(self.language, self.project, Scheduler(InProcess(), BUDGET.seconds)))
            async for _ in work.steps():
                pass
            return work.verification.project

        return Model({path: source.text for path, source in asyncio.run(mended()).sources.items()})

    def static_fixes(self, code):
        problem = next(problem for problem in self.analysis.problems if problem.code == code)
        assert self.language.may_have_static_fix(problem)
        return find_static_fixes(self.language, self.project, {}, problem, BUDGET).fixes

    def after(self, fix):
        return Model({path: source.text for path, source in self.project.edited(fix.proposal.edits).sources.items()})

    def invariants(self, *bad):
        return find_invariants(self.language, self.project, {}, self.path, bad, BUDGET)

    def proved_invariants(self, *bad):
        return [found.text for found in self.invariants(*bad).conjectures if found.proved]

    def admit(self, *calls, target: Check | str | None = None):
        gate = Gate(self.language, self.project, {}, BUDGET)
        return gate.admit(gate.proposal(calls), gate.checks[self.check(target).identity])

    def calling(self, *calls):
        """With no gate."""
        edits = Gate(self.language, self.project, {}, BUDGET).proposal(calls).edits
        return Model({path: source.text for path, source in self.project.edited(edits).sources.items()})


def eventb(text):
    return Model({"m.eventb": text} if isinstance(text, str) else text)


def uclid(text):
    return Model({"m.ucl": text})


def pat(text):
    return Model({"m.csp": text})


def costs(fix):
    return [cost.kind.code for cost in fix.costs]


def titles(fixes):
    return [fix.proposal.title for fix in fixes]
