"""Answers requests for code actions with what is ready. It offers a search as a command, and never runs one itself."""

from collections.abc import Iterator, Sequence

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from obligato.core.checks import Check
from obligato.core.edits import Edit
from obligato.core.messages import printable
from obligato.core.problems import Problem
from obligato.core.source import Span
from obligato.languages.api import Respeller
from obligato.lsp import commands
from obligato.lsp.check_texts import traces_at
from obligato.lsp.commands import CONVERT_KIND, DISCOVER_KIND, FIX_ALL_KIND, INSPECT_KIND, QUICK_FIX_KIND, REFINE_KIND
from obligato.lsp.diagnostics import check_diagnostic, problem_diagnostic
from obligato.lsp.editor import Editor
from obligato.lsp.features.fix_commands import fix_title, targets_in_span
from obligato.lsp.features.refinement import Refinements
from obligato.lsp.features.rodin import is_rodin_file
from obligato.lsp.views import View
from obligato.repair.protocol import Fix
from obligato.verify.repairs import Target

_KINDS = [QUICK_FIX_KIND, FIX_ALL_KIND, DISCOVER_KIND, REFINE_KIND, INSPECT_KIND, CONVERT_KIND]
_MAX_UNBOUNDED_RUN_ACTIONS = 5


def register_code_actions(server: LanguageServer, editor: Editor, refinements: Refinements) -> None:
    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(_KINDS, resolve_provider=True))
    async def code_action(params: types.CodeActionParams) -> list[types.CodeAction]:
        if _is_run_unasked(params.context):
            return []
        view = await editor.documents.view(params.text_document.uri)
        if not view:
            return []
        actions = list(_actions(editor, view, params.range))
        if _is_requested(REFINE_KIND, params.context):
            actions += await refinements.code_actions(view, view.span(params.range))
        if params.context.trigger_kind == types.CodeActionTriggerKind.Automatic:
            actions = [action for action in actions if action.kind != FIX_ALL_KIND]
        return [action for action in actions if _is_requested(str(action.kind), params.context)]

    @server.feature(types.CODE_ACTION_RESOLVE)
    async def resolve(action: types.CodeAction) -> types.CodeAction:
        offer = refinements.offer_in(action.data)
        if offer and action.command:
            action.title = f"{action.command.title} ({await offer.proof_summary()})"
        return action


def _is_run_unasked(context: types.CodeActionContext) -> bool:
    """Return whether the editor will carry out the actions by itself, as it does when a file is saved.

    An automatic request that names no kind only fills the menu of the light bulb.
    """
    return context.trigger_kind == types.CodeActionTriggerKind.Automatic and bool(context.only)


def _is_requested(kind: str, context: types.CodeActionContext) -> bool:
    """Return whether the request asks for that kind. Kinds form a dotted hierarchy, whose root is the empty kind."""
    if not context.only:
        return True
    for requested in context.only:
        name = requested.value if isinstance(requested, types.CodeActionKind) else requested
        if f"{kind}.".startswith(f"{name}.".lstrip(".")):
            return True
    return False


def _command_action(title: str, kind: str, command: str, *arguments: object) -> types.CodeAction:
    return types.CodeAction(title, kind, command=types.Command(title, command, arguments=list(arguments)))


def _actions(editor: Editor, view: View, selection: types.Range) -> Iterator[types.CodeAction]:
    span = view.span(selection)
    targets = targets_in_span(view, span)
    yield from _verified_fixes(editor, view, selection, targets)
    yield from _static_fixes(editor, view, span)
    yield from _inspections(view, selection.start)
    if editor.can_apply_edits:
        yield from _whole_document_actions(view, is_at_failure=bool(targets))


def _verified_fixes(
    editor: Editor, view: View, selection: types.Range, targets: Sequence[Target]
) -> Iterator[types.CodeAction]:
    """Yield the fixes that a search has already found, least costly first, and then the commands that find more."""
    ready = {target: view.fix_finder.ready(target) for target in targets}
    # One fix may repair several targets, and is offered once.
    by_edits: dict[Sequence[Edit], tuple[Fix, Target]] = {}
    for target, repairs in ready.items():
        if repairs:
            by_edits |= {fix.proposal.edits: (fix, target) for fix in repairs.fixes}
    ranked = sorted(by_edits.values(), key=lambda fix_and_target: fix_and_target[0].gravity)
    for index, (fix, target) in enumerate(ranked):
        diagnostic = problem_diagnostic(view, target) if isinstance(target, Problem) else check_diagnostic(view, target)
        action = types.CodeAction(
            fix_title(fix),
            QUICK_FIX_KIND,
            diagnostics=[diagnostic] if diagnostic else [],
            is_preferred=index == 0 and fix.is_automatic,
            data={"receipt": fix.receipt, "costs": [cost.kind.code for cost in fix.costs]},
        )
        yield editor.attach_edits(action, view, fix.proposal.edits)
    arguments = [view.uri, selection.start.line, selection.end.line]
    if None in ready.values():
        yield _command_action("Search for a verified fix", QUICK_FIX_KIND, commands.SEARCH_FIXES, *arguments)
    searched = [repairs for target, repairs in ready.items() if repairs and isinstance(target, Check)]
    if editor.can_apply_edits and not all(repairs.is_repaired for repairs in searched):
        yield _command_action("Ask the LLM for a fix", QUICK_FIX_KIND, commands.REPAIR_BY_LLM, *arguments)


def _static_fixes(editor: Editor, view: View, span: Span) -> Iterator[types.CodeAction]:
    """Yield the quick fixes that need no search."""
    verification = view.verification
    for problem in verification.problems:
        if not view.shares_line(span, problem.location):
            continue
        for title, edits in problem.fixes:
            action = types.CodeAction(title, QUICK_FIX_KIND, [problem_diagnostic(view, problem)])
            if edits[0].location.path == view.source.path:
                yield editor.attach_edits(action, view, edits)
            else:
                action.command = types.Command(title, commands.WRITE_SETTINGS, arguments=[view.uri, title])
                yield action
    for check in verification.worth_showing():
        if not view.shares_line(span, check.location):
            continue
        for title, edits in check.quick_fixes(verification.verdicts[check]):
            yield editor.attach_edits(types.CodeAction(title, QUICK_FIX_KIND), view, edits)
        if traces_at(view, check.location.span.start):
            start = view.range(check.location).start
            arguments = [view.uri, start.line, start.character]
            yield _command_action("Show the whole trace", QUICK_FIX_KIND, commands.SHOW_CHECKS, *arguments)


def _inspections(view: View, position: types.Position) -> Iterator[types.CodeAction]:
    """Yield the actions that tell more about the checks at a position, and change no text."""
    checks = view.checks_at(view.offset(position))
    undecided = [check for check in checks if view.verification.can_run_unbounded(check)]
    for check in undecided[:_MAX_UNBOUNDED_RUN_ACTIONS]:
        title = printable(f"Run {check.name} without a limit")
        yield _command_action(title, QUICK_FIX_KIND, commands.RUN_WITHOUT_LIMIT, view.uri, view.check_ids[check])
    arguments = [view.uri, position.line, position.character]
    if checks:
        yield _command_action("Show the goals", INSPECT_KIND, commands.SHOW_GOAL, *arguments)
    yield _command_action("Animate", INSPECT_KIND, commands.ANIMATE, *arguments)
    if is_rodin_file(view.source.path):
        yield _command_action("Show as text", INSPECT_KIND, commands.SHOW_AS_TEXT, view.uri)


def _whole_document_actions(view: View, is_at_failure: bool) -> Iterator[types.CodeAction]:
    finder = view.fix_finder
    failure_count = len(finder.failing()) + sum(problem.is_error for problem in finder.fixable_problems())
    fix_all = types.Command("Fix all", commands.FIX_ALL, arguments=[view.uri])
    if failure_count > 1 and is_at_failure:
        yield types.CodeAction(f"Fix all {failure_count} failures", QUICK_FIX_KIND, command=fix_all)
    if failure_count:
        yield types.CodeAction(fix_all.title, FIX_ALL_KIND, command=fix_all)
    if isinstance(view.verification.language, Respeller):
        yield _command_action("Convert to Unicode", CONVERT_KIND, commands.CONVERT_SYMBOLS, view.uri, "unicode")
        yield _command_action("Convert to ASCII", CONVERT_KIND, commands.CONVERT_SYMBOLS, view.uri, "ascii")
    yield _command_action("Discover invariants", DISCOVER_KIND, commands.DISCOVER_INVARIANTS, view.uri)
