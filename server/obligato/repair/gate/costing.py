"""Works out the costs of an edit from the edited model, whoever has proposed it."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property

from obligato.core.checks import Check, Premise
from obligato.core.messages import listing
from obligato.core.verdicts import Reachability
from obligato.repair.costs import Cost, CostKind
from obligato.repair.gate.check_runner import CheckRunner
from obligato.repair.protocol import Change, ChangeKind, Fix, Repairable


def checks_by_identity(model: Repairable) -> dict[Hashable, Check]:
    return {check.identity: check for check in (*model.checks, *model.further_checks)}


class Costing:
    """The costs of one edit that has passed the gate's checks."""

    def __init__(self, runner: CheckRunner, before: Repairable, after: Repairable, target: Check | None) -> None:
        self._trials, self._before, self._after, self._target = runner, before, after, target
        self.changes = after.changes_since(before)
        self._alters_runs = any(change.kind is not ChangeKind.WITNESS for change in self.changes)

    @cached_property
    def _old_checks(self) -> dict[Hashable, Check]:
        return checks_by_identity(self._before)

    @cached_property
    def _new_checks(self) -> dict[Hashable, Check]:
        return checks_by_identity(self._after)

    def of_evidence(self) -> Iterator[Cost]:
        """Yield the costs of an edit that the failure does not call for."""
        if not (target := self._target):
            return
        if target.doubt:
            yield Cost(CostKind.GUESS, target.doubt)
        if self._alters_runs and (reason := self._why_no_real_run(target)):
            yield Cost(CostKind.NO_REAL_RUN, reason)
        if cause := self._other_cause(target):
            yield Cost(CostKind.CAUSE_ELSEWHERE, cause)
        if self.changes and (left := self.failure_left):
            yield Cost(CostKind.LEAVES_FAILURE, f"{left.name} still fails")

    def of_behaviour(self, original: Repairable | None) -> Iterator[Cost]:
        """Yield the harm to what the model does. `original` is the model before any earlier fix changed that."""
        budget = self._trials.budget
        yield from _cover_ups(self.changes)
        yield from self._after.harm_since(self._before, self._target, budget)
        if original and self.changes:
            yield from _cover_ups(self._after.changes_since(original))
            yield from self._after.harm_since(original, None, budget)

    def of_relaxation(self, fix: Fix) -> Iterator[Cost]:
        """Yield a cost for an edit that only lets more happen, which always helps against a deadlock."""
        if fix.only_changes_tests and fix.added and fix.kept == 1:
            yield Cost(CostKind.GUESS, f"it allows what a test in {self.changes[0].owner} ruled out")

    @cached_property
    def failure_left(self) -> Check | None:
        """Return a check of the edited model that the same mistake may have broken, and that still fails."""
        if not self._target:
            return None
        for old in self._before.related_checks(self._target):
            new = self._new_checks.get(old.identity)
            if not new or old.doubt or old.waiver or not self._trials.is_refuted(old):
                continue
            if self._trials.recalled_triage(old) is Reachability.UNREACHABLE or not self._trials.is_refuted(new):
                continue
            if self._before.missing_assumption(old, self._trials.budget):
                continue
            if self._trials.triage(new) is not Reachability.UNREACHABLE:
                return new
        return None

    def _why_no_real_run(self, target: Check) -> str:
        if not self._trials.is_refuted(target):
            return f"{target.name} is undecided"
        reachability = self._trials.recalled_triage(target) or self._trials.triage(target)
        if reachability is Reachability.UNREACHABLE:
            return f"{target.name} is true, and lacks only an invariant"
        if reachability is Reachability.UNKNOWN:
            return f"{target.name} may lack only an invariant"
        if self._before.may_be_spurious(target):
            return f"{target.name} may lack only a loop invariant or a postcondition"
        return ""

    def _other_cause(self, target: Check) -> str:
        """Return what else may explain the failure, or nothing."""
        added = [check for identity, check in self._new_checks.items() if identity not in self._old_checks]
        states_more = not self._after.properties.keys() <= self._before.properties.keys()
        if not self._alters_runs and not states_more:
            return ""
        assumes_more = not set(self._after.assumed) <= set(self._before.assumed)
        may_lack_one = self._trials.is_refuted(target) and not assumes_more
        if may_lack_one and (assumption := self._before.missing_assumption(target, self._trials.budget)):
            return f"{target.name} holds if {assumption} is assumed"
        if self._alters_runs:
            premises = self._checks_assumed_by(self._before, [target])
            suspects = [check for check in premises if check.component != target.component]
        else:
            # An invariant whose proof assumes a false one may be false itself.
            suspects = self._checks_assumed_by(self._after, added)
        broken = [check for check in suspects if self._stays_broken(check.identity)]
        if not broken:
            return ""
        return f"its proof assumes {listing((f'{c.name} of {c.component}' for c in broken), limit=2)}, which runs break"

    def _checks_assumed_by(self, model: Repairable, checks: Sequence[Check]) -> list[Check]:
        pending = [premise for check in checks for premise in model.premises(check, self._trials.verdict(check))]
        seen: dict[Premise, None] = {}
        while pending:
            if (premise := pending.pop()) not in seen:
                seen[premise] = None
                pending += premise.premises
        return list(dict.fromkeys(check for premise in seen for check in premise.checks))

    def _stays_broken(self, identity: Hashable) -> bool:
        old, new = self._old_checks.get(identity), self._new_checks.get(identity)
        if not old or not new or old.waiver or self._trials.recalled_triage(old) is not Reachability.REACHABLE:
            return False
        return not self._trials.holds(new)


def _cover_ups(changes: Sequence[Change]) -> Iterator[Cost]:
    """Yield a cost for a mixture of edits at one place, which may lack only several of one kind."""
    by_owner: dict[str, list[ChangeKind]] = defaultdict(list)
    for change in changes:
        by_owner[change.owner].append(change.kind)
    for owner, kinds in by_owner.items():
        is_rewritten = ChangeKind.REWRITE in kinds or ChangeKind.CHANGED_TEST in kinds
        if len(kinds) > 1 and (is_rewritten or len(set(kinds)) > 1):
            yield Cost(CostKind.SECOND_EDIT, f"{owner} gets {listing(kind.value for kind in kinds)}")
