"""Document and workspace symbols, and folding."""

import asyncio
from collections.abc import Iterator, Mapping
from functools import partial

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from obligato.core.messages import printable, shortened
from obligato.core.names import Declaration, SymbolKind, descendants
from obligato.core.project import Project
from obligato.core.source import Source
from obligato.ide.references import models_below, projects_among
from obligato.languages.api import Language, names_in
from obligato.languages.registry import LANGUAGES, language_of
from obligato.lsp.capabilities import capability
from obligato.lsp.documents import Documents
from obligato.lsp.views import View
from obligato.lsp.watching import folders_of
from obligato.project.loading import Disk

MOST_SYMBOLS = 300
# Only the kinds that every client must know.
KINDS = {
    SymbolKind.COMPONENT: types.SymbolKind.Class,
    SymbolKind.EVENT: types.SymbolKind.Method,
    SymbolKind.FUNCTION: types.SymbolKind.Function,
    SymbolKind.TYPE: types.SymbolKind.Enum,
    SymbolKind.CONSTANT: types.SymbolKind.Constant,
    SymbolKind.VARIABLE: types.SymbolKind.Variable,
    SymbolKind.PARAMETER: types.SymbolKind.Variable,
    SymbolKind.MEMBER: types.SymbolKind.Constant,
    SymbolKind.FIELD: types.SymbolKind.Field,
    SymbolKind.LABEL: types.SymbolKind.Property,
}


def nested(view: View, found: Declaration) -> types.DocumentSymbol:
    detail = found.describe().partition(found.name)[2].strip()
    children = [nested(view, child) for child in found.children if child.name.strip()]
    extent, name = view.range(found.extent), view.range(found.location)
    return types.DocumentSymbol(
        printable(found.name), KINDS[found.sort], extent, name, printable(shortened(detail)), children=children
    )


def flat(documents: Documents, sources: Mapping[str, Source], found: Declaration) -> types.SymbolInformation:
    place = documents.location(sources, found.location)
    return types.SymbolInformation(place, printable(found.name), KINDS[found.sort], container_name=found.owner or None)


def folds(view: View) -> Iterator[types.FoldingRange]:
    source, names = view.source, view.lookup.names

    def line_of(offset: int) -> int:
        return source.position(offset)[0]

    lines = {
        line_of(span.start): line_of(span.start + len(source[span].rstrip()))
        for span in sorted(names.blocks(source.path), key=lambda span: span.end)
    }
    yield from (types.FoldingRange(first, last) for first, last in sorted(lines.items()) if first < last)
    runs: list[list[int]] = []
    for start, end in (span for span in names.comments(source.path) if not source.lead(span.start).strip()):
        if not runs or runs[-1][1] + 1 < line_of(start):
            runs.append([line_of(start), 0])
        runs[-1][1] = line_of(end)
    yield from (types.FoldingRange(a, b, kind=types.FoldingRangeKind.Comment) for a, b in runs if a < b)


def matches(query: str, name: str) -> bool:
    """The letters of the query come in the name, in order."""
    letters = iter(name.lower())
    return all(letter in letters for letter in query.lower())


def may_match(query: str, text: str) -> bool:
    return any(matches(query, word) for word in set(text.split()) if len(word) >= len(query))


def offer_outline(server: LanguageServer, documents: Documents) -> None:
    @server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
    async def document_symbols(
        params: types.DocumentSymbolParams,
    ) -> list[types.DocumentSymbol] | list[types.SymbolInformation] | None:
        def symbols(view: View) -> list[types.DocumentSymbol] | list[types.SymbolInformation]:
            outline = [found for found in view.lookup.names.outline(view.source.path) if found.name.strip()]
            if capability(server, "document_symbol.hierarchical_document_symbol_support"):
                return [nested(view, found) for found in outline]
            return [flat(documents, view.lookup.project.sources, found) for found in descendants(outline) if found.name]

        return await documents.ask(params.text_document.uri, symbols)

    @server.feature(types.TEXT_DOCUMENT_FOLDING_RANGE)
    async def folding(params: types.FoldingRangeParams) -> list[types.FoldingRange] | None:
        most = capability(server, "folding_range.range_limit")
        return await documents.ask(params.text_document.uri, lambda view: list(folds(view))[:most])

    def symbols_of(language: Language, project: Project, query: str) -> list[types.SymbolInformation]:
        names = names_in(language, language.analyse(project))
        found = (one for path in project.given for one in descendants(names.outline(path)))
        return [flat(documents, project.sources, one) for one in found if one.name and matches(query, one.name)]

    @server.feature(types.WORKSPACE_SYMBOL)
    async def workspace_symbols(params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
        buffers, folders, query = documents.texts(), folders_of(server), params.query.strip()
        languages = {path: document.language for path, document in documents.open.items()}

        def gather() -> list[tuple[Language, Project]]:
            texts = {path: Disk(buffers).text(path) or "" for path in (*buffers, *models_below(folders))}
            paths = [path for path, text in texts.items() if may_match(query, f"{path} {text}")]
            own = {one: [p for p in paths if languages.get(p, language_of(p)) is one] for one in LANGUAGES.values()}
            options = documents.settings.options
            return [(one, project) for one in own for project in projects_among(one, own[one], texts, options)]

        found: list[types.SymbolInformation] = []
        # A folder at a time, so that a keystroke waits for no more than one.
        for language, project in await asyncio.to_thread(gather):
            if sum(query.lower() in symbol.name.lower() for symbol in found) < MOST_SYMBOLS:
                found += await documents.in_background(partial(symbols_of, language, project, query))
        return sorted(found, key=lambda symbol: (query.lower() not in symbol.name.lower(), len(symbol.name)))[
            :MOST_SYMBOLS
        ]
