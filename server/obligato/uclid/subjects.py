"""One status for each property, assertion and clause of a contract."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from obligato.core.checks import Check, Element
from obligato.core.outcomes import Outcomes
from obligato.core.prose import listing
from obligato.core.source import Location, Source
from obligato.core.statuses import DisplayStatus
from obligato.core.subjects import Subject, Summary
from obligato.core.verdicts import Reachability, Status, Verdict
from obligato.uclid.checks import Job, UclidCheck
from obligato.uclid.engine.commands import CONDITIONAL, TO_DEPTH
from obligato.uclid.plan import statements_of
from obligato.uclid.text.parser import parse

Verdicts = Mapping[Check, Verdict]
DECLARATIONS = ("variables", "literal_constant", "type_declaration", "datatype", "function", "instance", "group")
INNER = ("requires", "ensures", "assert", "assume", "assignment", "call", "havoc", "if", "arm", "for", "while")


def elements_of(source: Source, is_checked: bool) -> Iterator[Element]:
    for module in parse(source).modules:
        for node in (module, *module[1].children, *(node for node in module.walk() if node.kind in INNER)):
            names = [name.text for part in (node, *node.of_kind("names")) for name in part.of_kind("NAME")]
            yield Element(
                ", ".join(names), node.location, is_checked, is_declaration=node is module or node.kind in DECLARATIONS
            )


def subjects_of(jobs: Sequence[Job], shown: Sequence[UclidCheck], checks: Sequence[UclidCheck]) -> Iterator[Subject]:
    at: dict[Location, list[UclidCheck]] = defaultdict(list)
    for check in shown:
        at[check.location].append(check)
    for job in jobs:
        for stated in job.program.main.properties:
            if (site := job.lowered.sites[stated.claim.site]).location.path in job.project.given:
                at.setdefault(site.location, [])
    for location, own in sorted(at.items()):
        yield Subject(
            own[0].group if own else "property",
            own[0].component if own else "",
            location,
            own,
            wording=partial(status, own, checks),
        )


def doubts_about(job: Job, checks: Sequence[UclidCheck], verdicts: Verdicts, seen: set[Job]) -> list[str]:
    """What the command assumes, and nothing has proved."""

    def is_proved(check: Check) -> bool:
        return check in verdicts and verdicts[check].status is Status.PROVED

    seen.add(job)
    assumed = [check for check in checks if check.job is job and check.kind in ("loop", "precondition")]
    # When nothing was asked for, the check of the later steps speaks for the first ones too.
    first = [check for check in assumed if check.slot.phase == "run" and job.command.kind == "auto"]
    covered = [check for check in first if check in verdicts and verdicts[check].holds]
    doubts = [f"the {check.group}" for check in assumed if not is_proved(check) and check not in covered]
    for callee in dict.fromkeys(c for _, c in statements_of(job.program, job.command) if c and not c.inline):
        proofs = [
            c
            for c in checks
            if c.job.lowered is job.lowered and c.job.program.main.procedures.get(c.job.command.procedure) is callee
        ]
        if callee.ensures and not (proofs and all(is_proved(c) for c in proofs if c.kind == "postcondition")):
            doubts.append(f"the contract of {callee.name}")
        elif proofs and proofs[0].job not in seen:
            doubts += doubts_about(proofs[0].job, checks, verdicts, seen)
    return list(dict.fromkeys(doubts))


def status(own: Sequence[UclidCheck], checks: Sequence[UclidCheck], outcomes: Outcomes) -> Summary:
    verdicts = outcomes.verdicts
    if not own:
        return Summary(DisplayStatus.SKIPPED, "no command checks this")
    known = [(check, verdicts[check]) for check in sorted(own, key=lambda check: check.step) if check in verdicts]
    refuted = [(check, verdict) for check, verdict in known if verdict.status is Status.REFUTED]
    if real := [verdict for check, verdict in refuted if check.slot.phase != "step"]:
        return Summary(DisplayStatus.REFUTED, real[0].reason)
    for _, verdict in refuted:
        if verdict.triage and verdict.triage.reachability is Reachability.REACHABLE and verdict.counterexample:
            return Summary(DisplayStatus.REFUTED, f"fails at step {len(verdict.counterexample.trace) - 1}")
    if len(known) < len(own):
        return Summary(DisplayStatus.PENDING, "checking")
    # One step of a bounded search is proved only by a run without a limit, which speaks for all steps.
    conclusive = [
        (check, verdict)
        for check, verdict in known
        if check.slot.phase in ("step", "verify", "beyond", "base") or verdict.status is Status.PROVED
    ]
    by_job = {
        check.job: all(v.status is Status.PROVED for c, v in conclusive if c.job is check.job)
        for check, _ in conclusive
    }
    # A property is about the model, but an assertion is about each way of getting to it.
    everywhere = all(by_job.get(check.job) or (check.job.command.kind == "auto" and check.step == 0) for check in own)
    if proofs := [job for job, proved in by_job.items() if proved and (everywhere or own[0].kind.endswith("property"))]:
        doubts = min((doubts_about(job, checks, verdicts, set()) for job in proofs), key=len)
        condition = f"{listing(doubts, limit=2)} {'holds' if len(doubts) == 1 else 'hold'}"
        return (
            Summary(DisplayStatus.CONDITIONAL, f"proved, if {condition}")
            if doubts
            else Summary(DisplayStatus.PROVED, "proved")
        )
    if refuted:
        return Summary(DisplayStatus.REFUTED, "not inductive")
    if undecided := [verdict for _, verdict in known if not verdict.holds]:
        return Summary(DisplayStatus.UNKNOWN, f"{undecided[0].status}: {undecided[0].reason}")
    for _, verdict in known:
        if verdict.reason.startswith(CONDITIONAL):
            return Summary(DisplayStatus.CONDITIONAL, f"proved, if {verdict.reason.removeprefix(CONDITIONAL)}")
        if verdict.reason.startswith(TO_DEPTH):
            return Summary(DisplayStatus.BOUNDED, verdict.reason)
    depth = max((check.step for check, verdict in known if verdict.status is Status.BOUNDED), default=0)
    return Summary(DisplayStatus.BOUNDED, f"holds to depth {depth}")
