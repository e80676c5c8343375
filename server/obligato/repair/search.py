"""Finds the fixes for one failing check or static problem, and the invariants that a model does not state."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from obligato.core.checks import Check, CheckId
from obligato.core.look_alikes import names_look_alike
from obligato.core.problems import Problem
from obligato.core.project import Project
from obligato.core.tasks import Budget
from obligato.core.verdicts import Verdict
from obligato.repair.gate import Gate, Unproved
from obligato.repair.protocol import Discoveries, Fix, Plan, Repairable, Repairs
from obligato.repair.repairer import Repairer
from obligato.repair.respelling import respelling
from obligato.repair.rules import Rule, recommended, rules_for, situation_of
from obligato.repair.trials import Known, Rejected

MOST_FIXES, MOST_COMPARED = 3, 6
MOST_REJECTIONS_KEPT = 3
LONGEST_PLAN = 8
# No function may take all the time that is left, or those after it would get none.
SHARE_FOR_ONE_FUNCTION = 0.5
# In checks' worth of time: for better calls of a function once one has passed, and for the functions after it.
TIME_TO_IMPROVE, TIME_FOR_ALTERNATIVES = 0.15, 0.5


class Search:
    def __init__(self, gate: Gate, target: Check, verdict: Verdict) -> None:
        self.gate, self.target, self.verdict = gate, target, verdict
        self.rules = rules_for(gate.repairer.name)
        self.situation = situation_of(target, verdict, gate.before.features(target))
        self.fixes: list[Fix] = []
        self.rejections: list[str] = []
        self.called: list[str] = []
        self.fruitless: list[str] = []

    @property
    def recommended(self) -> list[Rule]:
        return recommended(self.rules, {**self.situation, "tried": self.fruitless})

    def run(self, alternatives: bool) -> Repairs:
        """Without `alternatives`, it stops at the first function that gives a fix which needs no decision."""
        budget = self.gate.budget
        while len(self.fixes) < MOST_FIXES and not budget.spent:
            functions = (name for rule in self.recommended for name in rule.functions)
            if not (function := next((name for name in functions if name not in self.called), None)):
                break
            had_one = any(fix.is_automatic for fix in self.fixes)
            self.call(function, budget.share(SHARE_FOR_ONE_FUNCTION), alternatives)
            if not had_one and any(fix.is_automatic for fix in self.fixes):
                if not alternatives:
                    break
                budget = budget.within(budget.seconds * TIME_FOR_ALTERNATIVES)
        advice = tuple(dict.fromkeys(rule.advice for rule in self.recommended))
        return Repairs(best_of(self.fixes), tuple(self.rejections), advice)

    def call(self, function: str, budget: Budget, alternatives: bool) -> None:
        found, rejections = list[Fix](), list[str]()
        for plan in self.gate.before.plans(function, self.target, self.verdict, budget):
            try:
                found.append(self.admitted(plan, budget))
                budget = budget.within(budget.seconds * TIME_TO_IMPROVE)
            except Rejected as reason:
                rejections.append(f"{plan[0].title}: {reason}")
            is_flawless = found and not found[-1].caveats and not alternatives
            if is_flawless or len(found) == MOST_COMPARED or budget.spent:
                break
        self.fixes += found
        self.rejections += rejections[:MOST_REJECTIONS_KEPT]
        self.called.append(function)
        self.fruitless += [] if found else [function]

    def admitted(self, plan: Plan, budget: Budget) -> Fix:
        """Adds the calls that the rules recommend for what the plan leaves unproved. Raises Rejected."""
        while True:
            try:
                return self.gate.admit(self.gate.proposal(plan), self.target)
            except Unproved as unproved:
                more = len(plan) < LONGEST_PLAN and next(self.sequels(plan, unproved.model, unproved.check, budget), ())
                if not more or budget.spent or any(call in plan for call in more):
                    raise
                plan += more

    def sequels(self, plan: Plan, model: Repairable, check: Check, budget: Budget) -> Iterator[Plan]:
        verdict = self.gate.trials.verdict(check)
        situation = {**situation_of(check, verdict, model.features(check)), "applied": [plan[-1].function]}
        for function in (name for rule in recommended(self.rules, situation) for name in rule.functions):
            yield from model.plans(function, check, verdict, budget)


def best_of(fixes: Iterable[Fix]) -> tuple[Fix, ...]:
    """A fix that rewrites more than the best one, and keeps less, is no alternative to it."""
    ranked = sorted({fix.proposal.edits: fix for fix in fixes}.values(), key=lambda fix: fix.rank)
    return tuple(fix for fix in ranked if fix.reach <= ranked[0].reach or fix.kept >= ranked[0].kept)[:MOST_FIXES]


def find_fixes(
    repairer: Repairer,
    project: Project,
    known: Known,
    target: CheckId,
    verdict: Verdict,
    alternatives: bool,
    budget: Budget,
) -> Repairs:
    gate = Gate(repairer, project, known, budget)
    return Search(gate, next(check for check in gate.before.checks if check.id == target), verdict).run(alternatives)


def find_cures(repairer: Repairer, project: Project, known: Known, problem: Problem, budget: Budget) -> Repairs:
    if names_look_alike(problem):
        return respelling(repairer, project, problem)
    gate, fixes, rejections = Gate(repairer, project, known, budget), list[Fix](), list[str]()
    for plan in islice(gate.before.cures(problem, budget), 4 * MOST_FIXES):
        try:
            fixes.append(gate.admit_cure(gate.proposal(plan), problem))
        except Rejected as reason:
            rejections.append(f"{plan[0].title}: {reason}")
    # Cures come likeliest first, and that says more than their size does.
    fixes.sort(key=lambda fix: (fix.needs_author, -fix.kept))
    names = [fix for fix in fixes if fix.proposal.calls[0].function == "correctName" and fix.kept == fixes[0].kept]
    if len(names) > 1:
        fixes = [replace(fix, needs_author=True) for fix in fixes]
    return Repairs(tuple(fixes[:MOST_FIXES]), tuple(rejections[:MOST_REJECTIONS_KEPT]))


def find_invariants(
    repairer: Repairer, project: Project, known: Known, path: str, bad: Sequence[str], budget: Budget
) -> Discoveries:
    gate = Gate(repairer, project, known, budget)
    found, fix = gate.before.discover(path, bad, budget.share(0.6)), None
    try:
        fix = gate.admit(gate.proposal(tuple(found.calls)), None) if found.calls else None
    except Rejected as reason:
        found.remarks.append(f"They cannot be added as they are: {reason}.")
    return Discoveries(tuple(found.conjectures), fix, tuple(found.remarks))
