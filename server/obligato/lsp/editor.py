"""Acts on the user's editor: shows messages, questions and progress, and applies edits.

It must make sure that an edit does not land on text that has changed since the edit was verified.
"""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple, TypeVar
from uuid import uuid4

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from obligato.core.edits import Edit
from obligato.core.source import Source
from obligato.lsp.commands import APPLY_FIX
from obligato.lsp.documents import Documents
from obligato.lsp.progress import Progress
from obligato.lsp.views import View
from obligato.project.loading import Disk

_Result = TypeVar("_Result")
_MAX_DEFERRED_EDITS = 100
_POLL_SECONDS = 0.2


class _DeferredEdit(NamedTuple):
    view: View
    edits: Sequence[Edit]
    title: str


class Editor:
    def __init__(self, server: LanguageServer, documents: Documents) -> None:
        self.documents = documents
        self.state = documents.state
        self._server = server
        self._deferred_edits: dict[str, _DeferredEdit] = {}
        """These edits have been offered as commands. Each key is the token that is its command's argument."""
        self._last_chosen: _DeferredEdit | None = None
        self._scratch_folder = TemporaryDirectory(prefix="obligato-", ignore_cleanup_errors=True)

    def close(self) -> None:
        self._scratch_folder.cleanup()

    @property
    def can_apply_edits(self) -> bool:
        workspace = self._server.client_capabilities.workspace
        return bool(workspace and workspace.apply_edit)

    @property
    def _has_versioned_edits(self) -> bool:
        workspace = self._server.client_capabilities.workspace
        return bool(workspace and workspace.workspace_edit and workspace.workspace_edit.document_changes)

    @property
    def _can_show_documents(self) -> bool:
        window = self._server.client_capabilities.window
        return bool(window and window.show_document and window.show_document.support)

    def show_message(self, text: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self._server.window_show_message(types.ShowMessageParams(kind, text))

    def warn_of_changed_text(self) -> None:
        self.show_message("The text has changed since then, so nothing was edited.", types.MessageType.Warning)

    def show_file(self, path: str, cursor: types.Position | None = None) -> None:
        if self._can_show_documents:
            selection = types.Range(cursor, cursor) if cursor else None
            parameters = types.ShowDocumentParams(self.state.uri_of(path), take_focus=True, selection=selection)
            self._server.window_show_document(parameters)

    def show_text(self, file_name: str, text: str) -> None:
        """Show a text in a temporary file of that name, or as a message if the client cannot open files."""
        if not self._can_show_documents:
            self.show_message(text)
            return
        path = Path(mkdtemp(dir=self._scratch_folder.name), file_name)
        path.write_text(text + "\n", "utf-8", "replace")
        self.show_file(str(path))

    async def choose(self, question: str, choices: Sequence[str]) -> str | None:
        """Ask the user to pick one of the choices. Return None if the question is dismissed."""
        items = [types.MessageActionItem(choice) for choice in choices]
        parameters = types.ShowMessageRequestParams(types.MessageType.Info, question, items)
        chosen = await self._server.window_show_message_request_async(parameters)
        return chosen.title if chosen and chosen.title in choices else None

    async def with_progress(
        self, view: View | None, title: str, work: Callable[[Progress], Awaitable[_Result]]
    ) -> _Result | None:
        """Run `work` with a progress display. Return None if the user cancels it, or changes the view's files."""
        progress = Progress(self._server, title, cancellable=True)
        progress.begin()
        task = asyncio.ensure_future(work(progress))
        try:
            while True:
                done, _ = await asyncio.wait([task], timeout=_POLL_SECONDS)
                if done:
                    return None if task.cancelled() else task.result()
                if progress.is_cancelled:
                    return None
                if view and self.is_stale(view):
                    self.warn_of_changed_text()
                    return None
        finally:
            task.cancel()
            progress.end()

    def is_unchanged(self, view: View) -> bool:
        """Return whether all files that the view read still have the same text.

        A fix was verified against every one of them, and not only against those that it edits.
        """
        disk = Disk(self.state.open_texts())
        return all(disk.text(path) == source.text for path, source in view.verification.project.sources.items())

    def is_stale(self, view: View) -> bool:
        """Return whether the view has been replaced, and one of its files has really changed."""
        return not self.documents.is_current(view.uri, view) and not self.is_unchanged(view)

    def workspace_edit(self, sources: Mapping[str, Source], edits: Sequence[Edit]) -> types.WorkspaceEdit:
        """Convert edits to LSP's form, with the versions of the open documents if the client supports that."""
        by_path = groupby(sorted(edits, key=lambda edit: edit.location.path), lambda edit: edit.location.path)
        changes = {path: self.state.positions.edits(sources[path], file_edits) for path, file_edits in by_path}
        if not self._has_versioned_edits:
            return types.WorkspaceEdit(changes={self.state.uri_of(path): changes[path] for path in changes})
        document_edits = []
        for path, text_edits in changes.items():
            document = self.state.open_documents.get(path)
            version = document.version if document else None
            identifier = types.OptionalVersionedTextDocumentIdentifier(self.state.uri_of(path), version)
            document_edits.append(types.TextDocumentEdit(identifier, text_edits))
        return types.WorkspaceEdit(document_changes=document_edits)

    def attach_edits(self, action: types.CodeAction, view: View, edits: Sequence[Edit]) -> types.CodeAction:
        """Make a code action carry out the edits, and return it.

        Where no document version can protect the edits, a command compares the texts at the moment it is chosen.
        """
        all_open = all(edit.location.path in self.state.open_documents for edit in edits)
        if (self._has_versioned_edits and all_open) or not self.can_apply_edits:
            action.edit = self.workspace_edit(view.verification.project.sources, edits)
        else:
            action.command = self.defer_edits(view, edits, action.title)
        return action

    def defer_edits(self, view: View, edits: Sequence[Edit], title: str) -> types.Command:
        """Return a command that applies the edits later, provided that the view's files have not changed."""
        token = str(uuid4())
        self._deferred_edits[token] = _DeferredEdit(view, edits, title)
        if len(self._deferred_edits) > _MAX_DEFERRED_EDITS:
            oldest = next(iter(self._deferred_edits))
            del self._deferred_edits[oldest]
        return types.Command(title, APPLY_FIX, arguments=[token])

    async def apply_deferred_edits(self, token: str) -> None:
        deferred = self._deferred_edits.get(token)
        if not deferred:
            self.warn_of_changed_text()
            return
        # The second half of a double click asks for the same edits, perhaps under another token.
        if self._last_chosen and self._last_chosen.view is deferred.view and self._last_chosen.edits == deferred.edits:
            return
        self._last_chosen = deferred
        if not await self.apply_edits(deferred.view, deferred.edits, deferred.title):
            self._last_chosen = None

    async def apply_edits(self, view: View, edits: Sequence[Edit], title: str) -> bool:
        """Have the editor apply the edits unless the view's files have changed, and return whether it did."""
        if not self.is_unchanged(view):
            self.warn_of_changed_text()
            return False
        edit = self.workspace_edit(view.verification.project.sources, edits)
        result = await self._server.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit, title))
        return bool(result.applied)
