"""Answers the request `obligato/trace`, and animates a model with plain questions for clients that have no panel."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from obligato.core.messages import printable
from obligato.core.simulation import Animator, SimulationState
from obligato.core.source import Location, Span
from obligato.core.tasks import Task
from obligato.core.verdicts import Counterexample, Step, changed_values
from obligato.executor.scheduler import Scheduler
from obligato.ide.replay import PastStep, replayed_choices
from obligato.languages.api import Animated
from obligato.lsp.commands import ANIMATE
from obligato.lsp.editor import Editor
from obligato.lsp.features.goals import Selection, parse_selection, position_in
from obligato.lsp.positions import path_of
from obligato.lsp.statuses import Json
from obligato.lsp.views import View
from obligato.verify.traces import table

_TRACE_REQUEST = "obligato/trace"
_MAX_BUTTONS = 12
_STEPS_IN_QUESTION = 3


@dataclass(frozen=True)
class _Run:
    """Describes where a simulation starts: from a check's trace, or from the initial state of a model."""

    view: View
    title: str
    animator: Animator | None
    """If this is None, the trace can be shown but not continued."""
    counterexample: Counterexample | None = None
    is_outdated: bool = False
    """The counterexample is from before an edit, and gives the run only its constants."""

    @property
    def trace(self) -> tuple[Step, ...]:
        return self.counterexample.trace if self.counterexample and not self.is_outdated else ()

    def _task_key(self, *details: object) -> str:
        assert self.animator
        origin = (self.counterexample.values, self.counterexample.trace) if self.counterexample else None
        return repr((self.animator.key, origin, *details))

    async def simulate(self, scheduler: Scheduler, keep: int, choices: Sequence[str]) -> SimulationState:
        """Replay the first `keep` steps of the trace, and then take the chosen steps."""
        kept = self.trace[:keep]
        if not self.animator:
            return SimulationState(kept, note="Nothing follows this.")
        play = partial(self.animator.play, self.counterexample, keep, tuple(choices))
        task = Task(self._task_key(keep, choices), play, lasts=False)
        result = await scheduler.within(self.view.verification.project.options).run(task)
        state = result.value or SimulationState(note=f"The run cannot go on: {result.failure}.")
        # A replay may differ in values that the trace shows only in part, and the trace is what the user was shown.
        return state._replace(steps=(*kept, *state.steps[len(kept) :]))

    async def replay(self, scheduler: Scheduler, past: Sequence[PastStep]) -> tuple[int, list[str]]:
        """Return how many steps of the trace to keep, and which choices to take then, to repeat an earlier run."""
        keep = 0
        while keep < min(len(past), len(self.trace)) and past[keep].is_same_as(self.trace[keep]):
            keep += 1
        if not self.animator or keep == len(past):
            return keep, []
        rest = past[keep:]
        if choice_for := self.animator.choice_for:
            rest = [PastStep(step, choice or choice_for(step)) for step, choice in rest]
        search = partial(replayed_choices, partial(self.animator.play, self.counterexample, keep), rest)
        task = Task(self._task_key("replay", keep, rest), search, lasts=False)
        result = await scheduler.within(self.view.verification.project.options).run(task)
        return keep, result.value or []

    def step_entry(self, steps: Sequence[Step], index: int, choice: str | None) -> Json:
        step = steps[index]
        # The first step is compared with itself, so it changes nothing.
        before = steps[max(index - 1, 0)].values
        location = self.animator.locate(step) if self.animator else None
        return {
            "name": printable(step.name),
            "arguments": dict(step.arguments),
            "values": dict(step.values),
            "changed": [name for name in changed_values(before, step.values) if name in before],
            "location": self.view.plain_location(location) if location else None,
            "choice": choice,
            "record": PastStep(step, choice).encoded(),
        }


class _ShownFailure(NamedTuple):
    selection: Selection
    counterexample: Counterexample
    constants_key: str


class _Runs:
    """Finds the run that a request is about. It remembers the latest failure, whose constants a replay should keep."""

    def __init__(self) -> None:
        self._latest: _ShownFailure | None = None

    def of_failure(self, view: View, selection: Selection) -> _Run | None:
        run = _run_from_trace(view, selection.target) if isinstance(selection.target, str) else None
        if run and run.animator and run.counterexample and run.animator.constants_key:
            self._latest = _ShownFailure(selection, run.counterexample, run.animator.constants_key)
        return run

    def from_start(self, view: View, selection: Selection, position: types.Position) -> _Run | None:
        run, latest = _run_from_start(view, position), self._latest
        if not run or not run.animator or not latest:
            return run
        if (latest.selection, latest.constants_key) != (selection, run.animator.constants_key):
            return run
        return replace(run, counterexample=latest.counterexample, is_outdated=True)


def register_simulator(server: LanguageServer, editor: Editor) -> None:
    runs = _Runs()

    @server.feature(_TRACE_REQUEST)
    async def trace(params: Any) -> Json | None:
        uri, target = selection = parse_selection(params)
        keep = getattr(params, "keep", None)
        choices = getattr(params, "choices", None) or []
        if not isinstance(keep, int | None) or not isinstance(choices, list):
            raise JsonRpcInvalidParams("expected a number for 'keep', and a list for 'choices'")
        past = _past_steps(params)
        view = await editor.documents.view(uri)
        if not view:
            return None
        checks = view.checks_with_id(target) if isinstance(target, str) else []
        position = view.range(checks[0].location).start if checks else position_in(params)
        run = runs.of_failure(view, selection)
        # The run of a check that no longer fails, or is gone, goes on from the start of its model.
        if not run and position and (past or keep is not None or isinstance(target, types.Position)):
            run = runs.from_start(view, selection, position)
        if not run:
            return None
        version = editor.state.open_documents[path_of(uri)].version
        length = len(run.trace)
        if past:
            keep, choices = await run.replay(editor.state.interactive_scheduler, past)
        keep = length if keep is None else min(max(keep, 0), length)
        state = await run.simulate(editor.state.interactive_scheduler, keep, [str(choice) for choice in choices])
        if len(state.steps) < len(past):
            ending = f"The next step, {past[len(state.steps)].step}, is no longer possible."
            state = state._replace(note=f"{ending} {state.note}".strip())
        choice_by_step = [None] * keep + choices
        is_original_trace = keep == length and not choices and not run.is_outdated
        return {
            "version": version,
            "title": printable(run.title),
            "position": position,
            "steps": [run.step_entry(state.steps, index, choice_by_step[index]) for index in range(len(state.steps))],
            "loop": run.counterexample.loop if run.counterexample and is_original_trace else None,
            "enabled": [{"label": printable(label), "choice": choice} for label, choice in state.enabled],
            "note": printable(state.note),
        }

    @server.command(ANIMATE)
    async def animate(uri: str, line: int, character: int) -> None:
        view = await editor.documents.view(uri)
        if not view:
            return
        if run := _run_at(view, types.Position(line, character)):
            await _animate(editor, run)
        else:
            editor.show_message("There is nothing here that can be run, or it has errors.")


def _past_steps(params: Any) -> list[PastStep]:
    try:
        return [PastStep.decoded(record) for record in getattr(params, "replay", None) or []]
    except (TypeError, ValueError):
        raise JsonRpcInvalidParams("expected a list for 'replay', with the 'record' of each step") from None


def _run_at(view: View, position: types.Position) -> _Run | None:
    """Return a run from the first trace at a position, or else from the start of the model there."""
    for check in view.checks_at(view.offset(position)):
        if run := _run_from_trace(view, view.check_ids[check]):
            return run
    return _run_from_start(view, position)


def _run_from_start(view: View, position: types.Position) -> _Run | None:
    language = view.verification.language
    if not isinstance(language, Animated):
        return None
    offset = view.offset(position)
    animator = language.animator_at(view.verification.analysis, Location(view.source.path, Span(offset, offset)))
    return _Run(view, animator.title, animator) if animator else None


def _run_from_trace(view: View, check_id: str) -> _Run | None:
    language = view.verification.language
    for check in view.checks_with_id(check_id):
        verdict = view.verification.verdicts.get(check)
        if verdict and verdict.counterexample and verdict.counterexample.trace:
            animator = language.animator_for(check, verdict) if isinstance(language, Animated) else None
            return _Run(view, check.name, animator, verdict.counterexample)
    return None


async def _animate(editor: Editor, run: _Run) -> None:
    """Ask the user for one step after another, until the question is dismissed or the text changes."""
    keep = len(run.trace)
    choices: list[str] = []
    while not editor.is_stale(run.view):
        state = await run.simulate(editor.state.interactive_scheduler, keep, choices)
        enabled = {printable(label): choice for label, choice in state.enabled[:_MAX_BUTTONS]}
        lines = [run.title]
        buttons = list(enabled)
        if state.steps:
            lines += table(Counterexample({}, trace=state.steps), _STEPS_IN_QUESTION)
            buttons.append("Back")
        lines.append(state.note)
        button = await editor.choose("\n".join(printable(line) for line in lines if line), buttons)
        if not button:
            return
        if button in enabled:
            choices.append(enabled[button])
        elif choices:
            # "Back" undoes the user's own steps first, and then those of the trace.
            choices.pop()
        else:
            keep -= 1
