"""Keeps one current `Revision` for each open document, and replaces it when anything that it depends on changes.

This module decides when a document's verdicts are stale. If it misses a change, the editor shows an old verdict.
"""

import asyncio
import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import PurePath
from typing import TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from obligato.lsp.positions import path_of
from obligato.lsp.revisions import Revision
from obligato.lsp.settings import ON_SAVE, ON_TYPE, Settings
from obligato.lsp.state import ServerState
from obligato.lsp.views import View

_Result = TypeVar("_Result")


class Documents:
    def __init__(self, server: LanguageServer, settings: Settings) -> None:
        self.state = ServerState(server, settings, self.restart)
        self._revisions: dict[str, Revision] = {}
        """The keys are the paths of the open documents."""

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
        while view := await self.view(uri, with_checks):
            answer = await self.state.analysis_thread.run_next(partial(question, view))
            if self.is_current(uri, view):
                return answer
        return None

    def is_current(self, uri: str, view: View) -> bool:
        return self._current_view(path_of(uri)) is view

    def has_checks(self, uri: str, view: View) -> bool:
        """Return whether the view is current, and its checks have been generated."""
        return self.is_current(uri, view) and self._revisions[path_of(uri)].view_with_checks.done()

    def file_changed(self, path: str, is_saved: bool = True) -> None:
        """Start again on that file, and after it on the open documents that may depend on it."""
        affected = [other for other in self.state.open_documents if self._may_depend_on(other, path)]
        affected.sort(key=lambda other: other != path)
        should_verify = self._verifies_in(ON_TYPE, ON_SAVE) if is_saved else self._verifies_in(ON_TYPE)
        edited_revision = None
        for other in affected:
            revision = self._replace_revision(other, should_verify, start_after=edited_revision)
            if other == path:
                edited_revision = revision
            else:
                revision.withdraw_verdicts()

    def close(self, path: str) -> None:
        document = self.state.open_documents.pop(path, None)
        if not document:
            return
        if revision := self._revisions.pop(path, None):
            revision.cancel()
        self.state.unbounded_runs.keep_only(path, ())
        self.state.server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(document.uri, []))
        self.file_changed(path)

    def configure(self, settings: Settings) -> None:
        has_changed = settings != self.state.settings
        self.state.apply_settings(settings)
        if has_changed:
            self._replace_revisions(self.state.open_documents, self._verifies_in(ON_TYPE))

    def verify(self, paths: Iterable[str]) -> None:
        """Verify those of the files that are open, whatever the settings say about when to verify."""
        open_paths = [path for path in paths if path in self.state.open_documents]
        self._replace_revisions(open_paths, should_verify=True)

    def restart(self) -> None:
        """Start again on every open document. Verify those that were to be verified before."""
        for path in self.state.open_documents:
            revision = self._revisions.get(path)
            self._replace_revision(path, revision is not None and revision.should_verify)

    def stop(self) -> None:
        """Stop all solvers. The next edit or save starts them again."""
        self._replace_revisions(self.state.open_documents, should_verify=False)
        self.state.unbounded_runs.stop()
        self.state.workers.interrupt()
        self.state.interactive_worker.interrupt()

    def pause(self) -> None:
        self.state.is_paused = True
        self.stop()

    def resume(self) -> None:
        self.state.is_paused = False
        self._replace_revisions(self.state.open_documents, self._verifies_in(ON_TYPE, ON_SAVE))

    def shut_down(self) -> None:
        for revision in self._revisions.values():
            revision.cancel()
        self._revisions.clear()
        self.state.open_documents.clear()
        self.state.unbounded_runs.stop()

    def _verifies_in(self, *modes: str) -> bool:
        """Return whether the setting `verify` is one of these, and verification is not paused."""
        return self.state.settings.verify in modes and not self.state.is_paused

    def _current_view(self, path: str) -> View | None:
        revision = self._revisions.get(path)
        if revision and revision.static_view.done():
            return revision.static_view.result()
        return None

    def _may_depend_on(self, document_path: str, changed_path: str) -> bool:
        """Return whether a change to a file may change the results of an open document.

        A file in the document's folder or above may be one that the document looked for and did not find. Any other
        file matters only if the analysis read it.
        """
        real_changed_path = os.path.realpath(changed_path)
        if PurePath(changed_path).parent in PurePath(document_path).parents:
            return True
        if PurePath(real_changed_path).parent in PurePath(os.path.realpath(document_path)).parents:
            return True
        view = self._current_view(document_path)
        return not view or changed_path in view.files_read or real_changed_path in view.files_read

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
