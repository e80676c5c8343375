"""The request `obligato/trace`, and an animator made of standard messages."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from obligato.core.messages import printable
from obligato.core.simulation import Animator, SimulationState
from obligato.core.source import Location, Span
from obligato.core.tasks import Task
from obligato.core.verdicts import Counterexample, Step
from obligato.executor.scheduler import Scheduler
from obligato.languages.api import Animated
from obligato.lsp.editing import Editing
from obligato.lsp.features.goals import checks_for, subject_of
from obligato.lsp.positions import path_of
from obligato.lsp.statuses import Json
from obligato.lsp.views import ANIMATE, View
from obligato.verify.traces import table

TRACE, BACK = "obligato/trace", "Back"
MOST_BUTTONS = 12


@dataclass(frozen=True)
class Run:
    view: View
    title: str
    animator: Animator | None
    trace: Counterexample | None = None

    @property
    def own_steps(self) -> tuple[Step, ...]:
        return self.trace.trace if self.trace else ()

    async def scene(self, workers: Scheduler, keep: int, choices: Sequence[str]) -> SimulationState:
        kept = self.own_steps[:keep]
        if not self.animator:
            return SimulationState(kept, note="Nothing follows this.")
        play = partial(self.animator.play, self.trace, keep, tuple(choices))
        task = Task(repr((self.animator.key, self.own_steps, keep, choices)), play, lasts=False)
        outcome = await workers.within(self.view.verification.project.options).run(task)
        scene = outcome.value or SimulationState(note=f"The run cannot go on: {outcome.failure}.")
        # A replay may differ in what the trace shows only in part, and the trace is what the user was shown.
        return scene._replace(steps=(*kept, *scene.steps[len(kept) :]))

    def entry(self, steps: Sequence[Step], index: int, choice: str | None) -> Json:
        step, before = steps[index], steps[max(index - 1, 0)].values
        place = self.animator.locate(step) if self.animator else None
        return {
            "name": printable(step.name),
            "arguments": dict(step.arguments),
            "values": dict(step.values),
            "changed": [name for name, value in step.values.items() if before.get(name, value) != value],
            "location": place and {"uri": self.view.uri_of(place.path), "range": self.view.plain_range(place)},
            "choice": choice,
        }


def run_of(view: View, subject: str | types.Position) -> Run | None:
    language, verification = view.verification.language, view.verification
    if isinstance(subject, types.Position):
        if not isinstance(language, Animated):
            return None
        offset = view.offset(subject)
        animator = language.animator_at(verification.analysis, Location(view.source.path, Span(offset, offset)))
        return animator and Run(view, animator.title, animator)
    for check in checks_for(view, subject):
        if (verdict := verification.verdicts.get(check)) and verdict.counterexample and verdict.counterexample.trace:
            animator = language.animator_for(check, verdict) if isinstance(language, Animated) else None
            return Run(view, check.name, animator, verdict.counterexample)
    return None


def offer_animation(server: LanguageServer, editing: Editing) -> None:
    documents = editing.documents

    @server.feature(TRACE)
    async def trace(params: Any) -> Json | None:
        uri, subject = subject_of(params)
        keep, choices = getattr(params, "keep", None), getattr(params, "choices", None) or []
        if not isinstance(keep, int | None) or not isinstance(choices, list):
            raise JsonRpcInvalidParams("expected a number for 'keep', and a list for 'choices'")
        if not (view := await documents.view(uri)) or not (run := run_of(view, subject)):
            return None
        version, length = documents.open[path_of(uri)].version, len(run.own_steps)
        keep = length if keep is None else min(max(keep, 0), length)
        scene, taken = await run.scene(documents.attendant, keep, list(map(str, choices))), [None] * keep + choices
        return {
            "version": version,
            "title": printable(run.title),
            "steps": [run.entry(scene.steps, index, taken[index]) for index in range(len(scene.steps))],
            "loop": run.trace.loop if run.trace and keep == length and not choices else None,
            "enabled": [{"label": printable(label), "choice": choice} for label, choice in scene.enabled],
            "note": printable(scene.note),
        }

    @server.command(ANIMATE)
    async def animate(uri: str, line: int, character: int) -> None:
        """From the end of the trace at that place, or else from the start."""
        if not (view := await documents.view(uri)):
            return None
        place = types.Position(line, character)
        traced = (run_of(view, view.ids[check]) for check in checks_for(view, place))
        if not (run := next(filter(None, traced), None) or run_of(view, place)):
            return editing.tell("There is nothing here that can be run, or it has errors.")
        keep, choices = len(run.own_steps), list[str]()
        while not editing.is_stale(view):
            scene = await run.scene(documents.attendant, keep, choices)
            options = {printable(label): choice for label, choice in scene.enabled[:MOST_BUTTONS]}
            lines = table(Counterexample({}, trace=scene.steps), 3) if scene.steps else []
            question = "\n".join(map(printable, filter(None, [run.title, *lines, scene.note])))
            if not (chosen := await editing.choice(question, [*options, *[BACK] * bool(scene.steps)])):
                break
            keep -= chosen not in options and not choices
            choices = [*choices, options[chosen]] if chosen in options else choices[:-1]
        return None
