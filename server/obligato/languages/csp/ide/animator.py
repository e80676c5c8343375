"""Chooses the process that the user simulates, and packs it for a worker."""

import pickle
from collections.abc import Iterator, Sequence
from functools import partial

from obligato.core.digests import digest
from obligato.core.simulation import Animator
from obligato.core.source import Location
from obligato.core.verdicts import Step, Verdict
from obligato.languages.csp.checks.analysis import CspAnalysis
from obligato.languages.csp.checks.assertion_check import AssertionCheck
from obligato.languages.csp.checks.model import Model
from obligato.languages.csp.engine.invariants import forbidden_in
from obligato.languages.csp.engine.simulator import Invariant, play
from obligato.languages.csp.semantics.lowering import foreign_name_in, program_for
from obligato.languages.csp.semantics.process_trees import Call, Process
from obligato.languages.csp.semantics.program import Satisfies
from obligato.languages.csp.semantics.scope import Scope
from obligato.languages.csp.semantics.trees import NOWHERE
from obligato.languages.csp.syntax import ast


def animator_at(analysis: CspAnalysis, place: Location) -> Animator | None:
    """Return an animator for the assertion at the place, or for the process there if it needs no arguments.

    Anywhere else, return one for the first assertion.
    """
    memory = analysis.project.options.memory
    for model in analysis.models:
        if model.has_errors:
            continue
        check = next((check for check in model.checks if check.location.encloses(place)), None)
        if not check and (name := _plain_process_at(model, place)):
            return _animator(model.scope, name, Call(name, (), NOWHERE), _checks_of(name, model.checks), memory)
        if not check and model.checks:
            check = model.checks[0]
        if check:
            return _animator(
                model.scope, check.heading, check.assertion.process, _checks_of(check.heading, model.checks), memory
            )
    return None


def _plain_process_at(model: Model, place: Location) -> str | None:
    """Return the name of the process that is defined at the place, if it has no parameters."""
    for node in model.gathered.declarations:
        if isinstance(node, ast.Definition) and node.location.encloses(place) and not node.parameters:
            return node.name.text
    return None


def animator_for(check: AssertionCheck, verdict: Verdict) -> Animator | None:
    return _animator(check.job.scope, check.heading, check.assertion.process, [check], check.job.project.options.memory)


def _checks_of(process: str, checks: Sequence[AssertionCheck]) -> list[AssertionCheck]:
    """Return the assertions about the process that is written so. `P` and `P()` are the same."""

    def plain(text: str) -> str:
        return text.replace(" ", "").removesuffix("()")

    return [check for check in checks if plain(check.heading) == plain(process)]


def _invariants_among(checks: Sequence[AssertionCheck]) -> Iterator[Invariant]:
    for check in checks:
        forbidden = forbidden_in(check.assertion.formula) if isinstance(check.assertion, Satisfies) else None
        if forbidden and not check.foreign:
            yield Invariant(check.goal.partition("|=")[2].strip(), forbidden)


def _animator(
    scope: Scope, title: str, process: Process, checks: Sequence[AssertionCheck], megabytes: int
) -> Animator | None:
    def locate(step: Step) -> Location | None:
        return scope.sites[step.site] if step.site >= 0 else None

    if foreign_name_in(scope, process):
        return None
    invariants = list(_invariants_among(checks))
    program = program_for(scope, process, *(invariant.forbidden for invariant in invariants))
    packed = pickle.dumps((program, process, invariants, megabytes << 20))
    return Animator(title, digest(packed), partial(play, packed), locate)
