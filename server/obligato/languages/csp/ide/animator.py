"""Runs of a process that the user steers."""

import pickle
from functools import partial
from hashlib import blake2b

from obligato.core.checks import Check
from obligato.core.simulation import Animator
from obligato.core.source import Location
from obligato.core.verdicts import Step, Verdict
from obligato.languages.csp.checks.analysis import PatAnalysis
from obligato.languages.csp.checks.assertion_check import AssertionCheck
from obligato.languages.csp.engine.simulator import play
from obligato.languages.csp.semantics.lowering import program_for
from obligato.languages.csp.semantics.program import NOWHERE, Tree
from obligato.languages.csp.semantics.scope import Scope


def animator_at(analysis: PatAnalysis, place: Location) -> Animator | None:
    """For the assertion there, or the process if it needs no arguments, or else the first assertion."""
    memory = analysis.project.options.memory
    for model in (model for model in analysis.models if not any(problem.is_error for problem in model.problems)):
        there = [check for check in model.checks if check.location.encloses(place)]
        for node in () if there else model.gathered.declarations:
            if node.kind == "definition" and node.location.encloses(place) and not (node[1] and node[1].children):
                return animator_of(model.scope, node[0].text, ("call", node[0].text, (), NOWHERE), memory)
        for check in there or model.checks:
            return animator_of(model.scope, check.heading, check.assertion.process, memory)
    return None


def animator_for(check: Check, verdict: Verdict) -> Animator | None:
    assert isinstance(check, AssertionCheck)
    return animator_of(check.job.scope, check.heading, check.assertion.process, check.job.project.options.memory)


def animator_of(scope: Scope, title: str, process: Tree, megabytes: int) -> Animator | None:
    def locate(step: Step) -> Location | None:
        return scope.sites[step.site] if step.site >= 0 else None

    program, foreign = program_for(scope, process)
    packed = pickle.dumps((program, process, megabytes << 20))
    return None if foreign else Animator(title, blake2b(packed).hexdigest(), partial(play, packed), locate)
