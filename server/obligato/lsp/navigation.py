"""Definition, references and rename, for a language that indexes its names."""

import re
from dataclasses import replace

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from obligato.core.edits import Edit
from obligato.core.source import Location
from obligato.language import Navigable
from obligato.lsp.documents import Documents
from obligato.lsp.views import View
from obligato.workspace.verification import Verification


def uses_at(view: View, position: types.Position) -> list[Location]:
    """Declarations first. A file that several models include ties their uses together."""
    analysis, offset = view.verification.analysis, view.positions.offset(view.source, position)
    groups = [uses for lists in analysis.names.values() for uses in lists] if isinstance(analysis, Navigable) else []
    here = [uses for uses in groups if any(p == view.source.path and s.start <= offset <= s.end for p, s in uses)]
    tied = [uses for uses in groups if any(uses[0] == other[0] for other in here)]
    return list(dict.fromkeys([*(uses[0] for uses in tied), *(use for uses in tied for use in uses)]))


def renaming(view: View, uses: list[Location], name: str) -> list[Edit]:
    """Refuses a name that could capture or be captured, or that is a keyword."""
    project, edits = view.verification.project, [Edit(use, name) for use in uses]
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise JsonRpcInvalidParams(f"'{name}' is not a name")
    touched = tuple(dict.fromkeys(use.path for use in uses))
    if any(re.search(rf"\b{name}\b", project.sources[path].text) for path in touched):
        raise JsonRpcInvalidParams(f"'{name}' is already in use")
    after = view.verification.language.analyse(replace(project.edited(edits), given=touched))
    if errors := [problem.message for problem in after.problems if problem.is_error]:
        raise JsonRpcInvalidParams(f"a rename must leave no error in the model: {errors[0]}")
    return edits


def navigate(server: LanguageServer, documents: Documents) -> None:
    async def places(params: types.DefinitionParams | types.ReferenceParams) -> list[types.Location]:
        view = await documents.view(params.text_document.uri)
        return (
            [types.Location(view.uri_of(use.path), view.range(use)) for use in uses_at(view, params.position)]
            if view
            else []
        )

    @server.feature(types.TEXT_DOCUMENT_DEFINITION)
    async def definition(params: types.DefinitionParams) -> list[types.Location]:
        return (await places(params))[:1]

    @server.feature(types.TEXT_DOCUMENT_REFERENCES)
    async def references(params: types.ReferenceParams) -> list[types.Location]:
        return (await places(params))[not params.context.include_declaration :]

    @server.feature(types.TEXT_DOCUMENT_RENAME)
    async def rename(params: types.RenameParams) -> types.WorkspaceEdit | None:
        if not (view := await documents.view(params.text_document.uri)) or not (uses := uses_at(view, params.position)):
            return None
        # The declaration may be in a file that models beyond this one include too.
        project = replace(view.verification.project, given=tuple(dict.fromkeys([view.source.path, uses[0].path])))
        wider = replace(view, verification=Verification(view.verification.language, project, documents.workers))
        changes: dict[str, list[types.TextEdit]] = {}
        for place, text in renaming(wider, uses_at(wider, params.position), params.new_name):
            changes.setdefault(view.uri_of(place.path), []).append(types.TextEdit(view.range(place), text))
        return types.WorkspaceEdit(changes={**changes})
