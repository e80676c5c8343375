"""Starts the simulation of a main module, in which the user chooses each step."""

import json
import pickle
from functools import partial

from obligato.core.checks import Check
from obligato.core.digests import digest
from obligato.core.simulation import Animator
from obligato.core.source import Location, Span
from obligato.core.verdicts import Step, Verdict
from obligato.languages.uclid.checks.analysis import UclidAnalysis
from obligato.languages.uclid.checks.command_check import UclidCheck
from obligato.languages.uclid.engine.simulator import play
from obligato.languages.uclid.semantics.lowering import Lowered
from obligato.languages.uclid.semantics.program import Command, Program


def animator_at(analysis: UclidAnalysis, place: Location) -> Animator | None:
    """Return the simulation, from its initial states, of the model that holds the place."""
    lowered = next((one for one in analysis.lowered if one.program and place.path in one.model.files), None)
    return _animator_of(lowered, lowered.program, Command("bmc", "", 0), True) if lowered and lowered.program else None


def animator_for(check: Check, verdict: Verdict) -> Animator | None:
    """Return the simulation that goes on from a check's trace. A procedure's trace has no step after its exit."""
    if not isinstance(check, UclidCheck):
        return None
    is_real = check.slot.phase != "step" or bool(verdict.triage and verdict.triage.counterexample)
    job = check.job
    return None if job.command.kind == "verify" else _animator_of(job.lowered, job.program, job.command, is_real)


def _animator_of(lowered: Lowered, program: Program, command: Command, initialised: bool) -> Animator:
    name, packed = program.main.name, pickle.dumps((program, command))
    blocks = {node.kind: node for node in reversed(lowered.scopes[name].declarations)}

    def locate(step: Step) -> Location | None:
        if step.name == "step 0" and not initialised:
            return None
        keyword = "init" if step.name == "step 0" else "next"
        node = blocks.get(keyword)
        return Location(node.path, Span(node.start, node.start + len(keyword))) if node else None

    def choice_for(step: Step) -> str:
        return json.dumps(dict(step.values))

    return Animator(name, f"{digest(packed)} {initialised}", partial(play, packed, initialised), locate, choice_for)
