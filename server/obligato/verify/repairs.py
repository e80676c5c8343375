"""Has workers search for fixes and invariants, on the texts of one verification."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from obligato.core.checks import Check
from obligato.core.digests import digest
from obligato.core.problems import Problem
from obligato.core.project import Project
from obligato.core.tasks import Budget, Task, TaskResult
from obligato.core.verdicts import Reachability, Status, Verdict
from obligato.repair.gate.check_runner import Known
from obligato.repair.protocol import Discoveries, Repairs
from obligato.repair.repairer import Repairer
from obligato.verify.boundary import Boundary
from obligato.verify.search_jobs import find_fixes, find_invariants, find_static_fixes
from obligato.verify.verification import Verification

Result = TypeVar("Result")
Target = Check | Problem
CHECKS_PER_SEARCH = 6
# A real fault comes first, since its fix may be all that the others lack.
BY_TRIAGE = {Reachability.REACHABLE: 0, Reachability.UNREACHABLE: 1, Reachability.UNKNOWN: 2}


def search_task(key: str, run: Callable[[Budget], Result]) -> Task[Result]:
    return Task(key, run, checks=CHECKS_PER_SEARCH, lasts=False)


def _without_traces(verdict: Verdict) -> Verdict:
    """Return as much of a verdict as the search needs. Traces can be long."""
    triage = verdict.triage and replace(verdict.triage, counterexample=None)
    return replace(verdict, counterexample=None, triage=triage, attempts=())


class FixFinder:
    def __init__(
        self, verification: Verification, boundary: Boundary | None = None, original: Project | None = None
    ) -> None:
        """Prepare searches. With no boundary, a fix may edit the given files. For `original`, see the gate."""
        self.verification, self.original = verification, original
        self.is_supported = isinstance(verification.language, Repairer)
        """If the language has no fixes at all, no problem or check counts as fixable."""
        self.boundary = boundary or Boundary(verification.project.named_in_run)
        self.scopes: dict[tuple[str, ...], tuple[Project, str]] = {}

    @property
    def language(self) -> Repairer:
        assert isinstance(self.verification.language, Repairer)
        return self.verification.language

    def fixable_problems(self) -> list[Problem]:
        if not self.is_supported:
            return []
        language, sources = self.language, self.verification.project.sources
        return [
            problem
            for problem in self.verification.analysis.problems
            if language.may_have_static_fix(problem)
            or language.alphabet().explains(problem, sources[problem.location.path])
        ]

    def failing(self) -> list[Check]:
        """Return the checks that a fix may repair, in the order in which to repair them."""
        if not self.is_supported:
            return []
        verdicts, has_errors = self.verification.verdicts, any(p.is_error for p in self.verification.analysis.problems)

        def is_undecided(check: Check) -> bool:
            return verdicts[check].status is not Status.REFUTED and not verdicts[check].holds

        def order(check: Check) -> tuple[bool, int, int]:
            triage = verdicts[check].triage
            return is_undecided(check), check.urgency, BY_TRIAGE[triage.reachability] if triage else 0

        shown = (c for c in self.verification.worth_showing() if not c.waiver and isinstance(c.task, Task))
        shown = (check for check in shown if not self.verification.goes_deeper(check))
        return sorted((check for check in shown if not (has_errors and is_undecided(check))), key=order)

    def scope(self, *paths: str) -> tuple[Project, str]:
        """Return the files that an edit to these could affect, and a key for their texts."""
        if paths not in self.scopes:
            project = self.language.with_dependents(self.verification.project, paths)
            sources = [*project.sources.values(), *(self.original.sources.values() if self.original else ())]
            texts = repr([project.given, project.options, [(s.path, s.text) for s in sources]])
            self.scopes[paths] = project, digest(texts)
        return self.scopes[paths]

    @property
    def known(self) -> Known:
        verdicts = self.verification.verdicts.items()
        return {
            (check.task.key, check.identity): _without_traces(verdict)
            for check, verdict in verdicts
            if isinstance(check.task, Task) and not self.verification.goes_deeper(check)
        }

    def key(self, target: Target, alternatives: bool) -> str:
        about = (target.location, target.message) if isinstance(target, Problem) else (target.id, alternatives)
        return f"{self.scope(target.location.path)[1]} {about}"

    def ready(self, target: Target) -> Repairs | None:
        """Return the result of a search that has already been made."""
        if not self.is_supported:
            return Repairs()
        for alternatives in (True, False):
            if outcome := self.verification.scheduler.cached(
                search_task(self.key(target, alternatives), lambda _: Repairs())
            ):
                return self._repairs_in(outcome)
        return None

    def _repairs_in(self, outcome: TaskResult[Repairs]) -> Repairs:
        return self.boundary.applied_to_all(outcome.value or Repairs(rejections=(outcome.failure,)))

    async def _verify_further_checks(self) -> None:
        """Decide the further checks. The gate has to know whether a failure rests on one of them."""
        verification = self.verification
        await verification.decide_all(further := verification.analysis.further_checks)
        unexplained = [check for check in verification.refuted(further) if not verification.verdicts[check].triage]
        await verification.each(verification.explain, unexplained)

    async def find(self, target: Target, alternatives: bool = True) -> Repairs:
        """Search for fixes. Without `alternatives`, stop once it is known whether one may be applied unasked."""
        verification, project = self.verification, self.scope(target.location.path)[0]
        if isinstance(target, Problem):
            run = partial(find_static_fixes, self.language, project, self.known, target)
        else:
            if not verification.verdicts[target].triage and verification.verdicts[target].status is Status.REFUTED:
                await verification.explain(target)
            await self._verify_further_checks()
            verdict = verification.verdicts[target]
            run = partial(
                find_fixes, self.language, project, self.known, self.original, target.id, verdict, alternatives
            )
        return self._repairs_in(await verification.run(search_task(self.key(target, alternatives), run)))

    async def run(self, check: Check, purpose: str, work: Callable[[Budget], Result]) -> TaskResult[Result]:
        """Do other work on a failing check in a worker, with the time of a search."""
        return await self.verification.run(search_task(f"{self.key(check, False)} {purpose}", work))

    async def invariants(self, path: str, bad: Sequence[str] = ()) -> Discoveries:
        if not self.is_supported:
            return Discoveries(remarks=("Obligato discovers no invariants in this language.",))
        project, key = self.scope(path)
        await self.verification.decide_all(self.verification.all_checks)
        run = partial(find_invariants, self.language, project, self.known, path, tuple(bad))
        outcome = await self.verification.run(search_task(f"{key} invariants {path} {bad}", run))
        discoveries = outcome.value or Discoveries(remarks=(f"Nothing was found: {outcome.failure}.",))
        if not discoveries.fix:
            return discoveries
        return replace(discoveries, fix=self.boundary.applied_to(discoveries.fix))
