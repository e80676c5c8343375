"""Event-B: the requirements are split over steps of refinement, and each step is written and proved in turn."""

from collections import Counter

from pydantic import Field

from obligato.core.messages import listing
from obligato.languages.eventb.language import EventB
from obligato.languages.eventb.refinement.writer import Links, Style, Writer
from obligato.llm.pipelines.refinement import StepWorkshop
from obligato.llm.pipelines.synthesis_run import Commission
from obligato.llm.prompts import bullets, prompt
from obligato.llm.schemas import Answer
from obligato.repair.protocol import Unfit

MOST_STEPS = 10


class PlannedStep(Answer):
    purpose: str
    requirements: tuple[str, ...] = Field(min_length=1)
    """The ids of those that this step adds."""
    gluing: tuple[str, ...] = ()
    """In words: how its new variables relate to those of the step before."""


class Strategy(Answer):
    steps: tuple[PlannedStep, ...] = Field(min_length=1, max_length=MOST_STEPS)


async def planned(commission: Commission) -> Strategy | None:
    async def vet(strategy: Strategy) -> None:
        uses = Counter(name for step in strategy.steps for name in step.requirements)
        commission.tag(uses)
        if wrong := [f"{r.id} is in {uses[r.id]}" for r in commission.document.requirements if uses[r.id] != 1]:
            raise Unfit(f"each requirement belongs to one step, but {listing(wrong)}")

    question = prompt("eventb-plan", brief=commission.brief, most=MOST_STEPS)
    return commission.saved_plan(Strategy) or await commission.plan("Planning the steps", question, Strategy, vet)


async def synthesise(commission: Commission) -> bool:
    if not (strategy := await planned(commission)):
        return False
    store, known = commission.store, commission.document.requirements
    for number, step in enumerate(strategy.steps):
        name = f"{store.run.stem}_{number}"
        addition = commission.addition(file := f"{name}.eventb")
        if store.is_finished(file):
            continue
        abstract = EventB().abstractions(EventB().analyse(addition.project))[-1:]
        if obstacle := number and (abstract[0].obstacle if abstract else "the earlier steps have no machine"):
            commission.account.append(f"{name} was not written: {obstacle}")
            return False
        workshop = commission.saving(
            StepWorkshop(commission.client, addition, [r for r in known if r.id in step.requirements]), file
        )
        if (text := store.text(file)) is not None:
            await workshop.take_up(text)
        writer = abstract[0].writer(name) if abstract else Writer(Style(), Links(name, f"{name}_context"))
        task = prompt("eventb-task", brief=commission.brief, purpose=step.purpose, gluing=bullets(step.gluing))
        await workshop.write_step(writer, abstract[0].machine if abstract else None, task, known)
        # Open obligations do not hold up the next step, but a run that was cut off has more to try.
        if not workshop.best or not workshop.best.is_usable or (commission.client.stopped and workshop.best.complaints):
            return False
        store.finish(file)
    return True
