"""Runs of the main module that the user steers."""

import pickle
from functools import partial
from hashlib import blake2b

from obligato.core.checks import Check
from obligato.core.simulation import Animator
from obligato.core.source import Location, Span
from obligato.core.verdicts import Step, Verdict
from obligato.languages.uclid.checks.analysis import UclidAnalysis
from obligato.languages.uclid.checks.command_check import UclidCheck
from obligato.languages.uclid.engine.simulator import play
from obligato.languages.uclid.semantics.lowering import Lowered
from obligato.languages.uclid.semantics.program import Command, Program


def animator_at(analysis: UclidAnalysis, place: Location) -> Animator | None:
    lowered = next((one for one in analysis.lowered if one.program and place.path in one.model.files), None)
    return animator_of(lowered, lowered.program, Command("bmc", "", 0), True) if lowered and lowered.program else None


def animator_for(check: Check, verdict: Verdict) -> Animator | None:
    """A procedure's trace has no step after its exit."""
    if not isinstance(check, UclidCheck):
        return None
    is_real = check.slot.phase != "step" or bool(verdict.triage and verdict.triage.counterexample)
    job = check.job
    return None if job.command.kind == "verify" else animator_of(job.lowered, job.program, job.command, is_real)


def animator_of(lowered: Lowered, program: Program, command: Command, initialised: bool) -> Animator:
    name, packed = program.main.name, pickle.dumps((program, command))
    blocks = {node.kind: node for node in reversed(lowered.scopes[name].declarations)}

    def locate(step: Step) -> Location | None:
        kind = "next" if step.name != "step 0" else "init" if initialised else ""
        return Location(node.path, Span(node.start, node.start + len(kind))) if (node := blocks.get(kind)) else None

    return Animator(name, f"{blake2b(packed).hexdigest()} {initialised}", partial(play, packed, initialised), locate)
