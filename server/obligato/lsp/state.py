"""Holds what all parts of the server share: the open texts, the settings and the workers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from obligato.core.source import Location, Source
from obligato.executor.cache import ResultCache
from obligato.executor.scheduler import Scheduler
from obligato.executor.store import default_store
from obligato.languages.api import Language
from obligato.lsp.analysis_thread import AnalysisThread
from obligato.lsp.capabilities import own_capability
from obligato.lsp.positions import Positions, uri_of
from obligato.lsp.settings import Settings
from obligato.lsp.statuses import STATUS_NOTIFICATION, Json
from obligato.lsp.watching import FileWatcher
from obligato.verify.unbounded_runs import UnboundedRuns


@dataclass
class Document:
    """Holds the current text of a file that is open in the editor."""

    uri: str
    language: Language
    source: Source
    version: int
    cursor: int = 0
    """This is the offset at which the user last edited or looked. LSP does not report the real cursor."""


class ServerState:
    def __init__(self, server: LanguageServer, settings: Settings, on_unbounded_result: Callable[[], None]) -> None:
        self.server = server
        self.settings = settings
        self.is_paused = False
        self.open_documents: dict[str, Document] = {}
        """The keys are paths."""
        self.chosen_symbols: dict[str, str] = {}
        """This has, by path, the spellings that the user has chosen for single files. They win over the setting."""
        self.scheduler = Scheduler(settings.processes, settings.timeout, ResultCache())
        self.interactive_scheduler = Scheduler(1, settings.timeout)
        """This runs what the user is waiting for, so that it does not queue behind the checks."""
        self.unbounded_runs = UnboundedRuns(on_unbounded_result)
        self.watcher = FileWatcher(server)
        self.analysis_thread = AnalysisThread()

    @cached_property
    def positions(self) -> Positions:
        return Positions(types.PositionEncodingKind(self.server.server_capabilities.position_encoding).value)

    @cached_property
    def wants_status(self) -> bool:
        """Return whether the client has asked for `obligato/status` notifications."""
        return own_capability(self.server, "status")

    def notify(self, method: str, **parameters: object) -> None:
        """Send one of the notifications that docs/protocol.md describes."""
        # pygls would copy a dictionary value by value, which takes longer than all the rest.
        self.server.protocol.notify(method, SimpleNamespace(**parameters))

    def send_status(self, uri: str, version: int | None, status: Json) -> None:
        if self.wants_status:
            self.notify(STATUS_NOTIFICATION, uri=uri, version=version, **status)

    def symbols_setting(self, path: str) -> str:
        return self.chosen_symbols.get(path, self.settings.symbols)

    def open_texts(self) -> dict[str, str]:
        """Return the text of each open document, by path."""
        return {path: document.source.text for path, document in self.open_documents.items()}

    def uri_of(self, path: str) -> str:
        """Return the URI of a file. If the file is open, spell it as the client did."""
        document = self.open_documents.get(path)
        return document.uri if document else uri_of(path)

    def lsp_location(self, sources: Mapping[str, Source], location: Location) -> types.Location:
        return types.Location(self.uri_of(location.path), self.positions.range(sources[location.path], location.span))

    def apply_settings(self, settings: Settings) -> None:
        """Adopt the settings, and adjust the workers and the cache to them."""
        cache = self.scheduler.results
        if settings.processes != self.scheduler.jobs:
            self.scheduler.interrupt()
            self.scheduler.close()
            self.scheduler = Scheduler(settings.processes, settings.timeout, cache)
        cache.save()
        if not settings.cache:
            cache.store = None
        elif not cache.store:
            cache.store = default_store()
        self.settings = settings
        self.scheduler.seconds = settings.timeout

    def close(self) -> None:
        self.analysis_thread.close()
        self.scheduler.close()
        self.interactive_scheduler.close()
