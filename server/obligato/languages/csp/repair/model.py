"""Presents some CSP# files to the search for fixes, and to the gate that judges each fix."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from enum import StrEnum
from functools import cached_property
from itertools import islice, takewhile

from obligato.core.checks import Check
from obligato.core.digests import digest_of_parts
from obligato.core.look_alikes import LookAlike
from obligato.core.problems import Problem, UnknownName
from obligato.core.repair_rules import Features
from obligato.core.source import Source
from obligato.core.tasks import Budget
from obligato.core.verdicts import Verdict, bindings
from obligato.languages.csp.checks.analysis import CspAnalysis
from obligato.languages.csp.checks.assertion_check import AssertionCheck
from obligato.languages.csp.repair import functions, invariants
from obligato.languages.csp.repair.behaviour import Branches
from obligato.languages.csp.repair.data_flow import DataFlow
from obligato.languages.csp.repair.excerpts import excerpt
from obligato.languages.csp.repair.fault_localisation import FaultLocalisation
from obligato.languages.csp.repair.graph import MOST_STATES, forbidden_by
from obligato.languages.csp.repair.harm import harm_between
from obligato.languages.csp.repair.outline import Outline
from obligato.languages.csp.repair.rewritings import Rewritings
from obligato.languages.csp.repair.screening import missing_fairness, passes_screening
from obligato.languages.csp.repair.separation import Separation
from obligato.languages.csp.semantics.program import FORBIDDING_DEADLOCK, Reaches
from obligato.languages.csp.semantics.scope import SymbolKind
from obligato.languages.csp.semantics.trees import ModelError
from obligato.languages.csp.syntax import ast
from obligato.languages.csp.syntax.parser import ALPHABET
from obligato.repair.costs import Cost
from obligato.repair.functions import (
    AtomicFunction,
    CorrectName,
    InvalidEdit,
    Plan,
    corrections,
    functions_in,
    place_of,
)
from obligato.repair.gate.statements import changes_between, discarded_state
from obligato.repair.proposers.mutations import in_turn
from obligato.repair.protocol import Behaviour, Branch, Change, Discovered, Rewriting

FUNCTIONS: Sequence[type[AtomicFunction]] = (*functions_in(functions), CorrectName)
_STRATEGIES = {
    "relaxGuard": Rewritings.relaxations,
    "correctGuard": Rewritings.tests,
    "correctUpdate": Rewritings.updates,
    "correctInitialValue": Rewritings.initial_values,
}
_MOST_BLIND_GUARDS = 80


class _Goal(StrEnum):
    """A goal is what a fix has to remove or to bring about. The rules name goals by these values."""

    BAD_STATE = "bad state"
    WANTED_RUN = "wanted run"
    DEADLOCK = "deadlock"
    BAD_RUN = "bad run"


def _goal_of(check: AssertionCheck) -> _Goal:
    if forbidden_by(check.assertion, check.expected_invalid):
        return _Goal.BAD_STATE
    if check.expected_invalid or isinstance(check.assertion, Reaches):
        return _Goal.WANTED_RUN
    return _Goal.DEADLOCK if check.assertion.kind in FORBIDDING_DEADLOCK else _Goal.BAD_RUN


class CspModel(CspAnalysis):
    assumed: Collection[str] = ()

    @cached_property
    def outlines(self) -> list[Outline]:
        return list(map(Outline, self.models))

    @cached_property
    def behaviours(self) -> dict[str, Branches]:
        return {outline.model.root: Branches(outline) for outline in self.outlines}

    @cached_property
    def flows(self) -> dict[str, DataFlow]:
        return {outline.model.root: DataFlow(outline) for outline in self.outlines}

    def source_called(self, name: str) -> Source | None:
        return next((self.project.sources[path] for path in self.project.given if os.path.basename(path) == name), None)

    @cached_property
    def properties(self) -> dict[str, str]:
        """Return for the text of each assertion the conditions that it names, and its marks."""
        properties = {}
        for outline in self.outlines:
            for node, _ in outline.model.assertions:
                symbols = (outline.model.scope.symbols.get(name) for name in sorted(outline.names_in(node)))
                used = [
                    outline.plain(symbol.declaration)
                    for symbol in symbols
                    if symbol and symbol.kind in (SymbolKind.CONSTANT, SymbolKind.MACRO)
                ]
                properties[outline.plain(node)] = repr((used, outline.model.marks.get(node)))
        return properties

    @cached_property
    def branches(self) -> dict[Branch, str]:
        return {branch: text for own in self.behaviours.values() for branch, text in own.spellings.items()}

    def features(self, check: AssertionCheck) -> Features:
        return {"goal": [_goal_of(check).value]}

    def excerpt(self, check: AssertionCheck) -> str:
        return excerpt(self.behaviours[check.job.root].outline, check)

    def plans(self, function: str, check: AssertionCheck, verdict: Verdict, budget: Budget) -> Iterable[Plan]:
        branches = self.behaviours[check.job.root]
        reached, outline = branches.reached(budget), branches.outline
        dead = {
            node for node in outline.watched if reached.is_complete and branches.branch(node) not in reached.enabled
        }
        suspects = FaultLocalisation(outline, check, verdict, dead)
        if function != "strengthenGuard":
            guesses = _STRATEGIES[function](Rewritings(suspects)) if function in _STRATEGIES else iter(())
            return self._screened(guesses, check, verdict, budget)
        graph = branches.graph([check], budget.share(0.3))
        if not graph:
            return ()
        separation = Separation(outline, graph, branches.avoids_deadlock(check), suspects.focus)
        if _goal_of(check) is not _Goal.BAD_RUN:
            return separation.plans()
        steps = {
            number: suspects.last_step(node) for number, node in enumerate(outline.nodes) if isinstance(node, ast.Step)
        }
        sites = sorted(filter(steps.__getitem__, steps), key=steps.__getitem__, reverse=True)
        return self._screened(
            islice(in_turn(separation.blind_plans(sites)), _MOST_BLIND_GUARDS), check, verdict, budget
        )

    def _screened(
        self, plans: Iterable[Plan], check: AssertionCheck, verdict: Verdict, budget: Budget
    ) -> Iterator[Plan]:
        """Yield the plans after which the failing assertion passes, for as long as there is time."""
        for plan in takewhile(lambda _: not budget.spent, plans):
            with suppress(InvalidEdit):
                if passes_screening(check, verdict, self.project.edited(plan[0].edits(self)), budget):
                    yield plan

    def look_alikes(self, path: str) -> Iterable[LookAlike]:
        return ALPHABET.look_alikes(self.project.sources[path])

    def static_fixes(self, problem: Problem, budget: Budget) -> Iterator[Plan]:
        yield from corrections(problem, self.project)
        name = self.project.sources[problem.location.path][problem.location.span]
        if self.outlines and isinstance(problem.details, UnknownName) and problem.details.may_be_variable:
            value = "false" if self.outlines[0].is_boolean(name) else "0"
            yield (functions.DeclareVariable(**place_of(problem.location, self.project), variable=name, value=value),)

    def discover(self, path: str, bad: Sequence[str], is_proved: Callable[[Check], bool], budget: Budget) -> Discovered:
        """Guess invariants of each asserted process. The search of all states assumes no assertion."""
        discovered = Discovered()
        if path not in self.behaviours:
            return discovered
        branches = self.behaviours[path]
        checks = branches.one_check_per_process()
        for index, check in enumerate(checks):
            with suppress(ModelError):
                invariants.discover(branches, check, bad, budget.share(1 / (len(checks) - index)), discovered)
        if not checks:
            remark = f"{os.path.basename(path)} has no assertion that can be checked, so no process was explored."
            discovered.remarks.append(remark)
        return discovered

    def related_checks(self, check: AssertionCheck) -> Sequence[Check]:
        """Return the checks on the same process."""
        return self.behaviours[check.job.root].on_same_process(check)

    def may_be_spurious(self, check: Check) -> bool:
        return False

    def missing_assumption(self, check: AssertionCheck, budget: Budget) -> str | None:
        if check not in self._missing_fairness:
            is_about_runs = _goal_of(check) is _Goal.BAD_RUN
            self._missing_fairness[check] = missing_fairness(check, budget) if is_about_runs else None
        return self._missing_fairness[check]

    @cached_property
    def _missing_fairness(self) -> dict[Check, str | None]:
        return {}

    def with_siblings(self, check: Check) -> Sequence[Check]:
        return [check]

    def stand_in(self, vanished: Check) -> Check | None:
        return None

    def rewriting(self, before: "CspModel", name: str, budget: Budget) -> Rewriting:
        return Rewriting.WEAKER

    def is_satisfiable(self, budget: Budget) -> bool:
        return True

    def is_enabled(self, branch: Branch, budget: Budget) -> bool:
        return not branch.name or any(branch in own.reached(budget).enabled for own in self.behaviours.values())

    def behaviour_since(self, before: "CspModel", edited: Collection[Branch], budget: Budget) -> Behaviour:
        lost, examples, steps = set[Branch](), list[str](), list[str]()
        explored = removed = added = 0
        for root, own in self.behaviours.items():
            old, new = before.behaviours[root].reached(budget), own.reached(budget)
            if old.branches - new.branches and not new.is_complete:
                new = own.reached(budget, 4 * MOST_STATES)
            lost |= old.branches - new.branches
            steps.append(repr(sorted(map(tuple, new.steps))))
            if old.is_complete:
                added += len(new.steps - old.steps)
            if new.is_complete:
                gone = old.steps - new.steps
                explored += len(old.steps)
                removed += len(gone)
                graph = next(filter(None, own.graphs.values()), None)
                if gone and graph:
                    step = min(gone)
                    state = bindings(graph.system.shown(step.before))
                    examples.append(f"{step.label} when {state}" if 0 < len(state) < 100 else step.label)
        return Behaviour(
            frozenset(lost), explored, removed, "step", "".join(examples[:1]), added, digest_of_parts(steps)
        )

    def changes_since(self, before: "CspModel") -> Sequence[Change]:
        # The models that share a file each see the edits to it.
        pairs = ((before.flows[root], new) for root, new in self.flows.items() if root in before.flows)
        return max((list(changes_between(old.statements, new.statements)) for old, new in pairs), key=len, default=[])

    def harm_since(self, before: "CspModel", target: Check | None, budget: Budget) -> Iterator[Cost]:
        for root, new in self.flows.items():
            old = before.flows[root]
            if old.statements == new.statements:
                continue
            yield from discarded_state(old.statements, new.statements)
            if isinstance(target, AssertionCheck) and target.job.root == root:
                yield from old.harm_to_claim(target, new)
            yield from harm_between(before.behaviours[root], self.behaviours[root], budget)
