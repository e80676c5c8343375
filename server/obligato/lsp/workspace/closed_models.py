"""Keeps a current report on each model of the workspace that is not open, and publishes it.

This module decides when such a report is stale. If it misses a change, the editor shows an old verdict.
"""

import asyncio
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath
from weakref import WeakValueDictionary

from lsprotocol import types

from obligato.core.digests import digest
from obligato.core.messages import counted
from obligato.core.statuses import Mark
from obligato.languages.registry import language_of
from obligato.lsp.capabilities import own_capability
from obligato.lsp.diagnostics import fault_diagnostic
from obligato.lsp.inputs import Entries, names_of
from obligato.lsp.positions import uri_of
from obligato.lsp.settings import WORKSPACE
from obligato.lsp.state import ServerState
from obligato.lsp.statuses import RunState
from obligato.lsp.watching import workspace_folders
from obligato.lsp.workspace.jobs import Basis, Examination, Report, Search
from obligato.lsp.workspace.process import BackgroundProcess, ProcessEnded
from obligato.project.loading import Disk

MOST_MODELS = 2_000
# Each model is read together with its whole folder, so with no limit a folder would take quadratic time.
MOST_MODELS_OF_A_FOLDER = 300
_WORKSPACE_NOTIFICATION = "obligato/workspace"
# The work starts when the user has not typed for so long.
_QUIET_SECONDS = 0.5
_POLL_SECONDS = 0.1


@dataclass
class _Model:
    uri: str
    report: Report | None = None
    """This is the report that the editor shows. It is dropped as soon as it may be stale."""


class ClosedModels:
    """Reads all the models first, which gives their errors and cached verdicts, and then verifies one after another."""

    def __init__(self, state: ServerState, is_verifying_open_files: Callable[[], bool]) -> None:
        self._state = state
        self._is_verifying_open_files = is_verifying_open_files
        self._models: dict[str, _Model] = {}
        """This has every model of the workspace by its path. One that is open has no report."""
        self._left_out = 0
        self._needs_search = False
        self._should_verify = False
        self._published_mode = (False, False)
        """This says whether solvers could run, and whether they were paused, when the statuses were sent."""
        self._bases: WeakValueDictionary[tuple[object, ...], Basis] = WeakValueDictionary()
        """Equal ones are shared. A folder of a thousand models would otherwise hold a million paths."""
        self._changed_meanwhile = Entries()
        """These entries have changed on disk since the running job began. Its report will say whether that matters."""
        self._process = BackgroundProcess()
        self._task: asyncio.Task[None] | None = None

    def start_afresh(self, should_verify: bool) -> None:
        """Forget all reports, and look for the models again."""
        self._process.kill()
        outdated = self._withdraw(self._models.values())
        self._needs_search = self._state.settings.scope == WORKSPACE and bool(workspace_folders(self._state.server))
        if not self._needs_search:
            self._models, self._left_out = {}, 0
        self._announce(outdated)
        self.set_verifying(should_verify)

    def set_verifying(self, should_verify: bool) -> None:
        """Say whether solvers may run, and go on with the work after a quiet moment."""
        self._should_verify = should_verify
        if self._published_mode != (mode := (should_verify, self._state.is_paused)):
            self._published_mode = mode
            self._publish_unverified()
        self.make_way()

    def stop(self) -> None:
        """Stop the solvers. Models are still read."""
        self._process.kill()
        self.set_verifying(should_verify=False)

    def make_way(self) -> None:
        """Leave the machine to the open files. What has been proved so far is in the cache."""
        self._process.abandon()
        if self._task:
            self._task.cancel()
        if self._needs_search or self._models:
            self._task = asyncio.create_task(self._work())

    def shut_down(self) -> None:
        self._models, self._needs_search = {}, False
        self._process.kill()
        self.make_way()

    def edited(self, path: str, should_verify: bool) -> None:
        if not self._models and not self._needs_search:
            return
        names = names_of(path)
        if outdated := self._withdraw_where(lambda basis: basis.inputs.has_file(names)):
            self._announce(outdated)
        self.set_verifying(should_verify or (self._should_verify and not outdated))

    def opened_or_closed(self, path: str, should_verify: bool) -> None:
        """Note that a file's text now comes from the editor, or from the disk again. It is often the same text."""
        own = [self._models[path]] if path in self._models else []
        outdated = self._withdraw(own) + self._withdraw_other_texts_of(path)
        self._announce(outdated)
        self.set_verifying(should_verify or self._should_verify)

    def changed_on_disk(self, paths: Collection[str], should_verify: bool) -> None:
        """Note that files or folders have come, gone or changed. Most of them may have nothing to do with models."""
        if self._state.settings.scope != WORKSPACE:
            return
        outdated: list[str] = []
        for path in paths:
            if path in self._state.open_documents:
                # It may have changed just before it was opened.
                outdated += self._withdraw_other_texts_of(path)
        entries = Entries(path for path in paths if path not in self._state.open_documents)
        if self._task and not self._task.done():
            self._changed_meanwhile.add(entries)
        outdated += self._withdraw_where(lambda basis: basis.inputs.has_entry(entries))
        has_lost = self._forget_deleted(paths)
        may_have_gained = any(map(self._may_hold_new_model, paths))
        if outdated or has_lost or may_have_gained:
            # A model that goes may bring in one that was left out, such as the file that was generated from it.
            self._needs_search |= may_have_gained or has_lost
            self._announce(outdated)
            self.set_verifying(should_verify)

    def _forget_deleted(self, paths: Collection[str]) -> bool:
        """Drop the models at or below those of the paths that are gone, and return whether there were any."""
        gone = {path for path in paths if not os.path.lexists(path)}
        if not gone:
            return False
        deleted = [path for path in self._models if _is_at_or_below(path, gone)]
        self._withdraw(self._models.pop(path) for path in deleted)
        return bool(deleted)

    def _may_hold_new_model(self, path: str) -> bool:
        if path in self._models:
            return False
        for folder in workspace_folders(self._state.server):
            if path.startswith(os.path.join(folder, "")):
                is_hidden = any(part.startswith(".") for part in PurePath(path).relative_to(folder).parts)
                if not is_hidden and (os.path.isdir(path) or (language_of(path) and os.path.lexists(path))):
                    return True
        return False

    def _withdraw_other_texts_of(self, path: str) -> list[str]:
        """Withdraw the reports that were not made from the text that the file has now."""
        if not any(model.report for model in self._models.values()):
            return []
        entries = Entries([path])
        text = Disk(self._state.open_texts()).text(path)
        if text is None or not os.path.exists(path):
            return self._withdraw_where(lambda basis: basis.inputs.has_entry(entries))
        current = {(name, digest(text)) for name in entries.names}
        return self._withdraw_where(
            lambda basis: basis.inputs.has_file(entries.names) and current.isdisjoint(basis.digests)
        )

    def _withdraw_where(self, is_stale: Callable[[Basis], bool]) -> list[str]:
        stale = {id(basis) for basis in list(self._bases.values()) if is_stale(basis)}
        if not stale:
            return []
        return self._withdraw(
            model for model in self._models.values() if model.report and id(model.report.basis) in stale
        )

    def _withdraw(self, models: Iterable[_Model]) -> list[str]:
        """Drop the models' reports and diagnostics, and return the URIs of those that had a report."""
        uris = []
        for model in models:
            if model.report:
                uris.append(model.uri)
                if model.report.diagnostics:
                    self._send_diagnostics(model, [])
                model.report = None
        return uris

    def _closed(self) -> dict[str, _Model]:
        return {path: model for path, model in self._models.items() if path not in self._state.open_documents}

    async def _work(self) -> None:
        await asyncio.sleep(_QUIET_SECONDS)
        if self._needs_search:
            try:
                await self._process.run(Search(workspace_folders(self._state.server)), self._adopt_models)
            except ProcessEnded:
                self._warn("The workspace could not be searched, so only the open models are verified.", is_fault=True)
                return
        for path, model in self._closed().items():
            while not model.report:
                await self._examine(path, model, runs_solvers=False)
        if not self._should_verify:
            return
        while self._is_verifying_open_files():
            await asyncio.sleep(_POLL_SECONDS)
        for path, model in self._closed().items():
            while not model.report or not model.report.is_verified:
                await self._examine(path, model, runs_solvers=True)

    def _adopt_models(self, paths: list[str]) -> None:
        changed = self._changed_meanwhile.names
        paths = [path for path in paths if not _is_at_or_below(path, changed) or os.path.lexists(path)]
        covered = _within_limits(paths)
        earlier, left_out = self._models, len(paths) - len(covered)
        self._models = {path: earlier.get(path) or _Model(uri_of(path)) for path in covered}
        self._withdraw(model for path, model in earlier.items() if path not in self._models)
        if left_out and not self._left_out:
            self._warn(
                f"The workspace has more than {MOST_MODELS:,} models, or {MOST_MODELS_OF_A_FOLDER} in one folder. "
                f"The last {counted(left_out, 'model')} will be verified only when opened."
            )
        self._left_out, self._needs_search = left_out, False
        self._announce([])

    async def _examine(self, path: str, model: _Model, runs_solvers: bool) -> None:
        state = self._state
        self._changed_meanwhile = Entries()
        job = Examination(path, state.open_texts(), state.settings, state.positions, runs_solvers)
        try:
            await self._process.run(job, partial(self._adopt_report, model))
        except ProcessEnded:
            self._adopt_report(model, Report.of_failure(path, fault_diagnostic("the process that read it has ended")))

    def _adopt_report(self, model: _Model, report: Report) -> None:
        if report.basis.inputs.has_entry(self._changed_meanwhile):
            return
        basis = self._bases.setdefault((report.basis.inputs, report.basis.digests), report.basis)
        if basis is report.basis:
            self._state.watcher.watch(basis.inputs.files_read)
        if report.diagnostics != (model.report.diagnostics if model.report else []):
            self._send_diagnostics(model, report.diagnostics)
        self._send_status(model, report)
        # A verified model's status is never sent again, and those of a large workspace would fill the memory.
        model.report = report._replace(basis=basis, status={} if report.is_verified else report.status)

    def _publish_unverified(self) -> None:
        for model in self._models.values():
            if model.report and not model.report.is_verified:
                self._send_status(model, model.report)

    def _run_state(self, report: Report) -> RunState:
        if report.is_verified:
            return RunState.DONE
        if self._should_verify:
            return RunState.RUNNING
        if self._state.is_paused:
            return RunState.PAUSED
        return RunState.WAITING if report.status["counts"][Mark.PENDING] else RunState.DONE

    def _send_status(self, model: _Model, report: Report) -> None:
        if own_capability(self._state.server, "workspace"):
            self._state.send_status(model.uri, None, report.status | {"state": self._run_state(report).value})

    def _send_diagnostics(self, model: _Model, diagnostics: list[types.Diagnostic]) -> None:
        self._state.server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(model.uri, diagnostics))

    def _announce(self, outdated: list[str]) -> None:
        if own_capability(self._state.server, "workspace"):
            self._state.notify(
                _WORKSPACE_NOTIFICATION,
                closed=[model.uri for model in self._closed().values()],
                outdated=outdated,
                isSearching=self._needs_search,
                more=self._left_out,
            )

    def _warn(self, message: str, is_fault: bool = False) -> None:
        kind = types.MessageType.Error if is_fault else types.MessageType.Warning
        self._state.server.window_show_message(types.ShowMessageParams(kind, message))


def _within_limits(paths: Iterable[str]) -> list[str]:
    in_folder, covered = Counter[str](), []
    for path in paths:
        folder = os.path.dirname(path)
        in_folder[folder] += 1
        if in_folder[folder] <= MOST_MODELS_OF_A_FOLDER:
            covered.append(path)
    return covered[:MOST_MODELS]


def _is_at_or_below(path: str, places: Collection[str]) -> bool:
    while path not in places:
        if (folder := os.path.dirname(path)) == path:
            return False
        path = folder
    return True
