"""One assertion at one step of a command, as a check."""

import pickle
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from hashlib import blake2b

from obligato.core.checks import Check
from obligato.core.problems import Note, QuickFix
from obligato.core.project import Project
from obligato.core.source import Location
from obligato.core.tasks import Task
from obligato.core.verdicts import Counterexample, Status, Triage, Verdict
from obligato.languages.uclid.checks.influence import Influence
from obligato.languages.uclid.checks.plan import Slot, sites_checked_by, slots, traces_for, verified_by
from obligato.languages.uclid.checks.restating import restating_fix
from obligato.languages.uclid.engine import commands
from obligato.languages.uclid.semantics.lowering import Lowered
from obligato.languages.uclid.semantics.program import Command, Program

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

    def __init__(
        self, lowered: Lowered, program: Program, command: Command, all_commands: Sequence[Command], project: Project
    ) -> None:
        """`all_commands` are those that run on the same program."""
        self.lowered, self.program, self.command, self.project = lowered, program, command, project
        self.identities: dict[int, Hashable] = {}
        self.is_asked = any(command is other for other in lowered.commands)
        """It is what running the model means: a command of its main module, or the default one."""
        namesakes = [other for other in all_commands if other.label == command.label]
        self.identity: Hashable = lowered.model.files, command.label, namesakes.index(command)
        if program is not lowered.program:
            self.identity = self.identity, program.main.name

    @cached_property
    def slots(self) -> list[Slot]:
        return list(slots(self.program, self.command))

    @cached_property
    def sites(self) -> set[int]:
        return sites_checked_by(self.program, self.command)

    @cached_property
    def traces(self) -> int:
        return traces_for(self.program, self.command)

    @property
    def location(self) -> Location:
        return self.lowered.sites[self.command.site].location

    @cached_property
    def influence(self) -> Influence:
        return Influence(self.program, self.command)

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
        place, given = self.lowered.sites[site].location, self.project.given
        if place.path in given or self.command.is_further or self.location.path not in given:
            return place
        return self.location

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
        self.urgency = int(slot.phase == "step")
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
        if verdict.status is Status.UNKNOWN:
            return self.task
        is_last = job.command.kind == "bmc" and phase in ("run", "safety") and step == job.command.depth
        if phase != "beyond" and not (is_last and site in job.recurring):
            return None
        task = Task(f"{job.task.key} deeper {site}", partial(commands.deepen, job.packed, site), checks=job.task.checks)
        return task.picking(lambda found: replace(found, counterexample=self.spelt(found.counterexample)))

    def quick_fixes(self, verdict: Verdict) -> Sequence[QuickFix]:
        """An undecided property of an instance can be handed to the control block, which may ask only for a bound."""
        job = self.job
        stated = next((one for one in job.command.checked if one.claim.site == self.slot.site), None)
        if not stated or len(stated.instances) != 1 or verdict.status is not Status.CUT_SHORT:
            return ()
        fix = restating_fix(job.lowered.scopes[self.component], *stated.name.split("."))
        return [fix] if fix else ()

    def failure_signature(self, verdict: Verdict) -> Sequence[str]:
        """The solver is free to choose among failing runs, so the code that the claim depends on stands for them."""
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
