"""Decides some assertions on one process."""

import pickle
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from obligato.core.tasks import Budget
from obligato.core.verdicts import Status, Verdict
from obligato.pat.engine.native import search_natively
from obligato.pat.engine.network import Unsuitable
from obligato.pat.engine.refinement import Refinement
from obligato.pat.engine.safety import Found, Search, Watch
from obligato.pat.engine.system import Exhausted, Failed, System
from obligato.pat.engine.temporal import Temporal
from obligato.pat.program import Assertion, ModelError, Program

# Compiling to machine code takes about as long as Python does for this many states.
STATES_BEFORE_COMPILING = 500
SAFETY = ("deadlockfree", "nonterminating", "divergencefree", "deterministic", "reaches")


@dataclass
class Report:
    verdicts: list[Verdict] = field(default_factory=list)
    error: tuple[str, int] | None = None
    """What went wrong in the model, and its site."""
    happened: frozenset[str] | None = None
    """The names of the events that can happen, after a complete search."""


def perform(packed: bytes, budget: Budget) -> Report:
    start, (program, assertions, memory) = time.monotonic(), pickle.loads(packed)
    report = decide(program, assertions, memory, budget)
    seconds = (time.monotonic() - start) / len(assertions)
    return replace(report, verdicts=[replace(verdict, seconds=seconds) for verdict in report.verdicts])


def decide(
    program: Program,
    assertions: Sequence[Assertion],
    memory: int,
    budget: Budget,
    patience: float = STATES_BEFORE_COMPILING,
) -> Report:
    """They are all safety assertions, or there is one."""
    first, report, stopped = assertions[0], Report(), None
    found: dict[int, Found] = {}
    work: Watch | Temporal | Refinement | None = None
    try:
        system = System(program, first.process, budget, memory)
        if first.kind in SAFETY:
            found = (work := Watch(system, assertions)).found
            explore(work, patience)
            names = (re.findall(r"\w+", label)[0] for label in system.happened)
            report.happened = frozenset(names) if work.open else None
        else:
            other = first.kind == "refines" and System(program, first.condition, budget, memory)
            work = Refinement(system, other, first.detail) if other else Temporal(system, first.condition, first.detail)
            found = {0: violation} if (violation := work.violation()) else {}
    except Exhausted as limit:
        reason = f"{limit} ran out after {work.states if work else 0:,} states, with nothing found"
        stopped = Verdict(Status.CUT_SHORT, reason)
    except (ModelError, Failed) as failure:
        error, trace = failure.error if isinstance(failure, Failed) else failure, None
        if isinstance(failure, Failed):
            owner = (
                work.specification
                if isinstance(work, Refinement) and failure.state[0] in work.specification.terms.known.values()
                else system
            )
            trace = failure.trace or owner.trace_to(failure.state)
        report.error, stopped = (
            (str(error), error.site),
            Verdict(Status.UNKNOWN, f"the search met an error: {error}", trace),
        )
    states = work.states if work else 0
    report.verdicts = [verdict_for(a, found.get(index), stopped, states) for index, a in enumerate(assertions)]
    return report


def explore(watch: Watch, patience: float) -> None:
    search = Search(watch)
    try:
        if not search.run(patience):
            with suppress(Unsuitable):
                return search_natively(watch, search.queue[: search.done])
            search.run()
    finally:
        search.report_divergence()
    return None


def verdict_for(assertion: Assertion, found: Found | None, stopped: Verdict | None, states: int) -> Verdict:
    wanted = assertion.kind == "reaches"
    if found and (found.best is None or not stopped):
        states = found.states if found.best is None else states
        return Verdict(Status.PROVED if wanted else Status.REFUTED, found.what, found.trace, states=states)
    if stopped and found:
        return replace(
            stopped, reason=f"{found.what} so far, but {stopped.reason.partition(', with')[0]}", states=states
        )
    if stopped:
        return replace(stopped, states=states)
    reason = f"none of the {states:,} states satisfies it" if wanted else f"{states:,} states"
    return Verdict(Status.REFUTED if wanted else Status.PROVED, reason, states=states)
