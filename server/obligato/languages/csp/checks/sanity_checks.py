"""Makes the sanity checks of a model: run-time errors, vacuous assertions, and events that never happen."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import assert_never

from obligato.core.codes import Code
from obligato.core.comments import without_comments
from obligato.core.digests import digest
from obligato.core.messages import listing, shortened
from obligato.core.outcomes import is_met
from obligato.core.problems import Note, Problem, Severity
from obligato.core.sanity_checks import Clear, Finding, SanityCheck, SanityCheckKind, SanityResult, Undecided
from obligato.core.source import Location
from obligato.core.tasks import Task
from obligato.languages.csp.checks.assertion_check import AssertionCheck, Job
from obligato.languages.csp.checks.model import Model
from obligato.languages.csp.engine import vacuity
from obligato.languages.csp.engine.assertions import Report, search_for_errors
from obligato.languages.csp.engine.endings import RunTimeError
from obligato.languages.csp.semantics.lowering import program_for
from obligato.languages.csp.semantics.process_trees import Process
from obligato.languages.csp.semantics.program import Context, Implication, KeywordAssertion, Reaches, Refines
from obligato.languages.csp.syntax import ast
from obligato.syntax.trees import Node

_MOST_STEPS_NAMED = 12
_DEAD_TRIGGERS = {
    Context.EVERYWHERE: "the trigger of '{}' never happens, so it holds for no reason",
    Context.AT_THE_START: (
        "'{}' holds for no reason: without '[]' around it, it is tested only at the start, where its trigger is false"
    ),
    Context.SOMEWHERE: "'{}' holds for no reason: its trigger is false wherever the assertion needs it to hold",
}


@dataclass
class _Explored:
    """This is a process that some assertions are about."""

    reference: Node
    checks: list[AssertionCheck] = field(default_factory=list)


def sanity_checks_of(model: Model) -> Iterator[SanityCheck]:
    checks = [check for check in model.checks if not check.foreign]
    jobs: dict[Job, list[AssertionCheck]] = defaultdict(list)
    for check in checks:
        jobs[check.job].append(check)
    exhaustive_jobs = {
        own[0].assertion.process: job for job, own in jobs.items() if any(map(_passes_only_if_complete, own))
    }
    yield from _checks_of_processes(model, checks, exhaustive_jobs)
    exhaustive = set(exhaustive_jobs.values())
    for job, own in jobs.items():
        if job not in exhaustive:
            question = f"whether the search for {own[0].name} meets an error"
            pick = partial(_errors_in_search, model, own[0])
            yield _sanity_check(SanityCheckKind.RUN_TIME_ERROR, own, question, job.task, pick)
    for check in checks:
        question = f"whether {check.name} holds for no reason"
        yield _sanity_check(SanityCheckKind.VACUITY, [check], question, check.job.task, partial(_vacuity, model, check))


def _checks_of_processes(
    model: Model, checks: Sequence[AssertionCheck], exhaustive_jobs: Mapping[Process, Job]
) -> Iterator[SanityCheck]:
    """Yield the sanity checks that need every state of a process. They reuse a job that visits those, if any does."""
    processes: dict[Process, _Explored] = {}
    for check in checks:
        processes.setdefault(check.assertion.process, _Explored(check.node.process)).checks.append(check)
        if isinstance(check.assertion, Refines) and isinstance(check.node.claim, ast.Refines):
            processes.setdefault(
                check.assertion.specification, _Explored(check.node.claim.specification)
            ).checks.append(check)
    users: dict[str, list[Process]] = defaultdict(list)
    for process in processes:
        for name in model.scope.program.definitions_for(process):
            users[name].append(process)
    for process, explored in processes.items():
        task = exhaustive_jobs[process].task if process in exhaustive_jobs else _error_search(model, process)
        title, own = _spelt(model, explored.reference.location), explored.checks
        pick = partial(_errors_in_process, model, own[0])
        yield _sanity_check(SanityCheckKind.RUN_TIME_ERROR, own, f"whether a run of {title} meets an error", task, pick)
        if model.project.options.smoke and model.root in model.project.given:
            pick = partial(_idle_events, model, [name for name in users if users[name] == [process]])
            yield _sanity_check(SanityCheckKind.DEAD_CODE, own, f"whether every event happens in {title}", task, pick)


def _passes_only_if_complete(check: AssertionCheck) -> bool:
    """Return whether the check's own search visits every state of its process when the check passes."""
    if isinstance(check.assertion, Reaches):
        return check.expected_invalid or check.assertion.optimum is not None
    return isinstance(check.assertion, KeywordAssertion) and not check.expected_invalid


def _error_search(model: Model, process: Process) -> Task[Report]:
    packed = pickle.dumps((program_for(model.scope, process), process, model.project.options.memory << 20))
    return Task(digest(b"errors" + packed), partial(search_for_errors, packed))


def _sanity_check(
    kind: SanityCheckKind,
    checks: Sequence[AssertionCheck],
    question: str,
    task: Task[Report],
    pick: Callable[[Report], SanityResult],
) -> SanityCheck:
    first = checks[0]
    return SanityCheck(kind, first.component, first.location, question, task.picking(pick), _problems_in, checks=checks)


def _problems_in(finding: Finding) -> Sequence[Problem]:
    return finding.problems


def _reported(problems: Sequence[Problem]) -> Finding:
    return Finding(problems[0].message, problems=problems)


def _spelt(model: Model, place: Location) -> str:
    return shortened(without_comments(model.project.sources[place.path][place.span]))


def _incomplete(report: Report) -> Undecided:
    if report.errors:
        return Undecided("the search met an error")
    return Undecided(f"the search stopped after {report.states:,} states")


def _errors_in_process(model: Model, check: AssertionCheck, report: Report) -> SanityResult:
    if report.errors:
        return _reported([_error_problem(model, check, error) for error in report.errors])
    return _incomplete(report) if report.happened is None else Clear(f"{report.states:,} states")


def _errors_in_search(model: Model, check: AssertionCheck, report: Report) -> SanityResult:
    if report.errors:
        return _reported([_error_problem(model, check, error) for error in report.errors])
    return _incomplete(report) if any(verdict.is_open for verdict in report.verdicts) else Clear()


def _error_problem(model: Model, check: AssertionCheck, error: RunTimeError) -> Problem:
    message = error.message
    if error.trace:
        message += f", after {' → '.join(step.name for step in error.trace.trace[-_MOST_STEPS_NAMED:])}"
    place = check.locate(error.site) or check.location
    notes = () if place.path in model.project.given else (Note(place, "it happens here"),)
    return Problem(Code.RUN_TIME, model.shown_at(place) or check.location, message, related=notes)


def _idle_events(model: Model, definitions: Sequence[str], report: Report) -> SanityResult:
    """Report the events that never happen in the definitions, which are those that only this process runs."""
    if report.happened is None:
        return _incomplete(report)
    problems = [
        Problem(Code.UNREACHABLE, place, f"{name} never happens", Severity.INFORMATION, unnecessary=True)
        for owner in definitions
        for name, place in model.scope.events.get(owner, ())
        if name not in report.happened and place.path in model.project.given
    ]
    return _reported(problems) if problems else Clear()


def _vacuity(model: Model, check: AssertionCheck, report: Report) -> SanityResult:
    def warning(code: Code, message: str) -> Finding:
        return _reported([Problem(code, check.location, message, Severity.WARNING, check.related)])

    verdict = report.verdicts[check.index]
    if verdict.is_open:
        return Undecided("the assertion is not decided")
    if not is_met(check, verdict):
        return Clear("the assertion does not pass")
    result = report.vacuities[check.index]
    match result:
        case vacuity.Meaningful():
            return Clear()
        case vacuity.Trivial():
            truth = "true" if verdict.holds else "false"
            return warning(Code.TAUTOLOGY, f"this assertion is {truth} of every model, so it says nothing of this one")
        case vacuity.DeadTriggers():
            return _reported([_dead_trigger(model, check, implication) for implication in result.implications])
        case vacuity.SpecificationDiverges():
            message = "the specification can take hidden steps for ever from its start, so it allows everything"
            return warning(Code.VACUOUS_PROPERTY, message)
        case vacuity.NoEventHappens():
            return warning(Code.VACUOUS_PROPERTY, f"{check.heading} does no visible event, so it refines everything")
        case vacuity.NothingHappens():
            message = f"{check.heading} does no visible event and changes no variable, so this holds for no reason"
            return warning(Code.VACUOUS_PROPERTY, message)
        case vacuity.NeverAssigned():
            names = listing(result.variables, "or", limit=3)
            return warning(
                Code.VACUOUS_PROPERTY, f"{check.heading} never assigns {names}, so this tests only initial values"
            )
        case vacuity.Unsettled():
            return Undecided(result.reason)
        case _:
            assert_never(result)


def _dead_trigger(model: Model, check: AssertionCheck, implication: Implication) -> Problem:
    place = model.scope.sites[implication.site]
    context = Context.EVERYWHERE if isinstance(check.assertion, Reaches) else implication.context
    message = _DEAD_TRIGGERS[context].format(_spelt(model, place))
    notes = () if check.location.encloses(place) else (Note(place, "the implication"),)
    return Problem(Code.VACUOUS_PROPERTY, check.location, message, Severity.WARNING, notes)
