"""Answers requests for the symbols of a document or of the workspace, and for folding ranges."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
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
from obligato.lsp.capabilities import text_document_capability
from obligato.lsp.documents import Documents
from obligato.lsp.state import ServerState
from obligato.lsp.views import View
from obligato.lsp.watching import workspace_folders
from obligato.project.loading import Disk

_MAX_WORKSPACE_SYMBOLS = 300
# These are only the kinds that every client must know.
LSP_SYMBOL_KINDS = {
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


def register_outline(server: LanguageServer, documents: Documents) -> None:
    state = documents.state

    @server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
    async def document_symbols(
        params: types.DocumentSymbolParams,
    ) -> list[types.DocumentSymbol] | list[types.SymbolInformation] | None:
        def symbols(view: View) -> list[types.DocumentSymbol] | list[types.SymbolInformation]:
            outline = [component for component in view.lookup.names.outline(view.source.path) if component.name.strip()]
            if text_document_capability(server, "document_symbol.hierarchical_document_symbol_support"):
                return [_nested_symbol(view, component) for component in outline]
            named = [declaration for declaration in descendants(outline) if declaration.name]
            return [_flat_symbol(state, view.lookup.project.sources, declaration) for declaration in named]

        return await documents.ask(params.text_document.uri, symbols)

    @server.feature(types.TEXT_DOCUMENT_FOLDING_RANGE)
    async def folding(params: types.FoldingRangeParams) -> list[types.FoldingRange] | None:
        limit = text_document_capability(server, "folding_range.range_limit")
        uri = params.text_document.uri
        return await documents.ask(uri, lambda view: [*_block_folds(view), *_comment_folds(view)][:limit])

    @server.feature(types.WORKSPACE_SYMBOL)
    async def workspace_symbols(params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
        return await _workspace_symbols(state, params.query.strip())


def _nested_symbol(view: View, declaration: Declaration) -> types.DocumentSymbol:
    _, _, detail = declaration.describe().partition(declaration.name)
    return types.DocumentSymbol(
        printable(declaration.name),
        LSP_SYMBOL_KINDS[declaration.kind],
        view.range(declaration.extent),
        view.range(declaration.location),
        printable(shortened(detail.strip())),
        children=[_nested_symbol(view, child) for child in declaration.children if child.name.strip()],
    )


def _flat_symbol(
    state: ServerState, sources: Mapping[str, Source], declaration: Declaration
) -> types.SymbolInformation:
    return types.SymbolInformation(
        state.lsp_location(sources, declaration.location),
        printable(declaration.name),
        LSP_SYMBOL_KINDS[declaration.kind],
        container_name=declaration.owner or None,
    )


def _line_of(source: Source, offset: int) -> int:
    line, _ = source.position(offset)
    return line


def _block_folds(view: View) -> Iterator[types.FoldingRange]:
    """Yield a fold for each block. Of blocks that start on the same line, the one that ends last is used."""
    source = view.source
    last_lines = {}
    for span in sorted(view.lookup.names.blocks(source.path), key=lambda span: span.end):
        end = span.start + len(source[span].rstrip())
        last_lines[_line_of(source, span.start)] = _line_of(source, end)
    for first_line, last_line in sorted(last_lines.items()):
        if first_line < last_line:
            yield types.FoldingRange(first_line, last_line)


def _comment_folds(view: View) -> list[types.FoldingRange]:
    """Return a fold for each run of comments on consecutive lines. A comment that follows code is left out."""
    source = view.source
    folds: list[types.FoldingRange] = []
    for span in view.lookup.names.comments(source.path):
        if source.lead(span.start).strip():
            continue
        first_line = _line_of(source, span.start)
        last_line = _line_of(source, span.end)
        if folds and first_line <= folds[-1].end_line + 1:
            folds[-1].end_line = last_line
        else:
            folds.append(types.FoldingRange(first_line, last_line, kind=types.FoldingRangeKind.Comment))
    return [fold for fold in folds if fold.start_line < fold.end_line]


async def _workspace_symbols(state: ServerState, query: str) -> list[types.SymbolInformation]:
    """Return the symbols that match the query. Names that contain it come first, and then shorter names."""

    def contains_query(symbol: types.SymbolInformation) -> bool:
        return query.lower() in symbol.name.lower()

    open_languages = {path: document.language for path, document in state.open_documents.items()}
    projects = await asyncio.to_thread(
        _candidate_projects, state, query, workspace_folders(state.server), state.open_texts(), open_languages
    )
    symbols: list[types.SymbolInformation] = []
    # One folder is analysed at a time, so that a keystroke waits for no more than one.
    for language, project in projects:
        if sum(map(contains_query, symbols)) >= _MAX_WORKSPACE_SYMBOLS:
            break
        symbols += await state.analysis_thread.run_in_background(
            partial(_project_symbols, state, language, project, query)
        )
    symbols.sort(key=lambda symbol: (not contains_query(symbol), len(symbol.name)))
    return symbols[:_MAX_WORKSPACE_SYMBOLS]


def _candidate_projects(
    state: ServerState,
    query: str,
    folders: Sequence[str],
    open_texts: dict[str, str],
    open_languages: Mapping[str, Language],
) -> list[tuple[Language, Project]]:
    """Read the workspace's models, and return the projects of those in which some word matches the query."""
    texts = {path: Disk(open_texts).text(path) or "" for path in (*open_texts, *models_below(folders))}
    paths = [path for path, text in texts.items() if _has_matching_word(query, f"{path} {text}")]
    options = state.settings.options
    projects = []
    for language in LANGUAGES.values():
        own_paths = [path for path in paths if open_languages.get(path, language_of(path)) is language]
        projects += [(language, project) for project in projects_among(language, own_paths, texts, options)]
    return projects


def _project_symbols(
    state: ServerState, language: Language, project: Project, query: str
) -> list[types.SymbolInformation]:
    names = names_in(language, language.analyse(project))
    return [
        _flat_symbol(state, project.sources, declaration)
        for path in project.given
        for declaration in descendants(names.outline(path))
        if declaration.name and _matches(query, declaration.name)
    ]


def _matches(query: str, name: str) -> bool:
    """Return whether the letters of the query occur in the name in order, ignoring case."""
    # Each `in` consumes the iterator up to the letter that it finds.
    letters = iter(name.lower())
    return all(letter in letters for letter in query.lower())


def _has_matching_word(query: str, text: str) -> bool:
    return any(_matches(query, word) for word in set(text.split()) if len(word) >= len(query))
