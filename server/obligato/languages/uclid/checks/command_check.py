"""Presents one claim at one step of a command as a check."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial

from obligato.core.checks import Check
from obligato.core.problems import Note, QuickFix
from obligato.core.source import Location
from obligato.core.tasks import Task
from obligato.core.verdicts import Counterexample, Status, Triage, Verdict
from obligato.languages.uclid.checks.jobs import Job
from obligato.languages.uclid.checks.plan import Slot, verified_by
from obligato.languages.uclid.checks.restating import restating_fix
from obligato.languages.uclid.engine import commands
from obligato.languages.uclid.options import HEX
from obligato.languages.uclid.semantics.program import Command

_BITS = re.compile(r"\b([0-9]+)bv([0-9]+)\b")


def _in_hex(counterexample: Counterexample | None) -> Counterexample | None:
    """Return the counterexample with its bit-vectors in hexadecimal."""

    def hexadecimal(bits: re.Match[str]) -> str:
        number, width = int(bits[1]), int(bits[2])
        return f"0x{number:0{(width + 3) // 4}X}bv{bits[2]}"

    def spelt(values: dict[str, str]) -> dict[str, str]:
        return {name: _BITS.sub(hexadecimal, value) for name, value in values.items()}

    if not counterexample:
        return None
    trace = tuple(step._replace(values=spelt(dict(step.values))) for step in counterexample.trace)
    return replace(counterexample, values=spelt(dict(counterexample.values)), trace=trace)


def checks_of(job: Job) -> Iterator["UclidCheck"]:
    """Return a check for each slot of the job, and note the identity of each site in the job."""
    seen: Counter[str] = Counter()
    titles = {}
    for index in sorted({slot.site for slot in job.slots}, key=lambda index: job.lowered.sites[index].location):
        site = job.lowered.sites[index]
        title = f"{site.name} of {site.owner}" if site.owner else site.name
        seen[title] += 1
        titles[index] = f"{title} {seen[title]}" if seen[title] > 1 else title
        # Their numbers change when a clause is added, and their text does not.
        key = f"{title} {job.text_at(site.location)}"
        seen[key] += 1
        job.identities[index] = key, seen[key]
    return (UclidCheck(job, slot, titles[slot.site], job.shown_at(slot.site)) for slot in job.slots)


def _name_for(command: Command, slot: Slot, title: str) -> str:
    match slot.phase:
        case "verify":
            return f"{command.label}/{title}"
        case "beyond":
            return f"{command.label}/{'all' if command.is_further else 'later'} steps/{title}"
        case "base" | "step":
            return f"{command.label}_{slot.phase}/step {slot.step}/{title}"
        case "safety" | "liveness":
            return f"{command.label}/step {slot.step}/{title}:{slot.phase}"
    return f"{command.label}/step {slot.step}/{title}"


class UclidCheck(Check):
    def __init__(self, job: Job, slot: Slot, title: str, location: Location) -> None:
        self.job, self.slot, self.site, self.location = job, slot, job.lowered.sites[slot.site], location
        self.component, self.kind, self.group = job.program.main.name, self.site.name.split()[0], title
        self.name = _name_for(job.command, slot, title)
        self.step: int = slot.step
        self.urgency = 1 if slot.phase == "step" else 0
        if location != self.site.location:
            self.related = (Note(self.site.location, f"the {title}"),)
        elif job.location.path != location.path:
            what = "the module in which it is checked" if job.command.is_further else "the command that checks it"
            self.related = (Note(job.location, what),)

    @cached_property
    def goal(self) -> str:
        return self.job.text_at(self.site.location)

    @property
    def identity(self) -> Hashable:
        return self.job.identity, self.slot.phase, self.slot.step, self.job.identities[self.slot.site]

    @cached_property
    def task(self) -> Task[Verdict]:
        def pick(report: commands.Report) -> Verdict:
            verdict = report.verdicts[self.slot]
            return replace(verdict, counterexample=self.spelt(verdict.counterexample))

        return self.job.task.picking(pick)

    def spelt(self, counterexample: Counterexample | None) -> Counterexample | None:
        return _in_hex(counterexample) if self.job.project.options.value_of(HEX) else counterexample

    def triage(self) -> Task[Triage] | None:
        if self.slot.phase != "step":
            return None
        task = Task(f"{self.job.task.key} {self.slot.site}", partial(commands.triage, self.job.packed, self.slot.site))
        return task.picking(lambda triage: replace(triage, counterexample=self.spelt(triage.counterexample)))

    def unlimited(self, verdict: Verdict) -> Task[Verdict] | None:
        """Return the task that goes on with no time limit. The last step of a bounded search goes on from there."""
        job, (phase, step, site) = self.job, self.slot
        if verdict.status is Status.UNKNOWN:
            return self.task
        is_last = job.command.kind == "bmc" and phase in ("run", "safety") and step == job.command.depth
        if phase != "beyond" and not (is_last and site in job.recurring):
            return None
        task = Task(f"{job.task.key} deeper {site}", partial(commands.deepen, job.packed, site), checks=job.task.checks)
        return task.picking(lambda deeper: replace(deeper, counterexample=self.spelt(deeper.counterexample)))

    def quick_fixes(self, verdict: Verdict) -> Sequence[QuickFix]:
        """Offer to hand an undecided property of an instance to the control block, which may ask only for a bound."""
        job = self.job
        stated = next((one for one in job.command.checked if one.claim.site == self.slot.site), None)
        if not stated or len(stated.instances) != 1 or verdict.status is not Status.CUT_SHORT:
            return ()
        fix = restating_fix(job.lowered.scopes[self.component], *stated.name.split("."))
        return [fix] if fix else ()

    def failure_signature(self, verdict: Verdict) -> Sequence[str]:
        """Return hashes of the code that the claim depends on.

        The solver is free to choose among failing runs, so that code stands for them.
        """
        return self.job.influence.signature(self.slot.site)

    def hypotheses(self) -> list[tuple[str, str]]:
        job, main = self.job, self.job.program.main
        claims = [("axiom", claim) for claim in (*job.program.foreign_axioms, *main.axioms)]
        if job.command.kind == "verify":
            claims += [("requires", claim) for claim in verified_by(job.program, job.command).procedure.requires]
        elif self.slot.phase == "step":
            claims += [(stated.name, stated.claim) for stated in job.command.assumed]
        return [(label, job.text_at(job.lowered.sites[claim.site].location)) for label, claim in claims]

    def statement(self) -> list[str]:
        return [f"{self.job.command.label} ⊢ {self.goal}"]
