"""Reads and writes model files, keeping their encoding and line ends."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

from obligato.core.decoding import DecodedFile, decoded
from obligato.core.messages import legible

LARGEST_FILE = 50_000_000


class Unreadable(Exception):
    def __init__(self, message: str, readable: str = "") -> None:
        """Note the fault. `readable` is the text before it."""
        super().__init__(message)
        self.readable = readable


def read(path: str) -> DecodedFile:
    """Return the text of a regular file. Raises Unreadable."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("this is not a regular file")
        if status.st_size > LARGEST_FILE:
            raise Unreadable(f"this file is larger than {LARGEST_FILE // 10**6} MB")
        data = Path(path).read_bytes()
    except (OSError, ValueError) as error:
        raise Unreadable(f"cannot read this file: {getattr(error, 'strerror', None) or error}") from None
    try:
        stored = decoded(data)
    except UnicodeDecodeError as error:
        readable = decoded(data[: error.start]).text
        raise Unreadable(f"this is not {error.encoding.upper()} text: save the file as UTF-8", readable) from None
    if "\0" in stored.text:
        raise Unreadable("this file holds a NUL character, so it is not text", stored.text.partition("\0")[0])
    return stored


def write(path: str, old_text: str | None, text: str) -> None:
    """Replace the file's old text, or make a new file if that is None.

    It writes all or nothing. Raises OSError, also if the file has changed since it was read.
    """
    if old_text is None:
        with ExitStack() as cleanup:
            os.replace(staged(path, text, cleanup), path)
    else:
        replace_all([(path, old_text, text)])


def staged(path: str, text: str, cleanup: ExitStack) -> Path:
    """Write a new file under a hidden name beside its place, and return that name. Raises OSError, with the path."""
    temporary = Path(path).with_name(f".obligato-{os.urandom(8).hex()}")
    try:
        if os.path.lexists(path):
            raise OSError("something else of that name is in the way")
        temporary.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("xb") as file:
            cleanup.callback(temporary.unlink, missing_ok=True)
            file.write(legible(text).encode())
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise OSError(0, error.strerror or str(error), path) from None
    return temporary


def replace_all(changes: Iterable[tuple[str, str, str]]) -> None:
    """Give each path its new text in the place of its old one.

    No file is replaced until all are ready. Raises OSError, with the path.
    """
    with ExitStack() as cleanup:
        ready = []
        for path, old_text, text in changes:
            try:
                ready.append((_write_replacement(target := os.path.realpath(path), old_text, text, cleanup), target))
            except (OSError, Unreadable, ValueError) as error:
                raise OSError(0, getattr(error, "strerror", None) or str(error), path) from None
        for temporary, target in ready:
            os.replace(temporary, target)


def _write_replacement(target: str, old_text: str, text: str, cleanup: ExitStack) -> str:
    """Write the file that is to take the target's place, beside it, and return its path."""
    stored = read(target)
    if stored.text != old_text:
        raise OSError("it was changed by another program meanwhile")
    if not os.access(target, os.W_OK):
        raise OSError("it is read-only")
    handle, temporary = tempfile.mkstemp(dir=os.path.dirname(target), prefix=".obligato-")
    cleanup.callback(Path(temporary).unlink, missing_ok=True)
    with os.fdopen(handle, "wb") as file:
        file.write(stored.encoded(text))
        file.flush()
        os.fsync(file.fileno())
    _inherit_permissions(target, temporary)
    return temporary


def _inherit_permissions(old: str, new: str) -> None:
    """Copy the permissions, owner, group and access lists, as far as this user may set them."""
    status = os.stat(old)
    if hasattr(os, "chown"):
        for owner in (-1, status.st_uid):
            with suppress(OSError):
                os.chown(new, owner, status.st_gid)
    shutil.copystat(old, new)
    os.utime(new)


def files_in(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entry.path for entry in entries if not entry.name.startswith(".") and not entry.is_dir())
    except (OSError, ValueError):
        return []


def files_below(folder: str, unreadable: list[OSError]) -> Iterator[str]:
    """Yield the files in and below the folder, but for hidden ones. Folders that fail are added to `unreadable`."""
    for parent, folders, names in os.walk(folder, onerror=unreadable.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (os.path.join(parent, name) for name in sorted(names) if not name.startswith("."))
