"""The code that runs in the background process. It reads requests from standard input, and ends when that does."""

import asyncio
import logging
import os
import pickle
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import BinaryIO

from obligato.core import files
from obligato.core.codes import Code
from obligato.core.digests import digest
from obligato.core.sanity_checks import Clear, Finding
from obligato.executor.cache import ResultCache
from obligato.executor.runtime import raise_limits
from obligato.executor.scheduler import Scheduler
from obligato.executor.store import default_store
from obligato.languages.api import Exchanger
from obligato.languages.registry import KNOWN, language_of
from obligato.lsp.analysis_thread import run_between_messages
from obligato.lsp.diagnostics import all_diagnostics, fault_diagnostic, file_diagnostic
from obligato.lsp.positions import uri_of
from obligato.lsp.settings import Settings
from obligato.lsp.statuses import RunState, status_of
from obligato.lsp.views import View
from obligato.lsp.workspace.jobs import LENGTH_BYTES, Basis, Examination, Reply, Report, Request, Search
from obligato.project.folders import search_folder
from obligato.project.loading import project_for
from obligato.verify.verification import Verification

# A lower priority still would make checks run out of time whenever the machine is busy.
_NICENESS = 5
_SECONDS_BETWEEN_REPORTS = 1.0
_log = logging.getLogger(__name__)


def main() -> None:
    # A stray print, even from native code, must not get among the replies.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    raise_limits()
    if sys.platform != "win32":
        os.nice(_NICENESS)
    loop = asyncio.new_event_loop()
    examiner = _Examiner(replies)

    def read_requests() -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                loop.call_soon_threadsafe(examiner.accept, pickle.load(sys.stdin.buffer))
        # The workers end with this process.
        os._exit(0)

    threading.Thread(target=read_requests, daemon=True).start()
    loop.run_forever()


class _Examiner:
    """Does one job at a time. The server starts a new process when the settings change."""

    def __init__(self, replies: BinaryIO) -> None:
        self._replies = replies
        self._task: asyncio.Task[None] | None = None
        self._workers: Scheduler | None = None

    def accept(self, request: Request) -> None:
        if self._task:
            self._task.cancel()
        if request.job is not None:
            self._task = asyncio.create_task(self._run(request.serial, request.job))

    async def _run(self, serial: int, job: Search | Examination) -> None:
        if isinstance(job, Search):
            self._send(Reply(serial, _models_in(job.folders), is_last=True))
            return
        try:
            report = await self._examine(serial, job)
        except files.Unreadable as error:
            report = Report.of_failure(job.path, file_diagnostic(str(error), Code.UNREADABLE.value))
        except Exception as error:
            _log.exception("the analysis of %s failed", job.path)
            report = Report.of_failure(job.path, fault_diagnostic(repr(error)))
        self._send(Reply(serial, report, is_last=True))

    async def _examine(self, serial: int, job: Examination) -> Report:
        """Return the last report on the model. While solvers run, send one from time to time."""
        language = language_of(job.path)
        assert language
        texts = {**job.open_texts, job.path: _text_of(job)}
        project = project_for(language, [job.path], texts, job.settings.options)
        verification = Verification(language, project, self._workers_for(job.settings))
        view = View(verification, job.positions, uri_of)
        digests = frozenset((path, digest(source.text)) for path, source in project.sources.items())
        basis = Basis(view.inputs, digests)

        def report(is_verified: bool) -> Report:
            return Report(all_diagnostics(view), status_of(view, RunState.DONE), basis, is_verified)

        await run_between_messages(verification.preparation())
        await run_between_messages(verification.load_cached())
        if not job.runs_solvers:
            return report(_is_wholly_cached(verification))
        work = asyncio.create_task(verification.verify())
        try:
            reported = len(verification.verdicts)
            while not (await asyncio.wait([work], timeout=_SECONDS_BETWEEN_REPORTS))[0]:
                if len(verification.verdicts) > reported:
                    reported = len(verification.verdicts)
                    self._send(Reply(serial, report(is_verified=False), is_last=False))
            work.result()
        finally:
            work.cancel()
            verification.scheduler.results.save()
        return report(is_verified=True)

    def _workers_for(self, settings: Settings) -> Scheduler:
        if not self._workers:
            cache = ResultCache(default_store() if settings.cache else None)
            self._workers = Scheduler(settings.processes, settings.timeout, cache)
        return self._workers

    def _send(self, reply: Reply) -> None:
        data = pickle.dumps(reply)
        with suppress(BrokenPipeError):
            self._replies.write(len(data).to_bytes(LENGTH_BYTES) + data)
            self._replies.flush()


def _models_in(folders: Sequence[str]) -> list[str]:
    paths = list(dict.fromkeys(path for folder in folders for path in search_folder(folder).models))
    for language in KNOWN:
        if isinstance(language, Exchanger):
            paths = list(language.without_generated(paths))
    return paths


def _text_of(job: Examination) -> str:
    """Return the model's text, or raise Unreadable. It may be open under another name, by way of a link."""
    real_path = os.path.realpath(job.path)
    for path, text in job.open_texts.items():
        if os.path.realpath(path) == real_path:
            return text
    return files.read(job.path).text


def _is_wholly_cached(verification: Verification) -> bool:
    verdicts = verification.verdicts
    sanity_results = map(verification.sanity_results.get, verification.analysis.sanity_checks)
    return (
        all(check in verdicts for check in verification.all_checks)
        and all(isinstance(result, Clear | Finding) for result in sanity_results)
        and all(verdicts[check].triage or not check.triage() for check in verification.refuted())
    )
