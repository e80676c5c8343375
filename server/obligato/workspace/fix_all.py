"""Applies one fix after another, in memory."""

from collections.abc import AsyncIterator, Awaitable, Callable, Hashable
from dataclasses import dataclass
from typing import NamedTuple

from obligato.core.checks import Check
from obligato.core.problems import Problem
from obligato.core.project import Project
from obligato.repair.protocol import Fix, Repairs
from obligato.workspace.repairs import Repairing, Target
from obligato.workspace.verification import Verification

MOST_FIXES_APPLIED = 100
Helper = Callable[[Repairing, Check], Awaitable[Repairs]]


class Mending(NamedTuple):
    target: Target
    fix: Fix
    before: Project
    after: Project


@dataclass(frozen=True)
class Policy:
    wants: Callable[[Target], bool] = lambda _: True
    accepts: Callable[[Fix], bool] = lambda fix: fix.is_automatic
    helper: Helper | None = None
    """Asked when the search has nothing more."""
    persistent: bool = True
    """A search that has failed is repeated, on the later text, when nothing else is left."""


class FixAll:
    """Applies the best fix that the policy accepts, checks again, and repeats while there is one."""

    def __init__(self, verification: Verification, policy: Policy | None = None) -> None:
        self.verification, self.policy = verification, policy or Policy()
        self.stuck: set[Hashable] = set()
        self.places: dict[Hashable, int] = {}

    async def steps(self) -> AsyncIterator[Mending]:
        for _ in range(MOST_FIXES_APPLIED):
            if not (step := await self.next_step()):
                return
            yield step
            old = self.verification
            self.verification = Verification(old.language, step.after, old.workers)
            self.verification.has_fault = old.has_fault

    async def next_step(self) -> Mending | None:
        verification, repairing, policy = self.verification, Repairing(self.verification), self.policy
        await verification.decide_all(filter(policy.wants, verification.own_checks))
        # Triage is slow, so it is not repeated only to find the order.
        for check in repairing.failing():
            self.places.setdefault(check.identity, len(self.places))
        checks = sorted(filter(policy.wants, repairing.failing()), key=lambda check: self.places[check.identity])
        targets: list[Target] = [*(p for p in repairing.curable() if p.is_error and policy.wants(p)), *checks]
        for target in sorted(targets, key=lambda target: identity_of(target) in self.stuck):
            if policy.persistent or identity_of(target) not in self.stuck:
                if step := self.step(target, await repairing.find(target, alternatives=False)):
                    return step
                self.stuck.add(identity_of(target))
        for check in checks:
            if policy.helper and (step := self.step(check, await policy.helper(repairing, check))):
                return step
        return None

    def step(self, target: Target, found: Repairs) -> Mending | None:
        fix, project = next(filter(self.policy.accepts, found.fixes), None), self.verification.project
        return Mending(target, fix, project, project.edited(fix.proposal.edits)) if fix else None


def identity_of(target: Target) -> Hashable:
    return (target.location.path, target.message) if isinstance(target, Problem) else target.identity
