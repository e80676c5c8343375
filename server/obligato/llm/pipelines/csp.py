"""Synthesises CSP#. A plan fixes the variables and the assertions, and then processes are written to meet it."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from obligato.core.messages import shortened
from obligato.core.source import Source
from obligato.languages.csp.syntax import ast
from obligato.languages.csp.syntax.parser import parse
from obligato.llm.conversation import Refused
from obligato.llm.draft_loop import Candidate, DraftLoop
from obligato.llm.pipelines.synthesis_run import SynthesisRun
from obligato.llm.prompts import bullets, prompt
from obligato.llm.schemas import Answer
from obligato.repair.functions import InvalidEdit
from obligato.repair.proposers.consulting import refuse_comments, refuse_marks
from obligato.repair.proposers.excerpts import bearing_on
from obligato.syntax.trees import Node
from obligato.verify.verification import Verification

_NAME = r"^[A-Za-z_]\w*$"
_SYSTEM = "System()"


class Definition(Answer):
    name: str = Field(pattern=_NAME)
    value: str
    """An expression."""
    requirements: tuple[str, ...] = ()
    """The ids of those that it states."""


class PlannedAction(Answer):
    name: str = Field(pattern=_NAME)
    guard: str
    effect: str


class PlannedAssertion(Answer):
    claim: str
    """What follows '#assert System()', such as 'deadlockfree', 'reaches goal' or '|= [] safe'."""
    expected: Literal["valid", "invalid"]
    requirements: tuple[str, ...] = ()


class Plan(Answer):
    constants: tuple[Definition, ...] = ()
    variables: tuple[Definition, ...] = ()
    """Each with its first value."""
    actions: tuple[PlannedAction, ...] = Field(min_length=1)
    conditions: tuple[Definition, ...] = ()
    """The conditions on the variables that the assertions name."""
    assertions: tuple[PlannedAssertion, ...] = Field(min_length=1)


class Processes(Answer):
    text: str
    """CSP# source that defines System()."""


def _one_declaration(text: str) -> str:
    text = " ".join(text.split())
    file = parse(Source("draft", text))
    if file.problems or len(file.declarations) != 1:
        reason = file.problems[0].message if file.problems else "it is more than one declaration"
        raise InvalidEdit(f"'{shortened(text, 200)}' is refused: {reason}")
    return text


def _text_around_processes(plan: Plan, synthesis_run: SynthesisRun) -> tuple[str, str]:
    """Return the text before the processes, and the text after them. Raises InvalidEdit."""

    def declared(form: str, parts: Sequence[Definition]) -> list[str]:
        return [_one_declaration(form.format(p.name, p.value)) + synthesis_run.tag(p.requirements) for p in parts]

    refuse_comments(plan.model_dump())
    before = [*declared("#define {} {};", plan.constants), *declared("var {} = {};", plan.variables)]
    after = declared("#define {} ({});", plan.conditions)
    for assertion in plan.assertions:
        line = _one_declaration(f"#assert {_SYSTEM} {assertion.claim.rstrip('; ')};")
        after += ["", f"// obligato: expect {assertion.expected}", line + synthesis_run.tag(assertion.requirements)]
    return "\n".join(before), "\n".join(after).lstrip()


def _assembled(plan: Plan, processes: str, synthesis_run: SynthesisRun) -> str:
    before, after = _text_around_processes(plan, synthesis_run)
    return "\n\n".join(filter(None, [before, processes.strip(), after])) + "\n"


def _validate_processes(text: str) -> None:
    refuse_marks(text)
    file = parse(Source("draft", text))
    if forbidden := [node for node in file.declarations if isinstance(node, ast.Assertion | ast.Include | ast.Import)]:
        raise InvalidEdit(f"write only declarations and processes, with no {forbidden[0].kind}")
    # Left open, a comment or a declaration would swallow the assertions.
    if file.problems:
        source, start = Source("draft", text), file.problems[0].location.span.start
        raise InvalidEdit(f"{file.problems[0].message}, at: {shortened(source[source.line_around(start)], 160)}")


class PlanDraftLoop(DraftLoop):
    actions: Sequence[PlannedAction] = ()

    def omissions(self, verification: Verification) -> list[str]:
        """Name the planned actions that are missing too, since a system that does nothing would be safe."""
        file = parse(verification.project.sources[self.addition.path])
        processes: dict[Node, list[str]] = {
            node: [node.name.text] for node in file.declarations if isinstance(node, ast.Definition)
        }
        used = bearing_on((node for node in processes if "System" in processes[node]), processes, verification.project)
        words = {part.text for node in used for part in node.walk()}
        missing = [f"{_SYSTEM} has no event {action.name}" for action in self.actions if action.name not in words]
        return super().omissions(verification) + missing


async def synthesise(synthesis_run: SynthesisRun) -> bool:
    store, notation = synthesis_run.store, prompt("pat-notation")
    file = f"{store.run.stem}.csp"
    addition = synthesis_run.addition(file)
    if store.is_finished(file):
        return True
    draft_loop = synthesis_run.saving(
        PlanDraftLoop(synthesis_run.client, addition, synthesis_run.document.requirements), file
    )

    async def validate(plan: Plan) -> None:
        """Refuse a plan that does not compile around processes that have its actions. It cannot be changed later."""
        stand_in = f"{_SYSTEM} = {' -> '.join(action.name for action in plan.actions)} -> Skip;"
        if errors := draft_loop.errors(await addition.analysed(_assembled(plan, stand_in, synthesis_run))):
            raise Refused(bullets(errors))

    question = prompt("pat-plan", brief=synthesis_run.brief, notation=notation)
    plan = synthesis_run.saved_plan(Plan) or await synthesis_run.plan("Planning the model", question, Plan, validate)
    if not plan:
        return False
    draft_loop.actions = plan.actions

    async def build(answer: Processes) -> Candidate:
        _validate_processes(answer.text)
        return await draft_loop.developed(await draft_loop.compiled(_assembled(plan, answer.text, synthesis_run)))

    if (text := store.text(file)) is not None:
        await draft_loop.scored(await addition.analysed(text))
    try:
        before, after = _text_around_processes(plan, synthesis_run)
    except InvalidEdit as error:
        raise store.unreadable(str(error)) from None
    actions = bullets(f"{action.name}: when {action.guard}; then {action.effect}" for action in plan.actions)
    question = prompt(
        "pat-processes", brief=synthesis_run.brief, notation=notation, before=before, after=after, actions=actions
    )
    await draft_loop.develop("Writing the processes", question, Processes, build)
    return synthesis_run.conclude(draft_loop, file)
