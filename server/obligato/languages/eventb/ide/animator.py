"""Runs of a machine that the user steers."""

from functools import partial

from obligato.core.checks import Check
from obligato.core.simulation import Animator
from obligato.core.source import Location
from obligato.core.verdicts import Verdict
from obligato.languages.eventb.checks.analysis import EventBAnalysis
from obligato.languages.eventb.checks.obligation_check import ObligationCheck
from obligato.languages.eventb.engine.explore.simulator import play
from obligato.languages.eventb.engine.explore.system import System
from obligato.languages.eventb.semantics.typed import Machine


def animator_at(analysis: EventBAnalysis, place: Location) -> Animator | None:
    """For the machine there, or else the file's last."""
    machines = [machine for machine in analysis.machines if machine.syntax.extent.encloses(place)] or analysis.machines
    return animator_of(machines[-1], analysis.system(machines[-1])) if machines else None


def animator_for(check: Check, verdict: Verdict) -> Animator | None:
    assert isinstance(check, ObligationCheck)
    machine = check.obligation.component
    return animator_of(machine, check.system(machine)) if isinstance(machine, Machine) else None


def animator_of(machine: Machine, system: System | None) -> Animator | None:
    marks = {event.name: event.mark for event in machine.events}
    if not system:
        return None
    return Animator(machine.name, system.key, partial(play, system), lambda step: marks.get(step.name))
