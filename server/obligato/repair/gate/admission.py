"""Accepts an edit only when checking the edited model shows that it helps, and says what it costs."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from obligato.core.checks import Check
from obligato.core.clock import count_time_outs
from obligato.core.codes import Code
from obligato.core.messages import counted, listing
from obligato.core.outcomes import is_met
from obligato.core.problems import Problem
from obligato.core.project import Project
from obligato.core.sanity_checks import Finding
from obligato.core.tasks import Budget
from obligato.core.verdicts import Status
from obligato.repair.costs import Cost, CostKind
from obligato.repair.functions import InvalidEdit, Plan, Reach
from obligato.repair.gate.check_runner import CheckRunner, Known, Rejected
from obligato.repair.gate.costing import Costing, checks_by_identity
from obligato.repair.protocol import Branch, ChangeKind, Fix, Proposal, Repairable, Rewriting
from obligato.repair.repairer import Repairer

MOST_NAMED = 4
# Checks that failed before are looked at again only for the receipt.
MOST_GLANCES = 30


class Unproved(Rejected):
    """A check of the edited model does not hold. A further call may repair it."""

    def __init__(self, reason: str, model: Repairable, check: Check) -> None:
        super().__init__(reason)
        self.model, self.check = model, check


class Gate:
    """Judges proposals for one version of a model. docs/fixes.md lists what it asks of them."""

    def __init__(
        self, repairer: Repairer, project: Project, known: Known, budget: Budget, original: Project | None = None
    ) -> None:
        """`project` must give every file that an edit could affect.

        `original` has the texts from before the first fix that changed behaviour, if one has been applied since.
        """
        self._original = original
        self.repairer, self.budget, self.runner = repairer, budget, CheckRunner(known, budget)
        self.before = repairer.repairable(project)
        self.checks = checks_by_identity(self.before)
        self.wider: dict[tuple[str, ...], Gate] = {}

    @cached_property
    def _original_model(self) -> Repairable | None:
        if not self._original:
            return None
        return self.repairer.repairable(replace(self.before.project, sources=self._original.sources))

    def proposal(self, plan: Plan) -> Proposal:
        """Turn the calls into edits. Each call sees the model as those before it leave it. Raises Rejected."""
        model, project = self.before, self.before.project
        for index, call in enumerate(plan):
            model = self.repairer.repairable(project) if index else model
            try:
                project = project.edited(edits := tuple(call.edits(model)))
            except InvalidEdit as error:
                raise Rejected(str(error)) from None
        if project == self.before.project:
            raise Rejected("it changes nothing")
        first, *others = (call.title for call in plan)
        title = listing([first, *(other[0].lower() + other[1:] for other in others)], limit=MOST_NAMED)
        return Proposal(title, plan, self.before.project.edits_to(project) if others else edits)

    def covering(self, proposal: Proposal) -> "Gate":
        """Return a gate that also checks the other files that the proposal edits, and those that depend on them."""
        project = self.before.project
        given = tuple(dict.fromkeys([*project.given, *(edit.location.path for edit in proposal.edits)]))
        if given != project.given and given not in self.wider:
            whole = self.repairer.with_dependents(project, given)
            self.wider[given] = Gate(self.repairer, whole, self.runner.known, self.budget, self._original)
        return self.wider.get(given, self)

    def admit(self, proposal: Proposal, target: Check | None) -> Fix:
        """Return the proposal as a fix for the target, with its receipt and costs. Raises Rejected, with the reason."""
        if (gate := self.covering(proposal)) is not self:
            return gate.admit(proposal, target and gate.checks[target.identity])
        after = self.repairer.repairable(self.before.project.edited(proposal.edits))
        if errors := new_problems(self.before.problems, after.problems):
            raise Rejected(f"it causes an error: {errors[0].message}")
        if deleted := sorted(self.before.properties.keys() - after.properties.keys()):
            raise Rejected(f"it deletes {deleted[0]}")
        checks = checks_by_identity(after)
        targets = self.before.with_siblings(target) if target else ()
        for check in (checks[old.identity] for old in targets if old.identity in checks):
            if not self.runner.holds(check):
                raise Unproved(f"{check.name} still does not hold", after, check)
        changes = self.requirement_changes(after)
        if target and target.specification and (heir := checks.get(target.identity) or after.stand_in(target)):
            now = heir.specification
            changes += [f"it alters {name}" for name, old in target.specification.items() if now.get(name) != old]
        self.refuse_contradiction(after)
        time_outs = count_time_outs()
        fix = self.compare_behaviour(after, Fix(proposal, ()))
        is_cut_short = count_time_outs() > time_outs
        fix = self.compare_checks(after, checks, targets, fix)
        costing = Costing(self.runner, self.before, after, target)
        fix = replace(fix, changes=tuple(costing.changes))
        costs = [*(Cost(CostKind.CHANGES_REQUIREMENTS, change) for change in changes), *costing.of_evidence()]
        costs += costing.of_relaxation(fix)
        time_outs = count_time_outs()
        costs += costing.of_behaviour(self._original_model)
        if is_cut_short or count_time_outs() > time_outs:
            costs.append(Cost(CostKind.NOT_COMPARED, "time ran out while the runs were compared"))
        self.runner.keep_time()
        return replace(fix, costs=_one_of_each_kind(costs))

    def requirement_changes(self, after: Repairable) -> list[str]:
        """Return how the edit changes what the model assumes or requires. Raises Rejected."""
        changes = [f"it adds {assumption}" for assumption in after.assumed if assumption not in self.before.assumed]
        changes += [f"it drops {assumption}" for assumption in self.before.assumed if assumption not in after.assumed]
        for name, spelling in self.before.properties.items():
            if after.properties[name] != spelling:
                if (rewriting := after.rewriting(self.before, name, self.budget)) is Rewriting.VOID:
                    raise Rejected(f"it makes {name} say nothing")
                if rewriting is Rewriting.WEAKER:
                    changes.append(f"it weakens {name}")
        return changes

    def refuse_contradiction(self, after: Repairable) -> None:
        """Raise Rejected if the edit makes the assumptions contradict each other."""
        old = [sanity_check.task for sanity_check in self.before.sanity_checks if sanity_check.makes_vacuous]
        keys = {task.key for task in old}
        new = [
            sanity_check
            for sanity_check in after.sanity_checks
            if sanity_check.makes_vacuous and sanity_check.task.key not in keys
        ]
        if count := sum(isinstance(self.runner.run(sanity_check.task), Finding) for sanity_check in new):
            kept = {sanity_check.task.key for sanity_check in after.sanity_checks}
            if count > sum(isinstance(self.runner.run(task), Finding) for task in old if task.key not in kept):
                raise Rejected("it makes the model contradict itself")
        if not set(after.assumed) <= set(self.before.assumed) and not after.is_satisfiable(self.budget):
            raise Rejected("no state was found that meets all the assumptions")

    def _edited_branches(self, after: Repairable) -> list[Branch]:
        old, new = self.before.branches, after.branches
        return [branch for branch in {**old, **new} if old.get(branch) != new.get(branch)]

    def compare_behaviour(self, after: Repairable, fix: Fix) -> Fix:
        """Add to the receipt what the edit does to the runs. Raises Rejected if a branch is lost."""
        edited, new = self._edited_branches(after), after.branches
        if not edited and set(after.assumed) <= set(self.before.assumed):
            return replace(fix, assurances=("the model's behaviour is unchanged",))
        for branch in edited:
            if branch not in new or not after.is_enabled(branch, self.budget):
                raise Rejected(f"no state was found that enables {branch}")
        behaviour = after.behaviour_since(self.before, edited, self.budget)
        if behaviour.lost:
            raise Rejected(f"no run reaches {listing(sorted(set(map(str, behaviour.lost))))} any more")
        names = listing(sorted({branch.name for branch in edited} - {""}), limit=MOST_NAMED)
        assurances, caveats = [f"{names} can still happen"] if names else [], list[str]()
        valid = counted(behaviour.explored, f"valid {behaviour.unit}")
        if behaviour.removed:
            example = f", such as {behaviour.example}" if behaviour.example else ""
            caveats.append(f"it rules out {behaviour.removed} of the {valid} explored{example}")
        elif behaviour.explored:
            assurances.append(f"every valid {behaviour.unit} is still possible, of {behaviour.explored:,} explored")
        if behaviour.added:
            caveats.append(f"it allows {counted(behaviour.added, f'new {behaviour.unit}')}")
        kept = 1 - behaviour.removed / max(behaviour.explored, 1)
        fix = replace(fix, kept=kept, added=behaviour.added, fingerprint=behaviour.fingerprint)
        return replace(fix, assurances=tuple(assurances), caveats=tuple(caveats))

    def compare_checks(
        self, after: Repairable, checks: dict[Hashable, Check], targets: Sequence[Check], fix: Fix
    ) -> Fix:
        """Add to the receipt what is proved. Raises Rejected if a check that held, or a new one, does not hold."""
        runner, wanted = self.runner, {check.identity for check in targets}
        for old in (old for identity, old in self.checks.items() if identity not in checks):
            if not (stand_in := after.stand_in(old)) or not runner.holds(stand_in):
                raise Rejected(f"{old.name} vanishes without becoming true")
        added, failed = list[Check](), list[Check]()
        for identity, check in checks.items():
            previous = self.checks.get(identity)
            if not previous or previous.claim != check.claim:
                if not runner.holds(check):
                    raise Unproved(f"the {'rewritten' if previous else 'new'} {check.name} does not hold", after, check)
                if not previous:
                    added.append(check)
            if not previous or identity in wanted or is_unchanged(check, previous):
                continue
            self.refuse_lost_import(check, previous)
            if (verdict := runner.recalled(previous)) and not is_met(previous, verdict):
                failed.append(check)
            elif not check.follows_from(previous) and not self.passes(check) and runner.holds(previous):
                raise Unproved(f"{check.name} of {check.component} no longer holds", after, check)
        repaired = [*targets, *(check for check in failed[:MOST_GLANCES] if runner.holds(check, briefly=True))]
        shown = [checks[check.identity] for check in (*targets, *added) if check.identity in checks]
        bounded = any(runner.verdict(check).status is Status.BOUNDED for check in shown)
        receipt = [_what_holds(repaired, bounded)] if repaired else []
        receipt.append(_nothing_breaks(len(checks)))
        if added:
            receipt.append(f"it adds {counted(len(added), 'check')}, {'passed' if bounded else 'proved'} too")
        return replace(
            fix,
            assurances=(*receipt, *fix.assurances),
            repaired=tuple(check.name for check in repaired),
            replayed=len(checks),
            is_proved=not bounded,
        )

    def passes(self, check: Check) -> bool:
        """Return whether the check holds, or is undecided here and has been proved elsewhere."""
        return self.runner.holds(check) or (
            self.runner.verdict(check).status is Status.UNKNOWN and bool(check.imported)
        )

    def refuse_lost_import(self, check: Check, previous: Check) -> None:
        if previous.imported and not check.imported and not self.runner.holds(check) and self.passes(previous):
            raise Rejected(f"{check.name} of {check.component} loses its imported proof, and is not proved here")

    def admit_static_fix(self, proposal: Proposal, problem: Problem) -> Fix:
        """Return the proposal as a fix for a static problem. Checks that the problem had hidden may fail."""
        if (gate := self.covering(proposal)) is not self:
            return gate.admit_static_fix(proposal, problem)
        after = self.repairer.repairable(self.before.project.edited(proposal.edits))
        if count_of(problem, after.problems) >= count_of(problem, self.before.problems):
            raise Rejected("the problem remains")
        caused = new_problems(self.before.problems, after.problems)
        if errors := [error for error in caused if error.code is not Code.HOLE]:
            raise Rejected(f"it causes an error: {errors[0].message}")
        failing, checks = list[Check](), checks_by_identity(after)
        for check in checks.values():
            previous = self.checks.get(check.identity)
            if not (previous and is_unchanged(check, previous)) and not self.passes(check):
                if previous:
                    self.refuse_lost_import(check, previous)
                if previous and previous.claim == check.claim and self.runner.holds(previous):
                    raise Rejected(f"{check.name} of {check.component} no longer holds")
                failing.append(check)
        repaired = len(new_problems(after.problems, self.before.problems))
        receipt = [f"it repairs {counted(repaired, 'error') if repaired else 'the warning'}, and causes no new error"]
        if checks:
            receipt.append(_nothing_breaks(len(checks)))
        caveats = [f"it leaves {counted(len(failing), 'affected check')} unproved"] if failing else []
        costs = list(self._costs_of_static_fix(proposal, problem, after, failing))
        if caused:
            costs.append(Cost(CostKind.GUESS, f"it leaves {counted(len(caused), 'hole')} to fill"))
        self.runner.keep_time()
        return Fix(
            proposal,
            tuple(receipt),
            tuple(caveats),
            replayed=len(checks),
            kept=1 / (1 + len(failing)),
            costs=_one_of_each_kind(costs),
            is_proved=False,
        )

    def _costs_of_static_fix(
        self, proposal: Proposal, problem: Problem, after: Repairable, failing: Sequence[Check]
    ) -> Iterator[Cost]:
        """Yield the costs of a static fix. A model with errors has no runs, so the edited one is judged alone."""
        if any(call.is_guess for call in proposal.calls):
            yield Cost(CostKind.GUESS, "no check can tell whether it is right")
        changes = after.changes_since(self.before)
        if not problem.is_error and any(change.kind is not ChangeKind.WITNESS for change in changes):
            yield Cost(CostKind.GUESS, "it changes behaviour, and answers only a warning")
        # A corrected name or prime lets the author's own text take effect. Anything else is the fix's invention.
        invents = any(call.reach > Reach.NONE for call in proposal.calls) or not problem.is_error
        if invents and changes and (left := next(filter(self.runner.is_refuted, failing), None)):
            yield Cost(CostKind.LEAVES_FAILURE, f"{left.name} fails")
        if any(other.is_error for other in after.problems):
            return
        for branch in self._edited_branches(after):
            if branch.effect and branch in after.branches and not after.is_enabled(branch, self.budget):
                yield Cost(CostKind.FREEZES_STATE, f"no state was found that enables {branch}")


def _nothing_breaks(checks: int) -> str:
    return f"every check that held before still holds, of {checks:,} in all"


def _what_holds(checks: Sequence[Check], is_bounded: bool) -> str:
    """Return the line of a receipt that names the repaired checks."""
    names = list(dict.fromkeys(check.group or check.name for check in checks))
    is_one = len(names) == 1
    if is_one and checks[0].expected_invalid:
        outcome = "is now invalid, as expected"
    elif is_bounded:
        outcome = f"now {'holds' if is_one else 'hold'} in the steps that are checked"
    else:
        outcome = "is now proved" if is_one else "are now proved"
    return f"{listing(names, limit=MOST_NAMED)} {outcome}"


def _one_of_each_kind(costs: Sequence[Cost]) -> tuple[Cost, ...]:
    """Return the first of each kind, gravest first."""
    first = {cost.kind: cost for cost in reversed(costs)}
    return tuple(sorted(first.values(), key=lambda cost: -cost.kind.gravity))


def is_unchanged(check: Check, previous: Check) -> bool:
    key, old = (getattr(task, "key", task) for task in (check.task, previous.task))
    return key == old and check.expected_invalid == previous.expected_invalid


def count_of(problem: Problem, problems: Sequence[Problem]) -> int:
    return sum(other.message == problem.message for other in problems)


def new_problems(before: Sequence[Problem], after: Sequence[Problem]) -> list[Problem]:
    """Return the errors and unused hints that are in `after` and not in `before`."""
    known = Counter(problem.message for problem in before)
    added = []
    for problem in after:
        known[problem.message] -= 1
        if known[problem.message] < 0 and (problem.is_error or problem.code is Code.HINT):
            added.append(problem)
    return added
