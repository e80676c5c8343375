"""Keeps one current `Revision` for each open document, and replaces it when anything that it depends on changes.

This module decides when a document's verdicts are stale. If it misses a change, the editor shows an old verdict.
"""

import asyncio
from collections.abc import Callable, Collection, Iterable
from contextlib import nullcontext
from functools import partial
from typing import TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from obligato.lsp.inputs import Entries
from obligato.lsp.positions import path_of
from obligato.lsp.revisions import Revision
from obligato.lsp.settings import ON_SAVE, ON_TYPE, Settings
from obligato.lsp.state import Document, ServerState
from obligato.lsp.views import View
from obligato.lsp.workspace.closed_models import ClosedModels

_Result = TypeVar("_Result")


class Documents:
    def __init__(self, server: LanguageServer, settings: Settings) -> None:
        self.state = ServerState(server, settings, self.restart)
        self._revisions: dict[str, Revision] = {}
        """The keys are the paths of the open documents."""
        self._closed_models = ClosedModels(self.state, self._is_verifying)
        self._has_searched = False

    async def view(self, uri: str, with_checks: bool = True) -> View | None:
        """Wait for the analysis of a document, and return a view of the text as it is when this returns.

        Return None if the document is not open, or its analysis failed. The view may have no verdicts yet.
        """
        path = path_of(uri)
        while revision := self._revisions.get(path):
            revision.may_start.set()
            view = await asyncio.shield(revision.view_with_checks if with_checks else revision.static_view)
            if self._revisions.get(path) is revision:
                return view
        return None

    async def ask(self, uri: str, question: Callable[[View], _Result], with_checks: bool = False) -> _Result | None:
        """Run `question` on the analysis thread. If the text changes meanwhile, run it again on the new text."""
        thread = self.state.analysis_thread
        # The checks are made in slices, so a question that needs them must not hold those back.
        with nullcontext() if with_checks else thread.reserved():
            while view := await self.view(uri, with_checks):
                answer = await thread.run_next(partial(question, view))
                if self.is_current(uri, view):
                    return answer
        return None

    def is_current(self, uri: str, view: View) -> bool:
        return self._current_view(path_of(uri)) is view

    def has_checks(self, uri: str, view: View) -> bool:
        """Return whether the view is current, and its checks have been generated."""
        return self.is_current(uri, view) and self._revisions[path_of(uri)].view_with_checks.done()

    def open(self, document: Document) -> None:
        path = document.source.path
        self.state.open_documents[path] = document
        self._closed_models.opened_or_closed(path, self._verifies_in(ON_TYPE, ON_SAVE))
        self._restart_dependents(path, self._verifies_in(ON_TYPE, ON_SAVE))

    def edited(self, path: str) -> None:
        self._restart_dependents(path, self._verifies_in(ON_TYPE))
        self._closed_models.edited(path, self._verifies_in(ON_TYPE))

    def saved(self, path: str) -> None:
        # For a client that watches no files, this is also the moment to notice what has changed on disk.
        self._restart_dependents(path, self._verifies_in(ON_TYPE, ON_SAVE))
        self._closed_models.changed_on_disk([path], self._verifies_in(ON_TYPE, ON_SAVE))
        if self._verifies_in(ON_TYPE, ON_SAVE):
            self._closed_models.set_verifying(should_verify=True)

    def close(self, path: str) -> None:
        document = self.state.open_documents.pop(path, None)
        if not document:
            return
        if revision := self._revisions.pop(path, None):
            revision.cancel()
        self.state.unbounded_runs.keep_only(path, ())
        self.state.server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(document.uri, []))
        self._restart_dependents(path, self._verifies_in(ON_TYPE, ON_SAVE))
        self._closed_models.opened_or_closed(path, self._verifies_in(ON_TYPE, ON_SAVE))

    def changed_on_disk(self, paths: Collection[str]) -> None:
        """Note that files or folders have come, gone or changed. A switch of branch brings many at once."""
        should_verify = self._verifies_in(ON_TYPE, ON_SAVE)
        # The text of an open file comes from the editor, whatever is on disk.
        entries = Entries(path for path in paths if path not in self.state.open_documents)
        for path in self.state.open_documents:
            if entries.names and self._may_depend_on(path, entries):
                self._replace_revision(path, should_verify).withdraw_verdicts()
                self._closed_models.make_way()
        self._closed_models.changed_on_disk(paths, should_verify)

    def search_workspace(self) -> None:
        """Start on the models that are not open. The client must have been initialised."""
        self._has_searched = True
        self._closed_models.start_afresh(self._verifies_in(ON_TYPE, ON_SAVE))

    def configure(self, settings: Settings) -> None:
        has_changed = settings != self.state.settings
        self.state.apply_settings(settings)
        if has_changed:
            self._replace_revisions(self.state.open_documents, self._verifies_in(ON_TYPE))
            if self._has_searched:
                self.search_workspace()

    def verify(self, paths: Iterable[str]) -> None:
        """Verify those of the files that are open, whatever the settings say about when to verify."""
        open_paths = [path for path in paths if path in self.state.open_documents]
        self._replace_revisions(open_paths, should_verify=True)
        self._closed_models.make_way()

    def verify_all(self) -> None:
        self.verify(self.state.open_documents)
        self._closed_models.start_afresh(should_verify=True)

    def restart(self) -> None:
        """Start again on every open document. Verify those that were to be verified before."""
        for path in self.state.open_documents:
            revision = self._revisions.get(path)
            self._replace_revision(path, revision is not None and revision.should_verify)

    def stop(self) -> None:
        """Stop all solvers. The next edit or save starts them again."""
        self._replace_revisions(self.state.open_documents, should_verify=False)
        self.state.unbounded_runs.stop()
        self.state.scheduler.interrupt()
        self.state.interactive_scheduler.interrupt()
        self._closed_models.stop()

    def pause(self) -> None:
        self.state.is_paused = True
        self.stop()

    def resume(self) -> None:
        self.state.is_paused = False
        self._replace_revisions(self.state.open_documents, self._verifies_in(ON_TYPE, ON_SAVE))
        self._closed_models.set_verifying(self._verifies_in(ON_TYPE, ON_SAVE))

    def shut_down(self) -> None:
        self._closed_models.shut_down()
        for revision in self._revisions.values():
            revision.cancel()
        self._revisions.clear()
        self.state.open_documents.clear()
        self.state.unbounded_runs.stop()

    def _verifies_in(self, *modes: str) -> bool:
        """Return whether the setting `verify` is one of these, and verification is not paused."""
        return self.state.settings.verify in modes and not self.state.is_paused

    def _is_verifying(self) -> bool:
        return any(revision.is_verifying for revision in self._revisions.values())

    def _current_view(self, path: str) -> View | None:
        revision = self._revisions.get(path)
        if revision and revision.static_view.done():
            return revision.static_view.result()
        return None

    def _restart_dependents(self, path: str, should_verify: bool) -> None:
        """Start again on that file, and after it on the open documents that may depend on it."""
        edited_revision = None
        if path in self.state.open_documents:
            edited_revision = self._replace_revision(path, should_verify)
        entries = Entries([path])
        for other in self.state.open_documents:
            if other != path and self._may_depend_on(other, entries):
                self._replace_revision(other, should_verify, start_after=edited_revision).withdraw_verdicts()

    def _may_depend_on(self, document_path: str, entries: Entries) -> bool:
        """Return whether a change to one of the entries may change the results of an open document."""
        view = self._current_view(document_path)
        return not view or view.inputs.has_entry(entries)

    def _replace_revisions(self, paths: Iterable[str], should_verify: bool) -> None:
        for path in paths:
            self._replace_revision(path, should_verify)

    def _replace_revision(self, path: str, should_verify: bool, start_after: Revision | None = None) -> Revision:
        if previous := self._revisions.get(path):
            previous.cancel()
        document = self.state.open_documents[path]
        revision = Revision(self.state, document, should_verify, start_after, self._wait_until_all_decided)
        self._revisions[path] = revision
        return revision

    async def _wait_until_all_decided(self) -> None:
        """Wait until no open document is working on its own checks."""
        while True:
            busy = [revision for revision in self._revisions.values() if revision.is_deciding]
            if not busy:
                return
            await busy[0].decided.wait()
