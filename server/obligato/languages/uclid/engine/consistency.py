"""Looks for assumptions that cannot hold, under which anything would be proved."""

import pickle
import time
from collections.abc import Iterator, Sequence

from obligato.core.sanity_checks import Clear, Finding, SanityResult, Undecided
from obligato.core.tasks import Budget
from obligato.languages.uclid.checks.plan import verified_by
from obligato.languages.uclid.engine.commands import DEEPEST_SEARCH, EXTRA_SHARE, unpacked
from obligato.languages.uclid.engine.events import EventKind
from obligato.languages.uclid.engine.execution import OutOfTime
from obligato.languages.uclid.engine.solving import GLANCE_STEPS, Contradiction, Solving
from obligato.languages.uclid.engine.strengthening import Induction
from obligato.languages.uclid.engine.temporal import repetition
from obligato.languages.uclid.engine.terms import Term
from obligato.languages.uclid.engine.unbounded import candidate_invariants
from obligato.languages.uclid.engine.unrolling import Unrolling, memory_of
from obligato.languages.uclid.semantics.effects import is_stateless
from obligato.languages.uclid.semantics.program import Command, Program, Property
from obligato.smt.solvers import Answer

NO_ANSWER = Undecided("the solver did not answer")
_OUT_OF_TIME = Undecided("time ran out")


def finding_of(contradictions: dict[str, Contradiction]) -> Finding:
    """Pack the contradictions of some phases into the result of a sanity check."""
    details = {phase: f"{step} {site}" for phase, (step, site) in contradictions.items()}
    return Finding("the assumptions contradict each other", details=details)


def contradictions_in(finding: Finding) -> dict[str, Contradiction]:
    """Unpack what `finding_of` has packed."""
    return {phase: Contradiction(*map(int, text.split())) for phase, text in finding.details.items()}


def axioms_can_hold(packed: bytes, budget: Budget) -> SanityResult:
    """Ask whether some state satisfies all the axioms."""
    model, traces = pickle.loads(packed)
    system = Solving(model, Command("bmc", "", -1), budget, traces)
    system.run.start(initialised=False)
    return _result_for(system, "axioms")


def contract_can_be_met(packed: bytes, budget: Budget) -> SanityResult:
    """Ask whether a procedure with no body can return at all. The command names it."""
    model, command = unpacked(packed)
    callee = verified_by(model, command)
    procedure = callee.procedure
    traces = max(claim.traces for claim in (*procedure.requires, *procedure.ensures))
    system = Solving(model, command, budget, traces)
    context = system.run.enter_from_anywhere(callee)
    system.decide(())
    if system.consistency() is Answer.UNSAT:
        return Clear("no call can meet its preconditions")
    system.run.apply_contract(procedure, context)
    return _result_for(system, "contract")


def _result_for(system: Solving, phase: str) -> SanityResult:
    system.decide(())
    answer = system.consistency()
    if answer is Answer.UNSAT:
        return finding_of({phase: system.contradiction()})
    return Clear() if answer is Answer.SAT else Undecided(system.obstacle or NO_ANSWER.reason)


def runs_go_on(packed: bytes, budget: Budget) -> SanityResult:
    """Ask whether the assumptions let some run go on for ever. A proof for all steps says little if none does."""
    model, command = unpacked(packed)
    budget = budget.within(budget.seconds * EXTRA_SHARE)
    try:
        if _can_always_step(model, command, budget):
            return Clear("every state has a next one")
        return _search_for_an_end(model, command, budget)
    except OutOfTime:
        return _OUT_OF_TIME


def _can_always_step(model: Program, command: Command, budget: Budget) -> bool:
    """Return whether it is proved that every reachable state has a next one."""
    induction = Induction(model, command, budget)
    system, terms = induction.step, induction.step.terms
    # The first state has these already, and they may have quantifiers, which would make the question much harder.
    settled = {axiom.site for axiom in model.axioms() if is_stateless(axiom.condition)}
    facts = (event.term for event in induction.events if event.kind is EventKind.ASSUME and event.site not in settled)
    completes = terms.all_of(*facts)
    if completes.obstacle:
        return False
    # Constants and the past get their symbols when they are first read, and the step cannot choose them.
    past = (term for step, stores in system.run.states.items() if step < 0 for one in stores for term in one.values())
    fixed = {leaf for term in (*system.run.constants.values(), *past) for leaf in terms.leaves(term)}
    choices = [symbol for symbol in induction.new_symbols if symbol not in fixed]
    is_stuck = system.writer.for_all(choices, terms.negation(completes))

    def hypotheses() -> Iterator[Sequence[Property]]:
        yield ()
        if invariants := induction.invariants_among(candidate_invariants(model, command)):
            yield invariants

    for invariants in hypotheses():
        known = system.writer.name(terms.all_of(*(induction.at(system, claim, 0) for claim in invariants)))
        system.session.send(f"(push)(assert {known})(assert {is_stuck})")
        answer = system.session.check(budget.deadline - time.monotonic(), GLANCE_STEPS, tactic="default")
        system.session.send("(pop)")
        if answer is Answer.UNSAT:
            return True
    return False


def _search_for_an_end(model: Program, command: Command, budget: Budget) -> SanityResult:
    """Search from the start for a step that no run gets past, or for a run that loops."""
    system, memory = Unrolling(model, command, budget, initialised=True), memory_of(model, command, ())
    for step in range(DEEPEST_SEARCH + 1):
        system.extend()
        result = _result_for(system, "later")
        if not isinstance(result, Clear):
            return result
        loops: list[Term] = [
            system.terms.all_of(
                *(repetition(system.run, twin, step, memory, copy) for copy in range(system.run.copies))
            )
            for twin in range(step)
        ]
        if system.is_possible(system.terms.any_of(*loops)):
            return Clear("a run can go round a loop for ever")
    return Undecided(f"there are runs of {DEEPEST_SEARCH} steps, but none was shown to go on for ever")
