"""Accepts an edit only when checking the edited model shows that it helps and does no harm."""

from collections.abc import Callable, Mapping
from functools import cached_property

from obligato.core.checks import Check, CheckId
from obligato.core.project import Project
from obligato.core.prose import counted, listing
from obligato.core.tasks import Budget
from obligato.core.verdicts import Status, Verdict
from obligato.repair.protocol import Branch, Fix, Proposal, Repairable


class Rejected(Exception):
    pass


class Gate:
    def __init__(
        self, analyse: Callable[[Project], Repairable], project: Project, known: Mapping[str, Status], budget: Budget
    ) -> None:
        """`project` gives every file that an edit could affect. `known` are statuses by task key."""
        self.analyse, self.project, self.statuses, self.budget = analyse, project, dict(known), budget
        self.before = analyse(project)
        self.checks = {check.id: check for check in self.before.checks}

    def status(self, check: Check) -> Status:
        task = check.task
        if isinstance(task, Verdict):
            return task.status
        if task.key not in self.statuses:
            self.statuses[task.key] = task.run(self.budget.for_one_check()).status
            self.keep_time()
        return self.statuses[task.key]

    def holds(self, check: Check) -> bool:
        return self.status(check) is Status.PROVED

    def keep_time(self) -> None:
        # What was not found in time must not pass for what is not there.
        if self.budget.spent:
            raise Rejected("time ran out")

    def admit(self, proposal: Proposal, target: CheckId) -> Fix:
        """Raises Rejected, with the reason."""
        after = self.analyse(self.project.edited(proposal.edits))
        if errors := new_errors(self.before, after):
            raise Rejected(f"it causes an error: {errors[0]}")
        if not self.before.properties <= after.properties:
            raise Rejected("it deletes or changes a property")
        receipt = self.compare_checks(after, target)
        if after.properties != self.before.properties and after.contradictions(self.budget) - self.contradictions:
            raise Rejected("it makes the model contradict itself")
        edited = [branch for branch, meaning in self.before.branches.items() if after.branches.get(branch) != meaning]
        receipt.append(self.compare_behaviour(after, edited) if edited else "behaviour is unchanged")
        caveats = self.new_deadlocks(after, edited)
        self.keep_time()
        return Fix(proposal, tuple(receipt), caveats)

    @cached_property
    def contradictions(self) -> set[str]:
        return self.before.contradictions(self.budget)

    def compare_checks(self, after: Repairable, target: CheckId) -> list[str]:
        checks = {check.id: check for check in after.checks}
        for name in sorted(self.checks.keys() - checks.keys()):
            if not (stand_in := after.stand_in(self.checks[name])) or not self.holds(stand_in):
                raise Rejected(f"{name.name} vanishes without becoming true")
        if target in checks and not self.holds(checks[target]):
            raise Rejected(f"{target.name} is still not proved")
        added = [check for name, check in checks.items() if name not in self.checks]
        if failing := next((check for check in added if not self.holds(check)), None):
            raise Rejected(f"the new {failing.name} is not proved")
        for name, check in checks.items():
            old = self.checks.get(name)
            if old and not check.follows_from(old) and not self.holds(check) and self.holds(old):
                raise Rejected(f"{name.name} of {name.component} is no longer proved")
        receipt = [f"{target.name} is proved", "everything that was proved still is"]
        return receipt + [f"{counted(len(added), 'new check')} proved"] * bool(added)

    def compare_behaviour(self, after: Repairable, edited: list[Branch]) -> str:
        for branch in edited:
            if branch not in after.branches or not after.is_enabled(branch, self.budget):
                raise Rejected(f"no state was found that enables {branch.name}")
        reached = self.before.reached(edited, self.budget)
        if lost := reached - after.reached(edited, self.budget, reached):
            raise Rejected(f"no run reaches {names(lost)} any more")
        return f"{names(set(edited))} can still be enabled"

    def new_deadlocks(self, after: Repairable, edited: list[Branch]) -> tuple[str, ...]:
        deadlocks = after.deadlocks(edited, self.budget)
        old = self.before.deadlocks(edited, self.budget) if deadlocks else {}
        return tuple(f"new deadlock in {name}: {how}" for name, how in deadlocks.items() if name not in old)


def names(branches: set[Branch]) -> str:
    return listing(sorted({branch.name for branch in branches}))


def new_errors(before: Repairable, after: Repairable) -> list[str]:
    errors = [problem.message for problem in after.problems if problem.is_error]
    for problem in before.problems:
        if problem.is_error and problem.message in errors:
            errors.remove(problem.message)
    return errors
