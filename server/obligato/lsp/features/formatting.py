"""Formatting, and the spelling of operators."""

from collections.abc import Callable

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from obligato.core.edits import Edit, edits_between
from obligato.core.messages import printable
from obligato.core.source import Source
from obligato.ide.formatting import formatted
from obligato.languages.api import Respeller
from obligato.lsp.editing import Editing
from obligato.lsp.features.completion import wants_unicode
from obligato.lsp.views import CONVERT, View
from obligato.syntax.formatting import Unformattable


def offer_formatting(server: LanguageServer, editing: Editing) -> None:
    documents = editing.documents

    async def rewritten(uri: str, rewrite: Callable[[View], Source]) -> tuple[View, list[Edit]] | None:
        def attempt(view: View) -> tuple[View, list[Edit], str]:
            try:
                return view, edits_between(view.source, rewrite(view)), ""
            except Unformattable as error:
                return view, [], f"Line {view.range(error.problem.location).start.line + 1}: {error}."

        if (found := await documents.ask(uri, attempt)) and found[2]:
            editing.tell(printable(found[2]), types.MessageType.Warning)
        return found[:2] if found else None

    @server.feature(types.TEXT_DOCUMENT_FORMATTING)
    async def formatting(params: types.DocumentFormattingParams) -> list[types.TextEdit] | None:
        def format_view(view: View) -> Source:
            return formatted(view.verification.language, view.verification.project, view.source.path)

        found = await rewritten(params.text_document.uri, format_view)
        return documents.positions.edits(found[0].source, found[1]) if found else None

    @server.feature(types.TEXT_DOCUMENT_ON_TYPE_FORMATTING, types.DocumentOnTypeFormattingOptions(" ", ["\n"]))
    async def on_type(params: types.DocumentOnTypeFormattingParams) -> list[types.TextEdit] | None:
        def edits(view: View) -> list[types.TextEdit]:
            language, offset = view.verification.language, view.offset(params.position)
            if not isinstance(language, Respeller):
                return []
            found = list(language.typed_symbols(view.lookup.names, view.source, offset))
            is_wanted = found and wants_unicode(view, documents.settings.symbols, found[0].location.span.start)
            return view.positions.edits(view.source, found) if is_wanted else []

        return await documents.ask(params.text_document.uri, edits)

    @server.command(CONVERT)
    async def convert(uri: str, spelling: str) -> None:
        def respelt(view: View) -> Source:
            language, project = view.verification.language, view.verification.project
            return (
                language.respelt(project, view.source.path, spelling == "unicode")
                if isinstance(language, Respeller)
                else view.source
            )

        if spelling not in ("unicode", "ascii"):
            raise JsonRpcInvalidParams("expected 'unicode' or 'ascii'")
        if (found := await rewritten(uri, respelt)) and found[1]:
            await editing.apply(*found, f"Convert to {'Unicode' if spelling == 'unicode' else 'ASCII'}")
