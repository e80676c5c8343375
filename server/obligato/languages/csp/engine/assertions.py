"""Decides some assertions on one process, by choosing a search and turning its result into verdicts."""

import pickle
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from obligato.core.tasks import Budget
from obligato.core.verdicts import Status, Verdict
from obligato.languages.csp.engine.endings import RunTimeError
from obligato.languages.csp.engine.native import NoCompiler, search_natively
from obligato.languages.csp.engine.network import Unsuitable
from obligato.languages.csp.engine.refinement import RefinementSearch
from obligato.languages.csp.engine.safety import Allowance, Monitor, Search, Witness
from obligato.languages.csp.engine.system import Exhausted, Failed, System
from obligato.languages.csp.engine.temporal import TemporalSearch
from obligato.languages.csp.engine.vacuity import Vacuity, vacuity_of, vacuity_of_refinement
from obligato.languages.csp.semantics.process_trees import Process
from obligato.languages.csp.semantics.program import Assertion, Program, Reaches, Refines, SafetyAssertion, Satisfies
from obligato.languages.csp.semantics.trees import ModelError
from obligato.search.ltl import Fairness

# Compiling to machine code takes about as long as Python does for this many states.
STATES_BEFORE_COMPILING = 500
# A verdict waits for the first, so it is small. Each part of the second takes about a second.
_AFTER_THE_VERDICTS = Allowance(2_000, 2_000)
_FOR_ERRORS_ALONE = Allowance(20_000, 2_000_000)


@dataclass
class Report:
    verdicts: list[Verdict] = field(default_factory=list)
    errors: list[RunTimeError] = field(default_factory=list)
    states: int = 0
    happened: frozenset[str] | None = None
    """These are the names of the events that can happen, if a search has visited every state of the process."""
    vacuities: dict[int, Vacuity] = field(default_factory=dict)
    """The key is the index of an assertion that is decided."""


@dataclass(frozen=True)
class _Limit:
    resource: str
    states: int

    def __str__(self) -> str:
        return f"{self.resource} ran out after {self.states:,} states"


def perform(packed: bytes, budget: Budget) -> Report:
    """Decide the pickled assertions in a worker, with their sanity checks."""
    start = time.monotonic()
    program, assertions, memory = pickle.loads(packed)
    report = decide(program, assertions, memory, budget, STATES_BEFORE_COMPILING, sanity_checks=True)
    seconds = (time.monotonic() - start) / len(assertions)
    return replace(report, verdicts=[replace(verdict, seconds=seconds) for verdict in report.verdicts])


def search_for_errors(packed: bytes, budget: Budget) -> Report:
    """Visit the states of a process that no assertion needs to visit all of."""
    program, process, memory = pickle.loads(packed)
    allowance = Allowance(*map(budget.effort, _FOR_ERRORS_ALONE))
    report, _ = _decide_safety(program, process, (), memory, budget, STATES_BEFORE_COMPILING, allowance)
    return report


def decide(
    program: Program,
    assertions: Sequence[Assertion],
    memory: int,
    budget: Budget,
    patience: float = STATES_BEFORE_COMPILING,
    sanity_checks: bool = False,
) -> Report:
    """Decide any number of safety assertions on one process, or one assertion of another kind.

    After `patience` states, the search goes on in machine code. With `sanity_checks`, errors and vacuity are looked
    for too.
    """
    first = assertions[0]
    if not isinstance(first, SafetyAssertion):
        return _decide_alone(program, first, memory, budget, sanity_checks)
    allowance = _AFTER_THE_VERDICTS if sanity_checks else Allowance()
    report, system = _decide_safety(program, first.process, assertions, memory, budget, patience, allowance)
    for index, (assertion, verdict) in enumerate(zip(assertions, report.verdicts, strict=True)):
        if sanity_checks and system and not verdict.is_open:
            report.vacuities[index] = vacuity_of(system, assertion, verdict.holds, report.states)
    return report


def _decide_safety(
    program: Program,
    process: Process,
    assertions: Sequence[Assertion],
    memory: int,
    budget: Budget,
    patience: float,
    allowance: Allowance,
) -> tuple[Report, System | None]:
    try:
        monitor = Monitor(System(program, process, budget, memory), assertions, allowance)
    except ModelError as failure:
        error = _run_time_error(failure)
        return Report([_verdict_for(assertion, None, error, 0) for assertion in assertions], [error]), None
    stop: RunTimeError | _Limit | None = None
    try:
        _explore(monitor, patience)
    except Exhausted as limit:
        stop = _Limit(str(limit), monitor.states)
    except (ModelError, Failed) as failure:
        stop = _run_time_error(failure)
    report = Report(errors=list(monitor.errors.values()), states=monitor.states)
    if isinstance(stop, RunTimeError):
        report.errors.append(stop)
    if monitor.is_complete:
        report.happened = frozenset(re.findall(r"\w+", label)[0] for label in monitor.system.happened)
    for index, assertion in enumerate(assertions):
        obstacle = stop if index in monitor.open else monitor.errors.get(index)
        report.verdicts.append(_verdict_for(assertion, monitor.witnesses.get(index), obstacle, monitor.states))
    return report, monitor.system


def _explore(monitor: Monitor, patience: float) -> None:
    search = Search(monitor)
    try:
        if not search.run(patience) and not _finished_natively(monitor, search):
            search.run()
    finally:
        search.report_divergence()


def _finished_natively(monitor: Monitor, search: Search) -> bool:
    """Do the search again in machine code, and return whether that could be done."""
    try:
        search_natively(monitor, search.visited())
    except Unsuitable:
        return False
    except NoCompiler:
        # Python must look as far for errors as machine code would have, or a model would pass only on this platform.
        furthest = monitor.allowance.natively
        monitor.allowance = Allowance(furthest, furthest)
        return False
    return True


def _decide_alone(
    program: Program, assertion: Refines | Satisfies, memory: int, budget: Budget, sanity_checks: bool
) -> Report:
    search: TemporalSearch | RefinementSearch | None = None
    witness: Witness | None = None
    stop: RunTimeError | _Limit | None = None
    try:
        system = System(program, assertion.process, budget, memory)
        if isinstance(assertion, Refines):
            specification = System(program, assertion.specification, budget, memory)
            search = RefinementSearch(system, specification, assertion.model)
        else:
            search = TemporalSearch(system, assertion.formula, assertion.fairness)
        witness = search.violation()
    except Exhausted as limit:
        stop = _Limit(str(limit), search.states if search else 0)
    except (ModelError, Failed) as failure:
        stop = _run_time_error(failure)
    states = search.states if search else 0
    verdict = _verdict_for(assertion, witness, stop, states)
    if isinstance(assertion, Satisfies) and assertion.fairness is not Fairness.NONE:
        verdict = replace(verdict, reason=f"{verdict.reason}, under {assertion.fairness} fairness")
    report = Report([verdict], [stop] if isinstance(stop, RunTimeError) else [], states)
    if sanity_checks and not stop:
        if isinstance(assertion, Refines) and isinstance(search, RefinementSearch):
            report.vacuities[0] = vacuity_of_refinement(search, assertion, verdict.holds)
        else:
            report.vacuities[0] = vacuity_of(system, assertion, verdict.holds, states)
    return report


def _run_time_error(failure: ModelError | Failed) -> RunTimeError:
    if isinstance(failure, ModelError):
        return RunTimeError(str(failure), failure.site)
    if not failure.trace:
        failure = failure.system.nearest_failure(failure)
    return RunTimeError(str(failure.error), failure.error.site, failure.trace)


def _verdict_for(
    assertion: Assertion, witness: Witness | None, stop: RunTimeError | _Limit | None, states: int
) -> Verdict:
    """Return the verdict. `stop` is what ended the search before this assertion was decided, if anything did."""
    if isinstance(stop, RunTimeError):
        return Verdict(Status.UNKNOWN, f"the search met an error: {stop.message}", stop.counterexample, states=states)
    if stop:
        reason = f"{witness.reason} so far, but {stop}" if witness else f"{stop}, with nothing found"
        return Verdict(Status.CUT_SHORT, reason, states=states)
    is_goal = isinstance(assertion, Reaches)
    if witness:
        if witness.best is None:
            states = witness.states
        return Verdict(Status.PROVED if is_goal else Status.REFUTED, witness.reason, witness.trace, states=states)
    if is_goal:
        return Verdict(Status.REFUTED, f"none of the {states:,} states satisfies it", states=states)
    return Verdict(Status.PROVED, f"{states:,} states", states=states)
