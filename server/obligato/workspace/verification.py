"""The verdicts on one state of some texts. The editor and the command line both get theirs from here."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from obligato.core.checks import Assumption, Check, Finding, Probe
from obligato.core.problems import Problem
from obligato.core.project import Project
from obligato.core.tasks import Outcome, Task
from obligato.core.verdicts import Reachability, Status, Triage, Verdict
from obligato.language import Language
from obligato.workspace.unlimited import Unlimited
from obligato.workspace.workers import Workers

Item = TypeVar("Item")


def distance(offset: int, check: Check) -> tuple[int, int]:
    """To the check or to what it is about, and then to the check itself."""
    places = [check.location, *(note.location for note in check.related if note.location.path == check.location.path)]
    gaps = [max(start - offset, offset - end, 0) for _, (start, end) in [*places, check.extent or check.location]]
    return min(gaps), gaps[0]


class Verification:
    def __init__(
        self, language: Language, project: Project, workers: Workers, unlimited: Unlimited | None = None
    ) -> None:
        self.language, self.project, self.workers = language, project, workers.within(project.options)
        self.analysis, self.unlimited = language.analyse(project), unlimited or Unlimited()
        self.open_ended: dict[Check, Task[Verdict]] = {}
        """What can be run without a limit, or has been, for each check that was open within its limit."""
        self.verdicts: dict[Check, Verdict] = {}
        self.findings: dict[Probe, Finding] = {}
        self.has_fault = False
        self.changed: Callable[[], None] = lambda: None

    @property
    def problems(self) -> list[Problem]:
        found = [problem for probe, finding in self.findings.items() for problem in probe.report(finding)]
        return list(dict.fromkeys([*self.project.problems, *self.analysis.problems, *found]))

    def is_vacuous(self, check: Check) -> bool:
        voided = any(probe.voids and probe.voids(finding, check) for probe, finding in self.findings.items())
        return voided and check in self.verdicts and self.verdicts[check].holds

    @property
    def has_contradiction(self) -> bool:
        return any(probe.voids for probe in self.findings)

    def preparation(self) -> Iterator[object]:
        """The slow part of `recollection`, in small steps. It leaves the workers alone, so it may run in a thread."""
        analysis = self.analysis
        yield from analysis.steps()
        yield from (check.task for check in (*analysis.checks, *analysis.supporting))
        yield analysis.probes, analysis.subjects

    def recollection(self) -> Iterator[None]:
        """Takes in what is known already, in small steps."""
        for check in (*self.analysis.checks, *self.analysis.supporting):
            yield
            if isinstance(check.task, Verdict):
                self.verdicts[check] = check.task
            elif outcome := self.workers.cached(check.task):
                self.record(check, outcome)
        for check in self.refuted():
            yield
            if (task := check.triage()) and (triage := self.workers.cached(task)):
                self.record_triage(check, triage)
        for probe in self.analysis.probes:
            if (found := self.workers.cached(probe.task)) and found.value:
                self.findings[probe] = found.value

    def worth_showing(self) -> list[Check]:
        """The checks that do not hold. Of one claim at several steps: the first real failure, or else the first."""
        known = [(check, self.verdicts[check]) for check in self.analysis.checks if check in self.verdicts]
        failing = [check for check, verdict in known if not check.is_met_by(verdict)]

        def rank(check: Check) -> tuple[bool, bool, int]:
            return (
                self.verdicts[check].status is not Status.REFUTED,
                bool(check.group and check.triage()),
                check.step or 0,
            )

        best = {
            (check.location, check.group) if check.group else check: check for check in sorted(failing, key=rank)[::-1]
        }
        return list(filter(set(best.values()).__contains__, failing))

    def refuted(self) -> list[Check]:
        return [c for c in self.analysis.checks if c in self.verdicts and self.verdicts[c].status is Status.REFUTED]

    def is_running_on(self, check: Check) -> bool:
        """Without a limit."""
        return check in self.open_ended and self.open_ended[check].key in self.unlimited.running

    def may_run_on(self, check: Check) -> bool:
        return check in self.open_ended and self.verdicts[check].is_open and not self.is_running_on(check)

    def goes_deeper(self, check: Check) -> bool:
        """Its verdict is from a deeper search than its own task makes, which would pass with any fix or none."""
        task = self.open_ended.get(check)
        return bool(task and task is not check.task and self.unlimited.outcome(task))

    def record(self, check: Check, outcome: Outcome[Verdict]) -> None:
        verdict = outcome.value or Verdict(Status.UNKNOWN, outcome.failure)
        if verdict.is_open and (task := check.unlimited(verdict)):
            self.open_ended[check] = task
            if (further := self.unlimited.outcome(task)) and further.value:
                verdict, outcome = further.value, further
        if verdict.status is Status.UNKNOWN and check.imported:
            verdict = replace(verdict, status=Status.IMPORTED, reason=check.imported)
        self.verdicts[check] = verdict if verdict.seconds else replace(verdict, seconds=outcome.seconds)

    def record_triage(self, check: Check, outcome: Outcome[Triage]) -> None:
        verdict = self.verdicts[check]
        triage = outcome.value or Triage(Reachability.UNKNOWN, f"no run was found: {outcome.failure}")
        self.verdicts[check] = replace(
            verdict, triage=triage, counterexample=triage.counterexample or verdict.counterexample
        )

    async def run(self, task: Task[Any]) -> Outcome[Any]:
        outcome = await self.workers.run(task)
        self.has_fault |= outcome.is_fault
        return outcome

    async def each(self, action: Callable[[Item], Awaitable[object]], items: Iterable[Item]) -> None:
        """Queues no more than there are workers, so that other documents and requests get their turn."""
        pending = iter(items)

        async def take_turns() -> None:
            for item in pending:
                await action(item)

        # A TaskGroup that is cancelled leaves a cycle, which would keep this alive.
        tasks = [asyncio.create_task(take_turns()) for _ in range(self.workers.jobs)]
        try:
            await asyncio.gather(*tasks)
        finally:
            while tasks:
                tasks.pop().cancel()

    async def decide(self, check: Check) -> None:
        if isinstance(check.task, Verdict):
            self.verdicts[check] = check.task
        elif check not in self.verdicts:
            self.record(check, await self.run(check.task))
        self.changed()

    async def explain(self, check: Check) -> None:
        if task := check.triage():
            self.record_triage(check, await self.run(task))
            self.changed()

    async def probe(self, probe: Probe) -> None:
        if finding := (await self.run(probe.task)).value:
            self.findings[probe] = finding
            self.changed()

    async def decide_all(self, checks: Iterable[Check] | None = None) -> None:
        wanted = [c for c in (self.analysis.checks if checks is None else checks) if c not in self.verdicts]
        # One for each task first, so that checks which share one do not hold up the workers.
        leaders = {check.task.key: check for check in wanted if isinstance(check.task, Task)}
        await self.each(self.decide, [*leaders.values(), *wanted])

    async def decide_near(self, offset: int) -> None:
        """All the checks of the given files, the nearest first."""
        undecided = (check for check in self.analysis.checks if check not in self.verdicts)
        await self.decide_all(sorted(undecided, key=partial(distance, offset)))

    async def verify(self, checks: Iterable[Check] | None = None) -> None:
        """All the checks of the given files, and the probes, unless some are named."""
        await self.decide_all(checks)
        await self.each(self.explain, self.refuted())
        if checks is None:
            await self.each(self.probe, self.analysis.probes)

    async def verify_support(self) -> None:
        await self.decide_all(self.analysis.supporting)

    async def needs(self, check: Check) -> tuple[str, ...] | None:
        await self.decide(check)
        task = check.needs() if self.verdicts[check].holds else None
        needed: tuple[str, ...] | None = (await self.run(task)).value if task else None
        return needed

    async def users_of(self, assumption: Assumption) -> tuple[list[Check], list[Check]]:
        """The checks that need it, and those of which that is not known."""
        needs = dict(zip(assumption.checks, await asyncio.gather(*map(self.needs, assumption.checks)), strict=True))
        users = [check for check, needed in needs.items() if assumption.label in (needed or ())]
        return users, [check for check, needed in needs.items() if needed is None]
