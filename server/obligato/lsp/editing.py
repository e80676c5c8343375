"""Works for the user with progress, and hands over edits so that none lands on text that has changed."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from tempfile import mkdtemp
from typing import TypeVar
from uuid import uuid4

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from obligato.core.edits import Edit
from obligato.core.source import Source
from obligato.lsp.documents import Documents
from obligato.lsp.progress import Progress
from obligato.lsp.views import View
from obligato.project.loading import Disk

Result = TypeVar("Result")
APPLY_FIX = "obligato.applyFix"
MOST_PENDING = 100
WATCHING_SECONDS = 0.2
STALE = "The text has changed since then, so nothing was edited."


class Editing:
    def __init__(self, server: LanguageServer, documents: Documents) -> None:
        self.server, self.documents = server, documents
        self.pending = documents.pending

    def tell(self, text: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self.server.window_show_message(types.ShowMessageParams(kind, text))

    @property
    def is_versioned(self) -> bool:
        workspace = self.server.client_capabilities.workspace
        return bool(workspace and workspace.workspace_edit and workspace.workspace_edit.document_changes)

    @property
    def can_apply(self) -> bool:
        workspace = self.server.client_capabilities.workspace
        return bool(workspace and workspace.apply_edit)

    def workspace_edit(self, sources: Mapping[str, Source], edits: Sequence[Edit]) -> types.WorkspaceEdit:
        by_path = groupby(sorted(edits, key=lambda edit: edit.location.path), lambda edit: edit.location.path)
        changes = {path: self.documents.positions.edits(sources[path], own) for path, own in by_path}
        if not self.is_versioned:
            return types.WorkspaceEdit(changes={self.documents.uri_of(path): own for path, own in changes.items()})
        versions = {path: document.version for path, document in self.documents.open.items()}
        return types.WorkspaceEdit(
            document_changes=[
                types.TextDocumentEdit(
                    types.OptionalVersionedTextDocumentIdentifier(self.documents.uri_of(path), versions.get(path)), own
                )
                for path, own in changes.items()
            ]
        )

    def attach(self, action: types.CodeAction, view: View, edits: Sequence[Edit]) -> types.CodeAction:
        """Where a version cannot protect the edit, a command compares the texts at the moment it is chosen."""
        is_open = all(edit.location.path in self.documents.open for edit in edits)
        if (self.is_versioned and is_open) or not self.can_apply:
            action.edit = self.workspace_edit(view.verification.project.sources, edits)
            return action
        action.command = self.deferred(view, edits, action.title)
        return action

    def deferred(self, view: View, edits: Sequence[Edit], title: str) -> types.Command:
        self.pending[token := str(uuid4())] = view, edits, title
        if len(self.pending) > MOST_PENDING:
            del self.pending[next(iter(self.pending))]
        return types.Command(title, APPLY_FIX, arguments=[token])

    def is_unchanged(self, view: View) -> bool:
        """A fix was verified against every file that was read, not only those that it edits."""
        disk = Disk(self.documents.texts())
        return all(disk.text(path) == source.text for path, source in view.verification.project.sources.items())

    async def apply(self, view: View, edits: Sequence[Edit], title: str) -> bool:
        if not self.is_unchanged(view):
            self.tell(STALE, types.MessageType.Warning)
            return False
        parameters = types.ApplyWorkspaceEditParams(
            self.workspace_edit(view.verification.project.sources, edits), title
        )
        return bool((await self.server.workspace_apply_edit_async(parameters)).applied)

    async def apply_pending(self, token: str) -> None:
        if token in self.pending:
            await self.apply(*self.pending.pop(token))
        else:
            self.tell(STALE, types.MessageType.Warning)

    def is_stale(self, view: View) -> bool:
        return not self.documents.is_current(view.uri_of(view.source.path), view) and not self.is_unchanged(view)

    async def with_progress(
        self, view: View | None, title: str, work: Callable[[Progress], Awaitable[Result]]
    ) -> Result | None:
        """None if the user cancels it, or edits the text."""
        progress = Progress(self.server, title, cancellable=True)
        progress.begin()
        task = asyncio.ensure_future(work(progress))
        try:
            while not (await asyncio.wait([task], timeout=WATCHING_SECONDS))[0]:
                if progress.is_cancelled:
                    return None
                if view and self.is_stale(view):
                    self.tell(STALE, types.MessageType.Warning)
                    return None
            return None if task.cancelled() else task.result()
        finally:
            task.cancel()
            progress.end()

    async def choice(self, question: str, titles: Sequence[str]) -> str | None:
        items = [types.MessageActionItem(title) for title in titles]
        parameters = types.ShowMessageRequestParams(types.MessageType.Info, question, items)
        chosen = await self.server.window_show_message_request_async(parameters)
        return chosen.title if chosen and chosen.title in titles else None

    @property
    def can_show(self) -> bool:
        window = self.server.client_capabilities.window
        return bool(window and window.show_document and window.show_document.support)

    def show(self, path: str) -> None:
        if self.can_show:
            self.server.window_show_document(types.ShowDocumentParams(self.documents.uri_of(path), take_focus=True))

    def display(self, name: str, text: str) -> None:
        """In a document of that name, or else as a message."""
        if not self.can_show:
            return self.tell(text)
        (path := Path(mkdtemp(dir=self.documents.scratch.name), name)).write_text(text + "\n", "utf-8", "replace")
        return self.show(str(path))
