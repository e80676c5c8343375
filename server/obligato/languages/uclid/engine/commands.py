"""Carries out one verification command."""

import pickle
import sys
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import assert_never

from obligato.algorithms.induction import bounded_steps, induction_steps
from obligato.core.messages import counted, listing
from obligato.core.tasks import Budget
from obligato.core.verdicts import Reachability, Status, Triage, Verdict
from obligato.languages.uclid.checks.plan import Slot, claims_of_procedure, embedded, slots, traces_for, verified_by
from obligato.languages.uclid.engine.execution import OutOfTime
from obligato.languages.uclid.engine.guesses import first_guesses
from obligato.languages.uclid.engine.horn import spacer_guesses
from obligato.languages.uclid.engine.solving import PASSED, Contradiction, Result, Solving
from obligato.languages.uclid.engine.strengthening import Induction
from obligato.languages.uclid.engine.unbounded import Proofs, Prover
from obligato.languages.uclid.engine.unrolling import LIVENESS, Unrolling
from obligato.languages.uclid.semantics.program import DEFAULT_DEPTH, Command, Program
from obligato.smt.solvers import Answer

DEEPEST_SEARCH = 20
# What is not asked for gets this share of the time for one check.
EXTRA_SHARE = 0.3
_BY_INDUCTION = "by induction"


@dataclass
class Report:
    """The verdicts of one command."""

    verdicts: dict[Slot, Verdict] = field(default_factory=dict)
    contradictions: dict[str, Contradiction] = field(default_factory=dict)
    """A key is the phase whose assumptions cannot all hold."""
    is_consistent: bool = True
    """This is true if the solver has found that the assumptions of every phase can hold."""


def unpacked(packed: bytes) -> tuple[Program, Command]:
    job: tuple[Program, Command] = pickle.loads(packed)
    return job


def perform(packed: bytes, budget: Budget) -> Report:
    """Run a pickled command, and return a verdict for each of its slots."""
    model, command = unpacked(packed)
    work, start = _Work(model, command, budget), time.monotonic()
    if work.slots:
        match command.kind:
            case "verify":
                work.verify()
            case "induction":
                work.induct()
            case "bmc":
                work.unroll()
            case "auto":
                work.decide()
            case _:
                assert_never(command.kind)
    report, share = work.report, 1 / max(len(work.slots), 1)
    seconds, solving = (time.monotonic() - start) * share, sum(s.session.seconds for s in work.systems) * share
    report.verdicts = {s: replace(report.verdicts[s], seconds=seconds, solver_seconds=solving) for s in work.slots}
    return report


def deepen(packed: bytes, site: int, budget: Budget) -> Verdict:
    """Decide one claim at all steps: give a proof by induction, a run that breaks it, or the depth that time allows."""
    model, command = unpacked(packed)
    depth = max(command.depth, DEFAULT_DEPTH)
    work = _Work(model, replace(command, kind="auto", depth=depth, is_further=True), budget, sys.maxsize)
    work.decide()
    if work.report.contradictions:
        return Verdict(Status.UNKNOWN, "its assumptions cannot all hold")
    verdicts = {slot.site: verdict for slot, verdict in work.report.verdicts.items()}
    verdict = verdicts[site]
    if command.kind == "auto":
        return verdict
    # The command's own checks stop at its bound, so what was assumed beyond that must have been checked here.
    supports = [verdicts[other] for other in verdict.assumed if other in verdicts]
    if verdict.status is Status.PROVED and all(support.status is Status.PROVED for support in supports):
        return replace(verdict, assumed=verdict.assumed.difference(verdicts))
    if verdict.status not in (Status.PROVED, Status.CUT_SHORT):
        return verdict
    depths = [one.depth or 0 for one in (verdict, *supports) if one.status is not Status.PROVED]
    depth = max(min(depths), command.depth)
    return Verdict(Status.BOUNDED, f"holds to depth {depth}", assumed=verdict.assumed, depth=depth)


def _code_of(slot: Slot) -> int:
    """Return the number under which the engine logs the slot's check."""
    return slot.site + LIVENESS if slot.phase == "liveness" else slot.site


def _verdict_for(system: Solving, code: int, results: Mapping[int, Result], passed: Verdict, failure: str) -> Verdict:
    """Return the verdict on one claim in the step that the system has just taken."""
    result = results.get(code, PASSED)
    if result is PASSED:
        return replace(passed, assumed=system.run.log.assumed_before.get(code, frozenset()))
    if result.answer is not Answer.SAT:
        return Verdict(Status.SKIPPED if result.skipped else Status.UNKNOWN, result.reason)
    if code >= LIVENESS:
        failure = f"fails on a run that loops after step {system.run.step}"
    return Verdict(Status.REFUTED, failure, result.counterexample)


class _Work:
    """Runs one command. Its verdicts hold if all that they have assumed does, which is not decided here."""

    def __init__(self, model: Program, command: Command, budget: Budget, deepest: int = DEEPEST_SEARCH) -> None:
        self.model, self.command, self.budget, self.deepest = model, command, budget, deepest
        self.slots, self.report = list(slots(model, command)), Report()
        self.sites = set(map(_code_of, self.slots))
        self.slots_at: dict[int, list[Slot]] = defaultdict(list)
        for slot in self.slots:
            self.slots_at[slot.step].append(slot)
        self.systems: list[Solving] = []

    def _system(self, initialised: bool) -> Unrolling:
        system = Unrolling(self.model, self.command, self.budget, initialised)
        self.systems.append(system)
        return system

    def _note_consistency(self, system: Solving, *phases: str) -> None:
        answer = system.consistency()
        self.report.is_consistent &= answer is Answer.SAT and not self.budget.spent
        if answer is Answer.UNSAT:
            self.report.contradictions |= dict.fromkeys(phases, system.contradiction())

    def _record_search(self, system: Unrolling, step: int, results: Mapping[int, Result], last: int) -> None:
        passed = Verdict(Status.BOUNDED, f"holds at step {step}, in a search to depth {last}", depth=step)
        for slot in self.slots_at[step]:
            if slot.phase not in ("step", "beyond"):
                verdict = _verdict_for(system, _code_of(slot), results, passed, f"fails at step {step}")
                self.report.verdicts[slot] = verdict

    def _search(self, last: int, *phases: str) -> None:
        system = self._system(initialised=True)
        for step, results in enumerate(bounded_steps(system, self.command.checked, self.sites, last)):
            self._record_search(system, step, results, last)
        self._note_consistency(system, *phases)

    def unroll(self) -> None:
        self._search(self.command.depth, "run", "safety", "liveness")

    def induct(self) -> None:
        command, verdicts = self.command, self.report.verdicts
        self._search(command.depth - 1, "base")
        system, passed = self._system(initialised=False), Verdict(Status.PROVED, _BY_INDUCTION)
        steps = induction_steps(system, command.checked, command.assumed, self.sites, command.depth)
        for step, results in enumerate(steps):
            for slot in self.slots_at[step]:
                if slot.phase == "step":
                    verdicts[slot] = _verdict_for(system, slot.site, results, passed, "not inductive")
        self._note_consistency(system, "step")
        failing = {slot.site for slot, verdict in verdicts.items() if not verdict.holds}
        for slot, verdict in verdicts.items():
            if verdict.holds and (slot.phase == "step" or slot.site not in failing):
                verdicts[slot] = _as_part_of_proof(slot, verdict.assumed)

    def decide(self) -> None:
        """Decide each claim for all steps: by a short search, by induction, and by a deeper search."""
        command, verdicts = self.command, self.report.verdicts
        search = _Search(self._system(initialised=True), {slot.site for slot in self.slots})
        for step in range(command.depth + 1):
            # A check of a single step is decided even if its claim has failed before.
            results = search.step(set() if command.is_further else self.sites)
            self._record_search(search.system, step, results, command.depth)
        self._note_consistency(search.system, "run", "safety", "liveness", "beyond")
        recurring = {claim.site for claim in embedded(self.model, command, 1)}
        recurring |= {stated.claim.site for stated in command.checked}
        search.accept({site: search.verdicts[site].assumed for site in search.open - recurring})
        with suppress(OutOfTime):
            for proofs in self._proofs_before_search(search.open):
                search.accept(proofs)
        search.system.budget = search.system.run.budget = self._extra_budget()
        while search.open and search.system.run.step < self.deepest and not search.system.budget.spent:
            search.step(gives_up=True)
        with suppress(OutOfTime):
            for proofs in self._proofs_after_search(search.unrefuted):
                search.accept(proofs)
        for slot in self.slots:
            whole = search.verdicts[slot.site]
            if whole.status is Status.PROVED:
                verdicts[slot] = _as_part_of_proof(slot, whole.assumed)
            elif slot.phase == "beyond":
                verdicts[slot] = whole

    def _extra_budget(self) -> Budget:
        return self.budget.within(self.budget.seconds * EXTRA_SHARE)

    def _proofs_before_search(self, sites: Collection[int]) -> Iterator[Proofs]:
        """Try ever more costly ways. The caller takes each site out of `sites` once it is proved."""
        if not sites:
            return
        budget = self.budget.for_one_check()
        induction = Induction(self.model, self.command, budget)
        self.systems += [induction.base, induction.step]
        yield Prover(induction).by_one_step(sites)
        if sites:
            prover = Prover(induction, first_guesses(self.model.main))
            yield prover.by_one_step(sites)
            yield prover.by_several_steps(sites, budget)

    def _proofs_after_search(self, sites: Collection[int]) -> Iterator[Proofs]:
        """Try the last ways: one is slow to fail, and the other could hide a real failure behind a condition."""
        model, command = self.model, self.command
        if not sites:
            return
        budget = self._extra_budget()
        guesses = [guess for site in sites for guess in spacer_guesses(model, command, site, budget)]
        if guesses:
            yield Prover(Induction(model, command, self.budget.for_one_check()), guesses).by_one_step(sites)
        if sites and command.assumed:
            budget = self.budget.for_one_check()
            prover = Prover(Induction(model, command, budget, command.assumed), first_guesses(model.main))
            yield prover.by_one_step(sites)
            yield prover.by_several_steps(sites, budget)

    def verify(self) -> None:
        """Verify a procedure.

        The claims that name no trace are proved of the procedure alone, so that they hold at any call.
        """
        claims, passed = claims_of_procedure(self.model, self.command), Verdict(Status.PROVED)
        plain = {claim.site for claim in claims if not claim.copies}
        for traces, sites in ((0, plain), (traces_for(self.model, self.command), self.sites - plain)):
            if not sites:
                continue
            system = Solving(self.model, self.command, self.budget, traces)
            self.systems.append(system)
            try:
                system.run.verify(verified_by(self.model, self.command))
                results = system.decide(sites)
            except OutOfTime:
                results = dict.fromkeys(sites, Result(Answer.UNKNOWN, "time ran out while the procedure was unfolded"))
            self._note_consistency(system, "verify")
            for slot in self.slots:
                if slot.site in sites:
                    self.report.verdicts[slot] = _verdict_for(system, slot.site, results, passed, "can fail")


def _as_part_of_proof(slot: Slot, assumed: frozenset[int]) -> Verdict:
    """Return the verdict of one part of an induction.

    Each part says that the claim holds at all steps, so it rests on the claim's other parts.
    """
    return Verdict(Status.PROVED, _BY_INDUCTION, assumed=assumed | {slot.site})


class _Search:
    """A search from the initial states, with what is known so far of each claim at all steps."""

    def __init__(self, system: Unrolling, sites: Collection[int]) -> None:
        self.system = system
        self.verdicts: dict[int, Verdict] = {}
        self.open = set(sites)
        """These claims are still searched."""
        self.unrefuted = set(sites)
        """These claims have held in all the steps that were decided, and are not proved."""

    def step(self, also: Collection[int] = (), gives_up: bool = False) -> Mapping[int, Result]:
        """Take one more step. With `gives_up`, a claim that is too hard there keeps the depth that it had."""
        system, checked = self.system, self.system.command.checked
        wanted = [stated for stated in checked if stated.claim.site in self.open or stated.claim.site in also]
        results = system.step(wanted, {*also, *self.open, *(site + LIVENESS for site in self.open)})
        depth = system.run.step
        reason = f"holds to depth {depth}, but was not proved for all steps: add invariants, or ask for bmc(k)"
        passed = Verdict(Status.CUT_SHORT, reason, depth=depth)
        for site in list(self.open):
            codes = [code for code in (site, site + LIVENESS) if code in results]
            codes.sort(key=lambda code: results[code].answer is not Answer.SAT)
            verdict = _verdict_for(system, codes[0] if codes else site, results, passed, f"fails at step {depth}")
            if codes:
                self.open.remove(site)
                if gives_up and verdict.status is not Status.REFUTED:
                    continue
                self.unrefuted.remove(site)
                verdict = replace(verdict, depth=depth - 1)
            self.verdicts[site] = verdict
        return results

    def accept(self, proofs: Proofs) -> None:
        for site, assumed in proofs.items():
            assumed |= self.verdicts[site].assumed
            self.verdicts[site] = Verdict(Status.PROVED, _BY_INDUCTION, assumed=assumed)
            self.open.discard(site)
            self.unrefuted.discard(site)


def triage(packed: bytes, site: int, budget: Budget) -> Triage:
    """Find out whether a real run breaks a claim whose induction step failed, or which invariants it lacks."""
    model, command = unpacked(packed)
    system, depth = Unrolling(model, command, Budget.of(budget.seconds / 2), initialised=True), -1
    for step, results in enumerate(bounded_steps(system, command.checked, {site}, DEEPEST_SEARCH)):
        if result := results.get(site):
            if result.answer is not Answer.SAT:
                break
            return Triage(Reachability.REACHABLE, f"a real run breaks this at step {step}", result.counterexample)
        depth = step
    with suppress(OutOfTime):
        missing = Induction(model, command, budget).missing(
            [p for p in model.all_properties if not (p.temporal or p.claim.copies)], site
        )
        if missing is not None:
            names = tuple(claim.name for claim in missing)
            if names:
                need = f"the {'invariants' if len(names) > 1 else 'invariant'} {listing(names)}"
            else:
                need = "the other invariants assumed"
            return Triage(Reachability.UNREACHABLE, f"it is true, but needs {need}", missing=names)
    if depth < 0:
        return Triage(Reachability.UNKNOWN, "the search for a run that breaks it was too hard")
    return Triage(Reachability.UNKNOWN, f"no run of up to {counted(depth, 'step')} breaks it")
