"""The request `obligato/goal`, and the same as text for a client that knows nothing of it."""

from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from obligato.core.checks import Check
from obligato.core.messages import printable
from obligato.lsp.editing import Editing
from obligato.lsp.features.code_actions import SEARCH_FIXES, title_of
from obligato.lsp.positions import path_of
from obligato.lsp.statuses import Json, entry_for
from obligato.lsp.views import RUN_WITHOUT_LIMIT, SHOW_GOAL, View

GOAL = "obligato/goal"
MOST_GOALS = 20


def subject_of(params: Any) -> tuple[str, str | types.Position]:
    """The document, and the id of a check or a place."""
    try:
        subject = getattr(params, "check", None) or types.Position(params.position.line, params.position.character)
        return str(params.textDocument.uri), subject if isinstance(subject, types.Position) else str(subject)
    except (AttributeError, TypeError, ValueError):
        raise JsonRpcInvalidParams("expected a textDocument, and a position or the id of a check") from None


def checks_for(view: View, subject: str | types.Position) -> list[Check]:
    if isinstance(subject, str):
        return view.with_id(subject)
    return view.checks_at(view.offset(subject))


def plain(command: types.Command) -> Json:
    return {"title": command.title, "command": command.command, "arguments": command.arguments}


class Goals(Editing):
    def goal_of(self, view: View, check: Check, is_failing: bool) -> Json:
        verdict, uri = view.verification.verdicts.get(check), view.uri_of(view.source.path)
        found, repairs = verdict and verdict.counterexample, view.fix_finder.ready(check) if is_failing else None
        line = view.range(check.location).start.line
        commands = [types.Command("Search for a verified fix", SEARCH_FIXES, arguments=[uri, line, line])]
        commands *= is_failing and not repairs
        if view.verification.may_run_on(check):
            commands.append(types.Command("Run without a limit", RUN_WITHOUT_LIMIT, arguments=[uri, view.ids[check]]))
        return entry_for(view, check) | {
            "hypotheses": [{"label": printable(label), "text": printable(text)} for label, text in check.hypotheses()],
            "goal": printable(check.goal),
            "counterexample": found and {"values": dict(found.values), "falsePart": printable(found.false_part)},
            "hasTrace": bool(found and found.trace),
            "fixes": [
                {"title": title_of(fix), "receipt": list(map(printable, fix.receipt))}
                | {"command": plain(self.deferred(view, fix.proposal.edits, title_of(fix)))}
                for fix in (repairs.fixes if repairs else ())
            ],
            "commands": list(map(plain, commands)),
        }


def goal_text(view: View, check: Check) -> str:
    hypotheses = check.hypotheses()
    width = max((len(label) for label, _ in hypotheses), default=1)
    lines = [f"{label:{width}}  {text}" for label, text in (*hypotheses, ("⊢", check.goal))]
    return "\n".join(map(printable, [*view.story(check).split("\n"), "", *lines]))


def offer_goals(server: LanguageServer, goals: Goals) -> None:
    documents = goals.documents

    @server.feature(GOAL)
    async def goal(params: Any) -> Json | None:
        uri, subject = subject_of(params)
        if not (view := await documents.view(uri)):
            return None
        document, checks, failing = (
            documents.open[path_of(uri)],
            checks_for(view, subject),
            set(view.fix_finder.failing()),
        )
        if isinstance(subject, types.Position):
            document.cursor = view.offset(subject)
        found = [goals.goal_of(view, check, check in failing) for check in checks[:MOST_GOALS]]
        return {"version": document.version, "goals": found, "more": len(checks) - len(found)}

    @server.command(SHOW_GOAL)
    async def show_goal(uri: str, line: int, character: int) -> None:
        if (view := await documents.view(uri)) and (checks := checks_for(view, types.Position(line, character))):
            goals.display("goals.txt", "\n\n\n".join(goal_text(view, check) for check in checks[:MOST_GOALS]))
