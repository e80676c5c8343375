"""Has an LLM write the next Event-B machine."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

from obligato.core.checks import Check
from obligato.core.refinements import Abstraction
from obligato.languages.eventb.checks.analysis import EventBAnalysis
from obligato.languages.eventb.checks.obligation_check import ObligationCheck
from obligato.languages.eventb.refinement.abstractions import AbstractMachine
from obligato.languages.eventb.refinement.drafts import EventDraft, Fact, Step
from obligato.languages.eventb.refinement.gluing import gluing_invariants, model_checking
from obligato.languages.eventb.refinement.writer import Writer
from obligato.languages.eventb.repair.excerpts import event_lines
from obligato.languages.eventb.semantics.typed import Machine, with_dependencies
from obligato.languages.eventb.syntax.formula.printer import show
from obligato.languages.eventb.syntax.keywords import HARD
from obligato.llm.client import Client
from obligato.llm.draft_loop import Candidate, DraftLoop, refuse_unknown
from obligato.llm.prompts import bullets, prompt
from obligato.repair.functions import InvalidEdit
from obligato.repair.proposers.consulting import refuse_comments
from obligato.requirements.document import Document, Requirement
from obligato.requirements.traceability import trace_requirements
from obligato.verify.additions import Addition
from obligato.verify.verification import Verification


class NothingToAsk(Exception):
    """The LLM would not know what to write. The message says why."""


def _described(machine: Machine) -> Iterator[str]:
    """Yield lines that describe the machine with all that it inherits, so that those above it need not be sent."""
    for context in machine.contexts:
        yield f"context {context.name}, with the sets and constants {', '.join(context.types) or '(none)'}"
        yield from (f"  @{fact.label} {show(fact.formula)}" for fact in context.facts)
    yield f"machine {machine.name}"
    yield from (f"  variable {name}, of type {type_}" for name, type_ in machine.variables.items())
    gone = {name for level in machine.chain() for name in level.variables} - machine.variables.keys()
    facts = (fact for level in machine.chain() for fact in level.facts)
    yield from (f"  @{fact.label} {show(fact.formula)}" for fact in facts if gone.isdisjoint(fact.formula.free))
    if gone:
        yield f"  names that cannot be used again: {', '.join(sorted(gone))}"
    for event in machine.events:
        first, *others = event_lines(event)
        yield f"{event.convergence.name.lower()} {re.sub(r' (extends|refines) .*', '', first)}"
        yield from (line.removesuffix(" (inherited)") for line in others if not line.startswith("  with "))


def _validate(step: Step, known: Sequence[Requirement]) -> None:
    """Raise InvalidEdit if the draft could smuggle text in, switches an event off, or names an unknown requirement."""
    refuse_comments(step.model_dump())
    context, machine = step.context, step.machine
    declared = [*context.sets, *context.constants, *machine.variables]
    declared += [name for event in machine.events for name in (event.name, *event.refines, *event.parameters)]
    # A list of names could otherwise spell out further clauses.
    if keywords := [name for name in declared if name.lower() in HARD]:
        raise InvalidEdit(f"'{keywords[0]}' is a keyword, and cannot be a name")
    guards = [guard for event in machine.events for guard in event.guards]
    if any(guard.predicate.strip("() ") in ("⊥", "false") for guard in guards):
        raise InvalidEdit("the guard ⊥ switches its event off")
    tagged: list[Fact | EventDraft] = [*context.axioms, *machine.invariants, *guards, *machine.events]
    refuse_unknown([name for part in tagged for name in part.requirements], known)


class StepDraftLoop(DraftLoop):
    def machine_in(self, verification: Verification) -> tuple[EventBAnalysis, Machine]:
        analysis = cast(EventBAnalysis, verification.analysis)
        return analysis, [m for m in analysis.machines if self.addition.owns(m.syntax.extent)][-1]

    async def glued(self, verification: Verification, repair: bool = True) -> Verification | Candidate:
        """Model-check the gluing invariants, and then prove them. Return a candidate if they do not get through."""
        if self.errors(verification):
            return verification
        analysis, machine = self.machine_in(verification)
        invariants = gluing_invariants(machine)
        labels = {invariant.label for invariant in invariants}

        def is_gluing(check: Check) -> bool:
            if not isinstance(check, ObligationCheck):
                return False
            clause, own = check.obligation.clause, check.obligation.component
            return own.name == machine.name and any(fact is clause and fact.label in labels for fact in own.facts)

        obstacles: list[str] = []
        if invariants and (system := analysis.system(machine)):
            self.client.report("model-checking the gluing invariants")
            obstacles += filter(None, [(await verification.run(model_checking(system, invariants))).value])
        if invariants and not obstacles:
            self.client.report("proving the gluing invariants")
            verification = await self.repaired(verification, is_gluing) if repair else verification
            obstacles += await self.failures(verification, is_gluing)
        text = self.addition.text_in(verification)
        return self.consider(Candidate(text, obstacles=obstacles)) if obstacles else verification

    async def take_up(self, text: str) -> None:
        """Score the text that an earlier run has left."""
        glued = await self.glued(await self.addition.analysed(text), repair=False)
        if isinstance(glued, Verification):
            await self.scored(glued)

    async def write_step(
        self, writer: Writer, abstract: Machine | None, task: str, known: Sequence[Requirement]
    ) -> None:
        async def build(step: Step) -> Candidate:
            _validate(step, known)
            glued = await self.glued(await self.compiled("".join(writer.parts(step))))
            return glued if isinstance(glued, Candidate) else await self.developed(glued)

        above = prompt("eventb-abstract", text="\n".join(_described(abstract))) if abstract else prompt("eventb-first")
        notation, wanted = prompt("eventb-notation"), bullets(self.requirements)
        question = prompt("eventb-step", notation=notation, abstract=above, task=task, requirements=wanted)
        await self.develop(f"Writing {writer.links.machine}", question, Step, build)


def _uncovered(abstraction: AbstractMachine, document: Document) -> list[Requirement]:
    """Return the requirements that neither the machine nor what it builds on names."""
    analysis, parts = abstraction.analysis, list(with_dependencies(abstraction.machine))
    paths = tuple(dict.fromkeys([*analysis.project.given, *(analysis.units[part].path for part in parts)]))
    whole = EventBAnalysis(replace(analysis.project, given=paths), analysis.cache)
    tied = trace_requirements(whole.contents, whole.project, document.requirements)
    return [
        requirement
        for requirement in document.requirements
        if not any(
            part.syntax.extent.encloses(element.extent) for element in tied[requirement.id].elements for part in parts
        )
    ]


async def refine(
    client: Client, addition: Addition, abstraction: Abstraction, name: str, instruction: str, document: Document | None
) -> DraftLoop:
    """Ask for the next machine, and return the loop that holds the best draft. Raises NothingToAsk."""
    if not isinstance(abstraction, AbstractMachine):
        raise NothingToAsk("an LLM can refine only an Event-B machine")
    wanted = _uncovered(abstraction, document) if document and not instruction else []
    if not instruction and not wanted:
        reason = "covers every requirement" if document else "has no instruction"
        raise NothingToAsk(f"{abstraction.name} {reason}: write '// refine: …' in it, to say what comes next")
    draft_loop, known = StepDraftLoop(client, addition, wanted), document.requirements if document else ()
    task = instruction
    if instruction and known:
        task += f"\n\nThe requirements that you may name:\n{bullets(known)}"
    await draft_loop.write_step(
        abstraction.writer(name), abstraction.machine, task or "Add the requirements below.", known
    )
    return draft_loop
