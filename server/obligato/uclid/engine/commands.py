"""Carries out one verification command."""

import pickle
import sys
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from obligato.analysis.induction import bounded_steps, induction_steps
from obligato.core.prose import counted, listing
from obligato.core.tasks import Budget
from obligato.core.verdicts import Reachability, Status, Triage, Verdict
from obligato.smt.solvers import Answer
from obligato.uclid.engine.execution import OutOfTime
from obligato.uclid.engine.solving import PASSED, Result, Solving
from obligato.uclid.engine.strengthening import Induction
from obligato.uclid.engine.unrolling import LIVENESS, Unrolling
from obligato.uclid.plan import Slot, claims_of_procedure, copies_for, slots
from obligato.uclid.program import Command, Program

DEEPEST_SEARCH = 20
# What is not asked for gets this share of the time for one check.
EXTRA_SHARE = 0.3
CONDITIONAL, TO_DEPTH = "inductive, if ", "holds to depth "


@dataclass
class Report:
    verdicts: dict[Slot, Verdict] = field(default_factory=dict)
    contradictions: dict[str, tuple[int, int]] = field(default_factory=dict)
    """By phase, the step from which the assumptions cannot all hold, and the site of the one that ends it."""


def unpacked(packed: bytes) -> tuple[Program, Command]:
    job: tuple[Program, Command] = pickle.loads(packed)
    return job


def perform(packed: bytes, budget: Budget) -> Report:
    model, command = unpacked(packed)
    work, start = Work(model, command, budget), time.monotonic()
    {"verify": work.verify, "induction": work.induct}.get(command.kind, work.unroll)()
    report, share = work.report, 1 / max(len(work.slots), 1)
    seconds, solving = (time.monotonic() - start) * share, sum(s.session.seconds for s in work.systems) * share
    report.verdicts = {s: replace(report.verdicts[s], seconds=seconds, solver_seconds=solving) for s in work.slots}
    return report


def deepen(packed: bytes, site: int, budget: Budget) -> Verdict:
    """Of one claim at all steps: a proof by induction, a run that breaks it, or the depth that the time allows."""
    model, command = unpacked(packed)
    work = Work(model, replace(command, kind="auto"), budget, sys.maxsize)
    work.unroll()
    if work.report.contradictions:
        return Verdict(Status.UNKNOWN, "its assumptions cannot all hold")
    return work.report.verdicts[Slot("beyond", command.depth + 1, site)]


def code_of(slot: Slot) -> int:
    return slot.site + LIVENESS * (slot.phase == "liveness")


def verdict_for(result: Result, passed: Verdict, failure: str) -> Verdict:
    if result.answer is Answer.SAT:
        return Verdict(Status.REFUTED, failure, result.counterexample)
    return passed if result is PASSED else Verdict(Status.SKIPPED if result.skipped else Status.UNKNOWN, result.reason)


class Work:
    def __init__(self, model: Program, command: Command, budget: Budget, deepest: int = DEEPEST_SEARCH) -> None:
        self.model, self.command, self.budget, self.deepest = model, command, budget, deepest
        self.slots, self.report = list(slots(model, command)), Report()
        self.sites = set(map(code_of, self.slots))
        self.systems: list[Solving] = []

    def system(self, initialised: bool) -> Unrolling:
        self.systems.append(system := Unrolling(self.model, self.command, self.budget, initialised))
        return system

    def record(
        self, phases: Collection[str], step: int, results: Mapping[int, Result], passed: Verdict, failure: str
    ) -> None:
        for slot in self.slots:
            if slot.phase in phases and slot.step == step:
                reason = f"fails on a run that loops after step {step}" if slot.phase == "liveness" else failure
                self.report.verdicts[slot] = verdict_for(results.get(code_of(slot), PASSED), passed, reason)

    def note_contradiction(self, system: Solving, *phases: str) -> None:
        if found := system.contradiction():
            self.report.contradictions |= dict.fromkeys(phases, found)

    def bounded(self, last: int, *phases: str) -> Unrolling:
        system = self.system(initialised=True)
        for step, results in enumerate(bounded_steps(system, self.command.checked, self.sites, last)):
            passed = Verdict(Status.BOUNDED, f"holds at step {step}, in a search to depth {last}")
            self.record(phases, step, results, passed, f"fails at step {step}")
        self.note_contradiction(system, *phases)
        return system

    def unroll(self) -> None:
        if not self.slots:
            return
        system = self.bounded(self.command.depth, "run", "safety", "liveness", "beyond")
        if self.command.kind == "auto":
            self.go_beyond(system)

    def go_beyond(self, system: Unrolling) -> None:
        """Induction, and then a deeper search for what that does not prove."""
        verdicts, checked, depth = self.report.verdicts, self.command.checked, self.command.depth
        pending = {slot.site: slot for slot in self.slots if slot.phase == "beyond"}
        for slot, verdict in list(verdicts.items()):
            if not verdict.holds and slot.site in pending:
                verdicts[pending.pop(slot.site)] = verdict
        with suppress(OutOfTime):
            induction = Induction(self.model, self.command, self.budget.for_one_check())
            invariants = induction.invariants_among([stated for stated in checked if not stated.temporal])
            proved = {stated.claim.site for stated in invariants}
            proved |= {
                s
                for s, failure in induction.failures.items()
                if s in pending and induction.excludes(invariants, failure)
            }
            for site in proved & pending.keys():
                verdicts[pending.pop(site)] = Verdict(Status.PROVED, "by induction")
        system.budget = system.run.budget = Budget.of(self.budget.seconds * EXTRA_SHARE)
        reached = dict.fromkeys(pending, depth)
        while reached and depth < self.deepest and not system.budget.spent:
            depth += 1
            results = system.step(checked, {*reached, *(site + LIVENESS for site in reached)})
            for site in list(reached):
                result = results.get(site) or results.get(site + LIVENESS) or PASSED
                if result.answer is Answer.SAT:
                    verdicts[pending.pop(site)] = verdict_for(result, Verdict(Status.BOUNDED), f"fails at step {depth}")
                elif result is PASSED:
                    reached[site] = depth
                    continue
                else:
                    verdicts[pending.pop(site)] = Verdict(Status.BOUNDED, f"{TO_DEPTH}{reached[site]}")
                del reached[site]
        verdicts |= {slot: Verdict(Status.BOUNDED, f"{TO_DEPTH}{reached[site]}") for site, slot in pending.items()}

    def induct(self) -> None:
        command, verdicts = self.command, self.report.verdicts
        if not self.slots:
            return
        self.bounded(command.depth - 1, "base")
        system = self.system(initialised=False)
        for step, results in enumerate(
            induction_steps(system, command.checked, command.assumed, self.sites, command.depth)
        ):
            self.record(["step"], step, results, Verdict(Status.BOUNDED), "not inductive")
        failing = {slot.site for slot, verdict in verdicts.items() if not verdict.holds}
        doubts = [p.name for p in command.assumed if p.claim.site in failing or p not in command.checked]
        for slot in (slot for slot, verdict in list(verdicts.items()) if verdict.holds):
            if not doubts and slot.site not in failing:
                verdicts[slot] = Verdict(Status.PROVED, "by induction")
            elif slot.phase == "step":
                condition = f"{CONDITIONAL}{listing(doubts, limit=3)} {'holds' if len(doubts) == 1 else 'hold'}"
                own = "this step passes, but another part of its induction does not"
                verdicts[slot] = Verdict(Status.BOUNDED, own if slot.site in failing else condition)
        self.note_contradiction(system, "step")

    def verify(self) -> None:
        claims, copies = claims_of_procedure(self.model, self.command), copies_for(self.model, self.command)
        results: dict[int, Result] = {}
        for count in sorted({1, copies}):
            sites = {claim.site for claim in claims if bool(claim.copies and claim.copies[-1]) == (count > 1)}
            self.systems.append(system := Solving(self.model, self.command, self.budget, count))
            try:
                system.run.verify(self.model.main.procedures[self.command.procedure])
                results |= system.decide(sites)
                self.note_contradiction(system, "verify")
            except OutOfTime:
                results |= dict.fromkeys(sites, Result(Answer.UNKNOWN, "time ran out while the procedure was unfolded"))
        self.record(["verify"], 1, results, Verdict(Status.PROVED), "can fail")


def triage(packed: bytes, site: int, budget: Budget) -> Triage:
    """For an induction step that failed."""
    model, command = unpacked(packed)
    system, depth = Unrolling(model, command, Budget.of(budget.seconds / 2), initialised=True), -1
    for step, results in enumerate(bounded_steps(system, command.checked, {site}, DEEPEST_SEARCH)):
        if found := results.get(site):
            if found.answer is not Answer.SAT:
                break
            return Triage(Reachability.REACHABLE, f"a real run breaks this at step {step}", found.counterexample)
        depth = step
    with suppress(OutOfTime):
        missing = Induction(model, command, budget).missing(
            [p for p in model.main.properties if not (p.temporal or p.claim.copies)], site
        )
        if missing is not None:
            names = tuple(claim.name for claim in missing)
            need = (
                f"the invariant{'s' * (len(names) > 1)} {listing(names)}" if names else "the other invariants assumed"
            )
            return Triage(Reachability.UNREACHABLE, f"it is true, but needs {need}", missing=names)
    if depth < 0:
        return Triage(Reachability.UNKNOWN, "the search for a run that breaks it was too hard")
    return Triage(Reachability.UNKNOWN, f"no run of up to {counted(depth, 'step')} breaks it")
