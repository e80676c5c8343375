"""One assertion at one step of a command, as a check."""

import pickle
import re
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from hashlib import blake2b

from obligato.core.checks import Check
from obligato.core.probes import Clear, Finding, Probe, ProbeKind, ProbeResult
from obligato.core.problems import Note, Problem, Severity
from obligato.core.project import Project
from obligato.core.source import Location
from obligato.core.tasks import Task
from obligato.core.verdicts import Counterexample, Triage, Verdict
from obligato.uclid.engine import commands
from obligato.uclid.lowering import Lowered
from obligato.uclid.plan import Slot, slots
from obligato.uclid.program import Command

# However many checks a command has, it is stopped after the time for this many.
MOST_CHECKS_WORTH = 30
BITS = re.compile(r"\b([0-9]+)bv([0-9]+)\b")


def in_hex(found: Counterexample | None) -> Counterexample | None:
    def spelt(values: dict[str, str]) -> dict[str, str]:
        return {k: BITS.sub(lambda m: f"0x{int(m[1]):0{-(-int(m[2]) // 4)}X}bv{m[2]}", v) for k, v in values.items()}

    if not found:
        return None
    trace = tuple(step._replace(values=spelt(dict(step.values))) for step in found.trace)
    return replace(found, values=spelt(dict(found.values)), trace=trace)


class Job:
    """One command. All its checks share a task, so that they share a solver."""

    def __init__(self, lowered: Lowered, command: Command, project: Project) -> None:
        assert lowered.program
        self.lowered, self.program, self.command, self.project = lowered, lowered.program, command, project
        self.slots = list(slots(lowered.program, command))
        self.identities: dict[int, Hashable] = {}
        namesakes = [other for other in lowered.commands if other.label == command.label]
        self.identity = lowered.model.files, command.label, namesakes.index(command)

    @cached_property
    def packed(self) -> bytes:
        return pickle.dumps((self.program, self.command))

    @cached_property
    def task(self) -> Task[commands.Report]:
        worth = min(len(self.slots) + 1, MOST_CHECKS_WORTH)
        return Task(blake2b(self.packed).hexdigest(), partial(commands.perform, self.packed), checks=worth)

    @cached_property
    def recurring(self) -> set[int]:
        """The sites that are checked again at each step."""
        return {s.site for s in slots(self.program, replace(self.command, kind="auto", depth=0)) if s.phase == "beyond"}

    def shown_at(self, site: int) -> Location:
        """A site in a file that is not reported on is shown at the command, if that one is."""
        places = [self.lowered.sites[index].location for index in (site, self.command.site) if index >= 0]
        return next((place for place in places if place.path in self.project.given), places[0])

    def text_at(self, location: Location) -> str:
        return " ".join(self.project.sources[location.path][location.span].split())

    def checks(self) -> Iterator["UclidCheck"]:
        seen: Counter[str] = Counter()
        titles = {}
        for index in sorted({slot.site for slot in self.slots}, key=lambda index: self.lowered.sites[index].location):
            site = self.lowered.sites[index]
            seen[title := site.name + f" of {site.owner}" * bool(site.owner)] += 1
            titles[index] = title + f" {seen[title]}" * (seen[title] > 1)
            # Their numbers change when a clause is added, and their text does not.
            seen[key := f"{title} {self.text_at(site.location)}"] += 1
            self.identities[index] = key, seen[key]
        return (UclidCheck(self, slot, titles[slot.site], self.shown_at(slot.site)) for slot in self.slots)

    def vacuity(self) -> Probe:
        def pick(report: commands.Report) -> ProbeResult:
            details = {phase: f"{step} {site}" for phase, (step, site) in report.contradictions.items()}
            return Finding("contradiction", details=details) if details else Clear()

        def report(finding: Finding) -> Iterator[Problem]:
            step, site = map(int, next(iter(finding.details.values())).split())
            culprit = (
                "this assumption cannot hold with those before it" if site >= 0 else "its assumptions cannot all hold"
            )
            when = "" if self.command.kind == "verify" else f" from step {step} on"
            if (at := self.shown_at(site)).path in self.project.given:
                yield Problem("vacuous", at, f"{self.command.label} is vacuous{when}: {culprit}", Severity.WARNING)

        def makes_vacuous(finding: Finding, check: Check) -> bool:
            if not isinstance(check, UclidCheck) or check.job is not self or check.slot.phase not in finding.details:
                return False
            return check.slot.step >= int(finding.details[check.slot.phase].split()[0])

        name, at = self.program.main.name, self.shown_at(self.command.site)
        question = f"whether the assumptions of {self.command.label} can hold"
        return Probe(ProbeKind.CONSISTENCY, name, at, question, self.task.picking(pick), report, makes_vacuous)


class UclidCheck(Check):
    def __init__(self, job: Job, slot: Slot, title: str, location: Location) -> None:
        self.job, self.slot, self.site, self.location = job, slot, job.lowered.sites[slot.site], location
        self.component, self.kind, self.group = job.program.main.name, self.site.name.split()[0], title
        label = job.command.label + f"_{slot.phase}" * (slot.phase in ("base", "step"))
        step = {"verify": "", "beyond": "later steps/"}.get(slot.phase, f"step {slot.step}/")
        self.name = f"{label}/{step}{title}" + f":{slot.phase}" * (slot.phase in ("safety", "liveness"))
        self.step: int = slot.step
        self.urgency = int(slot.phase == "step")
        if location != self.site.location:
            self.related = (Note(self.site.location, f"the {title}"),)
        elif (command := job.lowered.sites[job.command.site].location).path != location.path:
            self.related = (Note(command, "the command that checks it"),)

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

    def spelt(self, found: Counterexample | None) -> Counterexample | None:
        return in_hex(found) if self.job.project.options.hex else found

    def triage(self) -> Task[Triage] | None:
        if self.slot.phase != "step":
            return None
        task = Task(f"{self.job.task.key} {self.slot.site}", partial(commands.triage, self.job.packed, self.slot.site))
        return task.picking(lambda triage: replace(triage, counterexample=self.spelt(triage.counterexample)))

    def unlimited(self, verdict: Verdict) -> Task[Verdict] | None:
        """The last step of a bounded search goes on from there."""
        job, (phase, step, site) = self.job, self.slot
        if not verdict.holds:
            return self.task
        is_last = job.command.kind == "bmc" and phase in ("run", "safety") and step == job.command.depth
        if phase != "beyond" and not (is_last and site in job.recurring):
            return None
        task = Task(f"{job.task.key} deeper {site}", partial(commands.deepen, job.packed, site), checks=job.task.checks)
        return task.picking(lambda found: replace(found, counterexample=self.spelt(found.counterexample)))

    def hypotheses(self) -> list[tuple[str, str]]:
        job, main = self.job, self.job.program.main
        claims = [("axiom", claim) for claim in (*job.program.foreign_axioms, *main.axioms)]
        if job.command.kind == "verify":
            claims += [("requires", claim) for claim in main.procedures[job.command.procedure].requires]
        elif self.slot.phase == "step":
            claims += [(stated.name, stated.claim) for stated in job.command.assumed]
        return [(label, job.text_at(job.lowered.sites[claim.site].location)) for label, claim in claims]

    def statement(self) -> list[str]:
        return [f"{self.job.command.label} ⊢ {self.goal}"]
