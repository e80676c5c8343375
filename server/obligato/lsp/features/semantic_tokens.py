"""Answers requests for semantic tokens, with which an editor colours names, keywords and comments."""

from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from obligato.core.names import SymbolKind, TokenKind
from obligato.core.source import Span
from obligato.lsp.capabilities import text_document_capability
from obligato.lsp.documents import Documents
from obligato.lsp.views import View

_NAME_TYPES = {
    SymbolKind.COMPONENT: "class",
    SymbolKind.EVENT: "method",
    SymbolKind.FUNCTION: "function",
    SymbolKind.TYPE: "type",
    SymbolKind.CONSTANT: "variable",
    SymbolKind.VARIABLE: "variable",
    SymbolKind.PARAMETER: "parameter",
    SymbolKind.MEMBER: "enumMember",
    SymbolKind.FIELD: "property",
    SymbolKind.LABEL: "decorator",
}
TYPES = list(dict.fromkeys([*_NAME_TYPES.values(), *map(str, TokenKind)]))
"""The legend lists these token types, and a token gives its type as an index into them."""
_MODIFIERS = ["declaration", "readonly", "modification"]
_DECLARATION = 1 << _MODIFIERS.index("declaration")
_READONLY = 1 << _MODIFIERS.index("readonly")
_MODIFICATION = 1 << _MODIFIERS.index("modification")


class _Token(NamedTuple):
    type: str
    modifiers: int = 0
    """This has one bit for each modifier."""


def register_semantic_tokens(server: LanguageServer, documents: Documents) -> None:
    legend = types.SemanticTokensLegend(TYPES, _MODIFIERS)

    async def tokens(uri: str, lsp_range: types.Range | None) -> types.SemanticTokens:
        # An editor with a grammar of its own tells keywords apart better than these few types can.
        only_names = bool(text_document_capability(server, "semantic_tokens.augments_syntax_tokens"))

        def encode(view: View) -> list[int]:
            within = view.span(lsp_range) if lsp_range else view.source.whole
            return list(_encoded_tokens(view, within, only_names))

        return types.SemanticTokens(await documents.ask(uri, encode) or [])

    @server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, legend)
    async def full_tokens(params: types.SemanticTokensParams) -> types.SemanticTokens:
        return await tokens(params.text_document.uri, None)

    @server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE, legend)
    async def range_tokens(params: types.SemanticTokensRangeParams) -> types.SemanticTokens:
        return await tokens(params.text_document.uri, params.range)


def _classify(view: View, within: Span, only_names: bool) -> dict[Span, _Token]:
    """Return the tokens by span. What a name refers to overrides how the lexer classed it."""
    names = view.lookup.names
    path = view.source.path
    tokens = {}
    if not only_names:
        tokens = {span: _Token(str(kind)) for span, kind, _ in names.lexemes(path, within)}
    for span, declaration, is_write in names.uses(path, within):
        modifiers = 0
        if span == declaration.location.span and path == declaration.location.path:
            modifiers |= _DECLARATION
        if declaration.kind is SymbolKind.CONSTANT:
            modifiers |= _READONLY
        if is_write:
            modifiers |= _MODIFICATION
        tokens[span] = _Token(_NAME_TYPES[declaration.kind], modifiers)
    if not only_names:
        tokens |= dict.fromkeys(names.comments(path), _Token(str(TokenKind.COMMENT)))
    return tokens


def _encoded_tokens(view: View, within: Span, only_names: bool) -> Iterator[int]:
    """Yield LSP's five numbers for each token. No token overlaps another or spans lines, as few clients allow that."""
    source = view.source
    units = view.positions.units
    previous_end = previous_line = previous_column = 0
    for span, token in sorted(_classify(view, within, only_names).items()):
        if span.start < previous_end or not span.touches(within):
            continue
        previous_end = span.end
        first_line, _ = source.position(span.start)
        last_line, _ = source.position(span.end)
        for line in range(first_line, last_line + 1):
            line_start, line_end = source.line_span(line)
            start = max(span.start, line_start)
            end = min(span.end, line_end)
            if start >= end:
                continue
            column = units(source.text[line_start:start])
            column_delta = column - previous_column if line == previous_line else column
            length = units(source.text[start:end])
            yield from (line - previous_line, column_delta, length, TYPES.index(token.type), token.modifiers)
            previous_line, previous_column = line, column
