"""The open documents, and the background work that each owns."""

import asyncio
import logging
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import PurePath

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from obligato.core.project import Options
from obligato.core.source import Source
from obligato.language import Language
from obligato.lsp.positions import Positions, path_of, uri_of
from obligato.lsp.progress import Progress
from obligato.lsp.views import View
from obligato.workspace.loading import project_for
from obligato.workspace.repairs import Target
from obligato.workspace.verification import Verification
from obligato.workspace.workers import Workers

DEBOUNCE_SECONDS = 0.3
PUBLISHING_SECONDS = 0.1
FIXES_FOUND_AHEAD = 5
log = logging.getLogger(__name__)


@dataclass
class Document:
    uri: str
    language: Language
    source: Source
    version: int
    revision: "Revision | None" = None

    def may_depend_on(self, path: str) -> bool:
        """A file in its folder or above may be one that it lacks. Of others, it has to have been read."""
        if PurePath(path).parent in PurePath(self.source.path).parents:
            return True
        view = self.revision.view.result() if self.revision and self.revision.view.done() else None
        return not view or path in view.verification.project.sources


class Revision:
    """The work on one state of a document and its neighbours. Once cancelled, it publishes nothing."""

    def __init__(self, documents: "Documents", document: Document) -> None:
        self.documents, self.uri, self.version = documents, document.uri, document.version
        self.progress = Progress(documents.server, f"Proving {os.path.basename(document.source.path)}")
        self.view: asyncio.Future[View | None] = asyncio.get_running_loop().create_future()
        self.timer: asyncio.TimerHandle | None = None
        texts = {path: other.source.text for path, other in documents.open.items()}
        self.work = asyncio.create_task(self.run(document.language, document.source.path, texts))

    def cancel(self) -> None:
        self.work.cancel()
        self.finish()

    def finish(self) -> None:
        if self.timer:
            self.timer.cancel()
        if not self.view.done():
            self.view.set_result(None)

    async def run(self, language: Language, path: str, texts: dict[str, str]) -> None:
        documents, loop = self.documents, asyncio.get_running_loop()

        def analyse() -> Verification:
            return Verification(language, project_for(language, [path], texts, documents.options), documents.workers)

        try:
            verification = await loop.run_in_executor(documents.analyst, analyse)
            view = View(verification, documents.positions, documents.uri_of)
            # If the known verdicts can follow at once, their marks need not blink.
            self.timer = loop.call_later(PUBLISHING_SECONDS, lambda: self.send(view.static_diagnostics()))
            await loop.run_in_executor(documents.analyst, verification.prepare)
            verification.recall()
            self.view.set_result(view)
            self.publish(view)
            await asyncio.sleep(DEBOUNCE_SECONDS)
            await self.verify(view)
        except Exception as error:
            log.exception("the analysis of %s failed", path)
            start = types.Range(types.Position(0, 0), types.Position(0, 0))
            message = f"a fault in Obligato, so nothing here is verified: {error!r}"
            self.send([types.Diagnostic(start, message, types.DiagnosticSeverity.Error, "fault", source="obligato")])
            self.finish()

    async def verify(self, view: View) -> None:
        verification = view.verification

        def changed() -> None:
            if not self.timer and not self.work.cancelling():
                self.timer = asyncio.get_running_loop().call_later(PUBLISHING_SECONDS, self.publish, view)

        verification.changed = changed
        self.progress.begin()
        try:
            await verification.verify()
            await verification.verify_support()
            self.publish(view)
        finally:
            self.progress.end()
        targets: list[Target] = [*view.repairing.curable(), *view.repairing.failing()]
        # The best fix for each comes before the alternatives for any.
        for alternatives in (False, True):
            await verification.each(
                partial(view.repairing.find, alternatives=alternatives), targets[:FIXES_FOUND_AHEAD]
            )

    def publish(self, view: View) -> None:
        if self.timer:
            self.timer.cancel()
            self.timer = None
        analysis = view.verification.analysis
        self.send(view.diagnostics())
        self.progress.report(len(view.verification.verdicts), len(analysis.checks) + len(analysis.supporting))
        self.documents.refresh()

    def send(self, diagnostics: list[types.Diagnostic]) -> None:
        parameters = types.PublishDiagnosticsParams(self.uri, diagnostics, self.version)
        self.documents.server.text_document_publish_diagnostics(parameters)


class Documents:
    def __init__(self, server: LanguageServer, workers: Workers, options: Options) -> None:
        self.server, self.workers, self.options = server, workers, options
        self.open: dict[str, Document] = {}
        # One thread: an analysis that an edit overtakes while it is queued is never started.
        self.analyst = ThreadPoolExecutor(1)

    @cached_property
    def positions(self) -> Positions:
        return Positions(types.PositionEncodingKind(self.server.server_capabilities.position_encoding).value)

    def uri_of(self, path: str) -> str:
        """As the client spelt it, if it did."""
        return self.open[path].uri if path in self.open else uri_of(path)

    def changed(self, path: str) -> None:
        """Starts afresh on that file, and then on those that may depend on it."""
        affected = [other for other, document in self.open.items() if document.may_depend_on(path)]
        for document in (self.open[other] for other in sorted(affected, key=lambda other: other != path)):
            if document.revision:
                document.revision.cancel()
            document.revision = Revision(self, document)

    def close(self, path: str) -> None:
        if document := self.open.pop(path, None):
            if document.revision:
                document.revision.cancel()
            self.server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(document.uri, []))
            self.changed(path)

    def is_current(self, uri: str, view: View) -> bool:
        document = self.open.get(path_of(uri))
        revision = document.revision if document else None
        return bool(revision and revision.view.done() and revision.view.result() is view)

    async def view(self, uri: str) -> View | None:
        """Of the text as it is when this returns."""
        while (document := self.open.get(path_of(uri))) and (revision := document.revision):
            view = await asyncio.shield(revision.view)
            if document.revision is revision:
                return view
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
