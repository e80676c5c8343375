"""Lists what a run takes on trust, for the report's "Assumed": axioms, `assume`s, preconditions and contracts.

It also says which claims are accounted for, so that `unchecked.py` can fail the others. A job is one command on one
model, and `given` are the paths of the files that the user named.
"""

from collections.abc import Collection, Iterator, Sequence

from obligato.core.assumptions import Assumption, AssumptionKind
from obligato.core.codes import Code
from obligato.core.messages import shortened
from obligato.core.problems import Problem, Severity
from obligato.core.source import Location
from obligato.languages.uclid.checks.jobs import Job
from obligato.languages.uclid.checks.plan import contracts_used_by, statements_of, verified_by
from obligato.languages.uclid.checks.systems import System
from obligato.languages.uclid.semantics.effects import is_stateless
from obligato.languages.uclid.semantics.lowering import Lowered
from obligato.languages.uclid.semantics.program import Assume, Claim, Procedure
from obligato.languages.uclid.semantics.sites import SiteKind


def axioms_of(job: Job) -> list[Claim]:
    """Return the axioms that the command assumes. `verify` starts in any state, so it takes none about variables."""
    axioms = (axiom for axiom in job.program.axioms() if axiom.traces <= job.traces)
    return [axiom for axiom in axioms if job.command.kind != "verify" or is_stateless(axiom.condition)]


def is_always_listed(lowered: Lowered, axiom: Claim) -> bool:
    """Return whether the axiom is reported as assumed even once it is shown to be satisfiable.

    An axiom that reads a variable rules out runs, as an `assume` does, however satisfiable it is.
    """
    return lowered.sites[axiom.site].kind is SiteKind.ASSUMPTION or not is_stateless(axiom.condition)


def assumption_for(job: Job, claim: Claim, remark: str = "") -> Assumption:
    """Return the entry for an axiom, an `assume` or a precondition."""
    site = job.lowered.sites[claim.site]
    kind = AssumptionKind.AXIOM if site.kind is SiteKind.AXIOM else AssumptionKind.ASSUME
    name = f"{site.name} of {site.owner}" if site.owner else site.name
    text = shortened(job.text_at(site.location).removeprefix("assume ").removesuffix(";"))
    return Assumption(kind, name, site.location, f"{name}{remark}: {text}")


def assumptions_of(jobs: Sequence[Job], models: Sequence[Lowered], given: Collection[str]) -> list[Assumption]:
    """Return all that the user has accepted without a check, in the order of the text."""
    assumptions: list[Assumption] = []
    checked = _places_checked_by(jobs)
    for job in jobs:
        program, command, sites = job.program, job.command, job.lowered.sites
        claims = [axiom for axiom in axioms_of(job) if is_always_listed(job.lowered, axiom)]
        statements = statements_of(program, command)
        claims += [one.claim for one, _ in statements if isinstance(one, Assume) and one.claim.traces <= job.traces]
        assumptions += [assumption_for(job, claim) for claim in claims]
        if command.kind == "verify":
            requires = verified_by(program, command).procedure.requires
            unchecked = (claim for claim in requires if sites[claim.site].location not in checked)
            assumptions += [assumption_for(job, claim, ", which no caller is checked against") for claim in unchecked]
    assumptions += _contracts_with_no_body(jobs, models, given, checked)
    return sorted(dict.fromkeys(assumptions), key=lambda assumption: assumption.location)


def _contracts_with_no_body(
    jobs: Sequence[Job], models: Sequence[Lowered], given: Collection[str], checked: Collection[Location]
) -> Iterator[Assumption]:
    """Yield such a contract if a command uses it or a given file states it."""
    procedures = [(job.lowered, used.procedure) for job in jobs for used in contracts_used_by(job.program, job.command)]
    for lowered, procedure in _procedures_of(models):
        if lowered.sites[procedure.site].location.path in given:
            procedures.append((lowered, procedure))
    for lowered, procedure in procedures:
        if procedure.inline or procedure.has_body:
            continue
        # The user may ask to `verify` even an empty procedure. Its contract is then checked, and not assumed.
        if procedure.ensures and all(lowered.sites[claim.site].location in checked for claim in procedure.ensures):
            continue
        description = f"the contract of {procedure.name}, which has no body"
        yield Assumption(AssumptionKind.CONTRACT, procedure.name, lowered.sites[procedure.site].location, description)


def places_met_by(systems: Sequence[System], models: Sequence[Lowered]) -> set[Location]:
    """Return the places of the claims that some command checks, or that are part of a contract with no body."""
    met = _places_checked_by([job for system in systems for job in system.jobs])
    # An instance's property needs no check of its own if the main module states the same.
    met |= {system.lowered.sites[site].location for system in systems for site in system.restated}
    for lowered, procedure in _procedures_of(models):
        if not procedure.inline and not procedure.has_body:
            met |= {lowered.sites[claim.site].location for claim in procedure.ensures}
    return met


def idle_hyperaxioms(systems: Sequence[System], models: Sequence[Lowered], given: Collection[str]) -> Iterator[Problem]:
    """Warn of each hyperaxiom that no command uses, whether the user's or one that Obligato adds."""
    jobs = [job for system in systems for job in system.jobs]
    used = {job.lowered.sites[axiom.site].location for job in jobs for axiom in axioms_of(job) if axiom.copies}
    for lowered in (lowered for lowered in models if lowered.program):
        axioms = (axiom for scope in lowered.scopes.values() for axiom in scope.module.axioms)
        for place in (lowered.sites[axiom.site].location for axiom in axioms if axiom.copies):
            if place.path in given and place not in used:
                message = "no hyperinvariant compares as many traces as this, so it has no effect"
                yield Problem(Code.IGNORED, place, message, Severity.WARNING)


def _places_checked_by(jobs: Sequence[Job]) -> set[Location]:
    return {job.lowered.sites[site].location for job in jobs for site in job.sites}


def _procedures_of(models: Sequence[Lowered]) -> Iterator[tuple[Lowered, Procedure]]:
    for lowered in models:
        if lowered.program:
            for scope in lowered.scopes.values():
                yield from ((lowered, procedure) for procedure in scope.module.procedures.values())
