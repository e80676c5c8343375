"""Semantic tokens."""

from collections.abc import Iterator

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from obligato.core.names import SymbolKind, TokenKind
from obligato.core.source import Span
from obligato.lsp.capabilities import capability
from obligato.lsp.documents import Documents
from obligato.lsp.views import View

BY_SORT = {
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
TYPES = list(dict.fromkeys([*BY_SORT.values(), *map(str, TokenKind)]))
MODIFIERS = ["declaration", "readonly", "modification"]


def coloured(view: View, within: Span, only_names: bool) -> dict[Span, tuple[str, int]]:
    names, path = view.lookup.names, view.source.path
    found = {span: (str(kind), 0) for span, kind, _ in (() if only_names else names.lexemes(path, within))}
    for span, declaration, is_write in names.uses(path, within):
        flags = (
            span == declaration.location.span and path == declaration.location.path,
            declaration.sort is SymbolKind.CONSTANT,
            is_write,
        )
        found[span] = BY_SORT[declaration.sort], sum(flag << bit for bit, flag in enumerate(flags))
    return found | dict.fromkeys(() if only_names else names.comments(path), (str(TokenKind.COMMENT), 0))


def encoded(view: View, within: Span, only_names: bool) -> Iterator[int]:
    """No token overlaps another or spans lines, since few clients allow either."""
    source, units, reached, last_line, last_column = view.source, view.positions.units, 0, 0, 0
    for span, (kind, modifiers) in sorted(coloured(view, within, only_names).items()):
        if span.start < reached or not span.touches(within):
            continue
        reached = span.end
        for line in range(source.position(span.start)[0], source.position(span.end)[0] + 1):
            begin, end = source.line_span(line)
            if (start := max(span.start, begin)) < (end := min(span.end, end)):
                column = units(source.text[begin:start])
                yield from (line - last_line, column - last_column * (line == last_line))
                yield from (units(source.text[start:end]), TYPES.index(kind), modifiers)
                last_line, last_column = line, column


def offer_colours(server: LanguageServer, documents: Documents) -> None:
    async def tokens(uri: str, extent: types.Range | None) -> types.SemanticTokens:
        # An editor with a grammar of its own tells keywords apart better than these few types can.
        only_names = bool(capability(server, "semantic_tokens.augments_syntax_tokens"))

        def data(view: View) -> list[int]:
            return list(
                encoded(view, view.positions.span(view.source, extent) if extent else view.source.whole, only_names)
            )

        return types.SemanticTokens(await documents.ask(uri, data) or [])

    legend = types.SemanticTokensLegend(TYPES, MODIFIERS)

    @server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, legend)
    async def full(params: types.SemanticTokensParams) -> types.SemanticTokens:
        return await tokens(params.text_document.uri, None)

    @server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE, legend)
    async def partly(params: types.SemanticTokensRangeParams) -> types.SemanticTokens:
        return await tokens(params.text_document.uri, params.range)
