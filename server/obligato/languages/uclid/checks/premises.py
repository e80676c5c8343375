"""Turns the sites that the engine has assumed into the checks that must establish them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from obligato.core.checks import Check, Premise
from obligato.core.verdicts import Status, Verdict
from obligato.languages.uclid.checks.command_check import UclidCheck
from obligato.languages.uclid.checks.further import macros_that_matter, proves_for
from obligato.languages.uclid.checks.jobs import Job
from obligato.languages.uclid.checks.plan import contracts_used_by, supports_of, verified_by
from obligato.languages.uclid.checks.systems import System
from obligato.languages.uclid.semantics.effects import Callee
from obligato.languages.uclid.semantics.sites import SiteKind

_NEVER_ESTABLISHED = Premise((), has_errors=True)


def _proofs_of_contract(system: System, user: Job, callee: Callee) -> list[Job]:
    """Return the commands that verify the procedure in the same instance, and with the same macros, as the user."""
    program = system.program
    macros = macros_that_matter(program, callee, user.command.macros)
    return [
        job
        for job in system.jobs
        if job.command.kind == "verify"
        and verified_by(program, job.command) == callee
        and macros_that_matter(program, callee, job.command.macros) == macros
    ]


class Premises:
    def __init__(self, systems: Sequence[System], checks: Iterable[UclidCheck]) -> None:
        self._system_of = {job: system for system in systems for job in system.jobs}
        self._checks: dict[tuple[Job, int], list[UclidCheck]] = defaultdict(list)
        for check in checks:
            self._checks[check.job, check.slot.site].append(check)
        self._contracts: dict[Job, list[Callee]] = {}
        self._whole: dict[tuple[Job, int], Premise] = {}
        self._by_step: dict[tuple[Job, int], list[Premise]] = {}

    def of(self, check: UclidCheck, verdict: Verdict) -> list[Premise]:
        """Return what must be established for the verdict of the check to count."""
        job, premises = check.job, []
        for site in sorted(verdict.assumed):
            if verdict.status is Status.BOUNDED and (job, site) in self._checks:
                premises.append(self._up_to(job, site, check.step))
            else:
                premises.append(self._at_all_steps(job, site))
        return premises

    def with_all_that_they_may_rest_on(self, checks: Iterable[UclidCheck]) -> set[Check]:
        """Return the checks and all that they may rest on.

        This needs no verdicts, so it takes in all that the commands of the checks can assume.
        """
        pending = list(checks)
        included = set[Check](pending)
        seen: set[Job] = set()
        for check in pending:
            job = check.job
            if job in seen:
                continue
            seen.add(job)
            claims = [*supports_of(job.program, job.command), *(stated.claim for stated in job.command.assumed)]
            claims += [claim for callee in self._contracts_of(job) for claim in callee.procedure.ensures]
            for claim in claims:
                new = [other for other in self._at_all_steps(job, claim.site).checks if other not in included]
                pending += (other for other in new if isinstance(other, UclidCheck))
                included.update(new)
        return included

    def _contracts_of(self, job: Job) -> list[Callee]:
        if job not in self._contracts:
            self._contracts[job] = contracts_used_by(job.program, job.command)
        return self._contracts[job]

    def _up_to(self, job: Job, site: int, step: int) -> Premise:
        """Return the checks of the site up to the step.

        A claim about the first steps rests only on the checks of those steps.
        """
        if (job, site) not in self._by_step:
            at_step = defaultdict(list)
            for check in self._checks[job, site]:
                if check.slot.phase in ("run", "base"):
                    at_step[check.step].append(check)
            chain = self._by_step[job, site] = []
            for number in range(job.command.depth + 1):
                chain.append(Premise(at_step[number], chain[-1:]))
        return self._by_step[job, site][step]

    def _at_all_steps(self, job: Job, site: int) -> Premise:
        if (job, site) not in self._whole:
            self._whole[job, site] = self._establishing(job, site)
        return self._whole[job, site]

    def _establishing(self, job: Job, site: int) -> Premise:
        """Return the checks that establish the claim at the site.

        What the user has accepted needs no check. Anything else that has none is never established.
        """
        system, command = self._system_of[job], job.command
        if (job, site) in self._checks:
            return Premise(self._checks[job, site])
        match job.lowered.sites[site].kind:
            case SiteKind.AXIOM | SiteKind.ASSUMPTION:
                return Premise(())
            case SiteKind.PRECONDITION if command.kind == "verify":
                if any(claim.site == site for claim in verified_by(job.program, command).procedure.requires):
                    return Premise(())
            case SiteKind.POSTCONDITION:
                return self._from_contracts(job, site)
            case SiteKind.PROPERTY:
                stated = next(stated for stated in command.assumed if stated.claim.site == site)
                provers = [other for other in system.jobs if proves_for(job.program, other.command, stated, command)]
                if provers:
                    best = max(provers, key=lambda other: (not other.command.is_further, other.command.depth))
                    return Premise(self._checks[best, site])
        return _NEVER_ESTABLISHED

    def _from_contracts(self, job: Job, site: int) -> Premise:
        """Return the proofs of a postcondition, for each procedure through which the command assumes it."""
        callees = [one for one in self._contracts_of(job) if any(c.site == site for c in one.procedure.ensures)]
        checks: list[UclidCheck] = []
        for callee in callees:
            proofs = _proofs_of_contract(self._system_of[job], job, callee)
            own = [check for proof in proofs for check in self._checks.get((proof, site), ())]
            if not own and callee.procedure.has_body:
                return _NEVER_ESTABLISHED
            checks += own
        return Premise(checks) if callees else _NEVER_ESTABLISHED
