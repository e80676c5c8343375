"""Definition, references, highlights, rename and the hierarchy of refinements."""

import asyncio
import logging
from collections.abc import Callable, Collection, Mapping
from typing import TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from obligato.core.names import Declaration, Reference, SymbolKind
from obligato.core.source import Location, Source
from obligato.ide.references import ReferenceIndex, Refused, models_below, survey_of
from obligato.lsp.editing import Editing
from obligato.lsp.features.outline import KINDS
from obligato.lsp.views import View
from obligato.lsp.watching import folders_of

Result = TypeVar("Result")
CONTENT_MODIFIED = -32801


def definitions(view: View, position: types.Position) -> list[types.Location]:
    """From a declaration, it goes on to what that keeps or refines."""
    found: list[Declaration] = []
    for use in view.lookup.uses_at(view.offset(position)):
        is_own = use.declaration.location == Location(view.source.path, use.span)
        found += (is_own and use.declaration.originals) or [use.declaration]
    places = dict.fromkeys(declaration.location for declaration in found)
    return [types.Location(view.uri_of(place.path), view.range(place)) for place in places]


def highlights(view: View, position: types.Position) -> list[types.DocumentHighlight]:
    def roots(declaration: Declaration) -> set[Location]:
        return {declaration.location}.union(*map(roots, declaration.originals))

    lookup = view.lookup
    here = [use.declaration for use in lookup.uses_at(view.offset(position))]
    wanted = set[Location]().union(*map(roots, here))
    uses = lookup.names.uses(view.source.path, view.source.whole) if here else ()
    same = {u.span: u.is_write for u in uses if u.declaration.name == here[0].name and wanted & roots(u.declaration)}
    kinds = types.DocumentHighlightKind
    return [types.DocumentHighlight(view.extent(s), kinds.Write if same[s] else kinds.Read) for s in sorted(same)]


class Navigation(Editing):
    async def use_at(self, uri: str, position: types.Position) -> tuple[View, Reference] | None:
        def first(view: View) -> tuple[View, Reference] | None:
            return next(((view, use) for use in view.lookup.uses_at(view.offset(position))), None)

        return await self.documents.ask(uri, first)

    async def surveying(
        self, view: View, words: Collection[str], question: Callable[[ReferenceIndex], Result]
    ) -> Result:
        models, buffers = await asyncio.to_thread(models_below, folders_of(self.server)), self.documents.texts()
        language, project = view.verification.language, view.verification.project
        answer = await self.documents.in_background(
            lambda: question(survey_of(language, project, words, models, buffers))
        )
        if buffers != self.documents.texts() or self.is_stale(view):
            raise JsonRpcException("the text has changed meanwhile", CONTENT_MODIFIED)
        return answer

    def item(self, sources: Mapping[str, Source], found: Declaration, home: str) -> types.TypeHierarchyItem:
        """`home` is the document that it was first asked of, since its own may not be open."""
        name, whole = (self.documents.location(sources, place) for place in (found.location, found.extent))
        data = [home, found.location.path, found.location.span.start]
        kind, detail = KINDS[found.sort], found.owner or found.describe()
        return types.TypeHierarchyItem(found.name, kind, name.uri, whole.range, name.range, detail=detail, data=data)

    async def relatives(self, item: types.TypeHierarchyItem, upwards: bool) -> list[types.TypeHierarchyItem]:
        home, path, start = item.data if isinstance(item.data, list) and len(item.data) == 3 else ("", "", 0)

        def is_it(found: Declaration) -> bool:
            return (found.name, found.location.path, found.location.span.start) == (item.name, path, start)

        def related(survey: ReferenceIndex) -> list[types.TypeHierarchyItem]:
            known = list(survey.declarations())
            above = [parent for found in known if is_it(found) for parent in found.parents]
            below = [found for found in known if any(map(is_it, found.parents))]
            return [self.item(survey.sources, found, home) for found in (above if upwards else below)]

        view = await self.documents.view(home, with_checks=False)
        return await self.surveying(view, [item.name], related) if view else []


def is_fault(record: logging.LogRecord) -> bool:
    """A refusal, such as that of a rename, is an answer. pygls would log it with a traceback."""
    error = record.exc_info[1] if record.exc_info else None
    return not isinstance(error, JsonRpcException) or error.code not in (JsonRpcInvalidParams.CODE, CONTENT_MODIFIED)


def navigate(server: LanguageServer, navigation: Navigation) -> None:
    documents = navigation.documents
    logging.getLogger("pygls.protocol.json_rpc").addFilter(is_fault)

    @server.feature(types.TEXT_DOCUMENT_DEFINITION)
    async def definition(params: types.DefinitionParams) -> list[types.Location] | None:
        return await documents.ask(params.text_document.uri, lambda view: definitions(view, params.position))

    @server.feature(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
    async def highlight(params: types.DocumentHighlightParams) -> list[types.DocumentHighlight] | None:
        return await documents.ask(params.text_document.uri, lambda view: highlights(view, params.position))

    @server.feature(types.TEXT_DOCUMENT_REFERENCES)
    async def references(params: types.ReferenceParams) -> list[types.Location]:
        if not (found := await navigation.use_at(params.text_document.uri, params.position)):
            return []
        view, (span, declaration, _) = found

        def places(survey: ReferenceIndex) -> list[types.Location]:
            group = survey.group_at(Location(view.source.path, span), declaration.name)
            own = [place for place, use in group.items() if place == use.declaration.location]
            wanted = [*own * params.context.include_declaration, *(place for place in group if place not in own)]
            return [documents.location(survey.sources, place) for place in wanted]

        return await navigation.surveying(view, [declaration.name], places)

    @server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
    async def prepare_rename(params: types.PrepareRenameParams) -> types.Range | None:
        found = await navigation.use_at(params.text_document.uri, params.position)
        return found[0].extent(found[1].span) if found else None

    @server.feature(types.TEXT_DOCUMENT_RENAME)
    async def rename(params: types.RenameParams) -> types.WorkspaceEdit | None:
        if not (found := await navigation.use_at(params.text_document.uri, params.position)):
            return None
        view, (span, declaration, _) = found

        def edit(survey: ReferenceIndex) -> types.WorkspaceEdit:
            edits = survey.renaming(Location(view.source.path, span), declaration.name, params.new_name)
            return navigation.workspace_edit(survey.sources, edits)

        try:
            return await navigation.surveying(view, [declaration.name, params.new_name], edit)
        except Refused as refusal:
            raise JsonRpcInvalidParams(str(refusal)) from None

    @server.feature(types.TEXT_DOCUMENT_PREPARE_TYPE_HIERARCHY)
    async def hierarchy(params: types.TypeHierarchyPrepareParams) -> list[types.TypeHierarchyItem] | None:
        """For the component or event named there, or else the component around it."""

        def items(view: View) -> list[types.TypeHierarchyItem] | None:
            lookup, offset = view.lookup, view.offset(params.position)
            found = [use.declaration for use in lookup.uses_at(offset)]
            found += [one for one in lookup.names.outline(view.source.path) if one.extent.span.holds(offset)]
            sources, home = lookup.project.sources, params.text_document.uri
            return [
                navigation.item(sources, one, home)
                for one in found
                if one.sort in (SymbolKind.COMPONENT, SymbolKind.EVENT)
            ][:1]

        return await documents.ask(params.text_document.uri, items) or None

    @server.feature(types.TYPE_HIERARCHY_SUPERTYPES)
    async def supertypes(params: types.TypeHierarchySupertypesParams) -> list[types.TypeHierarchyItem]:
        return await navigation.relatives(params.item, upwards=True)

    @server.feature(types.TYPE_HIERARCHY_SUBTYPES)
    async def subtypes(params: types.TypeHierarchySubtypesParams) -> list[types.TypeHierarchyItem]:
        return await navigation.relatives(params.item, upwards=False)
