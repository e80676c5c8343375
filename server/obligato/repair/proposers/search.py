"""Finds the fixes for one failing check or static problem, and the invariants that a model does not state."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

from obligato.core.checks import Check, CheckId
from obligato.core.codes import Code
from obligato.core.problems import Problem
from obligato.core.project import Project
from obligato.core.repair_rules import RepairRule
from obligato.core.tasks import Budget
from obligato.core.verdicts import Verdict
from obligato.repair.costs import Cost, CostKind
from obligato.repair.functions import CorrectName, Plan, Reach
from obligato.repair.gate.admission import Gate, Unproved
from obligato.repair.gate.check_runner import Known, Rejected
from obligato.repair.gate.choice import MOST_FIXES, best_of
from obligato.repair.gate.costing import Costing
from obligato.repair.proposers.respelling import respelling
from obligato.repair.proposers.rules import recommended, rules_for, situation_of
from obligato.repair.protocol import Discovered, Discoveries, Fix, Repairable, Repairs
from obligato.repair.repairer import Repairer

MOST_COMPARED, MOST_WITH_COSTS = 6, 10
MOST_REJECTIONS_KEPT = 3
LONGEST_PLAN = 8
MOST_COMPLETIONS = 4
# No function may take all the time that is left, or those after it would get none.
SHARE_FOR_ONE_FUNCTION = 0.5
# In checks' worth of time: for better calls of a function once one has passed, and for the functions after it.
TIME_TO_IMPROVE, TIME_FOR_ALTERNATIVES = 0.15, 0.5


class Search:
    """The search for the fixes of one failing check. It tries the functions that the rules recommend, in order."""

    def __init__(self, gate: Gate, target: Check, verdict: Verdict) -> None:
        self.gate, self.target, self.verdict = gate, target, verdict
        self.rules = rules_for(gate.repairer.name, gate.before.project)
        self.situation = situation_of(target, verdict, gate.before.features(target))
        self.fixes: list[Fix] = []
        self.rejections: list[str] = []
        self.called: list[str] = []
        self.fruitless: list[str] = []

    @property
    def recommended(self) -> list[RepairRule]:
        return recommended(self.rules, {**self.situation, "tried": self.fruitless})

    def run(self, alternatives: bool) -> Repairs:
        """Return the best fixes. Without `alternatives`, stop once it is known whether one may be applied unasked."""
        budget, is_cut_short = self.gate.budget, False
        while function := self._next_function(rivals_only=self._has_automatic_fix):
            if budget.spent:
                is_cut_short = True
                break
            share = budget.share(SHARE_FOR_ONE_FUNCTION)
            self.call(function, share, alternatives)
            is_cut_short |= self._may_rewrite(function) and share.spent
        budget = budget.within(budget.seconds * TIME_FOR_ALTERNATIVES)
        while alternatives and (function := self._next_function(rivals_only=False)) and not budget.spent:
            self.call(function, budget.share(SHARE_FOR_ONE_FUNCTION), alternatives)
        fixes = [_with_unknown_rivals(fix) for fix in self.fixes] if is_cut_short else self.fixes
        advice = tuple(dict.fromkeys(rule.advice for rule in self.recommended))
        return Repairs(best_of(fixes), tuple(self.rejections), advice)

    @property
    def _has_automatic_fix(self) -> bool:
        return any(fix.is_automatic for fix in self.fixes)

    def _next_function(self, rivals_only: bool) -> str | None:
        """Return the next function to try. With `rivals_only`, it is one that could find a rival to a known fix."""
        names = [name for rule in self.recommended for name in rule.functions if name not in self.called]
        if not rivals_only:
            return next(iter(names), None)
        if any(fix.is_automatic and not _may_have_rivals(fix) for fix in self.fixes):
            return None
        return next(filter(self._may_rewrite, names), None)

    def _may_rewrite(self, name: str) -> bool:
        function = next(function for function in self.gate.repairer.functions() if function.name_in_rules() == name)
        return function.reach > Reach.GUARD

    def call(self, function: str, budget: Budget, alternatives: bool) -> None:
        """Put the language's calls of one function to the gate, and keep the fixes and the reasons for refusal."""
        fixes: list[Fix] = []
        rejections: list[str] = []
        for plan in self.gate.before.plans(function, self.target, self.verdict, budget):
            try:
                fix = self._completed(self.admitted(plan, budget), budget)
            except Rejected as reason:
                rejections.append(f"{plan[0].title}: {reason}")
            else:
                fixes.append(fix)
                if fix.may_be_meant and fix.only_restricts:
                    budget = budget.within(budget.seconds * TIME_TO_IMPROVE)
                    if fix.is_automatic and not fix.caveats and not alternatives:
                        break
            has_enough = sum(fix.may_be_meant for fix in fixes) == MOST_COMPARED or len(fixes) == MOST_WITH_COSTS
            if has_enough or budget.spent:
                break
        self.fixes += fixes
        self.rejections += rejections[:MOST_REJECTIONS_KEPT]
        self.called.append(function)
        if not any(fix.is_automatic for fix in fixes):
            self.fruitless.append(function)

    def _completed(self, fix: Fix, budget: Budget) -> Fix:
        """Return the fix with the further guards or witnesses that mend the rest of the failures, if there are such."""
        plan, gate = fix.proposal.calls, self.gate.covering(fix.proposal)
        is_only_partial = [cost.kind for cost in fix.costs if not cost.kind.may_be_meant] == [CostKind.LEAVES_FAILURE]
        if not is_only_partial or not plan[0].may_be_repeated or len(plan) >= MOST_COMPLETIONS:
            return fix
        model = gate.repairer.repairable(gate.before.project.edited(fix.proposal.edits))
        with suppress(Rejected):
            left = Costing(gate.runner, gate.before, model, gate.checks[self.target.identity]).failure_left
            if not left:
                return fix
            sequels = model.plans(plan[0].function, left, gate.runner.verdict(left), budget)
            for more in islice(sequels, MOST_COMPLETIONS):
                if longer := self._continued(plan + more, left, budget):
                    return longer
                if budget.spent:
                    break
        return fix

    def _continued(self, plan: Plan, left: Check, budget: Budget) -> Fix | None:
        """Return the completed fix, if the last call mends what the others left and the whole may be meant."""
        with suppress(Rejected):
            fix = self.admitted(plan, budget)
            if left.name in fix.repaired and (fix := self._completed(fix, budget)).may_be_meant:
                return self._shortened(fix, budget)
        return None

    def _shortened(self, fix: Fix, budget: Budget) -> Fix:
        """Return the fix without its first call, if the later ones are all that is needed."""
        with suppress(Rejected):
            if (shorter := self.admitted(fix.proposal.calls[1:], budget)).gravity <= fix.gravity:
                return shorter
        return fix

    def admitted(self, plan: Plan, budget: Budget) -> Fix:
        """Return the plan as a fix, with the calls that the rules add for what it leaves unproved. Raises Rejected."""
        while True:
            try:
                return self.gate.admit(self.gate.proposal(plan), self.target)
            except Unproved as unproved:
                if len(plan) >= LONGEST_PLAN:
                    raise
                more = next(self.sequels(plan, unproved.model, unproved.check, budget), ())
                if not more or budget.spent or any(call in plan for call in more):
                    raise
                plan += more

    def sequels(self, plan: Plan, model: Repairable, check: Check, budget: Budget) -> Iterator[Plan]:
        """Yield the calls that may repair a check which the plan has left unproved."""
        verdict = self.gate.runner.verdict(check)
        situation = {**situation_of(check, verdict, model.features(check)), "applied": [plan[-1].function]}
        for function in (name for rule in recommended(self.rules, situation) for name in rule.functions):
            yield from model.plans(function, check, verdict, budget)


def _may_have_rivals(fix: Fix) -> bool:
    return bool(fix.changes) and not fix.is_least_guard


def _with_unknown_rivals(fix: Fix) -> Fix:
    if not _may_have_rivals(fix) or not fix.is_automatic:
        return fix
    return replace(fix, costs=(Cost(CostKind.GUESS, "time ran out before other explanations had been tried"),))


def check_in(model: Repairable, target: CheckId) -> Check:
    return next(check for check in (*model.checks, *model.further_checks) if check.id == target)


def find_fixes(
    repairer: Repairer,
    project: Project,
    known: Known,
    original: Project | None,
    target: CheckId,
    verdict: Verdict,
    alternatives: bool,
    budget: Budget,
) -> Repairs:
    """Search for fixes for a failing check. For `known` and `original`, see the gate."""
    gate = Gate(repairer, project, known, budget, original)
    return Search(gate, check_in(gate.before, target), verdict).run(alternatives)


def find_static_fixes(repairer: Repairer, project: Project, known: Known, problem: Problem, budget: Budget) -> Repairs:
    """Search for fixes for a static problem."""
    if problem.code is Code.SYNTAX:
        return respelling(repairer, project, problem)
    gate, fixes, rejections = Gate(repairer, project, known, budget), list[Fix](), list[str]()
    for plan in islice(gate.before.static_fixes(problem, budget), 4 * MOST_FIXES):
        try:
            fixes.append(gate.admit_static_fix(gate.proposal(plan), problem))
        except Rejected as reason:
            rejections.append(f"{plan[0].title}: {reason}")
    # Static fixes come likeliest first, and that says more than their size does.
    fixes.sort(key=lambda fix: (fix.gravity, -fix.kept))
    best = [fix for fix in fixes if fix.is_automatic and fix.kept == fixes[0].kept]
    # A new declaration is the last resort, so it is no rival to a name that is declared.
    equals = [fix for fix in best if fix.proposal.calls[0].function == best[0].proposal.calls[0].function]
    if len(equals) > 1 and (isinstance(equals[0].proposal.calls[0], CorrectName) or not problem.is_error):
        guess = Cost(CostKind.GUESS, "another fix is just as good")
        fixes = [replace(fix, costs=(guess,)) if fix.is_automatic else fix for fix in fixes]
    return Repairs(tuple(fixes[:MOST_FIXES]), tuple(rejections[:MOST_REJECTIONS_KEPT]))


def find_invariants(
    repairer: Repairer, project: Project, known: Known, path: str, bad: Sequence[str], budget: Budget
) -> Discoveries:
    """Discover the invariants of a file, and put the edit that adds the proved ones to the gate."""
    gate = Gate(repairer, project, known, budget)
    discovered, fix = Discovered(), None
    try:
        is_proved = partial(gate.runner.is_proved, gate.before)
        discovered = gate.before.discover(path, bad, is_proved, budget.share(0.6))
        if discovered.calls:
            fix = gate.admit(gate.proposal(tuple(discovered.calls)), None)
    except Rejected as reason:
        discovered.remarks.append(f"They cannot be added as they are: {reason}.")
    return Discoveries(tuple(discovered.conjectures), fix, tuple(discovered.remarks))
