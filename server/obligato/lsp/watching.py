"""Asks the editor to tell the server of a change to any file that a verdict rests on."""

import os
import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import NamedTuple

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from obligato.core.project import SETTINGS
from obligato.languages.registry import LANGUAGES, language_of
from obligato.lsp.positions import path_of, uri_of


class _Pattern(NamedTuple):
    folder: str
    glob: str


def workspace_folders(server: LanguageServer) -> list[str]:
    uris = list(server.workspace.folders) or [server.workspace.root_uri]
    return [path_of(uri) for uri in uris if uri and uri.startswith("file:")]


class FileWatcher:
    """Watches the workspace's models and settings from the start, and any other file once it has been read."""

    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._seen: set[str] = set()
        self._patterns: set[_Pattern] = set()

    def watch_workspace(self) -> None:
        endings = [ending for language in LANGUAGES.values() for ending in language.extensions]
        patterns = [*(f"**/*{_any_case(ending)}" for ending in endings), f"**/{SETTINGS}"]
        watchers = [types.FileSystemWatcher(pattern) for pattern in patterns]
        # A folder that comes or goes is reported without its files, and a missing include may have any name.
        watchers.append(types.FileSystemWatcher("**/*", types.WatchKind.Create | types.WatchKind.Delete))
        self._register("models", watchers)

    def watch(self, paths: Iterable[str]) -> None:
        """Watch those of the files that `watch_workspace` does not cover."""
        new_paths = [path for path in paths if path not in self._seen and os.path.isabs(path)]
        self._seen.update(new_paths)
        folders = [PurePath(folder) for folder in workspace_folders(self._server)]
        wanted: set[_Pattern] = set()
        for path in map(PurePath, new_paths):
            is_inside = any(folder in path.parents for folder in folders)
            if language_of(path.name):
                if not is_inside:
                    wanted.add(_Pattern(str(path.parent), f"*{_any_case(path.suffix.lower())}"))
            elif not is_inside or path.name != SETTINGS:
                # Glob characters become `?`, since no escape works in every editor and matching too much does no harm.
                wanted.add(_Pattern(str(path.parent), re.sub(r"[\[\]{}*?,\\]", "?", path.name)))
        watchers = [self._watcher(pattern) for pattern in sorted(wanted - self._patterns)]
        if watchers:
            self._patterns |= wanted
            self._register(f"files {len(self._patterns)}", watchers)

    @property
    def _capabilities(self) -> types.DidChangeWatchedFilesClientCapabilities | None:
        workspace = self._server.client_capabilities.workspace
        return workspace.did_change_watched_files if workspace else None

    def _watcher(self, pattern: _Pattern) -> types.FileSystemWatcher:
        # Only a relative pattern reaches outside the workspace.
        if self._capabilities and self._capabilities.relative_pattern_support:
            return types.FileSystemWatcher(types.RelativePattern(uri_of(pattern.folder), pattern.glob))
        return types.FileSystemWatcher(f"**/{pattern.glob}")

    def _register(self, name: str, watchers: list[types.FileSystemWatcher]) -> None:
        if self._capabilities and self._capabilities.dynamic_registration:
            options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
            registration = types.Registration(name, types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            self._server.client_register_capability(types.RegistrationParams([registration]))


def _any_case(text: str) -> str:
    """Return a glob that matches a lower-case text in either case."""
    return "".join(f"[{letter}{letter.upper()}]" if letter.isalpha() else letter for letter in text)
