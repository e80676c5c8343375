"""Keeps the cache on disk, in SQLite. Whatever goes wrong with it costs time, and nothing else."""

import os
import pickle
import sqlite3
import time
from contextlib import suppress

from obligato.core.digests import digest_bytes
from obligato.core.user_folders import SEAL_SIZE, cache_file, seal
from obligato.executor.build import build_id

FILE = "results-1.sqlite"
_LARGEST = 256_000_000
_SECONDS_BETWEEN_SAVES = 1.0
_LOCK_WAIT_SECONDS = 0.5
_DAY = 86_400
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def default_store() -> "Store | None":
    return Store(path) if (path := cache_file(FILE)) else None


class Store:
    def __init__(self, path: str, largest: int = _LARGEST) -> None:
        self.path, self.largest = path, largest
        self.connection: sqlite3.Connection | None = None
        self.unsaved: dict[bytes, bytes] = {}
        self.saved_at = time.monotonic()
        self.failures = 0

    def _key_for(self, name: str) -> bytes:
        return digest_bytes(f"{build_id()} {name}", size=20)

    def open(self) -> sqlite3.Connection:
        if not self.connection:
            self.connection = sqlite3.connect(self.path, timeout=_LOCK_WAIT_SECONDS)
            self.connection.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value BLOB, used REAL)"
            )
        return self.connection

    def _recover(self, error: sqlite3.Error) -> None:
        self.failures += 1
        if self.connection:
            self.connection.close()
            self.connection = None
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE:
            for ending in ("", "-wal", "-shm"):
                with suppress(OSError):
                    os.remove(self.path + ending)

    @property
    def _is_given_up(self) -> bool:
        """Return whether the file is not tried any more. One that stays locked would slow every check."""
        return self.failures > 3

    def get(self, name: str) -> object:
        if self._is_given_up:
            return None
        key = self._key_for(name)
        try:
            row = self.open().execute("SELECT value, used FROM results WHERE key = ?", (key,)).fetchone()
        except sqlite3.Error as error:
            self._recover(error)
            return None
        sealed, last_used = row or (None, None)
        if not isinstance(sealed, bytes):
            return None
        data = sealed[SEAL_SIZE:]
        if sealed[:SEAL_SIZE] != seal(key + data):
            return None
        if not isinstance(last_used, float) or last_used < time.time() - _DAY:
            # Saving it again records that it is in use.
            self.unsaved[key] = sealed
        return pickle.loads(data)

    def put(self, name: str, value: object) -> None:
        key, data = self._key_for(name), pickle.dumps(value)
        if not self._is_given_up:
            # The seal covers the key, so that damage can neither alter a value nor hand it to another check.
            self.unsaved[key] = seal(key + data) + data
        if time.monotonic() - self.saved_at > _SECONDS_BETWEEN_SAVES:
            self.save()

    def save(self) -> None:
        rows, self.saved_at = [(key, value, time.time()) for key, value in self.unsaved.items()], time.monotonic()
        try:
            if rows and not self._is_given_up:
                with (connection := self.open()):
                    connection.executemany("REPLACE INTO results VALUES (?, ?, ?)", rows)
                    self._trim(connection)
                self.failures = 0
        except sqlite3.Error as error:
            self._recover(error)
        else:
            self.unsaved.clear()

    def _trim(self, connection: sqlite3.Connection) -> None:
        """Drop what has gone unused the longest. New entries then fill the pages that it leaves."""
        pragmas = "pragma_page_count, pragma_freelist_count, pragma_page_size"
        size = f"SELECT (page_count - freelist_count) * page_size FROM {pragmas}"
        oldest = "SELECT key FROM results ORDER BY used LIMIT (SELECT count(*) / 4 + 1 FROM results)"
        while connection.execute(size).fetchone()[0] > self.largest:
            if not connection.execute(f"DELETE FROM results WHERE key IN ({oldest})").rowcount:
                return
