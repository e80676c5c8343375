"""Runs the commands that search for fixes and invariants, and apply them.

Models are edited only through the editor. The one file that this module writes itself is `obligato.toml`.
"""

import os

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from obligato.core import files
from obligato.core.edits import apply_edits
from obligato.core.messages import counted, printable
from obligato.core.project import SETTINGS
from obligato.core.source import Source, Span
from obligato.lsp import commands
from obligato.lsp.editor import Editor
from obligato.lsp.progress import Progress
from obligato.lsp.views import View
from obligato.repair.protocol import Fix, Repairs
from obligato.verify.fix_all import FixAll
from obligato.verify.repairs import Target


def register_fix_commands(server: LanguageServer, editor: Editor) -> None:
    documents = editor.documents

    @server.command(commands.WRITE_SETTINGS)
    async def write_settings(uri: str, title: str) -> None:
        _write_settings(editor, await documents.view(uri), title)

    @server.command(commands.APPLY_FIX)
    async def apply_fix(token: str) -> None:
        await editor.apply_deferred_edits(token)

    @server.command(commands.SEARCH_FIXES)
    async def search_fixes(uri: str, first_line: int, last_line: int) -> None:
        if view := await documents.view(uri):
            await _search_fixes(editor, view, first_line, last_line)

    @server.command(commands.FIX_ALL)
    async def fix_all(uri: str) -> None:
        if view := await documents.view(uri):
            await _fix_all(editor, view)

    @server.command(commands.DISCOVER_INVARIANTS)
    async def discover_invariants(uri: str) -> None:
        if view := await documents.view(uri):
            await _discover_invariants(editor, view)


def fix_title(fix: Fix) -> str:
    """Return the title of a fix, followed by what it achieves and what it costs."""
    remarks = ["proved" if fix.is_proved else "checked", *map(str, fix.costs), *fix.caveats]
    return printable(f"{fix.proposal.title} ({'; '.join(remarks)})")


def targets_in_span(view: View, span: Span) -> list[Target]:
    """Return the problems and failing checks that are shown on the span's lines, or are about something on them."""
    failing = view.fix_finder.failing()
    targets: list[Target] = [
        problem for problem in view.fix_finder.fixable_problems() if view.shares_line(span, problem.location)
    ]
    for check in failing:
        locations = [check.location, *(note.location for note in check.related)]
        if any(view.shares_line(span, location) for location in locations):
            targets.append(check)
    return targets


def targets_on_lines(view: View, first_line: int, last_line: int) -> list[Target]:
    lines = types.Range(types.Position(first_line, 0), types.Position(last_line, 0))
    return targets_in_span(view, view.span(lines))


async def _search_fixes(editor: Editor, view: View, first_line: int, last_line: int) -> None:
    async def search(_: Progress) -> list[Repairs]:
        targets = targets_on_lines(view, first_line, last_line)
        results = [await view.fix_finder.find(target, alternatives=False) for target in targets]
        # This sends a new status, after which clients ask for their goals and fixes again.
        view.verification.changed()
        return results

    results = await editor.with_progress(view, "Searching for a fix", search)
    if results is None:
        return
    fixes = {fix_title(fix): fix for repairs in results for fix in repairs.fixes}
    if not fixes:
        advice = dict.fromkeys(line for repairs in results for line in repairs.advice)
        editor.show_message(" ".join(["No fix was found.", *advice]))
    elif not editor.can_apply_edits:
        editor.show_message("A fix is ready: ask for quick fixes again.")
    elif title := await editor.choose("Which fix?", list(fixes)):
        await editor.apply_edits(view, fixes[title].proposal.edits, title)


def _write_settings(editor: Editor, view: View | None, title: str) -> None:
    """Apply the fix of that title to `obligato.toml` on disk.

    An edit through the editor would sit unsaved in a buffer that the server does not follow.
    """
    problems = view.verification.problems if view else []
    edits = next((fix.edits for problem in problems for fix in problem.fixes if fix.title == title), ())
    if not view or not edits or os.path.basename(edits[0].location.path) != SETTINGS:
        editor.show_message("That fix no longer applies.", types.MessageType.Warning)
        return
    path = edits[0].location.path
    old = view.verification.project.sources.get(path)
    new = apply_edits(old or Source(path, ""), edits)
    try:
        files.write(path, old.text if old else None, new.text)
    except OSError as error:
        editor.show_message(f"Cannot write {path}: {error.strerror or error}", types.MessageType.Error)
    else:
        editor.documents.changed_on_disk([path])


async def _fix_all(editor: Editor, view: View) -> None:
    """Find fixes that have no cost until there are no more, and apply them all as one edit."""
    run = FixAll(view.verification, boundary=view.fix_finder.boundary)

    async def repair(progress: Progress) -> list[Fix]:
        fixes = []
        async for step in run.steps():
            fixes.append(step.fix)
            progress.show_message(printable(step.fix.proposal.title))
        return fixes

    fixes = await editor.with_progress(view, "Fixing all", repair)
    if fixes is None:
        return
    if not fixes:
        editor.show_message("No fix without a cost was found. The quick fixes show those that have one.")
        return
    edits = view.verification.project.edits_to(run.verification.project)
    if await editor.apply_edits(view, edits, "Fix all"):
        editor.show_message("\n".join(map(fix_title, fixes)))


async def _discover_invariants(editor: Editor, view: View) -> None:
    path = view.source.path
    discoveries = await editor.with_progress(view, "Discovering invariants", lambda _: view.fix_finder.invariants(path))
    if not discoveries:
        return
    lines = []
    for conjecture in discoveries.conjectures:
        status = "proved" if conjecture.proved else "conjecture"
        lines.append(f"{status}: {printable(conjecture.text)}")
    lines += discoveries.remarks
    if discoveries.fix:
        lines += map(str, discoveries.fix.costs)
    text = "\n".join(lines) or "No invariant was found that the model does not imply."
    if not discoveries.fix:
        editor.show_message(text)
        return
    proved = sum(conjecture.proved for conjecture in discoveries.conjectures)
    title = f"Add {counted(proved, 'proved invariant')}"
    if await editor.choose(text, [title]):
        await editor.apply_edits(view, discoveries.fix.proposal.edits, title)
