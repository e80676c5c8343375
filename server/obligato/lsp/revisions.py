"""The work on one state of a document and its neighbours."""

import asyncio
import logging
import os
import time
from functools import partial
from types import SimpleNamespace
from typing import TYPE_CHECKING

from lsprotocol import types

from obligato.lsp.progress import Progress
from obligato.lsp.statuses import STATUS, empty_status, status_of
from obligato.lsp.views import View
from obligato.lsp.watching import folders_of
from obligato.project.loading import project_for
from obligato.verify.repairs import Target
from obligato.verify.verification import Verification

if TYPE_CHECKING:
    from obligato.lsp.documents import Document, Documents

DEBOUNCE_SECONDS = 0.15
PUBLISHING_SECONDS = 0.1
# However many checks there are, publishing them takes no more than this share of the time.
PUBLISHING_SHARE = 0.1
FIXES_FOUND_AHEAD = 5
log = logging.getLogger(__name__)


class Revision:
    """Once cancelled, it publishes nothing."""

    def __init__(self, documents: "Documents", document: "Document", is_due: bool, first: "Revision | None") -> None:
        """`first` is that of the edited document, if this is another."""
        self.documents, self.document, self.version = documents, document, document.version
        self.progress = Progress(documents.server, f"Proving {os.path.basename(document.source.path)}")
        self.analysed: asyncio.Future[View | None] = asyncio.get_running_loop().create_future()
        """It knows names, types and errors."""
        self.view: asyncio.Future[View | None] = asyncio.get_running_loop().create_future()
        """It knows the checks too."""
        self.needed, self.due, self.decided = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self.is_verified = False
        if is_due:
            self.due.set()
        if first:
            first.view.add_done_callback(lambda _: self.needed.set())
        else:
            self.needed.set()
        self.timer: asyncio.TimerHandle | None = None
        self.pause, self.began = PUBLISHING_SECONDS, time.monotonic()
        self.work = asyncio.create_task(self.run(documents.texts()))

    def withdraw_verdicts(self) -> None:
        """When another file has changed, a client cannot tell by the version that they are stale."""
        self.report(empty_status("running", 0))

    def cancel(self) -> None:
        self.work.cancel()
        self.finish()
        if view := self.analysed.result():
            view.verification.changed = lambda: None

    def finish(self) -> None:
        if self.timer:
            self.timer.cancel()
        self.decided.set()
        for stage in (self.analysed, self.view):
            if not stage.done():
                stage.set_result(None)

    async def run(self, texts: dict[str, str]) -> None:
        try:
            view = await self.analyse(texts)
            await self.due.wait()
            await asyncio.sleep(self.began + DEBOUNCE_SECONDS - time.monotonic())
            await self.verify(view)
        except asyncio.CancelledError:
            # Its traceback would make a cycle, and the analysis would wait for the garbage collector.
            pass
        except Exception as error:
            log.exception("the analysis of %s failed", self.document.source.path)
            start = types.Range(types.Position(0, 0), types.Position(0, 0))
            message = f"a fault in Obligato, so nothing here is verified: {error!r}"
            self.send([types.Diagnostic(start, message, types.DiagnosticSeverity.Error, "fault", source="obligato")])
            self.report(empty_status("done", 1))
            self.finish()

    async def analyse(self, texts: dict[str, str]) -> View:
        documents, language, path = self.documents, self.document.language, self.document.source.path

        def verification_of_texts() -> Verification:
            project = project_for(language, [path], texts, documents.settings.options)
            return Verification(language, project, documents.workers, documents.unlimited)

        # While the user types in another file, that one has the analyst to itself.
        await self.needed.wait()
        verification = await documents.in_background(verification_of_texts)
        self.analysed.set_result(
            view := View(verification, documents.positions, documents.uri_of, folders_of(documents.server))
        )
        # If the known verdicts can follow at once, their marks need not blink.
        wait = self.began + PUBLISHING_SECONDS / 2 - time.monotonic()
        self.timer = asyncio.get_running_loop().call_later(wait, lambda: self.send(view.static_diagnostics()))
        await documents.in_slices(verification.preparation())
        if documents.wants_status:
            await documents.in_slices(view.listings())
        await documents.between_messages(verification.load_cached())
        if not any(problem.is_error for problem in verification.problems):
            documents.unlimited.keep_only(path, {task.key for task in verification.open_ended.values()})
        documents.watching.watch(view.files_read)
        self.view.set_result(view)
        self.publish(view)
        return view

    async def verify(self, view: View) -> None:
        verification = view.verification
        verification.changed = partial(self.publish_soon, view)
        self.progress.begin()
        try:
            await verification.decide_near(self.document.cursor)
            if self.timer:
                self.publish(view)
            self.decided.set()
            # With no failure to explain, what follows matters less than the checks of other documents.
            if not verification.worth_showing():
                await self.documents.all_decided()
            await verification.verify_own()
            await verification.decide_all(verification.all_checks)
            self.is_verified = True
            self.publish(view)
        finally:
            self.progress.end()
            self.documents.workers.results.save()

        async def search(target: Target, alternatives: bool) -> None:
            await view.fix_finder.find(target, alternatives)
            self.publish_soon(view)

        targets: list[Target] = [*view.fix_finder.fixable_problems(), *view.fix_finder.failing()]
        # The best fix for each comes before the alternatives for any.
        for alternatives in (False, True):
            await verification.each(partial(search, alternatives=alternatives), targets[:FIXES_FOUND_AHEAD])

    def state(self, view: View) -> str:
        verification = view.verification
        if (self.due.is_set() and not self.is_verified) or any(
            map(verification.has_unbounded_run, verification.open_ended)
        ):
            return "running"
        is_known = all(check in verification.verdicts for check in verification.own_checks)
        return "paused" if self.documents.is_paused else "done" if is_known else "waiting"

    def publish_soon(self, view: View) -> None:
        if not self.timer and not self.work.cancelling():
            self.timer = asyncio.get_running_loop().call_later(self.pause, self.publish, view)

    def publish(self, view: View) -> None:
        if self.timer:
            self.timer.cancel()
            self.timer = None
        start = time.thread_time()
        self.send(view.diagnostics())
        if self.documents.wants_status:
            self.report(status_of(view, self.state(view)))
        self.progress.report(len(view.verification.verdicts), len(view.verification.all_checks))
        self.documents.refresh()
        self.pause = max(PUBLISHING_SECONDS, (time.thread_time() - start) / PUBLISHING_SHARE)

    def send(self, diagnostics: list[types.Diagnostic]) -> None:
        parameters = types.PublishDiagnosticsParams(self.document.uri, diagnostics, self.version)
        self.documents.server.text_document_publish_diagnostics(parameters)

    def report(self, status: dict[str, object]) -> None:
        if self.documents.wants_status:
            # pygls would copy a dictionary value by value, which takes longer than all the rest.
            parameters = SimpleNamespace(uri=self.document.uri, version=self.version, **status)
            self.documents.server.protocol.notify(STATUS, parameters)
