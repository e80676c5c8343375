"""Presents some UCLID5 files to the search for fixes, and to the gate that judges them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain

from obligato.core.checks import Check
from obligato.core.look_alikes import LookAlike
from obligato.core.problems import Problem
from obligato.core.repair_rules import Features
from obligato.core.tasks import Budget
from obligato.core.verdicts import Verdict
from obligato.languages.uclid.checks.command_check import UclidCheck
from obligato.languages.uclid.engine.execution import OutOfTime
from obligato.languages.uclid.engine.recording import run_from_start
from obligato.languages.uclid.repair import functions, harm, invariants, statements, static_fixes, static_functions
from obligato.languages.uclid.repair.behaviour import Branches, comparison
from obligato.languages.uclid.repair.contracts import Contracts
from obligato.languages.uclid.repair.data_flow import DataFlow
from obligato.languages.uclid.repair.editable import EditableModel
from obligato.languages.uclid.repair.excerpts import excerpt
from obligato.languages.uclid.repair.fault_localisation import FaultLocalisation
from obligato.languages.uclid.repair.guards import guard_candidates
from obligato.languages.uclid.repair.outline import Outline
from obligato.languages.uclid.repair.rewritings import condition_candidates, likeliest, missing_values, value_candidates
from obligato.languages.uclid.repair.screening import screened
from obligato.languages.uclid.repair.summaries import summaries_used
from obligato.languages.uclid.syntax import ast
from obligato.languages.uclid.syntax.lexer import ALPHABET
from obligato.repair.costs import Cost
from obligato.repair.functions import AtomicFunction, CorrectName, Plan, functions_in
from obligato.repair.gate.statements import changes_between, discarded_state
from obligato.repair.protocol import Behaviour, Branch, Change, Discovered, Rewriting

FUNCTIONS: Sequence[type[AtomicFunction]] = (*functions_in(functions), *functions_in(static_functions), CorrectName)
_PLACES = {"verify": "procedure", "step": "induction step"}


class UclidModel(EditableModel):
    @cached_property
    def behaviours(self) -> list[Branches]:
        return list(map(Branches, self.outlines))

    @cached_property
    def flows(self) -> list[DataFlow]:
        return list(map(DataFlow, self.outlines))

    @cached_property
    def properties(self) -> dict[str, str]:
        return {name: text for outline in self.outlines for name, text in statements.properties(outline).items()}

    @cached_property
    def assumed(self) -> list[str]:
        return [name for outline in self.outlines for name in statements.assumptions(outline, self.verified_procedures)]

    @cached_property
    def branches(self) -> dict[Branch, str]:
        return {branch: spelling for own in self.behaviours for branch, spelling in own.spellings.items()}

    def features(self, check: UclidCheck) -> Features:
        """Describe the check in the words that the repair rules test."""
        outline, slot = self._outline_of(check), check.slot
        places = [_PLACES.get(slot.phase, "run")]
        if slot.step == 0:
            places.append("initialisation")
        procedures = [one for scope in outline.lowered.scopes.values() for one in scope.module.procedures.values()]
        hypotheses = []
        if outline.of_kind(ast.While):
            hypotheses.append("loop")
        if any(not procedure.inline for procedure in procedures):
            hypotheses.append("contract")
        is_quantified = "forall" in check.goal or "exists" in check.goal
        return {"place": places, "hypotheses": hypotheses, "goal": ["quantified"] if is_quantified else []}

    def _outline_of(self, check: UclidCheck) -> Outline:
        return next(outline for outline in self.outlines if outline.lowered is check.job.lowered)

    def excerpt(self, check: UclidCheck) -> str:
        return excerpt(self._outline_of(check), check)

    def plans(self, function: str, check: UclidCheck, verdict: Verdict, budget: Budget) -> Iterable[Plan]:
        """Return the calls of the named atomic function that may repair the check, the likeliest first."""
        localisation = FaultLocalisation(self._outline_of(check), check)
        match function:
            case "addInvariant":
                return invariants.invariant_plans(localisation, verdict.triage, budget)
            case "addLoopInvariant":
                return Contracts(self, localisation, budget).loop_plans()
            case "addEnsures":
                return Contracts(self, localisation, budget).ensures_plans()
            case "addRequires":
                return Contracts(self, localisation, budget).requires_plans()
            case "guardBranch":
                calls = screened(check, guard_candidates(localisation), budget)
            case "correctCondition":
                calls = screened(check, likeliest(condition_candidates(localisation)), budget)
            case "correctAssignment":
                calls = screened(check, likeliest(value_candidates(localisation, initial=False)), budget)
            case "correctInitialValue":
                changed = screened(check, likeliest(value_candidates(localisation, initial=True)), budget)
                calls = chain(changed, missing_values(localisation))
            case _:
                return ()
        return ((call,) for call in calls)

    def look_alikes(self, path: str) -> Iterable[LookAlike]:
        return ALPHABET.look_alikes(self.project.sources[path])

    def static_fixes(self, problem: Problem, budget: Budget) -> Iterable[Plan]:
        return static_fixes.static_fixes_for(self, problem, budget)

    def discover(self, path: str, bad: Sequence[str], is_proved: Callable[[Check], bool], budget: Budget) -> Discovered:
        discovered = Discovered()
        for outline in (outline for outline in self.outlines if outline.lowered.model.files[-1] == path):
            if outline.lowered.program:
                with suppress(OutOfTime):
                    invariants.discover(outline, bad, budget, discovered)
        return discovered

    def related_checks(self, check: UclidCheck) -> Sequence[Check]:
        """Return the checks of the same procedure, or those of the same system."""
        own = (other for other in self.checks if other.job.lowered is check.job.lowered)
        return [other for other in own if other.job.command.procedure == check.job.command.procedure]

    def may_be_spurious(self, check: UclidCheck) -> bool:
        return bool(summaries_used(check.job.program, check.job.command))

    def missing_assumption(self, check: UclidCheck, budget: Budget) -> str | None:
        return harm.missing_assumption(check, budget)

    def stand_in(self, vanished: Check) -> Check | None:
        return None

    def rewriting(self, before: "UclidModel", name: str, budget: Budget) -> Rewriting:
        return Rewriting.WEAKER

    def is_satisfiable(self, budget: Budget) -> bool:
        with suppress(OutOfTime):
            runs = (run_from_start(job.program, job.command, 1, budget, False) for job in self.jobs)
            return all(run.is_possible(run.completes) for run in runs)
        return False

    def is_enabled(self, branch: Branch, budget: Budget) -> bool:
        return any(branch in own.spellings and own.is_enabled(branch, budget) for own in self.behaviours)

    def behaviour_since(self, before: "UclidModel", edited: Collection[Branch], budget: Budget) -> Behaviour:
        return comparison(before.behaviours, self.behaviours, edited, budget)

    def changes_since(self, before: "UclidModel") -> Sequence[Change]:
        # The models that share a file each see the edits to it.
        pairs = zip(before.flows, self.flows, strict=False)
        return max((list(changes_between(old.statements, new.statements)) for old, new in pairs), key=len, default=[])

    def harm_since(self, before: "UclidModel", target: Check | None, budget: Budget) -> Iterator[Cost]:
        for index, (old, new) in enumerate(zip(before.flows, self.flows, strict=True)):
            if old.statements == new.statements:
                continue
            yield from discarded_state(old.statements, new.statements)
            if isinstance(target, UclidCheck) and target.job.lowered is before.lowered[index]:
                yield from old.harm_to_claim(FaultLocalisation(before.outlines[index], target).claim, new)
            yield from harm.harm_between(before.behaviours[index], self.behaviours[index], budget)
