"""Gets and holds the verdicts on one version of some texts. Both the editor and the command line use it."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from typing import Any, TypeVar

from obligato.core.checks import Check, Guard
from obligato.core.outcomes import Conditional, Outcomes, is_met
from obligato.core.problems import Problem
from obligato.core.project import Project
from obligato.core.sanity_checks import Clear, Finding, SanityCheck, SanityResult, Undecided
from obligato.core.tasks import Task, TaskResult
from obligato.core.verdicts import Reachability, Status, Triage, Verdict
from obligato.executor.scheduler import Scheduler
from obligato.languages.api import Language
from obligato.verify.unbounded_runs import UnboundedRuns

Item = TypeVar("Item")
# One false theorem can make thousands of proofs goal-free, and all for the same reason.
_MOST_FOLLOW_UPS = 10


def distance(offset: int, check: Check) -> tuple[int, int]:
    """Return how far the offset is from the check or what it is about, and then from the check itself."""
    places = [check.location, *(note.location for note in check.related if note.location.path == check.location.path)]
    gaps = [max(start - offset, offset - end, 0) for _, (start, end) in [*places, check.extent or check.location]]
    return min(gaps), gaps[0]


def _is_vacuous(contradictions: Mapping[SanityCheck, Finding], check: Check) -> bool:
    return any(
        sanity_check.makes_vacuous and sanity_check.makes_vacuous(finding, check)
        for sanity_check, finding in contradictions.items()
    )


def _is_finding(result: TaskResult[SanityResult]) -> bool:
    return isinstance(result.value, Finding)


class Verification:
    def __init__(
        self, language: Language, project: Project, scheduler: Scheduler, unlimited: UnboundedRuns | None = None
    ) -> None:
        self.language, self.project, self.scheduler = language, project, scheduler.within(project.options)
        self.analysis, self.unlimited = language.analyse(project), unlimited or UnboundedRuns()
        self.open_ended: dict[Check, Task[Verdict]] = {}
        """For each check that was open within its limit, this has the task that can be run without one."""
        self.verdicts: dict[Check, Verdict] = {}
        self.sanity_results: dict[SanityCheck, SanityResult] = {}
        self.in_baseline: Collection[Check] = ()
        self.has_fault = False
        self.changed: Callable[[], None] = lambda: None
        self._outcomes: Outcomes | None = None

    @cached_property
    def all_checks(self) -> list[Check]:
        return [*self.analysis.checks, *self.analysis.further_checks]

    @cached_property
    def own_checks(self) -> list[Check]:
        """Return the checks that stand in the given files, whether or not a command has asked for them."""
        further = (check for check in self.analysis.further_checks if check.location.path in self.project.given)
        return [*self.analysis.checks, *further]

    @property
    def outcomes(self) -> Outcomes:
        outcomes = self._outcomes
        if outcomes is None:
            # It gets no method of this object, since a cycle would keep an old analysis from being freed at once.
            is_vacuous = partial(_is_vacuous, self.contradictions)
            outcomes = self._outcomes = Outcomes(self.verdicts, self.analysis.premises, is_vacuous, self.in_baseline)
        return outcomes

    @property
    def findings(self) -> dict[SanityCheck, Finding]:
        return {
            sanity_check: result
            for sanity_check, result in list(self.sanity_results.items())
            if isinstance(result, Finding)
        }

    @property
    def contradictions(self) -> dict[SanityCheck, Finding]:
        return {sanity_check: finding for sanity_check, finding in self.findings.items() if sanity_check.makes_vacuous}

    @property
    def has_contradiction(self) -> bool:
        return bool(self.contradictions)

    @property
    def problems(self) -> list[Problem]:
        reported = [
            problem for sanity_check, finding in self.findings.items() for problem in sanity_check.report(finding)
        ]
        return list(dict.fromkeys([*self.project.problems, *self.analysis.problems, *reported]))

    def use_baseline(self, excused: Collection[Check]) -> None:
        self.in_baseline, self._outcomes = excused, None

    def set_verdict(self, check: Check, verdict: Verdict) -> None:
        self.verdicts[check], self._outcomes = verdict, None

    def record_sanity_check(self, sanity_check: SanityCheck, result: TaskResult[SanityResult]) -> None:
        self.sanity_results[sanity_check], self._outcomes = result.value or Undecided(result.failure), None

    def preparation(self) -> Iterator[object]:
        """Do the slow part of `load_cached` in small steps. It leaves the workers alone, so a thread may run it."""
        analysis = self.analysis
        yield from analysis.steps()
        yield from (check.task for check in self.all_checks)
        yield analysis.sanity_checks, analysis.check_groups

    def load_cached(self) -> Iterator[None]:
        """Take in the results that are already known, in small steps."""
        for check in self.all_checks:
            yield
            if isinstance(check.task, Verdict):
                self.set_verdict(check, check.task)
            elif outcome := self.scheduler.cached(check.task):
                self.record(check, outcome)
        for check in self.refuted():
            yield
            if (task := check.triage()) and (triage := self.scheduler.cached(task)):
                self.record_triage(check, triage)
        for sanity_check in self.analysis.sanity_checks:
            if result := self.scheduler.cached(sanity_check.task):
                known = filter(None, map(self.scheduler.cached, self._follow_ups(sanity_check, result)))
                self.record_sanity_check(sanity_check, next(filter(_is_finding, known), result))

    def _follow_ups(self, sanity_check: SanityCheck, result: TaskResult[SanityResult]) -> list[Task[SanityResult]]:
        """Return the tasks that may still decide the sanity check, one for each proof that did not need its goal."""
        if not sanity_check.follow_up or isinstance(result.value, Clear | Finding):
            return []
        goal_free = (check for check in self.all_checks if check in self.verdicts and self.verdicts[check].is_goal_free)
        return list(islice(filter(None, map(sanity_check.follow_up, goal_free)), _MOST_FOLLOW_UPS))

    def _chosen(self, checks: Iterable[Check] | None) -> Iterable[Check]:
        return self.own_checks if checks is None else checks

    def worth_showing(self, checks: Iterable[Check] | None = None) -> list[Check]:
        """Return the checks that do not hold. Of one claim at several steps, return the first real failure."""
        known = [check for check in self._chosen(checks) if check in self.verdicts]
        failing = [check for check in known if not is_met(check, self.verdicts[check])]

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

    def refuted(self, checks: Iterable[Check] | None = None) -> list[Check]:
        known = (check for check in self._chosen(checks) if check in self.verdicts)
        return [check for check in known if self.verdicts[check].status is Status.REFUTED]

    def has_unbounded_run(self, check: Check) -> bool:
        """Return whether the check is being run with no time limit."""
        return check in self.open_ended and self.open_ended[check].key in self.unlimited.running

    def can_run_unbounded(self, check: Check) -> bool:
        return check in self.open_ended and self.verdicts[check].is_open and not self.has_unbounded_run(check)

    def goes_deeper(self, check: Check) -> bool:
        """Return whether the verdict is from a deeper search than its own task, which any fix would pass."""
        task = self.open_ended.get(check)
        return bool(task and task is not check.task and self.unlimited.outcome(task))

    def record(self, check: Check, outcome: TaskResult[Verdict]) -> None:
        verdict = outcome.value or Verdict(Status.UNKNOWN, outcome.failure)
        if verdict.is_open and (task := check.unlimited(verdict)):
            self.open_ended[check] = task
            if (further := self.unlimited.outcome(task)) and further.value:
                verdict, outcome = further.value, further
        if verdict.status is Status.UNKNOWN and check.imported:
            verdict = replace(verdict, status=Status.IMPORTED, reason=check.imported)
        self.set_verdict(check, verdict if verdict.seconds else replace(verdict, seconds=outcome.seconds))

    def record_triage(self, check: Check, outcome: TaskResult[Triage]) -> None:
        verdict = self.verdicts[check]
        triage = outcome.value or Triage(Reachability.UNKNOWN, f"no run was found: {outcome.failure}")
        counterexample = triage.counterexample or verdict.counterexample
        self.set_verdict(check, replace(verdict, triage=triage, counterexample=counterexample))

    async def run(self, task: Task[Any]) -> TaskResult[Any]:
        outcome = await self.scheduler.run(task)
        self.has_fault |= outcome.is_fault
        return outcome

    async def each(self, action: Callable[[Item], Awaitable[object]], items: Iterable[Item]) -> None:
        """Do the action for each item. No more are queued than there are workers, so that other work gets its turn."""
        pending = iter(items)

        async def take_turns() -> None:
            for item in pending:
                await action(item)

        # A TaskGroup that is cancelled leaves a cycle, which would keep this alive.
        tasks = [asyncio.create_task(take_turns()) for _ in range(self.scheduler.jobs)]
        try:
            await asyncio.gather(*tasks)
        finally:
            while tasks:
                tasks.pop().cancel()

    async def decide(self, check: Check) -> None:
        if isinstance(check.task, Verdict):
            self.set_verdict(check, check.task)
        elif check not in self.verdicts:
            self.record(check, await self.run(check.task))
        self.changed()

    async def explain(self, check: Check) -> None:
        if task := check.triage():
            self.record_triage(check, await self.run(task))
            self.changed()

    async def run_sanity_check(self, sanity_check: SanityCheck) -> None:
        result = await self.run(sanity_check.task)
        for task in self._follow_ups(sanity_check, result):
            if _is_finding(further := await self.run(task)):
                result = further
                break
        self.record_sanity_check(sanity_check, result)
        self.changed()

    async def find_contradictions(self) -> None:
        """Run the sanity checks that can make a proof vacuous. They draw on the proofs that have been found so far."""
        searches = [sanity_check for sanity_check in self.analysis.sanity_checks if sanity_check.makes_vacuous]
        await self.each(self.run_sanity_check, searches)

    async def decide_all(self, checks: Iterable[Check] | None = None) -> None:
        wanted = [check for check in self._chosen(checks) if check not in self.verdicts]
        # One for each task first, so that checks which share one do not hold up the workers.
        leaders = {check.task.key: check for check in wanted if isinstance(check.task, Task)}
        await self.each(self.decide, [*leaders.values(), *wanted])

    async def decide_near(self, offset: int) -> None:
        """Decide all the checks of the given files, the nearest to the offset first."""
        undecided = (check for check in self.own_checks if check not in self.verdicts)
        await self.decide_all(sorted(undecided, key=partial(distance, offset)))

    async def verify_own(self) -> None:
        """Decide the checks of the given files, explain their failures, and run the sanity checks."""
        await self.decide_all()
        await self.each(self.explain, self.refuted())
        await self.each(self.run_sanity_check, self.analysis.sanity_checks)

    async def decide_further(self) -> None:
        """Decide the checks that those of the given files rest on."""
        await self.decide_all(self.all_checks)
        if any(self.verdicts[check].is_goal_free for check in self.analysis.further_checks):
            await self.find_contradictions()

    async def verify(self) -> None:
        """Decide all that a pass takes: the checks of the given files, and all that those rest on."""
        await self.verify_own()
        await self.decide_further()
        await self.each(self.explain, [c for c in self.refuted(self.all_checks) if not self.verdicts[c].triage])

    async def verify_with_dependencies(self, checks: Iterable[Check]) -> list[Check]:
        """Decide some checks and what they rest on. Return the checks that they rest on and that are not proved."""
        wanted = list(checks)
        await self.decide_all(wanted)
        while True:
            await self.find_contradictions()
            conditional = (outcome for outcome in map(self.outcomes.of, wanted) if isinstance(outcome, Conditional))
            unproved = list(dict.fromkeys(check for outcome in conditional for check in outcome.dependencies))
            if all(check in self.verdicts for check in unproved):
                await self.each(self.explain, self.refuted([*wanted, *unproved]))
                return unproved
            await self.decide_all(unproved)

    async def unsat_core(self, check: Check) -> tuple[str, ...] | None:
        """Return the labels of the hypotheses that the check's proof needs, if that can be found out."""
        await self.decide(check)
        task = check.unsat_core() if self.verdicts[check].holds else None
        needed: tuple[str, ...] | None = (await self.run(task)).value if task else None
        return needed

    async def users_of(self, guard: Guard) -> tuple[list[Check], list[Check]]:
        """Return the checks that need the guard, and those of which that is not known."""
        needs = dict(zip(guard.checks, await asyncio.gather(*map(self.unsat_core, guard.checks)), strict=True))
        users = [check for check, needed in needs.items() if guard.label in (needed or ())]
        return users, [check for check, needed in needs.items() if needed is None]
