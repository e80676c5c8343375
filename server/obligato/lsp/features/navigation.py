"""Answers requests for definitions, references, highlights, renaming and the hierarchy of refinements."""

import asyncio
import logging
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from obligato.core.names import Declaration, SymbolKind
from obligato.core.source import Location, Source
from obligato.ide.references import ReferenceIndex, Refused, build_reference_index, models_below
from obligato.lsp.documents import Documents
from obligato.lsp.editor import Editor
from obligato.lsp.features.outline import LSP_SYMBOL_KINDS
from obligato.lsp.state import ServerState
from obligato.lsp.views import View
from obligato.lsp.watching import workspace_folders

_Result = TypeVar("_Result")
# This is LSP's error code for a request whose answer an edit has made invalid.
_CONTENT_MODIFIED = -32801


class _NameAtCursor(NamedTuple):
    view: View
    location: Location
    name: str


def register_navigation(server: LanguageServer, editor: Editor) -> None:
    documents = editor.documents
    logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_worth_logging)

    @server.feature(types.TEXT_DOCUMENT_DEFINITION)
    async def definition(params: types.DefinitionParams) -> list[types.Location] | None:
        return await documents.ask(params.text_document.uri, lambda view: _definitions(view, params.position))

    @server.feature(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
    async def highlight(params: types.DocumentHighlightParams) -> list[types.DocumentHighlight] | None:
        return await documents.ask(params.text_document.uri, lambda view: _highlights(view, params.position))

    @server.feature(types.TEXT_DOCUMENT_REFERENCES)
    async def references(params: types.ReferenceParams) -> list[types.Location]:
        cursor = await _name_at(documents, params.text_document.uri, params.position)
        if not cursor:
            return []

        def find_references(index: ReferenceIndex) -> list[types.Location]:
            group = index.group_at(cursor.location, cursor.name)
            declarations = [location for location, use in group.items() if location == use.declaration.location]
            locations = [location for location in group if location not in declarations]
            if params.context.include_declaration:
                locations = [*declarations, *locations]
            return [editor.state.lsp_location(index.sources, location) for location in locations]

        return await _query_workspace(editor, cursor.view, [cursor.name], find_references)

    @server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
    async def prepare_rename(params: types.PrepareRenameParams) -> types.Range | None:
        cursor = await _name_at(documents, params.text_document.uri, params.position)
        return cursor.view.range(cursor.location) if cursor else None

    @server.feature(types.TEXT_DOCUMENT_RENAME)
    async def rename(params: types.RenameParams) -> types.WorkspaceEdit | None:
        cursor = await _name_at(documents, params.text_document.uri, params.position)
        if not cursor:
            return None

        def compute_edit(index: ReferenceIndex) -> types.WorkspaceEdit:
            edits = index.renaming(cursor.location, cursor.name, params.new_name)
            return editor.workspace_edit(index.sources, edits)

        try:
            return await _query_workspace(editor, cursor.view, [cursor.name, params.new_name], compute_edit)
        except Refused as refusal:
            raise JsonRpcInvalidParams(str(refusal)) from None

    @server.feature(types.TEXT_DOCUMENT_PREPARE_TYPE_HIERARCHY)
    async def prepare_hierarchy(params: types.TypeHierarchyPrepareParams) -> list[types.TypeHierarchyItem] | None:
        """Return the component or event that is named at the position, or else the component around it."""
        uri = params.text_document.uri

        def find_item(view: View) -> list[types.TypeHierarchyItem] | None:
            offset = view.offset(params.position)
            named = [reference.declaration for reference in view.lookup.uses_at(offset)]
            outline = view.lookup.names.outline(view.source.path)
            enclosing = [component for component in outline if component.extent.span.holds(offset)]
            for declaration in (*named, *enclosing):
                if declaration.kind in (SymbolKind.COMPONENT, SymbolKind.EVENT):
                    return [_hierarchy_item(editor.state, view.lookup.project.sources, declaration, uri)]
            return None

        return await documents.ask(uri, find_item)

    @server.feature(types.TYPE_HIERARCHY_SUPERTYPES)
    async def supertypes(params: types.TypeHierarchySupertypesParams) -> list[types.TypeHierarchyItem]:
        return await _relatives(editor, params.item, upwards=True)

    @server.feature(types.TYPE_HIERARCHY_SUBTYPES)
    async def subtypes(params: types.TypeHierarchySubtypesParams) -> list[types.TypeHierarchyItem]:
        return await _relatives(editor, params.item, upwards=False)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Filter out refusals, such as that of a rename. They are answers, but pygls would log them with a traceback."""
    if not record.exc_info:
        return True
    _, error, _ = record.exc_info
    return not isinstance(error, JsonRpcException) or error.code not in (JsonRpcInvalidParams.CODE, _CONTENT_MODIFIED)


def _definitions(view: View, position: types.Position) -> list[types.Location]:
    """Return where the name at a position is declared. From a declaration, go on to what it keeps or refines."""
    declarations: list[Declaration] = []
    for reference in view.lookup.uses_at(view.offset(position)):
        declaration = reference.declaration
        is_declaration = declaration.location == Location(view.source.path, reference.span)
        if is_declaration and declaration.originals:
            declarations += declaration.originals
        else:
            declarations.append(declaration)
    locations = dict.fromkeys(declaration.location for declaration in declarations)
    return [view.lsp_location(location) for location in locations]


def _highlights(view: View, position: types.Position) -> list[types.DocumentHighlight]:
    """Return the uses of the name at a position in this document, also in the machines that keep or refine it."""
    declarations = [reference.declaration for reference in view.lookup.uses_at(view.offset(position))]
    if not declarations:
        return []
    origins = set[Location]().union(*map(_origins, declarations))
    kinds = {}
    for reference in view.lookup.names.uses(view.source.path, view.source.whole):
        if reference.declaration.name == declarations[0].name and origins & _origins(reference.declaration):
            kind = types.DocumentHighlightKind.Write if reference.is_write else types.DocumentHighlightKind.Read
            kinds[reference.span] = kind
    return [types.DocumentHighlight(view.span_range(span), kinds[span]) for span in sorted(kinds)]


def _origins(declaration: Declaration) -> set[Location]:
    """Return the location of a declaration, and of all that it keeps or refines."""
    return {declaration.location}.union(*map(_origins, declaration.originals))


async def _name_at(documents: Documents, uri: str, position: types.Position) -> _NameAtCursor | None:
    def find_name(view: View) -> _NameAtCursor | None:
        reference = next(iter(view.lookup.uses_at(view.offset(position))), None)
        if not reference:
            return None
        return _NameAtCursor(view, Location(view.source.path, reference.span), reference.declaration.name)

    return await documents.ask(uri, find_name)


async def _query_workspace(
    editor: Editor, view: View, names: Collection[str], query: Callable[[ReferenceIndex], _Result]
) -> _Result:
    """Index the workspace's models that mention the names, and run `query`. Fail if any text changes meanwhile."""
    state = editor.state
    model_paths = await asyncio.to_thread(models_below, workspace_folders(state.server))
    open_texts = state.open_texts()
    language, project = view.verification.language, view.verification.project
    answer = await state.analysis_thread.run_in_background(
        lambda: query(build_reference_index(language, project, names, model_paths, open_texts))
    )
    if open_texts != state.open_texts() or editor.is_stale(view):
        raise JsonRpcException("the text has changed meanwhile", _CONTENT_MODIFIED)
    return answer


def _hierarchy_item(
    state: ServerState, sources: Mapping[str, Source], declaration: Declaration, origin_uri: str
) -> types.TypeHierarchyItem:
    """Return an item that remembers the document in which the user first asked, since its own may not be open."""
    name = state.lsp_location(sources, declaration.location)
    whole = state.lsp_location(sources, declaration.extent)
    return types.TypeHierarchyItem(
        declaration.name,
        LSP_SYMBOL_KINDS[declaration.kind],
        name.uri,
        whole.range,
        name.range,
        detail=declaration.owner or declaration.describe(),
        data=[origin_uri, declaration.location.path, declaration.location.span.start],
    )


async def _relatives(editor: Editor, item: types.TypeHierarchyItem, upwards: bool) -> list[types.TypeHierarchyItem]:
    """Return what the item refines or extends if `upwards` is true, and otherwise what refines or extends it."""
    if not isinstance(item.data, list) or len(item.data) != 3:
        return []
    origin_uri, path, start = item.data

    def is_item(declaration: Declaration) -> bool:
        location = declaration.location
        return (declaration.name, location.path, location.span.start) == (item.name, path, start)

    def find_relatives(index: ReferenceIndex) -> list[types.TypeHierarchyItem]:
        declarations = index.declarations()
        if upwards:
            relatives = [parent for child in declarations if is_item(child) for parent in child.parents]
        else:
            relatives = [child for child in declarations if any(map(is_item, child.parents))]
        return [_hierarchy_item(editor.state, index.sources, relative, origin_uri) for relative in relatives]

    view = await editor.documents.view(origin_uri, with_checks=False)
    return await _query_workspace(editor, view, [item.name], find_relatives) if view else []
