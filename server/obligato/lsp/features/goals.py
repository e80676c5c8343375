"""Answers the request `obligato/goal`, and shows goals and checks as plain text for clients that have no panel."""

from typing import Any, NamedTuple

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from obligato.core.checks import Check
from obligato.core.messages import printable
from obligato.lsp import commands
from obligato.lsp.check_texts import check_summary_with_trace, condition_title, conditions_of, group_details, traces_at
from obligato.lsp.editor import Editor
from obligato.lsp.features.fix_commands import fix_title
from obligato.lsp.positions import path_of
from obligato.lsp.statuses import Json, check_entry
from obligato.lsp.views import View
from obligato.repair.protocol import Fix

_GOAL_REQUEST = "obligato/goal"
_MAX_GOALS = 20


class Selection(NamedTuple):
    """Says what a request `obligato/goal` or `obligato/trace` is about."""

    uri: str
    target: str | types.Position
    """This is the id of a check, or a position in the document."""


def position_in(params: Any) -> types.Position | None:
    try:
        return types.Position(params.position.line, params.position.character)
    except (AttributeError, TypeError, ValueError):
        return None


def parse_selection(params: Any) -> Selection:
    uri = getattr(getattr(params, "textDocument", None), "uri", None)
    check_id = getattr(params, "check", None)
    target = str(check_id) if check_id else position_in(params)
    if not isinstance(uri, str) or not target:
        raise JsonRpcInvalidParams("expected a textDocument, and a position or the id of a check")
    return Selection(uri, target)


def register_goals(server: LanguageServer, editor: Editor) -> None:
    documents = editor.documents

    @server.feature(_GOAL_REQUEST)
    async def goal(params: Any) -> Json | None:
        uri, target = parse_selection(params)
        view = await documents.view(uri)
        if not view:
            return None
        document = editor.state.open_documents[path_of(uri)]
        if isinstance(target, types.Position):
            document.cursor = view.offset(target)
            checks = view.checks_at(document.cursor)
        else:
            checks = view.checks_with_id(target)
        failing = set(view.fix_finder.failing())
        goals = [_goal_entry(editor, view, check, check in failing) for check in checks[:_MAX_GOALS]]
        return {"version": document.version, "goals": goals, "more": len(checks) - len(goals)}

    @server.command(commands.SHOW_GOAL)
    async def show_goal(uri: str, line: int, character: int) -> None:
        view = await documents.view(uri)
        if not view:
            return
        checks = view.checks_at(view.offset(types.Position(line, character)))
        if checks:
            editor.show_text("goals.txt", "\n\n\n".join(_goal_text(view, check) for check in checks[:_MAX_GOALS]))

    @server.command(commands.SHOW_CHECKS)
    async def show_checks(uri: str, line: int, character: int) -> None:
        view = await documents.view(uri)
        if not view:
            return
        offset = view.offset(types.Position(line, character))
        if traces := traces_at(view, offset):
            editor.show_text("trace.txt", traces)
        elif group := view.group_at(offset):
            editor.show_message(group_details(view, group))


def _goal_entry(editor: Editor, view: View, check: Check, is_failing: bool) -> Json:
    verdict = view.verification.verdicts.get(check)
    counterexample = verdict.counterexample if verdict else None
    counterexample_entry = None
    if counterexample:
        counterexample_entry = {
            "values": dict(counterexample.values),
            "falsePart": printable(counterexample.false_part),
        }
    repairs = view.fix_finder.ready(check) if is_failing else None
    fixes = repairs.fixes if repairs else ()
    next_steps = []
    line = view.range(check.location).start.line
    if is_failing and not repairs:
        next_steps.append(
            types.Command("Search for a verified fix", commands.SEARCH_FIXES, arguments=[view.uri, line, line])
        )
    if repairs and not repairs.is_repaired and editor.can_apply_edits:
        next_steps.append(types.Command("Ask the LLM", commands.REPAIR_BY_LLM, arguments=[view.uri, line, line]))
    if view.verification.can_run_unbounded(check):
        arguments = [view.uri, view.check_ids[check]]
        next_steps.append(types.Command("Run without a limit", commands.RUN_WITHOUT_LIMIT, arguments=arguments))
    return check_entry(view, check) | {
        "hypotheses": [{"label": printable(label), "text": printable(text)} for label, text in check.hypotheses()],
        "goal": printable(check.goal),
        "counterexample": counterexample_entry,
        "conditions": [
            {"title": printable(condition_title(view, condition)), "location": view.plain_location(condition.location)}
            for condition in conditions_of(view, [check])
        ],
        "hasTrace": bool(counterexample and counterexample.trace),
        "fixes": [_fix_entry(editor, view, fix) for fix in fixes],
        "commands": [_command_entry(command) for command in next_steps],
    }


def _fix_entry(editor: Editor, view: View, fix: Fix) -> Json:
    title = fix_title(fix)
    command = editor.defer_edits(view, fix.proposal.edits, title)
    return {"title": title, "receipt": list(map(printable, fix.receipt)), "command": _command_entry(command)}


def _command_entry(command: types.Command) -> Json:
    return {"title": command.title, "command": command.command, "arguments": command.arguments}


def _goal_text(view: View, check: Check) -> str:
    hypotheses = check.hypotheses()
    label_width = max((len(label) for label, _ in hypotheses), default=1)
    sequent = [f"{label:{label_width}}  {text}" for label, text in (*hypotheses, ("⊢", check.goal))]
    summary = check_summary_with_trace(view, check).split("\n")
    return "\n".join(map(printable, [*summary, "", *sequent]))
