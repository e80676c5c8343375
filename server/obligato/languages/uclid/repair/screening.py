"""Tries many rewritings in one solver. They are all written into one text, and a symbolic constant selects one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from obligato.core.codes import Code
from obligato.core.edits import insertion
from obligato.core.project import Project
from obligato.core.source import Location, Span
from obligato.core.tasks import Budget
from obligato.languages.uclid.checks.analysis import UclidAnalysis
from obligato.languages.uclid.checks.command_check import UclidCheck
from obligato.languages.uclid.checks.jobs import Job
from obligato.languages.uclid.engine.execution import OutOfTime
from obligato.languages.uclid.engine.recording import Recording, run_from_anywhere, run_from_start
from obligato.languages.uclid.engine.terms import Term
from obligato.languages.uclid.engine.unrolling import LIVENESS
from obligato.languages.uclid.repair.behaviour import depth_for
from obligato.languages.uclid.semantics.types import INTEGER
from obligato.languages.uclid.syntax import ast
from obligato.repair.functions import AtomicFunction
from obligato.syntax.trees import Node

_SELECTOR = "rewriting__selected__in__"
_BATCH = 150
_MOST_SCORED = 24
_MOST_RETYPINGS = 4


class Candidate(NamedTuple):
    node: Node
    """This is an expression to replace, or a statement to guard."""
    text: str
    call: AtomicFunction
    is_guard: bool = False
    tier: int = 0
    """Candidates of a lower tier are likelier."""


def _schema(check: UclidCheck, candidates: dict[int, Candidate]) -> tuple[Project, dict[int, Location]]:
    """Return the project with all the candidates written in, and the place of each in the new text."""
    project, by_node = check.job.project, defaultdict(list)
    for number, candidate in candidates.items():
        by_node[candidate.node].append(number)
    edits, modules = [], check.job.lowered.modules
    for node, numbers in by_node.items():
        owner = next(m.name.text for m in modules if m.path == node.path and m.start <= node.start < m.end)
        choices = "".join(
            f"if ({_SELECTOR}{owner} == {n}) then /*{n}<*/({candidates[n].text})/*>{n}*/ else " for n in numbers
        )
        if isinstance(node, ast.Assignment | ast.Call | ast.Havoc | ast.If | ast.Step):
            edits += [insertion(node.path, node.start, f"if ({choices}true) {{ "), insertion(node.path, node.end, " }")]
        elif candidates[numbers[0]].is_guard:
            edits += [insertion(node.path, node.start, f"(({choices}true) && ("), insertion(node.path, node.end, "))")]
        else:
            edits += [insertion(node.path, node.start, f"({choices}("), insertion(node.path, node.end, "))")]
    for module in {module.name.text: module for module in modules}.values():
        opening = project.sources[module.path].text.index("{", module.name.end) + 1
        edits.append(insertion(module.path, opening, f" const {_SELECTOR}{module.name.text} : integer;"))
    project, places = project.edited(edits), {}
    for number, candidate in candidates.items():
        text = project.sources[candidate.node.path].text
        places[number] = Location(candidate.node.path, Span(text.find(f"/*{number}<*/"), text.find(f"/*>{number}*/")))
    return project, places


def _typed_schema(check: UclidCheck, candidates: dict[int, Candidate]) -> UclidCheck | None:
    """Return the same check in the new text. Candidates that do not type-check are removed from `candidates`."""
    for _ in range(_MOST_RETYPINGS):
        project, places = _schema(check, candidates)
        analysis = UclidAnalysis(project)
        errors = [
            p.location
            for lowered in analysis.lowered
            for p in lowered.problems
            if p.is_error or p.code is Code.UNSUPPORTED
        ]
        # An operand of the wrong type may be blamed on the choice that follows it.
        faulty = {
            n
            for n, (path, (start, end)) in places.items()
            for at in errors
            if at.path == path and (start <= at.span.start <= end or at.span.start == end + len(f"/*>{n}*/ else "))
        }
        if not faulty:
            return next((other for other in analysis.all_checks if other.identity == check.identity), None)
        for number in faulty:
            del candidates[number]
    return None


def _selecting(recording: Recording, number: int) -> Term:
    """Return the term that selects a candidate. Number 0 selects the text as it was."""
    terms, constants = recording.terms, recording.system.run.constants
    selectors = [term for (_, path), term in constants.items() if path[-1].startswith(_SELECTOR)]
    return terms.all_of(*(terms.equal(selector, terms.literal(INTEGER, number)) for selector in selectors))


def runs_of(job: Job, budget: Budget) -> list[Recording]:
    """Record the runs that the command checks."""
    command = job.command
    if command.kind == "auto":
        depth = depth_for(command)
    else:
        depth = command.depth - 1 if command.kind == "induction" else command.depth
    first = run_from_start(job.program, command, depth, budget, False)
    return [first, run_from_anywhere(job.program, command, budget, False)] if command.kind == "induction" else [first]


def _survivors(check: UclidCheck, numbers: Sequence[int], budget: Budget) -> list[int]:
    """Return the candidates that may repair the check and break no other of its command."""
    kept = list(numbers)
    for run in runs_of(check.job, budget):
        unchanged = _selecting(run, 0)
        watched = [
            term
            for code, term in run.failures.items()
            if code % LIVENESS == check.slot.site or run.is_possible(unchanged, term) is False
        ]
        failure = run.terms.any_of(*watched)
        kept = [number for number in kept if not budget.spent and not run.is_possible(_selecting(run, number), failure)]
    return kept


def _ranked(job: Job, batch: dict[int, Candidate], numbers: Sequence[int], budget: Budget) -> list[int]:
    """Put first the candidates that lose no branch, then the likelier, and of guards, those that keep more runs."""
    if len(numbers) < 2:
        return list(numbers)
    run = run_from_start(job.program, job.command, depth_for(job.command), budget, True)
    steps, values = run.reached(_selecting(run, 0)), run.values(_selecting(run, 0))

    def loss(number: int) -> tuple[bool, int, int]:
        candidate, choice = batch[number], _selecting(run, number)
        kept = run.reached(choice)
        removed = len(steps - kept) + len(values - run.having(values, choice)) if candidate.is_guard else 0
        return not {site for site, _ in steps} <= {site for site, _ in kept}, candidate.tier, removed

    return [*sorted(numbers[:_MOST_SCORED], key=loss), *numbers[_MOST_SCORED:]]


def screened(check: UclidCheck, candidates: Sequence[Candidate], budget: Budget) -> Iterator[AtomicFunction]:
    """Yield the calls of the candidates that may repair the check, the best of each batch first."""
    for start in range(0, len(candidates), _BATCH):
        batch = dict(enumerate(candidates[start : start + _BATCH], 1))
        twin = None if budget.spent else _typed_schema(check, batch)
        if twin:
            with suppress(OutOfTime):
                numbers = _ranked(twin.job, batch, _survivors(twin, list(batch), budget), budget)
                yield from (batch[number].call for number in numbers)
