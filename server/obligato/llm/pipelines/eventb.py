"""Synthesises Event-B. The requirements are split over refinements, which are written and proved in turn."""

from collections import Counter

from pydantic import Field

from obligato.core.messages import listing
from obligato.languages.eventb.language import EventB
from obligato.languages.eventb.refinement.writer import Links, Style, Writer
from obligato.llm.pipelines.refinement import StepDraftLoop
from obligato.llm.pipelines.synthesis_run import SynthesisRun
from obligato.llm.prompts import bullets, prompt
from obligato.llm.schemas import Answer
from obligato.repair.functions import InvalidEdit

_MOST_STEPS = 10


class PlannedStep(Answer):
    purpose: str
    requirements: tuple[str, ...] = Field(min_length=1)
    """The ids of those that this step adds."""
    gluing: tuple[str, ...] = ()
    """In words: how its new variables relate to those of the step before."""


class Strategy(Answer):
    steps: tuple[PlannedStep, ...] = Field(min_length=1, max_length=_MOST_STEPS)


async def _planned(synthesis_run: SynthesisRun) -> Strategy | None:
    async def validate(strategy: Strategy) -> None:
        uses = Counter(name for step in strategy.steps for name in step.requirements)
        synthesis_run.tag(uses)
        if wrong := [f"{r.id} is in {uses[r.id]}" for r in synthesis_run.document.requirements if uses[r.id] != 1]:
            raise InvalidEdit(f"each requirement belongs to one step, but {listing(wrong)}")

    question = prompt("eventb-plan", brief=synthesis_run.brief, most=_MOST_STEPS)
    return synthesis_run.saved_plan(Strategy) or await synthesis_run.plan(
        "Planning the steps", question, Strategy, validate
    )


async def synthesise(synthesis_run: SynthesisRun) -> bool:
    if not (strategy := await _planned(synthesis_run)):
        return False
    store, known = synthesis_run.store, synthesis_run.document.requirements
    language = EventB()
    for number, step in enumerate(strategy.steps):
        name = f"{store.run.stem}_{number}"
        file = f"{name}.eventb"
        addition = synthesis_run.addition(file)
        if store.is_finished(file):
            continue
        machines = language.abstractions(language.analyse(addition.project))
        abstract = machines[-1] if machines else None
        obstacle = abstract.obstacle if abstract else "the earlier steps have no machine"
        if number > 0 and obstacle:
            synthesis_run.account.append(f"{name} was not written: {obstacle}")
            return False
        draft_loop = synthesis_run.saving(
            StepDraftLoop(synthesis_run.client, addition, [r for r in known if r.id in step.requirements]), file
        )
        if (text := store.text(file)) is not None:
            await draft_loop.take_up(text)
        writer = abstract.writer(name) if abstract else Writer(Style(), Links(name, f"{name}_context"))
        task = prompt("eventb-task", brief=synthesis_run.brief, purpose=step.purpose, gluing=bullets(step.gluing))
        await draft_loop.write_step(writer, abstract.machine if abstract else None, task, known)
        # Open obligations do not hold up the next step, but a run that was cut off has more to try.
        if (
            not draft_loop.best
            or not draft_loop.best.is_usable
            or (synthesis_run.client.stopped and draft_loop.best.complaints)
        ):
            return False
        store.finish(file)
    return True
