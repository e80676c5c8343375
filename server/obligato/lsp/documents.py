"""The open documents, and when each is verified."""

import asyncio
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import PurePath
from tempfile import TemporaryDirectory
from typing import TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from obligato.core.edits import Edit
from obligato.core.source import Location, Source
from obligato.executor.cache import ResultCache
from obligato.executor.scheduler import Scheduler
from obligato.executor.store import usual_store
from obligato.languages.api import Language
from obligato.lsp.positions import Positions, path_of, uri_of
from obligato.lsp.revisions import Revision
from obligato.lsp.settings import ON_SAVE, ON_TYPE, Settings
from obligato.lsp.views import View
from obligato.lsp.watching import Watching
from obligato.verify.unbounded_runs import UnboundedRuns

Result = TypeVar("Result")
SLICE_SECONDS = 0.004


def advance(steps: Iterator[object]) -> bool:
    """For one slice of time. Whether any may be left."""
    end = time.monotonic() + SLICE_SECONDS
    return any(time.monotonic() > end for _ in steps)


@dataclass
class Document:
    uri: str
    language: Language
    source: Source
    version: int
    revision: Revision | None = None
    cursor: int = 0
    """Where the user last edited or looked. LSP does not tell."""

    def may_depend_on(self, path: str) -> bool:
        """A file in its folder or above may be one that it lacks. Of others, it has to have been read."""
        real = os.path.realpath(path)
        if PurePath(path).parent in PurePath(self.source.path).parents:
            return True
        if PurePath(real).parent in PurePath(os.path.realpath(self.source.path)).parents:
            return True
        view = self.revision.analysed.result() if self.revision and self.revision.analysed.done() else None
        return not view or not view.files_read.isdisjoint((path, real))


class Documents:
    def __init__(self, server: LanguageServer, settings: Settings) -> None:
        self.server, self.settings, self.is_paused = server, settings, False
        self.open: dict[str, Document] = {}
        self.pending: dict[str, tuple[View, Sequence[Edit], str]] = {}
        """Edits that have been offered as commands, by their tokens."""
        self.scratch = TemporaryDirectory(prefix="obligato-", ignore_cleanup_errors=True)
        self.workers = Scheduler(settings.processes, settings.timeout, ResultCache())
        self.attendant = Scheduler(1, settings.timeout)
        """For what the user waits on, so that it does not queue behind the checks."""
        self.unlimited, self.watching = UnboundedRuns(self.restart), Watching(server)
        # One thread: an analysis that an edit overtakes while it is queued is never started.
        self.analyst, self.turn = ThreadPoolExecutor(1), asyncio.Lock()

    @cached_property
    def positions(self) -> Positions:
        return Positions(types.PositionEncodingKind(self.server.server_capabilities.position_encoding).value)

    @cached_property
    def wants_status(self) -> bool:
        experimental = self.server.client_capabilities.experimental
        own = experimental.get("obligato") if isinstance(experimental, dict) else None
        return isinstance(own, dict) and bool(own.get("status"))

    def texts(self) -> dict[str, str]:
        return {path: document.source.text for path, document in self.open.items()}

    def uri_of(self, path: str) -> str:
        """As the client spelt it, if it did."""
        return self.open[path].uri if path in self.open else uri_of(path)

    def location(self, sources: Mapping[str, Source], place: Location) -> types.Location:
        return types.Location(self.uri_of(place.path), self.positions.range(sources[place.path], place.span))

    async def in_background(self, work: Callable[[], Result]) -> Result:
        """One at a time is handed to the analyst, so that a question waits for one and not for every document's."""
        async with self.turn:
            return await asyncio.get_running_loop().run_in_executor(self.analyst, work)

    async def in_slices(self, steps: Iterator[object]) -> None:
        """A question, or the next edit, gets the analyst between any two."""
        while await self.in_background(partial(advance, steps)):
            pass

    async def between_messages(self, steps: Iterator[object]) -> None:
        while advance(steps):
            await asyncio.sleep(0)

    async def all_decided(self) -> None:
        """Waits until no open document is working on its own checks."""
        while busy := [
            r for d in self.open.values() if (r := d.revision) and r.due.is_set() and not r.decided.is_set()
        ]:
            await busy[0].decided.wait()

    def configure(self, settings: Settings) -> None:
        results, is_new = self.workers.results, settings != self.settings
        if settings.processes != self.workers.jobs:
            self.workers.interrupt()
            self.workers.close()
            self.workers = Scheduler(settings.processes, settings.timeout, results)
        results.save()
        results.store = (results.store or usual_store()) if settings.cache else None
        self.settings, self.workers.seconds = settings, settings.timeout
        if is_new:
            self.renew(self.open.values(), self.is_due(ON_TYPE))

    def is_due(self, *modes: str) -> bool:
        return self.settings.verify in modes and not self.is_paused

    def renew(self, documents: Iterable[Document], is_due: bool | None, edited: str = "") -> None:
        """None keeps each as due as it was."""
        first = None
        for document in documents:
            was_due = bool(document.revision and document.revision.due.is_set())
            if document.revision:
                document.revision.cancel()
            document.revision = Revision(self, document, was_due if is_due is None else is_due, first)
            if document.source.path == edited:
                first = document.revision
            elif edited:
                document.revision.withdraw_verdicts()

    def changed(self, path: str, is_saved: bool = True) -> None:
        """Starts afresh on that file, and then on those that may depend on it."""
        affected = [document for document in self.open.values() if document.may_depend_on(path)]
        affected.sort(key=lambda document: document.source.path != path)
        self.renew(affected, self.is_due(ON_TYPE, *[ON_SAVE] * is_saved), path)

    def restart(self) -> None:
        self.renew(self.open.values(), None)

    def halt(self) -> None:
        self.renew(self.open.values(), False)
        self.unlimited.stop()
        self.workers.interrupt()
        self.attendant.interrupt()

    def close(self, path: str) -> None:
        if document := self.open.pop(path, None):
            if document.revision:
                document.revision.cancel()
            self.unlimited.keep_only(path, ())
            self.server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(document.uri, []))
            self.changed(path)

    def is_current(self, uri: str, view: View) -> bool:
        document = self.open.get(path_of(uri))
        revision = document.revision if document else None
        return bool(revision and revision.analysed.done() and revision.analysed.result() is view)

    def has_checks(self, uri: str, view: View) -> bool:
        revision = self.open[path_of(uri)].revision if self.is_current(uri, view) else None
        return bool(revision and revision.view.done())

    async def view(self, uri: str, with_checks: bool = True) -> View | None:
        """Of the text as it is when this returns."""
        while (document := self.open.get(path_of(uri))) and (revision := document.revision):
            revision.needed.set()
            view = await asyncio.shield(revision.view if with_checks else revision.analysed)
            if document.revision is revision:
                return view
        return None

    async def ask(self, uri: str, question: Callable[[View], Result], with_checks: bool = False) -> Result | None:
        """Has the analyst answer it, for the text as it is when this returns."""
        while view := await self.view(uri, with_checks):
            answer = await asyncio.get_running_loop().run_in_executor(self.analyst, question, view)
            if self.is_current(uri, view):
                return answer
        return None

    def refresh(self) -> None:
        if workspace := self.server.client_capabilities.workspace:
            if workspace.code_lens and workspace.code_lens.refresh_support:
                self.server.workspace_code_lens_refresh(None)
            if workspace.inlay_hint and workspace.inlay_hint.refresh_support:
                self.server.workspace_inlay_hint_refresh(None)

    def stop(self) -> None:
        for document in self.open.values():
            if document.revision:
                document.revision.cancel()
        self.open.clear()
        self.unlimited.stop()

    def release(self) -> None:
        self.analyst.shutdown(wait=False, cancel_futures=True)
        self.workers.close()
        self.attendant.close()
        self.scratch.cleanup()
