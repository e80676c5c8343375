"""Answers requests for formatting, and converts operators between Unicode and ASCII."""

from collections.abc import Callable
from typing import NamedTuple

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from obligato.core.edits import Edit, edits_between
from obligato.core.messages import printable
from obligato.core.source import Source
from obligato.ide.formatting import formatted
from obligato.languages.api import Respeller
from obligato.lsp.commands import CHOOSE_SYMBOLS, CONVERT_SYMBOLS
from obligato.lsp.editor import Editor
from obligato.lsp.positions import path_of
from obligato.lsp.views import View
from obligato.syntax.formatting import Unformattable

_SPELLING_NAMES = {"unicode": "Unicode", "ascii": "ASCII"}


class _Rewrite(NamedTuple):
    view: View
    edits: list[Edit]
    error: str = ""


def register_formatting(server: LanguageServer, editor: Editor) -> None:
    @server.feature(types.TEXT_DOCUMENT_FORMATTING)
    async def formatting(params: types.DocumentFormattingParams) -> list[types.TextEdit] | None:
        def format_document(view: View) -> Source:
            return formatted(view.verification.language, view.verification.project, view.source.path)

        rewrite = await _rewrite(editor, params.text_document.uri, format_document)
        return editor.state.positions.edits(rewrite.view.source, rewrite.edits) if rewrite else None

    @server.feature(types.TEXT_DOCUMENT_ON_TYPE_FORMATTING, types.DocumentOnTypeFormattingOptions(" ", ["\n"]))
    async def on_type(params: types.DocumentOnTypeFormattingParams) -> list[types.TextEdit] | None:
        def replace_typed_symbols(view: View) -> list[types.TextEdit]:
            language = view.verification.language
            if not isinstance(language, Respeller):
                return []
            edits = list(language.typed_symbols(view.lookup.names, view.source, view.offset(params.position)))
            setting = editor.state.symbols_setting(view.source.path)
            if edits and wants_unicode(view, setting, edits[0].location.span.start):
                return view.positions.edits(view.source, edits)
            return []

        return await editor.documents.ask(params.text_document.uri, replace_typed_symbols)

    @server.command(CHOOSE_SYMBOLS)
    def choose_symbols(uri: str, spelling: str) -> None:
        _require_spelling(spelling)
        editor.state.chosen_symbols[path_of(uri)] = spelling

    @server.command(CONVERT_SYMBOLS)
    async def convert_symbols(uri: str, spelling: str) -> None:
        def convert(view: View) -> Source:
            language = view.verification.language
            if not isinstance(language, Respeller):
                return view.source
            return language.respelt(view.verification.project, view.source.path, spelling == "unicode")

        _require_spelling(spelling)
        rewrite = await _rewrite(editor, uri, convert)
        if rewrite and rewrite.edits:
            await editor.apply_edits(rewrite.view, rewrite.edits, f"Convert to {_SPELLING_NAMES[spelling]}")


def _require_spelling(spelling: str) -> None:
    if spelling not in _SPELLING_NAMES:
        raise JsonRpcInvalidParams("expected 'unicode' or 'ascii'")


def wants_unicode(view: View, symbols_setting: str, offset: int) -> bool:
    """Return whether an operator that is typed at this offset should be written in Unicode."""
    language = view.verification.language
    if not isinstance(language, Respeller):
        return False
    if symbols_setting == "auto":
        return language.prefers_unicode(view.source, offset)
    return symbols_setting == "unicode"


async def _rewrite(editor: Editor, uri: str, new_source: Callable[[View], Source]) -> _Rewrite | None:
    """Return the edits that turn a document into `new_source`. If it cannot be rewritten, warn and return no edits."""

    def attempt(view: View) -> _Rewrite:
        try:
            return _Rewrite(view, edits_between(view.source, new_source(view)))
        except Unformattable as error:
            line = view.range(error.problem.location).start.line + 1
            return _Rewrite(view, [], f"Line {line}: {error}.")

    rewrite = await editor.documents.ask(uri, attempt)
    if rewrite and rewrite.error:
        editor.show_message(printable(rewrite.error), types.MessageType.Warning)
    return rewrite
