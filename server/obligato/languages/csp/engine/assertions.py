"""Decides some assertions on one process."""

import pickle
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from obligato.core.tasks import Budget
from obligato.core.verdicts import Status, Verdict
from obligato.languages.csp.engine.endings import RunTimeError
from obligato.languages.csp.engine.native import search_natively
from obligato.languages.csp.engine.network import Unsuitable
from obligato.languages.csp.engine.refinement import Refinement
from obligato.languages.csp.engine.safety import Allowance, Found, Search, Watch
from obligato.languages.csp.engine.system import Exhausted, Failed, System
from obligato.languages.csp.engine.temporal import Temporal
from obligato.languages.csp.engine.vacuity import Vacuity, vacuity_of, vacuity_of_refinement
from obligato.languages.csp.semantics.program import Assertion, ModelError, Program, Tree

# Compiling to machine code takes about as long as Python does for this many states.
STATES_BEFORE_COMPILING = 500
SAFETY = ("deadlockfree", "nonterminating", "divergencefree", "deterministic", "reaches")
# A verdict waits for the first, so it is small. Each part of the second takes about a second.
_AFTER_THE_VERDICTS = Allowance(2_000, 2_000)
_FOR_ERRORS_ALONE = Allowance(20_000, 2_000_000)


@dataclass
class Report:
    verdicts: list[Verdict] = field(default_factory=list)
    errors: list[RunTimeError] = field(default_factory=list)
    states: int = 0
    happened: frozenset[str] | None = None
    """The names of the events that can happen, if a search has visited every state of the process."""
    vacuities: dict[int, Vacuity] = field(default_factory=dict)
    """By the index of each assertion that is decided."""


@dataclass(frozen=True)
class _Limit:
    resource: str
    states: int

    def __str__(self) -> str:
        return f"{self.resource} ran out after {self.states:,} states"


def perform(packed: bytes, budget: Budget) -> Report:
    start, (program, assertions, memory) = time.monotonic(), pickle.loads(packed)
    report = decide(program, assertions, memory, budget, STATES_BEFORE_COMPILING, sanity_checks=True)
    seconds = (time.monotonic() - start) / len(assertions)
    return replace(report, verdicts=[replace(verdict, seconds=seconds) for verdict in report.verdicts])


def search_for_errors(packed: bytes, budget: Budget) -> Report:
    """Visit the states of a process that no assertion needs to visit all of."""
    program, process, memory = pickle.loads(packed)
    allowance = Allowance(*map(budget.effort, _FOR_ERRORS_ALONE))
    return _decide_safety(program, process, (), memory, budget, STATES_BEFORE_COMPILING, allowance)[0]


def decide(
    program: Program,
    assertions: Sequence[Assertion],
    memory: int,
    budget: Budget,
    patience: float = STATES_BEFORE_COMPILING,
    sanity_checks: bool = False,
) -> Report:
    """They are all safety assertions, or there is one. With `sanity_checks`, errors and vacuity are looked for too."""
    first = assertions[0]
    if first.kind not in SAFETY:
        return _decide_alone(program, first, memory, budget, sanity_checks)
    allowance = _AFTER_THE_VERDICTS if sanity_checks else Allowance()
    report, system = _decide_safety(program, first.process, assertions, memory, budget, patience, allowance)
    for index, (assertion, verdict) in enumerate(zip(assertions, report.verdicts, strict=True)):
        if sanity_checks and system and not verdict.is_open:
            report.vacuities[index] = vacuity_of(system, assertion, verdict.holds, report.states)
    return report


def _decide_safety(
    program: Program,
    process: Tree,
    assertions: Sequence[Assertion],
    memory: int,
    budget: Budget,
    patience: float,
    allowance: Allowance,
) -> tuple[Report, System | None]:
    try:
        watch = Watch(System(program, process, budget, memory), assertions, allowance)
    except ModelError as failure:
        error = _run_time_error(failure)
        return Report([_verdict_for(assertion, None, error, 0) for assertion in assertions], [error]), None
    stop: RunTimeError | _Limit | None = None
    try:
        _explore(watch, patience)
    except Exhausted as limit:
        stop = _Limit(str(limit), watch.states)
    except (ModelError, Failed) as failure:
        stop = _run_time_error(failure)
    report = Report(errors=list(watch.errors.values()), states=watch.states)
    if isinstance(stop, RunTimeError):
        report.errors.append(stop)
    if watch.is_complete:
        report.happened = frozenset(re.findall(r"\w+", label)[0] for label in watch.system.happened)
    for index, assertion in enumerate(assertions):
        obstacle = stop if index in watch.open else watch.errors.get(index)
        report.verdicts.append(_verdict_for(assertion, watch.found.get(index), obstacle, watch.states))
    return report, watch.system


def _explore(watch: Watch, patience: float) -> None:
    search = Search(watch)
    try:
        if not search.run(patience):
            with suppress(Unsuitable):
                return search_natively(watch, search.queue[: search.done])
            search.run()
    finally:
        search.report_divergence()
    return None


def _decide_alone(program: Program, assertion: Assertion, memory: int, budget: Budget, sanity_checks: bool) -> Report:
    work: Temporal | Refinement | None = None
    found: Found | None = None
    stop: RunTimeError | _Limit | None = None
    try:
        system = System(program, assertion.process, budget, memory)
        if assertion.kind == "refines":
            work = Refinement(system, System(program, assertion.condition, budget, memory), assertion.detail)
        else:
            work = Temporal(system, assertion.condition, assertion.detail)
        found = work.violation()
    except Exhausted as limit:
        stop = _Limit(str(limit), work.states if work else 0)
    except (ModelError, Failed) as failure:
        stop = _run_time_error(failure)
    states = work.states if work else 0
    verdict = _verdict_for(assertion, found, stop, states)
    if assertion.kind == "ltl" and assertion.detail != "none":
        verdict = replace(verdict, reason=f"{verdict.reason}, under {assertion.detail} fairness")
    report = Report([verdict], [stop] if isinstance(stop, RunTimeError) else [], states)
    if sanity_checks and not stop:
        if isinstance(work, Refinement):
            report.vacuities[0] = vacuity_of_refinement(work, assertion, verdict.holds)
        else:
            report.vacuities[0] = vacuity_of(system, assertion, verdict.holds, states)
    return report


def _run_time_error(failure: ModelError | Failed) -> RunTimeError:
    if isinstance(failure, ModelError):
        return RunTimeError(str(failure), failure.site)
    if not failure.trace:
        failure = failure.system.nearest_failure(failure)
    return RunTimeError(str(failure.error), failure.error.site, failure.trace)


def _verdict_for(assertion: Assertion, found: Found | None, stop: RunTimeError | _Limit | None, states: int) -> Verdict:
    """`stop` is what ended the search before this assertion was decided, if anything did."""
    if isinstance(stop, RunTimeError):
        return Verdict(Status.UNKNOWN, f"the search met an error: {stop.message}", stop.counterexample, states=states)
    if stop:
        reason = f"{found.what} so far, but {stop}" if found else f"{stop}, with nothing found"
        return Verdict(Status.CUT_SHORT, reason, states=states)
    wanted = assertion.kind == "reaches"
    if found:
        states = found.states if found.best is None else states
        return Verdict(Status.PROVED if wanted else Status.REFUTED, found.what, found.trace, states=states)
    reason = f"none of the {states:,} states satisfies it" if wanted else f"{states:,} states"
    return Verdict(Status.REFUTED if wanted else Status.PROVED, reason, states=states)
