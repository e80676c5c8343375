"""Makes the animators with which the user runs a machine step by step."""

from functools import partial

from obligato.core.digests import digest_of_parts
from obligato.core.simulation import Animator
from obligato.core.source import Location
from obligato.core.verdicts import Verdict
from obligato.languages.eventb.checks.analysis import EventBAnalysis
from obligato.languages.eventb.checks.obligation_check import ObligationCheck
from obligato.languages.eventb.engine.explore.simulator import play
from obligato.languages.eventb.engine.explore.system import System
from obligato.languages.eventb.semantics.typed import Machine


def animator_at(analysis: EventBAnalysis, place: Location) -> Animator | None:
    """Return an animator for the machine at the place, or else for the last of the analysis."""
    machines = [machine for machine in analysis.machines if machine.syntax.extent.encloses(place)] or analysis.machines
    return _animator_of(machines[-1], analysis.system(machines[-1])) if machines else None


def animator_for(check: ObligationCheck, verdict: Verdict) -> Animator | None:
    """Return an animator for the machine that the check is about, or None if it is about a context."""
    machine = check.obligation.component
    return _animator_of(machine, check.system(machine)) if isinstance(machine, Machine) else None


def _animator_of(machine: Machine, system: System | None) -> Animator | None:
    locations = {event.name: event.location for event in machine.events}
    if not system:
        return None
    return Animator(
        machine.name,
        system.key,
        partial(play, system),
        lambda step: locations.get(step.name),
        constants_key=_constants_key(system),
    )


def _constants_key(system: System) -> str:
    """Return a hash of the axioms, and of the types that name the carrier sets in use."""
    names = [*system.variables, *(parameter for event in system.events for parameter in event.parameters)]
    return digest_of_parts([*(axiom.key for axiom in system.axioms), *sorted({str(name.type) for name in names})])
