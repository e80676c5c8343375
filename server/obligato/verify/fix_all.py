"""Applies one fix after another, in memory, as `fix --write` and "Fix all" do."""

from collections.abc import AsyncIterator, Awaitable, Callable, Hashable
from dataclasses import dataclass
from typing import NamedTuple

from obligato.core.checks import Check
from obligato.core.problems import Problem
from obligato.core.project import Project
from obligato.core.verdicts import Reachability
from obligato.repair.protocol import Fix, Repairs
from obligato.verify.boundary import Boundary
from obligato.verify.repairs import FixFinder, Target
from obligato.verify.verification import Verification

MOST_FIXES_APPLIED = 100
Helper = Callable[[FixFinder, Check], Awaitable[Repairs]]


class AppliedFix(NamedTuple):
    target: Target
    fix: Fix
    before: Project
    after: Project


@dataclass(frozen=True)
class Policy:
    """Which failures to repair, and with which fixes."""

    wants: Callable[[Target], bool] = lambda _: True
    accepts: Callable[[Fix], bool] = lambda fix: fix.is_automatic
    helper: Helper | None = None
    """This is asked when the search has nothing more."""
    persistent: bool = True
    """If this is set, a search that has failed is repeated on the later text when nothing else is left."""


class FixAll:
    """Applies the best fix that the policy accepts, checks again, and repeats while there is one."""

    def __init__(
        self, verification: Verification, policy: Policy | None = None, boundary: Boundary | None = None
    ) -> None:
        self.verification, self.policy, self._boundary = verification, policy or Policy(), boundary
        self.original: Project | None = None
        """These are the texts before the first fix that changed behaviour. Harm must not add up in small steps."""
        self._broken_by_runs: set[Hashable] = set()
        self.stuck: set[Hashable] = set()
        self.places: dict[Hashable, int] = {}

    @property
    def fix_finder(self) -> FixFinder:
        """Return the search for fixes to the text as it is now."""
        return FixFinder(self.verification, self._boundary, self.original)

    async def steps(self) -> AsyncIterator[AppliedFix]:
        for _ in range(MOST_FIXES_APPLIED):
            if not (step := await self.next_step()):
                return
            yield step
            old = self.verification
            if step.fix.changes and not self.original:
                self.original = step.before
            for check, verdict in old.verdicts.items():
                if verdict.triage and verdict.triage.reachability is Reachability.REACHABLE:
                    self._broken_by_runs.add(check.identity)
            self.verification = Verification(old.language, step.after, old.scheduler)
            self.verification.has_fault = old.has_fault

    async def next_step(self) -> AppliedFix | None:
        """Return the next fix to apply, if there is one."""
        verification, fix_finder, policy = self.verification, self.fix_finder, self.policy
        await verification.decide_all(filter(policy.wants, verification.own_checks))
        # Triage is slow, so it is repeated only for the real faults, on which no fix may rest.
        refuted = (check for check in verification.refuted() if not verification.verdicts[check].triage)
        await verification.each(verification.explain, [c for c in refuted if c.identity in self._broken_by_runs])
        for check in fix_finder.failing():
            self.places.setdefault(check.identity, len(self.places))
        checks = sorted(filter(policy.wants, fix_finder.failing()), key=lambda check: self.places[check.identity])
        targets: list[Target] = [*(p for p in fix_finder.fixable_problems() if p.is_error and policy.wants(p)), *checks]
        for target in sorted(targets, key=lambda target: identity_of(target) in self.stuck):
            if policy.persistent or identity_of(target) not in self.stuck:
                if step := self.step(target, await fix_finder.find(target, alternatives=False)):
                    return step
                self.stuck.add(identity_of(target))
        for check in checks:
            if policy.helper and (step := self.step(check, await policy.helper(fix_finder, check))):
                return step
        return None

    def step(self, target: Target, found: Repairs) -> AppliedFix | None:
        fix, project = next(filter(self.policy.accepts, found.fixes), None), self.verification.project
        return AppliedFix(target, fix, project, project.edited(fix.proposal.edits)) if fix else None


def identity_of(target: Target) -> Hashable:
    return (target.location.path, target.message) if isinstance(target, Problem) else target.identity
