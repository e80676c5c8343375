"""Answers requests for code lenses and inlay hints, which show proof status and what an event inherits."""

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from obligato.core.messages import printable
from obligato.core.names import descendants
from obligato.core.source import Span
from obligato.lsp.commands import SHOW_CHECKS
from obligato.lsp.documents import Documents
from obligato.lsp.views import View


def register_annotations(server: LanguageServer, documents: Documents) -> None:
    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    async def code_lens(params: types.CodeLensParams) -> list[types.CodeLens]:
        view = await documents.view(params.text_document.uri)
        return _status_lenses(view) if view else []

    @server.feature(types.TEXT_DOCUMENT_INLAY_HINT)
    async def inlay_hint(params: types.InlayHintParams) -> list[types.InlayHint]:
        def find_inherited(view: View) -> tuple[View, list[types.InlayHint]]:
            return view, _inheritance_hints(view, view.span(params.range))

        answer = await documents.ask(params.text_document.uri, find_inherited, with_checks=True)
        if not answer:
            return []
        view, inheritance_hints = answer
        # Verdicts change on the event loop, so they are read here and not on the analysis thread.
        return _status_hints(view, view.span(params.range)) + inheritance_hints


def _status_lenses(view: View) -> list[types.CodeLens]:
    lenses = []
    for group, summary in view.group_summaries():
        lens_range = view.range(group.location)
        arguments = [view.uri, lens_range.start.line, lens_range.start.character]
        command = types.Command(f"{summary.status.icon} {summary.text}", SHOW_CHECKS, arguments=arguments)
        lenses.append(types.CodeLens(lens_range, command))
    return lenses


def _status_hints(view: View, within: Span) -> list[types.InlayHint]:
    return [
        types.InlayHint(view.range(group.location).end, summary.status.icon, tooltip=summary.text, padding_left=True)
        for group, summary in view.group_summaries()
        if within.holds(group.location.span.end)
    ]


def _inheritance_hints(view: View, within: Span) -> list[types.InlayHint]:
    hints = []
    for declaration in descendants(view.lookup.names.outline(view.source.path)):
        if not declaration.inheritance:
            continue
        offset, summary, lines = declaration.inheritance
        if within.holds(offset):
            position = view.positions.position(view.source, offset)
            tooltip = "\n".join(map(printable, lines()))
            hints.append(types.InlayHint(position, summary, tooltip=tooltip or None, padding_left=True))
    return hints
