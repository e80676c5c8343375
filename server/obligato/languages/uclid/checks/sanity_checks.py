"""Plans the sanity checks of a system: for contradictions, for claims that hold for no reason, and for dead code."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar, assert_never

from obligato.core.checks import Check
from obligato.core.codes import Code
from obligato.core.digests import digest
from obligato.core.messages import shortened
from obligato.core.problems import Problem, Severity
from obligato.core.sanity_checks import Clear, Finding, SanityCheck, SanityCheckKind, SanityResult, Undecided
from obligato.core.source import Location, Span
from obligato.core.tasks import Budget, Task
from obligato.languages.uclid.checks.assumptions import assumption_for, axioms_of, is_always_listed
from obligato.languages.uclid.checks.command_check import UclidCheck
from obligato.languages.uclid.checks.further import MacroBodies
from obligato.languages.uclid.checks.jobs import Job
from obligato.languages.uclid.checks.plan import contracts_used_by, loops_run_by, macros_for, reached_by, verified_by
from obligato.languages.uclid.engine import commands, consistency, endless, smoke, vacuity
from obligato.languages.uclid.engine.solving import Contradiction
from obligato.languages.uclid.engine.vacuity import Vacuity
from obligato.languages.uclid.semantics.effects import Callee, is_stateless, reached_from, within
from obligato.languages.uclid.semantics.lowering import Lowered
from obligato.languages.uclid.semantics.program import (
    DEFAULT_DEPTH,
    Assert,
    Assume,
    Claim,
    Command,
    Module,
    Property,
    While,
)
from obligato.languages.uclid.semantics.sites import SiteKind

Result = TypeVar("Result")
_NEVER_SEEN = Undecided(f"it was neither proved impossible, nor met in a run of up to {commands.DEEPEST_SEARCH} steps")


def _task(function: Callable[[bytes, Budget], Result], *arguments: object) -> Task[Result]:
    packed = pickle.dumps(arguments)
    return Task(f"{function.__name__} {digest(packed)}", partial(function, packed))


def contradiction_checks(jobs: Sequence[Job], fallback: Location) -> Iterator[SanityCheck]:
    """Yield the searches for assumptions that cannot hold.

    The jobs are of one system. A finding in a file that is not reported on is shown at `fallback`.
    """
    yield from _axioms(jobs, fallback)
    yield from (_consistency(job, fallback) for job in jobs)
    by_runs: dict[object, list[Job]] = defaultdict(list)
    by_contract: dict[Callee, list[Job]] = defaultdict(list)
    for job in jobs:
        if job.command.kind in ("induction", "auto"):
            by_runs[job.command.macros, job.traces].append(job)
        for callee in contracts_used_by(job.program, job.command):
            if callee.procedure.ensures and not callee.procedure.has_body:
                by_contract[callee].append(job)
    yield from (_later_steps(some, fallback) for some in by_runs.values() if _may_end_a_run(some[0]))
    for callee, users in by_contract.items():
        yield _contract(callee, users, fallback)
        yield from _restrictive_clauses(callee, users[0])
    yield from _endless_loops(jobs, fallback)


def _warning(job: Job, site: int, fallback: Location, message: str) -> Problem:
    places = [job.lowered.sites[site].location] if site >= 0 else []
    at = next((place for place in (*places, job.location) if place.path in job.project.given), fallback)
    return Problem(Code.VACUOUS, at, message, Severity.WARNING)


def _report_for(job: Job, subject: str, fallback: Location) -> Callable[[Finding], Iterator[Problem]]:
    """Return the function that words a contradiction in the job's assumptions."""

    def report(finding: Finding) -> Iterator[Problem]:
        step, site = next(iter(consistency.contradictions_in(finding).values()))
        if site >= 0 and job.lowered.sites[site].kind is SiteKind.PROPERTY:
            site = -1
        if not step and any(axiom.site == site for axiom in job.program.axioms()):
            # Each command finds this too, and the same words make one warning of them all.
            name = job.lowered.sites[site].name
            yield _warning(job, site, fallback, f"{name} cannot hold with what comes before it, so all is vacuous")
            return
        culprit = "this assumption cannot hold with those before it" if site >= 0 else "its assumptions cannot all hold"
        when = "" if job.command.kind == "verify" else f" from step {step} on"
        yield _warning(job, site, fallback, f"{subject} is vacuous{when}: {culprit}")

    return report


def _subject_of(job: Job) -> str:
    return f"each proof about {job.program.main.name}" if job.command.kind == "auto" else job.command.label


def _is_among(jobs: Collection[Job], finding: Finding, check: Check) -> bool:
    return isinstance(check, UclidCheck) and check.job in jobs


def _axioms(jobs: Sequence[Job], fallback: Location) -> Iterator[SanityCheck]:
    job = max(jobs, key=lambda job: job.traces)
    axioms = [axiom for axiom in job.program.axioms() if axiom.traces <= job.traces]
    if not axioms:
        return
    name, trusted = job.program.main.name, [axiom for axiom in axioms if not is_always_listed(job.lowered, axiom)]
    yield SanityCheck(
        SanityCheckKind.AXIOMS,
        name,
        job.lowered.sites[axioms[0].site].location,
        f"whether the axioms of {name} can hold",
        _task(consistency.axioms_can_hold, job.program, job.traces),
        _report_for(job, _subject_of(job), fallback),
        partial(_is_among, [other for other in jobs if axioms_of(other) == axioms]),
        [assumption_for(job, axiom, ", which was not shown to be satisfiable") for axiom in trusted],
    )


def _consistency(job: Job, fallback: Location) -> SanityCheck:
    def pick(report: commands.Report) -> SanityResult:
        if report.contradictions:
            return consistency.finding_of(report.contradictions)
        return Clear() if report.is_consistent else consistency.NO_ANSWER

    def makes_vacuous(finding: Finding, check: Check) -> bool:
        if not isinstance(check, UclidCheck) or check.job is not job:
            return False
        contradiction: Contradiction | None = consistency.contradictions_in(finding).get(check.slot.phase)
        return contradiction is not None and (
            check.slot.phase in ("beyond", "verify") or check.step >= contradiction.step
        )

    name = job.program.main.name
    question = f"whether the assumptions of {name if job.command.kind == 'auto' else job.command.label} can hold"
    report = _report_for(job, _subject_of(job), fallback)
    return SanityCheck(
        SanityCheckKind.CONSISTENCY, name, job.location, question, job.task.picking(pick), report, makes_vacuous
    )


def _may_end_a_run(job: Job) -> bool:
    """Return whether an assumption may leave a run with no next step.

    A contract that is verified can end no run that its body does not.
    """
    program, macros = job.program, macros_for(job.program, job.command)
    for statement, _, callee in reached_from([((), program.main.next)], program.main, macros, lambda _: True):
        if isinstance(statement, Assume | While):
            return True
        if callee and callee.procedure.ensures and not callee.procedure.inline and not callee.procedure.has_body:
            return True
    return not all(is_stateless(axiom.condition) for axiom in axioms_of(job))


def _later_steps(jobs: Sequence[Job], fallback: Location) -> SanityCheck:
    job, name = jobs[0], jobs[0].program.main.name
    return SanityCheck(
        SanityCheckKind.CONSISTENCY,
        name,
        job.location,
        f"whether the assumptions of {name} can hold at every step",
        _task(consistency.runs_go_on, job.program, job.command),
        _report_for(job, _subject_of(job), fallback),
        partial(_is_among, jobs),
    )


def _contract(callee: Callee, users: Sequence[Job], fallback: Location) -> SanityCheck:
    job, (instances, procedure) = users[0], callee

    def report(finding: Finding) -> Iterator[Problem]:
        site = next(iter(consistency.contradictions_in(finding).values())).site
        message = f"no call of {procedure.name} can meet this, so all that follows a call is vacuous"
        yield _warning(job, site, fallback, f"{message}: is 'modifies' complete?")

    command = Command("verify", "", -1, procedure=procedure.name, instances=instances)
    return SanityCheck(
        SanityCheckKind.CONSISTENCY,
        job.program.main.name,
        job.lowered.sites[procedure.site].location,
        f"whether the contract of {procedure.name} can be met",
        _task(consistency.contract_can_be_met, job.program, command),
        report,
        partial(_is_among, users),
    )


def _restrictive_clauses(callee: Callee, job: Job) -> Iterator[SanityCheck]:
    instances, procedure = callee
    command = Command("verify", "", -1, procedure=procedure.name, instances=instances)
    task = _task(vacuity.restrictive_clauses, job.program, command)
    message = f"{procedure.name} cannot make this true, so it only rules out calls: is 'modifies' complete?"
    question = f"whether a postcondition of {procedure.name} only rules out calls"
    for claim in procedure.ensures:
        place = job.lowered.sites[claim.site].location
        if place.path in job.project.given:
            problem = Problem(Code.RESTRICTIVE_CONTRACT, place, message, Severity.WARNING)
            yield _vacuity_check(job.program.main.name, question, task, [claim.site], problem, consistency.NO_ANSWER)


def _endless_loops(jobs: Sequence[Job], fallback: Location) -> Iterator[SanityCheck]:
    """Yield a sanity check for each loop. The commands that run the same code share them."""
    by_code: dict[Command, list[Job]] = defaultdict(list)
    for job in jobs:
        command = job.command
        code = Command("bmc", "", -1, procedure=command.procedure, macros=command.macros, instances=command.instances)
        by_code[replace(code, kind="verify") if command.kind == "verify" else code].append(job)
    message = "no round that its invariants allow can end this loop, so all that follows it is vacuous"
    for command, users in by_code.items():
        job = users[0]
        if not (loops := loops_run_by(job.program, command)):
            continue
        task = _task(endless.endless_loops, job.program, command)
        for site in (loop.exit_site for loop in loops):
            problem = replace(_warning(job, site, fallback, message), code=Code.ENDLESS_LOOP)
            question = f"whether the loop on {shortened(job.text_at(job.lowered.sites[site].location))} can end"
            sanity_check = _vacuity_check(job.program.main.name, question, task, [site], problem, consistency.NO_ANSWER)
            yield replace(sanity_check, kind=SanityCheckKind.CONSISTENCY, makes_vacuous=partial(_is_among, users))


def identical_trace_checks(jobs: Sequence[Job], given: Collection[str]) -> Iterator[SanityCheck]:
    """Yield a sanity check for each hyperinvariant of the given files. The jobs are of one system."""
    program, lowered = jobs[0].program, jobs[0].lowered
    groups: dict[tuple[MacroBodies, int], dict[int, Property]] = defaultdict(dict)
    for job in jobs:
        for stated in job.command.checked:
            if stated.claim.traces > 1 and lowered.sites[stated.claim.site].location.path in given:
                groups[job.command.macros, stated.claim.traces][stated.claim.site] = stated
    for (macros, _), by_site in groups.items():
        command = Command("bmc", "", -1, checked=tuple(by_site.values()), macros=macros)
        task = _task(vacuity.identical_traces, program, command)
        for index in by_site:
            site = lowered.sites[index]
            message = f"the traces of {site.name} never differ in any variable or input, and they share each 'const'"
            problem = Problem(Code.VACUOUS_PROPERTY, site.location, message, Severity.WARNING)
            question = f"whether the traces of {site.name} can differ"
            yield _vacuity_check(program.main.name, question, task, [index], problem, _NEVER_SEEN)


def tautology_checks(lowered: Lowered, wanted: set[Location]) -> Iterator[SanityCheck]:
    """Yield a sanity check for each claim of the model at a wanted place, and take that place out of `wanted`."""
    for name, scope in lowered.scopes.items():
        claims = [claim for claim in _claims_of(scope.module) if lowered.sites[claim.site].location in wanted]
        if not claims:
            continue
        task = _task(vacuity.tautologies, scope.module, claims)
        for claim in claims:
            site = lowered.sites[claim.site]
            wanted.discard(site.location)
            message = f"{_title_of(lowered, claim)} is true in every state, whatever the model does"
            problem = Problem(Code.TAUTOLOGY, site.location, message, Severity.WARNING)
            question = f"whether {_title_of(lowered, claim)} is a tautology"
            yield _vacuity_check(name, question, task, [claim.site], problem, consistency.NO_ANSWER)


def _claims_of(module: Module) -> list[Claim]:
    procedures = module.procedures.values()
    blocks = [module.init, module.next, *module.macros.values(), *(procedure.body for procedure in procedures)]
    claims = [stated.claim for stated in module.properties]
    claims += [claim for procedure in procedures for claim in procedure.ensures]
    return claims + [one.claim for block in blocks for one in within(block, {}) if isinstance(one, Assert)]


def _title_of(lowered: Lowered, claim: Claim) -> str:
    site = lowered.sites[claim.site]
    if site.kind is SiteKind.PROPERTY:
        return site.name
    return f"a {site.name} of {site.owner}" if site.owner else f"an {site.name}"


def trigger_checks(jobs: Sequence[Job], wanted: set[Location]) -> Iterator[SanityCheck]:
    """Yield a sanity check for each property and postcondition with an implication. The jobs are of one system."""
    program, lowered = jobs[0].program, jobs[0].lowered

    def is_wanted(claim: Claim) -> bool:
        return lowered.sites[claim.site].location in wanted and bool(vacuity.triggers_of(claim.condition))

    questions: list[tuple[Command, list[Claim]]] = []
    properties: dict[tuple[MacroBodies, int], dict[int, Property]] = defaultdict(dict)
    callees: dict[Callee, Command] = {}
    for job in jobs:
        command = job.command
        for stated in command.checked:
            if is_wanted(stated.claim):
                properties[command.macros, stated.claim.traces][stated.claim.site] = stated
        run = [one.callee for one in reached_by(program, command) if one.callee and one.callee.procedure.inline]
        if command.procedure:
            run.insert(0, verified_by(program, command))
        for instances, procedure in run:
            proof = Command("verify", "", -1, procedure=procedure.name, macros=command.macros, instances=instances)
            callees.setdefault(Callee(instances, procedure), proof)
    for (macros, _), by_site in properties.items():
        checked = tuple(by_site.values())
        questions.append((Command("bmc", "", -1, checked=checked, macros=macros), [one.claim for one in checked]))
    questions += [(proof, list(filter(is_wanted, callee.procedure.ensures))) for callee, proof in callees.items()]
    at: dict[Location, list[tuple[Command, Claim]]] = defaultdict(list)
    for command, claims in questions:
        for claim in claims:
            at[lowered.sites[claim.site].location].append((command, claim))
    if not at:
        return
    task = _task(vacuity.dead_triggers, program, [command for command, claims in questions if claims])
    for location, pairs in at.items():
        wanted.discard(location)
        title = _title_of(lowered, pairs[0][1])
        message = f"the condition of an implication in {title} never holds, so that implication says nothing"
        problem = Problem(Code.VACUOUS_PROPERTY, location, message, Severity.WARNING)
        question = f"whether the condition of each implication in {title} can hold"
        yield _vacuity_check(
            program.main.name, question, task, [claim.site for _, claim in pairs], problem, _NEVER_SEEN
        )


def _vacuity_check(
    component: str,
    question: str,
    task: Task[dict[int, Vacuity]],
    sites: Sequence[int],
    problem: Problem,
    undecided: Undecided,
) -> SanityCheck:
    """Return the sanity check of one claim, whose sites are in several instances.

    The claim says something if it does in any of them.
    """

    def pick(results: Mapping[int, Vacuity]) -> SanityResult:
        match result := vacuity.least(results[site] for site in sites):
            case Vacuity.FOUND:
                return Finding(problem.message)
            case Vacuity.ABSENT:
                return Clear()
            case Vacuity.UNDECIDED:
                return undecided
            case _:
                assert_never(result)

    return SanityCheck(
        SanityCheckKind.VACUITY, component, problem.location, question, task.picking(pick), lambda _: [problem]
    )


def smoke_test(lowered: Lowered, given: Collection[str]) -> SanityCheck:
    """Return the search for code that no run reaches."""
    wanted = [command for command in lowered.commands if command.kind == "verify"]
    if runs := [command for command in lowered.commands if command.kind != "verify"]:
        deepest = max(runs, key=lambda command: command.depth)
        wanted.append(replace(deepest, depth=max(deepest.depth, DEFAULT_DEPTH), checked=(), assumed=()))
    jobs = [pickle.dumps((lowered.program, command)) for command in wanted]

    def report(finding: Finding) -> Iterator[Problem]:
        sites = {lowered.sites[int(index)]: text for index, text in finding.details.items()}
        dead = {site.shadow or site.location: text for site, text in sites.items()}
        for place, text in dead.items():
            around = (said for other, said in dead.items() if other != place and other.encloses(place))
            repeated = any(said in (text, smoke.PROVED) for said in around)
            if place.path in given and place.span.start < place.span.end and not repeated:
                yield Problem(Code.UNREACHABLE, place, text, Severity.INFORMATION, unnecessary=True)

    task = Task(digest(b"".join([b"smoke", *jobs])), partial(smoke.unreached, jobs))
    assert lowered.program
    name, start = lowered.program.main.name, Location(lowered.model.files[-1], Span(0, 0))
    return SanityCheck(
        SanityCheckKind.DEAD_CODE, name, start, f"whether runs reach all the code of {name}", task, report
    )
