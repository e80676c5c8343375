"""Analyses and verifies one version of an open document, and publishes its diagnostics and status as they come."""

import asyncio
import logging
import os
import time
from collections.abc import Awaitable, Callable
from functools import partial

from lsprotocol import types

from obligato.lsp.diagnostics import all_diagnostics, fault_diagnostic, static_diagnostics
from obligato.lsp.progress import Progress
from obligato.lsp.state import Document, ServerState
from obligato.lsp.statuses import Json, RunState, empty_status, status_of
from obligato.lsp.views import View
from obligato.lsp.watching import workspace_folders
from obligato.project.loading import project_for
from obligato.verify.repairs import Target
from obligato.verify.verification import Verification

_DEBOUNCE_SECONDS = 0.15
_MIN_PUBLISH_INTERVAL = 0.1
# So long after an edit, its static errors stop waiting for the cached verdicts.
_STATIC_ERRORS_SECONDS = 0.02
# However many checks there are, publishing them takes no more than this share of the time.
_MAX_PUBLISHING_SHARE = 0.1
# Fixes for this many failures are searched for before the user asks.
_PREFETCHED_FIXES = 5
_log = logging.getLogger(__name__)


class Revision:
    """Owns the background work on one state of a document and of the files that it reads.

    The work starts when the revision is created. Once it is cancelled, it publishes nothing.
    """

    def __init__(
        self,
        state: ServerState,
        document: Document,
        should_verify: bool,
        start_after: "Revision | None",
        wait_until_all_decided: Callable[[], Awaitable[None]],
    ) -> None:
        """Start the work. If the user edited another document, `start_after` is the revision of that one."""
        loop = asyncio.get_running_loop()
        self.should_verify = should_verify
        """If this is false, only the static analysis runs, and only cached verdicts are shown."""
        self.static_view: asyncio.Future[View | None] = loop.create_future()
        """This is set once names, types and errors are known, or to None if the work ends before that."""
        self.view_with_checks: asyncio.Future[View | None] = loop.create_future()
        """This is set to the same view once its checks are known too, or to None if the work ends before that."""
        self.may_start = asyncio.Event()
        """The analysis waits for this. A request about the document sets it early."""
        self.decided = asyncio.Event()
        """This is set once the document's own checks have verdicts, or the work has been given up."""
        self._state = state
        self._document = document
        self._version = document.version
        self._wait_until_all_decided = wait_until_all_decided
        self._progress = Progress(state.server, f"Proving {os.path.basename(document.source.path)}")
        self._is_verified = False
        self._is_cancelled = False
        self._publish_timer: asyncio.TimerHandle | None = None
        self._publishing: asyncio.Task[None] | None = None
        self._preparation_seconds = 0.0
        self._publish_interval = _MIN_PUBLISH_INTERVAL
        self._started_at = time.monotonic()
        if start_after:
            # While the user types in another file, that file has the analysis thread to itself.
            start_after.view_with_checks.add_done_callback(lambda _: self.may_start.set())
        else:
            self.may_start.set()
        self._task = asyncio.create_task(self._run(state.open_texts()))

    @property
    def is_deciding(self) -> bool:
        return self.should_verify and not self.decided.is_set()

    @property
    def is_verifying(self) -> bool:
        return self.should_verify and not self._is_verified and not self._task.done()

    def withdraw_verdicts(self) -> None:
        """Send a status with no checks.

        When another file has changed, a client cannot tell from this document's version that its verdicts are stale.
        """
        self._send_status(empty_status(RunState.RUNNING, errors=0))

    def cancel(self) -> None:
        self._is_cancelled = True
        self._task.cancel()
        self._release_waiters()
        if view := self.static_view.result():
            view.verification.changed = lambda: None

    def _release_waiters(self) -> None:
        if self._publish_timer:
            self._publish_timer.cancel()
        if self._publishing:
            self._publishing.cancel()
        self.decided.set()
        for future in (self.static_view, self.view_with_checks):
            if not future.done():
                future.set_result(None)

    async def _run(self, texts: dict[str, str]) -> None:
        try:
            view = await self._analyse(texts)
            if not self.should_verify:
                return
            await asyncio.sleep(self._started_at + _DEBOUNCE_SECONDS - time.monotonic())
            await self._verify(view)
            await self._prefetch_fixes(view)
        except asyncio.CancelledError:
            # Its traceback would make a reference cycle, and the analysis would wait for the garbage collector.
            pass
        except Exception as error:
            _log.exception("the analysis of %s failed", self._document.source.path)
            self._send_diagnostics([fault_diagnostic(repr(error))])
            self._send_status(empty_status(RunState.DONE, errors=1))
            self._release_waiters()

    async def _analyse(self, texts: dict[str, str]) -> View:
        """Parse and type-check the document, generate its checks, and publish the errors and cached verdicts."""
        state = self._state
        language = self._document.language
        path = self._document.source.path

        def create_verification() -> Verification:
            project = project_for(language, [path], texts, state.settings.options)
            return Verification(language, project, state.scheduler, state.unbounded_runs)

        await self.may_start.wait()
        verification = await state.analysis_thread.run_in_background(create_verification)
        view = View(verification, state.positions, state.uri_of, workspace_folders(state.server))
        self.static_view.set_result(view)
        # The static errors wait a moment. If the cached verdicts follow at once, their marks then do not blink.
        delay = self._started_at + _STATIC_ERRORS_SECONDS - time.monotonic()
        self._publish_timer = asyncio.get_running_loop().call_later(
            delay, lambda: self._send_diagnostics(static_diagnostics(view))
        )
        await state.analysis_thread.run_in_slices(verification.preparation())
        if state.wants_status:
            await state.analysis_thread.run_in_slices(view.prepare_check_fields())
        await state.analysis_thread.run_on_loop(verification.load_cached())
        await self._prepare_status(view)
        if not any(problem.is_error for problem in verification.problems):
            state.unbounded_runs.keep_only(path, {task.key for task in verification.open_ended.values()})
        state.watcher.watch(view.inputs.files_read)
        self.view_with_checks.set_result(view)
        self._publish(view)
        return view

    async def _verify(self, view: View) -> None:
        verification = view.verification
        verification.changed = partial(self._publish_soon, view)
        self._progress.begin()
        try:
            await verification.decide_near(self._document.cursor)
            if self._publish_timer:
                await self._prepare_and_publish(view)
            self.decided.set()
            # With no failure to explain, what follows matters less than the checks of other documents.
            if not verification.worth_showing():
                await self._wait_until_all_decided()
            await verification.verify_own()
            await verification.decide_further()
            await self._prepare_status(view)
            self._is_verified = True
            self._publish(view)
        finally:
            self._progress.end()
            self._state.scheduler.results.save()

    async def _prefetch_fixes(self, view: View) -> None:
        async def search(target: Target, alternatives: bool) -> None:
            await view.fix_finder.find(target, alternatives)
            self._publish_soon(view)

        targets: list[Target] = [*view.fix_finder.fixable_problems(), *view.fix_finder.failing()]
        # The best fix for each target comes before the alternatives for any.
        for alternatives in (False, True):
            await view.verification.each(partial(search, alternatives=alternatives), targets[:_PREFETCHED_FIXES])

    def _run_state(self, view: View) -> RunState:
        verification = view.verification
        if self.should_verify and not self._is_verified:
            return RunState.RUNNING
        if any(map(verification.has_unbounded_run, verification.open_ended)):
            return RunState.RUNNING
        if self._state.is_paused:
            return RunState.PAUSED
        if all(check in verification.verdicts for check in verification.own_checks):
            return RunState.DONE
        return RunState.WAITING

    def _publish_soon(self, view: View) -> None:
        if not self._publish_timer and not self._is_cancelled:
            loop = asyncio.get_running_loop()
            self._publish_timer = loop.call_later(self._publish_interval, self._start_publishing, view)

    def _start_publishing(self, view: View) -> None:
        if self._publishing:
            self._publishing.cancel()
        self._publishing = asyncio.create_task(self._prepare_and_publish(view))

    async def _prepare_and_publish(self, view: View) -> None:
        await self._prepare_status(view)
        self._publish(view)

    async def _prepare_status(self, view: View) -> None:
        """Do most of the work of `_publish` beforehand, in a way that lets the next edit in."""
        start = time.thread_time()
        if self._state.wants_status:
            await self._state.analysis_thread.run_on_loop(view.prepare_outcomes())
        self._preparation_seconds = time.thread_time() - start

    def _publish(self, view: View) -> None:
        if self._publish_timer:
            self._publish_timer.cancel()
            self._publish_timer = None
        start = time.thread_time()
        self._send_diagnostics(all_diagnostics(view))
        if self._state.wants_status:
            self._send_status(status_of(view, self._run_state(view)))
        self._progress.report(len(view.verification.verdicts), len(view.verification.all_checks))
        self._refresh_lenses_and_hints()
        elapsed = self._preparation_seconds + time.thread_time() - start
        self._publish_interval = max(_MIN_PUBLISH_INTERVAL, elapsed / _MAX_PUBLISHING_SHARE)

    def _send_diagnostics(self, diagnostics: list[types.Diagnostic]) -> None:
        parameters = types.PublishDiagnosticsParams(self._document.uri, diagnostics, self._version)
        self._state.server.text_document_publish_diagnostics(parameters)

    def _send_status(self, status: Json) -> None:
        self._state.send_status(self._document.uri, self._version, status)

    def _refresh_lenses_and_hints(self) -> None:
        server = self._state.server
        if workspace := server.client_capabilities.workspace:
            if workspace.code_lens and workspace.code_lens.refresh_support:
                server.workspace_code_lens_refresh(None)
            if workspace.inlay_hint and workspace.inlay_hint.refresh_support:
                server.workspace_inlay_hint_refresh(None)
