"""Code actions. A request is answered with what is ready; a search runs only as a command."""

import os
from collections.abc import Iterator, Sequence

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from obligato.core import files
from obligato.core.checks import Check
from obligato.core.edits import apply_edits
from obligato.core.messages import counted, printable
from obligato.core.problems import Problem
from obligato.core.project import SETTINGS
from obligato.core.source import Source, Span
from obligato.languages.api import Respeller
from obligato.lsp.documents import Documents
from obligato.lsp.editing import APPLY_FIX, Editing
from obligato.lsp.features.refinement import REFINE, REFINE_KIND, Refining
from obligato.lsp.progress import Progress
from obligato.lsp.views import ANIMATE, CONVERT, RUN_WITHOUT_LIMIT, SHOW_CHECKS, SHOW_GOAL, View
from obligato.repair.protocol import Fix, Repairs
from obligato.verify.fix_all import FixAll
from obligato.verify.repairs import Target

WRITE_SETTINGS, SEARCH_FIXES = "obligato.writeSettings", "obligato.searchFixes"
FIX_ALL, DISCOVER = "obligato.fixAll", "obligato.discoverInvariants"
REPAIR_BY_LLM = "obligato.repairByLlm"
QUICK_FIX, DISCOVER_KIND = "quickfix", "source.discoverInvariants.obligato"
# Editors run every action under `source.fixAll` on each save, so this kind must not be one of them.
FIX_ALL_KIND = "source.repairModel.obligato"
INSPECT_KIND, CONVERT_KIND = "source.inspect.obligato", "source.convert.obligato"
MOST_UNLIMITED = 5


def title_of(fix: Fix) -> str:
    remarks = [fix.standing, *map(str, fix.costs), *fix.caveats]
    return printable(f"{fix.proposal.title} ({'; '.join(remarks)})")


def targets_on(view: View, span: Span) -> list[Target]:
    """Those that are marked on these lines, or that are about something on them."""
    checks = view.fix_finder.failing()
    places = {check: [check.location, *(note.location for note in check.related)] for check in checks}
    problems = [problem for problem in view.fix_finder.fixable_problems() if view.is_on(span, problem.location)]
    return [*problems, *(check for check in checks if any(view.is_on(span, place) for place in places[check]))]


def lines_of(view: View, first: int, last: int) -> Span:
    return view.positions.span(view.source, types.Range(types.Position(first, 0), types.Position(last, 0)))


def failing_on(view: View, first: int, last: int) -> list[Check]:
    return [target for target in targets_on(view, lines_of(view, first, last)) if isinstance(target, Check)]


def _is_run_unasked(context: types.CodeActionContext) -> bool:
    """Return whether the editor will carry out the actions by itself, as it does when a file is saved.

    An automatic request that names no kind only fills the menu of the light bulb.
    """
    return context.trigger_kind == types.CodeActionTriggerKind.Automatic and bool(context.only)


class Actions(Editing):
    def offered(self, view: View, extent: types.Range) -> Iterator[types.CodeAction]:
        span, uri = view.positions.span(view.source, extent), view.uri_of(view.source.path)
        yield from self.verified(view, extent, targets_on(view, span))
        yield from self.plain(view, span)
        yield from self.inspections(view, extent.start)
        if not self.can_apply:
            return
        count = len(view.fix_finder.failing()) + sum(problem.is_error for problem in view.fix_finder.fixable_problems())
        fix_all = types.Command("Fix all", FIX_ALL, arguments=[uri])
        if count > 1 and targets_on(view, span):
            yield types.CodeAction(f"Fix all {count} failures", QUICK_FIX, command=fix_all)
        if count:
            yield types.CodeAction(fix_all.title, FIX_ALL_KIND, command=fix_all)
        for name in ("Unicode", "ASCII") if isinstance(view.verification.language, Respeller) else ():
            convert = types.Command(f"Convert to {name}", CONVERT, arguments=[uri, name.lower()])
            yield types.CodeAction(convert.title, CONVERT_KIND, command=convert)
        discover = types.Command("Discover invariants", DISCOVER, arguments=[uri])
        yield types.CodeAction(discover.title, DISCOVER_KIND, command=discover)

    def verified(self, view: View, extent: types.Range, targets: Sequence[Target]) -> Iterator[types.CodeAction]:
        found = {target: view.fix_finder.ready(target) for target in targets}
        fixes = {fix.proposal.edits: (fix, t) for t, repairs in found.items() if repairs for fix in repairs.fixes}
        for index, (fix, target) in enumerate(sorted(fixes.values(), key=lambda pair: pair[0].gravity)):
            mark = view.flag(target) if isinstance(target, Problem) else view.mark(target)
            action = types.CodeAction(title_of(fix), QUICK_FIX, [mark] if mark else [], not index and fix.is_automatic)
            action.data = {"receipt": fix.receipt, "costs": [cost.kind.code for cost in fix.costs]}
            yield self.attach(action, view, fix.proposal.edits)
        place = [view.uri_of(view.source.path), extent.start.line, extent.end.line]
        if None in found.values():
            command = types.Command("Search for a verified fix", SEARCH_FIXES, arguments=place)
            yield types.CodeAction(command.title, QUICK_FIX, command=command)
        searched = [repairs for target, repairs in found.items() if repairs and isinstance(target, Check)]
        if self.can_apply and not all(repairs.is_repaired for repairs in searched):
            command = types.Command("Ask the LLM for a fix", REPAIR_BY_LLM, arguments=place)
            yield types.CodeAction(command.title, QUICK_FIX, command=command)

    def plain(self, view: View, span: Span) -> Iterator[types.CodeAction]:
        """Those that need no search."""
        uri, verification = view.uri_of(view.source.path), view.verification
        for problem in (problem for problem in verification.problems if view.is_on(span, problem.location)):
            for title, edits in problem.fixes:
                action = types.CodeAction(title, QUICK_FIX, [view.flag(problem)])
                if edits[0].location.path != view.source.path:
                    action.command = types.Command(title, WRITE_SETTINGS, arguments=[uri, title])
                yield action if action.command else self.attach(action, view, edits)
        for check in (check for check in verification.worth_showing() if view.is_on(span, check.location)):
            for title, edits in check.quick_fixes(verification.verdicts[check]):
                yield self.attach(types.CodeAction(title, QUICK_FIX), view, edits)
            if view.traces_at(check.location.span.start):
                title, start = "Show the whole trace", view.range(check.location).start
                command = types.Command(title, SHOW_CHECKS, arguments=[uri, start.line, start.character])
                yield types.CodeAction(title, QUICK_FIX, command=command)

    def inspections(self, view: View, place: types.Position) -> Iterator[types.CodeAction]:
        uri, checks = view.uri_of(view.source.path), view.checks_at(view.offset(place))
        for check in list(filter(view.verification.may_run_on, checks))[:MOST_UNLIMITED]:
            title = printable(f"Run {check.name} without a limit")
            command = types.Command(title, RUN_WITHOUT_LIMIT, arguments=[uri, view.ids[check]])
            yield types.CodeAction(title, QUICK_FIX, command=command)
        for title, name in [("Show the goals", SHOW_GOAL)] * bool(checks) + [("Animate", ANIMATE)]:
            command = types.Command(title, name, arguments=[uri, place.line, place.character])
            yield types.CodeAction(title, INSPECT_KIND, command=command)

    async def search_fixes(self, view: View, first: int, last: int) -> None:
        async def search(progress: Progress) -> list[Repairs]:
            targets = targets_on(view, lines_of(view, first, last))
            found = [await view.fix_finder.find(target, alternatives=False) for target in targets]
            view.verification.changed()
            return found

        if (found := await self.with_progress(view, "Searching for a fix", search)) is None:
            return
        if not (fixes := {title_of(fix): fix for repairs in found for fix in repairs.fixes}):
            advice = dict.fromkeys(advice for repairs in found for advice in repairs.advice)
            self.tell(" ".join(["No fix was found.", *advice]))
        elif not self.can_apply:
            self.tell("A fix is ready: ask for quick fixes again.")
        elif chosen := await self.choice("Which fix?", list(fixes)):
            await self.apply(view, fixes[chosen].proposal.edits, chosen)

    def write_settings(self, view: View | None, title: str) -> None:
        """Straight to disk: an edit would sit unsaved in a buffer that the server does not follow."""
        fixes = [fix for problem in view.verification.problems for fix in problem.fixes] if view else []
        edits = next((fix.edits for fix in fixes if fix.title == title), ())
        if not view or not edits or os.path.basename(path := edits[0].location.path) != SETTINGS:
            return self.tell("That fix no longer applies.", types.MessageType.Warning)
        old = view.verification.project.sources.get(path)
        try:
            files.write(path, old.text if old else None, apply_edits(old or Source(path, ""), edits).text)
        except OSError as error:
            return self.tell(f"Cannot write {path}: {error.strerror or error}", types.MessageType.Error)
        return self.documents.changed(path)

    async def fix_all(self, view: View) -> None:
        work = FixAll(view.verification, boundary=view.fix_finder.boundary)

        async def mend(progress: Progress) -> list[Fix]:
            fixes = []
            async for step in work.steps():
                fixes.append(step.fix)
                progress.say(printable(step.fix.proposal.title))
            return fixes

        if (fixes := await self.with_progress(view, "Fixing all", mend)) is None:
            return
        if not fixes:
            self.tell("No fix without a cost was found. The quick fixes show those that have one.")
        elif await self.apply(view, view.verification.project.edits_to(work.verification.project), "Fix all"):
            self.tell("\n".join(map(title_of, fixes)))

    async def discover(self, view: View) -> None:
        path = view.source.path
        found = await self.with_progress(view, "Discovering invariants", lambda _: view.fix_finder.invariants(path))
        if not found:
            return
        lines = [f"{'proved' if c.proved else 'conjecture'}: {printable(c.text)}" for c in found.conjectures]
        costs = map(str, found.fix.costs if found.fix else ())
        text = "\n".join([*lines, *found.remarks, *costs]) or "No invariant was found that the model does not imply."
        offer = f"Add {counted(sum(conjecture.proved for conjecture in found.conjectures), 'proved invariant')}"
        if not found.fix:
            self.tell(text)
        elif await self.choice(text, [offer]):
            await self.apply(view, found.fix.proposal.edits, offer)


def offer_actions(server: LanguageServer, documents: Documents, refining: Refining) -> None:
    actions, kinds = (
        Actions(server, documents),
        [QUICK_FIX, FIX_ALL_KIND, DISCOVER_KIND, REFINE_KIND, INSPECT_KIND, CONVERT_KIND],
    )

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(kinds, resolve_provider=True))
    async def code_action(params: types.CodeActionParams) -> list[types.CodeAction]:
        if _is_run_unasked(params.context):
            return []
        view, wanted = await documents.view(params.text_document.uri), params.context.only or [""]
        prefixes = tuple(f"{getattr(kind, 'value', kind)}.".lstrip(".") for kind in wanted)
        found = list(actions.offered(view, params.range)) if view else []
        if view and f"{REFINE_KIND}.".startswith(prefixes):
            found += await refining.actions(view, view.positions.span(view.source, params.range))
        if params.context.trigger_kind == types.CodeActionTriggerKind.Automatic:
            found = [action for action in found if action.kind != FIX_ALL_KIND]
        return [action for action in found if f"{action.kind}.".startswith(prefixes)]

    @server.feature(types.CODE_ACTION_RESOLVE)
    async def resolve(action: types.CodeAction) -> types.CodeAction:
        if (offer := refining.recalled(action.data)) and action.command:
            action.title = f"{action.command.title} ({await refining.figure(offer)})"
        return action

    @server.command(REFINE)
    async def refine(uri: str, machine: str, key: str) -> None:
        if view := await documents.view(uri):
            await refining.refine(view, machine, key)

    @server.command(SHOW_CHECKS)
    async def show_checks(uri: str, line: int, character: int) -> None:
        if view := await documents.view(uri):
            offset = view.offset(types.Position(line, character))
            if traces := view.traces_at(offset):
                actions.display("trace.txt", traces)
            elif text := view.details_at(offset):
                actions.tell(text)

    @server.command(WRITE_SETTINGS)
    async def write_settings(uri: str, title: str) -> None:
        actions.write_settings(await documents.view(uri), title)

    @server.command(APPLY_FIX)
    async def apply_fix(token: str) -> None:
        await actions.apply_pending(token)

    @server.command(SEARCH_FIXES)
    async def search_fixes(uri: str, first: int, last: int) -> None:
        if view := await documents.view(uri):
            await actions.search_fixes(view, first, last)

    @server.command(FIX_ALL)
    async def fix_all(uri: str) -> None:
        if view := await documents.view(uri):
            await actions.fix_all(view)

    @server.command(DISCOVER)
    async def discover(uri: str) -> None:
        if view := await documents.view(uri):
            await actions.discover(view)
