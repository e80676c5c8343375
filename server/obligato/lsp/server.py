"""The language server: translates requests, and decides nothing."""

import os
import sys
from collections.abc import Mapping

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from obligato import __version__
from obligato.lsp.actions import offer_actions
from obligato.lsp.animating import offer_animation
from obligato.lsp.assisting import offer_assistance
from obligato.lsp.completion import offer_completions
from obligato.lsp.control import offer_control
from obligato.lsp.documents import Documents
from obligato.lsp.goals import Goals, offer_goals
from obligato.lsp.navigation import navigate
from obligato.lsp.refining import Refining
from obligato.lsp.settings import Settings
from obligato.lsp.sync import Protocol, follow_documents, follow_settings
from obligato.workspace.summaries import usage


def answer_requests(server: LanguageServer, documents: Documents) -> None:
    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    async def code_lens(params: types.CodeLensParams) -> list[types.CodeLens]:
        view = await documents.view(params.text_document.uri)
        return view.code_lenses() if view else []

    @server.feature(types.TEXT_DOCUMENT_INLAY_HINT)
    async def inlay_hint(params: types.InlayHintParams) -> list[types.InlayHint]:
        view = await documents.view(params.text_document.uri)
        return view.inlay_hints(view.positions.span(view.source, params.range)) if view else []

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover(params: types.HoverParams) -> types.Hover | None:
        if not (view := await documents.view(params.text_document.uri)):
            return None
        offset = view.positions.offset(view.source, params.position)
        text = view.details_at(offset)
        if not text and (guard := view.assumption_at(offset)):
            text = f"{guard.label}: {usage(guard, *await view.verification.users_of(guard))}"
        current = documents.is_current(params.text_document.uri, view)
        return types.Hover(types.MarkupContent(types.MarkupKind.PlainText, text)) if text and current else None


def serve(flags: Mapping[str, object]) -> int:
    """The flags stand for settings that the editor does not give."""
    # A stray print, even from native code, must not get into the protocol.
    protocol_out = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    server = LanguageServer("obligato", __version__, protocol_cls=Protocol)
    documents = Documents(server, Settings().changed(flags)[0])
    follow_settings(server, documents)
    follow_documents(server, documents)
    answer_requests(server, documents)
    navigate(server, documents)
    offer_control(server, documents)
    offer_actions(server, documents, refining := Refining(server, documents))
    offer_goals(server, Goals(server, documents))
    offer_animation(server, refining)
    offer_completions(server, refining)
    offer_assistance(server, refining)
    exit_code = 1

    @server.feature(types.SHUTDOWN)
    def shutdown(_: None) -> None:
        nonlocal exit_code
        exit_code = 0
        documents.stop()

    try:
        server.start_io(stdout=protocol_out)
    finally:
        documents.release()
    return exit_code
